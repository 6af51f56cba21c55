#include "beside_output.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

status_t check_untouched(const prepared_t *prepared, const workload_t *workload, void *outputs,
                         fault_t *fault)
{
    const case_t *c = &prepared->execution.c;
    const type_t *type = c->problem.out;
    segment_t written = written_part(&c->problem);
    uint64_t count = operand_of(&c->problem, ROLE_OUTPUT).count;
    bits_t poison = prepared->poison * UINT64_C(0x0101010101010101) & all_bits(type);
    for (uint64_t others = 0; others < count - written.count; others++) {
        uint64_t i = others < written.first ? others : others + written.count;
        bits_t before = c->in_place ? element_at(type, workload->values[ROLE_INPUT], i) : poison;
        if (element_at(type, outputs, i) != before)
            return FAIL(fault, STATUS_WRONG, "wrote out[%" PRIu64 "], which belongs to no segment", i);
        set_element(type, outputs, i, 0);
    }
    return STATUS_OK;
}

static status_t compare_run_keys(const workload_t *workload, const void *run_keys, fault_t *fault)
{
    const layout_t *layout = &workload->problem.layout;
    const type_t *type = index_type(layout);
    for (uint64_t run = 0; run < count_slabs(layout); run++) {
        bits_t actual = element_at(type, run_keys, run),
               expected = element_at(type, workload->keys, offset_at(layout, workload->offsets, run));
        if (actual != expected)
            return FAIL(fault, STATUS_WRONG, "the key of run %" PRIu64 " is %s, expected %s", run,
                        format_value(type, actual).chars, format_value(type, expected).chars);
    }
    return STATUS_OK;
}

static status_t check_runs(const prepared_t *prepared, const workload_t *workload, fault_t *fault)
{
    const region_t *operands = prepared->execution.binding.operands;
    operand_t keys = operand_of(&prepared->execution.c.problem, ROLE_RUN_KEYS);
    if (!keys.type)
        return STATUS_OK;
    uint64_t count = 0;
    TRY(ON_DEVICE(prepared->dc, read, operands[ROLE_RUN_COUNT].start, &count, sizeof count, fault));
    if (count != keys.count)
        return FAIL(fault, STATUS_WRONG, "the count of runs is %" PRIu64 ", expected %" PRIu64, count,
                    keys.count);
    if (count == 0)
        return STATUS_OK;
    void *run_keys = allocate_array(keys.bytes);
    if (!run_keys)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for the runs' keys");
    status_t status =
        ON_DEVICE(prepared->dc, read, operands[ROLE_RUN_KEYS].start, run_keys, keys.bytes, fault);
    status = status == STATUS_OK ? compare_run_keys(workload, run_keys, fault) : status;
    free(run_keys);
    return status;
}

static status_t check_total(const prepared_t *prepared, const workload_t *workload, tolerance_t tolerance,
                            fault_t *fault)
{
    const execution_t *execution = &prepared->execution;
    const type_t *type = operand_of(&execution->c.problem, ROLE_TOTAL).type;
    if (!type || isinf(tolerance.relative))
        return STATUS_OK;
    bits_t total = 0;
    comparison_t found = {0};
    TRY(ON_DEVICE(prepared->dc, read, execution->binding.operands[ROLE_TOTAL].start, &total, type->bytes,
                  fault));
    compare_total(&execution->c.problem, workload->values, tolerance, &total, &found);
    if (found.wrong_count == 0 || (workload->nudge && loses_only_range(&found)))
        return STATUS_OK;
    return FAIL(fault, STATUS_WRONG, "the total is %s, expected %s", format_value(type, found.actual).chars,
                format_value(type, found.expected).chars);
}

status_t check_beside_output(const prepared_t *prepared, const workload_t *workload, tolerance_t tolerance,
                             fault_t *fault)
{
    TRY(check_runs(prepared, workload, fault));
    return check_total(prepared, workload, tolerance, fault);
}
