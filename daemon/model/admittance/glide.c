#include "model/admittance/glide.h"

#include "base/macros.h"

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

    /* Every gain goes in a straight line, so that a new one needs no mention here. */
    union gain_words {
        struct admittance_gains gains;
        double words[sizeof(struct admittance_gains) / sizeof(double)];
    } start = {*from}, now = {*target};
    for (int i = 0; i < COUNT_OF(now.words); i++)
        now.words[i] = blend(start.words[i], now.words[i], remaining);

    struct admittance_gains gains = now.gains;
    gains.dead_zone = target->dead_zone; /* the old one fades instead */
    gains.spring_limit =
        blend_limit(from->spring_limit, target->spring_limit, remaining, FORCE_PACE);
    gains.damper_limit =
        blend_limit(from->damper_limit, target->damper_limit, remaining, FORCE_PACE);
    gains.velocity = (struct range){
        -blend_limit(-from->velocity.min, -target->velocity.min, remaining, SPEED_PACE),
        blend_limit(from->velocity.max, target->velocity.max, remaining, SPEED_PACE)};
    return gains;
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

/* One side of a model's limits, as the setpoint that moves that way sees it. All are sizes. */
struct way_ahead {
    double distance, braking, speed_limit, taper;
};

static struct way_ahead way_ahead(const struct admittance_model *model,
                                  const struct admittance_motion *motion)
{
    bool up = motion->setpoint_velocity > 0;
    double distance =
        up ? model->position.max - motion->position : motion->position - model->position.min;
    return (struct way_ahead){distance, up ? -model->acceleration.min : model->acceleration.max,
                              up ? model->gains.velocity.max : -model->gains.velocity.min,
                              taper_share(&model->tables[TAPER_TABLE], distance)};
}

/* Under a jerk limit the offset's rate is part of the setpoint's velocity, and otherwise not. */
static double velocity_under(const struct admittance_model *old, const struct admittance_model *new,
                             const struct admittance_motion *motion)
{
    int gained = (new->max_jerk > 0) - (old->max_jerk > 0);
    return gained ? motion->setpoint_velocity + gained * motion->offset_rate
                  : motion->setpoint_velocity;
}

static bool covers(struct range outer, struct range inner)
{
    return outer.min <= inner.min && outer.max >= inner.max;
}

static bool outruns_jerk_limit(const struct admittance_model *old,
                               const struct admittance_model *new,
                               const struct admittance_state *state)
{
    /* Limits that are no tighter hold as the old ones did, where rounding might say otherwise. */
    bool lowers_jerk = old->max_jerk == 0 || new->max_jerk < old->max_jerk;
    if (!lowers_jerk && covers(new->position, old->position) &&
        covers(new->acceleration, old->acceleration))
        return false;

    struct jerk_motion motion = {velocity_under(old, new, &state->motion), state->smooth.whole};
    struct jerk_limits limits =
        admittance_jerk_limits(new, state->motion.position, new->gains.velocity);
    double least = jerk_reach(&limits, lesser(limits.speed.min - motion.velocity, 0));
    double most = jerk_reach(&limits, greater(limits.speed.max - motion.velocity, 0));
    bool overshoots = motion.acceleration < least || motion.acceleration > most;
    return (lowers_jerk && overshoots) || !jerk_can_stop(&limits, motion);
}

bool admittance_would_overrun(const struct admittance_model *old,
                              const struct admittance_model *new,
                              const struct admittance_state *state, int64_t ticks)
{
    double speed = fabs(state->motion.setpoint_velocity), dt = new->dt;
    if (!state->pinned && new->max_jerk > 0 && outruns_jerk_limit(old, new, state))
        return true;
    if (state->pinned || speed == 0)
        return false;
    struct way_ahead was = way_ahead(old, &state->motion), now = way_ahead(new, &state->motion);
    if (now.distance <= 0)
        return true;

    double slowed = speed - now.braking * dt;
    bool cannot_brake = slowed > 0 && slowed * (dt + slowed / (2 * now.braking)) > now.distance;
    /* The glide would still be giving up the excess speed when the end is reached. */
    bool outruns_taper = now.taper < was.taper && speed > now.taper * now.speed_limit &&
                         speed * (double)ticks * dt > now.distance;
    return (cannot_brake && (now.distance < was.distance || now.braking < was.braking)) ||
           outruns_taper;
}

static double fading_zone_pass(const struct fading_zone *zone, double force)
{
    double narrow = dead_zone_pass(zone->narrow, force);
    if (zone->wide_share == 0)
        return narrow;
    return blend(dead_zone_pass(zone->wide, force), narrow, zone->wide_share);
}

double glide_dead_zone(const struct admittance_glide *glide, double force, double passed)
{
    return blend(fading_zone_pass(&glide->zone, force), passed,
                 glide_remaining(glide) * glide->zone.share);
}

