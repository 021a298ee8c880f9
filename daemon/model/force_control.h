/*
 * Presses with a set force along one direction: it approaches, touches and holds. The caller owns
 * the state, and all but `prepare` is real-time safe. Units are linear; a rotation has rad and N m.
 */
#pragma once

#include <stdint.h>

#include "schema/param.h"

struct force_control_params {
    bool present;
    double approach_speed, contact_force, contact_stiffness, delay, max_search;
};

/* For an OPTIONAL group. */
extern const struct param force_control_rows[];

struct force_control_model {
    double dt, lag;                                   /* s; the second is T */
    double approach_speed, contact_force, max_search; /* m/s, N, m */
    double damping;                                   /* N s/m: B */
};

/* Only 8-byte words. All zero is off. */
struct force_control_state {
    double direction; /* of the target: 1, -1, or 0 while there is none */
    int64_t in_contact;
    double searched;      /* m, since the target was given or the contact was lost */
    double surface_speed; /* m/s, away from the tool: u */
    double slack_time;    /* s for which the force has been too low for a contact */
};

/* `filter_lag` is what the caller's own filters add to the stated delay, in s. */
void force_control_prepare(struct force_control_model *model,
                           const struct force_control_params *params, double filter_lag, double dt);

/*
 * One tick: the velocity to move at, in m/s. `target` is the force to press with and `force` the
 * one on the machine, both toward rising positions, so they cancel once it holds. `velocity` is
 * what the limits made of the last result. A target of 0 clears the state and gives 0. While the
 * force is not known, stand still instead of calling this: 0 N would read as a lost contact.
 */
double force_control_step(const struct force_control_model *model,
                          struct force_control_state *state, double target, double force,
                          double velocity);

/* After a step: it has searched for all of maxSearch, which is FAULT_NO_CONTACT. */
static inline bool force_control_gives_up(const struct force_control_model *model,
                                          const struct force_control_state *state)
{
    return state->searched > model->max_search;
}
