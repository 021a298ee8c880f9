#include "admitctl/matlab/simulink/import_model.h"

#include <ctype.h>

#include "admitctl/matlab/section.h"
#include "admitctl/matlab/simulink/mask.h"
#include "admitctl/matlab/words.h"

#define MAX_PATH_BYTES 2000
#define MAX_STEM 20

/* How well a block's path fits --block. Only those that fit best are imported. */
enum fit {
    NO_FIT,
    FITS_AT_END,
    FITS_WHOLE,
};

struct walk {
    const struct model_import *import;
    struct error *error;
    struct buffer path, wanted, choices;
    bool (*visit)(struct walk *walk, const struct model_node *block, struct mask *mask);
    int depth, commented_depth;
    long counts[FITS_WHOLE + 1], written;
    enum fit best;
    bool uses_variables;
};

static bool walk_system(struct walk *walk, const struct model_node *system, struct mask *outer);
static bool write_block(struct walk *walk, const struct model_node *block, struct mask *mask);

/* As Simulink writes a path: a slash within a name is doubled. */
static void extend_path(struct buffer *path, const char *name)
{
    struct buffer line = {0};
    append_one_line(&line, name);
    buffer_append(path, "/", path->size > 0);
    for (const char *at = line.data; *at; at++)
        buffer_append(path, *at == '/' ? "//" : at, *at == '/' ? 2 : 1);
    buffer_free(&line);
}

static void note_unread_sources(const struct walk *walk, const struct model_node *holder,
                                const char *owner)
{
    for (const struct model_node *node = holder->first; node; node = node->next)
        if (script_starts_with(node->key, MODEL_VARIABLE_SOURCES) &&
            (node->first || node->text.size) &&
            (walk->uses_variables || strstr(buffer_text(&node->text), "set_param")))
            buffer_printf(walk->import->notes,
                          "%s: %s's %s is not read; check whether it sets one of the values\n",
                          walk->import->name, owner,
                          node->key[0] == 'W' ? "ModelWorkspace" : node->key);
}

static bool walk_block(struct walk *walk, const struct model_node *block, struct mask *outer)
{
    size_t path_size = walk->path.size;
    bool is_commented = script_starts_with(model_value(block, "Commented"), "on through"), ok;
    const struct model_node *system = model_child(block, "System");
    extend_path(&walk->path, model_value(block, "Name"));
    walk->commented_depth += is_commented;
    if (walk->path.size > MAX_PATH_BYTES) {
        ok = FAIL(walk->error, "a block's path is longer than %d bytes", MAX_PATH_BYTES);
    } else if (system) {
        struct mask mask;
        mask_enter(&mask, block, walk->path.data, outer, walk->import->variables);
        ok = walk_system(walk, system, &mask);
        mask_leave(&mask);
    } else {
        ok = walk->visit(walk, block, outer);
    }
    if (walk->visit == write_block && !walk->commented_depth)
        note_unread_sources(walk, block, walk->path.data);
    walk->commented_depth -= is_commented;
    walk->path.data[walk->path.size = path_size] = '\0';
    return ok;
}

static bool walk_system(struct walk *walk, const struct model_node *system, struct mask *outer)
{
    if (++walk->depth > MODEL_MAX_DEPTH)
        return FAIL(walk->error, "it is nested more than %d deep", MODEL_MAX_DEPTH);
    bool ok = true;
    for (const struct model_node *node = (system->part ?: system)->first; ok && node;
         node = node->next)
        if (!strcmp(node->key, "Block"))
            ok = walk_block(walk, node, outer);
    walk->depth--;
    return ok;
}

static bool walk_model(struct walk *walk, const struct model_tree *tree)
{
    for (const struct model_node *node = tree->root.first; node; node = node->next) {
        const struct model_node *system =
            strcmp(node->key, "System") ? model_child(node, "System") : node;
        if (system && !node->is_referred_to && !walk_system(walk, system, NULL))
            return false;
    }
    return true;
}

static enum fit fit_of(const struct walk *walk, const struct model_node *block)
{
    const char *path = walk->path.data, *wanted = walk->wanted.data;
    if (block_kind_of(model_value(block, "SourceBlock")) != NONLINEAR_ACTUATOR)
        return NO_FIT;
    if (!wanted)
        return walk->commented_depth ? NO_FIT : FITS_WHOLE;
    if (!strcmp(path, wanted))
        return FITS_WHOLE;
    /* Simulink's own paths start with the model's name, which is that of its file. */
    const char *model = basename(walk->import->name);
    size_t stem = strcspn(model, ".");
    if (!strncmp(wanted, model, stem) && wanted[stem] == '/' && !strcmp(path, wanted + stem + 1))
        return FITS_WHOLE;
    if (walk->commented_depth || walk->wanted.size >= walk->path.size)
        return NO_FIT;
    const char *end = path + walk->path.size - walk->wanted.size;
    return end[-1] == '/' && !strcmp(end, wanted) ? FITS_AT_END : NO_FIT;
}

static void note(const struct walk *walk, const char *text)
{
    buffer_printf(walk->import->notes, "%s: %s: ", walk->import->name, walk->path.data);
    append_one_line(walk->import->notes, text);
    buffer_append(walk->import->notes, "\n", 1);
}

