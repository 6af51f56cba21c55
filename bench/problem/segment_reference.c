// The reference for all but a plain flat array: each segment is walked in its own order, a block at a time.
#include "op_parts.h"

typedef struct {
    const problem_t *problem;
    const void *in, *gates, *actual, *offsets;
    const void *initial; // as an input; NULL if there is none
    tolerance_t tolerance;
    comparison_t parts[MAX_THREADS];
} walk_t;

// Returns `count` elements of the segment from step `done` on, in a row: where they lie, or else in `room`.
static const void *gather(const walk_t *walk, const type_t *type, const void *array, segment_t segment,
                          uint64_t done, uint64_t count, bits_t *room)
{
    if (segment.stride == 1 && !walk->problem->reverse)
        return (const char *)array + (segment.first + done) * type->bytes;
    for (uint64_t i = 0; i < count; i++)
        set_element(type, room, i,
                    element_at(type, array, index_at(segment, walk->problem->reverse, done + i)));
    return room;
}

// Steps of a segment, from `begin` to `end`, and what the walk knows when it has got to `begin`.
typedef struct {
    uint64_t begin, end;
    stretch_t stretch;
    running_t running;
} piece_t;

// Takes the piece into its running result. With `found`, it also compares a scan's outputs on the way.
static void walk_piece(const walk_t *walk, segment_t segment, piece_t *piece, comparison_t *found)
{
    const problem_t *problem = walk->problem;
    bits_t in_room[REFERENCE_BLOCK], gates_room[REFERENCE_BLOCK], actual_room[REFERENCE_BLOCK];
    stretch_t stretch = piece->stretch;
    for (uint64_t done = piece->begin; done < piece->end; done += stretch.count) {
        stretch.count = min_u64(REFERENCE_BLOCK, piece->end - done);
        stretch.in = gather(walk, problem->in, walk->in, segment, done, stretch.count, in_room);
        if (walk->gates)
            stretch.gates = gather(walk, problem->in, walk->gates, segment, done, stretch.count, gates_room);
        stretch.first_output = done;
        stretch.elements_before = done + (walk->initial != NULL);
        if (stretch.leading_nans == stretch.elements_before)
            stretch.leading_nans += count_leading_nans(problem->in, stretch.in, stretch.count);
        if (found) {
            stretch.actual =
                gather(walk, problem->out, walk->actual, segment, done, stretch.count, actual_room);
            compare_stretch(&stretch, &piece->running, found);
        }
        if (!found || done + stretch.count < piece->end)
            take_stretch(&stretch, &piece->running);
    }
    piece->stretch.leading_nans = stretch.leading_nans;
}

enum { PIECES = 16 };

typedef struct {
    const walk_t *walk;
    segment_t segment;
    bool compares;
    piece_t pieces[PIECES];
    comparison_t found[PIECES];
} split_t;

static void walk_pieces(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    split_t *split = context;
    for (uint64_t i = begin; i < end; i++)
        walk_piece(split->walk, split->segment, &split->pieces[i], split->compares ? &split->found[i] : NULL);
}

// As walk_piece, on all cores: the totals of its pieces come first, and then each can start from those
// before.
static void walk_in_pieces(const walk_t *walk, segment_t segment, piece_t *whole, comparison_t *found)
{
    split_t split = {walk, segment, .compares = false};
    uint64_t length = round_up(divide_up(whole->end, PIECES), REFERENCE_BLOCK);
    for (uint64_t i = 0; i < PIECES; i++) {
        split.pieces[i] = (piece_t){min_u64(i * length, whole->end), min_u64((i + 1) * length, whole->end),
                                    whole->stretch, whole->running};
        split.pieces[i].stretch.leading_nans = split.pieces[i].begin; // until those before are known
    }
    parallel_for(PIECES, 1, walk_pieces, &split);
    for (piece_t *piece = split.pieces; piece < split.pieces + PIECES; piece++) {
        piece_t walked = *piece;
        piece->running = whole->running;
        piece->stretch = whole->stretch;
        advance_running(walk->problem, &whole->running, walked.running);
        if (whole->stretch.leading_nans == piece->begin)
            whole->stretch = walked.stretch;
    }
    if (!found)
        return;
    split.compares = true;
    parallel_for(PIECES, 1, walk_pieces, &split);
    for (size_t i = 0; i < PIECES; i++)
        merge_comparison(found, &split.found[i]);
}

