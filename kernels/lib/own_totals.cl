// How a work-item of a reduction totals the segments among its own cells. There are three ways, and the fewer
// segments end there, the cheaper the way that serves.
//
// Each returns the work-item's part. The first segment to end lacks what came before the work-item, so its
// total is left in `leading`, for the caller to complete and write.
#include "lib/cells.cl"
#include "lib/walk.cl"

// Outputs are laid over the elements at which their segments end, and picked out later so that their stores
// coalesce. Long rows have few, so if those are wider than the elements the host leaves no room for them in a
// pack, and they go straight to memory.
#define STAGES_OUTPUTS (PACK * OUT_BYTES <= 16)

// The rows that end among a work-item's elements. Some may lie outside the array.
typedef struct {
    GLOBAL out_t *out;
    ulong next, count;
} rows_t;

FUNCTION void write_row(rows_t *rows, state_t total)
{
    if (rows->next < rows->count)
        rows->out[MIRROR(rows->next, rows->count)] = finish(total);
    rows->next++;
}

// Of consecutive packs in one segment. `index` is that of their first element in the order of the scan.
FUNCTION state_t total_of_cells(LOCAL const cells_t *cells, uint first, uint packs, long index)
{
#if FOLDS_RUNS
    seen_t values[ITEMS];
    UNROLL
    for (uint i = 0; i < packs * PACK; i++)
        values[MIRROR(i, packs * PACK)] =
            SEEN(input_at(read_cell(cells, OWN_CELL(first + i / PACK)), MIRROR(i % PACK, PACK)));
    return fold_runs(values, packs * PACK, index - MIRROR(0, packs * PACK), ITEMS, 0);
#else
    state_t total;
    FOLD_ITEMS(total, 0, packs * PACK, own_item(cells, first * PACK + i), index + DIRECTION * i);
    return total;
#endif
}

// No segment ends, unless at the last element.
FUNCTION part_t total_at_once(LOCAL const cells_t *cells, course_t course, state_t *leading)
{
    *leading = total_of_cells(cells, 0, PACKS, course.index);
    return make_part(course.ends ? identity() : *leading, course.ends != 0);
}

// At most one segment ends. Only the pack that it splits is taken element by element.
FUNCTION part_t total_by_packs(LOCAL const cells_t *cells, course_t course, state_t *leading)
{
    uint end = course.ends ? steps_to_end(course.ends) : ITEMS, split = end / PACK;
    // The first element's index, if it were in the segment before the end, and in the one after.
    long early = REVERSE && course.ends ? end : course.index, late = REVERSE ? course.index : -1L - end;
    state_t head = identity(), tail = identity(), running = identity();
    if (course.ends) {
        pack_t pack = read_cell(cells, OWN_CELL(split));
        UNROLL
        for (uint i = 0; i < PACK; i++) {
            uint step = split * PACK + i;
            tail = append_item(tail, item_in(pack, MIRROR(i, PACK)),
                               (step <= end ? early : late) + DIRECTION * step);
            head = step == end ? tail : head;
            tail = step == end ? identity() : tail;
        }
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t total =
            total_of_cells(cells, turn, 1, (turn < split ? early : late) + DIRECTION * turn * PACK);
        *leading = turn == split ? running : *leading;
        running = turn == split ? tail : combine(running, total);
    }
    *leading = combine(*leading, head);
    return make_part(running, course.ends != 0);
}

// Any number of segments end, and this writes their outputs.
FUNCTION part_t total_by_elements(LOCAL cells_t *cells, course_t course, rows_t rows, state_t *leading)
{
    walk_t walk = start_first_walk(course);
    bool is_leading = true;
    UNROLL_BY_4
    for (uint turn = 0; turn < PACKS; turn++) {
        pack_t pack = read_cell(cells, OWN_CELL(turn)), outputs = blank_pack();
        UNROLL
        for (uint i = 0; i < PACK; i++) {
            bool is_end = is_at_end(&walk);
            state_t total = add_step(&walk, item_in(pack, MIRROR(i, PACK)));
            if (STAGES_OUTPUTS &&
                (STATE_BYTES <= OUT_BYTES || is_end)) // a wide state may be costly to finish
                set_output(&outputs, MIRROR(i, PACK), finish(total));
            if (!STAGES_OUTPUTS && is_end)
                write_row(&rows, total);
            *leading = is_leading ? total : *leading;
            is_leading &= !is_end;
        }
        if (STAGES_OUTPUTS)
            cells->elements[OWN_CELL(turn)] = outputs.words;
    }
    return part_after(&walk, course);
}
