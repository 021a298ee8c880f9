#include <curses.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "admitctl/command.h"
#include "admitctl/status_view.h"

#define REFRESH_MS 100

struct screen {
    int first_row; /* how far it is scrolled */
    int rows;      /* laid out so far, shown or not */
};

/* Wraps, as a fault's explanation is the last thing to cut off. */
static void draw_line(enum tone tone, const char *line, void *context)
{
    struct screen *screen = context;
    int length = (int)strlen(line), width = COLS > 0 ? COLS : 1;
    attrset(tone == TONE_HEADING ? A_BOLD : COLOR_PAIR(tone));
    for (int at = 0; at == 0 || at < length; at += width) {
        int row = screen->rows++ - screen->first_row;
        if (row >= 0 && row < LINES - 1)
            mvaddnstr(row, 0, line + at, width);
    }
}

static void draw(struct screen *screen, const char *runtime_dir)
{
    struct error error;
    json_t *status = status_fetch(runtime_dir, &error);
    erase();
    screen->rows = 0;
    if (status)
        status_lay_out(status, draw_line, screen);
    else
        draw_line(TONE_FAULT, error.text, screen);
    json_decref(status);
    attrset(A_REVERSE);
    mvaddnstr(LINES - 1, 0, screen->rows < LINES ? " q quits " : " q quits, arrows scroll ", COLS);
    refresh();
}

static void scroll_by_key(struct screen *screen, int key)
{
    int page = LINES - 1, last = screen->rows - page;
    int row = screen->first_row + (key == KEY_DOWN) - (key == KEY_UP) +
              page * ((key == KEY_NPAGE) - (key == KEY_PPAGE));
    row = row < last ? row : last;
    screen->first_row = row > 0 ? row : 0;
}

static void set_up_terminal(void)
{
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    timeout(REFRESH_MS);
    if (has_colors() && start_color() == OK && use_default_colors() == OK) {
        init_pair(TONE_GOOD, COLOR_GREEN, -1);
        init_pair(TONE_WARNING, COLOR_YELLOW, -1);
        init_pair(TONE_FAULT, COLOR_RED, -1);
    }
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    json_t *status = status_fetch(call->runtime_dir, &error);
    if (!status)
        return refuse(&error);
    json_decref(status);

    setlocale(LC_CTYPE, "");
    SCREEN *terminal =
        isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? newterm(NULL, stdout, stdin) : NULL;
    if (!terminal) {
        error_set(&error, "top needs a terminal that TERM describes; in a script, use status");
        return refuse(&error);
    }
    set_up_terminal();
    struct screen screen = {0};
    for (int key = 0; key != 'q' && isatty(STDIN_FILENO); key = getch()) {
        scroll_by_key(&screen, key);
        draw(&screen, call->runtime_dir);
    }
    endwin();
    delscreen(terminal);
    return EXIT_DONE;
}

const struct command top_command = {
    .name = "top",
    .operands = "",
    .summary = "Show the status live",
    .run = run,
};
