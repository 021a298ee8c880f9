#include "admitctl/check/advice.h"

#include <stdio.h>

void advise(const struct subject *subject, const char *section, const char *key, const char *format,
            ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s: %s/%s/%s: warning: ", subject->file, subject->axis->unit.name, section,
            key);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
