#include "transport/modbus/register_order.h"

#include <float.h>
#include <math.h>

#include "base/clock.h"
#include "base/macros.h"
#include "transport/modbus/register_codec.h"

#define ABSURDLY_SMALL 1e-12
#define CALM_NS NS_PER_S
/* A swapped noisy signal gives evidence in one write of three, so this many clean ones are rare. */
#define CLEAN_WRITES 40
/* A value that decays toward 0 stays within this factor of the one before. */
#define DECAY_STEP 4096.0

static bool is_sensible(double value)
{
    return fabs(value) >= 1e-4 && fabs(value) <= 1e6;
}

/* Whether a person could have typed it with so many significant digits. */
static bool is_round(double value, int digits, enum register_type type)
{
    double shifted = fabs(value) * pow(10, digits - 1 - floor(log10(fabs(value))));
    double tolerance = type == TYPE_FLOAT32 ? FLT_EPSILON / 2 : 8 * DBL_EPSILON;
    return fabs(shifted - round(shifted)) <= tolerance * shifted;
}

static bool is_decaying(const struct order_history *history, double value)
{
    double ratio = fabs(history->last / value);
    return !history->last_was_evidence && ratio >= 1 / DECAY_STEP && ratio <= DECAY_STEP;
}

/*
 * No honest input is huge, but tiny ones are common, and one in three of them is sensible in some
 * other order by chance. So a tiny value must also be round in that order, or be a denormal, which
 * is what a float with an empty low word, such as 5.0, turns into.
 */
static bool is_explained_by(double value, double other, bool words_move, enum register_type type)
{
    if (!is_sensible(other))
        return false;
    if (fabs(value) > LARGEST)
        return true;
    bool high_word_empty = fabs(value) < (type == TYPE_FLOAT32 ? FLT_MIN / 128 : DBL_MIN / 16);
    return high_word_empty || is_round(other, words_move ? 5 : 3, type);
}

static bool is_evidence(const struct order_history *history, double value,
                        const uint16_t *registers, enum register_type type, enum word_order order)
{
    bool is_tiny = value != 0 && fabs(value) < ABSURDLY_SMALL;
    bool is_huge = isfinite(value) && fabs(value) > LARGEST;
    if (!(is_huge || (is_tiny && !is_decaying(history, value))) || is_round(value, 3, type))
        return false;
    for (enum word_order other = ORDER_ABCD; other <= ORDER_DCBA; other++)
        if (is_explained_by(value, register_decode(registers, type, 1, other),
                            order_reverses_words(other) != order_reverses_words(order), type))
            return true;
    return false;
}

void order_watch_add(struct order_watch *watch, int slot, const uint16_t *registers,
                     enum register_type type, enum word_order order, int64_t now)
{
    if (type != TYPE_FLOAT32 && type != TYPE_FLOAT64)
        return;
    struct order_history *history = &watch->inputs[slot];
    double value = register_decode(registers, type, 1, order);
    bool evidence = is_evidence(history, value, registers, type, order);
    if (evidence) {
        watch->suspects |= BIT(slot);
        history->evidence_at = now;
        history->clean_writes = 0;
        history->vouched_for = false;
    } else if (watch->suspects & BIT(slot)) {
        history->clean_writes += history->clean_writes < CLEAN_WRITES;
        history->vouched_for = history->clean_writes == CLEAN_WRITES || value == 0 ||
                               (is_sensible(value) && is_round(value, 4, type));
    }
    if (value != 0) {
        history->last = value;
        history->last_was_evidence = evidence;
    }
}

bool order_watch_suspects(struct order_watch *watch, int64_t now)
{
    FOR_EACH_BIT (slot, watch->suspects)
        if (watch->inputs[slot].vouched_for && now - watch->inputs[slot].evidence_at >= CALM_NS)
            watch->suspects &= ~BIT(slot);
    return watch->suspects;
}
