#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admitctl/progress.h"
#include "admitctl/record/udp.h"
#include "base/folders.h"
#include "record/recording.h"
#include "schema/units.h"

#define LONGEST_DURATION 1e9
#define FLUSH_SECONDS 0.1

struct session {
    const struct invocation *call;
    double duration; /* 0: until interrupted */
    struct endpoint udp_to;

    struct recording *recording;
    uint64_t ticks_wanted;
    struct record_rows rows;
    FILE *csv, *full;
    struct udp_stream *udp;
    struct progress progress;
    double flushed_at;
};

static volatile sig_atomic_t interrupted, daemon_socket = -1;

/* Ends the stream, so that the read under way returns and the files are finished in order. */
static void interrupt(int number)
{
    (void)number;
    interrupted = true;
    shutdown(daemon_socket, SHUT_RD);
}

static bool connect_to_daemon(struct session *session, struct error *error)
{
    daemon_socket = daemon_connect(session->call->runtime_dir, RECORD_SOCKET, SOCK_STREAM, error);
    if (daemon_socket < 0)
        return false;
    FILE *in = fdopen(daemon_socket, "rb");
    if (!in)
        return FAIL(error, "cannot read from the daemon: %m");
    session->recording = recording_open(in, "the daemon's stream", error);
    return session->recording;
}

static bool create(FILE **file, const char *path, struct error *error)
{
    *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "wb");
    return *file || FAIL(error, "%s: cannot write it: %m", path);
}

/* With `made`, a missing file is created and its path put there: two names may lead to it. */
static bool stat_output(const char *path, struct stat *status, char **made)
{
    if (strcmp(path, "-") == 0)
        return fstat(STDOUT_FILENO, status) == 0;
    int fd =
        !made || access(path, F_OK) == 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0) {
        close(fd);
        *made = realpath(path, NULL);
    }
    return stat(path, status) == 0;
}

static bool are_one_file(const char *csv, const char *full, char **made)
{
    struct stat a, b;
    bool same = stat_output(csv, &a, made) && stat_output(full, &b, NULL) && a.st_dev == b.st_dev &&
                a.st_ino == b.st_ino && !S_ISCHR(a.st_mode);
    return same || strcmp(csv, full) == 0;
}

static bool copy_to_full(const struct session *session, const struct buffer *bytes,
                         struct error *error)
{
    return !session->full || fwrite(bytes->data, 1, bytes->size, session->full) == bytes->size ||
           FAIL(error, "%s: cannot write it: %m", option_value(session->call, "full"));
}

/* Files are touched only once the daemon has answered and every signal has been found. */
static bool open_outputs(struct session *session, const struct buffer *preamble,
                         struct error *error)
{
    const struct invocation *call = session->call;
    const struct config *config = session->recording->config;
    struct record_rows *rows = &session->rows;
    const char *full = option_value(call, "full"), *udp = option_value(call, "udp"),
               *csv = option_value(call, "output");
    if (!csv && !full && !udp)
        csv = "-";
    if (!record_rows_choose(rows, config, call, error))
        return false;
    session->udp = udp ? udp_stream_open(&session->udp_to, config, &rows->list, error) : NULL;
    if ((udp && !session->udp) || (csv && !create(&session->csv, csv, error)) ||
        (full && !create(&session->full, full, error)))
        return false;
    if (csv)
        rows->csv = trace_writer_open(session->csv, config, &rows->list);
    session->ticks_wanted = session->duration > 0
                                ? (uint64_t)fmax(1, round(session->duration / config->period))
                                : UINT64_MAX;
    session->progress = progress_begin(session->csv == stdout);
    return copy_to_full(session, preamble, error) &&
           copy_to_full(session, &session->recording->bytes, error);
}

static bool begin(struct session *session, struct error *error)
{
    struct recording *recording = session->recording;
    struct buffer preamble = {0};
    buffer_append(&preamble, recording->bytes.data, recording->bytes.size);
    enum recording_item item = ITEM_OTHER;
    while (item == ITEM_OTHER && !recording->config)
        item = recording_next(recording, error);
    if (item == ITEM_END || item == ITEM_CUT)
        error_set(error, "the daemon stopped before the recording began");

    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bool ok = item == ITEM_OTHER && open_outputs(session, &preamble, error);
    buffer_free(&preamble);
    return ok;
}

