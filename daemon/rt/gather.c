#include "rt/gather.h"

/* A writer that is killed, or laps the tick, costs this many copies and leaves the last good one.
 */
#define READ_ATTEMPTS 3

/* What the tick uses of a writer's record. */
struct writer_record {
    uint64_t writes, given;
    double value[INPUT_COUNT];
    uint64_t command_rises[COMMAND_COUNT], run_rises;
};

void gather_init(struct gather *gather, const struct config *config)
{
    frame_init(&gather->frame, &config->engine);
}

static void take_port(struct axis_frame *frame, const struct axis_config *axis, int source,
                      const struct input_port *port, const struct port_counts *before)
{
    if (!(axis->plan.sources & BIT(source)))
        return;
    /* Any other slot holds its initial value on both sides. */
    FOR_EACH_BIT (slot, port->given | frame->given) {
        if (axis->plan.routes[slot].source == source) {
            frame->value[slot] = port->value[slot];
            frame->given = (frame->given & ~BIT(slot)) | (port->given & BIT(slot));
        }
    }
    const struct port_counts *now = &port->counts;
    if (axis->watchdog.mode == WATCHDOG_WRITE ? now->writes != before->writes
                                              : now->beats != before->beats)
        frame->fed |= BIT(source);
    if (axis->plan.source == source)
        frame->events |= port_commands(now, before);
    if (axis->plan.routes[SLOT(in.run)].source == source && now->run_edges != before->run_edges)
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
    if (config->axes[0].plan.source == SOURCE_MODBUS)
        gather->paces = inputs->paces;
    for (int i = 0; i < config->axis_count; i++) {
        struct axis_frame *frame = &gather->frame.axes[i];
        const struct input_port *port = &inputs->ports[i];
        take_port(frame, &config->axes[i], SOURCE_MODBUS, port, &gather->modbus_seen[i]);
        gather->modbus_seen[i] = port->counts;
        frame->events &= ~(uint64_t)EVENT_WORD_ORDER;
        frame->events |= port->looks_word_swapped ? EVENT_WORD_ORDER : 0;
    }
}

static void gather_device(struct gather *gather, struct exchange *exchange,
                          const struct engine_config *config, int device)
{
    const struct device_inputs *inputs = triple_buffer_take(&exchange->devices[device]);
    if (!inputs)
        return;
    int source = FIRST_DEVICE_SOURCE + device;
    bool fed = inputs->good_polls != gather->device_polls[device];
    gather->device_polls[device] = inputs->good_polls;

    for (int i = 0; i < config->axis_count; i++) {
        const struct axis_plan *plan = &config->axes[i].plan;
        struct axis_frame *frame = &gather->frame.axes[i];
        FOR_EACH_BIT (slot, inputs->has_values ? plan->connected : 0) {
            if (plan->routes[slot].source == source) {
                frame->value[slot] = inputs->value[plan->routes[slot].value];
                frame->given |= BIT(slot);
            }
        }
        int force = SLOT(in.admittance.measured_torque);
        if (fed && (plan->routes[force].source != source || isfinite(frame->value[force])))
            frame->fed |= plan->sources & BIT(source);
    }
}

static void read_record(struct writer_record *record, const shm_word *words)
{
    shm_load(&record->writes, words + SHM_RECORD_WRITES, 1);
    shm_load(&record->given, words + SHM_RECORD_GIVEN, 1);
    shm_load(record->value, words + SHM_RECORD_VALUES, INPUT_COUNT);
    shm_load(record->command_rises, words + SHM_RECORD_VALUES + INPUT_COUNT + SLOT(in.reset),
             COMMAND_COUNT);
    shm_load(&record->run_rises, words + SHM_RECORD_VALUES + INPUT_COUNT + SLOT(in.run), 1);
}

/*
 * One copy of a writer's block for all its axes, so that they come from the same write.
 * Gives the page's number, or 0 if there was no good copy.
 */
static uint64_t read_block(const struct shm_inputs *block, int axis_count, uint64_t axes,
                           struct writer_record *records, uint64_t *paces)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        uint64_t number = atomic_load_explicit(&block->newest, memory_order_acquire);
        const shm_word *page =
            block->pages + number % SHM_INPUT_PAGES * shm_input_page_words(axis_count, INPUT_COUNT);
        shm_load(paces, page + SHM_PAGE_PACES, 1);
        FOR_EACH_BIT (i, axes)
            read_record(&records[i], page + SHM_PAGE_RECORDS + i * shm_record_words(INPUT_COUNT));
        if (number && shm_page_holds(page, number))
            return number;
    }
    return 0;
}

