#include "workload.h"

#include "base/base.h"
#include <stdlib.h>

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
    reference_free(workload->reference);
    workload->reference = reference_create(workload->dataset, problem->op);

    operand_t offsets = operand_of(problem, ROLE_OFFSETS);
    if (!offsets.type || workload->offsets)
        return STATUS_OK;
    workload->values[ROLE_OFFSETS] = workload->offsets = allocate_array(offsets.bytes);
    if (!workload->offsets)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for offsets of %s",
                    format_bytes((double)offsets.bytes).chars);
    write_offsets(&problem->layout, problem->n, workload->offsets);
    return STATUS_OK;
}

status_t upload_workload(workload_t *workload, device_context_t *dc, const case_t *c, fault_t *fault)
{
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&c->problem, role);
        if (!operand.type || operand.is_written)
            continue;
        TRY(reserve_region(dc, &dc->operands[role], operand_shift(c, operand), operand.bytes,
                           &workload->on_device[role], fault));
        TRY(upload_region(dc, workload->on_device[role], workload->values[role], fault));
    }
    return STATUS_OK;
}

void workload_free(workload_t *workload)
{
    reference_free(workload->reference);
    dataset_free(&workload->generated);
    free(workload->offsets);
}
