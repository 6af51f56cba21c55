#include "samples.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>

#define GOLDEN_RATIO_BITS UINT64_C(0x9e3779b97f4a7c15)

static status_t copy_region(device_context_t *dc, region_t from, region_t to, fault_t *fault)
{
    command_t copy = {COMMAND_COPY, {from.start, to.start, {NULL, from.bytes}}, .argument_count = 3};
    return from.bytes ? ON_DEVICE(dc, enqueue, &copy, fault) : STATUS_OK;
}

// What a program did in one launch behind a hold.
typedef struct {
    double hold_us;
    arena_t aside[ROLE_COUNT];
    bool was_held, waits, reads_early;
} trial_t;

// The inputs are zeros until the hold ends, so a program that reads them on the host gives a wrong result.
static status_t try_behind_hold(prepared_t *prepared, workload_t *workload, const sample_t *sample,
                                trial_t *trial, fault_t *fault)
{
    enum { SLOW_US = 1000 };
    device_context_t *dc = prepared->dc;
    command_t launch, hold = stopwatch_hold(sample->stopwatch, trial->hold_us);
    TRY(begin_run(prepared, workload, poison_for(prepared->checked_runs++), &launch, fault));
    region_t inputs[ROLE_COUNT], kept[ROLE_COUNT] = {0};
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        inputs[role] =
            (region_t){prepared->execution.binding.operands[role].start, workload->on_device[role].bytes};
        // An array that there is no room to keep stays as it is.
        if (!inputs[role].bytes ||
            reserve_region(dc, &trial->aside[role], 0, inputs[role].bytes, &kept[role], fault) != STATUS_OK)
            continue;
        TRY(copy_region(dc, inputs[role], kept[role], fault));
        TRY(ON_DEVICE(dc, fill, inputs[role].start, 0, inputs[role].bytes, fault));
    }
    TRY(ON_DEVICE(dc, finish, fault));
    uint64_t allocations = dc->executor.backend->count_allocations(dc->executor.device);
    double start = seconds_now();
    TRY(ON_DEVICE(dc, enqueue, &hold, fault));
    for (role_t role = 0; role < ROLE_COUNT; role++)
        TRY(copy_region(dc, kept[role], inputs[role], fault));
    TRY(ON_DEVICE(dc, enqueue, &launch, fault));
    trial->was_held = (seconds_now() - start) * 1e6 < trial->hold_us;
    TRY(ON_DEVICE(dc, finish, fault));
    trial->waits = prepared->program->launch_seconds * 1e6 >= SLOW_US ||
                   dc->executor.backend->count_allocations(dc->executor.device) != allocations;
    TRY(collect_program_result(prepared->program, fault));
    status_t status =
        check_run(prepared, workload, &(inspection_t){.digester = sample->inspection.digester}, fault);
    trial->reads_early = status == STATUS_WRONG;
    return trial->reads_early ? STATUS_OK : status;
}

// The hold would hide the time that a program spends waiting, allocating, or working on its input. One that
// does the last, or either of the others in each of a few runs, is timed with no hold.
static status_t learn_programs_pace(prepared_t *prepared, workload_t *workload, const sample_t *sample,
                                    fault_t *fault)
{
    enum { TRIES = 5, LONGEST_HOLD_US = 200000 };
    trial_t trial = {.hold_us = 3000};
    status_t status = STATUS_OK;
    for (unsigned waits = 0; status == STATUS_OK && waits < TRIES && trial.hold_us < LONGEST_HOLD_US;) {
        status = try_behind_hold(prepared, workload, sample, &trial, fault);
        if (trial.reads_early || (trial.was_held && !trial.waits))
            break;
        waits += trial.waits;
        trial.hold_us *= trial.waits ? 1 : 2;
    }
    for (role_t role = 0; role < ROLE_COUNT; role++)
        release_arena(prepared->dc, &trial.aside[role]);
    prepared->pacing.counts_host_time = true;
    if (trial.waits || trial.reads_early)
        prepared->pacing.timer = TIMER_DEVICE_UNHELD;
    return status;
}

static status_t time_on_host(prepared_t *prepared, const command_t *launch, sample_t *sample, fault_t *fault)
{
    evict_host_cache(sample->cache, operand_of(&prepared->execution.c.problem, ROLE_INPUT).bytes);
    TRY(ON_DEVICE(prepared->dc, enqueue, launch, fault));
    sample->microseconds = prepared->program->launch_seconds * 1e6;
    return STATUS_OK;
}

static status_t run_once(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault)
{
    uint8_t poison = poison_for(prepared->checked_runs++);
    if (!sample->stopwatch)
        return run_case(prepared, workload, poison, fault);
    command_t empty = stopwatch_hold(sample->stopwatch, 0);
    for (unsigned i = 0; i < sample->padding; i++)
        TRY(ON_DEVICE(prepared->dc, enqueue, &empty, fault));
    if (prepared->program)
        prepared->program->watch.padding = sample->padding;
    command_t commands[MAX_STEPS];
    TRY(begin_run(prepared, workload, poison, commands, fault));
    TRY(prepared->program && prepared->program->is_on_host
            ? time_on_host(prepared, commands, sample, fault)
            : stopwatch_try(sample->stopwatch, commands, prepared->execution.plan.step_count, sample->cache,
                            &prepared->pacing, &sample->microseconds, fault));
    TRY(collect_program_result(prepared->program, fault));
    if (prepared->program)
        prepared->pacing.host_us = prepared->program->launch_seconds * 1e6;
    // On a busy machine, a CPU runtime may start its timer only after the host's work.
    if (sample->microseconds > 0 && prepared->program && prepared->pacing.timer == TIMER_DEVICE_UNHELD)
        sample->microseconds = fmax(sample->microseconds, prepared->pacing.host_us);
    return STATUS_OK;
}

