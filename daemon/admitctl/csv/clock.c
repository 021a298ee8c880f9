#include "admitctl/csv/clock.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/macros.h"

static const struct {
    const char *format;
    bool has_date;
} forms[] = {
    {"%T", false},         {"%d/%d/%y %T", false}, {"%d/%d/%Y %T", false},  {"%Y-%m-%dT%T", true},
    {"%Y-%m-%d %T", true}, {"%Y/%m/%d %T", true},  {"%d.%m.%y %T", true},   {"%d.%m.%Y %T", true},
    {"%d-%b-%Y %T", true}, {"%Y/%m/%d/%T", true},  {"%Y%m%dT%H%M%S", true},
};

bool clock_parse(const char *cell, struct clock_reading *reading)
{
    struct tm parts;
    const char *rest = NULL;
    for (int i = 0; !rest && i < COUNT_OF(forms); i++) {
        parts = (struct tm){0};
        rest = strptime(cell, forms[i].format, &parts);
        *reading = (struct clock_reading){.has_date = forms[i].has_date};
    }
    if (!rest)
        return false;

    reading->has_fraction = (*rest == '.' || *rest == ',') && isdigit((unsigned char)rest[1]);
    long double place = 1;
    while (reading->has_fraction && isdigit((unsigned char)*++rest))
        reading->seconds += (*rest - '0') * (place /= 10);

    rest += strspn(rest, " ");
    if (!strcasecmp(rest, "AM") || !strcasecmp(rest, "PM"))
        parts.tm_hour = parts.tm_hour % 12 + (toupper((unsigned char)*rest) == 'P' ? 12 : 0);
    else if (*rest && strcasecmp(rest, "UTC") != 0 &&
             (!(rest = strptime(rest, "%z", &parts)) || *rest))
        return false;
    reading->seconds -= parts.tm_gmtoff;
    reading->seconds += reading->has_date ? timegm(&parts)
                                          : (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    return true;
}
