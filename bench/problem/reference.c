#include "reference.h"

#include "op_parts.h"
#include <inttypes.h>
#include <math.h>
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

static bool is_nan_at(const dataset_t *input, uint64_t index)
{
    if (input->type->id == TYPE_F32)
        return isnan(((const float *)input->values)[index]);
    return input->type->id == TYPE_F64 && isnan(((const double *)input->values)[index]);
}

reference_t *reference_create(const dataset_t *input, const op_t *op)
{
    reference_t *reference = allocate_zeroed(1, sizeof *reference);
    reference->input = input;
    reference->op = op;
    reference->loops = host_loops(input->type, op);
    reference->identity = identity_of(input->type, op);
    reference->blocks = divide_up(input->n, REFERENCE_BLOCK);
    while (reference->leading_nans < input->n && is_nan_at(input, reference->leading_nans))
        reference->leading_nans++;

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
    for (uint64_t i = 0; i < reference->input->n; i++)
        if (is_nan_at(reference->input, i))
            return true;
    return false;
}

// Beyond equal bits: -0 equals +0, and NaN is right while nothing but NaN has been seen.
static bool is_equivalent(const reference_t *reference, uint64_t elements, bits_t expected, bits_t actual)
{
    const type_t *type = reference->input->type;
    if (type->kind != KIND_FLOAT)
        return false;
    double value = float_from_bits(type, actual);
    if (isnan(value))
        return elements > 0 && elements <= reference->leading_nans;
    return value == float_from_bits(type, expected);
}

static void compare_exactly(const reference_t *reference, const stretch_t *stretch, bits_t carry,
                            comparison_t *comparison)
{
    const type_t *type = reference->input->type;
    bits_t expected[REFERENCE_BLOCK];
    expected[0] = carry;
    unsigned given = 1 - stretch->lead; // outputs that are the carry itself
    reference->loops->scan_inclusive(stretch->in, (char *)expected + (size_t)given * type->bytes,
                                     stretch->count - given, carry);
    if (memcmp(expected, stretch->actual, stretch->count * type->bytes) == 0)
        return;
    for (uint64_t i = 0; i < stretch->count; i++) {
        bits_t wanted = element_at(type, expected, i), actual = element_at(type, stretch->actual, i);
        uint64_t elements = stretch->elements_before + stretch->lead + i;
        if (wanted != actual && !is_equivalent(reference, elements, wanted, actual))
            note_wrong(comparison, stretch->first_output + i, wanted, actual);
    }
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
        };
        if (reference->wide)
            reference->op->rounding->compare(&stretch, reference->wide[block], &found);
        else
            compare_exactly(reference, &stretch, reference->carries[block], &found);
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
    for (const comparison_t *part = piece.parts; part < piece.parts + MAX_THREADS; part++) {
        if (part->wrong_count) {
            note_wrong(comparison, part->first_wrong, part->expected, part->actual);
            comparison->wrong_count += part->wrong_count - 1;
        }
        comparison->max_error = fmax(comparison->max_error, part->max_error);
        comparison->digest += part->digest;
    }
}

status_t comparison_verdict(const comparison_t *comparison, const type_t *type, fault_t *fault)
{
    if (comparison->wrong_count == 0)
        return STATUS_OK;
    return FAIL(fault, STATUS_WRONG, "out[%" PRIu64 "] is %s, expected %s (%" PRIu64 " wrong in all)",
                comparison->first_wrong, format_value(type, comparison->actual).chars,
                format_value(type, comparison->expected).chars, comparison->wrong_count);
}
