// Plans for the designs behind `tuned`. Their kernels say how they work.
#include "tuned_shapes.h"

typedef struct {
    const case_t *c;
    const device_facts_t *device;
    tuning_t tuning;
    plan_t *plan;
} job_t;

// A pinned case keeps the user's own words as its params.
#define DESCRIBE(job, ...) ((job)->c->params ? (void)0 : add_param((job)->plan, __VA_ARGS__))

static void set_shape(const job_t *job, const char *file, unsigned wg)
{
    plan_t *plan = job->plan;
    plan->file = file;
    plan->choices.wg = (shape_t){wg, 1};
    plan->choices.items = job->tuning.packs * PACK_BYTES / job->c->problem.in->bytes;
    define(plan, "PACK", PACK_BYTES / job->c->problem.in->bytes);
    define(plan, "PACKS", job->tuning.packs);
    define(plan, "STREAM", job->tuning.stream);
    if (job->c->problem.primitive != REDUCE)
        define(plan, "INCLUSIVE", job->c->problem.primitive == SCAN_INCLUSIVE);
}

static argument_t reserve_tuned_look_back(const job_t *job, uint64_t tiles)
{
    return reserve_look_back(job->c, job->plan, tiles, job->device->warp_width, job->tuning.window,
                             job->tuning.patience);
}

// The depth of a total over one tile of packs.
static uint64_t tile_depth(const job_t *job)
{
    unsigned warp = job->device->warp_width;
    return job->plan->choices.items + (warp > 1 ? 2 * ceil_log2(warp) : job->tuning.workers) + 3;
}

static status_t check_warps(const job_t *job, fault_t *fault)
{
    enum { MAX_PACKS = 32 };
    if (job->tuning.workers % job->device->warp_width)
        return FAIL(fault, STATUS_LIMIT, "workers must be a multiple of the warp's %u",
                    job->device->warp_width);
    if (job->tuning.packs > MAX_PACKS)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d, which fills a work-item's registers",
                    MAX_PACKS);
    return STATUS_OK;
}

static status_t plan_strips_reduce(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    TRY(check_warps(job, fault));
    set_shape(job, "reduce/tuned_strips.cl", tuning->workers);
    DESCRIBE(job, "workers=%u rows=%u groups=%u stream=%u", tuning->workers, tuning->packs, tuning->groups,
             tuning->stream);

    uint64_t tiles = groups_for(packed_bytes(c), tile_size(plan) * c->problem.in->bytes);
    // The collector needs a place beside the others, and takes one of theirs.
    bool extra_collector = tiles > 1 && job->device->ptx_level && job->device->compute_units > 1;
    uint64_t groups = min_u64(tiles, (uint64_t)tuning->groups * job->device->compute_units - extra_collector);
    define(plan, "EXTRA_COLLECTOR", extra_collector);
    define(plan, "ONE_GROUP", groups == 1);
    argument_t status = reserve_tile_status(c, plan, groups, tuning->window),
               counter = reserve_state(plan, sizeof(uint32_t));
    plan->local_bytes = tuning->workers / job->device->warp_width * c->problem.in->bytes + 8;
    plan->depth = 2 * tile_depth(job) + divide_up(tiles, groups) + tuning->window +
                  divide_up(groups, (uint64_t)tuning->workers * tuning->window);
    plan->traffic_bytes = least_traffic(&c->problem) + status.bytes;
    LAUNCH(plan, "reduce", groups + extra_collector, INPUT, OUTPUT, status, counter, NUMBER(c->problem.n),
           EPOCH);
    return STATUS_OK;
}

static status_t plan_strips_scan(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    TRY(check_warps(job, fault));
    set_shape(job, "scan/tuned_strips.cl", tuning->workers);
    DESCRIBE(job, "workers=%u rows=%u ahead=%u window=%u stream=%u", tuning->workers, tuning->packs,
             tuning->ahead, tuning->window, tuning->stream);
    define(plan, "AHEAD", tuning->ahead);
    if (c->output_is_skewed)
        define(plan, "SKEWED", 1);
    // Left to itself, ptxas spills a large tile of wide elements to fit more groups in, at up to a third of
    // the speed. This leaves it 168 registers.
    if (c->problem.in->bytes == 8 && tuning->packs > 8)
        define(plan, "RESIDENT_GROUPS", max_u64(1, 384 / tuning->workers));

    uint64_t tiles = groups_for(packed_bytes(c), tile_size(plan) * c->problem.in->bytes);
    plan->local_bytes = (tuning->workers / job->device->warp_width + 1) * (uint64_t)c->problem.in->bytes;
    plan->depth = tile_depth(job);
    argument_t status = reserve_tuned_look_back(job, tiles);
    plan->traffic_bytes = least_traffic(&c->problem) + status.bytes;
    LAUNCH(plan, "scan", tiles, INPUT, OUTPUT, status, NUMBER(c->problem.n), EPOCH);
    return STATUS_OK;
}

