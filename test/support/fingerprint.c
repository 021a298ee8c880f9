#include "support/fingerprint.h"

#include "base/hash.h"
#include "engine/snapshot.h"

static uint64_t add_words(uint64_t hash, const void *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof(state_word); i++)
        hash = (hash << 7 | hash >> 57) +
               (((const state_word *)words)[i] ^ i) * UINT64_C(0x9e3779b97f4a7c15);
    return hash_scramble(hash);
}

uint64_t unit_fingerprint(const struct unit *unit)
{
    uint64_t hash =
        add_words(unit->warnings, unit->signals, unit_table(unit->config)->count * sizeof(double));
    const struct state_part *part;
    for (int i = 0; (part = state_part_at(unit->config->kind, i)); i++)
        if (part->home <= 0)
            hash = add_words(
                hash, (const char *)(part->home == COMMON_HOME ? unit : unit->state) + part->offset,
                part->size);
    return hash;
}
