#include "admitctl/matlab/section.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "schema/value.h"

enum block_kind block_kind_of(const char *source)
{
    /* The blanks in a block's name may be line breaks. */
    char letters[128];
    size_t count = 0;
    for (; *source && count < sizeof letters - 1; source++)
        if (isalpha((unsigned char)*source))
            letters[count++] = tolower((unsigned char)*source);
    letters[count] = '\0';
    if (!strstr(letters, "secondorder") || !strstr(letters, "actuator") ||
        !strstr(letters, "linear"))
        return OTHER_BLOCK;
    if (!strstr(letters, "nonlinear"))
        return LINEAR_ACTUATOR;
    return strncmp(letters, "aerolib", 7) ? OTHER_BLOCK : NONLINEAR_ACTUATOR;
}

int block_value_named(const char *name)
{
    for (int i = 0; i < BLOCK_VALUES; i++)
        if (!strcasecmp(name, actuator_rows[i].alias))
            return i;
    return -1;
}

double yaml_default(int index)
{
    return strtod(actuator_rows[index].fallback ?: "0", NULL);
}

double block_default(int index)
{
    if (index == block_value_named("wn_fin"))
        return 150;
    return index == block_value_named("z_fin") ? 0.7 : yaml_default(index);
}

bool section_check_value(int index, double *value, struct error *error)
{
    return value_parse(&actuator_rows[index], number_format(*value).text, value, error);
}

static double in_force(const double values[BLOCK_VALUES], const char *name)
{
    int index = block_value_named(name);
    return isnan(values[index]) ? yaml_default(index) : values[index];
}

bool section_write(const double values[BLOCK_VALUES], struct buffer *yaml, struct error *error)
{
    double low = in_force(values, "fin_min"), high = in_force(values, "fin_max");
    if (low >= high)
        return FAIL(error, "fin_min (%g) must be below fin_max (%g)", low, high);
    /* Indented to stand under "  - name: x". */
    buffer_printf(yaml, "    actuator:\n");
    for (int i = 0; i < BLOCK_VALUES; i++) {
        if (isnan(values[i]))
            continue;
        buffer_printf(yaml, "      %s: ", actuator_rows[i].key);
        value_format(&actuator_rows[i], &values[i], yaml);
        buffer_printf(yaml, "  # %s\n", actuator_rows[i].alias);
    }
    buffer_printf(
        yaml, "      # substeps and samplingTime do not cross: Simulink's block has neither.\n");
    return true;
}
