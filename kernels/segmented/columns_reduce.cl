// Reduces columns, for any GPU. A group goes down several tiles (columns.cl), and writes the totals of the
// segments that lie wholly in them. It leaves the others to a second launch (fix_up.cl). Traffic: n.
#include "segmented/columns.cl"
#include "segmented/fix_up.cl"

// Writes the totals of the segments that end in this lane's span. The first goes to `leading`, if that is not
// null.
FUNCTION void write_totals(GLOBAL out_t *out, long stride, GLOBAL state_t *leading, const item_t *items,
                           walk_t walk)
{
    UNROLL
    for (uint i = 0; i < ITEMS; i++) {
        bool is_tail = is_at_tail(&walk);
        state_t total = take_step(&walk, items[i]);
        if (is_tail) {
            if (leading)
                *leading = total;
            else
                *out = finish(total);
            leading = 0;
            out += stride;
        }
    }
}

// This work-item's share of some whole tiles in which no segment ends. Nothing is exchanged on the way. The
// lanes take the lines in turn, which coalesces however short those are. If order matters, each takes a run.
FUNCTION state_t share_of_lines(inputs_t in, matrix_t matrix, range_t segment, range_t lines)
{
    const uint apart = COMMUTATIVE ? LANES : 1;
    ulong line = lines.begin + LANE * (COMMUTATIVE ? 1 : (lines.end - lines.begin) / LANES);
    state_t share = identity();
    NO_UNROLL
    for (ulong top = lines.begin; top < lines.end; top += TILE_LINES, line += apart * ITEMS) {
        GROUP_BARRIER(); // warps that drift apart read DRAM out of order
        if (!matrix.has_column)
            continue;
        item_t items[ITEMS];
        load_items(inputs_from(in, place_of(matrix, line, matrix.column)),
                   DIRECTION * apart * (long)matrix.inner, ITEMS, items);
        state_t total;
        FOLD_ITEMS(total, 0, ITEMS, items[i], index_in(segment, line + i * apart));
        share = combine(share, total);
    }
    return share;
}

// A group goes down `steps` tiles, which then count as one, so that few records are left to join.
KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
              ARRAY(opening_t, scratch), ulong steps)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK(out);
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    ulong height = steps * TILE_LINES, first = matrix.tile * height,
          record = matrix.tile * inner + matrix.column;
    ulong outputs = lines / length * inner, origin = first / length * length;
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), divide_up(lines, height) * inner);

    allow_next_launch();
    pair_t above = make_pair(identity(), false);
    // `plain` is the leading tiles that have no tail, which need no block scan each.
    range_t segment = {origin, origin + length}, plain = {first, first};
    if (COMMUTATIVE || !STAGED) {
        plain.end += min(height, (segment.end - 1 - first) / TILE_LINES * TILE_LINES);
        state_t share = share_of_lines(inputs, matrix, segment, plain);
        above = block_scan(&stage.block, make_pair(share, false)).all;
    }
    NO_UNROLL
    for (ulong top = plain.end; top < min(first + height, lines); top += TILE_LINES) {
        item_t items[ITEMS];
        load_span(&stage, inputs, matrix, top, items);
        if (STAGED && top + TILE_LINES < first + height) // or no loads would be in flight meanwhile
            prefetch_lines(inputs, matrix, top + TILE_LINES);
        ulong line = top + LANE * ITEMS, slab = line / length;
        flags_t flags = even_flags(length, line - slab * length);
        flags.tails &= first_bits(matrix.has_column ? lines_from(matrix, line, ITEMS) : 0);
        scanned_t scanned = scan_pairs(&stage, items, flags);
        if (flags.tails)
            write_totals(out + MIRROR(slab * inner + matrix.column, outputs), DIRECTION * (long)inner,
                         CROSSES_TILES && slab * length < first ? carry_outs.leading + record : 0, items,
                         start_walk(flags, last_carry(above.state), scanned));
        above = combine_pairs(above, scanned.all);
    }
    if (CROSSES_TILES && matrix.has_column && LANE == 0)
        record_carry_out(carry_outs, record, MIRROR(first / length * inner + matrix.column, outputs),
                         origin / height, above);
}
