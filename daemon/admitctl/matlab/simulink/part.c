#include "admitctl/matlab/simulink/part.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* expat reads an unfinished tag again with every piece. */
#define MAX_TAG_BYTES (4L << 20)

static void stop(struct model_part *part)
{
    part->refused = true;
    XML_StopParser(part->parser, XML_FALSE);
}

static bool add_value(struct model_part *part, const char *key, const char *text, size_t size)
{
    if (!model_open(part->tree, key, &part->refusal))
        return false;
    model_append(part->tree, text, size);
    model_close(part->tree);
    return true;
}

/* <P Name="key">text</P> and key="text" both become a node of that key. */
static void on_start(void *context, const char *tag, const char **attributes)
{
    struct model_part *part = context;
    bool is_parameter = !strcmp(tag, "P"), is_root = !part->depth++;
    if (part->refused || !strcmp(tag, "ModelInformation"))
        return;
    for (const char **pair = attributes; is_parameter && *pair; pair += 2)
        if (!strcmp(pair[0], "Name"))
            tag = pair[1];
    bool ok = model_open(part->tree, tag, &part->refusal);
    for (const char **pair = attributes; ok && !is_parameter && *pair; pair += 2)
        ok = add_value(part, pair[0], pair[1], strlen(pair[1]));
    const char *name = strrchr(part->path, '/') + 1;
    if (ok && is_root)
        ok = add_value(part, "Part", name, strcspn(name, "."));
    if (!ok)
        stop(part);
}

static void on_end(void *context, const char *tag)
{
    struct model_part *part = context;
    part->depth--;
    if (!part->refused && strcmp(tag, "ModelInformation") != 0)
        model_close(part->tree);
}

static void on_text(void *context, const char *text, int size)
{
    model_append(((struct model_part *)context)->tree, text, size);
}

/* No model has one, and its entities could expand past the limit. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    struct model_part *part = context;
    error_set(&part->refusal, "a model has no DOCTYPE");
    stop(part);
}

/* It may be a part of its own, which the model's text does not mention. */
static void add_workspace(struct model_tree *tree)
{
    struct model_part part = {.tree = tree};
    model_open(tree, "Model", &part.refusal);
    add_value(&part, "WSMdlFileData", "1", 1);
    model_close(tree);
}

bool model_part_begin(struct model_part *part, struct model_tree *tree, const char *path,
                      const char *encoding)
{
    path += *path == '/';
    if (fnmatch("simulink/modelworkspace.*", path, FNM_CASEFOLD) == 0)
        add_workspace(tree);
    if (strlen(path) >= sizeof part->path ||
        (strcmp(path, "simulink/blockdiagram.xml") != 0 &&
         fnmatch("simulink/systems/system_*.xml", path, FNM_PATHNAME) != 0))
        return false;
    *part = (struct model_part){.tree = tree, .parser = XML_ParserCreate(encoding)};
    if (!part->parser)
        abort(); /* out of memory, as in allocate */
    snprintf(part->path, sizeof part->path, "%s", path);
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, on_start, on_end);
    XML_SetCharacterDataHandler(part->parser, on_text);
    XML_SetStartDoctypeDeclHandler(part->parser, on_doctype);
    return true;
}

bool model_part_feed(struct model_part *part, const char *bytes, size_t size, struct error *error)
{
    part->size += size;
    if (XML_Parse(part->parser, bytes, (int)size, !size) == XML_STATUS_ERROR)
        return FAIL(error, "%s, line %lu: %s", part->path, XML_GetCurrentLineNumber(part->parser),
                    part->refused ? part->refusal.text
                                  : XML_ErrorString(XML_GetErrorCode(part->parser)));
    long parsed = XML_GetCurrentByteIndex(part->parser);
    return parsed < 0 || part->size - parsed <= MAX_TAG_BYTES ||
           FAIL(error, "%s: a tag is longer than the limit of %ld MiB", part->path,
                MAX_TAG_BYTES >> 20);
}

void model_part_end(struct model_part *part)
{
    XML_ParserFree(part->parser);
}
