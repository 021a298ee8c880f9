#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct number_text number_format(double value)
{
    struct number_text result = {"nan"};
    for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (strtod(result.text, NULL) == value)
            break;
    }
    return result;
}
