/* The retained-state file, in the host's byte order: named records of doubles. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "engine/unit_config.h"

#define RETAINED_VERSION 2
#define RETAINED_MAX_BYTES (1 << 20)

/*
 * This header, the directory, then two copies that are written in turn. `newest` moves only when
 * its copy is whole, so a bad checksum is damage and never a kill in mid-write.
 */
struct retained_header {
    char magic[8];
    uint32_t version, record_count;
    uint64_t directory_hash;
    _Atomic uint64_t newest;
};

struct retained_record {
    char name[136];
    uint32_t shape; /* a record is used only by something of the same shape */
    uint32_t words;
};

struct retained_copy {
    uint64_t checksum;
    double words[];
};

/* Of copy `number`. Real-time safe. */
uint64_t retained_checksum(const struct retained_copy *copy, size_t words, uint64_t number);

/* A whole file, with all words 0, in `file`. */
void retained_format(const struct retained_record *records, int count, struct buffer *file);
/* Copy `number` of a sound file whose records have `words` words in all. */
struct retained_copy *retained_copy_of(struct retained_header *file, size_t words, uint64_t number);

struct retained_content {
    int count;
    const struct retained_record *records;
    const double *words;
    struct retained_record old_records[MAX_UNITS]; /* version 1 has no directory */
};

/* NULL, or why the file cannot be used. The content points into `bytes`, and into itself. */
const char *retained_parse(const struct buffer *bytes, const struct engine_config *config,
                           struct retained_content *content);

/* Its kind and its blocks. */
uint32_t retained_unit_shape(const struct unit_config *unit);