static bool take_tick(struct session *session, struct error *error)
{
    struct record_rows *rows = &session->rows;
    const struct recording *recording = session->recording;
    if (!record_rows_add(rows, &recording->clock, recording->config, recording->signals, error) ||
        (session->udp && !udp_stream_send(session->udp, rows, error)))
        return false;
    if (rows->time - session->flushed_at >= FLUSH_SECONDS) {
        session->flushed_at = rows->time;
        fflush(NULL);
        progress_show(&session->progress, "recorded", rows->time,
                      session->duration > 0 ? rows->time / session->duration : -1);
    }
    return true;
}

static bool follow(struct session *session, struct error *error)
{
    struct recording *recording = session->recording;
    struct record_rows *rows = &session->rows;
    while (rows->count + rows->dropped < session->ticks_wanted) {
        enum recording_item item = recording_next(recording, error);
        if (item == ITEM_ERROR)
            return false;
        if (item == ITEM_END || item == ITEM_CUT)
            return interrupted || (item == ITEM_END && session->duration == 0) ||
                   FAIL(error, "the daemon %s, so the recording ends early",
                        item == ITEM_END ? "stopped" : "went away");
        if (item == ITEM_TICK && rows->count &&
            recording->clock.tick - rows->first.tick >= session->ticks_wanted)
            rows->dropped = session->ticks_wanted - rows->count;
        else if (!copy_to_full(session, &recording->bytes, error) ||
                 (item == ITEM_TICK && !take_tick(session, error)))
            return false;
    }
    return true;
}

static bool finish_file(FILE *file, const char *path, struct error *error)
{
    if (!file || file == stdout)
        return true;
    bool ok = !ferror(file);
    return (fclose(file) == 0 && ok) || FAIL(error, "%s: cannot write it: %m", path);
}

static bool record(struct session *session, struct error *error)
{
    if (!connect_to_daemon(session, error) || !begin(session, error))
        return false;
    bool ok = follow(session, error);
    progress_end(&session->progress);

    struct buffer text = {0};
    chunk_put_text(&text, CHUNK_END, "");
    ok &= copy_to_full(session, &text, error);
    buffer_clear(&text);
    record_rows_describe(&session->rows, &text);
    fprintf(stderr, "recorded %s\n", text.data);
    buffer_free(&text);
    return ok;
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    struct session session = {.call = call};
    const char *udp = option_value(call, "udp");
    const char *csv = option_value(call, "output"), *full = option_value(call, "full");
    if (!duration_option(call, LONGEST_DURATION, &session.duration))
        return EXIT_USAGE;
    if (udp && !endpoint_parse(udp, PLOTJUGGLER_PORT, &session.udp_to, &error))
        return usage_error(call, "--udp: %s", error.text);

    char *made = NULL;
    bool clash = csv && full && are_one_file(csv, full, &made);
    bool ok = !clash && record(&session, &error);
    /* Only if it went unused: a program may have begun to follow it. */
    if (made && !session.csv)
        unlink(made);
    free(made);
    if (clash)
        return usage_error(call, "--output and --full need a file each");

    ok &= finish_file(session.csv, csv, &error);
    ok &= finish_file(session.full, full, &error);
    udp_stream_close(session.udp);
    record_rows_free(&session.rows);
    recording_close(session.recording);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command record_command = {
    .name = "record",
    .operands = "",
    .summary = "Record a running daemon's signals at the full tick rate",
    .details =
        "It runs until the duration is over, or Ctrl-C. CSV goes to stdout unless --output,\n"
        "--udp or --full is given; the three may be combined. Ticks that it cannot keep up\n"
        "with are dropped and counted, and never delay the daemon.",
    .options =
        (const struct command_option[]){
            SIGNALS_OPTION("all"),
            {"duration", 'd', "T", "Stop after this long"},
            {"output", 'o', "FILE", "Write the CSV here"},
            {"udp", 0, "HOST:PORT", "Stream JSON to PlotJuggler; its usual port is 9870"},
            {"full", 0, "FILE", "Write a full recording, for replay"},
            TICK_OPTION,
            {0},
        },
    .run = run,
};
