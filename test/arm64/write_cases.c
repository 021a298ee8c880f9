/* Writes random configurations, and the files that are named, to stdout for run_cases. */
#include <stdio.h>
#include <stdlib.h>

#include "arm64/cases.h"
#include "arm64/random_arm.h"
#include "config/config.h"
#include "config/load.h"
#include "support/random_config.h"

#define RANDOM_CASES 200
#define RANDOM_ARMS 80

static void write_tuning(struct config *config, const struct error *error)
{
    if (!config) {
        fprintf(stderr, "%s\n", error->text);
        exit(EXIT_FAILURE);
    }
    tuning_write(&config->engine, stdout);
    config_free(config);
}

int main(int count, char **files)
{
    struct error error;
    for (int seed = 0; seed < RANDOM_CASES; seed++) {
        struct random random = random_seeded(seed);
        struct config_shape shape = random_shape(&random);
        for (int tuning = 0; tuning < TUNINGS; tuning++)
            write_tuning(random_config_load(&shape, &random, &error), &error);
    }
    for (int shape = 0; shape < RANDOM_ARMS; shape++) {
        struct random random = random_seeded(shape);
        for (int tuning = 0; tuning < TUNINGS; tuning++)
            write_tuning(random_arm_load(shape, &random, &error), &error);
    }
    for (int i = 1; i < count; i++)
        for (int tuning = 0; tuning < TUNINGS; tuning++)
            write_tuning(config_load_file(files[i], FOR_SIMULATION, &error), &error);
    return fflush(stdout) != 0 || ferror(stdout);
}
