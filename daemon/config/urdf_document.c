#include "config/urdf_document.h"

/* expat declares its guard against entities that multiply only with this. */
#define XML_DTD
#include <expat.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/encoding.h"
#include "base/memory.h"

#define ENTITY_FREE_BYTES (1 << 20)
#define ENTITY_GROWTH 2

#define FIELD(element, attribute)                                                                  \
    {                                                                                              \
        element, attribute, element " " attribute                                                  \
    }
static const struct {
    const char *element, *attribute, *words;
} fields[URDF_FIELD_COUNT] = {
    [URDF_NAME] = FIELD("joint", "name"),
    [URDF_TYPE] = FIELD("joint", "type"),
    [URDF_PARENT] = FIELD("parent", "link"),
    [URDF_CHILD] = FIELD("child", "link"),
    [URDF_XYZ] = FIELD("origin", "xyz"),
    [URDF_RPY] = FIELD("origin", "rpy"),
    [URDF_QUATERNION] = FIELD("origin", "quat_xyzw"),
    [URDF_AXIS] = FIELD("axis", "xyz"),
    [URDF_LOWER] = FIELD("limit", "lower"),
    [URDF_UPPER] = FIELD("limit", "upper"),
    [URDF_VELOCITY] = FIELD("limit", "velocity"),
    [URDF_ACCELERATION] = FIELD("limit", "acceleration"),
    [URDF_MIMIC] = FIELD("mimic", "joint"),
};

const char *urdf_field_words(enum urdf_field field)
{
    return fields[field].words;
}

struct reader {
    XML_Parser parser;
    struct urdf_document *document;
    struct error *error;
    long skipped_lines, failed_line;
    int depth, entity_count;
    bool in_joint;
};

static long line_of(const struct reader *reader)
{
    return reader->skipped_lines + (long)XML_GetCurrentLineNumber(reader->parser);
}

static void give_up(struct reader *reader)
{
    reader->failed_line = line_of(reader);
    XML_StopParser(reader->parser, XML_FALSE);
}

#define STOP(reader, ...) (error_set((reader)->error, __VA_ARGS__), give_up(reader))

