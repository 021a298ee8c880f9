#include <math.h>
#include <stdlib.h>

#include "admitctl/csv/feed.h"
#include "admitctl/progress.h"
#include "admitctl/trace_writer.h"
#include "base/memory.h"
#include "config/explain.h"
#include "config/load.h"
#include "engine/engine.h"
#include "schema/units.h"
#include "schema/warning.h"

#define NO_DURATION (-1)
#define LONGEST_DURATION 1e9

struct simulation {
    struct config *config;
    struct engine *engine;
    struct signal_list list;
    struct csv_feed feed;
    struct input_frame frame;
    struct trace_writer *writer;
    struct progress progress;
    int64_t ticks; /* or NO_DURATION */
    struct told {
        uint64_t warnings;
        double fault;
    } told[MAX_UNITS];
};

/* Each warning once, and each fault, so that a surprising trace comes with its reason. */
static void tell_news(struct simulation *simulation, int unit, double time)
{
    const struct unit_outputs *out = simulation->engine->units[unit].out;
    const char *name = simulation->config->engine.units[unit]->name;
    struct told *told = &simulation->told[unit];
    uint64_t fresh = warnings_in(out) & ~told->warnings;
    if (!fresh && out->fault == told->fault)
        return;

    progress_end(&simulation->progress);
    FOR_EACH_BIT (bit, fresh) {
        const struct unit *own = &simulation->engine->units[unit];
        struct buffer words = {0};
        explain_warning(own->config, own->signals, (int)bit, &words);
        fprintf(stderr, "%g s: %s: %s\n", time, name, words.data);
        buffer_free(&words);
    }
    if (out->fault != 0 && out->fault != told->fault) {
        struct buffer words = {0};
        explain_fault(simulation->config, unit, (int)out->fault, out->fault_detail, &words);
        fprintf(stderr, "%g s: %s: %s\n", time, name, words.data);
        buffer_free(&words);
    }
    *told = (struct told){told->warnings | fresh, out->fault};
}

static void show_progress(struct simulation *simulation, int64_t tick, double time)
{
    double share = simulation->ticks != NO_DURATION ? (double)tick / (double)simulation->ticks
                                                    : csv_progress(simulation->feed.log.table);
    progress_show(&simulation->progress, "simulated", time, share);
}

static bool run_ticks(struct simulation *simulation, struct error *error)
{
    const struct signal_list *list = &simulation->list;
    double *values = allocate(list->count, sizeof *values);
    bool ok = true;

    for (int64_t tick = 0; ok && tick != simulation->ticks; tick++) {
        enum csv_result fed = simulation->feed.log.table ? csv_feed_tick(&simulation->feed, tick,
                                                                         &simulation->frame, error)
                                                         : CSV_END;
        ok = fed != CSV_ERROR;
        if (!ok || (fed == CSV_END && simulation->ticks == NO_DURATION))
            break;
        engine_step(simulation->engine, &simulation->frame);

        double time = (double)tick * simulation->config->period;
        for (int i = 0; i < list->count; i++)
            values[i] = engine_signal(simulation->engine, list->signals[i]);
        ok = trace_writer_row(simulation->writer, time, values) ||
             FAIL(error, "cannot write the output: %m");
        for (int unit = 0; unit < simulation->config->engine.unit_count; unit++)
            tell_news(simulation, unit, time);
        if (tick % 256 == 0)
            show_progress(simulation, tick, time);
    }
    progress_end(&simulation->progress);
    free(values);
    return ok;
}

static bool simulate(struct simulation *simulation, const struct invocation *call, double duration,
                     struct error *error)
{
    struct config *config = config_load_file(call->operands[0], FOR_SIMULATION, error);
    simulation->config = config;
    if (!config)
        return false;
    fputs(buffer_text(&config->warnings), stderr);
    if (!signal_list_choose(&simulation->list, config, call, false, error))
        return false;
    /* A script that closes the loop may read our header before it writes anything. */
    const char *input = call->operand_count > 1 ? call->operands[1] : NULL;
    if (input && csv_is_dialogue(input))
        simulation->writer = trace_writer_open(stdout, config, &simulation->list);
    if (input && !csv_feed_open(&simulation->feed, input, config, call, error))
        return false;
    if (!simulation->writer)
        simulation->writer = trace_writer_open(stdout, config, &simulation->list);

    simulation->ticks = duration < 0 ? NO_DURATION : llround(duration / config->period);
    simulation->engine = engine_create(&config->engine, true);
    simulation->progress = progress_begin(true);
    frame_init(&simulation->frame, &config->engine);
    for (int unit = 0; unit < config->engine.unit_count; unit++)
        simulation->frame.units[unit].value[COMMON_SLOT(run)] = 1;
    return run_ticks(simulation, error);
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    double duration = NO_DURATION;
    const char *text = option_value(call, "duration");
    if (!duration_option(call, LONGEST_DURATION, &duration))
        return EXIT_USAGE;
    if (!text && call->operand_count == 1)
        return usage_error(call, "give INPUT.csv, --duration or both");
    if (!log_options_check(call))
        return EXIT_USAGE;

    struct simulation *simulation = allocate(1, sizeof *simulation);
    bool ok = simulate(simulation, call, duration, &error);
    csv_feed_close(&simulation->feed);
    trace_writer_close(simulation->writer);
    signal_list_free(&simulation->list);
    engine_destroy(simulation->engine);
    config_free(simulation->config);
    free(simulation);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command simulate_command = {
    .name = "simulate",
    .operands = "FILE [INPUT.csv]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Run the engine in virtual time and print CSV",
    .details = "Columns are headed by input paths, such as x/admittance/measuredTorque. With no\n"
               "time column a row is a tick; with one, each row holds until the next. - reads\n"
               "stdin; through pipes, each row is answered at once.",
    .options =
        (const struct command_option[]){
            SIGNALS_OPTION("every output"),
            LOG_OPTIONS("PATH"),
            {"duration", 'd', "T", "Run this long; the last row holds to the end"},
            {0},
        },
    .run = run,
};
