#include "admitctl/plot/script.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/encoding.h"
#include "engine/states.h"
#include "schema/warning.h"

/* In pixels. */
enum {
    WIDTH = PLOT_WIDTH,
    LEFT = 90,
    WIDE_LEFT = 190, /* for the names of warnings and faults */
    RIGHT = 28,
    TOP = 10,
    TITLE = 34,
    BOTTOM = 40,
    LINE = 19,
    CURVES = 160,
    BELOW_PANEL = 14,
    HEADING = 170,
    LETTER = 8,
    KEY_SAMPLE = 60,
};

/* Told apart with any kind of colour vision. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                      "#cc79a7", "#56b4e9", "#6b5b2e", "#444444"};

static const struct quantity {
    const char *unit, *name;
} quantities[] = {
    {"N", "Force"},
    {"m", "Position"},
    {"m/s", "Velocity"},
    {"m/s²", "Acceleration"},
    {"kg", "Mass"},
    {"N s/m", "Damping"},
    {"N/m", "Stiffness"},
    {"s", "Time"},
    {"N m", "Torque"},
    {"rad", "Angle"},
    {"rad/s", "Angular speed"},
    {"rad/s²", "Angular accel."},
};

struct panel {
    const struct plot_series *first;
    uint64_t members; /* bit per series */
    double low, high;
    int key_columns, key_height, height;
};

struct page {
    const struct plot_trace *trace;
    struct buffer *script;
    enum plot_format format;
    double start; /* where the time axis begins: 0 if the stamps have too many digits for it */
    int count, height;
    struct panel panels[PLOT_MAX_SERIES];
};

static const char *unit_of(const struct plot_series *series)
{
    return series->signal ? series->signal->row->unit : NULL;
}

static bool is_of_quaternion(const struct plot_series *series)
{
    return series->signal && fnmatch("*/q[xyzw]", series->signal->path, 0) == 0;
}

static bool share_a_panel(const struct plot_series *a, const struct plot_series *b)
{
    if (unit_of(a) && unit_of(b))
        return strcmp(unit_of(a), unit_of(b)) == 0;
    if (is_of_quaternion(a) && is_of_quaternion(b))
        return true;
    return a->signal && a->signal == b->signal && !plot_series_shows(a, SLOT(out.unit.warnings));
}

static bool is_stepped(const struct plot_series *series)
{
    return series->signal && series->signal->kind != SIGNAL_NUMBER;
}

static uint32_t warnings_shown(const struct plot_series *series)
{
    return series->whole.bits & (uint32_t)low_bits(WARNING_COUNT);
}

static bool is_worth_drawing(const struct plot_series *series)
{
    const struct plot_bucket *whole = &series->whole;
    if (!series->only_if_it_changes)
        return !series->is_text;
    return whole->lowest.value < whole->highest.value ||
           (plot_series_shows(series, SLOT(out.unit.warnings)) && whole->bits);
}

static void join_panel(struct page *page, int index)
{
    const struct plot_series *series = &page->trace->series[index];
    struct panel *panel = page->panels;
    while (panel < page->panels + page->count && !share_a_panel(panel->first, series))
        panel++;
    if (panel == page->panels + page->count)
        page->panels[page->count++] = (struct panel){series, .low = INFINITY, .high = -INFINITY};
    panel->members |= BIT(index);
    if (series->whole.filled) {
        panel->low = fmin(panel->low, series->whole.lowest.value);
        panel->high = fmax(panel->high, series->whole.highest.value);
    }
}

static void size_panel(const struct page *page, struct panel *panel)
{
    int longest = 0, lines = __builtin_popcountll(panel->members);
    FOR_EACH_BIT (s, panel->members)
        longest =
            (int)fmax(longest, text_excerpt_length(page->trace->series[s].name, LONGEST_LABEL));
    panel->key_columns =
        (int)fmax(1, (double)(WIDTH - WIDE_LEFT - HEADING) / (longest * LETTER + KEY_SAMPLE));
    panel->key_height = LINE * ((lines + panel->key_columns - 1) / panel->key_columns) + 8;

    if (panel->low > panel->high)
        panel->low = panel->high = 0;
    panel->height = CURVES;
    if (plot_series_shows(panel->first, SLOT(out.unit.warnings))) {
        panel->low = 0;
        panel->high = fmax(0, __builtin_popcount(warnings_shown(panel->first)) - 1);
    }
    if (is_stepped(panel->first))
        panel->height = (int)fmin(CURVES, LINE * (panel->high - panel->low + 1.5));
}

