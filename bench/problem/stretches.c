// Follows a running result through a stretch of elements, and compares a device's outputs with it.
#include "op_parts.h"

#include <math.h>

static const type_t *total_type_of(const problem_t *problem)
{
    return total_type(problem->in, problem->out);
}

static bool has_wide_totals(const problem_t *problem)
{
    return is_inexact(total_type_of(problem), problem->op);
}

// Returns the elements as `to`: where they lie, or else in `room`.
static const void *cast_elements(const type_t *from, const void *elements, uint64_t count, const type_t *to,
                                 bits_t *room)
{
    if (from == to)
        return elements;
    cast_array(from, elements, count, to, room);
    return room;
}

size_t running_bytes(const problem_t *problem)
{
    if (is_chain(problem))
        return sizeof(chain_t);
    return problem->op->folding ? sizeof(fold_t) : has_wide_totals(problem) ? sizeof(wide_t) : sizeof(bits_t);
}

running_t total_of_stretch(const stretch_t *stretch)
{
    const op_t *op = stretch->problem->op;
    if (is_chain(stretch->problem))
        return (running_t){.chain = start_chain(stretch->problem)};
    if (op->folding)
        return (running_t){.fold = op->folding->total(stretch)};
    const type_t *type = total_type_of(stretch->problem);
    bits_t room[REFERENCE_BLOCK];
    const void *in = cast_elements(stretch->type, stretch->in, stretch->count, type, room);
    if (is_inexact(type, op))
        return (running_t){.wide = op->rounding->total(type, in, stretch->count)};
    return (running_t){.exact = host_loops(type, op)->reduce(in, stretch->count, identity_of(type, op))};
}

// By Brent and Kung's tree, since a user's state has no more digits here than on the device.
static void accumulate_folds(const problem_t *problem, fold_t *folds, uint64_t count)
{
    const folding_t *folding = problem->op->folding;
    memmove(folds + 1, folds, (count - 1) * sizeof *folds);
    folds[0] = folding->total(&(stretch_t){problem, .type = problem->in});
    uint64_t stride = 1;
    for (; stride < count; stride *= 2)
        for (uint64_t i = 2 * stride - 1; i < count; i += 2 * stride)
            folds[i] = folding->join(problem, &folds[i - stride], &folds[i]);
    for (; stride > 0; stride /= 2)
        for (uint64_t i = 3 * stride - 1; i < count; i += 2 * stride)
            folds[i] = folding->join(problem, &folds[i - stride], &folds[i]);
}

static void accumulate_exactly(const type_t *type, const op_t *op, bits_t *totals, uint64_t count)
{
    bits_t running = identity_of(type, op);
    for (uint64_t i = 0; i < count; i++) {
        bits_t total = totals[i];
        totals[i] = running;
        running = host_loops(type, op)->reduce(&total, 1, running);
    }
}

void accumulate_totals(const problem_t *problem, void *totals, uint64_t count)
{
    if (problem->op->folding)
        accumulate_folds(problem, totals, count);
    else if (has_wide_totals(problem))
        problem->op->rounding->accumulate(total_type_of(problem), totals, count);
    else
        accumulate_exactly(total_type_of(problem), problem->op, totals, count);
}

void advance_running(const problem_t *problem, running_t *running, running_t total)
{
    if (problem->op->folding) {
        running->fold = problem->op->folding->join(problem, &running->fold, &total.fold);
    } else if (has_wide_totals(problem)) {
        wide_t totals[] = {running->wide, total.wide, running->wide};
        problem->op->rounding->accumulate(total_type_of(problem), totals, COUNT_OF(totals));
        running->wide = totals[2];
    } else {
        running->exact =
            host_loops(total_type_of(problem), problem->op)->reduce(&total.exact, 1, running->exact);
    }
}

void take_stretch(const stretch_t *stretch, running_t *running)
{
    if (is_chain(stretch->problem))
        follow_chain(stretch, &running->chain, NULL);
    else
        advance_running(stretch->problem, running, total_of_stretch(stretch));
}

uint64_t count_leading_nans(const type_t *type, const void *in, uint64_t count)
{
    uint64_t nans = 0;
    while (type->kind == KIND_FLOAT && nans < count &&
           isnan(float_from_bits(type, element_at(type, in, nans))))
        nans++;
    return nans;
}

// Beyond equal bits: -0 equals +0, and one NaN is as good as another. Where NaN is passed over, it is
// also right while nothing but NaN has been seen.
static bool is_equivalent(const stretch_t *stretch, uint64_t elements, bits_t expected, bits_t actual)
{
    const type_t *type = stretch->type;
    if (type->kind != KIND_FLOAT)
        return false;
    double value = float_from_bits(type, actual);
    if (isnan(value))
        return isnan(float_from_bits(type, expected)) || (elements > 0 && elements <= stretch->leading_nans);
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

void compare_stretch(const stretch_t *stretch, const running_t *before, comparison_t *comparison)
{
    const op_t *op = stretch->problem->op;
    if (is_chain(stretch->problem)) {
        chain_t chain = before->chain;
        follow_chain(stretch, &chain, comparison);
        return;
    }
    if (op->folding) {
        op->folding->compare(stretch, &before->fold, comparison);
        return;
    }
    const type_t *out = stretch->problem->out;
    bits_t in_room[REFERENCE_BLOCK], actual_room[REFERENCE_BLOCK];
    stretch_t cast = *stretch;
    cast.type = total_type_of(stretch->problem);
    cast.in = cast_elements(stretch->type, stretch->in, count_inputs(stretch), cast.type, in_room);
    cast.actual = cast_elements(out, stretch->actual, stretch->count, cast.type, actual_room);
    bool was_right = comparison->wrong_count == 0;
    if (is_inexact(cast.type, op))
        op->rounding->compare(&cast, before->wide, comparison);
    else
        compare_exactly(op, &cast, before->exact, comparison);
    if (was_right && comparison->wrong_count > 0) {
        comparison->expected = cast_bits(cast.type, comparison->expected, out);
        comparison->actual =
            element_at(out, stretch->actual, comparison->first_wrong - stretch->first_output);
    }
}

void merge_comparison(comparison_t *into, const comparison_t *part)
{
    if (part->wrong_count > 0 && (into->wrong_count == 0 || part->first_wrong < into->first_wrong)) {
        into->first_wrong = part->first_wrong;
        into->expected = part->expected;
        into->actual = part->actual;
        into->rivals = part->rivals;
    }
    into->out_of_range += part->out_of_range;
    into->wrong_count += part->wrong_count;
    into->max_error = fmax(into->max_error, part->max_error);
    into->digest += part->digest;
}
