// Looks for a running sum that falls though no value is below 0, as each output's own roundings can make it.
#include "op_parts.h"

bool must_rise(const problem_t *problem, const void *in)
{
    if (problem->op != ops[OP_SUM] || problem->out->kind != KIND_FLOAT)
        return false;
    const type_t *type = problem->in;
    bits_t highest = highest_of(type), negative_zero = type->kind == KIND_FLOAT ? sign_bit(type) : 0;
    for (uint64_t i = 0; i < problem->n; i++)
        if (element_at(type, in, i) > highest && element_at(type, in, i) != negative_zero)
            return false;
    return true;
}

typedef struct {
    const problem_t *problem;
    const void *offsets;
    const void *outputs;
    uint64_t falls[MAX_THREADS]; // each thread's first, plus 1; 0 when it found none
} search_t;

// Floats of 0 or more are in the order of their bits.
static uint64_t search_segment(const search_t *search, segment_t segment)
{
    const type_t *type = search->problem->out;
    bits_t previous = 0, digits = sign_bit(type) - 1;
    for (uint64_t step = 0; step < segment.count; step++) {
        uint64_t index = index_at(segment, search->problem->reverse, step);
        bits_t output = element_at(type, search->outputs, index) & digits;
        if (output < previous)
            return index + 1;
        previous = output;
    }
    return 0;
}

// The parts of a flat array overlap by one output.
static void search_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    search_t *search = context;
    const problem_t *problem = search->problem;
    if (problem->layout.kind == LAYOUT_FLAT) {
        search->falls[part] =
            search_segment(search, (segment_t){begin, min_u64(end + 1, problem->n) - begin, 1});
        return;
    }
    for (uint64_t number = begin; number < end && !search->falls[part]; number++)
        search->falls[part] =
            search_segment(search, segment_at(&problem->layout, problem->n, search->offsets, number));
}

uint64_t find_fall(const problem_t *problem, const void *offsets, const void *outputs)
{
    search_t search = {problem, offsets, outputs, {0}};
    if (problem->layout.kind == LAYOUT_FLAT)
        parallel_for(problem->n, MIB, search_range, &search);
    else
        parallel_for(count_segments(&problem->layout), segments_per_thread(problem), search_range, &search);
    uint64_t first = UINT64_MAX;
    for (size_t part = 0; part < MAX_THREADS; part++)
        first = min_u64(first, search.falls[part] - 1);
    return first;
}
