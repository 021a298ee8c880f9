/* What check says of an axis's force control, stabilizer and jerk limit. */
#pragma once

#include "admitctl/check/advice.h"
#include "admitctl/check/contact.h"

/* `contact` is what the command line says of the surface: a stiffness of 0 if nothing. */
void report_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                         struct contact contact, const struct unit_words *units);
