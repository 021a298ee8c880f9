/* The structures between threads, with two real threads. They earn their keep under TSan. */
#include <pthread.h>
#include <sched.h>

#include "rt/changes.h"
#include "rt/histogram.h"
#include "rt/pacer.h"
#include "rt/ring.h"
#include "rt/triple_buffer.h"
#include "support/random.h"
#include "support/suite.h"

#define MESSAGES 50000
#define WORDS 37

static void *fill_ring(void *ring)
{
    for (uint32_t number = 1; number <= MESSAGES; number++) {
        uint32_t length = number % WORDS;
        while (!ring_has_room(ring, (1 + length) * sizeof number))
            sched_yield();
        ring_put(ring, &length, sizeof length);
        for (uint32_t i = 0; i < length; i++)
            ring_put(ring, &(uint32_t){number + i}, sizeof number);
        ring_commit(ring);
    }
    return NULL;
}

START_TEST(a_ring_delivers_whole_messages_in_order)
{
    struct ring ring;
    pthread_t producer;
    ring_init(&ring, 65000);
    ck_assert_int_eq(pthread_create(&producer, NULL, fill_ring, &ring), 0);
    long wrong = 0;
    for (uint32_t number = 1; number <= MESSAGES; number++) {
        uint32_t length, words[WORDS];
        while (!ring_take(&ring, &length, sizeof length))
            sched_yield();
        if (length != number % WORDS || !ring_take(&ring, words, length * sizeof length))
            ck_abort_msg("message %u is not whole", number);
        for (uint32_t i = 0; i < length; i++)
            wrong += words[i] != number + i;
    }
    pthread_join(producer, NULL);
    ck_assert_int_eq(wrong, 0);
    ring_free(&ring);
}
END_TEST

START_TEST(a_ring_is_written_in_place_only_where_it_has_unbroken_room)
{
    struct ring ring;
    char taken[8];
    ring_init(&ring, 10);
    memcpy(ring_place(&ring, 8), "abcdefg", 8);
    ring_fill(&ring, 6);
    ring_commit(&ring);
    ck_assert(!ring_take(&ring, taken, 7));
    ck_assert(ring_take(&ring, taken, 6));
    ck_assert_mem_eq(taken, "abcdef", 6);

    ck_assert_ptr_null(ring_place(&ring, 5));
    ring_put(&ring, "wrapped", 8);
    ck_assert_ptr_nonnull(ring_place(&ring, 2));
    ck_assert_ptr_null(ring_place(&ring, 3));
    ring_free(&ring);
}
END_TEST

START_TEST(a_full_ring_refuses_and_a_message_shows_only_once_committed)
{
    struct ring ring;
    char bytes[8] = "abcdefg", taken[8];
    ring_init(&ring, 8);
    ring_put(&ring, bytes, 5);
    ck_assert(!ring_take(&ring, taken, 1));
    ring_commit(&ring);
    ck_assert(ring_has_room(&ring, 3) && !ring_has_room(&ring, 4));
    ck_assert(!ring_take(&ring, taken, 6) && ring_take(&ring, taken, 5));

    ring_put(&ring, bytes, 8);
    ring_commit(&ring);
    ck_assert(ring_take(&ring, taken, 8));
    ck_assert_str_eq(taken, bytes);
    ring_free(&ring);
}
END_TEST

static void *publish_counts(void *buffer)
{
    for (uint32_t number = 1; number <= 20 * MESSAGES; number++) {
        uint32_t words[WORDS];
        for (int i = 0; i < WORDS; i++)
            words[i] = number;
        triple_buffer_publish(buffer, words);
    }
    return NULL;
}

START_TEST(a_triple_buffer_never_tears_or_goes_back_and_ends_on_the_newest)
{
    struct triple_buffer buffer;
    pthread_t producer;
    triple_buffer_init(&buffer, WORDS * sizeof(uint32_t));
    ck_assert_ptr_null(triple_buffer_take(&buffer));
    ck_assert_int_eq(pthread_create(&producer, NULL, publish_counts, &buffer), 0);
    long wrong = 0;
    for (uint32_t last = 0; last != 20 * MESSAGES;) {
        const uint32_t *words = triple_buffer_take(&buffer);
        for (int i = 0; words && i < WORDS; i++)
            wrong += words[i] != words[0] || words[i] <= last;
        last = words ? words[0] : last;
    }
    pthread_join(producer, NULL);
    ck_assert_int_eq(wrong, 0);
    ck_assert_ptr_null(triple_buffer_take(&buffer));
    triple_buffer_free(&buffer);
}
END_TEST

