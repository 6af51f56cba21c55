// The reference for all but a flat array: each segment is walked in its own order, a block at a time.
#include "op_parts.h"

typedef struct {
    const problem_t *problem;
    const void *in, *gates, *actual;
    const uint64_t *offsets;
    tolerance_t tolerance;
    comparison_t parts[MAX_THREADS];
} walk_t;

static uint64_t index_in(const walk_t *walk, segment_t segment, uint64_t step)
{
    return segment.first + (walk->problem->reverse ? segment.count - 1 - step : step) * segment.stride;
}

// Returns `count` elements of the segment from step `done` on, in a row: where they lie, or else in `room`.
static const void *gather(const walk_t *walk, const type_t *type, const void *array, segment_t segment,
                          uint64_t done, uint64_t count, bits_t *room)
{
    if (segment.stride == 1 && !walk->problem->reverse)
        return (const char *)array + (segment.first + done) * type->bytes;
    for (uint64_t i = 0; i < count; i++)
        set_element(type, room, i, element_at(type, array, index_in(walk, segment, done + i)));
    return room;
}

static void compare_segment(const walk_t *walk, uint64_t number, comparison_t *found)
{
    const problem_t *problem = walk->problem;
    const type_t *type = problem->in;
    bool reduces = problem->primitive == REDUCE;
    segment_t segment = segment_at(&problem->layout, problem->n, walk->offsets, number);
    bits_t in_room[REFERENCE_BLOCK], gates_room[REFERENCE_BLOCK], actual_room[REFERENCE_BLOCK];
    comparison_t here = {.max_error = found->max_error};
    stretch_t stretch = {problem,
                         within_length(walk->tolerance, total_type(type, problem->out), segment.count), type,
                         .lead = problem->primitive == SCAN_INCLUSIVE, .length = segment.count};
    running_t running = total_of_stretch(&stretch);
    for (uint64_t done = 0; done < segment.count; done += stretch.count) {
        stretch.count = min_u64(REFERENCE_BLOCK, segment.count - done);
        stretch.in = gather(walk, type, walk->in, segment, done, stretch.count, in_room);
        if (walk->gates)
            stretch.gates = gather(walk, type, walk->gates, segment, done, stretch.count, gates_room);
        stretch.first_output = stretch.elements_before = done;
        if (stretch.leading_nans == done)
            stretch.leading_nans += count_leading_nans(type, stretch.in, stretch.count);
        if (!reduces) {
            stretch.actual =
                gather(walk, problem->out, walk->actual, segment, done, stretch.count, actual_room);
            compare_stretch(&stretch, &running, &here);
        }
        if (reduces || done + stretch.count < segment.count)
            advance_running(&stretch, &running);
    }
    if (reduces) { // as the output of an exclusive scan just past the end
        stretch.actual = (const char *)walk->actual + number * problem->out->bytes;
        stretch.count = 1;
        stretch.first_output = 0;
        stretch.elements_before = segment.count;
        compare_stretch(&stretch, &running, &here);
    }
    if (here.wrong_count > 0)
        here.first_wrong = reduces ? number : index_in(walk, segment, here.first_wrong);
    merge_comparison(found, &here);
}

static void compare_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    walk_t *walk = context;
    comparison_t found = {0};
    for (uint64_t number = begin; number < end; number++)
        compare_segment(walk, number, &found);
    walk->parts[part] = found;
}

void compare_segments(const problem_t *problem, const void *const values[ROLE_COUNT], tolerance_t tolerance,
                      const void *actual, comparison_t *comparison)
{
    enum { ELEMENTS_PER_THREAD = 1 << 17 }; // at least
    walk_t walk = {problem, values[ROLE_INPUT], values[ROLE_GATES], actual, values[ROLE_OFFSETS], tolerance,
                   {{0}}};
    uint64_t segments = count_segments(&problem->layout);
    uint64_t threads = max_u64(1, (problem->n + segments) / ELEMENTS_PER_THREAD);
    parallel_for(segments, max_u64(1, segments / threads), compare_range, &walk);
    for (size_t part = 0; part < MAX_THREADS; part++)
        merge_comparison(comparison, &walk.parts[part]);
    if (problem->out->kind == KIND_FLOAT)
        comparison->digest = hash_bytes(actual, operand_of(problem, ROLE_OUTPUT).bytes, 0);
}