/* One zone that passes of the latest force just what `fading` and `own` do together. */
static struct fading_zone merged_zone(struct fading_zone fading, struct dead_zone own)
{
    struct dead_zone narrow = fading.narrow, wide = fading.wide_share ? fading.wide : narrow;
    struct fading_zone merged = {
        .narrow = {lesser(narrow.width, own.width), narrow.subtracts && own.subtracts},
        .wide = {greater(wide.width, own.width), wide.subtracts || own.subtracts},
        .share = 1,
        .force = fading.force};

    double most = dead_zone_pass(merged.narrow, fading.force);
    double least = dead_zone_pass(merged.wide, fading.force);
    double passed = blend(fading_zone_pass(&fading, fading.force),
                          dead_zone_pass(own, fading.force), fading.share);
    double width =
        blend(blend(wide.width, narrow.width, fading.wide_share), own.width, fading.share);
    /* Where any mix would pass the same, the mean width is kept instead. */
    if (most != least)
        merged.wide_share = (most - passed) / (most - least);
    else if (merged.wide.width > merged.narrow.width)
        merged.wide_share =
            (width - merged.narrow.width) / (merged.wide.width - merged.narrow.width);
    merged.wide_share = clamp(merged.wide_share, 0, 1);
    return merged;
}

static struct fading_zone first_zone(const struct admittance_model *old,
                                     const struct admittance_model *new,
                                     const struct admittance_glide *glide)
{
    struct dead_zone own = {old->gains.dead_zone, old->subtracts_dead_zone};
    struct fading_zone fading = glide->zone;
    fading.share *= glide_remaining(glide);
    bool changes = own.width != new->gains.dead_zone || own.subtracts != new->subtracts_dead_zone;
    if (!changes || fading.share == 1)
        return fading;
    if (fading.share == 0)
        return (struct fading_zone){.narrow = own, .share = 1};
    return merged_zone(fading, own);
}

/* A slower filter steps nothing; a quicker one would close the gap to its input at once. */
static double first_acceleration_lag(const struct admittance_model *old,
                                     const struct admittance_model *new,
                                     const struct admittance_glide *glide)
{
    double from = glide_acceleration_share(glide, old->filter_shares[ACCELERATION_FILTER]);
    double to = new->filter_shares[ACCELERATION_FILTER];
    return from < to ? 1 / greater(from, TINY) - 1 / greater(to, TINY) : 0;
}

static bool limits_acceleration(const struct admittance_model *model)
{
    return isfinite(model->acceleration.min) && isfinite(model->acceleration.max);
}

/* Nothing else would keep the jog from stepping to what its input asks for. */
static bool frees_jog(const struct admittance_model *old, const struct admittance_model *new,
                      const struct admittance_state *state)
{
    bool drops_limit = (isfinite(old->acceleration.min) && isinf(new->acceleration.min)) ||
                       (isfinite(old->acceleration.max) && isinf(new->acceleration.max));
    const struct lookup *was = &old->tables[TAPER_TABLE], *now = &new->tables[TAPER_TABLE];
    bool moves_taper = now->driven && !lookup_equals(was, now);
    return !limits_acceleration(new) &&
           (state->jog_withheld || !old->enable || drops_limit || moves_taper);
}

/* A stop that the old jerk limit has held up is overdue, and would now end in one tick. */
static int64_t stop_ticks_left(const struct admittance_model *old,
                               const struct admittance_model *new,
                               const struct admittance_state *state)
{
    if (old->max_jerk == 0 || (new->max_jerk > 0 && new->max_jerk <= old->max_jerk))
        return state->stop_ticks_left;
    double least = sqrt(2 * fabs(state->motion.setpoint_velocity) / old->max_jerk) / old->dt;
    return (int64_t)clamp(least, (double)state->stop_ticks_left, LARGEST);
}

void admittance_retune(const struct admittance_model *old, const struct admittance_model *new,
                       struct admittance_state *state, const struct admittance_outputs *outputs,
                       int64_t ticks)
{
    if (!state->filters_started)
        return;
    state->motion.setpoint_velocity = velocity_under(old, new, &state->motion);
    if (new->max_jerk == 0)
        state->smooth = (struct admittance_smooth){0};

    struct admittance_gains from = glide_gains(&state->glide, &old->gains);
    from.spring_limit =
        first_limit(from.spring_limit, new->gains.spring_limit, outputs->spring_force);
    from.damper_limit =
        first_limit(from.damper_limit, new->gains.damper_limit, outputs->damper_force);
    from.velocity = first_velocity_limits(old, new, from.velocity, &state->motion);
    state->glide = (struct admittance_glide){
        .ticks = ticks,
        .ticks_left = ticks,
        .unmeasured = 1,
        .gains = from,
        .zone = first_zone(old, new, &state->glide),
        .acceleration_lag = first_acceleration_lag(old, new, &state->glide),
    };
    if (frees_jog(old, new, state))
        state->jog_ease_ticks_left = ticks;

    /* A stop under way may need longer under a new acceleration limit. */
    if (admittance_is_stopping(state)) {
        state->stop_ticks_left = stop_ticks_left(old, new, state);
        admittance_stop(new, state, state->stop_ticks_left);
    } else if (old->enable && !new->enable) {
        admittance_stop(new, state, ticks);
    }
}
