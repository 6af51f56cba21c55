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

// Hands one element to the neighbouring segment, and returns its index; UINT64_MAX if there is no such move.
static uint64_t move_an_offset(workload_t *workload, uint64_t noise)
{
    const layout_t *layout = &workload->problem.layout;
    const uint64_t *offsets = workload->offsets;
    uint64_t inner = layout->kind == LAYOUT_OFFSETS && layout->segments > 1 ? layout->segments - 1 : 0;
    for (uint64_t tried = 0; tried < inner; tried++) {
        uint64_t k = 1 + (random_below(noise, inner) + tried) % inner;
        if (offsets[k - 1] == offsets[k + 1])
            continue;
        bool rises = offsets[k] < offsets[k + 1];
        add_change(workload, ROLE_OFFSETS, k, rises ? offsets[k] + 1 : offsets[k] - 1);
        return offsets[k] - !rises;
    }
    return UINT64_MAX;
}

// A recurrence may fade, so that its reduction feels only the last few elements. Odd nudges choose among
// those.
static uint64_t choose_element(const workload_t *workload, unsigned nudge, uint64_t noise)
{
    const problem_t *problem = &workload->problem;
    if (!problem->op->takes_gates || problem->layout.kind == LAYOUT_OFFSETS || nudge % 2 == 0)
        return random_below(noise, problem->n);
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
    uint64_t index = move_an_offset(workload, random_at(stream, 0));
    if (index == UINT64_MAX)
        index = choose_element(workload, nudge, random_at(stream, 1));
    add_change(workload, ROLE_INPUT, index,
               other_value(workload, element_at(type, workload->values[ROLE_INPUT], index), ~stream));
    if (!workload->values[ROLE_GATES])
        return;
    index = choose_element(workload, nudge, random_at(stream, 2));
    add_change(workload, ROLE_GATES, index,
               element_at(type, workload->values[ROLE_GATES], index) ^ sign_bit(type));
}

// Each change trades places with its element, on the host and the device, so a second call undoes the first.
static status_t swap_changes(workload_t *workload, device_context_t *dc, fault_t *fault)
{
    for (element_change_t *change = workload->changes; change < workload->changes + workload->change_count;
         change++) {
        const type_t *type = operand_of(&workload->problem, change->role).type;
        void *values = (void *)workload->values[change->role]; // a file's are this process's own copy
        bits_t other = change->other;
        change->other = element_at(type, values, change->index);
        set_element(type, values, change->index, other);
        place_t place = workload->on_device[change->role].start;
        place.offset += change->index * type->bytes;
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
        [ROLE_INPUT] = "in", [ROLE_OFFSETS] = "offsets", [ROLE_GATES] = "gates"};
    for (unsigned i = 0; i < workload->change_count; i++) {
        const element_change_t *change = &workload->changes[i];
        const type_t *type = operand_of(&workload->problem, change->role).type;
        append_text(
            fault->message, sizeof fault->message, "%s %s[%" PRIu64 "] changed to %s", i ? " and" : ", with",
            names[change->role], change->index,
            format_value(type, element_at(type, workload->values[change->role], change->index)).chars);
    }
}
