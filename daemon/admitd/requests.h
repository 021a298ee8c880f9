/* What the daemon does for each request on the control socket. */
#pragma once

#include "admitd/tuning.h"
#include "transport/control/protocol.h"

/* One that may block on the disk or on a braking axis. */
bool request_is_change(const struct control_request *request);

/* Changes come from one thread and the rest from one other, at any time. */
void request_answer(struct tuning *tuning, const struct control_request *request,
                    struct control_reply *reply);

/* One request, without its command word. */
struct request_call {
    struct tuning *tuning;
    int count;
    const char *const *arguments;
    struct control_reply *reply;
    struct error *error;
};

/* queries.c: those that change nothing. */
bool query_list(const struct request_call *call);
bool query_get(const struct request_call *call);
bool query_diff(const struct request_call *call);
bool query_diff_yaml(const struct request_call *call);
bool query_dump(const struct request_call *call);
bool query_status(const struct request_call *call);
bool query_schema(const struct request_call *call);
bool query_parameters(const struct request_call *call);
