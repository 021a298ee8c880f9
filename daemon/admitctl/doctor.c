/*
 * A second thread at the tick's priority and on its CPU would hold a running daemon's tick back for
 * as long as it computes or spins. So beside a daemon the probe is an ordinary thread that gives
 * only the compute time, and the wake-up times are the daemon's own.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admitctl/command.h"
#include "admitctl/doctor/host.h"
#include "admitctl/doctor/probe.h"
#include "admitctl/doctor/serial.h"
#include "admitctl/status_view.h"
#include "base/clock.h"
#include "base/memory.h"
#include "config/load.h"
#include "rt/realtime.h"
#include "schema/units.h"

#define DEFAULT_DURATION 5.0
#define LONGEST_DURATION 86400.0
/* The rest is for the transports and the recorder, and for what a short measurement misses. */
#define USABLE_SHARE 0.5
#define WORST_CASE "the engine, with every axis and arm pushed and every actuator saturated"

/* In seconds. */
struct times {
    bool known;
    double p50, p99, p999, max;
};

struct visit {
    const struct config *config;
    bool has_file;
    double period;
    bool would_start, rights_were_tried;
    bool is_ordinary; /* the wake-ups were measured without real-time priority */
    struct times lateness, compute_time;
    struct probe probe;
};

static struct times times_measured(const struct histogram *histogram)
{
    return (struct times){true, to_seconds(histogram_percentile(histogram, 0.5)),
                          to_seconds(histogram_percentile(histogram, 0.99)),
                          to_seconds(histogram_percentile(histogram, 0.999)),
                          to_seconds(histogram_percentile(histogram, 1))};
}

static struct times times_reported(const json_t *status, const char *key)
{
    const json_t *times = json_object_get(status, key);
    return (struct times){true, number_at(times, "p50"), number_at(times, "p99"),
                          number_at(times, "p999"), number_at(times, "max")};
}

static void report_times(const char *subject, struct times times, bool fits, const char *origin)
{
    doctor_report(fits ? FINDING_OK : FINDING_PROBLEM, subject,
                  "p50 %.1f us, p99 %.1f us, p99.9 %.1f us, max %.1f us\n%s", times.p50 * 1e6,
                  times.p99 * 1e6, times.p999 * 1e6, times.max * 1e6, origin);
}

static void report_lateness(const struct visit *visit, const char *origin)
{
    report_times("wake-up", visit->lateness, visit->lateness.max <= USABLE_SHARE * visit->period,
                 origin);
}

static void report_compute_time(const struct visit *visit, const char *origin)
{
    report_times("compute", visit->compute_time,
                 visit->compute_time.p99 <= USABLE_SHARE * visit->period, origin);
}

static void report_refusal(struct visit *visit, const char *subject, struct error *error,
                           bool is_fatal)
{
    for (char *stop = error->text; (stop = strstr(stop, ". ")); stop++)
        stop[1] = '\n';
    doctor_report(is_fatal ? FINDING_PROBLEM : FINDING_ADVICE, subject, "%s.", error->text);
    visit->would_start &= !is_fatal;
}

/* Asks for all that the daemon would. Returns whether the probe has real-time priority. */
static bool enter_realtime(struct visit *visit)
{
    const struct realtime_config *wanted = &visit->config->realtime;
    struct error error;
    if (wanted->cpu != UNSET && !realtime_pin(visit->probe.thread, wanted->cpu, &error))
        report_refusal(visit, "CPU", &error, true);
    if (wanted->cpu != UNSET)
        realtime_avoid_cpu(wanted->cpu);

    if (realtime_lock_memory(&error))
        doctor_report(FINDING_OK, "memory lock", "granted");
    else
        report_refusal(visit, "memory lock", &error, wanted->required);

    bool scheduled = realtime_set_priority(visit->probe.thread, wanted->priority, &error);
    if (scheduled)
        doctor_report(FINDING_OK, "priority", "SCHED_FIFO %d is granted", wanted->priority);
    else
        report_refusal(visit, "priority", &error, wanted->required);
    return scheduled;
}

