#include "admitctl/matlab/blocks.h"

#include <search.h>
#include <stdlib.h>

#include "admitctl/matlab/text.h"
#include "admitctl/matlab/words.h"
#include "base/memory.h"
#include "base/number.h"

#define SETTERS "add_block set_param"
#define NOT_UNDERSTOOD "this call is not fully understood, and may set it"

struct context {
    struct script_blocks *blocks;
    struct script_workspace *workspace;
    const char *condition;
    long line, return_line;
};

static void set(struct block_setting *setting, long line, bool is_doubt, const char *text)
{
    if (setting->is_doubt)
        return;
    free(setting->text);
    *setting = (struct block_setting){line, is_doubt, duplicate(text)};
}

void script_blocks_doubt(struct script_blocks *blocks, const char *reason, long line, bool for_good)
{
    if (for_good || blocks->setting_line)
        set(&blocks->doubt, line, true, reason);
}

static void doubt_all(const struct context *context)
{
    context->blocks->setting_line = context->blocks->setting_line ?: context->line;
    script_blocks_doubt(context->blocks, NOT_UNDERSTOOD, context->line, true);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct script_block *)a)->path, ((const struct script_block *)b)->path);
}

static void free_block(void *memory)
{
    struct script_block *block = memory;
    for (int i = 0; i < BLOCK_VALUES; i++)
        free(block->settings[i].text);
    free(block->path);
    free(block);
}

void script_blocks_free(struct script_blocks *blocks)
{
    tdestroy(blocks->by_path, free_block);
    free(blocks->doubt.text);
}

static struct script_block *block_at(const struct context *context, const char *path)
{
    struct script_blocks *blocks = context->blocks;
    struct script_block key = {.path = (char *)path};
    struct script_block **node = tfind(&key, &blocks->by_path, compare_paths);
    if (node)
        return *node;
    struct script_block *block = allocate(1, sizeof *block);
    *block = (struct script_block){.path = duplicate(path), .line = context->line};
    if (!tsearch(block, &blocks->by_path, compare_paths))
        abort(); /* out of memory, as in allocate */
    *(blocks->last ? &blocks->last->next : &blocks->first) = block;
    return blocks->last = block;
}

/* An expression whose text is not known means one block for as long as its variables stay. */
static void identify(const struct context *context, const char *expression, struct buffer *path)
{
    struct error error;
    if (script_text(context->workspace, expression, path, &error))
        return;
    buffer_clear(path);
    buffer_printf(path, "%s", expression);
    for (const char *at = expression; *at;) {
        struct script_name name = script_read_name(at);
        const struct script_variable *variable =
            *name.text ? workspace_find(context->workspace, name.text) : NULL;
        if (variable)
            buffer_printf(path, "\n%ld", variable->order);
        if (script_starts_with(at, "gcb gcbh gcs"))
            buffer_printf(path, "\n%ld", context->blocks->added);
        at = *name.text ? name.end : at + 1;
    }
}

static void set_value(const struct context *context, struct script_block *block, int index,
                      const char *expression)
{
    struct buffer text = {0};
    struct error error;
    double number;
    bool known = false;
    if (context->condition)
        error_set(&error, "%s", context->condition);
    else if (block->line < context->return_line)
        error_set(&error, "it is set again after the return on line %ld", context->return_line);
    else if (script_is_text(context->workspace, expression))
        known = script_text(context->workspace, expression, &text, &error);
    else if ((known = workspace_evaluate(context->workspace, expression, &number, &error)))
        buffer_printf(&text, "%s", number_format(number).text);
    set(&block->settings[index], context->line, !known, known ? buffer_text(&text) : error.text);
    context->blocks->setting_line = context->blocks->setting_line ?: context->line;
    buffer_free(&text);
}

/* Parameters through which others are set: a mask's, and callbacks that assign. */
static bool sets_others(const char *name, const char *value)
{
    return !strncasecmp(name, "MaskValue", 9) ||
           (strcasestr(name, "Fcn") && strchr(value, '=') && strcasecmp(name, "MATLABFcn") != 0);
}

