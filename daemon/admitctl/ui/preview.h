/* A change tried on a copy of the running configuration. The daemon is only asked for its dump. */
#pragma once

#include "admitctl/ui/call.h"

/*
 * {unit, changes, push?, contact?}: the loader's refusal, or what `check` says before and after,
 * and the response to the push before and after.
 */
bool answer_preview(const struct api_call *call);
