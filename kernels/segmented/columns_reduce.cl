// Reduces columns, for any GPU. A group goes down several tiles (columns.cl), and writes the totals of the
// segments that lie wholly in them. It leaves the others to a second launch (fix_up.cl). Traffic: n.
#include "segmented/columns.cl"
#include "segmented/fix_up.cl"

// Where this work-item's column of a segment has its output.
FUNCTION ulong output_place(matrix_t matrix, ulong segment)
{
    return MIRROR(segment * matrix.inner + matrix.column, count_segments(matrix.bounds) * matrix.inner);
}

// Writes the totals of the segments that end in this lane's span, from `segment` on. The first goes to
// `leading`, if that is not null.
FUNCTION void write_totals(GLOBAL out_t *out, matrix_t matrix, segment_t segment, GLOBAL state_t *leading,
                           const item_t *items, walk_t walk)
{
    GLOBAL out_t *output = out + output_place(matrix, segment.number);
    UNROLL
    for (uint i = 0; i < ITEMS; i++) {
        bool is_tail = is_at_tail(&walk);
        state_t total = take_step(&walk, items[i]);
        if (is_tail) {
            if (leading)
                *leading = total;
            else if (!RAGGED || segment.number != NO_SEGMENT)
                *output = finish(total);
            leading = 0;
            segment = RAGGED ? next_full_segment(matrix.bounds, segment) : segment;
            output =
                RAGGED ? out + output_place(matrix, segment.number) : output + DIRECTION * (long)matrix.inner;
        }
    }
}

// Writes the keys of the runs that end in the span, from number `run` on.
FUNCTION void write_keys(matrix_t matrix, ulong run, ulong line, tails_t tails)
{
    NO_UNROLL
    for (; KEYED && matrix.column == 0 && tails; tails &= tails - 1, run++)
        write_key(matrix.bounds, run, line + steps_to_tail(tails));
}

// No lane meets an empty segment, so the groups share those out.
FUNCTION void write_empty_segments(GLOBAL out_t *out, matrix_t matrix)
{
#if RAGGED
    for (ulong segment = GLOBAL_ID; segment < matrix.bounds.segments; segment += GROUP_COUNT * WG_SIZE) {
        range_t places = places_of(matrix.bounds, segment);
        for (ulong column = 0; places.begin == places.end && column < matrix.inner; column++)
            out[output_of(matrix.bounds, segment) * matrix.inner + column] = finish(identity());
    }
#endif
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
        load_items(inputs_at(in, matrix, line, matrix.column), apart * input_stride(matrix), ITEMS, items);
        state_t total;
        FOLD_ITEMS(total, 0, ITEMS, items[i], index_in(segment, line + i * apart));
        share = combine(share, total);
    }
    return share;
}

// A group goes down `steps` tiles, which then count as one, so that few records are left to join.
KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ulong inner, ARRAY(opening_t, scratch),
              ulong steps)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK(out);
    SHARED stage_t stage;
    bounds_t bounds = BOUNDS(0);
    matrix_t matrix = make_matrix((uint)GROUP_ID, bounds, inner);
    ulong height = steps * TILE_LINES, first = matrix.tile * height,
          record = matrix.tile * inner + matrix.column;
    segment_t open = segment_at(bounds, first);
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), divide_up(n, height) * inner);

    allow_next_launch();
    write_empty_segments(out, matrix);
    pair_t above = make_pair(identity(), false);
    // `plain` is the leading tiles that have no tail, which need no block scan each.
    range_t plain = {first, first};
    if (COMMUTATIVE || !STAGED) {
        plain.end += min(height, ((RAGGED ? min(open.places.end, n) : open.places.end) - 1 - first) /
                                     TILE_LINES * TILE_LINES);
        state_t share = share_of_lines(inputs, matrix, open.places, plain);
        above = block_scan(&stage.block, make_pair(share, false)).all;
    }
    NO_UNROLL
    for (ulong top = plain.end; top < min(first + height, n); top += TILE_LINES) {
        item_t items[ITEMS];
        load_span(&stage, inputs, matrix, top, items);
        if (STAGED && top + TILE_LINES < first + height) // or no loads would be in flight meanwhile
            prefetch_lines(inputs, matrix, top + TILE_LINES);
        ulong line = top + LANE * ITEMS;
        segment_t segment = segment_at(bounds, line);
        flags_t flags = span_flags(matrix, segment, line);
        flags.tails &= first_bits(matrix.has_column ? lines_before(n, line, ITEMS) : 0);
        scanned_t scanned = scan_pairs(&stage, items, flags);
        if (flags.tails)
            write_totals(out, matrix, segment,
                         CROSSES_TILES && segment.places.begin < first ? carry_outs.leading + record : 0,
                         items, start_walk(flags, last_carry(above.state), scanned));
        write_keys(matrix, segment.number, line, flags.tails);
        above = combine_pairs(above, scanned.all);
    }
    if (CROSSES_TILES && matrix.has_column && LANE == 0)
        record_carry_out(carry_outs, record, output_place(matrix, open.number),
                         RAGGED && open.number == NO_SEGMENT ? matrix.tile : open.places.begin / height,
                         above);
}
