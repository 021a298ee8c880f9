/*
 * A kind of unit that only the tests have: a puck that slides at force / damping. It has more than
 * 64 inputs and a fourth command, to show that neither is a limit.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "config/kinds.h"
#include "config/validate_axis.h"
#include "engine/axis/kind.h"
#include "engine/commands.h"
#include "engine/snapshot.h"

#define EXTRA_FORCES 70

struct puck_signals {
    struct unit_inputs unit;
    double force, reference, count, extra[EXTRA_FORCES];
    struct unit_outputs status;
    struct pva setpoint;
    double counted;
};

#define PUCK_SLOT(member) ((int)(offsetof(struct puck_signals, member) / sizeof(double)))
#define PUCK_SIGNAL(name, kind, member) SIGNAL(name, kind, struct puck_signals, member)
#define COMMAND_COUNT_UP (COMMAND_TARE + 1)

static const struct signal rows[] = {
    {PUCK_SIGNAL("force", NUMBER, force), AT(2, FEEDS_WATCHDOG | PERISHABLE | ZERO_WHEN_BAD),
     .help = "The push"},
    {PUCK_SIGNAL("reference", NUMBER, reference), AT(4, WHEREABOUTS | PERISHABLE),
     .help = "Where it is"},
    {PUCK_SIGNAL("count", COMMAND, count), AT_BIT(0, 15, 0), .help = "Counts up"},
    {PUCK_SIGNAL("position", NUMBER, setpoint.position), AT(52, POSITION | HAS_RATES),
     .help = "Its setpoint"},
    {PUCK_SIGNAL("velocity", NUMBER, setpoint.velocity), AT(54, 0), .help = "Its speed"},
    {PUCK_SIGNAL("acceleration", NUMBER, setpoint.acceleration), .help = "Always 0"},
    {PUCK_SIGNAL("counted", U16, counted), AT(56, 0), .help = "How often it has counted"},
    {0},
};
static const struct signal extra_rows[] = {{.name = "force", .help = "Is added to the push"}, {0}};

static struct signal_entry entries[PUCK_SLOT(counted) + 1];
static struct signal_table table = {.input_count = PUCK_SLOT(status),
                                    .count = COUNT_OF(entries),
                                    .first_output_register = 50,
                                    .at = entries};
static struct param connect_rows[PUCK_SLOT(status) + 1];

__attribute__((constructor(SIGNAL_TABLE_PRIORITY))) static void fill_table(void)
{
    signal_table_begin(&table);
    signal_table_add(&table, (struct signal_rows){.rows = rows, .prefix = ""});
    for (int i = 0; i < EXTRA_FORCES; i++) {
        char prefix[24];
        snprintf(prefix, sizeof prefix, "extra%d/", i);
        signal_table_add(&table, (struct signal_rows){.rows = extra_rows,
                                                      .first_slot = PUCK_SLOT(extra) + i,
                                                      .prefix = prefix});
    }
    signal_table_end(&table);
    connect_rows_fill(connect_rows, &table);
}

struct puck_config {
    struct unit_config unit;
    double damping;
    char connect[PUCK_SLOT(status)][PATH_SIZE];
};

static const struct param supervision_rows[] = {UNIT_LIMIT_ROWS("m"), UNIT_GROUP_ROW, {0}};
static const struct param puck_rows[] = {
    UNIT_HEAD_ROWS(supervision_rows),
    UNIT_TIMING_ROWS,
    UNIT_CONNECT_ROW(struct puck_config, connect_rows),
    {ROW("damping", NUMBER, struct puck_config, damping), .fallback = "100", RANGE(1, 1000),
     .help = "Force for speed"},
    {0},
};

struct puck {
    int64_t stop_ticks_left;
};

static struct puck_signals *signals_of(const struct unit *unit)
{
    return (struct puck_signals *)unit->signals;
}

static void *create(struct engine *engine, struct unit_span span)
{
    struct puck *pucks = allocate(span.count, sizeof *pucks);
    for (int i = 0; i < span.count; i++)
        engine->units[span.first + i].state = &pucks[i];
    return pucks;
}

static void place(struct engine *engine, const struct input_frame *frame, unit_mask starting)
{
    FOR_EACH_BIT (i, starting) {
        struct unit_tick tick = unit_tick(engine, frame, (int)i);
        if (unit_is(tick.unit, STATE_WAITING))
            signals_of(tick.unit)->setpoint.position = input_peek(&tick, PUCK_SLOT(reference));
    }
}

static void stop(const struct unit_tick *tick)
{
    ((struct puck *)tick->unit->state)->stop_ticks_left = tick->config->plan.stop_ticks;
}

static bool at_rest(const struct unit *unit)
{
    return ((const struct puck *)unit->state)->stop_ticks_left == 0;
}

static void step_puck(const struct unit_tick *tick)
{
    struct puck *puck = tick->unit->state;
    struct puck_signals *signals = signals_of(tick->unit);
    inputs_take(tick, COMMON_INPUT_COUNT, PUCK_SLOT(status), true);
    if (unit_is_told(tick, COMMAND_RESET) && reset_is_accepted(tick, false))
        signals->setpoint.position = signals->reference;
    signals->counted += unit_is_told(tick, COMMAND_COUNT_UP);

    double force = signals->force;
    for (int i = 0; i < EXTRA_FORCES; i++)
        force += signals->extra[i];
    if (unit_is(tick->unit, STATE_RUNNING))
        signals->setpoint.velocity = force / ((const struct puck_config *)tick->config)->damping;
    else if (puck->stop_ticks_left)
        signals->setpoint.velocity -= signals->setpoint.velocity / (double)puck->stop_ticks_left--;
    signals->setpoint.position += signals->setpoint.velocity * tick->engine->config->period;
}

static void step(struct engine *engine, const struct input_frame *frame, struct unit_span span)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        step_puck(&tick);
    }
}

/* It has no mass, so nothing has to glide. */
static void retune(struct engine *engine, const struct engine_config *next, struct unit_span span)
{
    (void)engine, (void)next, (void)span;
}

