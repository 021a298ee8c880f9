/* Reads a table in each lane. */
#pragma once

#include "model/admittance/lanes/arithmetic.h"
#include "model/lookup.h"

/*
 * A copy of the straight piece that each lane last read. The next input mostly lies on it too,
 * which saves the search. It never changes a result.
 */
struct reader {
    mask input_bits; /* all but the sign, for a symmetric table */
    vector from, to, y, slope;
    const struct lookup *tables[LANES]; /* NULL where the lane is fixed */
};

struct sample {
    vector value, slope;
};

VECTOR_FUNCTION void reader_keep(struct reader *reader, int lane, struct lookup_piece piece)
{
    reader->from[lane] = piece.from;
    reader->to[lane] = piece.to;
    reader->y[lane] = piece.y;
    reader->slope[lane] = piece.slope;
}

/* The lane gives `value` for any finite input. */
VECTOR_FUNCTION void reader_fix(struct reader *reader, int lane, double value)
{
    reader->tables[lane] = NULL;
    reader_keep(reader, lane, lookup_flat_piece(value, INFINITY));
}

VECTOR_FUNCTION void reader_open(struct reader *reader, int lane, const struct lookup *table)
{
    reader->tables[lane] = table;
    reader->input_bits[lane] = table->symmetric ? INT64_MAX : -1;
    reader_keep(reader, lane, lookup_piece_at(table, 0));
}

RARE_FUNCTION void reader_search(struct reader *reader, vector x, mask lost)
{
    FOR_EACH_LANE (lane, lost)
        if (reader->tables[lane])
            reader_keep(reader, lane, lookup_piece_at(reader->tables[lane], x[lane]));
}

VECTOR_FUNCTION struct sample reader_sample(struct reader *reader, vector input)
{
    vector x = only(reader->input_bits, input);
    mask lost = (x < reader->from) | (x >= reader->to);
    if (rarely_any(lost))
        reader_search(reader, x, lost);
    mask mirrored = (mask)x ^ (mask)input;
    return (struct sample){reader->y + reader->slope * (x - reader->from),
                           (vector)((mask)reader->slope ^ mirrored)};
}