static const char *attribute_named(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcasecmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

static void take_fields(struct reader *reader, const char *element, const char **attributes)
{
    struct urdf_joint *joint = &reader->document->joints[reader->document->joint_count - 1];
    for (int i = 0; i < URDF_FIELD_COUNT; i++) {
        const char *value = strcasecmp(element, fields[i].element) == 0
                                ? attribute_named(attributes, fields[i].attribute)
                                : NULL;
        struct urdf_text *field = &joint->fields[i];
        if (value && field->text && strcmp(value, field->text) != 0) {
            STOP(reader, "this joint has another %s on line %ld", fields[i].words, field->line);
            return;
        }
        if (value && !field->text)
            *field = (struct urdf_text){duplicate(value), line_of(reader)};
    }
}

/* Only the robot's own children: a transmission or a gazebo section has joints of another kind. */
static void start_part(struct reader *reader, const char *element, const char **attributes)
{
    struct urdf_document *document = reader->document;
    bool is_link = strcasecmp(element, "link") == 0;
    const char *name = attribute_named(attributes, "name");
    if (!is_link && strcasecmp(element, "joint") != 0)
        return;
    if (!name) {
        STOP(reader, "this %s has no name", element);
    } else if ((is_link ? document->link_count : document->joint_count) == URDF_MAX_PARTS) {
        STOP(reader, "too many %ss; the limit is %d", element, URDF_MAX_PARTS);
    } else if (is_link) {
        document->links =
            grow_for_one(document->links, document->link_count, sizeof *document->links);
        document->links[document->link_count++] =
            (struct urdf_text){duplicate(name), line_of(reader)};
    } else {
        document->joints =
            grow_for_one(document->joints, document->joint_count, sizeof *document->joints);
        document->joints[document->joint_count++] = (struct urdf_joint){.line = line_of(reader)};
        reader->in_joint = true;
        take_fields(reader, element, attributes);
    }
}

static void on_start(void *context, const char *element, const char **attributes)
{
    struct reader *reader = context;
    if (++reader->depth > URDF_MAX_DEPTH)
        STOP(reader, "elements are nested too deeply; the limit is %d", URDF_MAX_DEPTH);
    else if (strncmp(element, "xacro:", 6) == 0)
        STOP(reader, "<%.*s>: " XACRO_ADVICE, text_excerpt_length(element, 60), element);
    else if (reader->depth == 1 && strcasecmp(element, "robot") != 0)
        STOP(reader, "this is not a URDF: it starts with <%.*s>, not <robot>",
             text_excerpt_length(element, 60), element);
    else if (reader->depth == 2)
        start_part(reader, element, attributes);
    else if (reader->depth == 3 && reader->in_joint && strcasecmp(element, "joint") != 0)
        take_fields(reader, element, attributes);
}

static void on_end(void *context, const char *element)
{
    struct reader *reader = context;
    (void)element;
    reader->in_joint &= --reader->depth >= 2;
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value,
                      int length, const char *base, const char *system_id, const char *public_id,
                      const char *notation)
{
    struct reader *reader = context;
    (void)is_parameter, (void)length, (void)base, (void)system_id, (void)public_id, (void)notation;
    if (!value)
        STOP(reader, "the entity '%.*s' stands for another file, and those are not read",
             text_excerpt_length(name, 60), name);
    else if (++reader->entity_count > URDF_MAX_ENTITIES)
        STOP(reader, "too many entities; the limit is %d", URDF_MAX_ENTITIES);
}

/* Each would be copied into every element, past the guard on entities. */
static void on_attribute_list(void *context, const char *element, const char *name,
                              const char *type, const char *fallback, int required)
{
    (void)element, (void)name, (void)type, (void)fallback, (void)required;
    STOP((struct reader *)context, "a URDF has no use for <!ATTLIST>; take it out");
}

static bool parse_utf8(struct reader *reader, const char *text, size_t size)
{
    /* XML allows nothing before its declaration, but pasted text often starts with a blank line. */
    for (; size && strchr(" \t\n", *text); text++, size--)
        reader->skipped_lines += *text == '\n';
    if (size == 0)
        return FAIL(reader->error, "the file is empty");

    /* With no namespace processing, as prefixes are often left undeclared. */
    XML_Parser parser = reader->parser = XML_ParserCreate("UTF-8");
    if (!parser)
        abort();
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetEntityDeclHandler(parser, on_entity);
    XML_SetAttlistDeclHandler(parser, on_attribute_list);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, ENTITY_FREE_BYTES);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, ENTITY_GROWTH);

    bool ok = XML_Parse(parser, text, (int)size, XML_TRUE) == XML_STATUS_OK;
    enum XML_Error code = XML_GetErrorCode(parser);
    if (!ok && !reader->failed_line) {
        reader->failed_line = line_of(reader);
        if (code == XML_ERROR_AMPLIFICATION_LIMIT_BREACH)
            error_set(reader->error,
                      "its entities expand to too much; the limit is %d times its size",
                      ENTITY_GROWTH);
        else if (code == XML_ERROR_NO_ELEMENTS && reader->depth > 0)
            error_set(reader->error, "the file ends before </robot>; it may have been cut off");
        else
            error_set(reader->error, "this is not well-formed XML: %s",
                      code == XML_ERROR_INVALID_TOKEN ? "a character that cannot stand here, such "
                                                        "as a stray &, < or --, or a curly quote"
                                                      : XML_ErrorString(code));
    }
    XML_ParserFree(parser);
    return ok;
}

bool urdf_document_parse(struct urdf_document *document, const char *bytes, size_t size, long *line,
                         struct error *error)
{
    struct reader reader = {.document = document, .error = error};
    struct buffer utf8 = {0};
    *document = (struct urdf_document){0};
    bool ok = (size <= URDF_MAX_BYTES ||
               FAIL(error, "the file is too large; the limit is %zu MiB", URDF_MAX_BYTES >> 20)) &&
              text_to_utf8(bytes, size, &utf8, error) &&
              parse_utf8(&reader, buffer_text(&utf8), utf8.size);
    buffer_free(&utf8);
    *line = reader.failed_line;
    return ok;
}

void urdf_document_free(struct urdf_document *document)
{
    for (int i = 0; i < document->link_count; i++)
        free(document->links[i].text);
    for (int i = 0; i < document->joint_count; i++)
        for (int field = 0; field < URDF_FIELD_COUNT; field++)
            free(document->joints[i].fields[field].text);
    free(document->links);
    free(document->joints);
    *document = (struct urdf_document){0};
}