static status_t plan_ring(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    if (c->problem.primitive == REDUCE || !device->has_cooperative_launch || !device->has_bulk_copies)
        return FAIL(fault, STATUS_LIMIT,
                    "the ring is a scan for CUDA devices of compute capability 9.0 and up");
    TRY(check_warps(job, fault));
    if (c->output_is_skewed)
        return FAIL(fault, STATUS_LIMIT, "the ring's bulk copies need the output aligned as the input is");
    if (tuning->packs % 2 == 0)
        return FAIL(fault, STATUS_LIMIT, "the ring needs an odd number of rows");
    unsigned warp = device->warp_width;
    set_shape(job, "scan/tuned_ring.cl", 2 * tuning->workers + 2 * warp);
    DESCRIBE(job, "workers=%u rows=%u stages=%u", tuning->workers, tuning->packs, tuning->stages);

    // As stage_t, whose size the kernel checks against this.
    uint64_t tile_bytes = (uint64_t)tuning->workers * tuning->packs * PACK_BYTES;
    uint64_t value_bytes = (tuning->workers + tuning->workers / warp + 1) * (uint64_t)c->problem.in->bytes;
    uint64_t stage_bytes = round_up(tile_bytes + round_up(value_bytes, 8) + 3 * sizeof(uint64_t), 128);
    define(plan, "WORKERS", tuning->workers);
    define(plan, "STAGES", tuning->stages);
    define(plan, "STAGE_BYTES", stage_bytes);
    plan->dynamic_local_bytes = (unsigned)(tuning->stages * stage_bytes);
    plan->cooperative = true;

    uint64_t tiles = groups_for(packed_bytes(c), tile_bytes), most = device->compute_units;
    uint64_t groups = min_u64(tiles, most), per_lane = divide_up(most, warp);
    argument_t status = reserve_tile_status(c, plan, tiles, (unsigned)per_lane);
    plan->depth = tile_depth(job) + per_lane + ceil_log2(warp) + divide_up(tiles, groups);
    plan->traffic_bytes = least_traffic(&c->problem) + status.bytes;
    LAUNCH(plan, "scan", groups, INPUT, OUTPUT, status, NUMBER(c->problem.n), EPOCH);
    return STATUS_OK;
}

static status_t plan_chunks(const job_t *job, fault_t *fault)
{
    enum { VECTOR = 16 };
    const case_t *c = job->c;
    plan_t *plan = job->plan;
    if (job->device->ptx_level)
        return FAIL(fault, STATUS_LIMIT, "chunks are for CPUs");
    set_shape(job, c->problem.primitive == REDUCE ? "reduce/tuned_chunks.cl" : "scan/tuned_chunks.cl", 1);
    DESCRIBE(job, "rows=%u stream=%u", job->tuning.packs, job->tuning.stream);
    uint64_t chunk = plan->choices.items, chunk_depth = chunk / VECTOR + 3 * (uint64_t)VECTOR;
    if (c->problem.primitive == REDUCE)
        return schedule_reduce_by_tiles(c, plan, chunk, chunk, chunk_depth, fault);

    uint64_t chunks = groups_for(c->problem.n, chunk);
    if (chunks > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^31 chunks");
    plan->depth = chunk_depth;
    argument_t status = reserve_tuned_look_back(job, chunks), counter = reserve_state(plan, sizeof(uint32_t));
    plan->traffic_bytes = least_traffic(&c->problem) + status.bytes;
    LAUNCH(plan, "scan", min_u64(chunks, job->device->compute_units), INPUT, OUTPUT, status, counter,
           NUMBER(c->problem.n), EPOCH);
    return STATUS_OK;
}

static status_t plan_global(const job_t *job, fault_t *fault)
{
    enum { MAX_ITEMS = 1024 };
    set_shape(job, NULL, job->tuning.workers);
    DESCRIBE(job, "rows=%u", job->tuning.packs);
    if (job->plan->choices.items > MAX_ITEMS)
        return FAIL(fault, STATUS_LIMIT, "the limit is %d elements a work-item", MAX_ITEMS);
    planner_t planner = job->c->problem.primitive == REDUCE ? plan_global_reduce : plan_global_scan;
    return planner(job->c, job->device, job->plan, fault);
}

PLANNER(plan_tuned)
{
    job_t job = {.c = c, .device = device, .plan = plan};
    TRY(choose_tuning(c, device, &job.tuning, fault));
    DESCRIBE(&job, "design=%s", design_names[job.tuning.design]);
    if (job.tuning.design == DESIGN_GLOBAL)
        return plan_global(&job, fault);
    TRY(check_atomics_64(device, fault));
    if (job.tuning.design == DESIGN_CHUNKS)
        return plan_chunks(&job, fault);
    if (job.tuning.design == DESIGN_RING)
        return plan_ring(&job, fault);
    return c->problem.primitive == REDUCE ? plan_strips_reduce(&job, fault) : plan_strips_scan(&job, fault);
}
