// Plans for the designs behind `tuned`. Their kernels say how they work.
#include "segments.h"
#include "tuned_shapes.h"

static void set_shape(const job_t *job, const char *file, unsigned wg)
{
    const problem_t *problem = &job->c->problem;
    plan_t *plan = job->plan;
    plan->program.file = file;
    plan->choices.wg = (shape_t){wg, 1};
    plan->choices.items = job->tuning.packs * pack_length(problem);
    plan->traffic_bytes = least_traffic(problem);
    define(plan, "PACK", pack_length(problem));
    define(plan, "PACKS", job->tuning.packs);
    define(plan, "STREAM", job->tuning.stream);
    if (problem->primitive != REDUCE)
        define(plan, "INCLUSIVE", problem->primitive == SCAN_INCLUSIVE);
}

// Tiles are counted from the boundary before the input, as packs are.
static uint64_t count_tiles(const job_t *job)
{
    const case_t *c = job->c;
    return groups_for(c->offset % pack_length(&c->problem) + c->problem.n,
                      (uint64_t)job->tuning.workers * job->plan->choices.items);
}

// As LANES in kernels/block/lanes.cl.
static unsigned strip_lanes(const job_t *job)
{
    return job->device->warp_width > 1 ? job->device->warp_width : job->tuning.workers;
}

// The depth of lanes_total in kernels/flat/exchange.cl.
static uint64_t lanes_depth(const job_t *job)
{
    enum { RAKE = 16 };
    unsigned lanes = strip_lanes(job);
    return job->device->warp_width > 1 ? ceil_log2(lanes) : RAKE + divide_up(lanes, RAKE);
}

static uint64_t tile_depth(const job_t *job)
{
    unsigned strips = job->tuning.workers / strip_lanes(job);
    return pack_length(&job->c->problem) + job->tuning.packs + lanes_depth(job) + strips + 3;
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
    set_shape(job, "flat/strips_reduce.cl", tuning->workers);
    DESCRIBE(job, "workers=%u rows=%u groups=%u stream=%u", tuning->workers, tuning->packs, tuning->groups,
             tuning->stream);

    // One group can take any number of tiles, so an offset need not change the program.
    uint64_t tiles = count_tiles(job),
             most_tiles = c->reach ? groups_for(c->reach->n.most, tile_size(plan)) : tiles;
    // The collector needs a place beside the others, and takes one of theirs.
    bool extra_collector = most_tiles > 1 && job->device->ptx_level && job->device->compute_units > 1;
    uint64_t most_groups =
        min_u64(most_tiles, (uint64_t)tuning->groups * job->device->compute_units - extra_collector);
    uint64_t groups = min_u64(tiles, most_groups);
    bool is_alone = most_groups == 1 && !extra_collector;
    define(plan, "EXTRA_COLLECTOR", extra_collector);
    define(plan, "ONE_GROUP", is_alone);
    if (c->is_skewed)
        define(plan, "SKEWED", 1);
    define(plan, "ORDERS_PACKS", orders_packs(&c->problem));
    // The collector's wide slots would tempt ptxas past 64 registers, which can halve the resident groups.
    if (bytes_per_total(plan) > 4 && bytes_per_total(plan) <= 16 && tuning->packs <= 8 &&
        !c->problem.op->takes_gates)
        define(plan, "RESIDENT_GROUPS", min_u64(16, 1024 / tuning->workers));
    argument_t status = reserve_slots(job, is_alone ? 0 : groups, tuning->window),
               counter = reserve_counter(job);
    plan->local_bytes = exchange_bytes(c, job->device, tuning) + 8;
    plan->depth = 2 * tile_depth(job) + divide_up(tiles, groups) + tuning->window +
                  divide_up(groups, (uint64_t)tuning->workers * tuning->window);
    LAUNCH(plan, "reduce", groups + extra_collector, INPUT, OUTPUT, status, counter, NUMBER(c->problem.n),
           EPOCH);
    add_extras(job);
    return STATUS_OK;
}

// Left to itself, ptxas spills part of a tile to fit more groups on a multiprocessor, or takes so many
// registers that too few fit. Returns the number of groups that leaves each the registers its tile needs.
static uint64_t ration_registers(const job_t *job)
{
    enum { MOST_GROUPS = 16 };
    uint64_t words = divide_up(bytes_per_total(job->plan), 4), workers = job->tuning.workers;
    uint64_t each = job->tuning.packs * ((job->c->problem.op->takes_gates ? 8 : 4) + words) + 24 +
                    16 * words; // the tile, and the rest
    uint64_t groups = max_u64(1, min_u64(MOST_GROUPS, groups_with_registers(workers, each)));
    if (job->device->dialect == DIALECT_CUDA)
        define(job->plan, "RESIDENT_GROUPS", groups);
    else if (job->device->ptx_level)
        define(job->plan, REGISTER_LIMIT_NAME, registers_with_groups(workers, groups));
    return groups;
}

