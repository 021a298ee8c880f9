/* Conditions a force sensor's reading: scale, offset, the tool's weight, tare, notch, low-pass. */
#pragma once

#include <stdint.h>

#include "model/lookup.h"
#include "schema/signal.h"

struct sensor_params {
    double scale, offset, tare_time;
    double lowpass_omega, notch_frequency, notch_width;
    struct table_params load;
};

struct sensor_outputs {
    double taring, tare_offset;
};

extern const struct param sensor_rows[];
extern const struct signal sensor_output_rows[];

struct sensor_model {
    double scale, offset;
    int64_t tare_ticks;
    double lowpass_share;
    double notch_gain, notch_damping, notch_norm; /* a gain of 0 is no notch */
    struct lookup load;
};

/* All zero is a fresh sensor. */
struct sensor_state {
    double tare; /* in the sensor's own units, so that a new scale keeps the zero */
    double tare_sum;
    int64_t tare_count, tare_ticks_left;
    double notch_band, notch_low, filtered;
    int64_t filters_started;
    double scale, bias; /* as last used */
    double glide_scale, glide_bias;
    int64_t glide_ticks, glide_ticks_left, glide_unmeasured;
    int64_t is_tared;
    double tare_load_input,
        tare_bias;                /* where the tare was taken, and the bias in it, in its units */
    double notched;               /* the notch's last output */
    int64_t settle_ticks_left;    /* of a retuned notch */
    double least_seen, most_seen; /* forces, while it settles */
    double carried;               /* N, the caller's: what a payload reads, on top of the load */
};

void sensor_prepare(struct sensor_model *model, const struct sensor_params *params, double dt);

/* The force before the filters. Call once a tick; `usable` false gives 0 and spares the tare. */
double sensor_calibrate(const struct sensor_model *model, struct sensor_state *state,
                        double reading, bool usable, double load_input);
double sensor_filter(const struct sensor_model *model, struct sensor_state *state, double force);

/* Starts averaging; the mean becomes the new zero when tareTime has passed. */
void sensor_tare(const struct sensor_model *model, struct sensor_state *state);

/* Ends the averaging, and keeps the old zero. */
static inline void sensor_abandon_tare(struct sensor_state *state)
{
    state->tare_ticks_left = 0;
}

/* Goes back to the sensor's own zero. */
void sensor_drop_tare(struct sensor_state *state);

/* Keeps the reading that was tared at 0 N, whatever the model's offset and load are now. */
void sensor_keep_zero(const struct sensor_model *model, struct sensor_state *state);

/* Lets a new scale, offset or load glide in over `ticks`, and a new notch settle. */
void sensor_retune(const struct sensor_model *old, const struct sensor_model *new,
                   struct sensor_state *state, int64_t ticks);
