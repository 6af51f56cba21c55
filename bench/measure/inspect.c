#include "inspect.h"

#include "base/base.h"
#include "beside_output.h"
#include "user/user_kernel.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

tolerance_t tolerance_of(const prepared_t *prepared, const workload_t *workload)
{
    const case_t *c = &prepared->execution.c;
    const plan_t *plan = &prepared->execution.plan;
    tolerance_t tolerance = {0};
    if (!workload->is_exact && is_inexact(c->problem.out, c->problem.op))
        tolerance =
            tolerance_for(total_type(c->problem.in, c->problem.out), plan->depth, plan->flushes_subnormals);
    // A long chain of additions loses more of such tiny values than the tolerance's cap allows.
    if (workload->is_for_falls && !promises_all(c->algorithm))
        tolerance.relative = INFINITY;
    tolerance.any_tie = c->algorithm->user && c->algorithm->user->header.allows_any_tie;
    return tolerance;
}

static void look_for_fall(problem_t problem, const workload_t *workload, inspection_t *inspection,
                          uint64_t first, const void *outputs, uint64_t count)
{
    if (inspection->comparison.fall || count == 0)
        return;
    problem.n = count;
    uint64_t fall = find_fall(&problem, workload->offsets, outputs);
    if (float_from_bits(problem.out, element_at(problem.out, outputs, 0)) < inspection->last_output)
        fall = 0;
    inspection->last_output = float_from_bits(problem.out, element_at(problem.out, outputs, count - 1));
    inspection->comparison.fall = fall == UINT64_MAX ? 0 : first + fall + 1;
}

void inspect_outputs(const prepared_t *prepared, workload_t *workload, inspection_t *inspection,
                     uint64_t first, const void *outputs, uint64_t count)
{
    const case_t *c = &prepared->execution.c;
    if (workload->must_rise && c->problem.primitive != REDUCE)
        look_for_fall(c->problem, workload, inspection, first, outputs, count);
    tolerance_t tolerance = tolerance_of(prepared, workload);
    if (isinf(tolerance.relative))
        return;
    if (!is_compared_whole(&c->problem))
        reference_compare(reference_of(workload), c->problem.primitive, tolerance, first, count, outputs,
                          &inspection->comparison);
    else
        compare_segments(&c->problem, workload->values, tolerance, outputs, &inspection->comparison);
    if (inspection->values)
        values_write(inspection->values, inspection->values_path, c->problem.out, outputs, count);
}

status_t judge_outputs(const prepared_t *prepared, const comparison_t *comparison, fault_t *fault)
{
    return loses_only_range(comparison)
               ? STATUS_OK
               : comparison_verdict(comparison, prepared->execution.c.problem.out, fault);
}

typedef struct {
    const prepared_t *prepared;
    workload_t *workload;
    inspection_t *inspection;
    char *whole; // if not NULL, the pieces are gathered here
} result_check_t;

static void take_outputs(void *context, uint64_t offset, const void *piece, uint64_t bytes)
{
    const result_check_t *check = context;
    unsigned size = check->prepared->execution.c.problem.out->bytes;
    if (check->whole)
        parallel_copy(check->whole + offset, piece, bytes);
    else
        inspect_outputs(check->prepared, check->workload, check->inspection, offset / size, piece,
                        bytes / size);
}

static status_t check_result(prepared_t *prepared, workload_t *workload, inspection_t *inspection,
                             fault_t *fault)
{
    _Static_assert(STAGING_BYTES % (REFERENCE_BLOCK * sizeof(bits_t)) == 0, "pieces start at blocks");
    const problem_t *problem = &prepared->execution.c.problem;
    operand_t output = operand_of(problem, ROLE_OUTPUT);
    result_check_t check = {prepared, workload, inspection, NULL};
    if (is_compared_whole(problem) &&
        (output.bytes > STAGING_BYTES || written_part(problem).count < output.count)) {
        check.whole = allocate_array(output.bytes);
        if (!check.whole)
            return FAIL(fault, STATUS_LIMIT, "host memory has no room for an output of %s",
                        format_bytes((double)output.bytes).chars);
    }
    region_t region = {prepared->execution.binding.operands[ROLE_OUTPUT].start, output.bytes};
    status_t status = download_region(prepared->dc, region, take_outputs, &check, fault);
    if (status == STATUS_OK && check.whole)
        status = check_untouched(prepared, workload, check.whole, fault);
    if (status == STATUS_OK && check.whole)
        inspect_outputs(prepared, workload, inspection, 0, check.whole, output.count);
    free(check.whole);
    return status == STATUS_OK ? judge_outputs(prepared, &inspection->comparison, fault) : status;
}