START_TEST(a_percentile_is_never_low_and_at_most_a_bucket_high)
{
    struct random random = random_seeded(_i);
    struct histogram histogram = {0};
    ck_assert_int_eq(histogram_percentile(&histogram, 0.5), 0);

    int64_t step = (int64_t)random_magnitude(&random, 1, 1e7);
    for (int64_t i = 1; i <= 1000; i++)
        histogram_add(&histogram, i * step);
    for (int rank = 125; rank < 1000; rank += 125) {
        int64_t found = histogram_percentile(&histogram, rank / 1000.0);
        ck_assert_int_ge(found, rank * step);
        ck_assert_int_le(found, rank * step + rank * step / 32);
    }
    histogram_add(&histogram, INT64_MAX);
    ck_assert_int_eq(histogram_percentile(&histogram, 1), INT64_MAX);
}
END_TEST

static atomic_bool all_added;

static void *add_short_durations(void *histogram)
{
    for (int i = 0; i < 20 * MESSAGES; i++)
        histogram_add(histogram, NS_PER_US);
    atomic_store(&all_added, true);
    return NULL;
}

START_TEST(the_worst_duration_shows_while_others_are_added)
{
    struct histogram histogram = {0};
    pthread_t adder;
    histogram_add(&histogram, 50 * NS_PER_MS);
    ck_assert_int_eq(pthread_create(&adder, NULL, add_short_durations, &histogram), 0);
    long wrong = 0;
    do
        wrong += histogram_percentile(&histogram, 1) != 50 * NS_PER_MS;
    while (!atomic_load(&all_added));
    pthread_join(adder, NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(every_variant_encodes_just_the_words_that_changed)
{
    size_t count = _i;
    struct random random = random_seeded(count);
    for (int variant = 0; variant < VECTOR_VARIANT_COUNT; variant++) {
        uint64_t now[140], previous[140], expected[145], out[145], *next = expected, *mask = NULL;
        for (size_t i = 0; i < count; i++) {
            if (i % 64 == 0)
                *(mask = next++) = 0;
            previous[i] = now[i] = random_bits(&random);
            if (random_chance(&random, 0.4)) {
                *next++ = now[i] ^= UINT64_C(1) << random_below(&random, 64);
                *mask |= UINT64_C(1) << i % 64;
            }
        }
        if (!vector_variant_supported(variant))
            continue;
        struct word_run runs[3], *end = word_runs_add(runs, now, count);
        ck_assert_ptr_eq(change_encoding_for(variant)(runs, end, previous, out),
                         out + (next - expected));
        ck_assert_mem_eq(out, expected, (next - expected) * sizeof *out);
        ck_assert_mem_eq(previous, now, count * sizeof *now);
    }
}
END_TEST

START_TEST(ticks_start_clear_of_the_kernels_own)
{
    for (int i = 0; i < 10000; i++) {
        int64_t fast = pacer_start(100 * NS_PER_US, 0).deadline % (100 * NS_PER_US);
        int64_t slow = pacer_start(4 * NS_PER_MS, 0).deadline % NS_PER_MS;
        if (fast < 25000 || fast > 32000 || slow < 250000 || slow > 750000)
            ck_abort_msg("they start %jd and %jd ns after it", (intmax_t)fast, (intmax_t)slow);
    }
}
END_TEST

const char suite_name[] = "exchange";

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_ring_delivers_whole_messages_in_order);
    tcase_add_test(tests, a_ring_is_written_in_place_only_where_it_has_unbroken_room);
    tcase_add_test(tests, a_full_ring_refuses_and_a_message_shows_only_once_committed);
    tcase_add_test(tests, a_triple_buffer_never_tears_or_goes_back_and_ends_on_the_newest);
    tcase_add_loop_test(tests, a_percentile_is_never_low_and_at_most_a_bucket_high, 0, 20);
    tcase_add_test(tests, the_worst_duration_shows_while_others_are_added);
    tcase_add_loop_test(tests, every_variant_encodes_just_the_words_that_changed, 1, 141);
    tcase_add_test(tests, ticks_start_clear_of_the_kernels_own);
}