static status_t plan_strips_scan(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    TRY(check_warps(job, fault));
    set_shape(job, "flat/strips_scan.cl", tuning->workers);
    DESCRIBE(job, "workers=%u rows=%u ahead=%u window=%u stream=%u stagger=%u", tuning->workers,
             tuning->packs, tuning->ahead, tuning->window, tuning->stream, tuning->stagger);
    define(plan, "AHEAD", tuning->ahead);
    if (c->is_skewed)
        define(plan, "SKEWED", 1);
    define(plan, "STAGGER", tuning->stagger);
    uint64_t resident_groups = ration_registers(job);
    define(plan, "FIRST_WAVE", resident_groups * job->device->compute_units);
    bool totals_first = may_overwrite(job) && !job->device->has_device_fence;
    define(plan, "OVERWRITES_INPUT", may_overwrite(job) && !totals_first);
    define(plan, "TOTALS_FIRST", totals_first);
    define(plan, "ORDERS_PACKS", true);

    uint64_t tiles = count_tiles(job);
    if (tiles > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^31 tiles");
    bool is_alone =
        c->reach ? c->reach->n.most + pack_length(&c->problem) - 1 <= tile_size(plan) : tiles == 1;
    define(plan, "ONE_GROUP", is_alone);
    plan->local_bytes = exchange_bytes(c, job->device, tuning);
    plan->depth = tile_depth(job) + lanes_depth(job);
    argument_t status =
        reserve_carries(job, is_alone ? 0 : 1, tiles, strip_lanes(job), WINDOW_UNIT * tuning->window);
    if (totals_first && c->in_place && tiles > 1) {
        LAUNCH(plan, "post_totals", tiles - 1, INPUT, status, NUMBER(c->problem.n), EPOCH);
        plan->traffic_bytes += input_bytes(c);
    }
    LAUNCH(plan, "scan", tiles, INPUT, OUTPUT, status, NUMBER(c->problem.n), EPOCH);
    add_extras(job);
    return STATUS_OK;
}

static status_t plan_ring(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    const char *refusal = ring_refusal(c, device);
    if (refusal)
        return FAIL(fault, STATUS_LIMIT, "%s", refusal);
    TRY(check_warps(job, fault));
    if (tuning->packs % 2 == 0)
        return FAIL(fault, STATUS_LIMIT, "the ring needs an odd number of rows");
    unsigned warp = device->warp_width;
    set_shape(job, "flat/ring_scan.cl", 2 * tuning->workers + 2 * warp);
    DESCRIBE(job, "workers=%u rows=%u stages=%u ahead=%u stream=%u", tuning->workers, tuning->packs,
             tuning->stages, tuning->ahead, tuning->stream);

    // As stage_t, whose size the kernel checks against this.
    uint64_t tile_bytes = (uint64_t)tuning->workers * tuning->packs * PACK_BYTES;
    uint64_t states =
        tuning->workers + tuning->workers / warp + 2 + (is_float_sum(&c->problem) ? tuning->workers + 2 : 0);
    uint64_t stage_bytes = round_up(tile_bytes + 5 * sizeof(uint64_t) + states * bytes_per_total(plan), 128);
    define(plan, "WORKERS", tuning->workers);
    define(plan, "AHEAD", tuning->ahead);
    define(plan, "STAGES", tuning->stages);
    define(plan, "STAGE_BYTES", stage_bytes);
    plan->dynamic_local_bytes = (unsigned)(tuning->stages * stage_bytes);

    uint64_t tiles = count_tiles(job), units = device->compute_units;
    if (tiles > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^31 tiles");
    uint64_t per_lane = divide_up(units, warp);
    define(plan, "WINDOWS_AT_ONCE", 2);
    argument_t status = reserve_slots(job, tiles, per_lane);
    plan->depth = plan->choices.items + tuning->workers / warp + per_lane + 2 * lanes_depth(job) + 5 +
                  divide_up(tiles, per_lane * warp);
    LAUNCH(plan, "scan", min_u64(tiles, units), INPUT, OUTPUT, status, reserve_counter(job),
           NUMBER(c->problem.n), EPOCH);
    add_extras(job);
    return STATUS_OK;
}

static void schedule_chunks_reduce(const job_t *job, uint64_t chunks)
{
    plan_t *plan = job->plan;
    argument_t totals = reserve_scratch(plan, chunks * bytes_per_total(plan));
    plan->depth += ceil_log2(chunks);
    plan->traffic_bytes += 2 * totals.bytes;
    LAUNCH(plan, "total_chunks", chunks, INPUT, totals, OUTPUT, NUMBER(job->c->problem.n));
    add_extras(job);
    if (chunks > 1) {
        LAUNCH(plan, "join_chunks", 1, totals, OUTPUT, NUMBER(chunks));
        add_extras(job);
    }
}

static void schedule_chunks_scan(const job_t *job, uint64_t chunks)
{
    plan_t *plan = job->plan;
    define(plan, "OVERWRITES_INPUT", may_overwrite(job));
    argument_t status = reserve_carries(job, 1, chunks, 1, job->tuning.window);
    argument_t n = NUMBER(job->c->problem.n); // which is also the length of the one segment
    LAUNCH(plan, "scan", min_u64(chunks, job->device->compute_units), INPUT, OUTPUT, n, NUMBER(1), n, status,
           EPOCH, reserve_counter(job));
    add_extras(job);
}

static status_t plan_chunks(const job_t *job, fault_t *fault)
{
    enum { VECTOR = 16, RUN = 128 };
    const case_t *c = job->c;
    bool reduces = c->problem.primitive == REDUCE;
    if (job->device->is_gpu)
        return FAIL(fault, STATUS_LIMIT, "chunks are for CPUs");
    set_shape(job, reduces ? "cpu/flat_reduce.cl" : "cpu/scan.cl", 1);
    DESCRIBE(job, "rows=%u stream=%u", job->tuning.packs, job->tuning.stream);
    define(job->plan, "REDUCES", reduces);
    uint64_t chunk = job->plan->choices.items, chunks = groups_for(c->problem.n, chunk);
    if (chunks > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^31 chunks");
    job->plan->depth =
        (has_one_type(&c->problem) && !keeps_range(&c->problem) ? chunk / VECTOR : RUN + chunk / RUN) +
        3 * (uint64_t)VECTOR;
    (reduces ? schedule_chunks_reduce : schedule_chunks_scan)(job, chunks);
    return STATUS_OK;
}

static status_t plan_global(const job_t *job, fault_t *fault)
{
    enum { MAX_ITEMS = 1024 };
    set_shape(job, NULL, job->tuning.workers);
    DESCRIBE(job, "rows=%u", job->tuning.packs);
    job->plan->traffic_bytes = 0; // its planner counts every pass
    if (job->plan->choices.items > MAX_ITEMS)
        return FAIL(fault, STATUS_LIMIT, "the limit is %d elements a work-item", MAX_ITEMS);
    if (job->c->problem.op->takes_gates)
        return FAIL(fault, STATUS_LIMIT, "the global design takes no gates");
    define(job->plan, "NEVER_FALLS", true);
    planner_t planner = job->c->problem.primitive == REDUCE ? plan_global_reduce : plan_global_scan;
    return planner(job->c, job->device, job->plan, fault);
}

status_t plan_job(const job_t *job, fault_t *fault)
{
    const case_t *c = job->c;
    DESCRIBE(job, "design=%s", design_names[job->tuning.design]);
    job->plan->program.op = kernel_operator(&c->problem);
    if (c->reach) {
        job->plan->takes_extras = may_have_extras(&c->problem) && job->tuning.design != DESIGN_GLOBAL;
        define(job->plan, "ANY_CALL", true);
        define(job->plan, "TAKES_INITIAL_AND_TOTAL", job->plan->takes_extras);
        define(job->plan, "TOTAL_IS_STATE", c->problem.op->path != NULL);
    }
    if (is_flat(&c->problem) && job->tuning.design == DESIGN_GLOBAL)
        return plan_global(job, fault);
    if (is_walked(&c->problem))
        return plan_segments(job, fault);
    if (job->tuning.design == DESIGN_CHUNKS)
        return plan_chunks(job, fault);
    if (job->tuning.design == DESIGN_RING)
        return plan_ring(job, fault);
    return c->problem.primitive == REDUCE ? plan_strips_reduce(job, fault) : plan_strips_scan(job, fault);
}

PLANNER(plan_tuned)
{
    job_t job = {.c = c, .device = device, .plan = plan};
    TRY(choose_tuning(c, device, &job.tuning, fault));
    return plan_job(&job, fault);
}