static void put_point(const struct page *page, double time, double value)
{
    buffer_printf(page->script, "%.12g %.12g\n", page->start + time, value + 0.0);
}

static void put_curve(const struct page *page, const struct plot_series *series)
{
    for (const struct plot_bucket *bucket = series->buckets;
         bucket < series->buckets + PLOT_BUCKETS; bucket++) {
        if (!bucket->filled)
            continue;
        bool rises = bucket->lowest.time < bucket->highest.time;
        struct plot_point points[] = {bucket->first, rises ? bucket->lowest : bucket->highest,
                                      rises ? bucket->highest : bucket->lowest, bucket->last};
        if (bucket->pause > series->longest_pause)
            buffer_printf(page->script, "\n");
        for (int i = 0; i < COUNT_OF(points); i++)
            if (i == 0 || points[i].time != points[i - 1].time ||
                points[i].value != points[i - 1].value)
                put_point(page, points[i].time, points[i].value);
    }
}

/* A lane for each warning, with a bar wherever it was raised. One tick still shows. */
static void put_lanes(const struct page *page, const struct plot_series *series)
{
    double least = page->trace->end / WIDTH;
    int lane = 0;
    FOR_EACH_BIT (bit, warnings_shown(series)) {
        const struct plot_bucket *begin = NULL, *end = NULL;
        for (int i = 0; i <= PLOT_BUCKETS; i++) {
            const struct plot_bucket *bucket = i < PLOT_BUCKETS ? &series->buckets[i] : NULL;
            if (bucket && !bucket->filled)
                continue;
            bool raised = bucket && bucket->bits & BIT(bit);
            if (begin && (!raised || bucket->pause > series->longest_pause)) {
                put_point(page, fmin(begin->first.time, end->last.time - least), lane);
                put_point(page, fmax(end->last.time, begin->first.time + least), lane);
                buffer_printf(page->script, "\n");
                begin = NULL;
            }
            if (raised) {
                begin = begin ? begin : bucket;
                end = bucket;
            }
        }
        lane++;
    }
}

static void put_names(struct buffer *script, const char *const *names, int count)
{
    buffer_printf(script, "set ytics (");
    for (int i = 0; i < count; i++)
        buffer_printf(script, "%s'%s' %d", i ? ", " : "", names[i], i);
    buffer_printf(script, ")\n");
}

static void put_scale(struct buffer *script, const struct panel *panel)
{
    double size = fmax(fabs(panel->low), fabs(panel->high)), span = panel->high - panel->low;
    /* Such as the torque of a pure force, which must not be blown up to look like a signal. */
    bool is_rounding = panel->first->signal && size < 1e-12;
    double room = is_rounding    ? 1
                  : span > 0     ? fmax(0.08 * span, fmax(1e-9 * size, 1e-30))
                  : size > 1e-30 ? 0.1 * size
                                 : 1;
    double step = plot_round_step(span + 2 * room);
    if (is_stepped(panel->first)) {
        room = fmax(room, 0.6);
        step = span < 6 ? 1 : step;
    }
    buffer_printf(script, "set yrange [%.17g:%.17g]\nset ytics %.17g\n", panel->low - room,
                  panel->high + room, step);

    if (plot_series_shows(panel->first, SLOT(out.unit.state))) {
        put_names(script, state_names, STATE_COUNT);
    } else if (plot_series_shows(panel->first, SLOT(out.unit.fault))) {
        put_names(script, fault_names, FAULT_COUNT);
    } else if (plot_series_shows(panel->first, SLOT(out.unit.warnings))) {
        const char *names[WARNING_COUNT] = {"none"};
        int count = 0;
        FOR_EACH_BIT (bit, warnings_shown(panel->first))
            names[count++] = warning_texts[bit].name;
        put_names(script, names, count ? count : 1);
    }
}

static void put_heading(const struct page *page, const struct plot_series *series)
{
    struct buffer *script = page->script;
    struct buffer heading = {0};
    for (int i = 0; unit_of(series) && i < COUNT_OF(quantities); i++)
        if (strcmp(quantities[i].unit, unit_of(series)) == 0)
            buffer_printf(&heading, "%s (%s)", quantities[i].name, quantities[i].unit);
    if (is_of_quaternion(series))
        buffer_printf(&heading, "Quaternion");
    if (!heading.size && series->signal) {
        buffer_printf(&heading, "%s", series->signal->row->name);
        heading.data[0] &= ~0x20;
    }
    buffer_printf(script, "set label 1 ");
    plot_put_text(script, page->format, heading.size ? heading.data : series->name);
    buffer_printf(script, " at graph 0, 1 offset 0, 0.8 font 'Sans Bold' textcolor '#222222'\n");
    buffer_free(&heading);
}

