#include "config/urdf.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/memory.h"
#include "config/urdf_document.h"
#include "schema/nearest.h"
#include "schema/units.h"

#define NONE (-1)
#define BLANKS " \t\n\r"
#define MOST_ENDS_NAMED 8
/* For "%.*s". */
#define EXCERPT(text) text_excerpt_length(text, 100), (text)

struct resolver {
    struct urdf_document document;
    struct tree_link {
        int joint, parent; /* that it hangs on, or NONE */
        bool has_child;
    } * tree;
    const char *key;
    long line;
    struct error *error;
};

#define FAIL_AT(resolver, at, ...) ((resolver)->line = (at), FAIL((resolver)->error, __VA_ARGS__))

static int link_named(const struct resolver *resolver, const char *name)
{
    for (int i = 0; i < resolver->document.link_count; i++)
        if (strcmp(resolver->document.links[i].text, name) == 0)
            return i;
    return NONE;
}

static bool is_unexpanded(const char *text)
{
    return strstr(text, "${") || strstr(text, "$(");
}

static bool find_link(struct resolver *resolver, const char *name, long line, int *link)
{
    *link = link_named(resolver, name);
    if (*link != NONE)
        return true;
    struct nearest nearest = nearest_to(name);
    for (int i = 0; i < resolver->document.link_count; i++)
        nearest_offer(&nearest, resolver->document.links[i].text);
    if (is_unexpanded(nearest.word) || (line && is_unexpanded(name)))
        return FAIL_AT(resolver, line, XACRO_ADVICE);
    return FAIL_AT(resolver, line, "there is no link '%.*s'; the nearest name is '%.*s'",
                   EXCERPT(name), EXCERPT(nearest.word));
}

static bool find_joined_link(struct resolver *resolver, const struct urdf_joint *joint,
                             enum urdf_field side, int *link)
{
    const struct urdf_text *name = &joint->fields[side];
    if (!name->text)
        return FAIL_AT(resolver, joint->line, "joint '%.*s' has no %s",
                       EXCERPT(joint->fields[URDF_NAME].text), urdf_field_words(side));
    return find_link(resolver, name->text, name->line, link);
}

static bool build_tree(struct resolver *resolver)
{
    const struct urdf_document *document = &resolver->document;
    if (document->link_count == 0)
        return FAIL(resolver->error, "it has no links");
    resolver->tree = allocate(document->link_count, sizeof *resolver->tree);
    for (int i = 0; i < document->link_count; i++)
        resolver->tree[i] = (struct tree_link){NONE, NONE, false};

    for (int i = 0; i < document->joint_count; i++) {
        const struct urdf_joint *joint = &document->joints[i];
        int parent, child;
        if (!find_joined_link(resolver, joint, URDF_PARENT, &parent) ||
            !find_joined_link(resolver, joint, URDF_CHILD, &child))
            return false;
        struct tree_link *link = &resolver->tree[child];
        if (link->joint != NONE)
            return FAIL_AT(
                resolver, joint->line, "link '%.*s' is already the child of the joint on line %ld",
                EXCERPT(document->links[child].text), document->joints[link->joint].line);
        for (int above = parent; above != NONE; above = resolver->tree[above].parent)
            if (above == child)
                return FAIL_AT(resolver, joint->line, "joint '%.*s' closes a loop of links",
                               EXCERPT(joint->fields[URDF_NAME].text));
        link->joint = i;
        link->parent = parent;
        resolver->tree[parent].has_child = true;
    }
    return true;
}

/* Leaves `values` alone if the field is absent or blank. */
static bool read_numbers(struct resolver *resolver, const struct urdf_joint *joint,
                         enum urdf_field which, int count, double largest, double *values)
{
    const struct urdf_text *field = &joint->fields[which];
    if (!field->text)
        return true;
    if (is_unexpanded(field->text))
        return FAIL_AT(resolver, field->line, "'%.*s': " XACRO_ADVICE, EXCERPT(field->text));

    char *copy = duplicate(field->text), *rest = copy;
    bool ok = true;
    int found = 0;
    for (char *word; ok && (word = strtok_r(rest, BLANKS, &rest)); found++) {
        double value = 0;
        ok = parse_number(word, &value, resolver->error) &&
             (fabs(value) <= largest ||
              FAIL(resolver->error, "%g is out of range; the limit is %g", value, largest));
        if (found < count)
            values[found] = value + 0.0; /* -0 and 0 are one value */
    }
    free(copy);
    if (ok && found && found != count)
        ok = FAIL(resolver->error, "it has %d numbers, and needs %d", found, count);
    if (!ok) {
        resolver->line = field->line;
        error_prefix(resolver->error, "joint '%.*s', %s: ", EXCERPT(joint->fields[URDF_NAME].text),
                     urdf_field_words(which));
    }
    return ok;
}

