// Follows a running result through a stretch of elements, and compares a device's outputs with it.
#include "op_parts.h"

#include <math.h>

running_t start_running(const type_t *type, const op_t *op)
{
    running_t running = {.exact = identity_of(type, op)};
    if (is_inexact(type, op))
        running.wide = op->rounding->total(type, NULL, 0);
    return running;
}

void advance_running(const type_t *type, const op_t *op, const void *in, uint64_t count, running_t *running)
{
    if (!is_inexact(type, op)) {
        running->exact = host_loops(type, op)->reduce(in, count, running->exact);
        return;
    }
    wide_t totals[] = {running->wide, op->rounding->total(type, in, count), running->wide};
    op->rounding->accumulate(totals, COUNT_OF(totals));
    running->wide = totals[2];
}

uint64_t count_leading_nans(const type_t *type, const void *in, uint64_t count)
{
    uint64_t nans = 0;
    while (type->kind == KIND_FLOAT && nans < count &&
           isnan(float_from_bits(type, element_at(type, in, nans))))
        nans++;
    return nans;
}

// Beyond equal bits: -0 equals +0, and NaN is right while nothing but NaN has been seen.
static bool is_equivalent(const stretch_t *stretch, uint64_t elements, bits_t expected, bits_t actual)
{
    const type_t *type = stretch->type;
    if (type->kind != KIND_FLOAT)
        return false;
    double value = float_from_bits(type, actual);
    if (isnan(value))
        return elements > 0 && elements <= stretch->leading_nans;
    return value == float_from_bits(type, expected);
}

static void compare_exactly(const op_t *op, const stretch_t *stretch, bits_t carry, comparison_t *comparison)
{
    const type_t *type = stretch->type;
    bits_t expected[REFERENCE_BLOCK];
    expected[0] = carry;
    unsigned given = 1 - stretch->lead; // outputs that are the carry itself
    host_loops(type, op)->scan_inclusive(stretch->in, (char *)expected + (size_t)given * type->bytes,
                                         stretch->count - given, carry);
    if (memcmp(expected, stretch->actual, stretch->count * type->bytes) == 0)
        return;
    for (uint64_t i = 0; i < stretch->count; i++) {
        bits_t wanted = element_at(type, expected, i), actual = element_at(type, stretch->actual, i);
        uint64_t elements = stretch->elements_before + stretch->lead + i;
        if (wanted != actual && !is_equivalent(stretch, elements, wanted, actual))
            note_wrong(comparison, stretch->first_output + i, wanted, actual);
    }
}

void compare_stretch(const op_t *op, const stretch_t *stretch, const running_t *before,
                     comparison_t *comparison)
{
    if (is_inexact(stretch->type, op))
        op->rounding->compare(stretch, before->wide, comparison);
    else
        compare_exactly(op, stretch, before->exact, comparison);
}

void merge_comparison(comparison_t *into, const comparison_t *part)
{
    if (part->wrong_count > 0 && (into->wrong_count == 0 || part->first_wrong < into->first_wrong)) {
        into->first_wrong = part->first_wrong;
        into->expected = part->expected;
        into->actual = part->actual;
    }
    into->wrong_count += part->wrong_count;
    into->max_error = fmax(into->max_error, part->max_error);
    into->digest += part->digest;
}
