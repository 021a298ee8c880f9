/* Writes random configurations, and the files that are named, to stdout for run_cases. */
#include <stdio.h>
#include <stdlib.h>

#include "arm64/cases.h"
#include "config/config.h"
#include "config/load.h"
#include "support/random_config.h"

#define RANDOM_CASES 200

static void write_tuning(int tuning, struct config *config, const struct error *error)
{
    if (!config) {
        fprintf(stderr, "%s\n", error->text);
        exit(EXIT_FAILURE);
    }
    struct case_header header = {sizeof(struct axis_config), config->engine.unit_count,
                                 config->period};
    if (tuning == 0)
        fwrite(&header, sizeof header, 1, stdout);
    fwrite(config->units[0].items, header.axis_size, header.axis_count, stdout);
    config_free(config);
}

int main(int count, char **files)
{
    struct error error;
    for (int seed = 0; seed < RANDOM_CASES; seed++) {
        struct random random = random_seeded(seed);
        struct config_shape shape = random_shape(&random);
        for (int tuning = 0; tuning < TUNINGS; tuning++)
            write_tuning(tuning, random_config_load(&shape, &random, &error), &error);
    }
    for (int i = 1; i < count; i++)
        for (int tuning = 0; tuning < TUNINGS; tuning++)
            write_tuning(tuning, config_load_file(files[i], FOR_SIMULATION, &error), &error);
    return fflush(stdout) != 0 || ferror(stdout);
}
