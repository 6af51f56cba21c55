// The design `chunks`, for CPUs. A work-group is one work-item.
#include "segments.h"

enum { VECTOR = 16, RUN = 128 }; // as in kernels/cpu/chain.cl

static const char *refusal(const case_t *c, const device_facts_t *device)
{
    (void)c;
    return device->is_gpu ? "chunks are for CPUs" : NULL;
}

// Only an output that cannot stay in the cache is written past it, and a panel's states stay in L1. A panel's
// chains of roundings are as long as a chunk's.
static void fit(job_t *job)
{
    const problem_t *problem = &job->served.sample.problem;
    job->tuning.stream &= problem->primitive != REDUCE && !has_columns(problem) &&
                          !is_at_most(job, job->device->cache_bytes / 4 / problem->in->bytes);
    job->tuning.packs = has_columns(problem) ? RUN : job->tuning.packs;
    job->tuning.width /= (unsigned)divide_up(state_size(problem), 4);
}

static status_t program(job_t *job, fault_t *fault)
{
    const problem_t *problem = &job->served.sample.problem;
    bool reduces = problem->primitive == REDUCE;
    (void)fault;
    set_segmented_kernel(job,
                         !reduces           ? "cpu/scan.cl"
                         : is_flat(problem) ? "cpu/flat_reduce.cl"
                                            : "cpu/segmented_reduce.cl",
                         1, job->tuning.packs * pack_length(problem));
    if (!reduces)
        define_look_back(job, 1, job->tuning.window);
    return STATUS_OK;
}

static status_t cut_chunks(const job_t *job, const case_t *c, tiles_t *chunks, fault_t *fault)
{
    uint64_t chunk = job->plan->choices.items;
    *chunks = cut_tiles(&c->problem, chunk, 0);
    chunks->count = max_u64(chunks->count, 1);
    bool has_vectors = !kernel_operator(&c->problem)->kernel_text || c->problem.op == ops[OP_LOGADDEXP];
    job->plan->depth = (has_vectors ? chunk / VECTOR : RUN + chunk / RUN) + 3 * (uint64_t)VECTOR;
    return check_tiles(chunks->count, fault);
}

static status_t schedule_scan(const job_t *job, const case_t *c, fault_t *fault)
{
    tiles_t chunks;
    TRY(cut_chunks(job, c, &chunks, fault));
    argument_t status = reserve_carries(job, chunks.count);
    launch_on_segments(job, &c->problem, "scan", min_u64(chunks.count, job->device->compute_units),
                       find_runs(job, &c->problem, 0));
    APPEND_ARGUMENTS(job->plan, status, EPOCH, reserve_counter(job));
    add_initial_and_total(job, c);
    return STATUS_OK;
}

static status_t schedule_flat_reduce(const job_t *job, const case_t *c, fault_t *fault)
{
    plan_t *plan = job->plan;
    tiles_t chunks;
    TRY(cut_chunks(job, c, &chunks, fault));
    argument_t totals = reserve_scratch(plan, chunks.count * bytes_per_total(plan));
    plan->depth += ceil_log2(chunks.count);
    plan->traffic_bytes += 2 * totals.bytes;
    LAUNCH(plan, "total_chunks", chunks.count, INPUT, totals, OUTPUT, NUMBER(c->problem.n));
    add_initial_and_total(job, c);
    if (chunks.count > 1) {
        LAUNCH(plan, "join_chunks", 1, totals, OUTPUT, NUMBER(chunks.count));
        add_initial_and_total(job, c);
    }
    return STATUS_OK;
}

static status_t schedule_reduce(const job_t *job, const case_t *c, fault_t *fault)
{
    tiles_t chunks;
    TRY(cut_chunks(job, c, &chunks, fault));
    argument_t records = reserve_records(job, chunks);
    launch_on_segments(job, &c->problem, "reduce", chunks.count, find_runs(job, &c->problem, 0));
    append_argument(job->plan, records);
    launch_fix_up(job, &c->problem, chunks, records);
    return STATUS_OK;
}

#define SEARCH "rows=1024,2048,4096,8192,16384 stream=0,1"
const design_t chunks_scan_design = {CHUNKS, FLAT | SEGMENTS, SCANS,        SEARCH, refusal,
                                     fit,    program,         schedule_scan};
