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

double sensor_calibrate(const struct sensor_model *model, struct sensor_state *state,
                        double reading, bool usable, double load_input)
{
    double scale = model->scale, bias = model->offset - lookup_at(&model->load, load_input);
    if (state->tare_ticks_left && usable) {
        state->tare_sum += reading + bias / scale;
        state->tare_count++;
    }
    if (state->tare_ticks_left && --state->tare_ticks_left == 0 && state->tare_count)
        state->tare = state->tare_sum / (double)state->tare_count;

    if (state->glide_ticks_left)
        glide(state, &scale, &bias);
    state->scale = scale;
    state->bias = bias;
    return usable ? clamp(scale * (reading - state->tare) + bias, -LARGEST, LARGEST) : 0;
}

/* A state-variable filter with trapezoidal integrators: it stays calm when it is retuned. */
static double notch(const struct sensor_model *model, struct sensor_state *state, double force)
{
    double band =
        model->notch_norm * (state->notch_band + model->notch_gain * (force - state->notch_low));
    state->notch_band = flush_tiny(2 * band - state->notch_band);
    state->notch_low = flush_tiny(state->notch_low + 2 * model->notch_gain * band);
    return force - model->notch_damping * band;
}

double sensor_filter(const struct sensor_model *model, struct sensor_state *state, double force)
{
    if (state->filters_started && model->notch_gain > 0) {
        force = notch(model, state, force);
    } else {
        state->notch_band = 0;
        state->notch_low = force;
    }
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

void sensor_retune(struct sensor_state *state, int64_t ticks)
{
    if (!state->filters_started)
        return;
    state->glide_ticks = state->glide_ticks_left = ticks;
    state->glide_unmeasured = true;
}
