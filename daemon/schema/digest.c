#include "schema/digest.h"

#include "base/hash.h"
#include "schema/value.h"
#include "schema/walk.h"

static void hash_leaf(const struct visit *visit, void *hash)
{
    if (!param_is_leaf(visit->param))
        return;
    struct buffer text = {0};
    value_format(visit->param, visit->field, &text);
    *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, text.data, text.size + 1);
    buffer_free(&text);
}

uint64_t param_hash(const struct param *group, const void *members)
{
    uint64_t hash = HASH_START;
    param_walk(group, members, "", hash_leaf, &hash);
    return hash;
}
