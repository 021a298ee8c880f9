#include "rt/gather.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* A writer that is killed, or laps the tick, costs this many copies; the last good one stays. */
#define READ_ATTEMPTS 3

void gather_init(struct gather *gather, const struct config *config)
{
    frame_init(&gather->frame, &config->engine);
    for (int device = 0; device < config->devices.count; device++) {
        const struct list *writes = &config_device(config, device)->writes;
        for (int i = 0; i < writes->count; i++)
            gather->devices[device].driven |= BIT(register_at(writes, i)->plan.signal.unit);
    }
    gather->writers = allocate(config->engine.unit_count, sizeof *gather->writers);
}

void gather_free(struct gather *gather)
{
    free(gather->writers);
}

ALWAYS_INLINE void take_port(struct unit_frame *frame, const struct unit_config *unit, int source,
                             const struct input_port *port, const struct port_counts *before)
{
    if (!(unit->plan.sources & BIT(source)))
        return;
    /* Any other slot holds its initial value on both sides. */
    slot_mask own = unit->plan.written_by[source];
    FOR_EACH_BIT (slot, (port->given | frame->given) & own)
        frame->value[slot] = port->value[slot];
    frame->given = (frame->given & ~own) | (port->given & own);
    const struct port_counts *now = &port->counts;
    if (unit->watchdog.mode == WATCHDOG_WRITE ? now->writes != before->writes
                                              : now->beats != before->beats)
        frame->fed |= BIT(source);
    if (unit->plan.source == source && now->all_edges != before->all_edges)
        frame->commands |= port_commands(now, before);
    if ((own & BIT(COMMON_SLOT(run))) && now->run_edges != before->run_edges)
        frame->events |= EVENT_RUN_ROSE;
    if (now->abandoned_halves != before->abandoned_halves)
        frame->events |= EVENT_HALF_WRITTEN;
}

static void gather_modbus(struct gather *gather, struct exchange *exchange,
                          const struct engine_config *config)
{
    const struct modbus_inputs *inputs = triple_buffer_take(&exchange->modbus);
    if (!inputs)
        return;
    if (config->units[0]->plan.source == SOURCE_MODBUS)
        gather->paces = inputs->paces;
    const char *packed = (const char *)inputs->ports;
    for (int i = 0; i < config->unit_count; i++) {
        struct unit_frame *frame = &gather->frame.units[i];
        const struct input_port *port = (const struct input_port *)packed;
        packed += port_size(unit_table(config->units[i]));
        take_port(frame, config->units[i], SOURCE_MODBUS, port, &gather->modbus_seen[i]);
        gather->modbus_seen[i] = port->counts;
        frame->events &= ~(uint64_t)EVENT_WORD_ORDER;
        frame->events |= port->looks_word_swapped ? EVENT_WORD_ORDER : 0;
    }
}

static void take_device_values(struct gather *gather, const struct engine_config *config,
                               int source, const struct device_inputs *inputs, bool fed)
{
    for (int i = 0; i < config->unit_count; i++) {
        const struct unit_plan *plan = &config->units[i]->plan;
        struct unit_frame *frame = &gather->frame.units[i];
        bool feeds = fed;
        FOR_EACH_BIT (slot, inputs->has_values ? plan->connected : 0) {
            if (plan->routes[slot].source == source) {
                frame->value[slot] = inputs->value[plan->routes[slot].value];
                frame->given |= BIT(slot);
                feeds &= !(plan->forces & BIT(slot)) || isfinite(frame->value[slot]);
            }
        }
        if (feeds)
            frame->fed |= plan->sources & BIT(source);
    }
}

static void tell_force_takers(struct gather *gather, const struct engine_config *config, int source,
                              enum frame_event event)
{
    for (int i = 0; i < config->unit_count; i++) {
        const struct unit_plan *plan = &config->units[i]->plan;
        FOR_EACH_BIT (slot, plan->forces & plan->connected)
            gather->frame.units[i].events |= plan->routes[slot].source == source ? event : 0;
    }
}

