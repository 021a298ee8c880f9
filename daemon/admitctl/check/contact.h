/* Whether an axis pressed against a stiff surface settles, by the linear model of that loop. */
#pragma once

#include "config/behaviour.h"

/* At the bare threshold contact rings for ever. */
#define CONTACT_MARGIN 1.5

struct contact {
    double stiffness; /* of the surface */
    double delay;     /* from the setpoint to the force that it causes, outside admitd */
    double target;    /* the size of the force that is to press on it, or 0 */
};

/*
 * The least effective damping at which contact is stable, for the axis's lightest and heaviest
 * mass. The tick, the sensor's filters and a following actuator are taken into account.
 */
double contact_damping_needed(const struct axis_config *axis, int index,
                              const struct behaviour *behaviour, struct contact contact);

/* The same for a mass that only the tick, of `dt` s, and a low-pass on the force delay. */
double contact_damping_for_mass(struct range mass, double lowpass_share, double dt,
                                struct contact contact);
