/* What doctor reads off the host. It changes nothing, and needs no privilege. */
#pragma once

#include "config/config.h"

enum finding {
    FINDING_OK,
    FINDING_ADVICE,  /* it works, and could be better */
    FINDING_PROBLEM, /* the daemon would refuse to start, or miss ticks */
    FINDING_UNKNOWN,
};

/* Prints one finding to stdout. Further lines of the text are indented under the first. */
void doctor_report(enum finding finding, const char *subject, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Whether any finding so far was advice. */
bool doctor_has_advised(void);

/* Reports on the kernel and on the tick's CPU. */
void doctor_check_host(const struct realtime_config *realtime);

/* A process named admitd, whoever runs it and wherever its folders are; 0 if there is none. */
int doctor_find_daemon(void);
