// The design `strips`, for flat arrays on any GPU.
#include "flat.h"

enum { WINDOW_UNIT = 32 }; // a scan looks back this many tiles for each one of its `window`

// Whether the totals of single packs are combined in order.
static bool orders_packs(const problem_t *problem)
{
    return problem->primitive != REDUCE || !(problem->op->commutative || keeps_range(problem));
}

// As exchange_t and relay_t in the kernels.
static uint64_t exchange_bytes(const job_t *job)
{
    enum { BANKS = 32 };
    const problem_t *problem = &job->served.sample.problem;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    uint64_t state = state_size(problem);
    uint64_t cells = tuning->workers / device->warp_width + 1,
             packs = (uint64_t)tuning->workers * tuning->packs;
    if (device->warp_width > 1)
        return (cells + 2) * state;
    cells += 2 * divide_up(tuning->workers, RAKE) + 1;
    cells += orders_packs(problem) ? packs + (tuning->packs % 2 ? 0 : packs / BANKS) : 1;
    bool has_relay = problem->primitive != REDUCE && job->served.sample.is_skewed;
    return cells * round_up(state, 4) + (has_relay ? (2 * tuning->workers + 1) * (uint64_t)PACK_BYTES : 0);
}

// With no elements there is still a total to write, and no other design for a GPU does that.
static const char *scan_refusal(const case_t *c, const device_facts_t *device)
{
    (void)device;
    return keeps_range(&c->problem) && c->problem.n > 0 ? "its states would not fit in registers" : NULL;
}

// Each pack keeps its gates beside it, and with warps its state too. The lanes that read a window hold its
// states.
static void fit(job_t *job)
{
    const problem_t *problem = &job->served.sample.problem;
    const device_facts_t *device = job->device;
    tuning_t *tuning = &job->tuning;
    bool reduces = problem->primitive == REDUCE, has_ptx = device->shuffles == SHUFFLES_PTX;
    bool is_wide = state_size(problem) > 8, picks_one = reduces && problem->op->finds_index;
    unsigned most = is_wide && has_ptx && !picks_one ? 4 : is_wide && device->warp_width > 1 ? 8 : 16;
    tuning->packs = (unsigned)min_u64(tuning->packs, min_u64(most, most_packs(device)));
    tuning->packs = (unsigned)min_u64(tuning->packs, 16 / count_streams(problem));
    // Bytes and sums of halves take the most registers to scan.
    unsigned pack = pack_length(problem);
    if (!reduces && has_ptx && tuning->packs > 12 &&
        (pack == PACK_BYTES || (pack > 4 && is_float_sum(problem))))
        tuning->stagger = tuning->stagger * 12 / tuning->packs, tuning->packs = 12;
    tuning->workers = (unsigned)max_u64(tuning->workers / device->warp_width, 1) * device->warp_width;
    if (reduces)
        tuning->window = !has_ptx ? 4 : is_wide ? 2 : 8;
    else if (state_size(problem) > 4)
        tuning->window =
            (unsigned)min_u64(tuning->window, !has_ptx && slot_words(problem, device) > 2 ? 2 : 4);
    // Groups that cost much to join should all be resident at once.
    if (is_wide && has_ptx && !picks_one)
        tuning->groups = (unsigned)min_u64(tuning->groups, keeps_range(problem) ? 1024 / tuning->workers : 8);
    fit_local_memory(job, exchange_bytes);
}

// As LANES in the kernels.
static unsigned strip_lanes(const job_t *job)
{
    return job->device->warp_width > 1 ? job->device->warp_width : job->tuning.workers;
}

// The depth of lanes_total in the kernels.
static uint64_t lanes_depth(const job_t *job)
{
    unsigned lanes = strip_lanes(job);
    return job->device->warp_width > 1 ? ceil_log2(lanes) : RAKE + divide_up(lanes, RAKE);
}

static uint64_t tile_depth(const job_t *job)
{
    unsigned strips = job->tuning.workers / strip_lanes(job);
    return job->pack + job->tuning.packs + lanes_depth(job) + strips + 3;
}

status_t set_flat_kernel(job_t *job, const char *file, unsigned work_items, fault_t *fault)
{
    enum { MAX_PACKS = 32 };
    if (job->tuning.workers % job->device->warp_width)
        return FAIL(fault, STATUS_LIMIT, "workers must be a multiple of the warp's %u",
                    job->device->warp_width);
    if (job->tuning.packs > MAX_PACKS)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d, which fills a work-item's registers",
                    MAX_PACKS);
    set_kernel(job, file, work_items, job->tuning.packs * job->pack);
    define_packs(job);
    return STATUS_OK;
}

