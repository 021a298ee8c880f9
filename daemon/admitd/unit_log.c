#include "admitd/unit_log.h"

#include <inttypes.h>
#include <stdio.h>

#include "config/explain.h"

/* A warning is news again only after it has stayed away this long. */
#define WARNING_MEMORY_NS (30 * NS_PER_S)
#define LINE_COST_NS (2 * NS_PER_S)
#define BURST_LINES 20
#define MISSED_INTERVAL_NS (60 * NS_PER_S)

static void say(struct allowance *allowance, enum log_level level, const char *unit,
                const char *words)
{
    int64_t now = clock_now(), from = allowance->spent_until > now ? allowance->spent_until : now;
    if (from - now > BURST_LINES * LINE_COST_NS) {
        allowance->skipped++;
        return;
    }
    if (allowance->skipped)
        log_message(level, "%s: %s (lines left out before this one: %ld)", unit, words,
                    allowance->skipped);
    else
        log_message(level, "%s: %s", unit, words);
    *allowance = (struct allowance){.spent_until = from + LINE_COST_NS};
}

/* By number: a reload may have changed the names since the start. */
static void log_preset(struct logged_unit *logged, const char *unit, int preset)
{
    char words[48];
    snprintf(words, sizeof words, "preset %d%s", preset, preset ? "" : ", its own tuning");
    say(&logged->presets, LEVEL_INFO, unit, words);
    logged->preset = preset;
}

static void log_news(struct logged_unit *logged, const struct exchange *exchange,
                     const struct unit_news *news)
{
    const struct config *config = exchange->config;
    const char *name = config->engine.units[news->unit]->name;
    struct buffer words = {0};
    if (news->command != NO_COMMAND) {
        const struct signal_table *table = unit_table(config->engine.units[news->unit]);
        const char *command = table->at[table->command_slots[news->command]].path;
        buffer_printf(&words, "%s%s: %s", command, news->refusal ? " is dropped" : "",
                      news->refusal ? refusal_words[news->refusal] : "accepted");
        say(&logged->others, news->refusal ? LEVEL_WARNING : LEVEL_INFO, name, words.data);
    } else {
        if (news->fault && news->fault != logged->fault) {
            exchange_explain_fault(exchange, news->unit, news->fault, news->fault_detail, &words);
            say(&logged->faults, news->fault == FAULT_SHUTDOWN ? LEVEL_NOTICE : LEVEL_ERROR, name,
                words.data);
        }
        if (news->preset != logged->preset)
            log_preset(logged, name, news->preset);
        if (news->state != logged->state)
            say(&logged->others, LEVEL_INFO, name, state_names[news->state]);
        logged->state = news->state;
        logged->fault = news->fault;
    }
    buffer_free(&words);
}

static void log_warning(const struct exchange *exchange, int index, int warning)
{
    const struct unit_config *unit = exchange->config->engine.units[index];
    struct board_view view;
    struct buffer words = {0};
    view_init(&view, &exchange->board);
    view_read(&view, BIT(index));
    explain_warning(unit, view_signals(&view, index), warning, &words);
    log_message(LEVEL_WARNING, "%s: warning: %s", unit->name, words.data);
    buffer_free(&words);
    view_free(&view);
}

static void log_warnings(struct logged_unit *logged, const struct exchange *exchange, int index,
                         uint64_t warnings)
{
    int64_t now = clock_now();
    /* A dropped command has had its own line, with the reason. */
    FOR_EACH_BIT (bit, warnings & ~WARNING(COMMAND_DROPPED)) {
        int64_t *seen_at = &logged->warning_seen_at[bit];
        if (*seen_at == 0 || now - *seen_at > WARNING_MEMORY_NS)
            log_warning(exchange, index, (int)bit);
        *seen_at = now;
    }
}

static void log_missed_ticks(struct unit_log *log, const struct exchange *exchange)
{
    struct tick_facts facts = board_facts(&exchange->board);
    if (facts.missed == log->missed || clock_now() < log->missed_quiet_until)
        return;
    log_message(LEVEL_WARNING, "missed ticks: %" PRIu64 " more, %" PRIu64 " since the start",
                facts.missed - log->missed, facts.missed);
    log->missed = facts.missed;
    log->missed_quiet_until = clock_now() + MISSED_INTERVAL_NS;
}

void unit_log_update(struct unit_log *log, struct exchange *exchange)
{
    const struct config *config = exchange->config;
    struct unit_news news;
    /* Bounded, as a client that toggles run could keep the ring from ever being empty. */
    for (size_t left = exchange->news.capacity / sizeof news;
         left && ring_take(&exchange->news, &news, sizeof news); left--)
        log_news(&log->units[news.unit], exchange, &news);
    for (int i = 0; i < config->engine.unit_count; i++)
        log_warnings(&log->units[i], exchange, i, atomic_exchange(&exchange->warnings_seen[i], 0));
    log_missed_ticks(log, exchange);
}
