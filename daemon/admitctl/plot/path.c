#include "admitctl/plot/path.h"

#include <math.h>

/* In pixels. */
enum {
    SIDE = 270,
    LEFT = 66,
    STRIDE = 336,
    BELOW = 56,
    ABOVE = 36,
    TITLE = 34,
};

/* In m. A tool that stands gets a picture of this size, and not one of its rounding errors. */
#define LEAST_SPAN 1e-3

static const struct view {
    const char *name;
    int across, up;
} views[] = {{"From above", 0, 1}, {"From the side", 0, 2}, {"From the front", 1, 2}};

struct extent {
    double low[3], high[3];
    double first[3];
    bool has_points;
};

/* Before its start an arm's pose reads 0, which is no place that it has been. */
static bool has_pose(const struct plot_trace *trace, int bucket)
{
    bool has = true;
    for (int i = 0; i < PATH_VALID; i++)
        has &= trace->series[i].buckets[bucket].filled;
    return has &&
           (trace->count == PATH_VALID || !trace->series[PATH_VALID].buckets[bucket].filled ||
            trace->series[PATH_VALID].buckets[bucket].last.value != 0);
}

/* The last row of each bucket, since the coordinates' extremes are from different rows. */
static struct extent put_points(const struct plot_trace *trace, struct buffer *script)
{
    struct extent extent = {.low = {INFINITY, INFINITY, INFINITY},
                            .high = {-INFINITY, -INFINITY, -INFINITY}};
    buffer_printf(script, "$path << END\n");
    for (int bucket = 0; bucket < PLOT_BUCKETS; bucket++) {
        const struct plot_bucket *x = &trace->series[0].buckets[bucket];
        bool is_drawn = has_pose(trace, bucket);
        if (extent.has_points && x->filled &&
            (!is_drawn || x->pause > trace->series[0].longest_pause))
            buffer_printf(script, "\n");
        if (!is_drawn)
            continue;
        for (int i = 0; i < 3; i++) {
            double value = trace->series[i].buckets[bucket].last.value;
            extent.low[i] = fmin(extent.low[i], value);
            extent.high[i] = fmax(extent.high[i], value);
            extent.first[i] = extent.has_points ? extent.first[i] : value;
            buffer_printf(script, "%.12g ", value + 0.0);
        }
        buffer_printf(script, "%.12g\n", x->last.time);
        extent.has_points = true;
    }
    buffer_printf(script, "END\n");
    return extent;
}

static void put_axis(struct buffer *script, char side, const struct extent *extent, int coordinate)
{
    double span = LEAST_SPAN;
    for (int i = 0; i < 3; i++)
        span = fmax(span, fmax(extent->high[i] - extent->low[i], 1e-9 * fabs(extent->high[i])));
    double middle = (extent->low[coordinate] + extent->high[coordinate]) / 2;
    buffer_printf(script,
                  "set %crange [%.17g:%.17g]\nset %ctics %.17g\n"
                  "set %clabel '%c (m)' offset %s textcolor '#333333'\n",
                  side, middle - 0.56 * span, middle + 0.56 * span, side, plot_round_step(span),
                  side, "xyz"[coordinate], side == 'x' ? "0, 0.3" : "1.5, 0");
}

bool plot_path_script(const struct plot_trace *trace, enum plot_format format, const char *title,
                      struct buffer *script)
{
    double height = BELOW + SIDE + ABOVE + (title ? TITLE : 0);
    struct extent extent = put_points(trace, script);
    plot_put_terminal(script, format, (int)height);
    buffer_printf(script,
                  "set border 15 linecolor '#8a8f98'\nunset key\nunset colorbox\n"
                  "set palette defined (0 '#e69f00', 1 '#009e73', 2 '#0b3c78')\n"
                  "set cbrange [0:%.17g]\nset cblabel '%s' textcolor '#333333'\n"
                  "set bmargin at screen %f\nset tmargin at screen %f\nset multiplot\n",
                  trace->end > 0 ? trace->end : 1, trace->counts_rows ? "Row" : "Time (s)",
                  BELOW / height, (BELOW + SIDE) / height);
    if (title)
        plot_put_title(script, format, title, 1 - TITLE / 1.5 / height);
    for (int i = 0; i < COUNT_OF(views); i++) {
        const struct view *view = &views[i];
        double left = LEFT + i * STRIDE;
        put_axis(script, 'x', &extent, view->across);
        put_axis(script, 'y', &extent, view->up);
        if (i == COUNT_OF(views) - 1)
            buffer_printf(script, "set colorbox user origin %f, %f size 0.01, %f noborder\n",
                          (left + SIDE + 14) / PLOT_WIDTH, BELOW / height, SIDE / height);
        buffer_printf(
            script,
            "set lmargin at screen %f\nset rmargin at screen %f\n"
            "set label 1 '%s' at graph 0, 1 offset 0, 0.8 font 'Sans Bold' "
            "textcolor '#222222'\n"
            "set label 3 'start' at %.12g, %.12g offset 0.5, 0.6 point pointtype 7 front\n"
            "plot $path using %d:%d:4 with lines linewidth 2.2 linecolor palette\n"
            "unset label 2\n",
            left / PLOT_WIDTH, (left + SIDE) / PLOT_WIDTH, view->name, extent.first[view->across],
            extent.first[view->up], view->across + 1, view->up + 1);
    }
    buffer_printf(script, "unset multiplot\n");
    return extent.has_points;
}
