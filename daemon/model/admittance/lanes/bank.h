/* A bank's copy of its models, and one tick's copy of their state, inputs and outputs. */
#pragma once

#include <string.h>

#include "model/admittance/bank.h"
#include "model/admittance/lanes/table.h"
#include "model/admittance/solver.h"
#include "schema/warning.h"

/* Each struct is held as one vector for each of its words, and read by its own members' names. */
#define WORD(type, member) ((int)(offsetof(struct admittance_##type, member) / sizeof(double)))
#define WORDS(type) ((int)(sizeof(struct admittance_##type) / sizeof(double)))

/* Two tables are read a second time, for the lower end of travel. */
enum {
    LOWER_PUSH_BACK_TABLE = ADMITTANCE_TABLE_COUNT,
    LOWER_TAPER_TABLE,
    READER_COUNT
};

struct bank {
    struct admittance_job jobs[LANES];
    unsigned driven; /* bit per lane that has a driven table */
    mask enable, subtracts_dead_zone;
    mask damper_curves; /* the damping depends on the velocity */
    struct span ends;   /* of travel, to measure distances from; 0 where there is none */
    vector model[WORD(model, enable)];
    struct reader readers[READER_COUNT];
} __attribute__((may_alias));

_Static_assert(sizeof(struct bank) <= sizeof((struct admittance_bank){0}.lanes), "make more room");

struct work {
    struct bank *bank;
    const vector *gains; /* the models', or where their glides have got to */
    mask gliding, warnings;
    vector tick[WORD(tick, drivers)], inputs[WORDS(inputs)], outputs[WORDS(outputs)];
    /* The rest of a glide stays where it is, and is worked on lane by lane. */
    vector state[WORD(state, glide.gains)];
};

