// How a reduction finishes the segments that cross from tile to tile. Nobody waits.
//
// A tile writes the outputs of the segments that lie wholly inside it, and records what lies at its edges.
// A second, small launch joins those records. There is one for each tile and column.
#include "lib/accumulator.cl"
#include "lib/bands.cl"
#include "lib/overlap.cl"

typedef struct {
    ulong output; // of the segment that is open at the tile's start
    uint origin;  // the tile in which that segment starts
    uint is_cut;  // some segment ends in the tile
} opening_t;

typedef struct {
    GLOBAL opening_t *openings;
    GLOBAL state_t *leading, *trailing; // the totals up to the first cut, and after the last
} edges_t;

FUNCTION edges_t edges_in(GLOBAL opening_t *scratch, ulong records)
{
    GLOBAL state_t *states = (GLOBAL state_t *)(scratch + records);
    edges_t edges = {scratch, states, states + records};
    return edges;
}

FUNCTION void record_edges(edges_t edges, ulong record, ulong output, ulong origin_tile, part_t all)
{
    opening_t opening = {output, (uint)origin_tile, all.is_cut};
    edges.openings[record] = opening;
    edges.trailing[record] = all.state;
}

// This band's share of the totals of some tiles. A batch of loads is in flight at a time.
FUNCTION state_t share_of_tiles(GLOBAL const state_t *totals, ulong stride, uint begin, uint end)
{
    enum { BATCH = STATE_BYTES > 8 ? 4 : 16 };
    uint share = (end - begin + BANDS - 1) / BANDS;
    begin += BAND * share;
    end = min(end, begin + share);
    accumulator_t sum = accumulator_of(identity());
    NO_UNROLL
    for (; begin < end; begin += BATCH) {
        state_t batch[BATCH], total = identity();
        UNROLL
        for (uint i = 0; i < BATCH; i++)
            batch[i] = totals[min(begin + i, end - 1) * stride];
        UNROLL
        for (uint i = 0; i < BATCH; i++)
            total = begin + i < end ? combine(total, batch[i]) : total;
        accumulate(&sum, total);
    }
    return sum.total;
}

// Each band takes a tile. Only the first segment to end in a group can have started before the group's tiles,
// and all the bands total those earlier tiles together.
KERNEL join_edges(ARRAY(out_t, out), ARRAY(opening_t, scratch), ulong tiles, ulong columns)
{
    SEEK(out);
    SEEK(scratch);
    SHARED bands_t exchange;
    SHARED uint earliest[WIDTH];
    edges_t edges = edges_in(scratch, tiles * columns);
    ulong panels = divide_up(columns, WIDTH), column = GROUP_ID % panels * WIDTH + COLUMN;
    uint first = (uint)(GROUP_ID / panels) * BANDS, tile = first + BAND;
    bool has_column = BAND < BANDS && column < columns;

    opening_t opening = {0, tile, false};
    state_t leading = identity(), trailing = identity();
    await_earlier_launch();
    if (has_column && tile < tiles) {
        opening = edges.openings[tile * columns + column];
        trailing = edges.trailing[tile * columns + column];
    }
    bool closes = opening.is_cut && opening.origin < tile;
    if (closes)
        leading = edges.leading[tile * columns + column];
    if (BAND == 0)
        earliest[COLUMN] = first;
    part_t before = scan_bands(&exchange, make_part(trailing, opening.is_cut)).before;
    if (closes && !before.is_cut)
        earliest[COLUMN] = min(opening.origin, first);
    GROUP_BARRIER();

    state_t share = identity();
    if (has_column)
        share = share_of_tiles(edges.trailing + column, columns, earliest[COLUMN], first);
    part_t earlier = scan_bands(&exchange, make_part(share, false)).all;
    if (closes)
        out[opening.output] = finish(combine(join_parts(earlier, before).state, leading));
}
