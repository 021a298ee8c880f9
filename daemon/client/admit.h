/*
 * libadmit: exchange forces and setpoints with admitd through shared memory.
 *
 * Signals are named by the same paths as everywhere else, such as "x/admittance/measuredTorque",
 * and every value is a double. Look them up and claim the axes once. Then, in the loop, set inputs
 * and write them, wait for a tick, and get its values. The loop's calls never allocate, and only
 * waiting and triggering a tick make a system call.
 *
 * One thread at a time may use a client. Link with -ladmit.
 */
#ifndef ADMIT_H
#define ADMIT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct admit;

/* Functions that return int give one of these, unless they say otherwise. */
enum admit_status {
    ADMIT_OK = 0,
    ADMIT_REFUSED = -1, /* admit_error() says why */
    ADMIT_TIMEOUT = -2,
    ADMIT_GONE = -3, /* the daemon has ended or restarted: close, and open again */
};

/* Why this thread's last failed call failed. */
const char *admit_error(void);

/* Connects and reads the newest tick. NULL finds the only daemon there is. NULL on failure. */
struct admit *admit_open(const char *runtime_dir);

/* An axis that this client leaves with run set gets fault 1, and stops. */
void admit_close(struct admit *client);

/* In seconds. */
double admit_period(const struct admit *client);
int admit_axis_count(const struct admit *client);
/* NULL past the last axis. */
const char *admit_axis_name(const struct admit *client, int index);
/* All units: the axes, then the others, such as arms. Each is claimed and named as an axis is. */
int admit_unit_count(const struct admit *client);
const char *admit_unit_name(const struct admit *client, int index);

/* A handle for admit_set and admit_get, or ADMIT_REFUSED. It is valid for this client only. */
int admit_signal(const struct admit *client, const char *path);

/* Makes this client the one writer of an axis's inputs, until it closes. Readers need no claim. */
int admit_claim(struct admit *client, const char *axis);

/* Stages an input of a claimed axis. It keeps its value through later writes. */
int admit_set(struct admit *client, int signal, double value);

/*
 * Sends the staged inputs of all claimed axes, which one tick then uses together. It advances each
 * axis's heartbeat, unless you have ever set that yourself. With clock: input, a write by the first
 * axis's writer triggers a tick.
 */
int admit_write(struct admit *client);

/* Copies the newest tick's signals, without waiting. */
int admit_read(struct admit *client);

/* Sleeps until there is a newer tick than the one last read, and reads it. Negative: no limit. */
int admit_wait(struct admit *client, double timeout_seconds);

/* Writes, sleeps until a tick has used that write, and reads it. */
int admit_exchange(struct admit *client, double timeout_seconds);

/* From the tick last read: an output, or an input as it was used. NaN for a bad handle. */
double admit_get(const struct admit *client, int signal);

/* The number of the tick last read, from 1, and how many the daemon had skipped by then. */
uint64_t admit_tick(const struct admit *client);
uint64_t admit_missed_ticks(const struct admit *client);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
