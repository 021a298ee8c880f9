#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "admitctl/progress.h"
#include "admitctl/record/rows.h"
#include "base/clock.h"
#include "base/number.h"
#include "config/explain.h"
#include "config/listing.h"
#include "config/load.h"
#include "config/paths.h"
#include "model/numeric.h"
#include "record/recording.h"

struct replay {
    const struct invocation *call;
    struct recording *recording;
    off_t size; /* 0 for a pipe */
    bool runs_engine;
    struct config *tuning; /* from --config */

    struct engine *engine, *restored; /* the second is the segment's own, until its first tick */
    struct record_rows rows;
    struct progress progress;
    time_t began;
    double faults[MAX_UNITS];
    uint64_t differing_ticks;
    struct error first_difference;
};

PRINTF_LIKE(2, 3) static void tell(struct replay *replay, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    progress_end(&replay->progress);
    fprintf(stderr, "%g s: ", replay->rows.time);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

/* Only the period and the units matter here: the transports' addresses, say, may differ. */
static bool tuning_fits(const struct config *recorded, const struct config *tuning,
                        struct error *error)
{
    struct config merged = *recorded;
    merged.period = tuning->period;
    memcpy(merged.units, tuning->units, sizeof merged.units);
    merged.engine = tuning->engine;
    if (!config_allows_retune(recorded, &merged, error)) {
        error_prefix(error, "--config may differ from the recording only as a reload could, but ");
        return false;
    }
    for (int i = 0; i < tuning->engine.unit_count; i++) {
        const struct unit_config *unit = tuning->engine.units[i];
        FOR_EACH_BIT (source, unit->plan.sources & ~recorded->engine.units[i]->plan.sources)
            return FAIL(error, "--config: %s %s waits for %s, which the recording does not hold",
                        unit->kind->name, unit->name, source_name(tuning, (int)source));
    }
    return true;
}

static bool take_segment(struct replay *replay, struct error *error)
{
    const struct recording *recording = replay->recording;
    if (!replay->rows.values) {
        if ((replay->tuning && !tuning_fits(recording->config, replay->tuning, error)) ||
            !record_rows_choose(&replay->rows, recording->config, replay->call, error))
            return false;
        replay->began = recording->unix_time_ns / NS_PER_S;
    }
    if (!replay->runs_engine)
        return true;
    engine_destroy(replay->restored);
    replay->restored = recording_restore(recording, error);
    return replay->restored;
}

/* Another tuning runs on from segment to segment, unless ticks are missing between them. */
static bool enter_segment(struct replay *replay, bool after_gap, struct error *error)
{
    bool runs_on = replay->tuning && replay->engine && !after_gap;
    engine_destroy(runs_on ? replay->restored : replay->engine);
    if (!runs_on)
        replay->engine = replay->restored;
    replay->restored = NULL;
    if (runs_on || !replay->tuning)
        return true;

    int obstacle = engine_retune_obstacle(replay->engine, &replay->tuning->engine);
    if (obstacle >= 0) {
        engine_explain_obstacle(&replay->tuning->engine, obstacle, error);
        error_prefix(error, "--config does not fit the recorded position: ");
        return false;
    }
    engine_adopt_tuning(replay->engine, &replay->tuning->engine);
    return true;
}

static void compare_with_recorded(struct replay *replay)
{
    const struct recording *recording = replay->recording;
    for (int unit = 0; unit < recording->config->engine.unit_count; unit++) {
        const struct unit_config *config = recording->config->engine.units[unit];
        const double *ours = replay->engine->units[unit].signals,
                     *theirs = recording->signals + config->plan.first_signal;
        for (int slot = 0; slot < unit_table(config)->count; slot++) {
            if (bits_of(ours[slot]) == bits_of(theirs[slot]) ||
                !recording_has_signal(recording, (struct signal_ref){unit, slot}))
                continue;
            if (replay->differing_ticks++ == 0)
                error_set(&replay->first_difference, "at %g s %s is %s, but %s was recorded",
                          replay->rows.time,
                          signal_path(recording->config, (struct signal_ref){unit, slot}).text,
                          number_format(ours[slot]).text, number_format(theirs[slot]).text);
            return;
        }
    }
}

static void tell_faults(struct replay *replay)
{
    const struct recording *recording = replay->recording;
    const struct config *config = recording->config;
    for (int unit = 0; unit < config->engine.unit_count; unit++) {
        const struct unit_config *own = config->engine.units[unit];
        const double *signals = replay->engine ? replay->engine->signals : recording->signals;
        const struct unit_outputs *out =
            (const struct unit_outputs *)(signals + own->plan.first_signal +
                                          unit_table(own)->input_count);
        if (out->fault != replay->faults[unit] && out->fault > 0 && out->fault < FAULT_COUNT) {
            struct buffer words = {0};
            explain_fault(config, unit, (int)out->fault, out->fault_detail, &words);
            tell(replay, "%s: %s", config->engine.units[unit]->name, words.data);
            buffer_free(&words);
        }
        replay->faults[unit] = out->fault;
    }
}

static bool take_tick(struct replay *replay, struct error *error)
{
    const struct recording *recording = replay->recording;
    struct record_rows *rows = &replay->rows;
    uint64_t gap = rows->count ? recording->clock.tick - rows->last.tick - 1 : 0;
    if (gap)
        tell(replay, "the next %ju ticks were not recorded; it goes on from the daemon's own state",
             (uintmax_t)gap);
    if (replay->restored && !enter_segment(replay, gap, error))
        return false;
    if (!rows->csv)
        rows->csv = trace_writer_open(stdout, recording->config, &rows->list);

    struct engine *engine = replay->engine;
    if (engine)
        engine_step(engine, &recording->frame);
    if (!record_rows_add(rows, &recording->clock, recording->config,
                         engine ? engine->signals : recording->signals, error))
        return false;
    if (engine && !replay->tuning)
        compare_with_recorded(replay);
    tell_faults(replay);
    if (rows->count % 256 == 0)
        progress_show(&replay->progress, "replayed", rows->time,
                      replay->size ? (double)recording->offset / (double)replay->size : -1);
    return true;
}

static bool report(struct replay *replay, enum recording_item ending, struct error *error)
{
    const struct recording *recording = replay->recording;
    if (replay->rows.count == 0)
        return FAIL(error, "%s: %s", recording->name,
                    ending == ITEM_CUT ? "cut short before its first tick" : "it holds no ticks");
    if (ending == ITEM_CUT)
        tell(replay, "the file is cut short; this is its last whole tick");

    char date[64] = "";
    struct tm parts;
    if (localtime_r(&replay->began, &parts))
        strftime(date, sizeof date, "%F %T %Z", &parts);
    struct buffer text = {0};
    record_rows_describe(&replay->rows, &text);
    fprintf(stderr, "recorded %s: %s\n", date, text.data);
    buffer_free(&text);
    if (replay->differing_ticks)
        return FAIL(error,
                    "the replay differs from the recording in %ju ticks: %s. admitd %s recorded it "
                    "and this is %s; "
                    "--recorded prints the daemon's own values",
                    (uintmax_t)replay->differing_ticks, replay->first_difference.text,
                    recording->release, ADMITD_VERSION);
    if (replay->runs_engine && !replay->tuning)
        fputs("the replay matches the recorded signals bit for bit\n", stderr);
    return true;
}

static bool play(struct replay *replay, struct error *error)
{
    struct recording *recording = replay->recording;
    for (;;) {
        enum recording_item item = recording_next(recording, error);
        if (item == ITEM_END || item == ITEM_CUT) {
            progress_end(&replay->progress);
            return report(replay, item, error);
        }
        if (item == ITEM_ERROR || (item == ITEM_SEGMENT && !take_segment(replay, error)) ||
            (item == ITEM_TICK && !take_tick(replay, error)))
            return false;
        if (item == ITEM_RETUNE && replay->restored)
            engine_retune(replay->restored, &recording->config->engine);
        else if (item == ITEM_RETUNE && replay->engine && !replay->tuning)
            engine_retune(replay->engine, &recording->config->engine);
    }
}

static bool print_config(struct recording *recording, struct error *error)
{
    while (!recording->config) {
        enum recording_item item = recording_next(recording, error);
        if (item != ITEM_OTHER)
            return item == ITEM_END &&
                   FAIL(error, "%s: it holds no configuration", recording->name);
    }
    fputs(recording->config_text.data, stdout);
    return true;
}

static bool open_inputs(struct replay *replay, struct error *error)
{
    const char *path = replay->call->operands[0], *tuning = option_value(replay->call, "config");
    if (tuning) {
        replay->tuning = config_load_file(tuning, FOR_SIMULATION, error);
        if (!replay->tuning)
            return false;
        fputs(buffer_text(&replay->tuning->warnings), stderr);
    }
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!in)
        return FAIL(error, "%s: cannot read it: %m", path);
    struct stat status;
    replay->size = fstat(fileno(in), &status) == 0 ? status.st_size : 0;
    replay->recording = recording_open(in, path, error);
    return replay->recording;
}

