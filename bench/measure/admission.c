// Decides whether a case can run, before anything is built or allocated.
#include "outcome.h"

#include "base/base.h"
#include "prepared.h"

static status_t within(uint64_t needed, const char *what, uint64_t limit, fault_t *fault)
{
    if (needed <= limit)
        return STATUS_OK;
    short_text_t need = format_bytes((double)needed), most = format_bytes((double)limit);
    if (strcmp(need.chars, most.chars) == 0) // as when only the guards do not fit
        append_text(need.chars, sizeof need.chars, " + %s", format_bytes((double)(needed - limit)).chars);
    return FAIL(fault, STATUS_LIMIT, "needs %s of %s; the limit is %s", need.chars, what, most.chars);
}

// A system that overcommits would grant the memory, and then kill the worker for using it.
static status_t check_memory(const case_t *c, const plan_t *plan, const batch_t *batch,
                             const device_facts_t *device, const settings_t *settings, fault_t *fault)
{
    uint64_t on_device = plan->scratch_bytes + plan->state_bytes, largest = plan->scratch_bytes, on_host = 0;
    // The cases of a batch hold their memory at the same time, so each leaves room for a whole output.
    uint64_t host_copies =
        batch->has_baselines || is_compared_whole(&c->problem) || !batch->input->generator ? 2 : 1;
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&c->problem, role);
        operand.room = min_u64(operand.room, UINT64_MAX / 4 / ROLE_COUNT);
        if (role == ROLE_OUTPUT)
            operand.room = c->algorithm->traits & RUNS_ON_HOST ? 0 : output_bytes(c, plan);
        else
            on_host += host_copies * operand.bytes + (operand.room > operand.bytes ? operand.room : 0);
        uint64_t buffer = operand.room + operand_shift(c, operand) + 2 * (uint64_t)GUARD_BYTES;
        on_device += buffer;
        largest = max_u64(largest, buffer);
    }
    on_host += c->problem.layout.kind == LAYOUT_KEYS ? count_slabs(&c->problem.layout) * sizeof(uint64_t) : 0;
    if (settings->timed)
        on_device += eviction_bytes(device, batch->cache);
    TRY(within(on_device, "device memory", device->memory_bytes, fault));
    TRY(within(largest, "memory in one buffer", device->max_buffer_bytes, fault));
    return within(on_host + (device->shares_host_memory ? on_device : 0), "host memory",
                  host_memory_bytes() / 10 * 9, fault);
}

void admit_case(outcome_t *outcome, const case_t *c, const batch_t *batch, const device_facts_t *device,
                const settings_t *settings)
{
    plan_t plan;
    fault_t reason;
    status_t status = make_plan(c, device, &plan, &reason);
    if (status == STATUS_OK && c->problem.n == 0 && count_segments(&c->problem.layout) > 1 << 22)
        status = FAIL(&reason, STATUS_LIMIT, "an array with no elements may have up to 2^22 segments");
    bool takes_pointers = c->algorithm->user || c->algorithm->traits & IS_REFERENCE;
    if (status == STATUS_OK && c->out_offset &&
        (c->in_place || (takes_pointers && device->backend == BACKEND_OPENCL)))
        status = FAIL(&reason, STATUS_LIMIT, "its output cannot have an offset of its own %s",
                      c->in_place ? "in place" : "through OpenCL");
    if (status == STATUS_OK)
        status = check_memory(c, &plan, batch, device, settings, &reason);
    *outcome = (outcome_t){
        .c = *c, .choices = plan.choices, .generator = batch->input->generator, .seed = settings->seed};
    if (status != STATUS_OK)
        settle(outcome, status, &reason);
}
