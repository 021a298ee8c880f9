#include "transport/modbus/service.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"

#define LOG_INTERVAL 10.0

/* One request on its way through. */
struct job {
    struct modbus_service *service;
    struct modbus_peer *peer;
    int64_t now;
    struct modbus_request request;
    uint16_t values[MODBUS_MAX_WRITE_REGISTERS]; /* of a write to registers */
    unit_mask units;                             /* that it writes to */
    unit_mask taken_over;
    const char *cause; /* of a refusal */
    int refusing_unit;
};

struct modbus_service *modbus_service_create(struct exchange *exchange)
{
    struct modbus_service *service = allocate(1, sizeof *service);
    bank_init(&service->bank, exchange);
    service->access.exchange = exchange;
    view_init(&service->access.view, &exchange->board);
    service->authors = allocate(exchange->config->engine.unit_count, sizeof *service->authors);
    return service;
}

void modbus_service_destroy(struct modbus_service *service)
{
    bank_free(&service->bank);
    view_free(&service->access.view);
    free(service->authors);
    free(service);
}

void modbus_service_forget(struct modbus_service *service, const struct modbus_peer *peer)
{
    access_forget(&service->access, peer);
    FOR_EACH_BIT (unit, peer->written_units)
        authors_forget(&service->authors[unit], peer);
    if (service->pacer == peer)
        service->pacer = NULL;
}

static const struct unit_config *unit_at(const struct job *job, int64_t index)
{
    return job->service->bank.exchange->config->engine.units[index];
}

static int refuse(struct job *job, int exception, const char *cause)
{
    job->cause = cause;
    return exception;
}

static int refuse_for_unit(struct job *job, int exception, int64_t unit, const char *cause)
{
    job->refusing_unit = (int)unit;
    return refuse(job, exception, cause);
}

/* Between the kinds of unit there are coils that no unit has. */
static bool has_all_coils(const struct register_map *map, struct modbus_range range)
{
    for (int word = range.first / WORD_BITS;
         range.count && word <= (range.first + range.count - 1) / WORD_BITS; word++)
        if (word >= map->word_count || map->word_owners[word] == NO_UNIT)
            return false;
    return true;
}

static int check_ranges(struct job *job)
{
    const struct register_bank *bank = &job->service->bank;
    const struct modbus_request *request = &job->request;
    const struct register_map *map = &bank->map;
    if (request->is_bits ? !has_all_coils(map, request->read) || !has_all_coils(map, request->write)
                         : request->read.first + request->read.count > map->end ||
                               request->write.first + request->write.count > map->end)
        return refuse(job, MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS, "it reaches past the last unit");
    return 0;
}

/* Finds the units that a write is for. Unused registers beside inputs take anything. */
static int check_targets(struct job *job)
{
    const struct register_map *map = &job->service->bank.map;
    struct modbus_range write = job->request.write;
    for (int at = write.first; at < write.first + write.count; at++) {
        if (job->request.is_bits)
            job->units |= BIT(map->word_owners[at / WORD_BITS]);
        else if (map->input_owners[at] != NO_UNIT)
            job->units |= BIT(map->input_owners[at]);
        else if (map->at[at] && map->at[at]->is_input)
            job->units |= BIT(map->at[at]->signal.unit);
        else if (map->at[at] || at < USER_REGISTERS_FIRST || at >= USER_REGISTERS_END)
            return refuse(job, MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS,
                          "it writes a read-only register");
    }
    if (!job->units)
        return refuse(job, MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS,
                      "modbus/registers declares no input there");
    unit_mask closed = job->units & ~map->writable_units;
    if (closed)
        return refuse_for_unit(job, MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS, lowest_bit(closed),
                               "Modbus is not a source of");
    return 0;
}

static void take_values(struct job *job)
{
    const struct modbus_request *request = &job->request;
    if (request->function == MODBUS_FC_MASK_WRITE_REGISTER) {
        uint16_t kept = wire_word(request->data), set = wire_word(request->data + 2);
        bank_read(&job->service->bank, request->write.first, 1, job->values);
        job->values[0] = (job->values[0] & kept) | (set & ~kept);
    } else if (!request->is_bits) {
        for (int i = 0; i < request->write.count; i++)
            job->values[i] = wire_word(request->data + 2 * i);
    }
}

static bool clears_run(const struct job *job, int unit)
{
    const struct register_bank *bank = &job->service->bank;
    int first = job->request.write.first, end = first + job->request.write.count;
    int run = COMMON_SLOT(run), bit = unit_table(unit_at(job, unit))->at[run].row->bit,
        coil = unit_at(job, unit)->plan.first_coil + bit;
    if (unit_at(job, unit)->plan.routes[run].source != SOURCE_MODBUS)
        return false;
    if (job->request.is_bits)
        return coil >= first && coil < end && !modbus_request_bit(&job->request, coil - first);

    bool clears = false;
    FOR_EACH_FIELD (field, &bank->map, first, end) {
        int slot = field->signal.slot;
        if (field->signal.unit != unit || (slot != run && slot != SLOT_CONTROL_WORD) ||
            field->address < first || field->address + field->width > end)
            continue;
        double value = register_decode(&job->values[field->address - first], field->type,
                                       field->scale, bank->order);
        clears = slot == run ? value == 0 : !(control_bits(value) & BIT(bit));
    }
    return clears;
}

