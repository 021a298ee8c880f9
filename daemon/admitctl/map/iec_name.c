#include "admitctl/map/iec_name.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

#define STEM_LENGTH (IEC_NAME_LENGTH - strlen(IEC_ADDRESS_PREFIX))

/* Each of these words is cut to its first `kept` letters. */
static const struct abbreviation {
    const char *word;
    int kept;
} abbreviations[] = {{"acceleration", 3}, {"actuator", 3}, {"coefficient", 4}, {"connect", 4},
                     {"correction", 4},   {"external", 3}, {"forward", 1},     {"feed", 1},
                     {"measured", 4},     {"output", 3},   {"position", 3},    {"reference", 3},
                     {"velocity", 3}};

static const struct abbreviation *abbreviation_at(const char *text)
{
    for (int i = 0; i < COUNT_OF(abbreviations); i++) {
        size_t length = strlen(abbreviations[i].word);
        if (strncasecmp(text, abbreviations[i].word, length) == 0 && !islower(text[length]))
            return &abbreviations[i];
    }
    return NULL;
}

/* Appends letters and digits, and one underscore for each run of anything else. */
static void append_words(struct buffer *name, const char *text, bool abbreviates)
{
    for (bool starts_word = true; *text;) {
        const struct abbreviation *cut = abbreviates ? abbreviation_at(text) : NULL;
        bool is_kept = isascii(*text) && isalnum((unsigned char)*text);
        if (is_kept)
            buffer_printf(name, "%s%.*s", starts_word ? "_" : "", cut ? cut->kept : 1, text);
        starts_word = !is_kept;
        text += cut ? strlen(cut->word) : 1;
    }
}

/* As much of `name` as leaves room for `ending`. The language forbids a doubled underscore. */
static struct iec_name finish(struct buffer *name, size_t room, const char *ending)
{
    size_t kept = name->size < room - strlen(ending) ? name->size : room - strlen(ending);
    kept -= name->data[kept - 1] == '_';
    struct iec_name result = {""};
    memcpy(mempcpy(result.text, name->data, kept), ending, strlen(ending) + 1);
    buffer_free(name);
    return result;
}

enum brevity {
    IN_FULL,
    ABBREVIATED,
    UNIT_BY_NUMBER,
    BREVITY_COUNT,
};

static void spell(struct buffer *stem, const struct map_row *row, enum brevity brevity)
{
    buffer_clear(stem);
    if (row->field->address >= USER_REGISTERS_FIRST && row->field->address < USER_REGISTERS_END)
        append_words(stem, "user", false);

    struct signal_path path = row->name;
    char *signal = path.text;
    if (row->field->signal.unit != HEADER_UNIT) {
        const char *unit = strsep(&signal, "/");
        if (brevity == UNIT_BY_NUMBER)
            buffer_printf(stem, "_%s%d", row->kind_name, row->field->signal.unit);
        else
            append_words(stem, unit, false);
    }
    /* The admittance model's names are unique without it. */
    static const char model[] = "admittance/";
    signal += strncmp(signal, model, strlen(model)) == 0 ? strlen(model) : 0;
    append_words(stem, signal, brevity != IN_FULL);
}

static bool is_taken(const struct iec_name *taken, int count, const char *stem)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(taken[i].text, stem) == 0)
            return true;
    return false;
}

/*
 * The language ignores case, so distinct paths can collide. The later then ends in its address,
 * which no other can, as no signal's name is a number.
 */
struct iec_name iec_stem(const struct map_row *row, const struct iec_name *taken, int taken_count)
{
    struct buffer stem = {0};
    for (int brevity = IN_FULL; brevity < BREVITY_COUNT; brevity++) {
        spell(&stem, row, brevity);
        if (stem.size <= STEM_LENGTH)
            break;
    }
    char ending[16] = "";
    if (stem.size > STEM_LENGTH || is_taken(taken, taken_count, buffer_text(&stem)))
        snprintf(ending, sizeof ending, "_%d", row->field->address);
    return finish(&stem, STEM_LENGTH, ending);
}

struct iec_name iec_bit_name(const char *prefix, const char *signal)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s", prefix);
    append_words(&name, signal, name.size + 1 + strlen(signal) > IEC_NAME_LENGTH);
    return finish(&name, IEC_NAME_LENGTH, "");
}
