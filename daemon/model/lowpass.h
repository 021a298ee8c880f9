/* A first-order low-pass whose corner does not depend on the period. Real-time safe. */
#pragma once

#include "model/numeric.h"
#include "schema/param.h"

struct lowpass_params {
    bool enable;
    double omega; /* rad/s */
};

extern const struct param lowpass_rows[];

/* The share of the gap that one tick of `dt` seconds closes; 1 passes the input through. */
static inline double lowpass_share(const struct lowpass_params *params, double dt)
{
    return params->enable ? decayed_share(params->omega * dt) : 1;
}

/* `output` is the filter's whole state, and the caller's. */
static inline double lowpass_step(double *output, double share, double input)
{
    *output = share == 1 ? input : flush_tiny(*output + share * (input - *output));
    return *output;
}
