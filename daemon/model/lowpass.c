#include "model/lowpass.h"

const struct param lowpass_rows[] = {
    {ROW("enable", BOOL, struct lowpass_params, enable), .fallback = "true",
     .help = "False passes the input through"},
    {ROW("omega", NUMBER, struct lowpass_params, omega), .unit = "rad/s", .fallback = "50",
     NOT_NEGATIVE, .flags = ABOVE_MIN, .help = "The corner frequency"},
    {0},
};
