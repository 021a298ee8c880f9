#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "admitctl/plot/columns.h"
#include "admitctl/plot/path.h"
#include "admitctl/plot/script.h"
#include "base/file.h"

/* gnuplot gets no path and no shell: only a script on its stdin, and a stdout for the picture. */
static bool run_gnuplot(int script, int picture, struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, script, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO);
    pid_t child;
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    int status, cause = posix_spawnp(&child, "gnuplot", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == ENOENT)
        return FAIL(error, "plot needs gnuplot, which is not on the PATH; on Debian or Ubuntu, "
                           "install gnuplot-nox");
    if (cause)
        return FAIL(error, "cannot run gnuplot: %s", strerror(cause));
    return (waitpid(child, &status, 0) == child && status == 0) ||
           FAIL(error, "gnuplot could not draw the picture");
}

static bool save_picture(int picture, const char *path, struct error *error)
{
    size_t size = (size_t)lseek(picture, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, picture, 0);
    if (bytes == MAP_FAILED)
        return FAIL(error, "gnuplot drew nothing");
    FILE *out = fopen(path, "wb");
    bool ok = out && fwrite(bytes, 1, size, out) == size;
    ok = out && fclose(out) == 0 && ok;
    if (!ok)
        error_set(error, "%s: cannot write it: %m", path);
    munmap(bytes, size);
    return ok;
}

static bool draw(const struct buffer *text, const char *path, struct error *error)
{
    int script = memfd_create("script", MFD_CLOEXEC),
        picture = memfd_create("picture", MFD_CLOEXEC);
    bool ok = (script >= 0 && picture >= 0 && write_all(script, text->data, text->size) &&
               lseek(script, 0, SEEK_SET) == 0) ||
              FAIL(error, "cannot pass the script to gnuplot: %m");
    ok = ok && run_gnuplot(script, picture, error) && save_picture(picture, path, error);
    if (script >= 0)
        close(script);
    if (picture >= 0)
        close(picture);
    return ok;
}

static enum exit_status run(const struct invocation *call)
{
    const char *path = option_value(call, "output"), *ending = path ? strrchr(path, '.') : NULL;
    if (!ending || (strcasecmp(ending, ".svg") != 0 && strcasecmp(ending, ".png") != 0))
        return usage_error(call, "name the picture with -o OUT.svg or -o OUT.png");
    if (option_value(call, "path") && option_value(call, "signals"))
        return usage_error(call, "--path and --signals make different pictures; give one of them");
    if (!log_options_check(call))
        return EXIT_USAGE;

    struct error error;
    struct plot_trace trace = {0};
    struct buffer script = {0};
    struct log_file log;
    bool ok =
        plot_columns_open(&trace, &log, call, &error) && plot_trace_read(&trace, &log, &error);
    enum plot_format format = strcasecmp(ending, ".svg") == 0 ? PLOT_SVG : PLOT_PNG;
    if (ok && option_value(call, "path"))
        ok = plot_path_script(&trace, format, option_value(call, "title"), &script) ||
             FAIL(&error, "%s: no row has a valid pose, so there is no path to draw",
                  csv_file_name(log.table));
    else if (ok)
        plot_script(&trace, format, option_value(call, "title"), &script);
    ok = ok && draw(&script, path, &error);
    buffer_free(&script);
    plot_trace_free(&trace);
    log_file_close(&log);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command plot_command = {
    .name = "plot",
    .operands = "TRACE.csv",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Draw a trace as stacked panels, through gnuplot",
    .details = "Signals with the same unit share a panel. By default a short list of columns is\n"
               "drawn whole; of a long one, force, position, velocity, an arm's joints, and any\n"
               "state, fault or warning that changes. - reads stdin.",
    .options =
        (const struct command_option[]){
            {"output", 'o', "FILE", "The picture to write, ending in .svg or .png"},
            {"signals", 's', "NAME,...", "Columns, or the start of their paths"},
            {"path", 0, "ARM", "Draw the path of this arm's tool instead, from three sides"},
            {"title", 't', "TEXT", "A title above the panels"},
            LOG_OPTIONS("NAME"),
            {0},
        },
    .run = run,
};