static int check_control(struct job *job)
{
    FOR_EACH_BIT (unit, job->units) {
        enum claim claim = access_claim(&job->service->access, job->peer, (int)unit, job->now);
        if (claim == CLAIM_DENIED || (claim == CLAIM_TO_STOP && !clears_run(job, (int)unit)))
            return refuse_for_unit(job, MODBUS_EXCEPTION_SLAVE_OR_SERVER_BUSY, unit,
                                   "another host is in control of");
        job->taken_over |= claim != CLAIM_KEPT ? BIT(unit) : 0;
    }
    return 0;
}

/* In ns; 0 if the watchdog is off, and then nothing is ever stale. */
static int64_t stale_after(const struct job *job, int64_t unit)
{
    return to_ns(job->service->bank.exchange->watchdog_timeouts[unit]);
}

static enum unit_state state_of(const struct job *job, int64_t unit)
{
    struct register_bank *bank = &job->service->bank;
    view_read_outputs(&bank->view, BIT(unit));
    return (enum unit_state)view_status(&bank->view, unit)->state;
}

/* Its client may have given up long ago, yet the write would feed the watchdog as a new one. */
static int check_age(struct job *job)
{
    FOR_EACH_BIT (unit, job->units) {
        int64_t limit = stale_after(job, unit);
        if (!limit || job->peer->request_age <= limit || state_of(job, unit) == STATE_RUNNING)
            continue;
        bool holds_run = job->service->bank.inputs->ports[unit].value[COMMON_SLOT(run)] != 0;
        if (!holds_run || !clears_run(job, (int)unit))
            return refuse_for_unit(job, MODBUS_EXCEPTION_SLAVE_OR_SERVER_BUSY, unit,
                                   "it is older than the watchdog's time-out of");
    }
    return 0;
}

/* Everything that can refuse a request comes before anything that it changes. */
static int check(struct job *job, int malformed)
{
    if (malformed)
        return refuse(job, malformed,
                      malformed == MODBUS_EXCEPTION_ILLEGAL_FUNCTION
                          ? "that function is not served"
                          : "its length, a quantity or a value is wrong");
    bool writes = job->request.write.count > 0;
    if (writes && !job->peer->may_write)
        return refuse(job, MODBUS_EXCEPTION_ILLEGAL_FUNCTION,
                      "the host is not in modbus/allowWrite");
    int exception = check_ranges(job);
    if (!exception && writes)
        exception = check_targets(job);
    if (exception || !writes)
        return exception;
    take_values(job);
    exception = check_control(job);
    return exception ? exception : check_age(job);
}

static void log_refusal(const struct job *job, int exception)
{
    const struct modbus_request *request = &job->request;
    struct modbus_range range = request->write.count ? request->write : request->read;
    char whose[2 * NAME_SIZE] = "";
    if (job->refusing_unit >= 0)
        snprintf(whose, sizeof whose, " %s %s", unit_at(job, job->refusing_unit)->kind->name,
                 unit_at(job, job->refusing_unit)->name);
    log_limited(&job->service->refusal_logs[exception], LOG_INTERVAL, LEVEL_WARNING,
                "modbus: exception %d for FC%d from %s (address %d, count %d): %s%s", exception,
                request->function, job->peer->name, range.first, range.count, job->cause, whose);
}

/* Bits that a request leaves alone do not count as written, which matters for a first edge. */
static void stage(const struct job *job)
{
    struct register_bank *bank = &job->service->bank;
    const struct modbus_request *request = &job->request;
    if (request->is_bits) {
        for (int i = 0; i < request->write.count; i++) {
            int coil = request->write.first + i;
            bank_stage_control(bank, bank->map.word_owners[coil / WORD_BITS],
                               modbus_request_bit(request, i) ? UINT16_MAX : 0,
                               BIT(coil % WORD_BITS));
        }
        return;
    }
    const struct register_field *field = bank->map.at[request->write.first];
    if (request->function == MODBUS_FC_MASK_WRITE_REGISTER && field && field->width == 1 &&
        field->signal.slot == SLOT_CONTROL_WORD)
        bank_stage_control(bank, field->signal.unit, job->values[0], ~wire_word(request->data));
    else
        bank_stage(bank, request->write.first, request->write.count, job->values, job->now);
}

