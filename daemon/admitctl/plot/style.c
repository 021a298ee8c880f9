#include "admitctl/plot/style.h"

#include <math.h>
#include <string.h>

#include "base/encoding.h"

/* The first line in UTF-8, whatever the terminal's encoding was, and with no control bytes. */
static void clean_label(const char *text, struct buffer *label)
{
    /* The blanks keep the first bytes from being taken for the mark of a kind of file. */
    struct buffer raw = {0};
    buffer_printf(&raw, "  %.*s", (int)strcspn(text, "\n"), text);
    for (char *at = raw.data; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    struct error ignored;
    text_to_utf8(raw.data, raw.size, label, &ignored);
    buffer_consume(label, 2);
    buffer_free(&raw);
    /* XML forbids U+FFFE and U+FFFF; this makes them U+FFFD. */
    for (char *at = label->data; (at = strstr(at, "\xef\xbf")); at += 2)
        if ((unsigned char)at[2] > 0xbd)
            at[2] = '\xbd';
}

/* Every byte as an octal escape, so that gnuplot sees no quote, backquote, macro or line end. */
void plot_put_text(struct buffer *script, enum plot_format format, const char *text)
{
    struct buffer label = {0};
    clean_label(text, &label);
    const char *start = label.data, *end = start + text_excerpt_length(start, LONGEST_LABEL);
    buffer_printf(script, "\"");
    for (const char *at = start; at < end; at++) {
        /* gnuplot escapes neither "]]>" nor "&#x", which lets us do it. */
        bool breaks_xml = !strncmp(at, "&#x", 3) || (*at == '>' && at > start && at[-1] == ']');
        buffer_printf(script, format == PLOT_SVG && breaks_xml ? "&#x%x;" : "\\%03o",
                      (unsigned char)*at);
    }
    buffer_printf(script, "\"");
    buffer_free(&label);
}

void plot_put_terminal(struct buffer *script, enum plot_format format, int height)
{
    buffer_printf(script,
                  "set encoding utf8\n"
                  "set terminal %s size %d, %d noenhanced rounded background '#ffffff'\n"
                  "set grid xtics ytics linetype 1 linecolor '#e6e8eb'\n"
                  "set tics scale 0 nomirror textcolor '#555b63'\n",
                  format == PLOT_SVG ? "svg font 'Sans,13'" : "pngcairo font 'Sans,10'", PLOT_WIDTH,
                  height);
}

void plot_put_title(struct buffer *script, enum plot_format format, const char *title, double level)
{
    buffer_printf(script, "set label 2 ");
    plot_put_text(script, format, title);
    buffer_printf(script, " at screen 0.5, %f center font 'Sans Bold,%d'\n", level,
                  format == PLOT_SVG ? 17 : 13);
}

double plot_round_step(double span)
{
    double power = pow(10, floor(log10(span / 4))), digit = span / 4 / power;
    return power * (digit < 1.5 ? 1 : digit < 3.5 ? 2 : digit < 7.5 ? 5 : 10);
}