static bool count_block(struct walk *walk, const struct model_node *block, struct mask *mask)
{
    (void)mask;
    enum fit fit = fit_of(walk, block);
    walk->counts[fit]++;
    walk->best = fit > walk->best ? fit : walk->best;
    if (block_kind_of(model_value(block, "SourceBlock")) == LINEAR_ACTUATOR)
        note(walk, "it is passed over, as only the nonlinear actuator is imported");
    else if (walk->commented_depth && (fit || !walk->wanted.data))
        note(walk, fit ? "it is commented out" : "it is commented out, and so passed over");
    else if (walk->choices.size < sizeof walk->error->text / 2)
        buffer_printf(&walk->choices, "\n  %s", walk->path.data);
    return true;
}

static bool take_value(struct walk *walk, const struct model_node *block, struct mask *mask,
                       int index, double *value)
{
    const char *alias = actuator_rows[index].alias;
    const struct model_node *node =
        model_child(model_child(block, "InstanceData"), alias) ?: model_child(block, alias);
    const struct script_variable *promoted = mask_promoted(mask, walk->path.data, alias);
    struct error cause;
    bool known = true;
    if (promoted) {
        *value = promoted->value;
        known = !promoted->doubt || FAIL(&cause, "%s", promoted->doubt);
    } else if (node) {
        const char *expression = buffer_text(&node->text);
        walk->uses_variables |= !expression_evaluate(expression, NULL, value, &cause);
        known = workspace_evaluate(mask ? &mask->workspace : walk->import->variables, expression,
                                   value, &cause);
    } else {
        *value = block_default(index);
        error_set(&cause, "%s is not set, so it has the block's default, %g", alias, *value);
        if (*value != 0)
            note(walk, cause.text);
    }
    if (known && section_check_value(index, value, &cause))
        return true;
    error_prefix(&cause, "%s%s: ", alias, known ? "" : " cannot be worked out");
    note(walk, cause.text);
    return false;
}

/* The number makes it unique, and keeps it from being a word that YAML or the schema reserves. */
static void write_axis_name(struct walk *walk, const char *block_name)
{
    char stem[MAX_STEM + 2] = "";
    size_t size = 0;
    for (const unsigned char *at = (const unsigned char *)block_name; *at && size < MAX_STEM; at++)
        if (isalpha(*at) || (size && isdigit(*at)))
            stem[size++] = (char)tolower(*at);
        else if (size && stem[size - 1] != '_')
            stem[size++] = '_';
    buffer_printf(walk->import->yaml, "  - name: %s%s%ld\n", size ? stem : "actuator",
                  size && stem[size - 1] == '_' ? "" : "_", ++walk->written);
}

static bool write_block(struct walk *walk, const struct model_node *block, struct mask *mask)
{
    if (fit_of(walk, block) != walk->best)
        return true;
    if (mask && *mask->obstacle.text)
        return FAIL(walk->error, "%s: %s", walk->path.data, mask->obstacle.text);
    double values[BLOCK_VALUES];
    bool known = true, is_one_of_many = walk->counts[walk->best] > 1;
    for (int i = 0; i < BLOCK_VALUES; i++)
        known &= take_value(walk, block, mask, i, &values[i]);
    if (!known)
        return FAIL(walk->error,
                    "nothing is imported. Variables come from --set NAME=VALUE, or from a .m "
                    "script given after the model; a .mat file is not read%s",
                    is_one_of_many ? ". --block picks one actuator" : "");

    if (is_one_of_many)
        write_axis_name(walk, model_value(block, "Name"));
    buffer_printf(walk->import->yaml, "    # Simulink block: %s\n", walk->path.data);
    if (section_write(values, walk->import->yaml, walk->error))
        return true;
    error_prefix(walk->error, "%s: ", walk->path.data);
    return false;
}

static bool check_choice(const struct walk *walk)
{
    if (!walk->best && !walk->choices.size)
        return FAIL(walk->error, "it has no Nonlinear Second-Order Actuator in use. Libraries and "
                                 "models that it refers to are not opened: import those files");
    if (!walk->wanted.data || (walk->best && walk->counts[walk->best] == 1))
        return true;
    return FAIL(walk->error, "--block '%.100s' fits %s actuator; give one of these paths:%s",
                walk->wanted.data, walk->best ? "more than one" : "no",
                buffer_text(&walk->choices));
}

bool import_model(const struct model_import *import, const struct model_tree *tree,
                  struct error *error)
{
    struct walk walk = {.import = import, .error = error, .visit = count_block};
    if (import->block)
        append_one_line(&walk.wanted, import->block);
    bool done = walk_model(&walk, tree) && check_choice(&walk);
    walk.visit = write_block;
    done = done && walk_model(&walk, tree);
    for (const struct model_node *node = tree->root.first; node; node = node->next)
        note_unread_sources(&walk, node, "the model");
    if (!done)
        error_prefix(error, "%s: ", import->name);
    buffer_free(&walk.path);
    buffer_free(&walk.wanted);
    buffer_free(&walk.choices);
    return done;
}