static bool read_vector(struct resolver *resolver, const struct urdf_joint *joint,
                        enum urdf_field which, struct numbers *vector)
{
    vector->count = 3;
    return read_numbers(resolver, joint, which, 3, 1000, vector->at);
}

/* 0, less, or a huge number is how files say that there is no limit. */
static double rate_limit(double value)
{
    return value > 0 && value <= LARGEST ? value : NAN;
}

static bool read_limits(struct resolver *resolver, const struct urdf_joint *joint,
                        struct chain_entry *entry)
{
    double values[4] = {0};
    for (int i = 0; i < 4; i++)
        if (!read_numbers(resolver, joint, URDF_LOWER + i, 1, INFINITY, &values[i]))
            return false;
    double lower = values[0], upper = values[1];
    entry->velocity = rate_limit(values[2]);
    entry->acceleration = rate_limit(values[3]);
    /* Exporters write two zeros where the designer gave no travel. */
    if (entry->type == JOINT_CONTINUOUS || (lower == 0 && upper == 0))
        return true;
    entry->lower = clamp(lower, -LARGEST, LARGEST);
    entry->upper = clamp(upper, -LARGEST, LARGEST);
    return entry->lower < entry->upper ||
           FAIL_AT(
               resolver, greater(joint->fields[URDF_LOWER].line, joint->fields[URDF_UPPER].line),
               "joint '%s' has no travel: lower is %g and upper is %g", entry->name, lower, upper);
}

static bool read_type(struct resolver *resolver, const struct urdf_joint *joint,
                      struct chain_entry *entry)
{
    const char *type = joint->fields[URDF_TYPE].text ? joint->fields[URDF_TYPE].text : "";
    for (entry->type = 0; joint_type_names[entry->type]; entry->type++)
        if (strcasecmp(type, joint_type_names[entry->type]) == 0)
            return true;
    if (is_unexpanded(type))
        return FAIL_AT(resolver, joint->line, XACRO_ADVICE);
    return FAIL_AT(resolver, joint->line,
                   "joint '%s' has the type '%.*s'; between base and flange it must be revolute, "
                   "continuous, prismatic or fixed",
                   entry->name, EXCERPT(type));
}

/* A configuration's text is printable ASCII, and this name is only for messages. */
static void copy_name(struct chain_entry *entry, const char *name)
{
    for (size_t i = 0; name[i] && i + 1 < sizeof entry->name; i++)
        entry->name[i] = name[i] >= ' ' && name[i] <= '~' ? name[i] : '?';
}

static bool read_entry(struct resolver *resolver, const struct urdf_joint *joint, bool reversed,
                       struct chain_entry *entry)
{
    const struct urdf_text *fields = joint->fields;
    entry->reversed = reversed;
    entry->lower = entry->upper = entry->velocity = entry->acceleration = NAN;
    copy_name(entry, fields[URDF_NAME].text);
    if (!read_type(resolver, joint, entry) ||
        !read_vector(resolver, joint, URDF_XYZ, &entry->origin.xyz) ||
        !read_vector(resolver, joint, URDF_RPY, &entry->origin.rpy))
        return false;
    if (fields[URDF_QUATERNION].text)
        return FAIL_AT(resolver, fields[URDF_QUATERNION].line,
                       "joint '%s' is turned by quat_xyzw, which is not read; write it as rpy",
                       entry->name);
    if (entry->type == JOINT_FIXED)
        return true;

    if (reversed) {
        resolver->key = "base";
        return FAIL_AT(resolver, joint->line,
                       "the way from base to flange goes backward through joint '%s', which moves; "
                       "base must be nearer to the root, so the two may be swapped",
                       entry->name);
    }
    if (fields[URDF_MIMIC].text)
        return FAIL_AT(resolver, fields[URDF_MIMIC].line,
                       "joint '%s' mimics another; between base and flange each joint must have a "
                       "drive of its own",
                       entry->name);
    entry->axis.at[0] = 1;
    if (!read_vector(resolver, joint, URDF_AXIS, &entry->axis))
        return false;
    if (vec3_length(numbers_vec3(&entry->axis, 0)) < 1e-6)
        return FAIL_AT(resolver, fields[URDF_AXIS].line, "joint '%s' moves, but its axis is zero",
                       entry->name);
    return read_limits(resolver, joint, entry);
}