static void set_pairs(const struct context *context, struct script_block *block, char **pairs,
                      int count)
{
    struct buffer name = {0};
    struct error error;
    for (int i = 0; i < count; i += 2) {
        buffer_clear(&name);
        if (i + 1 == count || !script_text(context->workspace, pairs[i], &name, &error) ||
            sets_others(buffer_text(&name), pairs[i + 1]))
            doubt_all(context);
        else if (block_value_named(buffer_text(&name)) >= 0)
            set_value(context, block, block_value_named(name.data), pairs[i + 1]);
    }
    buffer_free(&name);
}

static struct script_block *add_block(const struct context *context, const char *source,
                                      struct buffer *path)
{
    struct script_block *block = block_at(context, buffer_text(path));
    context->blocks->added++;
    if (block->is_added) {
        /* Either may be the one that the path means from now on. */
        if (block->kind == LINEAR_ACTUATOR)
            block->kind = OTHER_BLOCK;
        buffer_printf(path, "\n#%ld", context->blocks->added);
        block = block_at(context, path->data);
    }
    struct buffer text = {0};
    struct error error;
    bool known = script_text(context->workspace, source, &text, &error);
    block->kind = block_kind_of(known ? buffer_text(&text) : source);
    block->is_added = true;
    /* A path that is put together may lead to the linear block, unless the name is spelt out. */
    bool is_composed = strpbrk(source, "([+") && !strcasestr(source, "nonlinear");
    block->source_is_doubtful =
        !known &&
        (is_composed || workspace_find(context->workspace, script_read_name(source).text));
    buffer_free(&text);
    return block;
}

/* As 'wn_fin', as wn_fin=..., or through a variable that holds the name. */
static bool names_a_parameter(const struct script_workspace *workspace, const char *text)
{
    for (; (text = strpbrk(text, ",'\"")); text++) {
        struct script_name name = script_read_name(skip_blanks(text + 1));
        const struct script_variable *holder = workspace_find(workspace, name.text);
        if (((*text != ',' || *name.end == '=') && block_value_named(name.text) >= 0) ||
            (holder && holder->text && block_value_named(holder->text) >= 0))
            return true;
    }
    return false;
}

/* set(handle, 'wn_fin', ...) and the like, or block.wn_fin = '150' on a block's object. */
static bool sets_in_another_way(const struct script_statement *statement,
                                const struct script_workspace *workspace)
{
    const char *text = statement->text.data;
    struct script_name name = script_read_name(text);
    const char *field = strrchr(name.text, '.');
    if (field && block_value_named(field + 1) >= 0 && *name.end == '=')
        return strpbrk(name.end, "'\"") || strstr(name.end, "2str") ||
               script_is_text(workspace, skip_blanks(name.end + 1));
    if (script_find_call(statement, text, "replace_block"))
        return strcasestr(text, "actuator");
    return script_find_call(statement, text, "set setBlockParameter getParameter") &&
           names_a_parameter(workspace, text);
}

char *script_blocks_follow(struct script_blocks *blocks, const struct script_statement *statement,
                           struct script_workspace *workspace, const char *condition,
                           long return_line)
{
    struct context context = {blocks, workspace, condition, statement->line, return_line};
    const char *text = statement->text.data, *setter = script_find_call(statement, text, SETTERS);
    if (sets_in_another_way(statement, workspace))
        doubt_all(&context);
    if (!setter)
        return NULL;

    const char *rest = script_read_name(setter).end, *equals = script_read_name(text).end;
    bool is_assigned = *equals == '=' && skip_blanks(equals + 1) == setter;
    if (setter != text && !is_assigned && !condition)
        context.condition = "it is set inside another expression";
    bool adds = script_starts_with(setter, "add_block");
    struct script_call call = script_call_read(rest);
    struct buffer path = {0};
    char *handle = NULL;
    if (!call.is_whole || call.count <= adds || (setter != text && *rest != '(') ||
        script_find_call(statement, rest, SETTERS)) {
        doubt_all(&context);
    } else {
        identify(&context, call.arguments[adds], &path);
        struct script_block *block = adds ? add_block(&context, call.arguments[0], &path)
                                          : block_at(&context, buffer_text(&path));
        set_pairs(&context, block, call.arguments + adds + 1, call.count - adds - 1);
        handle = adds && is_assigned && !condition ? duplicate(block->path) : NULL;
    }
    buffer_free(&path);
    script_call_free(&call);
    return handle;
}
