#include "workload.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>

static status_t fill_gates(workload_t *workload, const replay_t *replay, fault_t *fault)
{
    const problem_t *problem = &workload->problem;
    const input_t *given = gates_of(replay);
    if (given && file_of(given)) {
        workload->values[ROLE_GATES] = given->files[problem->in->id].values;
        return STATUS_OK;
    }
    const generator_t *own = replay->generator;
    if (!own || !(own->along || own->gate))
        own = workload->is_exact ? &sign_gates : &fading_gates;
    dataset_t *gates = &workload->generated_gates;
    TRY(generate_gates(gates, given && given->generator ? given->generator : own, problem, ~replay->seed,
                       fault));
    bits_t constant = given ? float_to_bits(problem->in, given->constant) : 0;
    for (uint64_t i = 0; given && !given->generator && i < problem->n; i++)
        set_element(problem->in, gates->values, i, constant);
    workload->values[ROLE_GATES] = gates->values;
    return STATUS_OK;
}

static status_t make_room(void **array, operand_t operand, fault_t *fault)
{
    *array = *array ? *array : allocate_array(operand.room);
    return *array ? STATUS_OK
                  : FAIL(fault, STATUS_LIMIT, "host memory has no room for the %s, of %s", operand.name,
                         format_bytes((double)operand.room).chars);
}

static status_t fill_bounds(workload_t *workload, fault_t *fault)
{
    const problem_t *problem = &workload->problem;
    if (!workload->offsets)
        TRY(generate_offsets(problem, &workload->offsets, fault));
    if (problem->layout.kind == LAYOUT_KEYS && !workload->keys) {
        TRY(make_room(&workload->keys, operand_of(problem, ROLE_KEYS), fault));
        write_keys(&problem->layout, workload->offsets, workload->keys);
    }
    workload->values[ROLE_OFFSETS] = workload->offsets;
    workload->values[ROLE_KEYS] = workload->keys;
    return STATUS_OK;
}

// The gaps hold large values of both signs, which show in any result that takes one in.
static status_t spread_rows(workload_t *workload, role_t role, fault_t *fault)
{
    const layout_t *layout = &workload->problem.layout;
    operand_t operand = operand_of(&workload->problem, role);
    if (!layout->pitch || !operand.type)
        return STATUS_OK;
    TRY(make_room(&workload->spread[role], operand, fault));
    uint64_t row_bytes = layout->row * operand.type->bytes, pitch_bytes = layout->pitch * operand.type->bytes;
    for (uint64_t row = 0; row < operand.count / layout->row; row++) {
        char *start = (char *)workload->spread[role] + row * pitch_bytes;
        memcpy(start, (const char *)workload->values[role] + row * row_bytes, row_bytes);
        if ((row + 1) * pitch_bytes < operand.room)
            memset(start + row_bytes, row % 2 ? 0xfb : 0x7b, pitch_bytes - row_bytes);
    }
    return STATUS_OK;
}

// One of the input's own values, so that it is in proportion to them. The output's type must hold it.
static void choose_initial(workload_t *workload)
{
    const problem_t *problem = &workload->problem;
    const type_t *in = problem->in, *out = problem->out;
    bits_t value = problem->n ? element_at(in, workload->values[ROLE_INPUT], problem->n / 2) : 0;
    if (in->id == TYPE_F64 && out->id == TYPE_F32)
        value = cast_bits(out, cast_bits(in, value, out), in);
    bool is_finite = in->kind != KIND_FLOAT || isfinite(float_from_bits(in, value));
    workload->initial = problem->n && is_finite ? value : cast_bits(&types[TYPE_U8], 3, in);
    workload->values[ROLE_INITIAL] = &workload->initial;
}

status_t fill_workload(workload_t *workload, const replay_t *replay, fault_t *fault)
{
    const problem_t *problem = &replay->c.problem;
    workload->problem = *problem;
    workload->generator = replay->generator;
    workload->seed = replay->seed;
    if (replay->generator)
        TRY(generate_input(&workload->generated, replay->generator, problem, replay->seed, fault));
    else
        dataset_free(&workload->generated);
    workload->dataset = replay->generator ? &workload->generated : &replay->input->files[problem->in->id];
    workload->values[ROLE_INPUT] = workload->dataset->values;
    workload->is_exact = replay->generator && replay->generator->sums_exactly &&
                         (problem->op->id == OP_SUM || (problem->op->takes_gates && !gates_of(replay)));
    if (problem->op->takes_gates)
        TRY(fill_gates(workload, replay, fault));
    workload->verified_count = workload->referenced_nudge = 0;
    reference_free(workload->reference);
    workload->reference = reference_for(problem, workload->values);
    workload->must_rise = must_rise(problem, workload->values[ROLE_INPUT]);
    choose_initial(workload);
    TRY(spread_rows(workload, ROLE_INPUT, fault));
    TRY(spread_rows(workload, ROLE_GATES, fault));
    return fill_bounds(workload, fault);
}

status_t upload_workload(workload_t *workload, device_context_t *dc, const case_t *c, fault_t *fault)
{
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&c->problem, role);
        if (!operand.type || operand.is_written || is_cases_own(&c->problem, role))
            continue;
        TRY(reserve_region(dc, &dc->operands[role], operand_shift(c, operand), operand.room,
                           &workload->on_device[role], fault));
        TRY(upload_region(dc, workload->on_device[role], stored_values(workload, role), fault));
    }
    return STATUS_OK;
}

const reference_t *reference_of(workload_t *workload)
{
    if (workload->nudge && workload->nudge != workload->referenced_nudge) {
        reference_free(workload->nudged_reference);
        workload->nudged_reference = reference_for(&workload->problem, workload->values);
        workload->referenced_nudge = workload->nudge;
    }
    return workload->nudge ? workload->nudged_reference : workload->reference;
}

void workload_free(workload_t *workload)
{
    free(workload->verified);
    reference_free(workload->nudged_reference);
    reference_free(workload->reference);
    dataset_free(&workload->generated);
    dataset_free(&workload->generated_gates);
    free(workload->offsets);
    free(workload->keys);
    for (role_t role = 0; role < ROLE_COUNT; role++)
        free(workload->spread[role]);
}