static status_t program_reduce(job_t *job, fault_t *fault)
{
    const case_t *c = &job->served.sample;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    TRY(set_flat_kernel(job, "flat/strips_reduce.cl", tuning->workers, fault));
    // One group can take any number of tiles, so an offset need not change a class's program.
    bool is_one_tile = is_at_most(job, tile_size(plan));
    job->has_collector = !is_one_tile && job->device->ptx_level && job->device->compute_units > 1;
    // The collector needs a place beside the other groups, and takes one of theirs.
    job->most_groups =
        is_one_tile ? 1 : (uint64_t)tuning->groups * job->device->compute_units - job->has_collector;
    job->is_one_group = job->most_groups == 1 && !job->has_collector;
    define(plan, "EXTRA_COLLECTOR", job->has_collector);
    define(plan, "ONE_GROUP", job->is_one_group);
    define(plan, "ORDERS_PACKS", orders_packs(&c->problem));
    define_window(job, strip_lanes(job), strip_lanes(job) * tuning->window);
    // The collector's wide slots would tempt ptxas past 64 registers, which can halve the resident groups.
    if (bytes_per_total(plan) > 4 && bytes_per_total(plan) <= 16 && tuning->packs <= 8 &&
        !c->problem.op->takes_gates)
        define(plan, "RESIDENT_GROUPS", min_u64(16, 1024 / tuning->workers));
    plan->local_bytes = exchange_bytes(job) + 8;
    return STATUS_OK;
}

static status_t schedule_reduce(const job_t *job, const case_t *c, fault_t *fault)
{
    (void)fault;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    uint64_t tiles = count_tiles(job, c);
    uint64_t groups = min_u64(tiles, job->most_groups);
    argument_t status = reserve_slots(job, job->is_one_group ? 0 : groups);
    plan->depth = 2 * tile_depth(job) + divide_up(tiles, groups) + tuning->window +
                  divide_up(groups, (uint64_t)tuning->workers * tuning->window);
    LAUNCH(plan, "reduce", groups + job->has_collector, INPUT, OUTPUT, status, reserve_counter(job),
           NUMBER(c->problem.n), EPOCH);
    add_initial_and_total(job, c);
    return STATUS_OK;
}

static status_t program_scan(job_t *job, fault_t *fault)
{
    enum { MOST_GROUPS = 16 };
    const case_t *c = &job->served.sample;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    TRY(set_flat_kernel(job, "flat/strips_scan.cl", tuning->workers, fault));
    plan->local_bytes = exchange_bytes(job);
    // Each pack keeps its state beside it.
    uint64_t words =
        tuning->packs * (4 * (uint64_t)count_streams(&c->problem) + divide_up(bytes_per_total(plan), 4)) + 8;
    uint64_t registers = ration_registers(job, words, MOST_GROUPS);
    if (job->device->dialect != DIALECT_CUDA && job->device->ptx_level)
        define(plan, REGISTER_LIMIT_NAME, registers);
    job->is_one_group = is_at_most(job, tile_size(plan) - (job->pack - 1));
    define(plan, "ONE_GROUP", job->is_one_group);
    define(plan, "ORDERS_PACKS", true);
    define(plan, "MIRRORED", c->problem.reverse);
    define_look_back(job, strip_lanes(job), WINDOW_UNIT * tuning->window);
    return STATUS_OK;
}

static status_t schedule_scan(const job_t *job, const case_t *c, fault_t *fault)
{
    plan_t *plan = job->plan;
    uint64_t tiles = count_tiles(job, c);
    TRY(check_tiles(tiles, fault));
    plan->depth = tile_depth(job) + lanes_depth(job);
    argument_t status = reserve_carries(job, job->is_one_group ? 0 : tiles);
    if (job->posts_totals_first && c->in_place && tiles > 1) {
        LAUNCH(plan, "post_totals", tiles - 1, INPUT, status, NUMBER(c->problem.n), EPOCH);
        plan->traffic_bytes += input_bytes(c);
    }
    LAUNCH(plan, "scan", tiles, INPUT, OUTPUT, status, NUMBER(c->problem.n), EPOCH);
    add_initial_and_total(job, c);
    return STATUS_OK;
}

const design_t strips_scan_design = {STRIPS,
                                     FLAT | MIRRORED,
                                     SCANS,
                                     "workers=64,128,256,512 rows=1,2,3,4,5,8,16 ahead=0,66,132,198 "
                                     "window=1,2,4,8 stream=0 stagger=0,6,10,14,20,28",
                                     scan_refusal,
                                     fit,
                                     program_scan,
                                     schedule_scan};
const design_t strips_reduce_design = {
    STRIPS, FLAT, REDUCTIONS,     "workers=64,128,256,512 rows=1,2,4,8 groups=2,3,8,32,128 stream=0,1",
    NULL,   fit,  program_reduce, schedule_reduce};
