/* Flight records on disk. Each is written by a thread of its own, which may block for ever. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "engine/unit_config.h"

struct flight_file {
    char *folder;
    int keep;
    uint64_t budget; /* bytes, for all the records together */
    char unit[NAME_SIZE];
    int fault;
    size_t size;
    char bytes[];
};

/* Takes the file and its folder's name, and frees them. Logs the path, or why there is none. */
bool flight_file_start(pthread_t *thread, struct flight_file *file);