static bool measure_alone(struct visit *visit, struct error *error)
{
    struct probe *probe = &visit->probe;
    probe->yields_to_daemon = true;
    if (!probe_start(probe, error))
        return false;
    bool scheduled = enter_realtime(visit);
    visit->rights_were_tried = true;
    visit->is_ordinary = !scheduled;
    int wake_latency = realtime_hold_wake_latency();
    bool finished = probe_run(probe, error);
    if (wake_latency >= 0)
        close(wake_latency);
    if (!finished)
        return false;

    char origin[128];
    snprintf(origin, sizeof origin, "%lld ticks and %lld missed, at %s", (long long)probe->ticks,
             (long long)probe->missed,
             scheduled ? "real-time priority" : "ordinary priority: real time was not measured");
    visit->lateness = times_measured(&probe->lateness);
    report_lateness(visit, origin);
    if (visit->has_file) {
        visit->compute_time = times_measured(&probe->compute_time);
        report_compute_time(visit, WORST_CASE);
    } else {
        doctor_report(FINDING_UNKNOWN, "compute", "name a configuration to have it measured");
    }
    return true;
}

static bool measure_gently(struct visit *visit, struct error *error)
{
    struct config without_spin = *visit->config;
    without_spin.realtime.spin = 0;
    visit->probe.config = &without_spin;
    if (without_spin.realtime.cpu != UNSET)
        realtime_avoid_cpu(without_spin.realtime.cpu);
    /* The probe would inherit the priority of a shell that was started with chrt. */
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
    bool ok = probe_start(&visit->probe, error) && probe_run(&visit->probe, error);
    visit->probe.config = NULL;
    if (ok) {
        visit->compute_time = times_measured(&visit->probe.compute_time);
        report_compute_time(visit, WORST_CASE ", at ordinary priority");
    }
    return ok;
}

/* `status` is NULL if the daemon does not answer, and `silence` then says why. */
static bool measure_beside_daemon(struct visit *visit, const json_t *status, const char *silence,
                                  struct error *error)
{
    doctor_report(FINDING_UNKNOWN, "priority",
                  "not tried, nor is the memory lock: admitd is running, and would be delayed");
    if (status) {
        if (!visit->has_file)
            visit->period = number_at(status, "period");
        visit->lateness = times_reported(status, "lateness");
        visit->is_ordinary = !json_is_true(json_object_get(status, "realtime"));
        report_lateness(visit, visit->is_ordinary ? "the running daemon's own; it is not real-time"
                                                  : "the running daemon's own, since its start");
    } else {
        doctor_report(FINDING_UNKNOWN, "wake-up", "the daemon's own figures are out of reach:\n%s",
                      silence);
    }
    if (visit->has_file)
        return measure_gently(visit, error);
    if (status) {
        visit->compute_time = times_reported(status, "computeTime");
        report_compute_time(
            visit, "the running daemon's whole tick so far; name its file for the worst case");
    }
    return true;
}

/* The next of 50us, 100us, 200us, 500us, 1ms and so on. */
static double round_period(double least)
{
    static const int steps[] = {5, 10, 20};
    for (int64_t decade = 10 * NS_PER_US;; decade *= 10)
        for (int i = 0; i < COUNT_OF(steps); i++)
            if (to_seconds(decade * steps[i]) >= least)
                return to_seconds(decade * steps[i]);
}

/* Names only a remedy that is enough, if there is one. */
static void advise(const struct visit *visit, double needed)
{
    double usable = USABLE_SHARE * visit->period;
    double spin = visit->config->realtime.spin + visit->lateness.max;
    printf("Use a period of %s or more, or ",
           duration_format(round_period(needed / USABLE_SHARE)).text);
    if (visit->compute_time.p99 > usable && visit->lateness.max > usable)
        puts("both compute less and make wake-ups more punctual.");
    else if (visit->compute_time.p99 > visit->lateness.max)
        puts("compute less: fewer actuator substeps, axes or arms.");
    else if (visit->is_ordinary)
        puts("get real-time priority and measure again.");
    else if (ceil(spin * 1e6) <= visit->period / 2 * 1e6)
        printf("set realtime/spin to %.0fus.\n", ceil(spin * 1e6));
    else if (doctor_has_advised())
        puts("make wake-ups more punctual: follow the advice above.");
    else
        puts("find what delays wake-ups: firmware, a driver, or a virtual machine's host.");
}

