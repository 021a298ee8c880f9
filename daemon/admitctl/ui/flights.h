/* The flight records in the daemon's state folder. */
#pragma once

#include "admitctl/ui/call.h"

/* Lists them, with each one's size and time. */
bool answer_flights(const struct api_call *call);

/* {name, signals}: those signals of one record, its marks, and the schema of all that it has. */
bool answer_flight(const struct api_call *call);
