#include "admitctl/check/advice.h"

/* A change is a step if the axis gets through it within this time, or this share of its input. */
#define STEP_SECONDS 0.01
#define STEP_SHARE 0.02
#define STEP_FACTOR 1.5
#define ASSUMED_SPEED 1.0

struct rule {
    const char *section, *key;
    const char *effect;
    double width; /* of the input */
    double floor; /* of a table that is judged by ratio; 0 for one judged against its own span */
};

/* How many times a step the change is. */
static double steepness(const struct rule *rule, double one, double other, double span)
{
    if (rule->floor == 0)
        return fabs(one - other) / (span / 2);
    return greater(greater(one, other), rule->floor) / greater(lesser(one, other), rule->floor) /
           STEP_FACTOR;
}

static void judge(const struct subject *subject, const struct lookup *table, struct rule rule)
{
    if (!table->varies)
        return;
    if (table->driven || rule.width == 0)
        rule.width = STEP_SHARE * (table->points[table->count - 1].x - table->points[0].x);
    struct range values;
    lookup_range(table, &values.min, &values.max);

    /* The lines are straight, so the largest change within the width starts or ends at a point. */
    double worst = 1, from = NAN;
    for (int i = 0; i < 2 * table->count; i++) {
        double x = table->points[i / 2].x - (i % 2 ? rule.width : 0);
        double here = steepness(&rule, lookup_at(table, x), lookup_at(table, x + rule.width),
                                values.max - values.min);
        if (here > worst) {
            worst = here;
            from = x;
        }
    }
    if (!isnan(from))
        advise(subject, rule.section, rule.key,
               "a step from %.4g to %.4g between x = %.4g and %.4g; no low-pass smooths it, so %s. "
               "Spread it over a wider range of x",
               lookup_at(table, from), lookup_at(table, from + rule.width), from, from + rule.width,
               rule.effect);
}

static void judge_table(const struct subject *subject, enum admittance_table table,
                        const char *effect, double width, double floor)
{
    judge(subject, &subject->axis->plan.admittance.tables[table],
          (struct rule){"admittance", admittance_table_key(table), effect, width, floor});
}

void advise_on_steps(const struct subject *subject)
{
    const struct admittance_model *model = &subject->axis->plan.admittance;
    const struct lowpass_params *filters = subject->axis->admittance.filters;
    double speed = greater(-model->gains.velocity.min, model->gains.velocity.max);
    speed = speed < NO_LIMIT ? speed : ASSUMED_SPEED;
    double distance = speed * greater(STEP_SECONDS, 2 * model->dt);

    judge_table(subject, POSITION_COEFFICIENT_TABLE, "the damping jumps", distance,
                POSITION_COEFFICIENT_FLOOR);
    judge_table(subject, VELOCITY_COEFFICIENT_TABLE, "the damping jumps", STEP_SHARE * speed,
                VELOCITY_COEFFICIENT_FLOOR);
    judge_table(subject, PUSH_BACK_TABLE, "the force jumps", distance, 0);
    if (!isfinite(model->acceleration.max - model->acceleration.min))
        judge_table(subject, TAPER_TABLE, "the speed jumps", distance, 0);
    if (!filters[DAMPING_TABLE_FILTER].enable)
        judge_table(subject, DAMPING_TABLE, "the damping jumps", STEP_SHARE * speed, 0);
    if (!filters[STIFFNESS_TABLE_FILTER].enable)
        judge_table(subject, STIFFNESS_TABLE, "the spring's force jumps", distance, 0);
    if (!filters[MASS_TABLE_FILTER].enable && !filters[MASS_FILTER].enable)
        judge_table(subject, MASS_TABLE, "the mass jumps", 0, MASS_FLOOR);
    if (subject->axis->plan.sensor.lowpass_share == 1)
        judge(subject, &subject->axis->plan.sensor.load,
              (struct rule){"sensor", "loadLookup", "the force jumps", distance, 0});
}
