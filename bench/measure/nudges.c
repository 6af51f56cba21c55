// Changes one element of each input between runs, so that nothing which a run has kept is of use to the next.
#include "workload.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>

// Enough to show in a float sum of the whole segment, beyond any tolerance, and yet in proportion to the
// data.
static bits_t outweigh(const workload_t *workload, bits_t usual, uint64_t stream)
{
    enum { SAMPLES = 16 };
    const problem_t *problem = &workload->problem;
    const type_t *type = problem->in;
    double mean = 0, length = (double)problem->n / (double)max_u64(1, count_segments(&problem->layout));
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t index = random_below(random_at(stream, i), problem->n);
        mean += fabs(float_from_bits(type, element_at(type, workload->values[ROLE_INPUT], index))) / SAMPLES;
    }
    double value = fabs(float_from_bits(type, usual)) + (mean > 0 ? mean : 1) * (1 + length / 8);
    return float_to_bits(type, fmin(value, fmin(type->largest, problem->out->largest) / 4));
}

static bits_t other_value(const workload_t *workload, bits_t usual, uint64_t stream)
{
    const problem_t *problem = &workload->problem;
    const type_t *type = problem->in;
    const op_t *op = problem->op;
    if (op->path) { // which may not take every value, so it gets another of its own
        bits_t other = usual;
        for (uint64_t i = 0; i < 16 && other == usual; i++)
            other = element_at(type, workload->values[ROLE_INPUT],
                               random_below(random_at(stream, i), problem->n));
        return other;
    }
    if (picks_a_winner(op)) // the best that is finite
        return (identity_of(type, op) == highest_of(type) ? lowest_of : highest_of)(type) -
               (type->kind == KIND_FLOAT);
    if (type->kind != KIND_FLOAT)
        return usual ^ 2;
    if (op->multiplies)
        return usual ^ sign_bit(type);
    return workload->is_exact ? 0 : outweigh(workload, usual, stream);
}

static void add_change(workload_t *workload, role_t role, uint64_t index, bits_t changed)
{
    workload->changes[workload->change_count++] = (element_change_t){role, index, changed};
}

// Hands one line to the neighbouring slab, and returns its number; UINT64_MAX if there is no such move. No
// run of keys may become empty.
static uint64_t move_a_bound(workload_t *workload, uint64_t noise)
{
    const layout_t *layout = &workload->problem.layout;
    uint64_t least = layout->kind == LAYOUT_KEYS;
    uint64_t bounds = is_ragged(layout) && count_slabs(layout) > 1 ? count_slabs(layout) - 1 : 0;
    for (uint64_t tried = 0; tried < bounds; tried++) {
        uint64_t k = 1 + (random_below(noise, bounds) + tried) % bounds;
        uint64_t bound = offset_at(layout, workload->offsets, k);
        bool rises = offset_at(layout, workload->offsets, k + 1) - bound > least;
        if (!rises && bound - offset_at(layout, workload->offsets, k - 1) <= least)
            continue;
        add_change(workload, ROLE_OFFSETS, k, rises ? bound + 1 : bound - 1);
        if (workload->keys)
            add_change(workload, ROLE_KEYS, bound - !rises,
                       element_at(index_type(layout), workload->keys, bound - rises));
        return bound - !rises;
    }
    return UINT64_MAX;
}

// For runs that have one line each.
static void change_a_key(workload_t *workload, uint64_t noise)
{
    const layout_t *layout = &workload->problem.layout;
    const type_t *type = index_type(layout);
    uint64_t lines = workload->problem.n / count_columns(layout), line = random_below(noise, lines);
    if (count_slabs(layout) != lines)
        return;
    bits_t key = element_at(type, workload->keys, line);
    do
        key = (key + 1) & all_bits(type);
    while (key == element_at(type, workload->keys, line - (line > 0)) ||
           key == element_at(type, workload->keys, min_u64(line + 1, lines - 1)));
    add_change(workload, ROLE_KEYS, line, key);
}

