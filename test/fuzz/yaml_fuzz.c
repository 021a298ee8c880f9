/* Any bytes are refused with a place, or give a configuration that runs and dumps to itself. */
#include "config/dump.h"
#include "config/load.h"
#include "fuzz/fuzzing.h"

static void run_briefly(const struct config *config)
{
    static struct input_frame frame;
    struct engine *engine = engine_create(&config->engine, true);
    frame_init(&frame, &config->engine);
    for (int tick = 0; tick < 8; tick++) {
        for (int axis = 0; axis < config->engine.unit_count; axis++) {
            double *value = frame.units[axis].value;
            value[SLOT(in.unit.run)] = tick < 6;
            value[SLOT(in.admittance.connect_spring)] = 1;
            value[SLOT(in.admittance.measured_torque)] = tick < 3 ? 5 : -LARGEST;
            value[SLOT(in.actuator.demand)] = 1;
        }
        engine_step(engine, &frame);
        promise_finite_outputs(engine);
    }
    engine_destroy(engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct config *config = load_text((const char *)data, size, &error);
    if (!config) {
        PROMISE(strncmp(error.text, "fuzz:", 5) == 0);
        return 0;
    }
    run_briefly(config);

    struct buffer dumped = {0};
    config_dump(config, &dumped);
    struct config *again = load_known_good(dumped.data);
    PROMISE(again->hash == config->hash);
    config_free(again);
    buffer_free(&dumped);
    config_free(config);
    return 0;
}
