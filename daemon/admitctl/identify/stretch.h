/* An axis's force and position from a log, a stretch at a time, so that memory stays flat. */
#pragma once

#include "admitctl/csv/log_file.h"

#define STRETCH_SAMPLES 65536

/* Evenly spaced samples. One that is missing or not valid is NAN. */
struct stretch {
    int count;
    double period;                    /* s */
    double time[STRETCH_SAMPLES];     /* s since the log began */
    double position[STRETCH_SAMPLES]; /* m */
    double force[STRETCH_SAMPLES];    /* as raw as the log has it, and of either sign */
    double sensed[STRETCH_SAMPLES];   /* N, after the sensor's scale and filters */
};

struct stretch_reader {
    struct log_file log;
    int force, sensed, position, valid; /* channels; `sensed` and `valid` may be -1 */
    bool is_arm, force_is_filtered;
    int rows_early; /* 1 if a row has the position that the next tick acts on */
    double held_position, held_sensed, held_valid;
    bool ended;
};

/* `axis` is a name, or ARM/x, y or z. Close `log` afterwards, even after a failure. */
bool stretch_reader_open(struct stretch_reader *reader, const char *path, const char *axis,
                         const struct invocation *call, struct error *error);

/* Fills a zeroed stretch, or moves it on so that it overlaps the last. Call it until `ended`. */
bool stretch_read(struct stretch_reader *reader, struct stretch *stretch, struct error *error);

/* Newtons for each unit of `force`, from comparing it with `sensed`; 1 if that is missing. */
double stretch_force_scale(const struct stretch *stretch);
