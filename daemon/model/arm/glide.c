#include "model/arm/glide.h"

struct arm_gains arm_glide_gains(const struct arm_glide *glide, const struct arm_model *model)
{
    double remaining = arm_glide_remaining(glide);
    struct arm_gains gains = model->gains;
    if (remaining == 0)
        return gains;
    for (size_t i = 0; i < DOUBLE_COUNT(gains); i++)
        DOUBLES(gains)[i] = blend(DOUBLES(glide->gains)[i], DOUBLES(gains)[i], remaining);
    return gains;
}

/* A raised limit moves in its reciprocal: a straight line to a far one would act as a step. */
static double blend_ceiling(double from, double to, double remaining)
{
    if (from == to || from == INFINITY)
        return to;
    return from > to ? blend(from, to, remaining)
                     : from / (remaining + (1 - remaining) * (from / to));
}

struct arm_ceilings arm_glide_ceilings(const struct arm_glide *glide, const struct arm_model *model)
{
    double remaining = arm_glide_remaining(glide);
    struct arm_ceilings ceilings = model->ceilings;
    if (remaining == 0)
        return ceilings;
    double *each = DOUBLES(ceilings);
    for (size_t i = 0; i < DOUBLE_COUNT(ceilings); i++)
        each[i] = blend_ceiling(DOUBLES(glide->ceilings)[i], each[i], remaining);
    return ceilings;
}

/* A lowered limit glides from what it finds, since the old one may have been infinite. */
static void start_from_use(struct arm_ceilings *ceilings, const struct arm_ceilings *new,
                           const struct arm_state *state)
{
    struct arm_ceilings used;
    for (int i = 0; i < MAX_JOINTS; i++)
        used.joint_speed[i] = fabs(state->motion.velocity[i]);
    for (int part = 0; part < SCREW_PARTS; part++) {
        used.speed[part] = vec3_length(state->motion.twist.part[part]);
        used.spring[part] = state->coefficients.spring_load[part];
    }
    double *each = DOUBLES(*ceilings);
    for (size_t i = 0; i < DOUBLE_COUNT(used); i++)
        each[i] = lesser(each[i], greater(DOUBLES(*new)[i], DOUBLES(used)[i]));
}

/* Only one zone can fade: one that is fading already stays, unless the model's own matters more. */
static void start_fading(struct arm_fading_zone *fading, struct arm_dead_zone old,
                         struct arm_dead_zone new, double remaining)
{
    fading->share *= remaining;
    if (old.width != new.width || old.subtracts != new.subtracts)
        *fading = (struct arm_fading_zone){fading->share > 0.5 ? fading->zone : old, 1};
}

void arm_glide_begin(const struct arm_model *old, const struct arm_model *new,
                     struct arm_state *state, int64_t ticks)
{
    struct arm_glide *glide = &state->glide;
    glide->gains = arm_glide_gains(glide, old);
    glide->gains.tool.orientation =
        quaternion_beside(glide->gains.tool.orientation, new->gains.tool.orientation);
    glide->ceilings = arm_glide_ceilings(glide, old);
    start_from_use(&glide->ceilings, &new->ceilings, state);
    glide->coefficients = state->coefficients;
    for (int part = 0; part < SCREW_PARTS; part++)
        start_fading(&glide->zones[part], old->dead_zones[part], new->dead_zones[part],
                     arm_glide_remaining(glide));

    /* A newly stated bias takes over from a tare. */
    struct screw change = screw_sub(new->gains.bias, old->gains.bias);
    if (!screw_is_zero(&change) && !screw_is_zero(&state->sensing.tare)) {
        glide->gains.bias = state->sensing.tare;
        state->sensing.tare = (struct screw){0};
    }
    glide->ticks = glide->ticks_left = ticks > 1 ? ticks : 1;
}
