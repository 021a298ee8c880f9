#include "config/document.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/encoding.h"
#include "base/memory.h"

/*
 * libyaml's own loader lets duplicate keys and cycles through and takes quadratic time on deep
 * nesting, so the tree is built here from its events.
 */
struct builder {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    struct document *document;
    long nodes;
    int anchor_count;
    struct anchor {
        char *name;
        const struct node *node;
    } anchors[DOCUMENT_MAX_ANCHORS];
    struct place *where;
    struct error *error;
};

static struct place place_of(yaml_mark_t mark)
{
    return (struct place){(int)mark.line + 1, (int)mark.column + 1};
}

/* For a bad character libyaml gives only an offset. */
static struct place place_at_offset(const char *text, size_t offset)
{
    struct place place = {1, 1};
    for (size_t i = 0; i < offset && text[i]; i++)
        place = text[i] == '\n' ? (struct place){place.line + 1, 1}
                                : (struct place){place.line, place.column + 1};
    return place;
}

/* What follows the line's leading spaces. */
static const char *line_content(const char *text, int line)
{
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    return text + strspn(text, " ");
}

/* As in [::1]:502, which YAML takes for the start of a list. */
static bool has_bare_ipv6_address(const char *line)
{
    for (const char *at = line; *at && *at != '\n' && *at != '#'; at++) {
        if (*at != '[' || (at > line && strchr("\"'", at[-1])))
            continue;
        size_t length = strspn(at + 1, "0123456789abcdefABCDEF:.");
        const char *colon = memchr(at + 1, ':', length);
        if (colon && colon != memrchr(at + 1, ':', length) && strchr("]%", at[1 + length]))
            return true;
    }
    return false;
}

static bool next_event(struct builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event)) {
        *builder->where = place_of(builder->event.start_mark);
        return true;
    }
    *builder->where = parser->error == YAML_READER_ERROR
                          ? place_at_offset(builder->text, parser->problem_offset)
                          : place_of(parser->problem_mark);
    const char *content = line_content(builder->text, builder->where->line);
    if (strncmp(content, "```", 3) == 0)
        return FAIL(builder->error, "this is a Markdown code fence, not YAML; delete the line");
    if (*content == '\t')
        return FAIL(builder->error, "this line is indented with a tab; YAML needs spaces");
    if (has_bare_ipv6_address(content))
        return FAIL(builder->error,
                    "an IPv6 address in brackets needs quotes, as in \"[::1]:502\"");
    if (parser->context)
        return FAIL(builder->error, "not valid YAML: %s, %s that starts on line %d",
                    parser->problem, parser->context, place_of(parser->context_mark).line);
    return FAIL(builder->error, "not valid YAML: %s", parser->problem ? parser->problem : "?");
}

static struct node *make_node(struct builder *builder, enum node_kind kind)
{
    struct node *node = allocate(1, sizeof *node);
    *node = (struct node){.kind = kind,
                          .place = *builder->where,
                          .weight = 1,
                          .made_before = builder->document->last_made};
    return builder->document->last_made = node;
}

static void add_pair(struct node *node, struct pair pair)
{
    node->pairs = grow_for_one(node->pairs, node->count, sizeof pair);
    node->pairs[node->count++] = pair;
}

static bool count_nodes(struct builder *builder, long nodes)
{
    builder->nodes += nodes;
    return builder->nodes <= DOCUMENT_MAX_NODES ||
           FAIL(builder->error, "too many values, with aliases written out; the limit is %d",
                DOCUMENT_MAX_NODES);
}

/* An anchor becomes known only when its node is complete, so no node can contain itself. */
static const struct node *follow_alias(struct builder *builder)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    for (int i = builder->anchor_count - 1; i >= 0; i--) {
        const struct anchor *anchor = &builder->anchors[i];
        if (anchor->node && strcmp(anchor->name, name) == 0)
            return count_nodes(builder, anchor->node->weight) ? anchor->node : NULL;
    }
    error_set(builder->error, "*%.60s refers to no anchor that is complete before it", name);
    return NULL;
}

static bool is_merge_key(const struct node *key)
{
    return key->plain && strcmp(key->text, "<<") == 0;
}