static void judge_period(const struct visit *visit, double needed, bool fits)
{
    struct duration_text period = duration_format(visit->period);
    if (fits && !visit->lateness.known) {
        printf("A period of %s cannot be judged without wake-up times.\n", period.text);
        return;
    }
    /* Rounded away from the limit, which a share just beyond it must not seem to meet. */
    double percent = 100 * needed / visit->period;
    printf("A period of %s is %s: %s took %.0f%% of it, and %.0f%% may.\n", period.text,
           fits ? "realistic" : "not realistic",
           !visit->lateness.known      ? "the computing alone"
           : visit->compute_time.known ? "the latest wake-up and the computing"
                                       : "the latest wake-up",
           fits ? round(percent) : ceil(percent), 100 * USABLE_SHARE);
    if (!fits)
        advise(visit, needed);
}

static enum exit_status give_verdict(const struct visit *visit)
{
    double usable = USABLE_SHARE * visit->period;
    double needed = visit->lateness.max + visit->compute_time.p99;
    bool fits = needed <= usable, passes = fits && visit->lateness.known;
    if (!fits && visit->lateness.max <= usable && visit->compute_time.p99 <= usable)
        doctor_report(FINDING_PROBLEM, "together", "each fits alone, but they add up to %.1f us",
                      needed * 1e6);
    putchar('\n');
    judge_period(visit, needed, fits);
    if (!visit->would_start)
        printf("%s admitd would refuse to start as this user: see the problems above.\n",
               passes ? "Even so," : "Also,");
    else if (passes && visit->has_file && !visit->rights_were_tried)
        puts("Whether this user gets the rights that the file asks for was not tried.");
    return passes && visit->would_start ? EXIT_DONE : EXIT_REFUSED;
}

static enum exit_status examine(struct visit *visit, const char *runtime_dir)
{
    struct error silence, error;
    json_t *status = status_fetch(runtime_dir, &silence);
    doctor_check_host(&visit->config->realtime);
    doctor_check_serial_ports(visit->config);
    bool ok = status || doctor_find_daemon()
                  ? measure_beside_daemon(visit, status, silence.text, &error)
                  : measure_alone(visit, &error);
    json_decref(status);
    return ok ? give_verdict(visit) : refuse(&error);
}

/* The schema's defaults at 1 ms. */
static struct config *config_without_axes(struct error *error)
{
    static const char text[] = "{version: 1, period: 1ms, axes: [{name: x, actuator: {}}]}";
    struct config *config = config_load(
        &(struct config_source){.name = "defaults", .text = text, .size = strlen(text)}, error);
    if (config)
        config->engine.unit_count = config->engine.kind_count = 0;
    return config;
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    double duration = DEFAULT_DURATION;
    if (!duration_option(call, LONGEST_DURATION, &duration))
        return EXIT_USAGE;

    realtime_tame_allocator();
    struct config *config = call->operand_count
                                ? config_load_file(call->operands[0], FOR_MACHINE, &error)
                                : config_without_axes(&error);
    if (!config)
        return refuse(&error);
    probe_assume_saturation(config);
    struct visit *visit = allocate(1, sizeof *visit);
    visit->config = visit->probe.config = config;
    visit->has_file = call->operand_count;
    visit->period = config->period;
    visit->would_start = true;
    visit->probe.duration = duration;
    enum exit_status status = examine(visit, call->runtime_dir);
    free(visit);
    config_free(config);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Check this host for real time, and whether a configuration's period is realistic",
    .details =
        "It runs the engine at the file's period, priority and CPU; with no file it only wakes\n"
        "every 1ms. While an admitd is running it takes no real-time priority, and reports that\n"
        "daemon's wake-up times. Exit status 0 means that the period is realistic.",
    .options =
        (const struct command_option[]){
            {"duration", 'd', "T", "Measure for this long; 5s if omitted"}, {0}},
    .run = run,
};
