/*
 * Shared memory, version 1: what the daemon and libadmit agree on. Signals are found by name in the
 * directory and blocks by the header's offsets, so signals can be added without a new version.
 * The first libadmit knows only axes, so all that is of other units comes after what is of them.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/futex.h"

#define SHM_MAGIC UINT32_C(0x544d4441) /* "ADMT" */
#define SHM_VERSION 1

/* Every shared word is atomic, which makes a torn copy a retry and not undefined behaviour. */
typedef _Atomic uint64_t shm_word;

static inline void shm_store(shm_word *to, const void *from, size_t words)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < words; i++) {
        uint64_t word;
        memcpy(&word, (const char *)from + i * sizeof word, sizeof word);
        atomic_store_explicit(&to[i], word, memory_order_release);
    }
}

/* For words that seldom change: a line that is not stored to stays in the reader's cache. */
static inline void shm_store_changes(shm_word *to, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (atomic_load_explicit(&to[i], memory_order_relaxed) != from[i])
            atomic_store_explicit(&to[i], from[i], memory_order_release);
}

static inline void shm_load(void *to, const shm_word *from, size_t words)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < words; i++) {
        uint64_t word = atomic_load_explicit(&from[i], memory_order_acquire);
        memcpy((char *)to + i * sizeof word, &word, sizeof word);
    }
}

/*
 * Both directions use a ring of pages, each led by a stamp: the number of what it holds, or 0 while
 * it is being written. A reader copies the newest page and keeps the copy if the stamp stood.
 */

static inline void shm_page_open(shm_word *page)
{
    atomic_store_explicit(page, 0, memory_order_relaxed);
}

static inline void shm_page_close(shm_word *page, shm_word *newest, uint64_t number)
{
    atomic_store_explicit(page, number, memory_order_release);
    atomic_store_explicit(newest, number, memory_order_release);
}

static inline bool shm_page_holds(const shm_word *page, uint64_t number)
{
    return atomic_load_explicit(page, memory_order_acquire) == number;
}

/* The outputs: read-only for clients. Offsets are in bytes from the header. */

struct shm_header {
    uint32_t magic, version;
    uint32_t axis_count, signal_count, input_count; /* inputs are the first signals */
    uint32_t paced;                                 /* the first axis's writer triggers the tick */
    uint32_t axes_offset, signals_offset, pages_offset;
    uint32_t page_count, page_words;
    uint32_t first_signal_word; /* a page: stamp, struct tick_facts, then each axis's signals */
    double period;
    shm_word newest;        /* the tick's number, from 1 */
    _Atomic uint32_t wake;  /* a futex that changes with every tick, and when the daemon ends */
    _Atomic uint32_t ended; /* set by a daemon that stops in order */
    uint32_t unit_count, units_offset; /* all units, the axes first */
    uint32_t input_words;              /* the size of a writer's `pages` */
    _Atomic uint32_t tick_cpu;         /* where the last tick ran, from 1; 0 is not known */
};

struct shm_axis {
    char name[32];
    uint32_t blocks; /* bit per block that it has */
    uint32_t unused;
};

struct shm_unit {
    char name[32];
    uint32_t blocks;
    uint32_t signals_offset, signal_count, input_count; /* of its kind's struct shm_signal */
    uint32_t first_signal;                              /* counted from first_signal_word */
    uint32_t record_word, record_stride; /* in `pages`: its record of page 0, and on to page 1's */
    uint32_t unused;
};

struct shm_signal {
    char path[64]; /* below the axis */
    uint32_t block, unused;
    double initial;
};

/* Only 8-byte words; only ever add at the end. */
struct tick_facts {
    uint64_t tick, missed;
    uint64_t paces; /* the pacing writer's count, as of the inputs that this tick used */
    uint64_t generation, config_hash;
};

static inline shm_word *shm_output_page(const struct shm_header *header, uint64_t tick)
{
    return (shm_word *)((char *)header + header->pages_offset) +
           tick % header->page_count * header->page_words;
}

/* The inputs: one block for each writing client, so that its axes change in the same tick. */

struct doorbell {
    _Atomic uint32_t paces; /* a futex, raised once the inputs of that pace can be read */
    uint32_t unused;
    _Atomic int64_t rung_at; /* CLOCK_MONOTONIC */
};

static inline void doorbell_ring(struct doorbell *doorbell, uint32_t paces)
{
    atomic_store_explicit(&doorbell->rung_at, clock_now(), memory_order_relaxed);
    atomic_store(&doorbell->paces, paces);
    futex_wake_all(&doorbell->paces);
}

/* How long whoever has rung may busy-wait for the answer before it sleeps. Both in ns. */
static inline int64_t doorbell_watch_time(int64_t period)
{
    return period / 4 < 100 * NS_PER_US ? period / 4 : 100 * NS_PER_US;
}

#define SHM_INPUT_PAGES 2

struct shm_inputs {
    shm_word newest;
    struct doorbell doorbell;
    /* Each page: stamp, paces, then a record for each axis. Then the other units' records. */
    shm_word pages[];
};

enum {
    SHM_PAGE_PACES = 1,
    SHM_PAGE_RECORDS,
};

/*
 * A record: these words, then each input's value, then each input's count of rising edges, and for
 * more than 64 inputs a second word of GIVEN.
 */
enum {
    SHM_RECORD_WRITES,
    SHM_RECORD_GIVEN, /* bit per input that has been set */
    SHM_RECORD_VALUES,
};

static inline size_t shm_record_words(uint32_t input_count)
{
    return SHM_RECORD_VALUES + 2 * (size_t)input_count + (input_count > 64);
}

/* Which word of a record says whether this input has been set. */
static inline size_t shm_given_word(uint32_t input_count, uint32_t slot)
{
    return slot < 64 ? SHM_RECORD_GIVEN : SHM_RECORD_VALUES + 2 * (size_t)input_count;
}

static inline const struct shm_unit *shm_unit_at(const struct shm_header *header, int64_t index)
{
    return (const struct shm_unit *)((const char *)header + header->units_offset) + index;
}

/* In words from `pages`: where write `number` has its stamp, and a unit's record. */
static inline size_t shm_page_word(const struct shm_header *header, uint64_t number)
{
    return number % SHM_INPUT_PAGES *
           (SHM_PAGE_RECORDS + header->axis_count * shm_record_words(header->input_count));
}

static inline size_t shm_record_word(const struct shm_unit *unit, uint64_t number)
{
    return unit->record_word + number % SHM_INPUT_PAGES * unit->record_stride;
}

static inline size_t shm_inputs_size(const struct shm_header *header)
{
    return sizeof(struct shm_inputs) + header->input_words * sizeof(shm_word);
}

/*
 * The socket, SOCK_SEQPACKET. The daemon greets with a reply that carries the outputs' memfd. Each
 * claim gets a reply; a client's first successful one carries the memfd of its inputs.
 */

struct shm_claim {
    uint32_t version, unit;
};

enum shm_answer {
    SHM_REFUSED,
    SHM_GRANTED,
    SHM_ASK_AGAIN, /* the last writer has gone, and the tick is about to notice */
};

struct shm_reply {
    uint32_t version, answer;
    char refusal[248];
};
