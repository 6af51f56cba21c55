// Draws layouts in which one dimension stands where kernels break, and the others are small.
#include "draw.h"

#include "base/base.h"
#include <inttypes.h>

enum { MOST_ELEMENTS = 1 << 19 };

typedef enum { INNER, SEGMENT_COUNT, LENGTH, SEGMENT_LENGTH, OUTER, SIZE, DIMENSION_COUNT } dimension_t;

bool set_shape(room_t room, uint64_t outer, uint64_t length, uint64_t inner, problem_t *problem)
{
    uint64_t common = room.sizes.multiple;
    for (uint64_t other = length * inner; other > 0;) {
        uint64_t rest = common % other;
        common = other;
        other = rest;
    }
    outer = round_up(outer, room.sizes.multiple / common);
    if (__builtin_mul_overflow(outer, length * inner, &problem->n) || !has_room(room, problem->n))
        return false;
    problem->layout.spec = inner == 1   ? keep_shape((dimensions_t){{outer, length}, 2}, 1)
                           : outer == 1 ? keep_shape((dimensions_t){{length, inner}, 2}, 0)
                                        : keep_shape((dimensions_t){{outer, length, inner}, 3}, 1);
    return true;
}

// Past a work-group, a tile, and a grid's second dimension or a 16-bit count.
static uint64_t draw_edge(dice_t *dice, uint64_t round, uint64_t wg)
{
    const bounds_t edges[] = {{wg + 1, 4 * wg}, {4097, 8192}, {1, 1}, {65536, 72000}, {0, 0}};
    size_t which = round % (COUNT_OF(edges) + 1);
    if (which < COUNT_OF(edges))
        return edges[which].least + throw_below(dice, edges[which].most - edges[which].least + 1);
    uint64_t any = draw_dimension(dice, throw_below(dice, UINT64_MAX), 64 * KIB);
    return any - 1 + throw_below(dice, 3);
}

// As long as keeps the array small, beside dimensions whose product is `others`.
static uint64_t draw_beside(dice_t *dice, uint64_t others)
{
    uint64_t most = min_u64(300, MOST_ELEMENTS / max_u64(1, others));
    return most < 2 ? 1 : min_u64(most, draw_dimension(dice, throw_below(dice, UINT64_MAX), most));
}

static bool draw_edge_shape(dice_t *dice, room_t room, dimension_t which, uint64_t edge, problem_t *problem)
{
    bool has_columns = room.columns && (which == INNER || throw_below(dice, 2));
    uint64_t second = draw_beside(dice, has_columns ? 2 * edge : edge);
    uint64_t third = has_columns ? draw_beside(dice, max_u64(1, edge) * second) : 1;
    return which == INNER    ? set_shape(room, third, second, edge, problem)
           : which == LENGTH ? set_shape(room, second, edge, third, problem)
                             : set_shape(room, edge, second, third, problem);
}

static uint64_t draw_empty_run(dice_t *dice, bool is_wanted)
{
    return is_wanted ? log_uniform(throw_below(dice, UINT64_MAX), (bounds_t){1, 8192}) : 0;
}

// Empty segments stand at both ends, at one or at neither, in turn. With a length of 0, all are empty.
static bool draw_edge_segments(dice_t *dice, room_t room, dimension_t which, uint64_t edge,
                               problem_t *problem)
{
    enum { FIRST, BEFORE, MAIN, AFTER, PADDING, LAST, RUNS };
    uint64_t ends = which == SEGMENT_COUNT && edge <= 1 ? 0 : 3 - dice->turns[OF_ENDS]++ % 4;
    uint64_t other = draw_beside(dice, edge);
    segment_run_t runs[RUNS] = {[MAIN] = {other, edge, edge}};
    if (which == SEGMENT_COUNT) {
        runs[MAIN] = (segment_run_t){edge, edge == 1 ? 1 : throw_below(dice, 2), other};
    } else if (edge > 1) {
        runs[BEFORE] = (segment_run_t){throw_below(dice, 4), 1, 9};
        runs[MAIN].count = min_u64(other, 3);
        runs[AFTER] = (segment_run_t){throw_below(dice, 4), 1, 9};
    }
    problem->n = 0;
    spec_sets_size(keep_runs(runs, RUNS), &problem->n);
    uint64_t padding = round_up(problem->n, room.sizes.multiple) - problem->n;
    runs[FIRST].count = draw_empty_run(dice, ends & 1);
    runs[PADDING] = (segment_run_t){padding > 0, padding, padding};
    runs[LAST].count = draw_empty_run(dice, ends & 2);
    problem->n += padding;
    problem->layout.spec = keep_runs(runs, RUNS);
    return has_room(room, problem->n);
}

bool draw_edge_layout(dice_t *dice, room_t room, batch_t *batch)
{
    const bool allowed[DIMENSION_COUNT] = {room.columns,  room.segments, room.rows,
                                           room.segments, room.rows,     true};
    while (!allowed[dice->edges % DIMENSION_COUNT])
        dice->edges++;
    dimension_t which = (dimension_t)(dice->edges % DIMENSION_COUNT);
    uint64_t edge = draw_edge(dice, dice->edges++ / DIMENSION_COUNT, max_u64(256, batch->wg.x));
    problem_t *problem = &batch->problem;
    if (which == SEGMENT_COUNT || which == SEGMENT_LENGTH)
        return draw_edge_segments(dice, room, which, edge, problem);
    if (which != SIZE)
        return draw_edge_shape(dice, room, which, edge, problem);
    problem->n = round_up(edge, room.sizes.multiple);
    problem->layout.spec = room.flat ? NULL : keep_rule(intern("0..%" PRIu64, draw_beside(dice, 1)));
    return has_room(room, problem->n);
}