static void hold(const struct unit *unit, double *held)
{
    held[0] = signals_of(unit)->setpoint.position;
}

static const char *restore(struct unit *unit, const double *held)
{
    signals_of(unit)->setpoint.position = held[0];
    return NULL;
}

static struct motion_limits motion_limits(const struct engine_config *config,
                                          struct signal_ref position)
{
    const struct unit_config *unit = config->units[position.unit];
    return (struct motion_limits){
        -1, 1, INFINITY, unit->stop_time, config->period, unit->supervision.max_step};
}

static const struct unit_kind puck_kind = {
    .name = "puck",
    .list = {.key = "pucks",
             .members = puck_rows,
             .size = sizeof(struct puck_config),
             .max = 4,
             .help = "The list of pucks"},
    .connect_offset = offsetof(struct puck_config, connect),
    .signals = &table,
    .status = (const struct status_row[]){{.key = "position", .slot = PUCK_SLOT(setpoint)}, {0}},
    .first_register = 7400,
    .register_count = 100,
    .first_coil = 1024,
    .create = create,
    .destroy = free,
    .place = place,
    .stop = stop,
    .at_rest = at_rest,
    .step = step,
    .retune = retune,
    .parts = (const struct state_part[]){{"puck", 0, 0, sizeof(struct puck)}, {0}},
    .home_sizes = {sizeof(struct puck)},
    .held_words = 1,
    .hold = hold,
    .restore = restore,
    .motion_limits = motion_limits,
};

static bool validate_puck(struct loader *loader, struct unit_config *unit)
{
    unit_prepare(unit, 0, loader->config->period, loader->config->retune_time);
    return true;
}

const struct kind_row unit_kinds[] = {
    {.kind = &axis_kind, .validate = validate_axis, .link = link_axis},
    {.kind = &puck_kind, .validate = validate_puck},
    {0},
};
