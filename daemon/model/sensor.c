#include "model/sensor.h"

#include "model/lowpass.h"

#define OWNER struct sensor_params

const struct param sensor_rows[] = {
    {ROW("scale", NUMBER, OWNER, scale), .fallback = "1", ANY_VALUE,
     .help = "Multiplies measuredTorque; not 0"},
    {ROW("offset", NUMBER, OWNER, offset), .unit = "N", .fallback = "0", ANY_VALUE,
     .help = "Is added after the scale"},
    {TABLE_ROW("loadLookup", OWNER, load, 0), .unit = "N",
     .help = "What the tool's weight reads, against position; is subtracted. Omitted: 0"},
    {ROW("tareTime", DURATION, OWNER, tare_time), .fallback = "100ms", RANGE(0, 60),
     .help = "How long tare averages"},
    {ROW("notchFrequency", NUMBER, OWNER, notch_frequency), .unit = "Hz", .fallback = "0",
     NOT_NEGATIVE, .help = "A frequency to remove, below half the tick rate; 0 is off"},
    {ROW("notchWidth", NUMBER, OWNER, notch_width), .unit = "Hz", NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "The notch's width at -3 dB. Omitted: half its frequency"},
    {ROW("lowPassOmega", NUMBER, OWNER, lowpass_omega), .unit = "rad/s", .fallback = "0",
     NOT_NEGATIVE, .help = "The corner of a first-order low-pass; 0 is off"},
    {0},
};

const struct signal sensor_output_rows[] = {
    {SIGNAL("taring", FLAG, struct sensor_outputs, taring), AT_BIT(50, 6, 0),
     .help = "A tare is under way, and the setpoint stands"},
    {SIGNAL("tareOffset", NUMBER, struct sensor_outputs, tare_offset), .unit = "N", AT(86, 0),
     .help = "What the tare takes off the force"},
    {0},
};

/* Lambert's continued fraction, for 0 to pi/2. libm's tan differs between hosts in the last bit. */
static double tangent(double angle)
{
    double tail = 0;
    for (int odd = 31; odd >= 3; odd -= 2)
        tail = angle * angle / (odd - tail);
    return angle / (1 - tail);
}

void sensor_prepare(struct sensor_model *model, const struct sensor_params *params, double dt)
{
    *model = (struct sensor_model){
        .scale = params->scale,
        .offset = params->offset,
        .tare_ticks = (int64_t)greater(round(params->tare_time / dt), 1),
        .lowpass_share = lowpass_share(
            &(struct lowpass_params){params->lowpass_omega > 0, params->lowpass_omega}, dt),
    };
    if (params->notch_frequency > 0) {
        double gain = tangent(M_PI * params->notch_frequency * dt);
        model->notch_gain = gain;
        model->notch_damping =
            isnan(params->notch_width) ? 0.5 : params->notch_width / params->notch_frequency;
        model->notch_norm = 1 / (1 + gain * (gain + model->notch_damping));
    }
    lookup_prepare(&model->load, &params->load);
}

static void glide(struct sensor_state *state, double *scale, double *bias)
{
    if (state->glide_unmeasured) {
        state->glide_scale = state->scale - *scale;
        state->glide_bias = state->bias - *bias;
        state->glide_unmeasured = false;
    }
    double remaining = (double)state->glide_ticks_left-- / (double)state->glide_ticks;
    *scale += remaining * state->glide_scale;
    *bias += remaining * state->glide_bias;
}

/* Filters and glides remember the old zero, which would push once the axis is let go. */
static void forget_old_zero(struct sensor_state *state)
{
    state->filters_started = false;
    state->glide_ticks_left = state->settle_ticks_left = 0;
}

static void finish_tare(struct sensor_state *state, double bias, double load_input)
{
    state->tare = state->tare_sum / (double)state->tare_count;
    state->is_tared = true;
    state->tare_load_input = load_input;
    state->tare_bias = bias;
    forget_old_zero(state);
}

void sensor_drop_tare(struct sensor_state *state)
{
    state->tare = 0;
    state->is_tared = false;
    forget_old_zero(state);
}

double sensor_calibrate(const struct sensor_model *model, struct sensor_state *state,
                        double reading, bool usable, double load_input)
{
    double scale = model->scale, bias = model->offset - lookup_at(&model->load, load_input);
    if (state->tare_ticks_left && usable) {
        state->tare_sum += reading + (bias - state->carried) / scale;
        state->tare_count++;
    }
    if (state->tare_ticks_left && --state->tare_ticks_left == 0 && state->tare_count)
        finish_tare(state, bias / scale, load_input);

    bias -= state->carried;
    if (state->glide_ticks_left)
        glide(state, &scale, &bias);
    state->scale = scale;
    state->bias = bias;
    return usable ? clamp(scale * (reading - state->tare) + bias, -LARGEST, LARGEST) : 0;
}

/* A state-variable filter with trapezoidal integrators. */
static double notch(const struct sensor_model *model, struct sensor_state *state, double force)
{
    double band =
        model->notch_norm * (state->notch_band + model->notch_gain * (force - state->notch_low));
    state->notch_band = flush_tiny(2 * band - state->notch_band);
    state->notch_low = flush_tiny(state->notch_low + 2 * model->notch_gain * band);
    double notched = force - model->notch_damping * band;
    if (!state->settle_ticks_left)
        return notched;

    /* While it settles it may ring, but it passes no force that the sensor has not shown. */
    state->settle_ticks_left--;
    state->least_seen = lesser(state->least_seen, force);
    state->most_seen = greater(state->most_seen, force);
    return clamp(notched, state->least_seen, state->most_seen);
}

double sensor_filter(const struct sensor_model *model, struct sensor_state *state, double force)
{
    if (state->filters_started && model->notch_gain > 0) {
        force = notch(model, state, force);
    } else {
        state->notch_band = 0;
        state->notch_low = force;
        state->settle_ticks_left = 0;
    }
    state->notched = force;
    double share = state->filters_started ? model->lowpass_share : 1;
    state->filters_started = true;
    return lowpass_step(&state->filtered, share, force);
}

void sensor_tare(const struct sensor_model *model, struct sensor_state *state)
{
    state->tare_sum = 0;
    state->tare_count = 0;
    state->tare_ticks_left = model->tare_ticks;
}

void sensor_keep_zero(const struct sensor_model *model, struct sensor_state *state)
{
    if (!state->is_tared)
        return;
    double bias = (model->offset - lookup_at(&model->load, state->tare_load_input)) / model->scale;
    double change = bias - state->tare_bias;
    state->tare += change;
    state->tare_bias = bias;
    state->bias += state->scale * change; /* the force as last used stays what it was */
}

void sensor_retune(const struct sensor_model *old, const struct sensor_model *new,
                   struct sensor_state *state, int64_t ticks)
{
    sensor_keep_zero(new, state);
    if (state->tare_ticks_left)
        sensor_tare(new, state);
    if (!state->filters_started)
        return;
    state->glide_ticks = state->glide_ticks_left = ticks;
    state->glide_unmeasured = true;

    /* What a notch holds of a ripple is many times the ripple, and means nothing to another. */
    if (old->notch_gain != new->notch_gain || old->notch_damping != new->notch_damping) {
        state->notch_band = 0;
        state->notch_low = state->least_seen = state->most_seen = state->notched;
        state->settle_ticks_left = ticks;
    }
}