static int depth_of(const struct resolver *resolver, int link)
{
    int depth = 0;
    while ((link = resolver->tree[link].parent) != NONE)
        depth++;
    return depth;
}

static int ancestor(const struct resolver *resolver, int link, int generations)
{
    while (generations-- > 0)
        link = resolver->tree[link].parent;
    return link;
}

/* Up from the base to the link that both hang on, then down to the flange. */
static bool read_way(struct resolver *resolver, int base, int flange, struct list *chain)
{
    int up = 0, down = 0, lead = depth_of(resolver, base) - depth_of(resolver, flange);
    *(lead > 0 ? &up : &down) = abs(lead);
    int left = ancestor(resolver, base, up), right = ancestor(resolver, flange, down);
    for (; left != right; up++, down++) {
        left = resolver->tree[left].parent;
        right = resolver->tree[right].parent;
    }
    const char *from = resolver->document.links[base].text;
    const char *to = resolver->document.links[flange].text;
    if (left == NONE)
        return FAIL(resolver->error, "no joints lead from '%.*s' to '%.*s'", EXCERPT(from),
                    EXCERPT(to));
    if (up + down > MAX_CHAIN_ENTRIES)
        return FAIL(resolver->error, "%d joints lead from '%.*s' to '%.*s'; the limit is %d",
                    up + down, EXCERPT(from), EXCERPT(to), MAX_CHAIN_ENTRIES);

    struct chain_entry *entries = allocate(up + down + 1, sizeof *entries);
    int moving = 0;
    *chain = (struct list){entries, up + down};
    resolver->key = "urdf";
    for (int i = 0; i < up + down; i++) {
        int link =
            i < up ? ancestor(resolver, base, i) : ancestor(resolver, flange, up + down - 1 - i);
        if (!read_entry(resolver, &resolver->document.joints[resolver->tree[link].joint], i < up,
                        &entries[i]))
            return false;
        moving += entries[i].type != JOINT_FIXED;
    }
    resolver->key = "flange";
    return (moving >= 1 && moving <= MAX_JOINTS) ||
           FAIL(resolver->error, "%d moving joints lead from '%.*s' to '%.*s'; an arm has 1 to %d",
                moving, EXCERPT(from), EXCERPT(to), MAX_JOINTS);
}

static bool ask_for_flange(struct resolver *resolver)
{
    struct buffer ends = {0};
    for (int i = 0, named = 0; i < resolver->document.link_count && named < MOST_ENDS_NAMED; i++)
        if (!resolver->tree[i].has_child)
            buffer_printf(&ends, "%s'%.*s'", named++ ? ", " : "",
                          EXCERPT(resolver->document.links[i].text));
    error_set(resolver->error, "flange must name the link that carries the tool, such as %s",
              buffer_text(&ends));
    buffer_free(&ends);
    return false;
}

static bool resolve(struct resolver *resolver, const struct arm_params *params, struct list *chain)
{
    int base, flange;
    if (!build_tree(resolver))
        return false;
    resolver->key = "base";
    if (params->base[0] && !find_link(resolver, params->base, 0, &base))
        return false;
    resolver->key = "flange";
    if (!params->flange[0])
        return ask_for_flange(resolver);
    if (!find_link(resolver, params->flange, 0, &flange))
        return false;
    if (!params->base[0])
        base = ancestor(resolver, flange, depth_of(resolver, flange));
    return read_way(resolver, base, flange, chain);
}

bool urdf_parse(const char *name, const char *bytes, size_t size, struct arm_params *params,
                const char **key, struct error *error)
{
    struct resolver resolver = {.key = "urdf", .error = error};
    struct list chain = {0};
    bool ok = urdf_document_parse(&resolver.document, bytes, size, &resolver.line, error) &&
              resolve(&resolver, params, &chain);
    urdf_document_free(&resolver.document);
    free(resolver.tree);
    free(ok ? params->chain.items : chain.items);
    if (ok)
        params->chain = chain;
    else if (resolver.line)
        error_prefix(error, "%s:%ld: ", name, resolver.line);
    else
        error_prefix(error, "%s: ", name);
    *key = resolver.key;
    return ok;
}

bool urdf_load(const char *path, struct arm_params *params, const char **key, struct error *error)
{
    struct buffer content = {0};
    *key = "urdf";
    bool ok = file_read(path, URDF_MAX_BYTES, &content, error) &&
              urdf_parse(path, buffer_text(&content), content.size, params, key, error);
    buffer_free(&content);
    return ok;
}
