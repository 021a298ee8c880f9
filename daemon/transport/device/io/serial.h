/* Serial ports, fully raw and with 8 data bits. */
#pragma once

#include "config/device_config.h"
#include "transport/device/io/waiter.h"

/* A descriptor that does not block, or -1. It is locked against others that lock, and empty. */
int serial_open(const char *path, struct serial_format format, struct error *error);

/* How long that many bytes take on the line. */
int64_t serial_time_ns(struct serial_format format, int bytes);

/*
 * Discards input until none has come for `quiet_ns`. False with errno ETIMEDOUT if that has not
 * happened by the deadline, or with another if the port has failed.
 */
bool serial_await_quiet(struct waiter *waiter, int fd, int64_t quiet_ns, int64_t deadline);

/* For any errno but ETIMEDOUT. */
void serial_explain(int cause, struct error *error);
