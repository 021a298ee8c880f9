#include "admitctl/check/advice.h"

#include <stdio.h>
#include <string.h>

const struct unit_words linear_words = {"kg", "N s/m", "N/m", "N", "m/s", "m"};
const struct unit_words rotary_words = {"kg m²", "N m s/rad", "N m/rad", "N m", "rad/s", "rad"};

void advise(const struct subject *subject, const char *section, const char *key, const char *format,
            ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_printf(&line, "/%s%s%s: warning: ", section, *section ? "/" : "", key);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);

    const struct unit_config *unit = subject->unit;
    fflush(stdout);
    if (!subject->preset) {
        buffer_printf(subject->said, "%s\n", line.data);
        fprintf(stderr, "%s: %s%s\n", subject->file, unit->name, line.data);
    } else if (!strstr(buffer_text(subject->said), line.data)) {
        fprintf(stderr, "%s: %s%s\n", subject->file, preset_path(unit, subject->preset).text,
                line.data);
    }
    buffer_free(&line);
}
