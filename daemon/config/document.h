/* YAML as a tree with places, its aliases followed and its << merged. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Far above real use, and low enough that a hostile file is refused at once. */
#define DOCUMENT_MAX_BYTES ((size_t)4 << 20)
#define DOCUMENT_MAX_DEPTH 32
#define DOCUMENT_MAX_NODES 500000 /* with every alias counted as a copy */
#define DOCUMENT_MAX_KEYS 256     /* in one mapping */
#define DOCUMENT_MAX_ANCHORS 1024

struct place {
    int line, column; /* from 1 */
};

enum node_kind {
    NODE_SCALAR,
    NODE_SEQUENCE,
    NODE_MAPPING,
};

struct node {
    enum node_kind kind;
    struct place place;
    char *text;     /* a scalar's */
    char *tag;      /* NULL unless it has one that asks for more than a plain value */
    bool plain;     /* written without quotes */
    int end_column; /* just past a scalar */
    int count;      /* items, or pairs */
    struct pair {
        const struct node *key; /* NULL in a sequence; else a scalar */
        const struct node *value;
    } * pairs;

    long weight;
    struct node *made_before;
};

struct document {
    const struct node *root; /* NULL for an empty file */
    struct node *last_made;
};

/* On failure `where` is the place and the error only the cause. Free the document either way. */
bool document_parse(struct document *document, const char *bytes, size_t size, struct place *where,
                    struct error *error);
void document_free(struct document *document);

/* A mapping's value for a key, or NULL. */
const struct node *node_get(const struct node *mapping, const char *key);
/* Nothing after the colon. */
bool node_is_blank(const struct node *node);
/* Blank, null or ~. */
bool node_is_null(const struct node *node);