static enum exit_status run(const struct invocation *call)
{
    bool recorded = option_value(call, "recorded"),
         shows_config = option_value(call, "show-config");
    if (recorded + shows_config + (option_value(call, "config") != NULL) > 1)
        return usage_error(call, "give only one of --config, --recorded and --show-config");

    struct error error;
    struct replay replay = {
        .call = call, .runs_engine = !recorded, .progress = progress_begin(true)};
    bool ok = open_inputs(&replay, &error) &&
              (shows_config ? print_config(replay.recording, &error) : play(&replay, &error));
    progress_end(&replay.progress);
    record_rows_free(&replay.rows);
    engine_destroy(replay.engine);
    engine_destroy(replay.restored);
    recording_close(replay.recording);
    config_free(replay.tuning);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command replay_command = {
    .name = "replay",
    .operands = "RECORD",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Run a flight record or a full recording again, and print CSV",
    .details =
        "The engine runs from the stored state and inputs, and every signal is checked\n"
        "against the daemon's own, bit for bit. With --config it shows what another tuning\n"
        "would have done; the recorded forces do not react to the new motion. - reads stdin.",
    .options =
        (const struct command_option[]){
            SIGNALS_OPTION("all"),
            {"config", 'c', "FILE",
             "Use this tuning from the first tick, and ignore recorded retunes"},
            {"recorded", 0, NULL, "Print the recorded values, without running the engine"},
            {"show-config", 0, NULL, "Print the configuration at the first tick instead"},
            TICK_OPTION,
            {0},
        },
    .run = run,
};
