#include "rt/device_health.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"

void device_health_init(struct device_health *health, int64_t window_ns)
{
    *health = (struct device_health){.window_ns = window_ns, .condition.longest_gap = NAN};
    for (int i = 0; i < MAX_DEVICE_VALUES; i++)
        health->condition.values[i] = NAN;
    /* The writer may be a real-time thread, which a preempted reader must not hold up. */
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&health->lock, &inheriting);
    pthread_mutexattr_destroy(&inheriting);
}

static void note_arrival(struct device_health *health, uint64_t readings)
{
    struct arrivals *open = &health->open;
    int64_t now = clock_now();
    double gap = to_seconds(now - health->read_at);
    health->read_at = now;
    if (!health->is_flowing) {
        *open = health->closed = (struct arrivals){0};
        return;
    }
    health->condition.longest_gap = fmax(health->condition.longest_gap, gap);
    *open = (struct arrivals){open->count + 1, open->readings + (double)readings, open->sum + gap,
                              open->sum_of_squares + gap * gap};
    if (open->sum >= to_seconds(health->window_ns)) {
        health->closed = *open;
        *open = (struct arrivals){0};
    }
}

static void note_cause(struct device_condition *condition, const char *cause)
{
    if (cause && (condition->works || !condition->cause[0])) {
        condition->outages++;
        snprintf(condition->first_cause, sizeof condition->first_cause, "%s", cause);
    }
    condition->works = !cause;
    condition->cause[0] = '\0';
    if (cause)
        snprintf(condition->cause, sizeof condition->cause, "%s", cause);
}

void device_health_note(struct device_health *health, const struct device_event *event)
{
    struct device_condition *condition = &health->condition;
    pthread_mutex_lock(&health->lock);
    if (event->values) {
        note_arrival(health, event->readings - condition->readings);
        memcpy(condition->values, event->values, event->value_count * sizeof *event->values);
    }
    health->is_flowing = event->values;
    condition->readings = event->readings;
    condition->lost = event->lost;
    note_cause(condition, event->cause);
    if (strcmp(condition->identity, event->identity) != 0)
        snprintf(condition->identity, sizeof condition->identity, "%s", event->identity);
    pthread_mutex_unlock(&health->lock);
}

void device_health_read(struct device_health *health, struct device_condition *condition)
{
    pthread_mutex_lock(&health->lock);
    *condition = health->condition;
    struct arrivals taken = health->closed.count ? health->closed : health->open;
    bool is_known = health->is_flowing && taken.sum > 0;
    condition->age = health->read_at ? to_seconds(clock_now() - health->read_at) : NAN;
    pthread_mutex_unlock(&health->lock);

    double mean = is_known ? taken.sum / taken.count : NAN;
    condition->rate = is_known ? taken.readings / taken.sum : NAN;
    condition->jitter =
        is_known ? sqrt(greater(taken.sum_of_squares / taken.count - mean * mean, 0)) : NAN;
}
