#include "admitd/daemon.h"

#include <ev.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "admitd/control_thread.h"
#include "admitd/service_notify.h"
#include "admitd/unit_log.h"
#include "base/file.h"
#include "base/memory.h"
#include "config/explain.h"
#include "engine/engine.h"
#include "record/recorder.h"
#include "rt/realtime.h"
#include "rt/ticker.h"
#include "schema/units.h"
#include "transport/device/poller.h"
#include "transport/modbus/server.h"
#include "transport/shm/server.h"

#define HOUSEKEEPING_SECONDS 0.02
/* After the last unit has come to rest: time for a polling PLC to read that it has. */
#define FAREWELL_NS (200 * NS_PER_MS)

struct daemon {
    const struct daemon_options *options;
    int runtime_lock, state_lock, wake_latency;
    struct tuning tuning;
    struct exchange *exchange;
    struct engine *engine;
    struct retained *retained;
    struct recorder *recorder;
    struct ticker *ticker;
    struct modbus_server *modbus_server;
    struct shm_server *shm_server;
    struct device_pollers *devices;
    struct control_thread *control;

    struct ev_loop *loop;
    ev_signal signals[3];
    ev_timer housekeeping;
    struct unit_log unit_log;
    struct service_notify notify;
    int64_t exit_at;
};

/* The lock is on the folder itself, and ends with the process however that ends. */
static bool claim_folder(const char *path, const char *role, mode_t mode, int *lock,
                         struct error *error)
{
    if (!folder_create(path, mode, error))
        return false;
    *lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock < 0)
        return FAIL(error, "%s: cannot open the %s folder: %m", path, role);
    return flock(*lock, LOCK_EX | LOCK_NB) == 0 ||
           FAIL(error,
                "%s: another admitd is running on this %s folder; give each its own with "
                "--%s-dir",
                path, role, role);
}