bool follows_nudges_alone(const prepared_t *prepared, const workload_t *workload)
{
    const case_t *c = &prepared->execution.c;
    const problem_t *problem = &c->problem;
    return problem->primitive == REDUCE && problem->layout.kind == LAYOUT_FLAT && problem->n > 0 &&
           !problem->has_total && !(c->algorithm->traits & IS_BASELINE) && problem->op->nudge &&
           (has_one_type(problem) || picks_a_winner(problem->op)) && !is_inexact(problem->in, problem->op) &&
           workload->generator == &generators[GENERATOR_RANDOM];
}

// Sets the element that stands in for the usual one at `index`, and returns the result that it leads to.
static bits_t nudge_element(const workload_t *workload, uint64_t index, uint64_t noise, bits_t *element)
{
    const problem_t *problem = &workload->problem;
    const op_t *op = problem->op;
    const type_t *type = problem->in;
    bits_t total = reference_total(workload->reference);
    if (picks_a_winner(op)) {
        bits_t winner = op->finds_index ? element_at(type, workload->dataset->values, total)
                                        : cast_bits(problem->out, total, type);
        *element = op->nudge(type, winner, noise);
        return op->finds_index ? index : cast_bits(type, *element, problem->out);
    }
    bits_t nudge = op->nudge(type, total, noise);
    *element = host_loops(type, op)->reduce(&nudge, 1, *element);
    return host_loops(type, op)->reduce(&nudge, 1, total);
}

// A minimum or a maximum depends on one element alone, so a kernel that skipped most of the input could be
// right. Here the element that decides moves about, in steps of the golden ratio, which leave no wide gap.
// And no answer that a reduction kept, wherever it kept it, is of use in the next run.
static status_t take_nudged_sample(prepared_t *prepared, workload_t *workload, sample_t *sample,
                                   fault_t *fault)
{
    const problem_t *problem = &prepared->execution.c.problem;
    const type_t *type = problem->in, *out = problem->out;
    uint64_t turn = prepared->nudged_runs - 1;
    uint64_t index =
        random_below(random_at(workload->seed, problem->n) + turn * GOLDEN_RATIO_BITS, problem->n);
    bits_t usual = element_at(type, workload->dataset->values, index), changed = usual, actual = 0;
    bits_t expected = nudge_element(workload, index, random_at(workload->seed, turn), &changed);

    place_t place = {workload->on_device[ROLE_INPUT].start.buffer,
                     workload->on_device[ROLE_INPUT].start.offset + index * type->bytes};
    TRY(ON_DEVICE(prepared->dc, write, place, &changed, type->bytes, fault));
    status_t status = run_once(prepared, workload, sample, fault);
    if (status == STATUS_DEVICE)
        return status;
    TRY(ON_DEVICE(prepared->dc, write, place, &usual, type->bytes, fault));
    TRY(status);
    TRY(ON_DEVICE(prepared->dc, read, prepared->execution.binding.operands[ROLE_OUTPUT].start, &actual,
                  out->bytes, fault));
    if (actual == expected)
        return STATUS_OK;
    sample->inspection.comparison = (comparison_t){1, 0, expected, actual, .max_error = 0};
    return FAIL(fault, STATUS_WRONG, "out[0] is %s, expected %s, with in[%" PRIu64 "] changed to %s",
                format_value(out, actual).chars, format_value(out, expected).chars, index,
                format_value(type, changed).chars);
}

// The host must compare an output once for each nudge, so only a user's code meets many.
static unsigned count_nudges(const prepared_t *prepared, const workload_t *workload)
{
    const algorithm_t *algorithm = prepared->execution.c.algorithm;
    if (algorithm->traits & IS_BASELINE || follows_nudges_alone(prepared, workload))
        return 1;
    return !algorithm->user ? 2 : workload->problem.n <= 1 << 22 ? 64 : 4;
}

static status_t take_checked_run(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault)
{
    unsigned nudges = count_nudges(prepared, workload);
    sample->meets_new_nudge = ++prepared->nudged_runs <= nudges;
    TRY(nudge_workload(workload, prepared->dc, prepared->nudged_runs % nudges, fault));
    if (prepared->execution.c.algorithm->traits & RUNS_ON_HOST)
        return take_host_sample(prepared, workload, sample, fault);
    if (follows_nudges_alone(prepared, workload))
        return take_nudged_sample(prepared, workload, sample, fault);
    TRY(run_once(prepared, workload, sample, fault));
    return check_run(prepared, workload, &sample->inspection, fault);
}

status_t take_sample(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault)
{
    double start = seconds_now();
    if (sample->stopwatch && prepared->program && !prepared->program->is_on_host &&
        !prepared->pacing.counts_host_time) {
        TRY(nudge_workload(workload, prepared->dc, 0, fault));
        TRY(learn_programs_pace(prepared, workload, sample, fault));
    }
    sample->pacing_seconds += seconds_now() - start;
    sample->inspection = (inspection_t){.digester = sample->inspection.digester};
    return take_checked_run(prepared, workload, sample, fault);
}
