#include "transport/modbus/register_bank.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "config/paths.h"
#include "transport/modbus/register_value.h"

/* A reload may shorten a time-out while a partial value waits. */
#define RECHECK_NS (100 * NS_PER_MS)
#define DOUBT_NS (100 * NS_PER_MS)
#define LOG_INTERVAL 10.0

static const struct unit_config *unit_at(const struct register_bank *bank, int64_t unit)
{
    return bank->exchange->config->engine.units[unit];
}

void bank_init(struct register_bank *bank, struct exchange *exchange)
{
    const struct config *config = exchange->config;
    bank->exchange = exchange;
    bank->order = config->modbus.word_order;
    register_map_init(&bank->map, config);
    bank->order_watches = allocate(config->engine.unit_count, sizeof *bank->order_watches);
    bank->partials = allocate(bank->map.field_count, sizeof *bank->partials);
    bank->staged = allocate(config->engine.unit_count, sizeof *bank->staged);
    bank->inputs =
        allocate(1, sizeof *bank->inputs + config->engine.unit_count * sizeof(struct input_port));
    for (int unit = 0; unit < config->engine.unit_count; unit++)
        port_init(&bank->inputs->ports[unit], unit_table(unit_at(bank, unit)));
    view_init(&bank->view, &exchange->board);
}

void bank_free(struct register_bank *bank)
{
    register_map_free(&bank->map);
    free(bank->order_watches);
    free(bank->partials);
    free(bank->staged);
    free(bank->inputs);
    view_free(&bank->view);
}

static struct partial_value *partial_of(const struct register_bank *bank,
                                        const struct register_field *field)
{
    return &bank->partials[field - bank->map.fields];
}

/* Which of the field's registers lie in a request's range. */
static unsigned parts_within(const struct register_field *field, int first, int count)
{
    int from = first - field->address, end = from + count;
    return low_bits(end < field->width ? end : field->width) & ~low_bits(from > 0 ? from : 0);
}

static bool lies_within(const struct register_field *field, int first, int count)
{
    return field->address >= first && field->address + field->width <= first + count;
}

/* Reading. */

static uint64_t header_count(const struct register_bank *bank, enum header_slot slot)
{
    const struct exchange *exchange = bank->exchange;
    const struct tick_facts *facts = &bank->view.facts;
    const uint64_t counts[HEADER_SLOT_COUNT] = {
        [HEADER_MAP_VERSION] = MAP_VERSION,
        [HEADER_AXIS_COUNT] = exchange->config->engine.kinds[0].count,
        [HEADER_UNIT_COUNT] = exchange->config->engine.unit_count,
        [HEADER_TICK] = facts->tick,
        [HEADER_PERIOD] = llround(exchange->config->period * 1e6),
        [HEADER_MISSED_TICKS] = facts->missed,
        [HEADER_GENERATION] = facts->generation,
        [HEADER_FLAGS] = exchange->is_realtime | exchange->reload_refused << 1,
        [HEADER_CONFIG_HASH] = facts->config_hash,
    };
    return counts[slot];
}

/* An input reads back as it was written, not as the tick used it. */
static double unit_value(const struct register_bank *bank, const struct register_field *field)
{
    int unit = field->signal.unit;
    const double *values =
        field->is_input ? bank->inputs->ports[unit].value : view_signals(&bank->view, unit);
    return register_signal_value(field->table, field->signal.slot, field->type, values,
                                 bank->view.facts.tick);
}

static double field_value(const struct register_bank *bank, const struct register_field *field)
{
    if (field->signal.unit != HEADER_UNIT)
        return unit_value(bank, field);
    if (field->signal.slot == HEADER_ORDER_CHECK)
        return ORDER_CHECK_VALUE;
    return register_wrap_count(header_count(bank, field->signal.slot), field->type);
}

/* Status and position may be read apart, so the unit is not valid in any register or bit. */
static void take_outputs(struct register_bank *bank, unit_mask units)
{
    view_read_outputs(&bank->view, units);
    for (int i = 0; i < bank->map.own_position_count; i++) {
        const struct register_field *field = bank->map.own_positions[i];
        struct unit_outputs *out = view_status(&bank->view, field->signal.unit);
        double position = view_signals(&bank->view, field->signal.unit)[field->signal.slot];
        if (!(units & BIT(field->signal.unit)) || out->valid == 0 ||
            register_holds(position, field->type, field->scale))
            continue;
        out->valid = 0;
        log_limited(&bank->saturation_logs[field->signal.unit], LOG_INTERVAL, LEVEL_WARNING,
                    "modbus: valid reads 0, because %s is %g, which does not fit the %s at "
                    "register %d with its scale of %g",
                    signal_path(bank->exchange->config, field->signal).text, position,
                    register_type_names[field->type], field->address, field->scale);
    }
}

