// Times a case launch by launch, and then reads the card's counters, in a process of its own.
#include "measure/child.h"
#include "measure/measurer.h"
#include "measure/prepared.h"

#include "base/base.h"
#include "profile.h"
#include <math.h>
#include <stdlib.h>

const char *const usual_counters[USUAL_COUNTERS] = {
    [COUNTER_DRAM_READ] = "dram__bytes_read.sum",
    [COUNTER_DRAM_WRITTEN] = "dram__bytes_write.sum",
    [COUNTER_L2_HIT_RATE] = "lts__t_sector_hit_rate.pct",
    [COUNTER_BANK_CONFLICTS] = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    [COUNTER_LOCAL_PASSES] = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    [COUNTER_ATOMICS] = "lts__t_sectors_op_atom.sum",
    [COUNTER_REDUCTIONS] = "lts__t_sectors_op_red.sum",
    [COUNTER_ATOMIC_LOAD] = "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed",
    [COUNTER_OCCUPANCY] = "sm__warps_active.avg.pct_of_peak_sustained_active",
    [COUNTER_LOADS] = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    [COUNTER_STORES] = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    [COUNTER_LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    [COUNTER_STORE_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    [COUNTER_INSTRUCTIONS] = "smsp__inst_executed.sum",
    [COUNTER_LANE_INSTRUCTIONS] = "smsp__thread_inst_executed.sum",
    [COUNTER_BARRIER_STALLS] = "smsp__warp_issue_stalled_barrier_per_warp_active.pct",
    [COUNTER_ADU_INSTRUCTIONS] = "smsp__inst_executed_pipe_adu.sum",
    [COUNTER_CONSTANT_LOADS] = "smsp__inst_executed_op_ldc.sum",
};

enum { RUNS = 9 };

typedef struct {
    case_profile_t *profile;
    const settings_t *settings;
    const profile_settings_t *wanted;
    measurer_t measurer;
    prepared_t prepared;
    workload_t workload;
    command_t commands[MAX_STEPS];
    timeline_t runs[RUNS];
} probe_t;

static status_t set_up(probe_t *probe, fault_t *fault)
{
    const replay_t *replay = &probe->profile->replay;
    const case_t *c = &replay->c;
    device_context_t *dc = &probe->measurer.dc;
    workload_t *workload = &probe->workload;
    TRY(measurer_open(&probe->measurer, replay->device, probe->settings, NULL, fault));
    TRY(fill_workload(workload, replay, fault));
    TRY(upload_workload(workload, dc, c, fault));
    TRY(open_case(&probe->prepared, dc, c, fault));
    probe->profile->planned_bytes = probe->prepared.execution.plan.traffic_bytes;
    return run_case(&probe->prepared, workload, poison_for(0), fault); // the first run may compile
}

static status_t prepare_run(void *context, fault_t *fault)
{
    probe_t *probe = context;
    device_context_t *dc = &probe->measurer.dc;
    TRY(begin_run(&probe->prepared, &probe->workload, poison_for(0), probe->commands, fault));
    TRY(stopwatch_evict(&probe->measurer.stopwatch, probe->profile->cache, fault));
    return ON_DEVICE(dc, finish, fault);
}

static status_t run_plainly(void *context, fault_t *fault)
{
    probe_t *probe = context;
    device_context_t *dc = &probe->measurer.dc;
    for (unsigned i = 0; i < probe->prepared.execution.plan.step_count; i++)
        TRY(ON_DEVICE(dc, enqueue, &probe->commands[i], fault));
    return ON_DEVICE(dc, finish, fault);
}

static status_t time_launches(probe_t *probe, bool by_log, timeline_t *timeline, fault_t *fault)
{
    device_context_t *dc = &probe->measurer.dc;
    unsigned count = probe->prepared.execution.plan.step_count;
    TRY(prepare_run(probe, fault));
    // Far longer than the host needs to queue them, so that no gap is its doing.
    command_t hold = stopwatch_hold(&probe->measurer.stopwatch, 1000 + 100 * count);
    if (!by_log)
        return ON_DEVICE(dc, time_each, &hold, probe->commands, count, timeline, fault);
    if (probe->commands->watch)
        probe->commands->watch->timeline = timeline;
    TRY(ON_DEVICE(dc, enqueue, &hold, fault));
    TRY(run_plainly(probe, fault));
    if (probe->commands->watch)
        probe->commands->watch->timeline = NULL;
    if (dc->executor.facts.backend == BACKEND_CUDA)
        kernel_log_take("hold", timeline);
    return STATUS_OK;
}

static void take_medians(const timeline_t runs[RUNS], timeline_t *medians)
{
    *medians = runs[RUNS - 1];
    for (unsigned i = 0; i < medians->count; i++) {
        double times[RUNS], gaps[RUNS];
        size_t alike = 0;
        for (const timeline_t *run = runs; run < runs + RUNS; run++) {
            const span_t *span = &run->spans[i];
            times[alike] = span->microseconds;
            gaps[alike] = i == 0 ? 0 : span->start_us - span[-1].start_us - span[-1].microseconds;
            alike += run->count == medians->count;
        }
        span_t *span = &medians->spans[i];
        span->microseconds = sort_for_median(times, alike);
        span->start_us =
            i == 0 ? 0 : span[-1].start_us + span[-1].microseconds + sort_for_median(gaps, alike);
    }
}

// The plan knows more of our own launches than a timer does. CUPTI's log has no span for a copy.
static void describe_launches(probe_t *probe, bool by_log, timeline_t *timeline)
{
    const plan_t *plan = &probe->prepared.execution.plan;
    device_context_t *dc = &probe->measurer.dc;
    span_t *span = timeline->spans;
    for (unsigned i = 0; i < plan->step_count && span < timeline->spans + timeline->count; i++) {
        const step_t *step = &plan->steps[i];
        if (step->kind != COMMAND_KERNEL && by_log)
            continue;
        copy_text(span->kernel, sizeof span->kernel,
                  step->kernel                 ? step->kernel
                  : step->kind == COMMAND_COPY ? "copy"
                  : probe->prepared.program    ? "all the program's launches"
                                               : "all the library's launches");
        span->groups = step->groups;
        if (step->kind == COMMAND_KERNEL)
            ON_DEVICE(dc, describe_kernel, &probe->commands[i].launch, &span->resources);
        span++;
    }
}

void join_overlaps(timeline_t *timeline)
{
    const double jitter_us = 0.1;
    span_t *last = timeline->spans;
    for (const span_t *span = last + 1; span < timeline->spans + timeline->count; span++) {
        if (!timeline->has_gaps || span->start_us > last->start_us + last->microseconds - jitter_us) {
            *++last = *span;
            continue;
        }
        append_text(last->kernel, sizeof last->kernel, " + %s", span->kernel);
        last->microseconds = fmax(last->microseconds, span->start_us + span->microseconds - last->start_us);
    }
    timeline->count = timeline->count ? (unsigned)(last - timeline->spans) + 1 : 0;
}

static status_t measure_timeline(probe_t *probe, fault_t *fault)
{
    // CUPTI keeps a log of launches, and for a user's program the OpenCL back end does.
    bool by_cupti =
        probe->measurer.dc.executor.facts.backend == BACKEND_CUDA && kernel_log_start(fault) == STATUS_OK;
    bool by_log = by_cupti || (probe->prepared.program && probe->prepared.program->watch.launches > 0);
    for (unsigned run = 0; run < RUNS; run++) {
        TRY(time_launches(probe, by_log, &probe->runs[run], fault));
        by_log &=
            probe->runs[0].count > 0; // it is empty in some sandboxes, and for a queue with no profiling
    }
    if (by_cupti)
        kernel_log_stop();
    take_medians(probe->runs, &probe->profile->timeline);
    describe_launches(probe, by_log, &probe->profile->timeline);
    join_overlaps(&probe->profile->timeline);
    return STATUS_OK;
}

static status_t measure_counters(probe_t *probe, fault_t *fault)
{
    case_profile_t *profile = probe->profile;
    size_t count = USUAL_COUNTERS + probe->wanted->metric_count;
    for (size_t i = 0; i < count; i++) {
        bool is_usual = i < USUAL_COUNTERS;
        profile->counters[i] = (counter_t){
            is_usual ? usual_counters[i] : probe->wanted->metrics[i - USUAL_COUNTERS], !is_usual, NAN};
    }
    TRY(read_counters(&probe->measurer.dc.executor.facts, &(counted_work_t){probe, prepare_run, run_plainly},
                      profile->counters, count, fault));
    profile->counter_count = count;
    return STATUS_OK;
}

// The process ends after this, which frees what it holds.
static status_t measure_in_child(void *context, fault_t *fault)
{
    probe_t *probe = context;
    TRY(set_up(probe, fault));
    begin_case_range(&probe->prepared);
    TRY(measure_timeline(probe, fault));
    range_end();
    if (probe->measurer.dc.executor.facts.backend != BACKEND_CUDA)
        return FAIL(fault, STATUS_UNAVAILABLE, "they are read on the cuda back end only");
    return measure_counters(probe, fault);
}

status_t measure_profile(case_profile_t *profile, const settings_t *settings,
                         const profile_settings_t *wanted, fault_t *fault)
{
    enum { STEPS = 4 }; // each of which may take --timeout
    void *shared = NULL;
    TRY(map_shared(sizeof *profile, &shared, fault));
    probe_t *probe = allocate_zeroed(1, sizeof *probe);
    probe->profile = memcpy(shared, profile, sizeof *profile);
    probe->settings = settings;
    probe->wanted = wanted;
    stage_t longest = longest_stage(profile->replay.c.algorithm);
    status_t status = run_in_child(
        measure_in_child, probe,
        &(patience_t){STEPS * stage_seconds(longest, settings->timeout_seconds), settings->interrupted},
        fault);
    *profile = *probe->profile;
    free(probe);
    unmap_shared(shared, sizeof *profile);
    // Whatever became of the counters, the launches' times stand.
    if (status == STATUS_OK || status == STATUS_USAGE || status == STATUS_INTERRUPTED ||
        profile->timeline.count == 0)
        return status;
    profile->why_no_counters = *fault;
    return STATUS_OK;
}