const design_t flat_chunks_reduce_design = {CHUNKS,  FLAT, REDUCTIONS, SEARCH,
                                            refusal, fit,  program,    schedule_flat_reduce};
const design_t chunks_reduce_design = {CHUNKS,  SEGMENTS, REDUCTIONS, SEARCH,
                                       refusal, fit,      program,    schedule_reduce};

static status_t program_panels(job_t *job, fault_t *fault)
{
    enum { MOST_APPENDED = 256 }; // to a state that keeps its range, between two combines
    if (keeps_range(&job->served.sample.problem) && job->tuning.packs > MOST_APPENDED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d for these columns", MOST_APPENDED);
    set_segmented_kernel(
        job, is_ragged(&job->served.sample.problem.layout) ? "cpu/ragged_panels.cl" : "cpu/panels.cl", 1,
        job->tuning.packs);
    define(job->plan, "WIDTH", job->tuning.width);
    return STATUS_OK;
}

enum { GROUPS_PER_CORE = 8, LEAST_BLOCK = 1 << 14 };

static void schedule_ragged_panels(const job_t *job, const problem_t *problem)
{
    uint64_t across = divide_up(problem->layout.inner, job->tuning.width), run = job->tuning.packs;
    uint64_t parts = min_u64(divide_up(GROUPS_PER_CORE * (uint64_t)job->device->compute_units, across),
                             groups_for(problem->n / across, LEAST_BLOCK));
    job->plan->depth = run + 9;
    if (problem->op != ops[OP_SUM]) // which is compensated
        job->plan->depth += longest_segment(&problem->layout, problem->n) / run;
    launch_on_segments(job, problem, "walk_segments", parts * across, find_runs(job, problem, 0));
    append_argument(job->plan, NUMBER(problem->layout.inner));
}

static status_t schedule_panels(const job_t *job, const case_t *c, fault_t *fault)
{
    enum { MOST_BLOCKS = 1024 };
    (void)fault;
    const problem_t *problem = &c->problem;
    const layout_t *layout = &problem->layout;
    plan_t *plan = job->plan;
    if (is_ragged(layout)) {
        schedule_ragged_panels(job, problem);
        return STATUS_OK;
    }
    bool reduces = problem->primitive == REDUCE;
    uint64_t outer = layout->segments / layout->inner, cores = job->device->compute_units,
             run = job->tuning.packs;
    uint64_t panels = outer * divide_up(layout->inner, job->tuning.width);
    uint64_t blocks = panels >= cores ? 1 : GROUPS_PER_CORE * cores / panels;
    if (problem->op->rounds) // and cannot be compensated, so its chains are kept short
        blocks = max_u64(blocks, min_u64(MOST_BLOCKS, layout->length / run / run));
    blocks = min_u64(blocks, divide_up(problem->n / panels, LEAST_BLOCK));
    uint64_t groups = min_u64(panels * blocks, GROUPS_PER_CORE * cores);
    // A bound that grows with n, so that a class's largest problem needs the most.
    uint64_t room = max_u64(GROUPS_PER_CORE * cores * job->tuning.width,
                            problem->op->rounds ? problem->n / run / run : 0);
    argument_t totals = reserve_scratch(plan, room * bytes_per_total(plan));
    plan->depth = run + 8;
    if (problem->op != ops[OP_SUM]) // which is compensated
        plan->depth += layout->length / blocks / run;
    if (problem->op != ops[OP_SUM] || !reduces)
        plan->depth += blocks;
    plan->traffic_bytes += blocks > 1 && !reduces ? input_bytes(c) : 0;
    for (int is_last = blocks == 1; is_last <= 1; is_last++) {
        launch_on_segments(job, problem, is_last ? "finish_panels" : "total_blocks", groups, NUMBER(0));
        APPEND_ARGUMENTS(plan, NUMBER(layout->inner), NUMBER(blocks), totals);
    }
    return STATUS_OK;
}

const design_t panels_design = {
    CHUNKS,  COLUMNS, REDUCTIONS | SCANS, "rows=4096 width=256,512,1024,2048,4096",
    refusal, fit,     program_panels,     schedule_panels};