static void take_record(struct gather *gather, const struct axis_config *axis, int index,
                        const struct writer_record *record)
{
    struct gathered_writer *writer = &gather->writers[index];
    if (record->writes == writer->writes)
        return;
    struct port_counts before = writer->port.counts;
    int force = SLOT(in.admittance.measured_torque);
    port_write(&writer->port, record->value, record->given & low_bits(INPUT_COUNT),
               axis->plan.routes[force].source == SOURCE_SHM);
    /* The client counts edges itself, as it sees the writes that fall between two ticks. */
    for (int i = 0; i < COMMAND_COUNT; i++)
        writer->port.counts.edges[i] = (uint32_t)record->command_rises[i];
    writer->port.counts.run_edges = (uint32_t)record->run_rises;
    writer->writes = record->writes;
    take_port(&gather->frame.axes[index], axis, SOURCE_SHM, &writer->port, &before);
}

static void gather_block(struct gather *gather, const struct engine_config *config,
                         const struct shm_inputs *block, uint64_t axes)
{
    uint64_t newest = atomic_load_explicit(&block->newest, memory_order_relaxed), paces;
    bool has_news = false;
    FOR_EACH_BIT (i, axes)
        has_news |= gather->writers[i].page != newest;
    struct writer_record records[MAX_AXES];
    uint64_t page = has_news ? read_block(block, config->axis_count, axes, records, &paces) : 0;
    if (!page)
        return;
    if ((axes & 1) && config->axes[0].plan.source == SOURCE_SHM)
        gather->paces = paces;
    FOR_EACH_BIT (i, axes) {
        gather->writers[i].page = page;
        take_record(gather, &config->axes[i], (int)i, &records[i]);
    }
}

static void attach_writer(struct gather *gather, int index)
{
    struct gathered_writer *writer = &gather->writers[index];
    *writer = (struct gathered_writer){.attached = true};
    port_init(&writer->port);
}

static void gather_writers(struct gather *gather, struct exchange *exchange,
                           const struct engine_config *config)
{
    uint64_t linked = 0, leaving = 0;
    for (int i = 0; i < config->axis_count; i++) {
        enum link_state state =
            atomic_load_explicit(&exchange->writers[i].state, memory_order_acquire);
        linked |= state != LINK_FREE ? BIT(i) : 0;
        leaving |= state == LINK_LEAVING ? BIT(i) : 0;
        if (state != LINK_FREE && !gather->writers[i].attached)
            attach_writer(gather, i);
    }
    while (linked) {
        const struct shm_inputs *block = exchange->writers[__builtin_ctzll(linked)].block;
        uint64_t axes = 0;
        FOR_EACH_BIT (i, linked)
            axes |= exchange->writers[i].block == block ? BIT(i) : 0;
        gather_block(gather, config, block, axes);
        linked &= ~axes;
    }
    FOR_EACH_BIT (i, leaving) {
        gather->frame.axes[i].events |= EVENT_WRITER_GONE;
        gather->writers[i].attached = false;
        /* The next writer counts from 0, and must not take this one's count for its answer. */
        if (i == 0 && config->axes[0].plan.source == SOURCE_SHM)
            gather->paces = 0;
        atomic_store_explicit(&exchange->writers[i].state, LINK_FREE, memory_order_release);
    }
}

void gather_inputs(struct gather *gather, struct exchange *exchange, const struct config *config)
{
    for (int i = 0; i < config->engine.axis_count; i++) {
        gather->frame.axes[i].events &= EVENT_WORD_ORDER; /* the only one that is a level */
        gather->frame.axes[i].fed = 0;
    }
    if (config->modbus.present)
        gather_modbus(gather, exchange, &config->engine);
    if (config->shared_memory.enable)
        gather_writers(gather, exchange, &config->engine);
    for (int device = 0; device < config->devices.count; device++)
        gather_device(gather, exchange, &config->engine, device);
    gather->frame.shutdown = atomic_load_explicit(&exchange->shutdown, memory_order_relaxed);
}