void bank_read(struct register_bank *bank, int first, int count, uint16_t *values)
{
    unit_mask units = 0;
    FOR_EACH_FIELD (field, &bank->map, first, first + count)
        units |= field->is_input || field->signal.unit == HEADER_UNIT ? 0 : BIT(field->signal.unit);
    take_outputs(bank, units);

    memset(values, 0, count * sizeof *values);
    FOR_EACH_FIELD (field, &bank->map, first, first + count) {
        const struct partial_value *partial = partial_of(bank, field);
        bool is_plain = lies_within(field, first, count) && !(field->is_input && partial->arrived);
        uint16_t whole[MAX_REGISTER_WIDTH];
        register_encode(field_value(bank, field), field->type, field->scale, bank->order,
                        is_plain ? &values[field->address - first] : whole);
        if (is_plain)
            continue;
        FOR_EACH_BIT (part, parts_within(field, first, count))
            values[field->address + part - first] =
                partial->arrived & BIT(part) ? partial->registers[part] : whole[part];
    }
}

void bank_read_bits(struct register_bank *bank, int word, int first, int count, uint16_t *bits)
{
    const int16_t *owners = bank->map.word_owners;
    unit_mask units = 0;
    for (int at = first / WORD_BITS; at <= (first + count - 1) / WORD_BITS; at++)
        units |= BIT(owners[at]);
    take_outputs(bank, units);
    unsigned packed = 0;
    for (int at = first; at < first + count; at++) {
        int unit = owners[at / WORD_BITS];
        if (at == first || at % WORD_BITS == 0)
            packed = (unsigned)unit_value(
                bank, &(struct register_field){.type = TYPE_UINT16,
                                               .signal = {unit, word},
                                               .table = unit_table(unit_at(bank, unit)),
                                               .is_input = word == SLOT_CONTROL_WORD});
        bits[at - first] = packed >> at % WORD_BITS & 1;
    }
}

/* Writing. */

static void stage_input(struct register_bank *bank, int unit, int slot, double value)
{
    bank->staged_units |= BIT(unit);
    bank->staged[unit].slots |= BIT(slot);
    bank->staged[unit].touched |= BIT(slot);
    bank->staged[unit].value[slot] = value;
}

void bank_stage_control(struct register_bank *bank, int unit, unsigned word, unsigned bits)
{
    const struct word_bits *control = &unit_table(unit_at(bank, unit))->control;
    for (const struct word_bit *bit = control->at; bit < control->at + control->count; bit++)
        if (bits & 1U << bit->bit)
            stage_input(bank, unit, bit->slot, word >> bit->bit & 1);
}

unsigned control_bits(double value)
{
    /* Nonsense means stop. */
    return value >= 0 && value <= UINT16_MAX ? (unsigned)value : 0;
}

static void stage_field(struct register_bank *bank, const struct register_field *field,
                        const uint16_t *registers, int64_t now)
{
    int unit = field->signal.unit, slot = field->signal.slot;
    double value = register_decode(registers, field->type, field->scale, bank->order);
    if (slot == SLOT_CONTROL_WORD) {
        bank_stage_control(bank, unit, control_bits(value), UINT16_MAX);
        return;
    }
    stage_input(bank, unit, slot, value);
    if (field->has_model)
        order_watch_add(&bank->order_watches[unit], slot, registers, field->type, bank->order, now);
}

/* Of an input's field. */
static slot_mask slots_of(const struct register_field *field)
{
    if (field->signal.slot != SLOT_CONTROL_WORD)
        return BIT(field->signal.slot);
    slot_mask slots = 0;
    for (int i = 0; i < field->table->control.count; i++)
        slots |= BIT(field->table->control.at[i].slot);
    return slots;
}

static void drop_partial(struct partial_value *partial)
{
    if (partial->arrived)
        LIST_REMOVE(partial, link);
    partial->arrived = partial->overdue = partial->doubtful = 0;
}

/*
 * The clock runs from the first part, so that rewriting one half for ever is noticed. The late rest
 * of a discarded value is dropped too: kept, it would pair with the next value's first half, and
 * so would every one after it. So would the rest of a value whose start this daemon never saw;
 * other writes before the next first register give that away.
 */
static bool completes(struct register_bank *bank, const struct register_field *field,
                      unsigned parts, int64_t now)
{
    struct partial_value *partial = partial_of(bank, field);
    uint64_t commits = bank->commits[field->signal.unit];
    if (!(parts & ~partial->overdue)) {
        partial->overdue &= ~parts;
        return false;
    }
    partial->overdue = 0;
    if ((parts & ~partial->arrived & 1) && partial->arrived && commits != partial->commits_before) {
        partial->doubtful = partial->arrived;
        partial->arrived = parts;
        partial->since = now;
    }
    if ((partial->arrived | parts) == low_bits(field->width)) {
        drop_partial(partial);
        return true;
    }
    if (!partial->arrived) {
        partial->since = now;
        partial->commits_before = commits;
        LIST_INSERT_HEAD(&bank->unfinished, partial, link);
    }
    partial->arrived |= parts;
    return false;
}

