#include "model/admittance/glide.h"

/* How far a raised limit has got at most, half-way through its glide. */
#define FORCE_PACE 20.0
#define SPEED_PACE 1.0

/* A straight line to a limit far above the old one, or to none, would be a step in effect. */
static double blend_limit(double from, double to, double remaining, double pace)
{
    if (remaining == 0)
        return to;
    return lesser(blend(from, to, remaining),
                  from + (1 - remaining) / remaining * greater(from, pace));
}

struct admittance_gains glide_gains(const struct admittance_glide *glide,
                                    const struct admittance_gains *target)
{
    const struct admittance_gains *from = &glide->gains;
    double remaining = glide_remaining(glide);
    return (struct admittance_gains){
        .force_sign = blend(from->force_sign, target->force_sign, remaining),
        .dead_zone = target->dead_zone,
        .feed_forward_gain = blend(from->feed_forward_gain, target->feed_forward_gain, remaining),
        .mass_correction = blend(from->mass_correction, target->mass_correction, remaining),
        .spring_limit =
            blend_limit(from->spring_limit, target->spring_limit, remaining, FORCE_PACE),
        .damper_limit =
            blend_limit(from->damper_limit, target->damper_limit, remaining, FORCE_PACE),
        .velocity = {-blend_limit(-from->velocity.min, -target->velocity.min, remaining,
                                  SPEED_PACE),
                     blend_limit(from->velocity.max, target->velocity.max, remaining, SPEED_PACE)},
    };
}

struct range glide_velocity_range(struct admittance_glide *glide, struct range limits,
                                  double velocity)
{
    double remaining = glide_remaining(glide);
    struct range *overspeed = &glide->overspeed;
    if (glide->unmeasured)
        *overspeed = (struct range){-INFINITY, INFINITY};
    /* Speed that has been given up is not handed back, not even when a taper closes in. */
    overspeed->min = greater(overspeed->min, lesser(velocity - limits.min, 0) / remaining);
    overspeed->max = lesser(overspeed->max, greater(velocity - limits.max, 0) / remaining);
    return (struct range){
        greater(limits.min + remaining * overspeed->min, lesser(limits.min, velocity)),
        lesser(limits.max + remaining * overspeed->max, greater(limits.max, velocity))};
}

/* A lowered limit glides from the force that it finds, since the old one may have been infinite. */
static double first_limit(double old, double new, double force)
{
    return lesser(old, greater(new, fabs(force)));
}

static double taper_share(const struct lookup *taper, double distance)
{
    if (!taper->driven && distance == INFINITY)
        return 1;
    return clamp(lookup_at(taper, taper->driven ? 0 : distance), 0, 1);
}

/* The speeds allowed here and now, with none into a position limit that has been reached. */
static struct range speeds_allowed(const struct admittance_model *model, struct range limits,
                                   double position)
{
    const struct lookup *taper = &model->tables[TAPER_TABLE];
    double below = position - model->position.min, above = model->position.max - position;
    return (struct range){below > 0 ? limits.min * taper_share(taper, below) : 0,
                          above > 0 ? limits.max * taper_share(taper, above) : 0};
}

/* A looser taper or a wider travel frees speed too, which a jog would take up in one tick. */
static struct range first_velocity_limits(const struct admittance_model *old,
                                          const struct admittance_model *new, struct range limits,
                                          const struct admittance_motion *motion)
{
    struct range first = {greater(limits.min, new->gains.velocity.min),
                          lesser(limits.max, new->gains.velocity.max)};
    struct range was = speeds_allowed(old, first, motion->position);
    struct range now = speeds_allowed(new, first, motion->position);
    return (struct range){now.min < was.min ? was.min : first.min,
                          now.max > was.max ? was.max : first.max};
}

/* Only one zone can fade: one that is fading already stays, unless the model's own matters more. */
static struct fading_zone first_zone(const struct admittance_model *old,
                                     const struct admittance_model *new,
                                     const struct admittance_glide *glide)
{
    struct fading_zone fading = glide->zone;
    fading.share *= glide_remaining(glide);
    bool changes = old->gains.dead_zone != new->gains.dead_zone ||
                   old->subtracts_dead_zone != new->subtracts_dead_zone;
    if (!changes)
        return fading;
    if (fading.share > 0.5)
        return (struct fading_zone){fading.width, fading.subtracts, 1};
    return (struct fading_zone){old->gains.dead_zone, old->subtracts_dead_zone, 1};
}

void admittance_retune(const struct admittance_model *old, const struct admittance_model *new,
                       struct admittance_state *state, const struct admittance_outputs *outputs,
                       int64_t ticks)
{
    if (!state->filters_started)
        return;

    struct admittance_gains from = glide_gains(&state->glide, &old->gains);
    from.spring_limit =
        first_limit(from.spring_limit, new->gains.spring_limit, outputs->spring_force);
    from.damper_limit =
        first_limit(from.damper_limit, new->gains.damper_limit, outputs->damper_force);
    from.velocity = first_velocity_limits(old, new, from.velocity, &state->motion);
    state->glide = (struct admittance_glide){.ticks = ticks,
                                             .ticks_left = ticks,
                                             .unmeasured = 1,
                                             .gains = from,
                                             .zone = first_zone(old, new, &state->glide)};

    /* A stop under way may need longer under a new acceleration limit. */
    if (admittance_is_stopping(state))
        admittance_stop(new, state, state->stop_ticks_left);
    else if (old->enable && !new->enable)
        admittance_stop(new, state, ticks);
}
