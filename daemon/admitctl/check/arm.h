/* What check says of an arm: its chain, its feel and its traps. */
#pragma once

#include "admitctl/check/advice.h"
#include "admitctl/check/contact.h"

/* A contact with no stiffness is not judged. With `turns`, the tool turns against it. */
void report_arm(const struct subject *subject, struct contact contact, bool turns);