typedef struct {
    const char *expected, *piece;
    uint64_t offset;
    uint64_t differences[MAX_THREADS]; // each thread's first, plus 1; 0 when it found none
} copy_check_t;

static void compare_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    copy_check_t *check = context;
    const char *expected = check->expected + check->offset;
    if (check->differences[part] || memcmp(expected + begin, check->piece + begin, end - begin) == 0)
        return;
    while (expected[begin] == check->piece[begin])
        begin++;
    check->differences[part] = check->offset + begin + 1;
}

static void take_copy(void *context, uint64_t offset, const void *piece, uint64_t bytes)
{
    copy_check_t *check = context;
    check->offset = offset;
    check->piece = piece;
    parallel_for(bytes, MIB, compare_range, check);
}

// STATUS_WRONG when the region does not hold the values, bit for bit.
static status_t check_holds_input(device_context_t *dc, region_t region, const void *values,
                                  const type_t *type, const char *complaint, fault_t *fault)
{
    copy_check_t check = {.expected = values};
    TRY(download_region(dc, region, take_copy, &check, fault));
    uint64_t first = UINT64_MAX;
    for (size_t part = 0; part < MAX_THREADS; part++)
        if (check.differences[part])
            first = min_u64(first, check.differences[part] - 1);
    if (first != UINT64_MAX)
        return FAIL(fault, STATUS_WRONG, "%s, first at element %" PRIu64, complaint, first / type->bytes);
    return STATUS_OK;
}

typedef struct {
    const uint8_t *bytes;
    uint64_t address; // of the first byte, modulo 4
    uint32_t sums[MAX_THREADS];
} word_sum_t;

// Adds up aligned little-endian words, of which the first and last may be partial.
static void sum_words(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    word_sum_t *job = context;
    uint32_t sum = 0;
    for (; begin < end && (job->address + begin) % 4 != 0; begin++)
        sum += (uint32_t)job->bytes[begin] << ((job->address + begin) % 4 * 8);
    for (; end > begin && (job->address + end) % 4 != 0; end--)
        sum += (uint32_t)job->bytes[end - 1] << ((job->address + end - 1) % 4 * 8);
    for (uint64_t i = 0; i < (end - begin) / 4; i++) {
        uint32_t word = 0;
        memcpy(&word, job->bytes + begin + 4 * i, sizeof word);
        sum += word;
    }
    job->sums[part] = sum;
}

static uint32_t checksum(const void *bytes, uint64_t count, uint64_t address)
{
    word_sum_t job = {bytes, address, {0}};
    parallel_for(count, MIB, sum_words, &job);
    uint32_t sum = 0;
    for (size_t part = 0; part < MAX_THREADS; part++)
        sum += job.sums[part];
    return sum;
}

static void take_checksums(void *context, uint64_t offset, const void *piece, uint64_t bytes)
{
    *(uint32_t *)context += checksum(piece, bytes, offset);
}

static status_t check_checksums(prepared_t *prepared, const void *values, region_t input, fault_t *fault)
{
    uint32_t actual = 0;
    TRY(download_region(prepared->dc, prepared->execution.binding.scratch, take_checksums, &actual, fault));
    uint32_t expected = checksum(values, input.bytes, input.start.offset);
    if (actual != expected)
        return FAIL(fault, STATUS_WRONG, "the checksum of what was read is %" PRIu32 ", expected %" PRIu32,
                    actual, expected);
    return STATUS_OK;
}

static status_t check_ceiling(prepared_t *prepared, const void *values, const type_t *type, region_t source,
                              fault_t *fault)
{
    if (prepared->execution.plan.yields == YIELDS_CHECKSUMS)
        return check_checksums(prepared, values, source, fault);
    return check_holds_input(prepared->dc, prepared->execution.binding.operands[ROLE_OUTPUT], values, type,
                             "the copy differs from the input", fault);
}

