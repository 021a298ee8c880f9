/* Whether an axis pressed against a stiff surface settles, by the linear model of that loop. */
#pragma once

#include "config/behaviour.h"

struct contact {
    double stiffness; /* of the surface */
    double delay;     /* from the setpoint to the force that it causes, outside admitd */
};

/*
 * The least effective damping at which contact is stable, for the axis's lightest and heaviest
 * mass. The tick, the sensor's filters and a following actuator are taken into account.
 */
double contact_damping_needed(const struct axis_config *axis, int index,
                              const struct behaviour *behaviour, struct contact contact);
