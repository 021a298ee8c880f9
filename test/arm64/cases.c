#include "arm64/cases.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/arm/kind.h"
#include "engine/axis/config.h"
#include "engine/axis/kind.h"

#define RETUNE_TICKS 100

static void prepare_axis(struct unit_config *unit, double period)
{
    axis_prepare((struct axis_config *)unit, period, RETUNE_TICKS * period);
}

static void prepare_arm(struct unit_config *unit, double period)
{
    arm_config_prepare((struct arm_config *)unit, period, RETUNE_TICKS * period);
}

/* In the order of config/kinds.c, which this build cannot link. */
static const struct shipped_kind {
    const struct unit_kind *kind;
    void (*prepare)(struct unit_config *unit, double period);
} kinds[] = {{&axis_kind, prepare_axis}, {&arm_kind, prepare_arm}};

/* One walk serves both ways, so that the two cannot disagree. */
struct stream {
    FILE *file;
    struct engine_config *read_into; /* NULL while writing */
    double period;
};

static void insist(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", otherwise);
    exit(EXIT_FAILURE);
}

static void ship(const struct stream *stream, void *bytes, size_t size)
{
    insist(size == 0 || (stream->read_into ? fread(bytes, size, 1, stream->file)
                                           : fwrite(bytes, size, 1, stream->file)) == 1,
           "the cases are cut short");
}

static void ship_items(const struct stream *stream, struct list *list, size_t size)
{
    uint64_t stated_size = size;
    ship(stream, &stated_size, sizeof stated_size);
    insist(stated_size == size, "the cases are from another build");
    if (stream->read_into)
        list->items = list->count ? allocate(list->count, size) : NULL;
    ship(stream, list->items, list->count * size);
}

static void ship_lists(const struct stream *stream, const struct param *rows, void *owner)
{
    for (const struct param *row = rows; row->key; row++) {
        if (row->type == PARAM_GROUP)
            ship_lists(stream, row->members, param_field(row, owner));
        if (row->type != PARAM_LIST)
            continue;
        struct list *list = param_field(row, owner);
        ship_items(stream, list, row->size);
        for (int i = 0; i < list->count; i++)
            ship_lists(stream, row->members, list_item(row, list, i));
    }
}

static void ship_unit(const struct stream *stream, const struct shipped_kind *shipped,
                      struct unit_config *own)
{
    ship_items(stream, &own->presets, preset_size(shipped->kind));
    for (int number = 0; number <= own->presets.count; number++) {
        struct unit_config *tuning = unit_tuning(own, number);
        ship_lists(stream, shipped->kind->list.members, tuning);
        if (!stream->read_into)
            continue;
        tuning->kind = own->kind;
        tuning->presets = own->presets;
        /* That arithmetic has to agree as well. */
        shipped->prepare(tuning, stream->period);
    }
}

static void ship_units(const struct stream *stream, const struct shipped_kind *shipped,
                       struct list *units)
{
    ship(stream, &units->count, sizeof units->count);
    ship_items(stream, units, shipped->kind->list.size);
    if (stream->read_into)
        engine_config_add(stream->read_into, shipped->kind, units->items, units->count);
    for (int i = 0; i < units->count; i++)
        ship_unit(stream, shipped, list_item(&shipped->kind->list, units, i));
}

void tuning_write(const struct engine_config *config, FILE *to)
{
    struct stream stream = {to, NULL, config->period};
    ship(&stream, &stream.period, sizeof stream.period);
    for (int i = 0; i < config->kind_count || i < COUNT_OF(kinds); i++) {
        struct unit_span span = config->kinds[i];
        insist(i < COUNT_OF(kinds) && span.kind == kinds[i].kind,
               "test/arm64/cases.c must list the same kinds as config/kinds.c");
        ship_units(&stream, &kinds[i],
                   &(struct list){span.count ? config->units[span.first] : NULL, span.count});
    }
}

bool tuning_read(struct engine_config *config, FILE *from)
{
    struct stream stream = {.file = from, .read_into = config};
    if (fread(&stream.period, sizeof stream.period, 1, from) != 1)
        return false;
    *config = (struct engine_config){.period = stream.period};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        ship_units(&stream, &kinds[i], &(struct list){0});
    return true;
}