static void gather_device(struct gather *gather, struct exchange *exchange,
                          const struct engine_config *config, int device)
{
    const struct device_inputs *inputs = triple_buffer_take(&exchange->devices[device]);
    struct gathered_device *seen = &gather->devices[device];
    int source = FIRST_DEVICE_SOURCE + device;
    bool alarms = inputs ? inputs->alarms != seen->alarms : seen->is_alarmed;
    if (inputs) {
        take_device_values(gather, config, source, inputs, inputs->good_polls != seen->good_polls);
        if (inputs->zeroings != seen->zeroings)
            tell_force_takers(gather, config, source, EVENT_SENSOR_ZEROED);
        if (inputs->possible_zeroings != seen->possible_zeroings)
            tell_force_takers(gather, config, source, EVENT_SENSOR_MAYBE_ZEROED);
        *seen = (struct gathered_device){
            inputs->good_polls,        inputs->alarms,     inputs->paces,     inputs->zeroings,
            inputs->possible_zeroings, inputs->is_alarmed, inputs->is_behind, seen->driven};
    }
    for (int i = 0; alarms && i < config->unit_count; i++)
        gather->frame.units[i].alarms |= config->units[i]->plan.sources & BIT(source);
    FOR_EACH_BIT (unit, seen->is_behind ? seen->driven : 0)
        gather->frame.units[unit].events |= EVENT_BRAKE;
}

static uint64_t word_at(const shm_word *words, size_t index)
{
    return atomic_load_explicit(&words[index], memory_order_acquire);
}

/* The client counts edges itself, as it sees the writes that fall between two ticks. */
ALWAYS_INLINE void read_record(struct gathered_writer *writer, const shm_word *words,
                               const struct signal_table *table)
{
    const struct input_port *last = &writer->last->port;
    struct input_port *port = &writer->next->port;
    writer->next->writes = word_at(words, SHM_RECORD_WRITES);
    slot_mask given = word_at(words, SHM_RECORD_GIVEN);
    if (table->input_count > 64)
        given |= (slot_mask)word_at(words, shm_given_word(table->input_count, 64)) << 64;
    port->given = last->given;
    if (given & ~port->given)
        port->given |= given & low_bits(table->input_count);
    FOR_EACH_BIT (slot, port->given)
        shm_load(&port->value[slot], words + SHM_RECORD_VALUES + slot, 1);

    const shm_word *rises = words + SHM_RECORD_VALUES + table->input_count;
    port->counts = last->counts;
    port->counts.run_edges = (uint16_t)word_at(rises, COMMON_SLOT(run));
    for (int i = 0; i < table->command_count; i++) {
        uint16_t edges = (uint16_t)word_at(rises, table->command_slots[i]);
        if (edges != last->counts.edges[i]) {
            port->counts.edges[i] = edges;
            port->counts.all_edges++;
        }
    }
}

/*
 * One copy of a writer's block for all its units, so that they come from the same write.
 * Gives the page's number, or 0 if there was no good copy.
 */
static uint64_t read_block(const struct shm_inputs *block, const struct board *board,
                           unit_mask units, struct gathered_writer *writers, uint64_t *paces)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        uint64_t number = atomic_load_explicit(&block->newest, memory_order_acquire);
        const shm_word *page = block->pages + shm_page_word(board->header, number);
        shm_load(paces, page + SHM_PAGE_PACES, 1);
        FOR_EACH_BIT (i, units)
            read_record(&writers[i],
                        block->pages + shm_record_word(shm_unit_at(board->header, i), number),
                        unit_table(board->config->units[i]));
        if (number && shm_page_holds(page, number))
            return number;
    }
    return 0;
}

