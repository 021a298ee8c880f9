/* The parts of a gnuplot script that every picture has. */
#pragma once

#include "base/buffer.h"

#define PLOT_WIDTH 1100 /* in pixels */
#define LONGEST_LABEL 80

enum plot_format {
    PLOT_SVG,
    PLOT_PNG,
};

/* As a quoted string. No text from outside can be taken for a command. */
void plot_put_text(struct buffer *script, enum plot_format format, const char *text);

void plot_put_terminal(struct buffer *script, enum plot_format format, int height);

/* As label 2, `level` of the way up the picture. */
void plot_put_title(struct buffer *script, enum plot_format format, const char *title,
                    double level);

/* 1, 2 or 5 times a power of ten, for about four steps between tics. */
double plot_round_step(double span);
