#include "model/spatial/dexterity.h"

#include "base/macros.h"

#define RIDGE 1e-12

/* J·Jᵀ */
static void sum_outer_products(struct symmetric *gram, const struct screw *columns, int count)
{
    gram->size = 6;
    UNROLLED
    for (int i = 0; i < 6; i++) {
        double row[6] = {0};
        for (int k = 0; k < count; k++) {
            UNROLLED
            for (int j = 0; j < 6; j++)
                row[j] += columns[k].at[i] * columns[k].at[j];
        }
        memcpy(gram->at[i], row, sizeof row);
    }
}

void dexterity_measure(struct dexterity *dexterity, const struct screw *jacobian, int count,
                       double lever)
{
    struct screw *scaled = dexterity->scaled;
    dexterity->count = count;
    dexterity->lever = lever;
    for (int i = 0; i < count; i++)
        scaled[i] = screw_of(jacobian[i].linear, vec3_scale(lever, jacobian[i].angular));

    /* The smaller of JᵀJ and JJᵀ, as the other is singular. */
    if (count <= 6)
        symmetric_from_products(&dexterity->gram, count, scaled, scaled);
    else
        sum_outer_products(&dexterity->gram, scaled, count);
    symmetric_factor(&dexterity->gram, RIDGE);
    dexterity->value = 1 / sqrt(symmetric_trace_of_inverse(&dexterity->gram));
}

static void solve_twice(const struct symmetric *gram, double *x)
{
    symmetric_solve(gram, x);
    symmetric_solve(gram, x);
}

/* J·(JᵀJ)⁻² or (JJᵀ)⁻²·J: times value³, the value's derivative by each entry of the scaled J. */
static void find_sensitivity(const struct dexterity *dexterity, struct screw *columns)
{
    int count = dexterity->count;
    memcpy(columns, dexterity->scaled, (size_t)count * sizeof *columns);
    for (int i = 0; count >= 7 && i < count; i++)
        solve_twice(&dexterity->gram, columns[i].at);
    for (int direction = 0; count < 7 && direction < 6; direction++) {
        double row[MAX_JOINTS];
        for (int i = 0; i < count; i++)
            row[i] = columns[i].at[direction];
        solve_twice(&dexterity->gram, row);
        for (int i = 0; i < count; i++)
            columns[i].at[direction] = row[i];
    }
}

/*
 * Joint i turns its own column and the later ones: ∂(v, w)ⱼ = (wᵢ×vⱼ, wᵢ×wⱼ). For the earlier ones
 * it only moves the tip: ∂vⱼ = wⱼ×vᵢ. Both sums are carried along, so the work grows as the count.
 */
void dexterity_gradient(const struct dexterity *dexterity, const struct screw *jacobian,
                        double *gradient)
{
    struct screw sensitivity[MAX_JOINTS];
    int count = dexterity->count;
    find_sensitivity(dexterity, sensitivity);

    struct vec3 later = {0}, earlier = {0};
    for (int i = count - 1; i >= 0; i--) {
        later = vec3_add(later, vec3_cross(jacobian[i].linear, sensitivity[i].linear));
        later = vec3_step(later, dexterity->lever,
                          vec3_cross(jacobian[i].angular, sensitivity[i].angular));
        gradient[i] = vec3_dot(jacobian[i].angular, later);
    }
    double cube = dexterity->value * dexterity->value * dexterity->value;
    for (int i = 0; i < count; i++) {
        gradient[i] = cube * (gradient[i] + vec3_dot(jacobian[i].linear, earlier));
        earlier = vec3_add(earlier, vec3_cross(sensitivity[i].linear, jacobian[i].angular));
    }
}

/* The projector is I - Jᵀ·(JJᵀ)⁻¹·J. */
void dexterity_add_self_motion(const struct dexterity *dexterity, double weight,
                               struct symmetric *cost)
{
    struct screw halves[MAX_JOINTS], pivots;
    memcpy(pivots.at, dexterity->gram.inverse_pivots, sizeof pivots);
    for (int i = 0; i < dexterity->count; i++) {
        halves[i] = dexterity->scaled[i];
        symmetric_forward(&dexterity->gram, halves[i].at);
        struct screw divided = screw_times(halves[i], pivots);
        for (int j = 0; j <= i; j++)
            cost->at[i][j] += weight * ((i == j) - screw_dot(&divided, &halves[j]));
    }
}