// A recurrence may fade, so that its reduction feels only the last few elements. Odd nudges choose among
// those.
static uint64_t choose_element(const workload_t *workload, unsigned nudge, uint64_t noise)
{
    const problem_t *problem = &workload->problem;
    segment_t covered = covered_part(&problem->layout, problem->n);
    if (!problem->op->takes_gates || is_ragged(&problem->layout) || nudge % 2 == 0)
        return covered.count ? covered.first + random_below(noise, covered.count) : 0;
    segment_t segment =
        segment_at(&problem->layout, problem->n, NULL, random_below(noise, count_segments(&problem->layout)));
    uint64_t from_end = noise % min_u64(segment.count, 16);
    return segment.first + (problem->reverse ? from_end : segment.count - 1 - from_end) * segment.stride;
}

static void plan_changes(workload_t *workload, unsigned nudge)
{
    const type_t *type = workload->problem.in;
    uint64_t stream = random_at(random_at(workload->seed, workload->problem.n), nudge);
    // The value that changes is the one that moves, so that it matters which segment has it.
    uint64_t line = move_a_bound(workload, random_at(stream, 0)),
             inner = count_columns(&workload->problem.layout);
    uint64_t index = line == UINT64_MAX ? choose_element(workload, nudge, random_at(stream, 1))
                                        : line * inner + random_below(random_at(stream, 1), inner);
    if (line == UINT64_MAX && workload->keys)
        change_a_key(workload, random_at(stream, 0));
    add_change(workload, ROLE_INPUT, index,
               other_value(workload, element_at(type, workload->values[ROLE_INPUT], index), ~stream));
    if (!workload->values[ROLE_GATES])
        return;
    index = choose_element(workload, nudge, random_at(stream, 2));
    add_change(workload, ROLE_GATES, index,
               element_at(type, workload->values[ROLE_GATES], index) ^ sign_bit(type));
}

static const type_t *type_of_change(const workload_t *workload, const element_change_t *change)
{
    return change->role == ROLE_OFFSETS ? offsets_type(&workload->problem.layout)
                                        : operand_of(&workload->problem, change->role).type;
}

// Each change trades places with its element, on the host and the device, so a second call undoes the first.
static status_t swap_changes(workload_t *workload, device_context_t *dc, fault_t *fault)
{
    for (element_change_t *change = workload->changes; change < workload->changes + workload->change_count;
         change++) {
        const type_t *type = type_of_change(workload, change);
        void *values = (void *)workload->values[change->role]; // a file's are this process's own copy
        bits_t other = change->other;
        change->other = element_at(type, values, change->index);
        set_element(type, values, change->index, other);
        uint64_t stored = stored_index(&workload->problem.layout, change->index);
        if (workload->spread[change->role])
            set_element(type, workload->spread[change->role], stored, other);
        place_t place = workload->on_device[change->role].start;
        place.offset += stored * type->bytes;
        if (place.buffer) // which the offsets of runs have not
            TRY(ON_DEVICE(dc, write, place, &other, type->bytes, fault));
    }
    return STATUS_OK;
}

status_t nudge_workload(workload_t *workload, device_context_t *dc, unsigned nudge, fault_t *fault)
{
    if (nudge == workload->nudge || workload->problem.n == 0)
        return STATUS_OK;
    TRY(swap_changes(workload, dc, fault));
    workload->change_count = 0;
    workload->nudge = nudge;
    if (nudge)
        plan_changes(workload, nudge);
    return swap_changes(workload, dc, fault);
}

void describe_nudge(const workload_t *workload, fault_t *fault)
{
    static const char *const names[] = {
        [ROLE_INPUT] = "in", [ROLE_OFFSETS] = "offsets", [ROLE_GATES] = "gates", [ROLE_KEYS] = "keys"};
    for (unsigned i = 0, told = 0; i < workload->change_count; i++) {
        const element_change_t *change = &workload->changes[i];
        const type_t *type = operand_of(&workload->problem, change->role).type;
        if (!type)
            continue;
        append_text(
            fault->message, sizeof fault->message, "%s %s[%" PRIu64 "] changed to %s",
            told++ ? " and" : ", with", names[change->role], change->index,
            format_value(type, element_at(type, workload->values[change->role], change->index)).chars);
    }
}