static bool merge_one(struct builder *builder, struct node *mapping, const struct node *from)
{
    if (from->kind != NODE_MAPPING)
        return FAIL(builder->error, "<< takes a mapping, or a list of mappings");
    if (from->tag && !mapping->tag)
        mapping->tag = duplicate(from->tag);
    for (int i = 0; i < from->count; i++) {
        if (mapping->count == DOCUMENT_MAX_KEYS)
            return FAIL(builder->error, "too many keys; the limit is %d", DOCUMENT_MAX_KEYS);
        if (!node_get(mapping, from->pairs[i].key->text))
            add_pair(mapping, from->pairs[i]);
    }
    return true;
}

/* The mapping's own keys win, then those of earlier sources. */
static bool merge(struct builder *builder, struct node *mapping, struct pair merged)
{
    *builder->where = merged.key->place;
    if (merged.value->kind != NODE_SEQUENCE)
        return merge_one(builder, mapping, merged.value);
    for (int i = 0; i < merged.value->count; i++)
        if (!merge_one(builder, mapping, merged.value->pairs[i].value))
            return false;
    return true;
}

static const struct node *build_node(struct builder *builder, int depth);

static bool build_pair(struct builder *builder, struct pair *pair, int depth)
{
    pair->key = build_node(builder, depth);
    if (!pair->key)
        return false;
    if (pair->key->kind != NODE_SCALAR) {
        *builder->where = pair->key->place;
        return FAIL(builder->error, "a key must be a plain word");
    }
    return next_event(builder) && (pair->value = build_node(builder, depth));
}

/* Repeated keys are kept, for whoever knows the key path to refuse. */
static bool build_mapping(struct builder *builder, struct node *mapping, int depth)
{
    struct pair merged = {0}, pair;
    while (next_event(builder)) {
        if (builder->event.type == YAML_MAPPING_END_EVENT)
            return !merged.key || merge(builder, mapping, merged);
        if (mapping->count == DOCUMENT_MAX_KEYS)
            return FAIL(builder->error, "too many keys; the limit is %d", DOCUMENT_MAX_KEYS);
        if (!build_pair(builder, &pair, depth))
            return false;
        if (!is_merge_key(pair.key)) {
            add_pair(mapping, pair);
        } else if (merged.key) {
            *builder->where = pair.key->place;
            return FAIL(builder->error, "<< is repeated; merge several as <<: [*one, *two]");
        } else {
            merged = pair;
        }
    }
    return false;
}

static bool build_sequence(struct builder *builder, struct node *sequence, int depth)
{
    while (next_event(builder)) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const struct node *item = build_node(builder, depth);
        if (!item)
            return false;
        add_pair(sequence, (struct pair){NULL, item});
    }
    return false;
}

static bool build_scalar(struct builder *builder, struct node *scalar)
{
    const yaml_event_t *event = &builder->event;
    scalar->text = duplicate((const char *)event->data.scalar.value);
    scalar->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    scalar->end_column = place_of(event->end_mark).column;
    return strlen(scalar->text) == event->data.scalar.length ||
           FAIL(builder->error, "this text holds a NUL character");
}

/* The standard tags of plain values only say what the key says already. */
static char *unusual_tag(const yaml_event_t *event, enum node_kind kind)
{
    static const char *const usual[] = {YAML_STR_TAG, YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG,
                                        YAML_SEQ_TAG, YAML_MAP_TAG, YAML_NULL_TAG,  "!"};
    static const char standard[] = "tag:yaml.org,2002:";
    const char *tag = (const char *)(kind == NODE_SCALAR     ? event->data.scalar.tag
                                     : kind == NODE_SEQUENCE ? event->data.sequence_start.tag
                                                             : event->data.mapping_start.tag);
    for (int i = 0; i < COUNT_OF(usual); i++)
        if (!tag || strcmp(tag, usual[i]) == 0)
            return NULL;
    struct buffer written = {0};
    bool is_standard = strncmp(tag, standard, strlen(standard)) == 0;
    buffer_printf(&written, "%s%.60s", is_standard ? "!!" : "",
                  tag + (is_standard ? strlen(standard) : 0));
    return written.data;
}