static status_t check_yield(prepared_t *prepared, workload_t *workload, inspection_t *inspection,
                            fault_t *fault)
{
    const plan_t *plan = &prepared->execution.plan;
    if (plan->yields == YIELDS_RESULT)
        return check_result(prepared, workload, inspection, fault);
    if (plan->ballast_bytes == 0)
        return check_ceiling(prepared, stored_values(workload, ROLE_INPUT), workload->dataset->type,
                             (region_t){workload->on_device[ROLE_INPUT].start,
                                        operand_of(&workload->problem, ROLE_INPUT).bytes},
                             fault);
    void *ballast = allocate_array(plan->ballast_bytes);
    if (!ballast)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for %s more",
                    format_bytes((double)plan->ballast_bytes).chars);
    memset(ballast, BALLAST_BYTE, plan->ballast_bytes);
    region_t source = {{NULL, plan->state_bytes - plan->ballast_bytes}, plan->ballast_bytes};
    status_t status = check_ceiling(prepared, ballast, &types[TYPE_U8], source, fault);
    free(ballast);
    return status;
}

static const verified_t *find_verified(const workload_t *workload, const verified_t *output)
{
    for (size_t i = 0; i < workload->verified_count; i++) {
        const verified_t *known = &workload->verified[i];
        if (known->digest == output->digest && known->yields == output->yields &&
            known->primitive == output->primitive && known->has_initial == output->has_initial &&
            known->nudge == output->nudge && known->bytes == output->bytes &&
            known->tolerance.relative <= output->tolerance.relative &&
            known->tolerance.per_element <= output->tolerance.per_element &&
            known->tolerance.any_tie <= output->tolerance.any_tie)
            return known;
    }
    return NULL;
}

status_t check_run(prepared_t *prepared, workload_t *workload, inspection_t *inspection, fault_t *fault)
{
    const execution_t *execution = &prepared->execution;
    yield_t yields = execution->plan.yields;
    if (yields == YIELDS_NOTHING)
        return STATUS_OK;
    region_t region =
        yields == YIELDS_CHECKSUMS ? execution->binding.scratch : execution->binding.operands[ROLE_OUTPUT];
    if (yields == YIELDS_RESULT)
        region.bytes = operand_of(&execution->c.problem, ROLE_OUTPUT).bytes;
    verified_t output = {yields,
                         execution->c.problem.primitive,
                         workload->nudge,
                         region.bytes,
                         .tolerance = tolerance_of(prepared, workload),
                         .has_initial = execution->c.problem.has_initial};
    enter_stage(prepared->dc, STAGE_CHECK);
    if (yields == YIELDS_RESULT)
        TRY(check_beside_output(prepared, workload, output.tolerance, fault));
    if (inspection->digester) {
        TRY(digest_region(inspection->digester, region, &output.digest, fault));
        const verified_t *known = inspection->values ? NULL : find_verified(workload, &output);
        if (known) {
            inspection->comparison = known->comparison;
            return STATUS_OK;
        }
    }
    double start = seconds_now();
    TRY(check_yield(prepared, workload, inspection, fault));
    inspection->host_seconds = seconds_now() - start;
    if (!inspection->digester)
        return STATUS_OK;
    output.comparison = inspection->comparison;
    workload->verified =
        grow(workload->verified, workload->verified_count, &workload->verified_capacity, sizeof output);
    workload->verified[workload->verified_count++] = output;
    return STATUS_OK;
}

// A user's kernel has a guard band round each of its arrays in scratch.
static status_t check_inner_guards(prepared_t *prepared, uint8_t poison, fault_t *fault)
{
    const plan_t *plan = &prepared->execution.plan;
    const user_kernel_t *kernel = prepared->execution.c.algorithm->user;
    for (unsigned i = 0; prepared->program && i < prepared->program->scratch_count; i++)
        TRY(check_region_guards(prepared->dc, prepared->program->scratch[i], poison, "scratch", fault));
    for (const step_t *step = plan->steps; kernel && step < plan->steps + plan->step_count; step++) {
        for (const argument_t *array = step->arguments; array < step->arguments + step->argument_count;
             array++) {
            region_t region = {prepared->execution.binding.scratch.start, array->bytes};
            region.start.offset += array->value;
            if (array->area == AREA_SCRATCH && array->is_pointer)
                TRY(check_region_guards(
                    prepared->dc, region, poison,
                    kernel->header.schedule == SCHEDULE_PER_TILE ? "tiles' totals" : "scratch", fault));
        }
    }
    return STATUS_OK;
}

