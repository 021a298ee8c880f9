#include "rt/retained_format.h"

#include <string.h>

#include "base/macros.h"
#include "model/numeric.h"

#define MAGIC "ADMITRET"
#define VERSION_1_WORDS 6
#define DAMAGED "it is damaged"

static size_t copy_size(size_t words)
{
    return sizeof(struct retained_copy) + words * sizeof(uint64_t);
}

static size_t directory_size(const struct retained_header *file)
{
    return file->version == 1 ? 0 : file->record_count * sizeof(struct retained_record);
}

struct retained_copy *retained_copy_of(struct retained_header *file, size_t words, uint64_t number)
{
    return (struct retained_copy *)((char *)(file + 1) + directory_size(file) +
                                    number % 2 * copy_size(words));
}

/* Fletcher's two sums, too wide to overflow: any change to one or two words changes them. */
uint64_t retained_checksum(const struct retained_copy *copy, size_t words, uint64_t number)
{
    unsigned __int128 sum = 0, sum_of_sums = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++) {
        sum += bits_of(copy->words[i]);
        sum_of_sums += sum;
    }
    uint64_t hash = hash_scramble(number);
    for (int shift = 0; shift < 128; shift += 64)
        hash = hash_scramble(hash_scramble(hash + (uint64_t)(sum >> shift)) +
                             (uint64_t)(sum_of_sums >> shift));
    return hash;
}

static uint64_t version_1_checksum(const struct retained_copy *copy, size_t words, uint64_t number)
{
    uint64_t sum = hash_scramble(number);
    for (size_t i = 0; i < words; i++)
        sum += hash_scramble(bits_of(copy->words[i]) + i);
    return sum;
}

static size_t words_in(const struct retained_record *records, size_t count)
{
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += records[i].words;
    return words;
}

void retained_format(const struct retained_record *records, int count, struct buffer *file)
{
    size_t words = words_in(records, count);
    struct retained_header header = {.version = RETAINED_VERSION,
                                     .record_count = count,
                                     .directory_hash =
                                         hash_bytes(HASH_START, records, count * sizeof *records),
                                     .newest = 1};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    buffer_append(file, &header, sizeof header);
    buffer_append(file, records, count * sizeof *records);
    for (size_t i = 0; i < 2 * (words + 1); i++)
        buffer_append(file, &(uint64_t){0}, sizeof(uint64_t));
    for (uint64_t number = 0; number < 2; number++) {
        struct retained_copy *copy =
            retained_copy_of((struct retained_header *)file->data, words, number);
        copy->checksum = retained_checksum(copy, words, number);
    }
}

uint32_t retained_unit_shape(const struct unit_config *unit)
{
    return unit->plan.blocks ^
           (uint32_t)hash_bytes(HASH_START, unit->kind->name, strlen(unit->kind->name));
}

/* Version 1 has only a hash of the axes' names and models, so they must come first. */
static bool name_old_records(const struct retained_header *file, const struct engine_config *config,
                             struct retained_content *content)
{
    uint64_t hash = HASH_START;
    for (int i = 0; i < content->count && i < config->unit_count; i++) {
        const struct unit_config *unit = config->units[i];
        char models[] = {(char)(unit->plan.blocks >> 1 & 1), (char)(unit->plan.blocks >> 2 & 1)};
        hash = hash_bytes(hash, unit->name, strlen(unit->name) + 1);
        hash = hash_bytes(hash, models, sizeof models);
        content->old_records[i] =
            (struct retained_record){.shape = retained_unit_shape(unit), .words = VERSION_1_WORDS};
        memcpy(content->old_records[i].name, unit->name, sizeof unit->name);
    }
    content->records = content->old_records;
    return content->count <= config->unit_count && hash == file->directory_hash;
}

const char *retained_parse(const struct buffer *bytes, const struct engine_config *config,
                           struct retained_content *content)
{
    struct retained_header *file = (struct retained_header *)bytes->data;
    if (bytes->size < sizeof *file || memcmp(file->magic, MAGIC, sizeof file->magic) != 0)
        return DAMAGED;
    if (file->version < 1 || file->version > RETAINED_VERSION)
        return DAMAGED ", or from a newer admitd";
    if (bytes->size < sizeof *file + directory_size(file))
        return DAMAGED;

    content->records = (const struct retained_record *)(file + 1);
    bool is_old = file->version == 1;
    size_t words = is_old ? (size_t)file->record_count * VERSION_1_WORDS
                          : words_in(content->records, file->record_count);
    if (bytes->size != sizeof *file + directory_size(file) + 2 * copy_size(words) ||
        (!is_old &&
         file->directory_hash != hash_bytes(HASH_START, content->records, directory_size(file))))
        return DAMAGED;
    const struct retained_copy *copy = retained_copy_of(file, words, file->newest);
    if (copy->checksum !=
        (is_old ? version_1_checksum : retained_checksum)(copy, words, file->newest))
        return DAMAGED;
    content->count = (int)file->record_count;
    content->words = copy->words;
    return !is_old || name_old_records(file, config, content) ? NULL
                                                              : "it is from another axis layout";
}
