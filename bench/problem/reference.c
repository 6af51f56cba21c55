#include "reference.h"

#include "op_parts.h"
#include <inttypes.h>
#include <stdlib.h>

enum { BLOCKS_PER_THREAD = 32 }; // at least

struct reference {
    const dataset_t *input;
    const op_t *op;
    const host_loops_t *loops;
    bits_t identity;
    uint64_t blocks;
    uint64_t leading_nans;
    // The result before each block and, last, the total: in `wide` for floats that round, else in `carries`.
    wide_t *wide;
    bits_t *carries;
};

static const void *block_input(const reference_t *reference, uint64_t block)
{
    uint64_t first = min_u64(block * REFERENCE_BLOCK, reference->input->n);
    return (const char *)reference->input->values + first * reference->input->type->bytes;
}

static void total_blocks(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    reference_t *reference = context;
    for (uint64_t block = begin; block < end; block++) {
        const void *in = block_input(reference, block);
        uint64_t count = min_u64(REFERENCE_BLOCK, reference->input->n - block * REFERENCE_BLOCK);
        if (reference->wide)
            reference->wide[block] = reference->op->rounding->total(reference->input->type, in, count);
        else
            reference->carries[block] = reference->loops->reduce(in, count, reference->identity);
    }
}

static void accumulate_carries(reference_t *reference)
{
    bits_t running = reference->identity;
    for (uint64_t block = 0; block <= reference->blocks; block++) {
        bits_t total = reference->carries[block];
        reference->carries[block] = running;
        running = reference->loops->reduce(&total, 1, running);
    }
}

reference_t *reference_create(const dataset_t *input, const op_t *op)
{
    reference_t *reference = allocate_zeroed(1, sizeof *reference);
    reference->input = input;
    reference->op = op;
    reference->loops = host_loops(input->type, op);
    reference->identity = identity_of(input->type, op);
    reference->blocks = divide_up(input->n, REFERENCE_BLOCK);
    reference->leading_nans = count_leading_nans(input->type, input->values, input->n);

    if (is_inexact(input->type, op))
        reference->wide = allocate_zeroed(reference->blocks + 1, sizeof *reference->wide);
    else
        reference->carries = allocate_zeroed(reference->blocks + 1, sizeof *reference->carries);
    parallel_for(reference->blocks, BLOCKS_PER_THREAD, total_blocks, reference);
    if (reference->wide)
        op->rounding->accumulate(reference->wide, reference->blocks + 1);
    else
        accumulate_carries(reference);
    return reference;
}

void reference_free(reference_t *reference)
{
    if (!reference)
        return;
    free(reference->wide);
    free(reference->carries);
    free(reference);
}

bits_t reference_total(const reference_t *reference)
{
    return reference->carries[reference->blocks] & all_bits(reference->input->type);
}

bool reference_input_has_nan(const reference_t *reference)
{
    const dataset_t *input = reference->input;
    for (uint64_t i = 0; i < input->n; i++)
        if (count_leading_nans(input->type, (const char *)input->values + i * input->type->bytes, 1))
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
    const type_t *type = reference->input->type;
    comparison_t found = {0};
    for (uint64_t skipped = begin * REFERENCE_BLOCK; skipped < end * REFERENCE_BLOCK;
         skipped += REFERENCE_BLOCK) {
        // A reduction is the output of an exclusive scan just past the end.
        uint64_t block =
            piece->primitive == REDUCE ? reference->blocks : (piece->first + skipped) / REFERENCE_BLOCK;
        stretch_t stretch = {
            .type = type,
            .tolerance = piece->tolerance,
            .in = block_input(reference, block),
            .actual = piece->actual + skipped * type->bytes,
            .first_output = piece->first + skipped,
            .count = min_u64(REFERENCE_BLOCK, piece->count - skipped),
            .elements_before = min_u64(block * REFERENCE_BLOCK, reference->input->n),
            .lead = piece->primitive == SCAN_INCLUSIVE,
            .leading_nans = reference->leading_nans,
        };
        running_t before = reference->wide ? (running_t){.wide = reference->wide[block]}
                                           : (running_t){.exact = reference->carries[block]};
        compare_stretch(reference->op, &stretch, &before, &found);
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
    return FAIL(fault, STATUS_WRONG, "out[%" PRIu64 "] is %s, expected %s (%" PRIu64 " wrong in all)",
                comparison->first_wrong, format_value(type, comparison->actual).chars,
                format_value(type, comparison->expected).chars, comparison->wrong_count);
}
