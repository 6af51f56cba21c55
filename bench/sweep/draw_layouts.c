// Draws a problem's size and layout.
#include "draw.h"

#include "base/base.h"
#include <inttypes.h>

room_t room_for(const grid_t *grid, const user_kernel_t *kernel, const batch_t *batch)
{
    const axis_t *axes = grid->axes;
    if (kernel) {
        case_t c = {&kernel->algorithm, batch->problem, .wg = batch->wg, .items = batch->items};
        if (!batch->edge_kernel) {
            c.wg = (shape_t){(uint32_t)axes[AXIS_WG].values[0], 1};
            c.items = (unsigned)axes[AXIS_ITEMS].values[0];
        }
        bool shapes = kernel->header.shape == SAID_YES, segments = kernel->header.segments == SAID_YES;
        bool takes_rows = shapes || (segments && !missing_key(&kernel->header, (layout_form_t){0}));
        return (room_t){!segments,      takes_rows,    shapes && !segments,
                        segments,       sizes_for(&c), kernel->header.keys == SAID_YES,
                        &kernel->header};
    }
    bool flat = false, any = false, keys = false;
    for (size_t i = 0; i < axes[AXIS_ALGORITHM].count; i++) {
        unsigned traits = algorithms[axes[AXIS_ALGORITHM].values[i]].traits;
        flat |= !(traits & (IS_FOR_SEGMENTS | IS_BASELINE));
        any |= traits & TAKES_SEGMENTS;
        keys |= (traits & TAKES_SEGMENTS) && !(traits & IS_FOR_SEGMENTS);
    }
    return (room_t){flat || !any, any, any, any, {1, 0, INT64_MAX}, keys, NULL};
}

// A survey has a sixth of its inputs in each of these ranges of bytes, and so a third above 90 MiB.
static uint64_t draw_survey_size(dice_t *dice, const type_t *type)
{
    static const bounds_t ranges[] = {{128 * KIB, 2 * MIB}, {2 * MIB, 8 * MIB},    {8 * MIB, 32 * MIB},
                                      {32 * MIB, 90 * MIB}, {90 * MIB, 256 * MIB}, {90 * MIB, 256 * MIB}};
    uint64_t bits = throw_evenly(dice, OF_SIZE);
    uint64_t bytes = log_uniform(bits * COUNT_OF(ranges), ranges[random_below(bits, COUNT_OF(ranges))]);
    return min_u64(bytes / type->bytes, 128 * MIB);
}

static bool draw_shape(dice_t *dice, room_t room, bool has_columns, problem_t *problem)
{
    uint64_t n = problem->n;
    uint64_t inner =
        has_columns ? draw_dimension(dice, throw_evenly(dice, OF_INNER), min_u64(16 * KIB, n / 4)) : 1;
    uint64_t length =
        draw_dimension(dice, throw_evenly(dice, OF_LENGTH), min_u64(MIB, n / max_u64(2, inner)));
    return set_shape(room, max_u64(1, n / (length * inner)), length, inner, problem);
}

static bool draw_usual_layout(dice_t *dice, room_t room, problem_t *problem)
{
    enum { FLAT, ROWS, COLUMNS, SEGMENTS, SHAPE_TRIES = 20 };
    static const unsigned kinds[] = {FLAT, ROWS, COLUMNS, SEGMENTS, ROWS, COLUMNS};
    const bool allowed[] = {room.flat, room.rows, room.columns, room.segments};
    unsigned kind = FLAT;
    while (!allowed[kind = kinds[dice->layouts++ % COUNT_OF(kinds)]]) {
    }
    if (kind == SEGMENTS) {
        uint64_t least = throw_below(dice, 2),
                 most = draw_dimension(dice, throw_below(dice, UINT64_MAX), 32 * KIB);
        problem->layout.spec =
            keep_rule(throw_below(dice, 5) ? intern("%" PRIu64 "..%" PRIu64, least, most) : "power-law");
    }
    if (kind == FLAT || kind == SEGMENTS)
        return true;
    for (uint64_t tries = 0, n = problem->n; tries < SHAPE_TRIES; tries++, problem->n = n)
        if (draw_shape(dice, room, kind == COLUMNS, problem))
            return true;
    return false;
}

static bool draw_plain_layout(dice_t *dice, room_t room, batch_t *batch)
{
    const grid_t *grid = dice->grid;
    const draw_t *draw = &grid->draw;
    problem_t *problem = &batch->problem;
    bounds_t bounds = draw->sizes[throw_below(dice, draw->size_count)];
    if (grid->chosen[AXIS_SIZE]) {
        room.sizes.least = round_up(max_u64(room.sizes.least, bounds.least), room.sizes.multiple);
        room.sizes.most = min_u64(room.sizes.most, bounds.most) / room.sizes.multiple * room.sizes.multiple;
    }
    if (room.sizes.least > room.sizes.most)
        return false;
    // Every fourth is drawn as for a sweep, where several dimensions may be long at once.
    if (draw->seeks_faults && grid->layout_count == 0 && ++dice->problems % 4 != 0 &&
        draw_edge_layout(dice, room, batch))
        return true;
    bounds = (bounds_t){size_at_least(room.sizes, bounds.least), size_at_most(room.sizes, bounds.most)};
    bounds.most = max_u64(bounds.least, bounds.most);
    problem->n = size_at_most(room.sizes, draw->is_survey && !grid->chosen[AXIS_SIZE]
                                              ? draw_survey_size(dice, problem->in)
                                              : log_uniform(throw_evenly(dice, OF_SIZE), bounds));
    problem->layout.spec = NULL;
    if (grid->layout_count == 0)
        return draw_usual_layout(dice, room, problem);
    problem->layout.spec = &grid->layouts[throw_below(dice, grid->layout_count)].spec;
    spec_sets_size(problem->layout.spec, &problem->n);
    problem->n = whole_lines(problem->layout.spec, problem->n);
    return spec_fits(problem->layout.spec, problem->n);
}

bool draw_layout(dice_t *dice, room_t room, batch_t *batch)
{
    if (!draw_plain_layout(dice, room, batch))
        return false;
    if (dice->grid->layout_count == 0 && batch->problem.layout.spec)
        draw_form(dice, room, &batch->problem);
    return true;
}
