// The design `chunks`, for CPUs. A work-group is one work-item.
#include "segments.h"

static bool suits(const case_t *c, const device_facts_t *device)
{
    (void)c;
    return !device->is_gpu;
}

static void shape(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    tuning->packs = 4096;
    tuning->window = 32;
    // An output that cannot stay in the cache is written past it. In place, its lines are there already.
    tuning->stream =
        c->problem.primitive != REDUCE && !c->in_place && input_bytes(c) > device->cache_bytes / 4;
}

static status_t check_cpu(const job_t *job, fault_t *fault)
{
    if (job->device->cuts_loops_short && !is_flat(&job->served.sample.problem))
        return FAIL(fault, STATUS_LIMIT, "segments need longer loops than this device runs");
    return job->device->is_gpu ? FAIL(fault, STATUS_LIMIT, "chunks are for CPUs") : STATUS_OK;
}

static status_t program(job_t *job, fault_t *fault)
{
    const problem_t *problem = &job->served.sample.problem;
    bool reduces = problem->primitive == REDUCE;
    TRY(check_cpu(job, fault));
    set_segmented_kernel(job,
                         !reduces           ? "cpu/scan.cl"
                         : is_flat(problem) ? "cpu/flat_reduce.cl"
                                            : "cpu/segmented_reduce.cl",
                         1, job->tuning.packs * pack_length(problem));
    uint64_t chunk = job->plan->choices.items;
    define_crossing(job, cut_tiles(problem, chunk, 0));
    if (!reduces)
        define_look_back(job, 1, job->tuning.window, true);
    return STATUS_OK;
}

static status_t cut_chunks(const job_t *job, const case_t *c, tiles_t *chunks, fault_t *fault)
{
    enum { VECTOR = 16, RUN = 128 }; // as in kernels/cpu/chunk.cl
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

static void offer_chunks(search_t *search)
{
    for (unsigned packs = 1024; packs <= 16384 && packs * (uint64_t)PACK_BYTES < search->bytes; packs *= 2)
        for (int stream = 0; stream <= (search->c.problem.primitive != REDUCE); stream++)
            offer(search, "design=chunks rows=%u stream=%d", packs, stream);
}

const design_t chunks_scan_design = {FAMILY_CHUNKS, FLAT | SEGMENTS, SCANS,         "rows stream", suits,
                                     shape,         program,         schedule_scan, offer_chunks};
const design_t flat_chunks_reduce_design = {FAMILY_CHUNKS, FLAT,  REDUCTIONS, "rows stream",
                                            suits,         shape, program,    schedule_flat_reduce,
                                            offer_chunks};
const design_t chunks_reduce_design = {FAMILY_CHUNKS, SEGMENTS, REDUCTIONS,      "rows stream", suits,
                                       shape,         program,  schedule_reduce, offer_chunks};

static void shape_panels(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    (void)device;
    tuning->packs = 128;
    tuning->width = 4096 / (unsigned)round_up(state_size(&c->problem), 4);
}

static status_t program_panels(job_t *job, fault_t *fault)
{
    enum { MOST_APPENDED = 256 }; // to a state that keeps its range, between two combines
    TRY(check_cpu(job, fault));
    if (keeps_range(&job->served.sample.problem) && job->tuning.packs > MOST_APPENDED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d for these columns", MOST_APPENDED);
    job->width = job->tuning.width;
    set_segmented_kernel(
        job, is_ragged(&job->served.sample.problem.layout) ? "cpu/ragged_panels.cl" : "cpu/panels.cl", 1,
        job->tuning.packs);
    define(job->plan, "WIDTH", job->width);
    return STATUS_OK;
}

enum { GROUPS_PER_CORE = 8, LEAST_BLOCK = 1 << 14 };

static void schedule_ragged_panels(const job_t *job, const problem_t *problem)
{
    uint64_t across = divide_up(problem->layout.inner, job->width), run = job->tuning.packs;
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
    uint64_t panels = outer * divide_up(layout->inner, job->width);
    uint64_t blocks = panels >= cores ? 1 : GROUPS_PER_CORE * cores / panels;
    if (problem->op->rounds) // and cannot be compensated, so its chains are kept short
        blocks = max_u64(blocks, min_u64(MOST_BLOCKS, layout->length / run / run));
    blocks = min_u64(blocks, divide_up(problem->n / panels, LEAST_BLOCK));
    uint64_t groups = min_u64(panels * blocks, GROUPS_PER_CORE * cores);
    uint64_t room = blocks > 1 ? blocks * layout->segments : 1;
    if (!job->served.is_exact) // a bound that grows with n, so that a class's largest problem needs the most
        room =
            max_u64(GROUPS_PER_CORE * cores * job->width, problem->op->rounds ? problem->n / run / run : 0);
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

static void offer_panels(search_t *search)
{
    for (unsigned width = 256; width <= 4096 && width / 2 < search->c.problem.layout.inner; width *= 2)
        offer(search, "design=chunks width=%u", width);
}

const design_t panels_design = {FAMILY_CHUNKS, COLUMNS,        REDUCTIONS | SCANS, "rows width", suits,
                                shape_panels,  program_panels, schedule_panels,    offer_panels};
