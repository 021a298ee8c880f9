#include "admitctl/matlab/simulink/tree.h"

#include <search.h>
#include <stdlib.h>

#include "admitctl/matlab/section.h"
#include "admitctl/matlab/words.h"
#include "base/memory.h"

#define SECTIONS                                                                                   \
    "Block System InstanceData Model Library Subsystem Mask MaskParameter Object Array "           \
    "TypeOptions ModelWorkspace"
#define VALUES                                                                                     \
    "Name SourceBlock Commented Ref Part ClassName Type Value Evaluate Option Cell "               \
    "Initialization MaskInitialization MaskVariables MaskValueString "                             \
    "MaskStyleString " MODEL_VARIABLE_SOURCES

bool model_open(struct model_tree *tree, const char *key, struct error *error)
{
    struct model_node *parent = tree->open ?: &tree->root;
    if (++tree->depth > MODEL_MAX_DEPTH)
        return FAIL(error, "it is nested more than %d deep", MODEL_MAX_DEPTH);
    if (tree->ignored_depth || *script_read_name(key).end ||
        (!script_starts_with(key, SECTIONS " " VALUES) && block_value_named(key) < 0)) {
        tree->ignored_depth++;
        return true;
    }
    struct model_node *node = allocate(1, sizeof *node);
    *node = (struct model_node){.key = duplicate(key), .parent = parent, .previous = parent->last};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    tree->open = parent->last = node;
    tree->has_system |= !strcmp(key, "System");
    return true;
}

void model_append(struct model_tree *tree, const char *text, size_t size)
{
    if (!tree->ignored_depth && tree->open && !script_starts_with(tree->open->key, SECTIONS))
        buffer_append(&tree->open->text, text, size);
}

static void free_last_child(struct model_node *parent)
{
    struct model_node *node = parent->last;
    while (node->last)
        free_last_child(node);
    parent->last = node->previous;
    *(parent->last ? &parent->last->next : &parent->first) = NULL;
    free(node->key);
    buffer_free(&node->text);
    free(node);
}

static bool matters(const struct model_node *node)
{
    if (!strcmp(node->key, "Block"))
        return model_child(node, "System") || block_kind_of(model_value(node, "SourceBlock"));
    if (!strcmp(node->key, "System"))
        return model_child(node, "Block") || model_child(node, "Ref") || model_child(node, "Part");
    return node->first || !script_starts_with(node->key, SECTIONS);
}

void model_close(struct model_tree *tree)
{
    struct model_node *node = tree->open;
    tree->depth--;
    if (tree->ignored_depth) {
        tree->ignored_depth--;
        return;
    }
    tree->open = node->parent == &tree->root ? NULL : node->parent;
    if (!matters(node))
        free_last_child(node->parent);
}

void model_free(struct model_tree *tree)
{
    while (tree->root.last)
        free_last_child(&tree->root);
}

const struct model_node *model_child(const struct model_node *node, const char *key)
{
    const struct model_node *child = node ? node->last : NULL;
    while (child && strcmp(child->key, key) != 0)
        child = child->previous;
    return child;
}

const char *model_value(const struct model_node *node, const char *key)
{
    const struct model_node *child = model_child(node, key);
    return child ? buffer_text(&child->text) : "";
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(buffer_text(&((const struct model_node *)a)->text),
                  buffer_text(&((const struct model_node *)b)->text));
}

/* A part that is used only once cannot lead back to itself. */
static bool link_below(struct model_node *node, void *const *parts, struct error *error)
{
    if (!strcmp(node->key, "Ref") && !strcmp(node->parent->key, "System")) {
        struct model_node **name = tfind(node, parts, compare_texts);
        if (!name || (*name)->parent->is_referred_to)
            return FAIL(error, "it is damaged: the part %.60s is %s", buffer_text(&node->text),
                        name ? "used twice" : "missing");
        node->parent->part = (*name)->parent;
        node->parent->part->is_referred_to = true;
    }
    for (struct model_node *child = node->first; child; child = child->next)
        if (!link_below(child, parts, error))
            return false;
    return true;
}

static void keep(void *node)
{
    (void)node;
}

bool model_link(struct model_tree *tree, struct error *error)
{
    if (!tree->has_system)
        return FAIL(error, "it holds no Simulink model");
    void *parts = NULL;
    for (struct model_node *node = tree->root.first; node; node = node->next)
        if (model_child(node, "Part") && !tsearch(model_child(node, "Part"), &parts, compare_texts))
            abort(); /* out of memory, as in allocate */
    bool linked = true;
    for (struct model_node *node = tree->root.first; node && linked; node = node->next)
        linked = link_below(node, &parts, error);
    tdestroy(parts, keep);
    return linked;
}
