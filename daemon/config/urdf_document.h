/* The links and joints of a URDF file, as text with its lines. Nothing here is read as a number. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Far above real use, and low enough that a hostile file is refused at once. */
#define URDF_MAX_BYTES ((size_t)8 << 20)
#define URDF_MAX_DEPTH 64
#define URDF_MAX_PARTS 2000 /* links, and likewise joints */
#define URDF_MAX_ENTITIES 64

enum urdf_field {
    URDF_NAME,
    URDF_TYPE,
    URDF_PARENT,
    URDF_CHILD,
    URDF_XYZ,
    URDF_RPY,
    URDF_QUATERNION,
    URDF_AXIS,
    URDF_LOWER,
    URDF_UPPER,
    URDF_VELOCITY,
    URDF_ACCELERATION,
    URDF_MIMIC,
    URDF_FIELD_COUNT,
};

struct urdf_text {
    char *text; /* NULL if it is not there */
    long line;
};

struct urdf_joint {
    long line;
    struct urdf_text fields[URDF_FIELD_COUNT];
};

struct urdf_document {
    int link_count, joint_count;
    struct urdf_text *links;
    struct urdf_joint *joints;
};

/* On failure `line` is the place, or 0, and the error only the cause. Free it either way. */
bool urdf_document_parse(struct urdf_document *document, const char *bytes, size_t size, long *line,
                         struct error *error);
void urdf_document_free(struct urdf_document *document);

/* Such as "origin xyz". */
const char *urdf_field_words(enum urdf_field field);

#define XACRO_ADVICE "this is a xacro file; expand it first, with: xacro FILE > robot.urdf"
