/* Finds what a path names. A path that names nothing gets the nearest one that does. */
#pragma once

#include "config/config.h"
#include "schema/walk.h"

struct found_param {
    char path[FULL_PATH_SIZE]; /* with an alias replaced by the key */
    const struct param *param;
    void *field;
    bool needs_restart;
    struct preset *preset; /* that it is part of, or NULL */
};

/* A value, a group or a list. */
bool config_find_param(const struct config *config, const char *path, struct found_param *found,
                       struct error *error);

bool config_find_signal(const struct config *config, const char *path, struct signal_ref *signal,
                        struct error *error);

/* Both give -1 if there is none; only the unit's has a message. */
int config_find_unit(const struct config *config, const char *name, struct error *error);
int config_find_device(const struct config *config, const char *name, size_t length);

struct signal_path {
    char text[NAME_SIZE + 64];
};

/* Also for SLOT_CONTROL_WORD and its kin. */
struct signal_path signal_path(const struct config *config, struct signal_ref signal);

/* As config_find_signal, but UNIT/control, UNIT/status and UNIT/tick count too. */
bool config_find_register_signal(const struct config *config, const char *path,
                                 struct signal_ref *signal, struct error *error);