static void compare_segment(const walk_t *walk, uint64_t number, comparison_t *found)
{
    enum { LONG_SEGMENT = 1 << 20 };
    const problem_t *problem = walk->problem;
    bool reduces = problem->primitive == REDUCE;
    segment_t segment = segment_at(&problem->layout, problem->n, walk->offsets, number);
    comparison_t here = {.max_error = found->max_error};
    tolerance_t tolerance = within_length(walk->tolerance, total_type(problem->in, problem->out),
                                          segment.count + (walk->initial != NULL));
    piece_t whole = {0, segment.count,
                     .stretch = {problem, tolerance, problem->in,
                                 .lead = problem->primitive == SCAN_INCLUSIVE, .length = segment.count,
                                 .segment = (const char *)walk->in + segment.first * problem->in->bytes,
                                 .stride = segment.stride}};
    whole.running = total_of_stretch(&whole.stretch);
    if (walk->initial) // which serves as its own gate too, since no first gate counts
        take_stretch(&(stretch_t){problem, .type = problem->in, walk->initial, walk->initial, .count = 1},
                     &whole.running);
    bool would_idle_cores = segment.count >= LONG_SEGMENT && segment.count > problem->n / PIECES * 2 &&
                            !is_chain(problem) && !walk->initial;
    (would_idle_cores ? walk_in_pieces : walk_piece)(walk, segment, &whole, reduces ? NULL : &here);
    if (reduces) { // as the output of an exclusive scan just past the end
        whole.stretch.actual = (const char *)walk->actual + number * problem->out->bytes;
        whole.stretch.count = 1;
        whole.stretch.elements_before = segment.count + (walk->initial != NULL);
        compare_stretch(&whole.stretch, &whole.running, &here);
    }
    if (here.wrong_count > 0)
        here.first_wrong = reduces ? number : index_at(segment, problem->reverse, here.first_wrong);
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

static void digest_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    walk_t *walk = context;
    walk->parts[part].digest = hash_bytes((const char *)walk->actual + begin, end - begin, begin);
}

static walk_t start_walk(const problem_t *problem, const void *const values[ROLE_COUNT],
                         tolerance_t tolerance)
{
    return (walk_t){problem,
                    values[ROLE_INPUT],
                    values[ROLE_GATES],
                    .offsets = values[ROLE_OFFSETS],
                    .initial = problem->has_initial ? values[ROLE_INITIAL] : NULL,
                    .tolerance = tolerance};
}

void compare_total(const problem_t *problem, const void *const values[ROLE_COUNT], tolerance_t tolerance,
                   const void *total, comparison_t *comparison)
{
    problem_t reduction = *problem;
    reduction.primitive = REDUCE;
    reduction.out = operand_of(problem, ROLE_TOTAL).type;
    walk_t walk = start_walk(&reduction, values, tolerance);
    walk.actual = total;
    compare_segment(&walk, 0, comparison);
}

void compare_segments(const problem_t *problem, const void *const values[ROLE_COUNT], tolerance_t tolerance,
                      const void *actual, comparison_t *comparison)
{
    walk_t walk = start_walk(problem, values, tolerance);
    walk.actual = actual;
    parallel_for(count_segments(&problem->layout), segments_per_thread(problem), compare_range, &walk);
    segment_t written = written_part(problem);
    walk.actual = (const char *)actual + written.first * problem->out->bytes;
    if (problem->out->kind == KIND_FLOAT)
        parallel_for(written.count * problem->out->bytes, MIB, digest_range, &walk);
    for (size_t part = 0; part < MAX_THREADS; part++)
        merge_comparison(comparison, &walk.parts[part]);
}
