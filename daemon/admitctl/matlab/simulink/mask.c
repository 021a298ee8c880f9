#include "admitctl/matlab/simulink/mask.h"

#include <stdio.h>
#include <stdlib.h>

#include "admitctl/matlab/reader.h"
#include "admitctl/matlab/words.h"
#include "base/encoding.h"
#include "base/memory.h"
#include "base/number.h"

/* With the characters that YAML takes as a line break or forbids. */
static int blank_length(const unsigned char *at)
{
    static const char *const wide[] = {"\u2028", "\u2029", "\ufeff", "\xef\xbf\xbe",
                                       "\xef\xbf\xbf"};
    for (int i = 0; i < COUNT_OF(wide); i++)
        if (!strncmp((const char *)at, wide[i], 3))
            return 3;
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0xa0)
        return 2;
    return *at <= ' ' || *at == 0x7f;
}

void append_one_line(struct buffer *line, const char *utf8)
{
    size_t start = line->size;
    buffer_append(line, "", 0);
    for (bool after_blank = false; *utf8;) {
        int blank = blank_length((const unsigned char *)utf8);
        if (!blank && after_blank && line->size > start)
            buffer_append(line, " ", 1);
        buffer_append(line, utf8, !blank);
        after_blank = blank;
        utf8 += blank ?: 1;
    }
}

const struct script_variable *mask_promoted(const struct mask *mask, const char *path,
                                            const char *parameter)
{
    const struct script_variable *outermost = NULL;
    struct buffer key = {0};
    for (; mask; mask = mask->outer) {
        if (!mask->promotes)
            continue;
        buffer_clear(&key);
        buffer_printf(&key, "%s/%s", path + mask->path_size, parameter);
        const struct script_variable *variable = workspace_find(&mask->workspace, key.data);
        if (variable && !strcmp(variable->name, key.data))
            outermost = variable;
    }
    buffer_free(&key);
    return outermost;
}

/* `expression` is NULL where the text in the dialog is not the value, as with a pop-up list. */
static void pass_in(struct mask *mask, const char *path, const char *parameter, const char *name,
                    const char *expression)
{
    const struct script_variable *promoted = mask_promoted(mask->outer, path, parameter);
    if (!expression || (promoted && promoted->doubt))
        workspace_doubt(&mask->workspace, name,
                        expression ? promoted->doubt : "it is not typed in as a number", 0);
    else
        workspace_pass_in(&mask->workspace, name,
                          promoted ? number_format(promoted->value).text : expression);
}

static void read_parameter(struct mask *mask, const char *path, const struct model_node *node)
{
    const char *name = model_value(node, "Name"), *type = model_value(node, "Type");
    bool is_number = strcmp(model_value(node, "Evaluate"), "off") != 0 &&
                     (!*type || script_starts_with(type, "edit promote slider dial spinbox"));
    pass_in(mask, path, name, name, is_number ? model_value(node, "Value") : NULL);
    if (strcmp(type, "promote") != 0)
        return;

    /* Each option is the path of a parameter inside, which no variable's name can equal. */
    const struct script_variable *own = workspace_find(&mask->workspace, name);
    struct error doubt = {""};
    if (own->doubt)
        error_set(&doubt, "%s", own->doubt);
    struct number_text value = number_format(own->value);
    const struct model_node *options =
        model_child(node, "TypeOptions") ?: model_child(node, "Array");
    for (const struct model_node *option = options ? options->first : NULL; option;
         option = option->next) {
        struct buffer target = {0};
        append_one_line(&target, buffer_text(&option->text));
        if (strchr(target.data, '/') && *doubt.text)
            workspace_doubt(&mask->workspace, target.data, doubt.text, 0);
        else if (strchr(target.data, '/'))
            workspace_pass_in(&mask->workspace, target.data, value.text);
        buffer_free(&target);
    }
    mask->promotes = true;
}

/* Gives the initialization code, or NULL. */
static const char *read_objects(struct mask *mask, const char *path, const struct model_node *node)
{
    const char *code = NULL;
    bool holds_parameters = !strcmp(model_value(node, "Type"), "Simulink.MaskParameter");
    for (const struct model_node *child = node->first; child; child = child->next) {
        if (script_starts_with(child->key, "Initialization MaskInitialization"))
            code = buffer_text(&child->text);
        else if (!strcmp(child->key, "MaskParameter") || (holds_parameters && child->first) ||
                 !strcmp(model_value(child, "ClassName"), "Simulink.MaskParameter"))
            read_parameter(mask, path, child);
        else if (script_starts_with(child->key, "Mask Object Array"))
            code = read_objects(mask, path, child) ?: code;
    }
    return code;
}

/* The older form: "a=@1;b=&2;" beside the values "10|x" and the styles "edit,popup(x|y)". */
static void read_lists(struct mask *mask, const char *path, const struct model_node *subsystem)
{
    char **values = NULL;
    int count = 0;
    const char *style = model_value(subsystem, "MaskStyleString");
    bool has_styles = *style, in_step = true;
    for (const char *at = model_value(subsystem, "MaskValueString"), *end = at; *end;
         at = end + 1) {
        end = strchrnul(at, '|');
        values = grow_for_one(values, count, sizeof *values);
        values[count++] =
            !has_styles || script_starts_with(style, "edit") ? script_copy_trimmed(at, end) : NULL;
        in_step &= !has_styles || *style;
        style = script_item_end(style, ",");
        style += *style == ',';
    }
    for (const char *at = model_value(subsystem, "MaskVariables"); *at;) {
        struct script_name name = script_read_name(at);
        long number = strncmp(name.end, "=@", 2) ? 0 : strtol(name.end + 2, NULL, 10);
        pass_in(mask, path, name.text, name.text,
                in_step && number >= 1 && number <= count ? values[number - 1] : NULL);
        at = strchrnul(at, ';');
        at += strspn(at, "; \n");
    }
    while (count)
        free(values[--count]);
    free(values);
}

void mask_enter(struct mask *mask, const struct model_node *subsystem, const char *path,
                struct mask *outer, struct script_workspace *base)
{
    *mask = (struct mask){
        .workspace = {.origin = mask->origin, .outer = outer ? &outer->workspace : base},
        .outer = outer,
        .path_size = strlen(path) + 1,
    };
    if (outer)
        mask->obstacle = outer->obstacle;
    snprintf(mask->origin, sizeof mask->origin, "the mask of %.*s", text_excerpt_length(path, 150),
             path);
    read_lists(mask, path, subsystem);
    const char *code = read_objects(mask, path, subsystem);
    struct script_blocks blocks = {0};
    if (code && script_read(mask->origin, code, &mask->workspace, &blocks, &mask->obstacle) &&
        blocks.setting_line)
        error_set(&mask->obstacle, "line %ld of %s may set the block's values, and is not executed",
                  blocks.setting_line, mask->origin);
    script_blocks_free(&blocks);
}

void mask_leave(struct mask *mask)
{
    workspace_free(&mask->workspace);
}