static status_t check_guards(prepared_t *prepared, const workload_t *workload, uint8_t poison, fault_t *fault)
{
    device_context_t *dc = prepared->dc;
    TRY(check_region_guards(dc, prepared->execution.binding.operands[ROLE_OUTPUT], poison, "output", fault));
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        region_t region = is_cases_own(&prepared->execution.c.problem, role)
                              ? prepared->execution.binding.operands[role]
                              : workload->on_device[role];
        if (region.start.buffer)
            TRY(check_region_guards(dc, region, poison, operand_of(&workload->problem, role).name, fault));
    }
    TRY(check_inner_guards(prepared, poison, fault));
    TRY(check_region_guards(dc, prepared->execution.binding.scratch, poison, "scratch", fault));
    return prepared->state.buffer
               ? check_region_guards(dc, prepared->execution.binding.state, STATE_POISON, "scratch", fault)
               : STATUS_OK;
}

static status_t run_poisoned(prepared_t *prepared, const workload_t *workload, uint8_t round_input,
                             uint8_t elsewhere, fault_t *fault)
{
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (workload->on_device[role].start.buffer)
            TRY(poison_region(prepared->dc, workload->on_device[role], round_input, false, fault));
    return run_case(prepared, workload, elsewhere, fault);
}

// Whether a wrong output changes with the guard bands round the input, and changes back with them.
static bool follows_input_guards(prepared_t *prepared, workload_t *workload, const comparison_t *wrong,
                                 unsigned run)
{
    for (unsigned turn = 1; turn <= 2; turn++) {
        inspection_t again = {0};
        fault_t unused;
        if (run_poisoned(prepared, workload, poison_for(run + turn), poison_for(run), &unused) != STATUS_OK)
            return false;
        check_result(prepared, workload, &again, &unused);
        bool same = again.comparison.wrong_count > 0 && again.comparison.first_wrong == wrong->first_wrong &&
                    again.comparison.actual == wrong->actual;
        if (same != (turn == 2))
            return false;
    }
    return true;
}

static const char *guess_cause(prepared_t *prepared, workload_t *workload, const comparison_t *wrong,
                               unsigned run)
{
    const type_t *type = prepared->execution.c.problem.out;
    if (wrong->wrong_count == 0)
        return "";
    if (follows_input_guards(prepared, workload, wrong, run))
        return "; it changes with what lies beside the input, so the kernel reads out of bounds";
    bits_t poison = poison_for(run) * UINT64_C(0x0101010101010101) & all_bits(type);
    return wrong->actual == poison && type->bytes > 1 ? "; that is what the buffer held before the run" : "";
}

status_t inspect_case(prepared_t *prepared, workload_t *workload, inspection_t *inspection, fault_t *fault)
{
    unsigned run = prepared->checked_runs++;
    uint8_t poison = poison_for(run);
    TRY(run_poisoned(prepared, workload, poison, poison, fault));

    // A stray write is reported ahead of a wrong result, which it may have caused.
    fault_t output_fault;
    status_t output = check_run(prepared, workload, inspection, &output_fault);
    TRY(check_guards(prepared, workload, poison, fault));
    if (output == STATUS_OK)
        return output;
    return FAIL(fault, output, "%s%s", output_fault.message,
                guess_cause(prepared, workload, &inspection->comparison, run));
}

status_t check_input_intact(device_context_t *dc, const workload_t *workload, fault_t *fault)
{
    status_t verdict = STATUS_OK;
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&workload->problem, role);
        if (!workload->on_device[role].start.buffer)
            continue;
        char complaint[40];
        snprintf(complaint, sizeof complaint, "changed its %s", operand.name);
        status_t status = check_holds_input(dc, workload->on_device[role], stored_values(workload, role),
                                            operand.type, complaint, fault);
        verdict = status == STATUS_WRONG ? status : verdict;
        TRY(status == STATUS_WRONG
                ? upload_region(dc, workload->on_device[role], stored_values(workload, role), fault)
                : status);
    }
    return verdict;
}
