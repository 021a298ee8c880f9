/* Any bytes are refused with the file's name, or give a chain that an arm can move finitely. */
#include "config/urdf.h"
#include "fuzz/fuzzing.h"
#include "model/arm/arm.h"
#include "model/arm/check.h"
#include "schema/value.h"

#define PERIOD 0.002

static void push(const struct arm_params *params)
{
    static struct arm_model model;
    struct arm_state state = {0};
    struct arm_outputs outputs = {0};
    arm_prepare(&model, params, PERIOD);
    PROMISE(arm_place(&model, &state, (double[MAX_JOINTS]){0.1, 0.2, 0.3}));
    for (int tick = 0; tick < 20; tick++) {
        arm_step(&model, &state, &(struct arm_inputs){.measured_wrench.at = {9, 8, 7, 1, 2, 3}},
                 &(struct arm_conditions){.running = true, .wrench_usable = true}, &outputs);
        for (size_t i = 0; i < sizeof outputs / (sizeof(double)); i++)
            PROMISE(isfinite(((double *)&outputs)[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct param root = {.members = arm_rows};
    static struct arm_params params;
    param_set_defaults(&root, &params);
    for (int part = 0; part < SCREW_PARTS; part++)
        for (int table = ARM_MASS; table <= ARM_DAMPING; table++)
            params.feel[part].tables[table].table.y = (struct numbers){1, {5}};
    snprintf(params.flange, sizeof params.flange, "tool0");
    snprintf(params.base, sizeof params.base, "%s", size % 2 ? "base" : "");

    struct error error;
    struct arm_verdict verdict;
    const char *key;
    if (urdf_parse("fuzz", (const char *)data, size, &params, &key, &error)) {
        PROMISE(arm_check(&params, PERIOD, false, &verdict));
        push(&params);
    } else {
        PROMISE(strncmp(error.text, "fuzz:", 5) == 0 && param_find(arm_rows, key));
    }
    param_free_lists(&root, &params);
    return 0;
}