ALWAYS_INLINE void take_record(struct gathered_writer *writer, const struct unit_config *unit,
                               struct unit_frame *frame)
{
    struct writer_copy *last = writer->last, *next = writer->next;
    if (next->writes == last->writes)
        return;
    port_count_write(&next->port, port_sees_beat(&last->port, next->port.value, next->port.given),
                     unit->plan.forces & unit->plan.written_by[SOURCE_SHM]);
    take_port(frame, unit, SOURCE_SHM, &next->port, &last->port.counts);
    writer->last = next;
    writer->next = last;
}

static void gather_block(struct gather *gather, const struct board *board,
                         const struct engine_config *config, const struct shm_inputs *block,
                         unit_mask units)
{
    uint64_t newest = atomic_load_explicit(&block->newest, memory_order_relaxed), paces;
    bool has_news = false;
    FOR_EACH_BIT (i, units)
        has_news |= gather->pages[i] != newest;
    uint64_t page = has_news ? read_block(block, board, units, gather->writers, &paces) : 0;
    if (!page)
        return;
    if ((units & 1) && config->units[0]->plan.source == SOURCE_SHM)
        gather->paces = paces;
    FOR_EACH_BIT (i, units) {
        gather->pages[i] = page;
        take_record(&gather->writers[i], config->units[i], &gather->frame.units[i]);
    }
}

static void attach_writer(struct gather *gather, const struct unit_config *unit, int index)
{
    struct gathered_writer *writer = &gather->writers[index];
    gather->attached |= BIT(index);
    gather->pages[index] = 0;
    writer->last = &writer->room[0];
    writer->next = &writer->room[1];
    writer->last->writes = 0;
    port_init(&writer->last->port, unit_table(unit));
    *writer->next = *writer->last;
}

static void gather_writers(struct gather *gather, struct exchange *exchange,
                           const struct engine_config *config)
{
    unit_mask linked = 0, leaving = 0, bit = 1;
    for (int i = 0; i < config->unit_count; i++, bit <<= 1) {
        enum link_state state =
            atomic_load_explicit(&exchange->writers[i].state, memory_order_acquire);
        linked |= state != LINK_FREE ? bit : 0;
        leaving |= state == LINK_LEAVING ? bit : 0;
    }
    FOR_EACH_BIT (i, linked & ~gather->attached)
        attach_writer(gather, config->units[i], (int)i);
    while (linked) {
        const struct shm_inputs *block = exchange->writers[lowest_bit(linked)].block;
        unit_mask units = linked;
        FOR_EACH_BIT (i, linked)
            if (exchange->writers[i].block != block)
                units &= ~BIT(i);
        gather_block(gather, &exchange->board, config, block, units);
        linked &= ~units;
    }
    FOR_EACH_BIT (i, leaving) {
        gather->frame.units[i].events |= EVENT_WRITER_GONE;
        gather->attached &= ~BIT(i);
        /* The next writer counts from 0, and must not take this one's count for its answer. */
        if (i == 0 && config->units[0]->plan.source == SOURCE_SHM)
            gather->paces = 0;
        atomic_store_explicit(&exchange->writers[i].state, LINK_FREE, memory_order_release);
    }
}

void gather_inputs(struct gather *gather, struct exchange *exchange, const struct config *config)
{
    for (int i = 0; i < config->engine.unit_count; i++) {
        gather->frame.units[i].events &= EVENT_WORD_ORDER; /* the only one that is a level */
        gather->frame.units[i].fed = gather->frame.units[i].commands = 0;
        gather->frame.units[i].alarms = 0;
    }
    if (config->modbus.present)
        gather_modbus(gather, exchange, &config->engine);
    if (config->shared_memory.enable)
        gather_writers(gather, exchange, &config->engine);
    for (int device = 0; device < config->devices.count; device++)
        gather_device(gather, exchange, &config->engine, device);
    gather->frame.shutdown = atomic_load_explicit(&exchange->shutdown, memory_order_relaxed);
}
