#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admitd/daemon.h"
#include "base/folders.h"
#include "base/log.h"
#include "rt/realtime.h"

#define EXIT_USAGE 2
#define CARRY_ON (-1)

static const char usage[] = "Usage: admitd -c FILE [--runtime-dir DIR] [--state-dir DIR]\n";
static const char help[] =
    "\nMakes a stiff machine compliant: forces come in, setpoints go out, on a real-time tick.\n"
    "It stays in the foreground. SIGHUP reloads FILE; SIGTERM brings every axis and arm to rest\n"
    "and exits.\n"
    "\nOptions:\n"
    "  -c, --config FILE      The YAML configuration\n"
    "      --runtime-dir DIR  For sockets and retained setpoints (default: systemd's, else\n"
    "                         $XDG_RUNTIME_DIR/admitd)\n"
    "      --state-dir DIR    For set values and flight records (default: systemd's, else\n"
    "                         ~/.local/state/admitd)\n"
    "  -h, --help             Print this help\n"
    "      --version          Print the version\n";

static int read_options(int count, char **words, struct daemon_options *options)
{
    static const struct option known[] = {
        {"config", required_argument, NULL, 'c'},    {"runtime-dir", required_argument, NULL, 'r'},
        {"state-dir", required_argument, NULL, 's'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {0},
    };
    for (int option; (option = getopt_long(count, words, "c:h", known, NULL)) != -1;) {
        if (option == 'c')
            options->file = optarg;
        else if (option == 'r')
            options->runtime_dir = optarg;
        else if (option == 's')
            options->state_dir = optarg;
        else if (option == 'h')
            return printf("%s%s", usage, help) < 0;
        else if (option == 'v')
            return puts("admitd " ADMITD_VERSION) < 0;
        else
            return fputs(usage, stderr), EXIT_USAGE;
    }
    if (options->file && optind == count)
        return CARRY_ON;
    fprintf(stderr, "admitd: give the configuration with -c, and no other arguments\n%s", usage);
    return EXIT_USAGE;
}

/* Until the loop listens for them, these would end the process with no controlled stop. */
static void defer_signals(void)
{
    sigset_t deferred;
    sigemptyset(&deferred);
    sigaddset(&deferred, SIGTERM);
    sigaddset(&deferred, SIGINT);
    sigaddset(&deferred, SIGHUP);
    sigprocmask(SIG_BLOCK, &deferred, NULL);
    /* A closed log, a full quota or Ctrl-Z must not take the tick away from a moving machine. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTSTP, SIG_IGN);
}

/* The last resort is under /tmp, where anyone could have made the folder first. */
static bool is_ours_or_absent(const char *folder, struct error *error)
{
    struct stat status;
    return lstat(folder, &status) != 0 || status.st_uid == geteuid() ||
           FAIL(error, "%s belongs to another user; name a folder with --runtime-dir", folder);
}

int main(int count, char **words)
{
    struct daemon_options options = {0};
    int status = read_options(count, words, &options);
    if (status != CARRY_ON)
        return status;
    realtime_tame_allocator();
    defer_signals();

    char *runtime_dir = options.runtime_dir ? NULL : default_runtime_dir();
    char *state_dir = options.state_dir ? NULL : default_state_dir();
    options.runtime_dir = runtime_dir ? runtime_dir : options.runtime_dir;
    options.state_dir = state_dir ? state_dir : options.state_dir;

    struct error error;
    bool ok =
        (!runtime_dir || is_ours_or_absent(runtime_dir, &error)) && daemon_run(&options, &error);
    if (ok)
        log_message(LEVEL_INFO, "stopped");
    else
        log_message(LEVEL_ERROR, "%s", error.text);
    log_stop();
    free(runtime_dir);
    free(state_dir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
