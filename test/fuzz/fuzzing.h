/* What the libFuzzer targets share. A broken promise aborts, like a sanitizer's finding. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "config/load.h"
#include "engine/axis/kind.h"
#include "engine/engine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            abort();                                                                               \
    } while (0)

/* Two axes with something of everything, for the targets whose input is not the configuration. */
#define FUZZ_YAML                                                                                  \
    "version: 1\nperiod: 50us\nrecorder: {duration: 0}\n"                                          \
    "modbus:\n  registers:\n"                                                                      \
    "    - {signal: x/control}\n    - {signal: x/heartbeat}\n"                                     \
    "    - {signal: x/admittance/measuredTorque, type: int16, scale: 0.01}\n"                      \
    "    - {signal: y/actuator/demand, type: float64}\n"                                           \
    "    - {signal: x/admittance/outputPVA/position, address: 120, type: int32, scale: 1e-6}\n"    \
    "axes:\n"                                                                                      \
    "  - name: x\n    startPosition: 0\n"                                                          \
    "    admittance: {massLookup: 2, dampingLookup: {x: [0, 1], y: [40, 60]},\n"                   \
    "                 velocityIntegrator: {outputMin: -1, outputMax: 1}}\n"                        \
    "  - {name: y, actuator: {substeps: 2}}\n"

static inline struct config *load_text(const char *text, size_t size, struct error *error)
{
    return config_load(&(struct config_source){"fuzz", text, size, FOR_SIMULATION, NULL, 0, NULL},
                       error);
}

static inline struct config *load_known_good(const char *text)
{
    struct error error;
    struct config *config = load_text(text, strlen(text), &error);
    PROMISE(config);
    return config;
}

static inline void promise_finite_outputs(const struct engine *engine)
{
    for (int i = 0; i < engine->config->signal_count; i++)
        PROMISE(isfinite(engine->signals[i]));
}
