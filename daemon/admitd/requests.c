#include "admitd/requests.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/paths.h"

static struct tuning_report report_to(const struct request_call *call)
{
    return (struct tuning_report){&call->reply->data, &call->reply->messages};
}

static bool reload(const struct request_call *call)
{
    return tuning_reload(call->tuning, report_to(call), call->error);
}

static bool set(const struct request_call *call)
{
    if (call->count % 2)
        return FAIL(call->error, "%.200s: the value is missing", call->arguments[call->count - 1]);
    int count = call->count / 2;
    struct setting *settings = allocate(count, sizeof *settings);
    for (int i = 0; i < count; i++)
        settings[i] =
            (struct setting){(char *)call->arguments[2 * i], (char *)call->arguments[2 * i + 1]};
    bool ok = tuning_set(call->tuning, settings, count, report_to(call), call->error);
    free(settings);
    return ok;
}

static bool unset(const struct request_call *call)
{
    return tuning_unset(call->tuning, call->arguments, call->count, report_to(call), call->error);
}

/* What the operator would ask next. */
static void follow_up_clear(const struct request_call *call, int unit, bool done)
{
    const struct unit_config *config = call->tuning->running->engine.units[unit];
    struct buffer *out = &call->reply->messages;
    struct board_view view;
    view_init(&view, &call->tuning->exchange->board);
    view_read(&view, BIT(unit));
    const struct unit_outputs *status = view_status(&view, unit);
    if (done && view_signals(&view, unit)[COMMON_SLOT(run)]) {
        buffer_printf(out, "%s: run is still set, so the %s %s\n", config->name, config->kind->name,
                      unit_guards_run(config) ? "waits until it is cleared and set again"
                                              : "runs again");
    } else if (!done && status->fault != FAULT_NONE) {
        buffer_printf(out, "%s: ", config->name);
        exchange_explain_fault(call->tuning->exchange, unit, (int)status->fault,
                               status->fault_detail, out);
        buffer_printf(out, "\n");
    }
    view_free(&view);
}

static bool command_unit(const struct request_call *call, enum unit_command command)
{
    struct tuning *tuning = call->tuning;
    int unit = config_find_unit(tuning->running, call->arguments[0], call->error);
    if (unit < 0)
        return false;
    bool done = exchange_command(tuning->exchange, unit, command, call->error);
    if (command == COMMAND_CLEAR_FAULT)
        follow_up_clear(call, unit, done);
    const struct signal_table *table = unit_table(tuning->running->engine.units[unit]);
    if (!done)
        error_prefix(call->error, "%s: %s is dropped: ", call->arguments[0],
                     table->at[table->command_slots[command]].path);
    return done;
}

static bool reset(const struct request_call *call)
{
    return command_unit(call, COMMAND_RESET);
}

static bool clear(const struct request_call *call)
{
    return command_unit(call, COMMAND_CLEAR_FAULT);
}

static bool tare(const struct request_call *call)
{
    return command_unit(call, COMMAND_TARE);
}

static const struct handler {
    const char *name;
    int least_arguments;
    bool is_change;
    bool (*answer)(const struct request_call *call);
} handlers[] = {
    {.name = "status", .answer = query_status},
    {.name = "list", .answer = query_list},
    {.name = "get", .least_arguments = 1, .answer = query_get},
    {.name = "diff", .answer = query_diff},
    {.name = "diff-yaml", .answer = query_diff_yaml},
    {.name = "dump", .answer = query_dump},
    {.name = "schema", .answer = query_schema},
    {.name = "parameters", .answer = query_parameters},
    {.name = "reload", .is_change = true, .answer = reload},
    {.name = "set", .least_arguments = 1, .is_change = true, .answer = set},
    {.name = "unset", .least_arguments = 1, .is_change = true, .answer = unset},
    {.name = "reset", .least_arguments = 1, .answer = reset},
    {.name = "clear", .least_arguments = 1, .answer = clear},
    {.name = "tare", .least_arguments = 1, .answer = tare},
};

static const struct handler *handler_of(const struct control_request *request)
{
    for (int i = 0; i < COUNT_OF(handlers); i++)
        if (strcmp(handlers[i].name, request->words[0]) == 0 &&
            request->count > handlers[i].least_arguments)
            return &handlers[i];
    return NULL;
}

bool request_is_change(const struct control_request *request)
{
    const struct handler *handler = handler_of(request);
    return handler && handler->is_change;
}

static bool run_handler(const struct handler *handler, const struct request_call *call)
{
    if (handler->is_change)
        return handler->answer(call);
    pthread_mutex_lock(&call->tuning->lock);
    bool ok = handler->answer(call);
    pthread_mutex_unlock(&call->tuning->lock);
    return ok;
}

void request_answer(struct tuning *tuning, const struct control_request *request,
                    struct control_reply *reply)
{
    struct error error;
    struct request_call call = {tuning, request->count - 1, request->words + 1, reply, &error};
    const struct handler *handler = handler_of(request);
    error_set(&error, "the daemon does not know the request '%.60s' with %d arguments",
              request->words[0], call.count);
    if (handler && run_handler(handler, &call))
        return;
    buffer_clear(&reply->data);
    control_reply_refuse(reply, &error);
}
