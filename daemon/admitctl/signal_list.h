/* The signals that a command was asked for. */
#pragma once

#include "admitctl/command.h"
#include "config/config.h"

#define SIGNALS_OPTION(what_by_default)                                                            \
    {                                                                                              \
        "signals", 's', "PATH,...",                                                                \
            "Signals, or the start of their paths (default: " what_by_default ")"                  \
    }

struct signal_list {
    struct signal_ref *signals;
    int count;
};

/* From every --signals. Without any: every output, and every input too if `with_inputs`. */
bool signal_list_choose(struct signal_list *list, const struct config *config,
                        const struct invocation *call, bool with_inputs, struct error *error);
void signal_list_free(struct signal_list *list);