static void log_dropped(const struct job *job, int unit, slot_mask slots)
{
    struct buffer names = {0};
    FOR_EACH_BIT (slot, slots)
        buffer_printf(&names, "%s%s", names.size ? ", " : "",
                      unit_table(unit_at(job, unit))->at[slot].path);
    log_limited(&job->service->drop_log, 1, LEVEL_NOTICE,
                "modbus: dropped %s of %s %s, left by a connection that has been silent for "
                "longer than watchdog/timeout",
                buffer_text(&names), unit_at(job, unit)->kind->name, unit_at(job, unit)->name);
    buffer_free(&names);
}

/* This write feeds the watchdog, and would thereby vouch for what other connections have left. */
static void drop_stale_inputs(const struct job *job, int unit)
{
    struct input_authors *authors = &job->service->authors[unit];
    int64_t limit = stale_after(job, unit);
    slot_mask stale = limit ? authors_silent_slots(authors, job->peer, job->now - limit) : 0;
    enum unit_state state = stale ? state_of(job, unit) : STATE_RUNNING;
    if (state == STATE_RUNNING)
        return;
    authors->slots &= ~stale;
    slot_mask dropped = bank_drop_inputs(&job->service->bank, unit, stale, state == STATE_WAITING);
    if (dropped)
        log_dropped(job, unit, dropped);
}

static void carry_out_write(struct job *job)
{
    struct modbus_service *service = job->service;
    bank_expire_partials(&service->bank, job->now);
    FOR_EACH_BIT (unit, job->taken_over) {
        bank_forget_inputs(&service->bank, (int)unit);
        log_limited(&service->take_over_log, 1, LEVEL_NOTICE, "modbus: %s takes over %s %s",
                    job->peer->name, unit_at(job, unit)->kind->name, unit_at(job, unit)->name);
    }
    FOR_EACH_BIT (unit, job->units) {
        drop_stale_inputs(job, (int)unit);
        service->bank.staged[unit].touched = 0;
    }
    /* The bits that it keeps must not bring back what has just been dropped. */
    if (job->request.function == MODBUS_FC_MASK_WRITE_REGISTER)
        take_values(job);
    stage(job);

    access_note_write(&service->access, job->peer, job->units, job->now);
    FOR_EACH_BIT (unit, job->units)
        authors_note_write(&service->authors[unit], unit_table(unit_at(job, unit)), job->peer,
                           service->bank.staged[unit].touched, job->now);
    if (bank_commit(&service->bank, job->now) &&
        exchange_is_paced_by_modbus(service->bank.exchange)) {
        service->pacer = job->peer;
        service->paced_units = job->units;
    }
}

static bool pace_is_used(struct modbus_service *service)
{
    struct register_bank *bank = &service->bank;
    return board_facts(&bank->exchange->board).paces >= bank->inputs->paces;
}

/*
 * The tick mostly answers sooner than this thread could fall asleep and be woken again. Not so for
 * a client that is far too fast: its tick is held back.
 */
static void watch_for_tick(struct modbus_service *service, int64_t now)
{
    int64_t period = to_ns(service->bank.exchange->config->period);
    if (now - service->pace_answered_at < period / 2)
        return;
    int64_t end = clock_now() + doorbell_watch_time(period);
    while (!pace_is_used(service) && clock_now() < end)
        continue;
}

/* A pace's inputs belong to its tick, and that tick's outputs to its reply. */
static bool would_disturb_pace(const struct job *job)
{
    struct modbus_service *service = job->service;
    return (job->units & service->paced_units) && (service->pacer || !pace_is_used(service));
}

static int answer(struct modbus_service *service, const struct modbus_request *request,
                  uint8_t *reply)
{
    struct modbus_range read = request->read;
    uint16_t values[MODBUS_MAX_READ_BITS];
    int word = request->function == MODBUS_FC_READ_COILS ? SLOT_CONTROL_WORD : SLOT_STATUS_WORD;
    if (read.count && request->is_bits)
        bank_read_bits(&service->bank, word, read.first, read.count, values);
    else if (read.count)
        bank_read(&service->bank, read.first, read.count, values);
    return modbus_frame_answer(request, values, reply);
}

int modbus_service_handle(struct modbus_service *service, struct modbus_peer *peer,
                          const uint8_t *frame, int size, int64_t now, uint8_t *reply)
{
    struct job job = {.service = service, .peer = peer, .now = now, .refusing_unit = -1};
    int malformed = modbus_frame_parse(frame, size, &job.request);
    if (service->pacer != peer) {
        int exception = check(&job, malformed);
        if (exception) {
            log_refusal(&job, exception);
            return modbus_frame_refuse(&job.request, exception, reply);
        }
        if (would_disturb_pace(&job))
            return 0;
        if (job.units)
            carry_out_write(&job);
        if (service->pacer == peer)
            watch_for_tick(service, now);
    }
    if (service->pacer == peer) {
        if (!pace_is_used(service))
            return 0;
        service->pacer = NULL;
        service->pace_answered_at = now;
    }
    return answer(service, &job.request, reply);
}