static bool is_same_folder(int fd, const char *path)
{
    struct stat one, other;
    return fstat(fd, &one) == 0 && stat(path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool claim_folders(struct daemon *daemon, struct error *error)
{
    const struct daemon_options *options = daemon->options;
    /* Anyone may enter the runtime folder; each socket in it has its own group. */
    return claim_folder(options->runtime_dir, "runtime", 0755, &daemon->runtime_lock, error) &&
           (is_same_folder(daemon->runtime_lock, options->state_dir) ||
            claim_folder(options->state_dir, "state", 0750, &daemon->state_lock, error));
}

static bool enter_realtime(struct daemon *daemon, struct error *error)
{
    const struct realtime_config *wanted = &daemon->tuning.first->realtime;
    pthread_t tick = ticker_thread(daemon->ticker);
    if (wanted->cpu != UNSET && !realtime_pin(tick, wanted->cpu, error))
        return false;

    struct error priority = {""}, memory = {""};
    bool scheduled = realtime_set_priority(tick, wanted->priority, &priority);
    bool locked = realtime_lock_memory(&memory);
    daemon->wake_latency = realtime_hold_wake_latency();
    atomic_store(&daemon->exchange->is_realtime, scheduled && locked);
    if (scheduled && locked)
        return true;

    error_set(error, "%s: %.400s%s%.400s%s",
              wanted->required ? "real time is required and not granted"
                               : "running without real time, so ticks may be late",
              priority.text, scheduled || locked ? "" : ". ", memory.text,
              wanted->required ? ". To try things out without it, set realtime: {required: false}"
                               : "");
    if (!wanted->required)
        log_message(LEVEL_WARNING, "%s", error->text);
    return !wanted->required;
}

static bool start_tick(struct daemon *daemon, struct error *error)
{
    const struct config *config = daemon->tuning.first;
    daemon->engine = engine_create(&config->engine, false);
    if (!(daemon->exchange = exchange_create(config, error)) ||
        !(daemon->retained = retained_open(daemon->options->runtime_dir, config, daemon->engine,
                                           &daemon->exchange->drives, error)) ||
        !(daemon->recorder =
              recorder_start(&daemon->exchange->trace, config, daemon->options->runtime_dir,
                             daemon->options->state_dir, error)) ||
        !(daemon->ticker =
              ticker_create(daemon->exchange, daemon->engine, daemon->retained, error)) ||
        !enter_realtime(daemon, error))
        return false;
    ticker_release(daemon->ticker);
    return true;
}

static bool start_transports(struct daemon *daemon, struct error *error)
{
    const struct config *config = daemon->tuning.first;
    const char *runtime_dir = daemon->options->runtime_dir;
    if (config->modbus.present &&
        !(daemon->modbus_server = modbus_server_start(daemon->exchange, error)))
        return false;
    if (config->shared_memory.enable && !(daemon->shm_server = shm_server_start(
                                              daemon->loop, daemon->exchange, runtime_dir, error)))
        return false;
    return true;
}

static bool start(struct daemon *daemon, struct error *error)
{
    const struct daemon_options *options = daemon->options;
    if (!claim_folders(daemon, error) ||
        !tuning_open(&daemon->tuning, options->file, options->state_dir, options->runtime_dir,
                     error))
        return false;

    /* Threads inherit this, so it comes before the first of them. */
    if (daemon->tuning.first->realtime.cpu != UNSET)
        realtime_avoid_cpu(daemon->tuning.first->realtime.cpu);
    daemon->loop = ev_default_loop(EVFLAG_NOENV);
    if (!daemon->loop)
        return FAIL(error, "cannot create an event loop: %m");
    if (!log_start(error) || !start_tick(daemon, error) || !start_transports(daemon, error) ||
        !retained_commit(daemon->retained, error))
        return false;

    daemon->tuning.recorder = daemon->recorder;
    tuning_begin(&daemon->tuning, daemon->exchange);
    daemon->control = control_thread_start(&daemon->tuning, options->runtime_dir, error);
    /* Last, so that a daemon that is refused has written nothing to another's drives. */
    return daemon->control && (daemon->devices = device_pollers_start(daemon->exchange, error));
}

static void on_signal(struct ev_loop *loop, ev_signal *signal, int events)
{
    (void)loop, (void)events;
    struct daemon *daemon = signal->data;
    if (signal->signum == SIGHUP) {
        control_thread_reload(daemon->control);
    } else if (!atomic_exchange(&daemon->exchange->shutdown, true)) {
        log_message(LEVEL_NOTICE, "stopping: every axis and arm ramps to rest first");
        service_notify_stopping();
    }
}

static bool any_unit_has_started(const struct daemon *daemon)
{
    for (int i = 0; i < MAX_UNITS; i++)
        if (daemon->unit_log.units[i].state != STATE_WAITING)
            return true;
    return false;
}

static void keep_house(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct daemon *daemon = timer->data;
    bool at_rest = atomic_load(&daemon->exchange->at_rest);
    unit_log_update(&daemon->unit_log, daemon->exchange);
    service_notify_update(&daemon->notify, daemon->exchange);

    if (at_rest && !daemon->exit_at)
        daemon->exit_at = clock_now() + (any_unit_has_started(daemon) ? FAREWELL_NS : 0);
    if (at_rest && clock_now() >= daemon->exit_at)
        ev_break(loop, EVBREAK_ALL);
}

static void serve(struct daemon *daemon)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    sigset_t handled;
    sigemptyset(&handled);
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&handled, numbers[i]);
        ev_signal_init(&daemon->signals[i], on_signal, numbers[i]);
        daemon->signals[i].data = daemon;
        ev_signal_start(daemon->loop, &daemon->signals[i]);
    }
    ev_timer_init(&daemon->housekeeping, keep_house, 0, HOUSEKEEPING_SECONDS);
    daemon->housekeeping.data = daemon;
    ev_timer_start(daemon->loop, &daemon->housekeeping);

    const struct config *config = daemon->tuning.first;
    log_message(LEVEL_INFO, "admitd " ADMITD_VERSION " is ready: %s, a tick every %s, %s",
                count_units(config).text, duration_format(config->period).text,
                atomic_load(&daemon->exchange->is_realtime) ? "real-time" : "not real-time");
    service_notify_ready(&daemon->notify, daemon->exchange);
    pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
    ev_run(daemon->loop, 0);
    /* A late signal must not reach a loop that is being destroyed, nor kill the process. */
    pthread_sigmask(SIG_BLOCK, &handled, NULL);
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

static void stop(struct daemon *daemon, bool has_served)
{
    bool control_ended = control_thread_stop(daemon->control);
    device_pollers_stop(daemon->devices);
    modbus_server_stop(daemon->modbus_server);
    ticker_destroy(daemon->ticker);
    shm_server_stop(daemon->shm_server);
    /* A start that failed leaves what the daemon before it retained. */
    retained_close(daemon->retained, has_served);
    recorder_stop(daemon->recorder);
    if (!control_ended)
        return;

    recorder_destroy(daemon->recorder);
    exchange_destroy(daemon->exchange);
    engine_destroy(daemon->engine);
    tuning_close(&daemon->tuning);
    if (daemon->loop)
        ev_loop_destroy(daemon->loop);
    close_if_open(daemon->wake_latency);
    close_if_open(daemon->state_lock);
    close_if_open(daemon->runtime_lock);
    free(daemon);
}

bool daemon_run(const struct daemon_options *options, struct error *error)
{
    struct daemon *daemon = allocate(1, sizeof *daemon);
    daemon->options = options;
    daemon->runtime_lock = daemon->state_lock = daemon->wake_latency = -1;
    bool started = start(daemon, error);
    if (started)
        serve(daemon);
    stop(daemon, started);
    return started;
}
