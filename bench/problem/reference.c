#include "reference.h"

#include "op_parts.h"
#include <inttypes.h>
#include <stdlib.h>

enum { BLOCKS_PER_THREAD = 32 }; // at least

struct reference {
    problem_t problem;
    const char *in, *gates;
    uint64_t blocks;
    uint64_t leading_nans;
    char *results; // before each block and, last, the total
    size_t result_bytes;
};

static stretch_t stretch_of_block(const reference_t *reference, uint64_t block)
{
    const problem_t *problem = &reference->problem;
    uint64_t first = min_u64(block * REFERENCE_BLOCK, problem->n), skipped = first * problem->in->bytes;
    return (stretch_t){problem,
                       .type = problem->in,
                       .in = reference->in + skipped,
                       .gates = reference->gates ? reference->gates + skipped : NULL,
                       .count = min_u64(REFERENCE_BLOCK, problem->n - first),
                       .elements_before = first,
                       .leading_nans = reference->leading_nans,
                       .length = problem->n,
                       .segment = reference->in,
                       .stride = 1};
}

static running_t result_before(const reference_t *reference, uint64_t block)
{
    running_t result = {0};
    memcpy(&result, reference->results + block * reference->result_bytes, reference->result_bytes);
    return result;
}

static void total_blocks(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    reference_t *reference = context;
    for (uint64_t block = begin; block < end; block++) {
        stretch_t stretch = stretch_of_block(reference, block);
        running_t total = total_of_stretch(&stretch);
        memcpy(reference->results + block * reference->result_bytes, &total, reference->result_bytes);
    }
}

static void follow_blocks(reference_t *reference)
{
    chain_t chain = start_chain(&reference->problem);
    for (uint64_t block = 0; block <= reference->blocks; block++) {
        memcpy(reference->results + block * sizeof chain, &chain, sizeof chain);
        stretch_t stretch = stretch_of_block(reference, block);
        follow_chain(&stretch, &chain, NULL);
    }
}

reference_t *reference_for(const problem_t *problem, const void *const values[ROLE_COUNT])
{
    reference_t *reference = allocate_zeroed(1, sizeof *reference);
    *reference = (reference_t){*problem,
                               values[ROLE_INPUT],
                               values[ROLE_GATES],
                               divide_up(problem->n, REFERENCE_BLOCK),
                               count_leading_nans(problem->in, values[ROLE_INPUT], problem->n),
                               .result_bytes = running_bytes(problem)};
    reference->problem.reverse = false;
    if (problem->layout.kind != LAYOUT_FLAT)
        return reference;
    reference->results = allocate_zeroed(reference->blocks + 1, reference->result_bytes);
    if (is_chain(problem)) {
        follow_blocks(reference);
        return reference;
    }
    parallel_for(reference->blocks, BLOCKS_PER_THREAD, total_blocks, reference);
    accumulate_totals(problem, reference->results, reference->blocks + 1);
    return reference;
}

reference_t *reference_create(const dataset_t *input, const op_t *op)
{
    problem_t problem = flat_problem(REDUCE, input->type, op, input->n);
    return reference_for(&problem, (const void *[ROLE_COUNT]){[ROLE_INPUT] = input->values});
}

void reference_free(reference_t *reference)
{
    if (!reference)
        return;
    free(reference->results);
    free(reference);
}

bits_t reference_total(const reference_t *reference)
{
    const problem_t *problem = &reference->problem;
    running_t total = result_before(reference, reference->blocks);
    if (problem->op->finds_index)
        return (bits_t)total.fold.winner.index;
    const type_t *type = total_type(problem->in, problem->out);
    return cast_bits(type, total.exact & all_bits(type), problem->out);
}

bool reference_input_has_nan(const reference_t *reference)
{
    const type_t *type = reference->problem.in;
    for (uint64_t i = 0; i < reference->problem.n; i++)
        if (count_leading_nans(type, reference->in + i * type->bytes, 1))
            return true;
    return false;
}

typedef struct {
    const reference_t *reference;
    primitive_t primitive;
    tolerance_t tolerance;
    uint64_t first, count;
    const char *actual;
    comparison_t parts[MAX_THREADS];
} piece_t;

static void compare_blocks(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    piece_t *piece = context;
    const reference_t *reference = piece->reference;
    const type_t *type = reference->problem.out;
    comparison_t found = {0};
    for (uint64_t skipped = begin * REFERENCE_BLOCK; skipped < end * REFERENCE_BLOCK;
         skipped += REFERENCE_BLOCK) {
        // A reduction is the output of an exclusive scan just past the end.
        uint64_t block =
            piece->primitive == REDUCE ? reference->blocks : (piece->first + skipped) / REFERENCE_BLOCK;
        stretch_t stretch = stretch_of_block(reference, block);
        stretch.tolerance = piece->tolerance;
        stretch.actual = piece->actual + skipped * type->bytes;
        stretch.first_output = piece->first + skipped;
        stretch.count = min_u64(REFERENCE_BLOCK, piece->count - skipped);
        stretch.lead = piece->primitive == SCAN_INCLUSIVE;
        running_t before = result_before(reference, block);
        compare_stretch(&stretch, &before, &found);
        if (type->kind == KIND_FLOAT)
            found.digest += hash_bytes(stretch.actual, stretch.count * type->bytes, block);
    }
    piece->parts[part] = found;
}

void reference_compare(const reference_t *reference, primitive_t primitive, tolerance_t tolerance,
                       uint64_t first, uint64_t count, const void *actual, comparison_t *comparison)
{
    piece_t piece = {reference, primitive, tolerance, first, count, actual, {{0}}};
    parallel_for(divide_up(count, REFERENCE_BLOCK), BLOCKS_PER_THREAD, compare_blocks, &piece);
    for (size_t part = 0; part < MAX_THREADS; part++)
        merge_comparison(comparison, &piece.parts[part]);
}

status_t comparison_verdict(const comparison_t *comparison, const type_t *type, fault_t *fault)
{
    if (comparison->wrong_count == 0)
        return STATUS_OK;
    const rivals_t *rivals = &comparison->rivals;
    fault_describe(fault, "out[%" PRIu64 "] is %s, expected %s (%" PRIu64 " wrong in all)",
                   comparison->first_wrong, format_value(type, comparison->actual).chars,
                   format_value(type, comparison->expected).chars, comparison->wrong_count);
    if (rivals->type)
        fault_describe(fault, "%s; the values at those indices are %s and %s", fault->message,
                       format_value(rivals->type, rivals->actual).chars,
                       format_value(rivals->type, rivals->expected).chars);
    if (loses_only_range(comparison))
        fault_describe(fault, "%s; a partial product seems to have overflowed or underflowed",
                       fault->message);
    return STATUS_WRONG;
}