static void put_panel(const struct page *page, const struct panel *panel, int top)
{
    struct buffer *script = page->script;
    bool lanes = plot_series_shows(panel->first, SLOT(out.unit.warnings));
    FOR_EACH_BIT (s, panel->members) {
        /* A point far off the picture keeps gnuplot from refusing a series that has no others. */
        buffer_printf(script, "$series%d << END\n-1e200 0\n\n", (int)s);
        (lanes ? put_lanes : put_curve)(page, &page->trace->series[s]);
        buffer_printf(script, "END\n");
    }
    double upper = 1 - (double)(top + panel->key_height) / page->height;
    buffer_printf(script, "set tmargin at screen %f\nset bmargin at screen %f\n", upper,
                  upper - (double)panel->height / page->height);
    buffer_printf(script, "set key at graph %f, screen %f left top horizontal maxcols %d\n",
                  (double)HEADING / (WIDTH - WIDE_LEFT), 1 - (top + 6.0) / page->height,
                  panel->key_columns);
    put_scale(script, panel);
    put_heading(page, panel->first);

    int line = 0;
    FOR_EACH_BIT (s, panel->members) {
        const struct plot_series *series = &page->trace->series[s];
        buffer_printf(script, "%s $series%d with %s linewidth %g linecolor '%s' title ",
                      line ? "," : "plot", (int)s, is_stepped(series) && !lanes ? "steps" : "lines",
                      lanes  ? 7
                      : line ? 1.5
                             : 2.2,
                      colours[lanes ? 3 : line % COUNT_OF(colours)]);
        plot_put_text(script, page->format, series->signal ? series->name : "");
        line++;
    }
    buffer_printf(script, "\nunset label 2\n");
}

static void put_style(const struct page *page)
{
    int left = LEFT;
    for (int i = 0; i < page->count; i++)
        if (plot_series_shows(page->panels[i].first, SLOT(out.unit.warnings)) ||
            plot_series_shows(page->panels[i].first, SLOT(out.unit.fault)))
            left = WIDE_LEFT;
    double from = page->start, to = page->start + page->trace->end;
    plot_put_terminal(page->script, page->format, page->height);
    buffer_printf(page->script,
                  "set border 1 linecolor '#8a8f98'\n"
                  "set key Left reverse samplen 1.5 textcolor '#333333'\n"
                  "set format x ''\nset format y '%%.10g'\n"
                  "set lmargin at screen %f\nset rmargin at screen %f\n"
                  "set xrange [%.17g:%.17g]\nset multiplot\n",
                  (double)left / WIDTH, 1 - (double)RIGHT / WIDTH, from,
                  to > from ? to + (to - from) / WIDTH : from + 1);
}

static void put_time_axis(const struct page *page)
{
    buffer_printf(page->script, "set format x '%%.10g'\nset xlabel '%s",
                  page->trace->counts_rows ? "Row" : "Time (s)");
    if (page->start != page->trace->origin)
        buffer_printf(page->script, " since %.15g", page->trace->origin);
    buffer_printf(page->script, "' offset 0, 0.3 textcolor '#333333'\n");
}

void plot_script(const struct plot_trace *trace, enum plot_format format, const char *title,
                 struct buffer *script)
{
    int top = TOP + (title ? TITLE : 0);
    struct page page = {trace, script, format, .height = top + BOTTOM};
    if (fabs(trace->origin) <= 1e4 * trace->end)
        page.start = trace->origin;
    for (int s = 0; s < trace->count; s++)
        if (is_worth_drawing(&trace->series[s]))
            join_panel(&page, s);
    for (struct panel *panel = page.panels; panel < page.panels + page.count; panel++) {
        size_panel(&page, panel);
        page.height += panel->key_height + panel->height + BELOW_PANEL;
    }

    put_style(&page);
    if (title)
        plot_put_title(script, format, title, 1 - (TOP + TITLE / 2.5) / page.height);
    for (int i = 0; i < page.count; i++) {
        if (i == page.count - 1)
            put_time_axis(&page);
        put_panel(&page, &page.panels[i], top);
        top += page.panels[i].key_height + page.panels[i].height + BELOW_PANEL;
    }
    buffer_printf(script, "unset multiplot\n");
}
