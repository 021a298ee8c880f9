/*
 * The admittance model: a force moves a virtual mass, spring and damper. This is its state, and
 * what is done to it between two ticks; scalar/step.h and bank.h have the tick. The caller owns the
 * state, and only the thread that steps it may call these. All real-time safe. Units are those of a
 * linear axis; a rotary one has rad and N m.
 */
#pragma once

#include <stdint.h>

#include "model/admittance/jerk.h"
#include "model/canceller/canceller.h"

/* Positions are in the coordinates of the published setpoint, so the offset moves them all. */
struct admittance_motion {
    double position;          /* m */
    double velocity;          /* m/s, of the virtual mass, without the jog */
    double jog;               /* m/s, as far as the limits have let it through */
    double setpoint_velocity; /* m/s */
    double anchor;            /* m */
    double offset_taken;      /* m: how much of the offset input has been dealt with */
    double offset_cut;        /* m: the part of that which a position limit kept out */
    double offset_rate;       /* m/s, while the velocity limit holds the offset back */
};

/* Takes a coefficient from its value before a retune to its new one: new * (1 - shrink) + extra. */
struct carry {
    double shrink, extra;
};

struct dead_zone {
    double width; /* N */
    int64_t subtracts;
};

/*
 * The dead zone before a retune. Moving a gate's edge past the force would step it, so it fades.
 * After several retunes in a row it is a mix of the narrowest and the widest of their zones.
 */
struct fading_zone {
    struct dead_zone narrow;
    double share; /* of the fading zone against the model's own, at the start of the glide */
    struct dead_zone wide;
    double wide_share; /* of `wide` against `narrow` */
    double force;      /* N, that it was given in the glide's latest tick */
};

struct admittance_glide {
    int64_t ticks, ticks_left;
    int64_t unmeasured; /* the carries are measured in the first tick of the new tuning */
    struct admittance_gains gains;
    struct carry mass, damping, stiffness;
    double push_back;       /* N, old less new */
    struct range overspeed; /* m/s: how far the velocity lay beyond its new limits */
    struct fading_zone zone;
    double push_back_withheld; /* N: the part of `push_back` that only cancels the new table */
    double acceleration_lag;   /* ticks by which accelerationLowPass was slower than it is now */
};

/* The last tick's accelerations under a jerk limit, in m/s². Otherwise they are 0. */
struct admittance_smooth {
    double whole, jog, offset;
};

/*
 * Only 8-byte words; all zero is a model at rest at 0. Recordings find them by position. The lanes
 * carry the words up to `glide`, so new state goes just before it, or last if they have no use for
 * it.
 */
struct admittance_state {
    struct admittance_motion motion;
    double filtered[ADMITTANCE_FILTER_COUNT];
    int64_t filters_started;
    double push_back; /* N, in the last tick */
    int64_t spring_connected;
    int64_t spring_blocked; /* since a reset, until its input has been false */
    int64_t absorbs_offset; /* the next offset is part of the position already */
    int64_t pinned;         /* the last tick held the position while disabled */
    int64_t catching_up;    /* with the tracked reference */
    int64_t stop_ticks_left;
    int64_t jog_withheld;        /* in the last tick, by a retune that waited for the axis */
    int64_t jog_ease_ticks_left; /* over which a jog that a retune has set free comes back */
    struct admittance_glide glide;
    struct canceller_glide canceller_glide;
    struct admittance_smooth smooth;
    int64_t stops_at_once; /* the caller's: it is pressing, and a ramp would press on */
};

/* Puts the setpoint, offset included, at rest at a position in m, and restarts the filters. */
void admittance_place(struct admittance_state *state, double position);

/* Begins a ramp to exactly zero velocity: `ticks` long, or what the limits need. */
void admittance_stop(const struct admittance_model *model, struct admittance_state *state,
                     int64_t ticks);

static inline bool admittance_is_stopping(const struct admittance_state *state)
{
    return state->stop_ticks_left > 0;
}

/* For a model with a jerk limit, at a position in m. */
static inline struct jerk_limits admittance_jerk_limits(const struct admittance_model *model,
                                                        double position, struct range speeds)
{
    struct range room = {model->position.min - position, model->position.max - position};
    return (struct jerk_limits){model->dt, model->max_jerk, model->acceleration, speeds, room};
}

/*
 * Whether a retune with a glide of `ticks` would leave the setpoint too fast for the end of travel
 * ahead, or accelerating too hard for a new jerk limit. It must then brake under the old tuning
 * first.
 */
bool admittance_would_overrun(const struct admittance_model *old,
                              const struct admittance_model *new,
                              const struct admittance_state *state, int64_t ticks);

/* Call between the last tick of the old tuning and the first of the new one. */
void admittance_retune(const struct admittance_model *old, const struct admittance_model *new,
                       struct admittance_state *state, const struct admittance_outputs *outputs,
                       int64_t ticks);

/* Takes up the present tuning at once. */
static inline void admittance_end_glides(struct admittance_state *state)
{
    state->glide.ticks_left = 0;
    state->canceller_glide = (struct canceller_glide){0};
}
