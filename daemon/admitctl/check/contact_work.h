/* What check says of a unit's force control, stabilizer and jerk limit. */
#pragma once

#include "admitctl/check/advice.h"
#include "admitctl/check/contact.h"
#include "model/arm/params.h"

/* `contact` is what the command line says of the surface: a stiffness of 0 if nothing. */
void report_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                         struct contact contact, const struct unit_words *units);

/* The same for an arm's translation or rotation, of which some direction is free. */
void report_arm_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                             struct contact contact, enum screw_part part);
