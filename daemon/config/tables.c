#include "config/tables.h"

#include <stdio.h>

#include "config/paths.h"

/* Closer points would make a slope that overflows. */
#define CLOSEST_POINTS 1e-12

struct table_check {
    struct loader *loader;
    bool ok;
};

static bool check_table_shape(struct loader *loader, const char *path,
                              const struct table_params *table)
{
    int length = table_length(table), x_count = table->x.count, y_count = table->y.count;
    if (length > y_count)
        return REFUSE(loader, path, "numPoints", "it is %d, but y has %d points", length, y_count);
    if (table->point_count == UNSET ? x_count != y_count && (x_count || y_count > 1)
                                    : x_count < length && length > 1)
        return REFUSE(loader, path, y_count ? "y" : "x",
                      "x has %d points and y has %d; each x needs its y", x_count, y_count);

    for (int i = 1; i < length; i++)
        if (!(table->x.at[i] - table->x.at[i - 1] >= CLOSEST_POINTS))
            return REFUSE(
                loader, path, "x",
                "unsorted: point %d (%g) is not above point %d (%g); x must rise strictly", i + 1,
                table->x.at[i], i, table->x.at[i - 1]);
    if (table->symmetric && length > 1 && table->x.at[0] < 0)
        loader_warn(loader, path, "x",
                    "the table is symmetric, so its negative side is never used; to use it, add "
                    "symmetric: false");
    return true;
}

static void check_if_table(const struct visit *visit, void *context)
{
    struct table_check *check = context;
    if (check->ok && (visit->param->flags & TABLE))
        check->ok = check_table_shape(check->loader, visit->path, visit->field);
}

bool check_table_shapes(struct loader *loader, const struct unit_config *unit)
{
    struct table_check check = {loader, true};
    param_walk(&unit->kind->list, unit, unit->name, check_if_table, &check);
    return check.ok;
}

struct table_search {
    const struct table_params *table;
    char path[FULL_PATH_SIZE];
};

static void note_path(const struct visit *visit, void *context)
{
    struct table_search *search = context;
    if (visit->field == search->table && (visit->param->flags & TABLE))
        snprintf(search->path, sizeof search->path, "%s", visit->path);
}

bool link_table(struct loader *loader, struct unit_config *unit, const struct table_params *table,
                struct signal_ref *signal)
{
    if (config_find_signal(loader->config, table->input, signal, loader->error)) {
        unit->plan.needs |= BIT(signal->unit);
        return true;
    }
    struct table_search search = {.table = table};
    param_walk(&unit->kind->list, unit, unit->name, note_path, &search);
    return REFUSE_AS_TOLD(loader, search.path, "input");
}
