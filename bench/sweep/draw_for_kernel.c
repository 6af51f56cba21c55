// The drawn cases of a user's kernel, and those that are large enough to overflow an index.
#include "draw.h"

#include "base/base.h"

// Each element tells in the result of these, however many there are.
static const input_t *input_for_large(const problem_t *problem)
{
    size_t which =
        picks_a_winner(problem->op) ? (problem->reverse ? GENERATOR_EXTREME_FIRST : GENERATOR_EXTREME_LAST)
        : is_inexact(problem->out, problem->op) && (problem->op->id == OP_SUM || problem->op->takes_gates)
            ? GENERATOR_SMALL_INTEGERS
            : GENERATOR_RANDOM;
    return generated_input(which);
}

// The narrowest type, and then the largest tile. But an index that is a result leads, where one may be asked
// for.
static const batch_t *variant_for_large(const batch_list_t *variants, bool wants_index)
{
    const batch_t *best = variants->batches;
    for (const batch_t *each = best; each < variants->batches + variants->count; each++) {
        int index = wants_index ? each->problem.op->finds_index - best->problem.op->finds_index : 0;
        int narrower = (int)best->problem.in->bytes - (int)each->problem.in->bytes;
        bool larger =
            each->problem.op == best->problem.op && each->wg.x * each->items > best->wg.x * best->items;
        if (index ? index > 0 : narrower ? narrower > 0 : larger)
            best = each;
    }
    return best;
}

// 2^24 is where a float stops counting, so that case is one segment with an odd last index. The others have
// many.
static void add_large_case(const grid_t *grid, const device_facts_t *device, const batch_list_t *variants,
                           unsigned power, batch_list_t *list)
{
    batch_t batch = *variant_for_large(variants, power == 24);
    problem_t *problem = &batch.problem;
    room_t room = room_for(grid, batch.edge_kernel, &batch);
    uint64_t least = (UINT64_C(1) << power) + (UINT64_C(1) << (power - 8)) + 1002;
    problem->n = size_at_least(room.sizes, least);
    if (room.segments)
        problem->layout.spec =
            keep_in_form(keep_rule(power == 24 ? "2^25" : "1..2048"), usual_form(room.header));
    else if (room.columns && power > 24 &&
             !set_shape(room, divide_up(least, UINT64_C(251) * 4099), 251, 4099, problem))
        return;
    batch.input = input_for_large(problem);
    batch.is_brief = true;
    // Half of the host is left to others.
    uint64_t on_host = operand_of(problem, ROLE_INPUT).bytes + operand_of(problem, ROLE_GATES).bytes;
    if (problem->n >= least && problem->n < 2 * least && on_host < host_memory_bytes() / 2)
        add_listed_batch(grid, device, batch, list);
}

void add_drawn_edge_cases(const grid_t *grid, const device_facts_t *device, const batch_list_t *variants,
                          batch_list_t *list)
{
    dice_t dice = {.grid = grid};
    if (variants->count == 0 || grid->draw.count == 0)
        return;
    for (uint64_t drawn = 0; wants_more(&dice, drawn);) {
        batch_t batch = variants->batches[random_below(throw_evenly(&dice, OF_OP), variants->count)];
        batch.offset = grid->axes[AXIS_OFFSET].values[throw_below(&dice, grid->axes[AXIS_OFFSET].count)];
        if (draw_layout(&dice, room_for(grid, batch.edge_kernel, &batch), &batch) &&
            (batch.problem.n > 0 || !grid->briefly_checked) && is_new_problem(list, &batch)) {
            add_listed_batch(grid, device, batch, list);
            drawn++;
        }
    }
    if (grid->chosen[AXIS_SIZE] || grid->layout_count > 0 || grid->briefly_checked)
        return;
    add_large_case(grid, device, variants, 24, list);
    for (unsigned power = 31; power <= 32 && device->is_gpu && grid->draw.goes_past_2_31; power++)
        add_large_case(grid, device, variants, power, list);
}
