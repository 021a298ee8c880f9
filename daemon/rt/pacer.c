#include "rt/pacer.h"

#define SILENT_PERIODS 3
/* Lost periods that make a client slow rather than late. */
#define SLOW_PERIODS 20
/* A client may wake the tick without ringing. After this many times it is not listened to. */
#define MOST_FALSE_WAKES 8
#define ROOM_FOR_A_TICK_NS (75 * NS_PER_US)

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/*
 * The kernel's own timer tick falls on whole milliseconds. A period that divides into it or is a
 * multiple of it would meet it for ever or never, by the luck of the start; so start in the middle
 * half, and early enough to be done in time. Not at one fixed place there, or two daemons on one
 * CPU would always meet.
 */
static int64_t first_deadline(int64_t now, int64_t period)
{
    int64_t step = earlier(period, NS_PER_MS);
    int64_t choice = earlier(later(step * 3 / 4 - ROOM_FOR_A_TICK_NS, step / 16), step / 2);
    return (now / step + 1) * step + step / 4 + now % step * choice / step;
}

struct pacer pacer_start(int64_t period, int64_t spin)
{
    int64_t now = clock_now();
    return (struct pacer){.period = period,
                          .spin = spin,
                          .deadline = first_deadline(now, period),
                          .earliest = now,
                          .last_wake = now};
}

static int64_t wait_until(const struct pacer *pacer, int64_t deadline)
{
    sleep_until(deadline - pacer->spin);
    int64_t now = clock_now();
    while (now < deadline)
        now = clock_now();
    return now;
}

static struct wake timer_wake(struct pacer *pacer, int64_t now)
{
    struct wake wake = {.time = now, .lateness = now - pacer->deadline};
    wake.missed = wake.lateness < pacer->period ? 0 : wake.lateness / pacer->period;
    wake.elapsed = (wake.missed + 1) * pacer->period;
    pacer->deadline += wake.elapsed;
    return wake;
}

struct wake pacer_wait(struct pacer *pacer)
{
    return timer_wake(pacer, wait_until(pacer, pacer->deadline));
}

static bool has_rung(const struct doorbell *doorbell, uint32_t paces_used, int64_t deadline)
{
    for (int wakes = 0; doorbell && wakes < MOST_FALSE_WAKES; wakes++) {
        uint32_t paces = atomic_load(&doorbell->paces);
        if ((int32_t)(paces - paces_used) > 0)
            return true;
        if (wakes > 0 && clock_now() >= deadline)
            return false;
        futex_wait(&doorbell->paces, paces, deadline);
    }
    sleep_until(deadline);
    return false;
}

void pacer_expect_input(struct pacer *pacer, int64_t last_paced)
{
    pacer->deadline = last_paced + SILENT_PERIODS * pacer->period;
}

static struct wake paced_wake(struct pacer *pacer, const struct doorbell *doorbell)
{
    int64_t now = clock_now();
    if (now < pacer->earliest)
        now = wait_until(pacer, pacer->earliest);

    /* The client's word on when it rang is believed only as far as it can be true. */
    int64_t rung_at = atomic_load_explicit(&doorbell->rung_at, memory_order_relaxed);
    int64_t due = later(later(rung_at, pacer->earliest), pacer->last_wake);
    struct wake wake = {.time = now,
                        .lateness = later(later(now - due, now - pacer->deadline), 0),
                        .missed = later(now - pacer->deadline, 0) / pacer->period};
    pacer_expect_input(pacer, now);
    return wake;
}

/* A punctual client keeps one tick for each write, as it has a period and a half to spare. */
void pacer_keep_time(struct pacer *pacer, bool keeps)
{
    if (!keeps) {
        pacer->due = 0;
        return;
    }
    pacer->due = pacer->due ? pacer->due + pacer->period : pacer->last_wake + pacer->period * 5 / 2;
    pacer->due = later(pacer->due, pacer->earliest);
    if (pacer->due < pacer->deadline)
        pacer->deadline = pacer->due;
}

bool pacer_runs_slow(const struct pacer *pacer)
{
    return pacer->debt > SLOW_PERIODS * pacer->period;
}

static void note_pace(struct pacer *pacer, const struct wake *wake)
{
    int64_t lost = wake->elapsed - wake->missed * pacer->period - pacer->period * 11 / 10;
    int64_t most = 2 * SLOW_PERIODS * pacer->period;
    pacer->debt = later(earlier(pacer->debt + lost, most), 0);
}

struct wake pacer_wait_for_input(struct pacer *pacer, const struct doorbell *doorbell,
                                 uint32_t paces_used)
{
    struct wake wake = has_rung(doorbell, paces_used, pacer->deadline)
                           ? paced_wake(pacer, doorbell)
                           : timer_wake(pacer, later(clock_now(), pacer->deadline));
    wake.elapsed = wake.time - pacer->last_wake;
    pacer->last_wake = wake.time;
    note_pace(pacer, &wake);

    /*
     * Each tick costs period / 1.01, and up to one period can be saved. So a late write may be
     * followed by a punctual one, but model time never gains more than 1% on the wall clock.
     */
    int64_t cost = (pacer->period * 100 + 100) / 101;
    pacer->earliest = later(pacer->earliest, wake.time - pacer->period) + cost;
    pacer->deadline = later(pacer->deadline, pacer->earliest);
    return wake;
}