static const struct node *build_node(struct builder *builder, int depth)
{
    const yaml_event_t *event = &builder->event;
    if (event->type == YAML_ALIAS_EVENT)
        return follow_alias(builder);
    if (depth > DOCUMENT_MAX_DEPTH) {
        error_set(builder->error, "nested too deeply; the limit is %d levels", DOCUMENT_MAX_DEPTH);
        return NULL;
    }

    enum node_kind kind = event->type == YAML_SCALAR_EVENT           ? NODE_SCALAR
                          : event->type == YAML_SEQUENCE_START_EVENT ? NODE_SEQUENCE
                                                                     : NODE_MAPPING;
    const yaml_char_t *name = kind == NODE_SCALAR     ? event->data.scalar.anchor
                              : kind == NODE_SEQUENCE ? event->data.sequence_start.anchor
                                                      : event->data.mapping_start.anchor;
    if (name && builder->anchor_count == DOCUMENT_MAX_ANCHORS) {
        error_set(builder->error, "too many anchors; the limit is %d", DOCUMENT_MAX_ANCHORS);
        return NULL;
    }
    struct anchor *anchor = name ? &builder->anchors[builder->anchor_count++] : NULL;
    if (anchor)
        anchor->name = duplicate((const char *)name);

    struct node *node = make_node(builder, kind);
    node->tag = unusual_tag(event, kind);
    long nodes_before = builder->nodes;
    if (!count_nodes(builder, 1) ||
        !(kind == NODE_SCALAR     ? build_scalar(builder, node)
          : kind == NODE_SEQUENCE ? build_sequence(builder, node, depth + 1)
                                  : build_mapping(builder, node, depth + 1)))
        return NULL;
    node->weight = builder->nodes - nodes_before;
    if (anchor)
        anchor->node = node;
    return node;
}

static bool build_stream(struct builder *builder)
{
    while (next_event(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct place start = *builder->where;
        const struct node *root = next_event(builder) ? build_node(builder, 1) : NULL;
        if (!root)
            return false;
        if (node_is_blank(root))
            continue;
        *builder->where = start;
        if (builder->document->root)
            return FAIL(builder->error, "a second document starts here; only one is read");
        builder->document->root = root;
    }
    return false;
}

static bool parse_utf8(struct document *document, const struct buffer *text, struct place *where,
                       struct error *error)
{
    struct builder *builder = allocate(1, sizeof *builder);
    builder->text = buffer_text(text);
    builder->document = document;
    builder->where = where;
    builder->error = error;

    yaml_parser_initialize(&builder->parser);
    yaml_parser_set_encoding(&builder->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&builder->parser, (const unsigned char *)builder->text,
                                 text->size);
    bool ok = build_stream(builder);
    yaml_event_delete(&builder->event);
    yaml_parser_delete(&builder->parser);

    for (int i = 0; i < builder->anchor_count; i++)
        free(builder->anchors[i].name);
    free(builder);
    return ok;
}

/* Text copied from a web page or a manual has them, and they cannot be told from spaces. */
static void replace_no_break_spaces(struct buffer *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        bool no_break = text->data[i] == '\xc2' && text->data[i + 1] == '\xa0';
        i += no_break;
        text->data[kept++] = no_break ? ' ' : text->data[i];
    }
    if (kept < text->size)
        text->data[text->size = kept] = '\0';
}

bool document_parse(struct document *document, const char *bytes, size_t size, struct place *where,
                    struct error *error)
{
    *document = (struct document){0};
    *where = (struct place){1, 1};
    if (size > DOCUMENT_MAX_BYTES)
        return FAIL(error, "larger than the limit of %zu KiB", DOCUMENT_MAX_BYTES / 1024);

    struct buffer text = {0};
    bool ok = text_to_utf8(bytes, size, &text, error);
    replace_no_break_spaces(&text);
    if (ok)
        ok = parse_utf8(document, &text, where, error);
    else
        *where = place_at_offset(buffer_text(&text), text.size);
    buffer_free(&text);
    return ok;
}

void document_free(struct document *document)
{
    for (struct node *node = document->last_made, *next; node; node = next) {
        next = node->made_before;
        free(node->text);
        free(node->tag);
        free(node->pairs);
        free(node);
    }
    *document = (struct document){0};
}

const struct node *node_get(const struct node *mapping, const char *key)
{
    for (int i = 0; mapping->kind == NODE_MAPPING && i < mapping->count; i++)
        if (strcmp(mapping->pairs[i].key->text, key) == 0)
            return mapping->pairs[i].value;
    return NULL;
}

bool node_is_blank(const struct node *node)
{
    return node->kind == NODE_SCALAR && node->plain && !node->text[0];
}

bool node_is_null(const struct node *node)
{
    return node->kind == NODE_SCALAR && node->plain &&
           (!node->text[0] || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
}