/* A member beyond the words that are held in lanes does not compile. */
#define IN_LANES(array, type, member)                                                              \
    ((array)[WORD(type, member) + 0 * sizeof(struct {                                              \
                                      _Static_assert(                                              \
                                          WORD(type, member) < COUNT_OF(array), #member            \
                                          " is not in the lanes: see struct admittance_" #type);   \
                                      char unused;                                                 \
                                  })])

/* These need a `work` in scope. */
#define MODEL(member) IN_LANES(work->bank->model, model, member)
#define READER(table) (&work->bank->readers[table])
#define GAIN(member) (work->gains[WORD(gains, member)])
#define TICK(member) IN_LANES(work->tick, tick, member)
#define IN(member) (work->inputs[WORD(inputs, member)])
#define OUT(member) (work->outputs[WORD(outputs, member)])
#define STATE(member) IN_LANES(work->state, state, member)
#define MOTION(member) STATE(motion.member)
#define WARN(name, lanes) (work->warnings |= (lanes) & (1 << WARN_##name))

/* For a word that is an integer. */
VECTOR_FUNCTION mask is_set(vector word)
{
    return (mask)word != 0;
}

VECTOR_FUNCTION vector as_flag(mask lanes)
{
    return (vector)(lanes & 1);
}

/* One less, but no less than zero. */
VECTOR_FUNCTION vector counted_down(vector word)
{
    return (vector)((mask)word + is_set(word));
}

/* Of an odd number of words, the last two pairs overlap. */
VECTOR_FUNCTION int pair_start(int word, int count)
{
    return word + 1 < count ? word : word - 1;
}

/* `member` is where a job has its pointer to the words. */
VECTOR_FUNCTION void gather(vector *vectors, int count, const struct bank *bank, size_t member)
{
    const double *from[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&from[lane], (const char *)&bank->jobs[lane] + member, sizeof from[lane]);
    UNROLLED
    for (int word = 0; word < count; word += 2)
        gather_pair(&vectors[pair_start(word, count)], from, pair_start(word, count));
}

/* The words from `first` up to `end`. */
VECTOR_FUNCTION void scatter(const vector *vectors, int first, int end, const struct bank *bank,
                             size_t member)
{
    double *to[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&to[lane], (const char *)&bank->jobs[lane] + member, sizeof to[lane]);
    UNROLLED
    for (int word = first; word < end; word += 2)
        scatter_pair(&vectors[pair_start(word, end)], to, pair_start(word, end));
}

#define GATHER(member)                                                                             \
    gather(work->member, COUNT_OF(work->member), work->bank,                                       \
           offsetof(struct admittance_job, member))
#define SCATTER(member, first, end)                                                                \
    scatter(work->member, first, end, work->bank, offsetof(struct admittance_job, member))

VECTOR_FUNCTION void spread_words(vector *vectors, int lane, const void *words, int count)
{
    for (int word = 0; word < count; word++)
        vectors[word][lane] = ((const double *)words)[word];
}

/* Far from an end that does not exist, nothing pushes back or tapers. */
VECTOR_FUNCTION void open_end(struct bank *bank, int lane, double end, vector *ends, int push_back,
                              int taper)
{
    const struct lookup *tables = bank->jobs[lane].model->tables;
    reader_open(&bank->readers[push_back], lane, &tables[PUSH_BACK_TABLE]);
    reader_open(&bank->readers[taper], lane, &tables[TAPER_TABLE]);
    (*ends)[lane] = isinf(end) ? 0 : end;
    if (isinf(end)) {
        reader_fix(&bank->readers[push_back], lane, 0);
        reader_fix(&bank->readers[taper], lane, 1);
    }
}

/* A spare lane repeats the last job, and so stores the same results again. */
static TARGET void load_bank(void *lanes, const struct admittance_job *jobs, int count)
{
    struct bank *bank = lanes;
    bank->driven = 0;
    for (int lane = 0; lane < LANES; lane++) {
        bank->jobs[lane] = jobs[lane < count ? lane : count - 1];
        const struct admittance_model *model = bank->jobs[lane].model;
        spread_words(bank->model, lane, model, COUNT_OF(bank->model));
        bank->enable[lane] = -model->enable;
        bank->subtracts_dead_zone[lane] = -model->subtracts_dead_zone;
        bank->damper_curves[lane] = -admittance_damper_curves(model);
        for (int table = 0; table < ADMITTANCE_TABLE_COUNT; table++) {
            reader_open(&bank->readers[table], lane, &model->tables[table]);
            bank->driven |= model->tables[table].driven << lane;
        }
        open_end(bank, lane, model->position.max, &bank->ends.max, PUSH_BACK_TABLE, TAPER_TABLE);
        open_end(bank, lane, model->position.min, &bank->ends.min, LOWER_PUSH_BACK_TABLE,
                 LOWER_TAPER_TABLE);
    }
}

VECTOR_FUNCTION double push_back_at(const struct lookup *table, double distance)
{
    return distance < INFINITY ? lookup_at(table, distance) : 0;
}

/* A table that another signal drives is a constant for the length of a tick. */
RARE_FUNCTION void read_driven_tables(struct bank *bank)
{
    FOR_EACH_BIT (lane, bank->driven) {
        const struct admittance_model *model = bank->jobs[lane].model;
        for (int which = 0; which < ADMITTANCE_TABLE_COUNT; which++) {
            const struct lookup *table = &model->tables[which];
            double driver = bank->jobs[lane].tick->drivers[which];
            if (!table->driven)
                continue;
            if (which == PUSH_BACK_TABLE) {
                reader_fix(&bank->readers[which], lane,
                           push_back_at(table, model->position.max - driver));
                reader_fix(&bank->readers[LOWER_PUSH_BACK_TABLE], lane,
                           push_back_at(table, driver - model->position.min));
                continue;
            }
            reader_fix(&bank->readers[which], lane, lookup_at(table, driver));
            if (which == TAPER_TABLE)
                reader_fix(&bank->readers[LOWER_TAPER_TABLE], lane, lookup_at(table, driver));
        }
    }
}
