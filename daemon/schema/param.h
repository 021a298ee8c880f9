/*
 * A parameter's one declaration. YAML, validation, get and set, dump and the reference tables all
 * work from these rows. A list of rows ends with {0}.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With the C type that the row's offset points at. */
enum param_type {
    PARAM_NUMBER,   /* double; NaN while unset */
    PARAM_DURATION, /* double, in seconds; NaN while unset */
    PARAM_INTEGER,  /* int; UNSET while unset */
    PARAM_BOOL,     /* bool */
    PARAM_CHOICE,   /* int, an index into `choices`; UNSET while unset */
    PARAM_TEXT,     /* char[size]; empty while unset */
    PARAM_NUMBERS,  /* struct numbers */
    PARAM_TEXTS,    /* struct texts */
    PARAM_GROUP,    /* a struct that `members` describes */
    PARAM_LIST,     /* struct list of such structs, each `size` bytes, at most `max` of them */
};

enum param_flag {
    REQUIRED = 1 << 0,
    RESTART = 1 << 1,     /* cannot change while the daemon runs; members inherit this */
    ABOVE_MIN = 1 << 2,   /* `min` itself is out of range */
    BELOW_MAX = 1 << 3,   /* `max` itself is out of range */
    UNBOUNDED = 1 << 4,   /* .inf or -.inf may stand for "no limit" */
    ARITHMETIC = 1 << 5,  /* may be written as in 20*pi/180 */
    OPTIONAL = 1 << 6,    /* a group that exists only if written; its struct starts with a bool */
    TABLE = 1 << 7,       /* a struct table_params; a bare number is a one-point table */
    IDENTIFIER = 1 << 8,  /* text of letters, digits, _ and - */
    NAMED_ITEMS = 1 << 9, /* list items start with their name, which stands in paths */
    ROOT_ITEMS = 1 << 10, /* ... and the list's own key does not: x/..., not axes/x/... */
    IN_PRESETS = 1 << 11, /* a unit's key that its presets may override, but for RESTART members */
    PRESET_ITEMS = 1 << 12, /* list items are each a struct preset */
};

#define UNSET (-1)
#define NAME_SIZE 32
#define PATH_SIZE 96
#define MAX_POINTS 64
#define MAX_TEXTS 64
/* No number that a user or a client gives may be larger. */
#define LARGEST 1e9

struct numbers {
    int count;
    double at[MAX_POINTS];
};

struct texts {
    int count;
    char at[MAX_TEXTS][64];
};

struct list {
    void *items;
    int count;
};

#define MAX_OVERRIDES 256

/* A copy of the struct that holds the list, with some of its values and lists overridden. */
struct preset {
    char name[NAME_SIZE];
    int override_count;
    struct override {
        uint32_t offset, size; /* in bytes, from `name` */
    } overrides[MAX_OVERRIDES];
    max_align_t tuning[]; /* the copy; it owns only the lists that it overrides */
};

/* Gives one member of a group another default than its row has. */
struct member_default {
    const char *key, *value;
};

struct param {
    const char *key;
    enum param_type type;
    unsigned flags;
    size_t offset;
    const char *help;
    const char *unit;
    const char *fallback; /* the default, as a user would write it; NULL leaves it unset */
    double min, max;
    const char *alias;          /* another key that is accepted */
    const char *const *choices; /* ends with NULL */
    const struct param *members;
    size_t size;
    struct member_default member_default;
};

/* The start of a row: ROW("key", NUMBER, struct thing, member), then its named fields. */
#define ROW(name, kind, owner, member)                                                             \
    .key = (name), .type = PARAM_##kind, .offset = offsetof(owner, member)
#define TEXT_ROW(name, owner, member)                                                              \
    ROW(name, TEXT, owner, member), .size = sizeof(((owner *)0)->member)
#define RANGE(low, high) .min = (low), .max = (high)
#define ANY_VALUE RANGE(-LARGEST, LARGEST)
#define NOT_NEGATIVE RANGE(0, LARGEST)

static inline bool param_is_leaf(const struct param *param)
{
    return param->type != PARAM_GROUP && param->type != PARAM_LIST;
}

static inline void *param_field(const struct param *param, const void *owner)
{
    return (char *)owner + param->offset;
}

static inline void *list_item(const struct param *param, const struct list *list, int index)
{
    return (char *)list->items + param->size * (size_t)index;
}

/* For a value or a list in the preset; -1 if it is inherited. */
int preset_override_index(const struct preset *preset, const void *field);

/* `preset` is NULL for a field that lies in none. */
static inline bool is_inherited(const struct preset *preset, const void *field)
{
    return preset && preset_override_index(preset, field) < 0;
}

/* An item of this list as a preset, or NULL if it is none. */
static inline struct preset *preset_of_item(const struct param *list, const void *item)
{
    return list->flags & PRESET_ITEMS ? (struct preset *)item : NULL;
}

/* By key or alias; NULL if there is none. */
const struct param *param_find(const struct param *rows, const char *key);

/* A member's default within its group, which may be NULL. */
const char *param_fallback(const struct param *group, const struct param *member);

/* Frees the lists inside a group's struct. */
void param_free_lists(const struct param *group, void *members);