void bank_stage(struct register_bank *bank, int first, int count, const uint16_t *values,
                int64_t now)
{
    FOR_EACH_FIELD (field, &bank->map, first, first + count) {
        struct partial_value *partial = partial_of(bank, field);
        if (lies_within(field, first, count) && !partial->arrived && !partial->overdue) {
            stage_field(bank, field, &values[field->address - first], now);
            continue;
        }
        unsigned parts = parts_within(field, first, count);
        bank->staged[field->signal.unit].touched |= slots_of(field);
        FOR_EACH_BIT (part, parts)
            partial->registers[part] = values[field->address + part - first];
        if (completes(bank, field, parts, now))
            stage_field(bank, field, partial->registers, now);
    }
}

bool bank_commit(struct register_bank *bank, int64_t now)
{
    if (!bank->staged_units && !bank->has_unpublished)
        return false;
    bool is_pace = bank->staged[0].slots & BIT(COMMON_SLOT(heartbeat));
    FOR_EACH_BIT (index, bank->staged_units) {
        struct input_port *port = &bank->inputs->ports[index];
        const struct unit_config *unit = unit_at(bank, index);
        port_write(port, unit_table(unit), bank->staged[index].value, bank->staged[index].slots,
                   unit->plan.forces & unit->plan.written_by[SOURCE_MODBUS]);
        port->looks_word_swapped = order_watch_suspects(&bank->order_watches[index], now);
        bank->staged[index].slots = 0;
        bank->commits[index]++;
    }
    bank->staged_units = 0;
    bank->has_unpublished = false;
    bank->inputs->paces += is_pace;
    exchange_publish_modbus(bank->exchange, bank->inputs);
    return is_pace;
}

static const struct register_field *field_of(const struct register_bank *bank,
                                             const struct partial_value *partial)
{
    return &bank->map.fields[partial - bank->partials];
}

int64_t bank_expire_partials(struct register_bank *bank, int64_t now)
{
    int64_t again = now + RECHECK_NS;
    for (struct partial_value *partial = LIST_FIRST(&bank->unfinished), *next; partial;
         partial = next) {
        next = LIST_NEXT(partial, link);
        const struct register_field *field = field_of(bank, partial);
        int64_t timeout = to_ns(bank->exchange->watchdog_timeouts[field->signal.unit]);
        int64_t deadline = timeout > 0 ? partial->since + timeout : INT64_MAX;
        bool is_whole = (partial->arrived | partial->doubtful) == low_bits(field->width);
        if (is_whole)
            deadline = partial->since + DOUBT_NS;
        if (now < deadline) {
            again = deadline < again ? deadline : again;
            continue;
        }
        unsigned missing = low_bits(field->width) & ~partial->arrived;
        drop_partial(partial);
        if (is_whole) {
            stage_field(bank, field, partial->registers, now);
            continue;
        }
        partial->overdue = missing;
        bank->inputs->ports[field->signal.unit].counts.abandoned_halves++;
        bank->has_unpublished = true;
    }
    bank_commit(bank, now);
    return LIST_EMPTY(&bank->unfinished) ? 0 : again;
}

void bank_forget_inputs(struct register_bank *bank, int unit)
{
    struct input_port *port = &bank->inputs->ports[unit];
    struct port_counts counts = port->counts;
    port_init(port, unit_table(unit_at(bank, unit)));
    port->counts = counts;
    bank->has_unpublished = true;
    for (int i = 0; i < bank->map.field_count; i++)
        if (bank->map.fields[i].signal.unit == unit)
            drop_partial(&bank->partials[i]);
}

slot_mask bank_drop_inputs(struct register_bank *bank, int unit, slot_mask slots, bool is_waiting)
{
    struct input_port *port = &bank->inputs->ports[unit];
    slot_mask changed = 0;
    FOR_EACH_BIT (slot, slots & port->given) {
        const struct signal *row = unit_table(unit_at(bank, unit))->at[slot].row;
        bool stays_awaited = is_waiting && (row->flags & WHEREABOUTS);
        if (port->value[slot] != row->initial || (row->flags & (POSITION | WHEREABOUTS)))
            changed |= BIT(slot);
        port->value[slot] = stays_awaited ? NAN : row->initial;
        port->given &= stays_awaited ? port->given : ~BIT(slot);
    }
    for (int i = 0; i < bank->map.field_count; i++) {
        const struct register_field *field = &bank->map.fields[i];
        if (bank->partials[i].arrived && field->signal.unit == unit && (slots_of(field) & slots))
            drop_partial(&bank->partials[i]);
    }
    bank->has_unpublished = true;
    return changed;
}
