// The design `strips`, for flat arrays on any GPU.
#include "flat.h"

// Whether the totals of single packs are combined in order.
static bool orders_packs(const problem_t *problem)
{
    return problem->primitive != REDUCE || !(problem->op->commutative || keeps_range(problem));
}

// As exchange_t in the kernels.
static uint64_t exchange_bytes(const case_t *c, const device_facts_t *device, const tuning_t *tuning)
{
    enum { BANKS = 32 };
    const problem_t *problem = &c->problem;
    uint64_t state = state_size(problem);
    uint64_t cells = tuning->workers / device->warp_width + 1,
             packs = (uint64_t)tuning->workers * tuning->packs;
    if (device->warp_width > 1)
        return (cells + 2) * state;
    cells += 2 * divide_up(tuning->workers, RAKE) + 1;
    cells += orders_packs(problem) ? packs + (tuning->packs % 2 ? 0 : packs / BANKS) : 1;
    return cells * round_up(state, 4);
}

static void shape_strips_reduce(uint64_t bytes, tuning_t *tuning)
{
    tuning->window = 8;
    tuning->groups = 8;
    if (bytes <= 64 * KIB) { // one group, which needs no collector
        tuning->workers = power_of_two_between(128, divide_up(bytes, 8 * (uint64_t)PACK_BYTES), 512);
        tuning->packs = power_of_two_between(1, divide_up(bytes, (uint64_t)tuning->workers * PACK_BYTES), 8);
    } else if (bytes < 32 * MIB) {
        tuning->packs = bytes <= MIB ? 2 : 8;
    } else { // many short groups keep the card evenly loaded to the end
        tuning->workers = 512;
        tuning->groups = bytes <= 128 * MIB ? 32 : 128;
        tuning->stream = true;
    }
}

// The least window with which no tile needs another's carry, if a short one will do.
static unsigned window_for(uint64_t tiles)
{
    return power_of_two_between(1, divide_up(max_u64(tiles, 2) - 1, WINDOW_UNIT), 4);
}

// Up to 4 MiB, one window holds all the tiles, about one to a multiprocessor. A very small array is one tile,
// and needs no look-back at all.
static void shape_short_scan(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c);
    if (all < packs_in(0, 256, 5)) {
        tuning->workers = all < packs_in(0, 128, 5) ? 128 : 256;
        tuning->packs = (unsigned)(all / tuning->workers + 1);
    } else if (all <= packs_in(state_size(&c->problem) > 4 ? 128 : 64, 128, 4)) {
        tuning->workers = 128;
        tuning->packs = all <= packs_in(32, 128, 2) ? 2 : 4;
    } else {
        tuning->workers = 256;
        // Through OpenCL, bytes were found to scan faster in smaller tiles.
        uint64_t least = c->problem.out->bytes == 1 && device->dialect != DIALECT_CUDA ? 2 : 4;
        tuning->packs = (unsigned)max_u64(least, divide_up(all, packs_in(128, 256, 1)));
    }
    tuning->window = window_for(divide_up(all, (uint64_t)tuning->workers * tuning->packs));
}

// Tiles of 32 KiB follow each other through memory. Elements that cost more to scan are shared among more
// work-items.
static void shape_long_scan(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c), bytes = c->problem.in->bytes;
    uint64_t most_shared = bytes == 1 ? 512 : bytes == 8 ? 256 : 0;
    // A tile in 20 cycles is about as fast as Hopper's memory, and a later card's may be faster.
    tuning->stagger = device->ptx_level <= 90 ? 20 : 0;
    // A float sum's windows are half full on average, so it gains from longer ones while the chain of carries
    // is what it waits for. Beyond 64 MiB, or with wider states, they cost more than they save.
    bool has_many_windows = all > packs_in(128, 128, 16) && all <= packs_in(2048, 128, 16);
    tuning->window = is_float_sum(&c->problem) && state_size(&c->problem) == 4 && has_many_windows ? 8 : 4;
    if (all <= packs_in(most_shared, 256, 8)) {
        tuning->workers = 256;
        tuning->packs = 8;
    } else {
        // A pack is 16 bytes of output, so an input a quarter as wide needs more of them in flight.
        tuning->workers = bytes == 1 && c->problem.out->bytes == 4 ? 256 : 128;
        tuning->packs = 16;
        tuning->ahead = all > packs_in(512, 128, 16) ? device->compute_units : 0;
    }
}

static uint64_t most_workers(const device_facts_t *device)
{
    return device->max_wg / device->warp_width * device->warp_width;
}

// Each poll is an atomic, and too many of those slow the memory. So tiles are large, and the window is just
// long enough, at 4 MiB, for the chain of carries to keep up.
static void shape_portably(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c);
    bool reduces = c->problem.primitive == REDUCE;
    bool is_narrow = c->problem.in->bytes < 4 && slot_words(&c->problem, device) == 1;
    tuning->workers = (unsigned)min_u64(is_narrow && !reduces ? 128 : 256, most_workers(device));
    tuning->packs =
        power_of_two_between(4, divide_up(all, packs_in(128, tuning->workers, 1)),
                             min_u64(most_packs(device), reduces || c->problem.op->takes_gates ? 8 : 16));
    if (device->warp_width > 1 && state_size(&c->problem) > 8) // each pack keeps a state in registers
        tuning->packs = (unsigned)min_u64(tuning->packs, 8);
    fit_local_memory(c, device, exchange_bytes, tuning);
    uint64_t tile = (uint64_t)tuning->workers * tuning->packs, tiles = divide_up(all, tile);
    uint64_t long_enough = 4 * MIB / PACK_BYTES / (slot_words(&c->problem, device) > 2 ? 2 : 1) / tile;
    long_enough *= is_float_sum(&c->problem) ? 2 : 1; // whose windows are half full on average
    tuning->window = reduces ? 4 : window_for(tiles <= 129 ? tiles : long_enough);
    tuning->groups = 3;
}

static void shape_strips(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    if (device->shuffles != SHUFFLES_PTX) {
        shape_portably(c, device, tuning);
        return;
    }
    if (c->problem.primitive == REDUCE)
        shape_strips_reduce(input_bytes(c), tuning);
    else if (count_packs(c) <= packs_in(128, 256, 8))
        shape_short_scan(c, device, tuning);
    else
        shape_long_scan(c, device, tuning);
    // The collector holds a window of states in registers, and each group pays to combine its lanes' states.
    if (c->problem.primitive == REDUCE && state_size(&c->problem) > 8) {
        tuning->window = 2;
        tuning->groups = 8;
    }
    if (c->problem.op->takes_gates) // which double a pack
        tuning->packs = (unsigned)min_u64(tuning->packs, 8);
    if (keeps_range(&c->problem)) // whose groups cost so much to join that there should be only one wave
        tuning->groups = 1024 / tuning->workers;
    if (state_size(&c->problem) > 8) // each pack keeps a state in registers
        tuning->packs = (unsigned)min_u64(tuning->packs, 4);
    // Only a strip's best element gets a state, so these can have the many short groups of a sum.
    if (c->problem.primitive == REDUCE && c->problem.op->finds_index && input_bytes(c) > 64 * MIB) {
        tuning->packs = 8;
        tuning->groups = input_bytes(c) <= 512 * MIB ? 32 : 128;
    }
    tuning->workers = (unsigned)min_u64(tuning->workers, most_workers(device));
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
    job->pack = pack_length(&job->served.sample.problem);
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
    uint64_t tiles =
        job->served.is_exact ? count_tiles(job, c) : groups_for(job->served.n.most, tile_size(plan));
    job->has_collector = tiles > 1 && job->device->ptx_level && job->device->compute_units > 1;
    // The collector needs a place beside the other groups, and takes one of theirs.
    job->most_groups =
        min_u64(tiles, (uint64_t)tuning->groups * job->device->compute_units - job->has_collector);
    job->is_one_group = job->most_groups == 1 && !job->has_collector;
    define(plan, "EXTRA_COLLECTOR", job->has_collector);
    define(plan, "ONE_GROUP", job->is_one_group);
    define(plan, "ORDERS_PACKS", orders_packs(&c->problem));
    define_window(job, strip_lanes(job), strip_lanes(job) * tuning->window);
    // The collector's wide slots would tempt ptxas past 64 registers, which can halve the resident groups.
    if (bytes_per_total(plan) > 4 && bytes_per_total(plan) <= 16 && tuning->packs <= 8 &&
        !c->problem.op->takes_gates)
        define(plan, "RESIDENT_GROUPS", min_u64(16, 1024 / tuning->workers));
    plan->local_bytes = exchange_bytes(c, job->device, tuning) + 8;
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
    plan->local_bytes = exchange_bytes(c, job->device, tuning);
    // Each pack keeps its state beside it.
    uint64_t words =
        tuning->packs * (4 * (uint64_t)count_streams(&c->problem) + divide_up(bytes_per_total(plan), 4)) + 8;
    uint64_t registers = ration_registers(job, words, MOST_GROUPS);
    if (job->device->dialect != DIALECT_CUDA && job->device->ptx_level)
        define(plan, REGISTER_LIMIT_NAME, registers);
    job->is_one_group = job->served.is_exact ? count_tiles(job, c) == 1
                                             : job->served.n.most + job->pack - 1 <= tile_size(plan);
    define(plan, "ONE_GROUP", job->is_one_group);
    define(plan, "ORDERS_PACKS", true);
    define_look_back(job, strip_lanes(job), WINDOW_UNIT * tuning->window, true);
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

void offer_scan_in_strips(search_t *search, unsigned workers, unsigned packs, unsigned ahead, unsigned window,
                          unsigned stagger)
{
    offer(search, "design=strips workers=%u rows=%u ahead=%u window=%u stream=0 stagger=%u", workers, packs,
          ahead, window, stagger);
}

static void offer_scans(search_t *search, unsigned workers, unsigned packs, uint64_t tiles)
{
    unsigned tile_kib = workers * packs * PACK_BYTES / (unsigned)KIB;
    if (tiles <= 129) {
        offer_scan_in_strips(search, workers, packs, 0, tiles <= 33 ? 1 : tiles <= 65 ? 2 : 4, 0);
    } else if (search->device->shuffles != SHUFFLES_PTX) {
        for (unsigned window = 1; window <= 8; window *= 2)
            offer_scan_in_strips(search, workers, packs, 0, window, 0);
    } else { // a stagger for each of a range of memory speeds
        unsigned ahead = search->bytes > 32 * MIB ? search->device->compute_units : 0;
        for (unsigned eighths = 3; eighths <= 9; eighths += 2)
            offer_scan_in_strips(search, workers, packs, ahead, tile_kib < 32 ? 8 : 4,
                                 tile_kib * eighths / 8);
    }
}

static void offer_shape(search_t *search, unsigned workers, unsigned packs)
{
    uint64_t tiles = 0;
    bool is_large = search->bytes >= 32 * MIB;
    if (!suits_size(search, workers, packs, &tiles))
        return;
    if (search->c.problem.primitive != REDUCE) {
        offer_scans(search, workers, packs, tiles);
        return;
    }
    for (unsigned groups = 2; groups <= 128 && packs <= 8 && (!is_large || workers > 128); groups *= 4)
        offer(search, "design=strips workers=%u rows=%u groups=%u stream=%d", workers, packs, groups,
              is_large && search->device->ptx_level);
}

static void offer_strips(search_t *search)
{
    for (unsigned workers = search->device->warp_width > 1 ? 128 : 64; workers <= 512; workers *= 2)
        for (unsigned packs = 1; packs <= 16; packs *= 2)
            offer_shape(search, workers, packs);
}

const design_t strips_scan_design = {
    FAMILY_STRIPS, FLAT,         SCANS,        "workers rows ahead window stream stagger",
    suits_strips,  shape_strips, program_scan, schedule_scan,
    offer_strips};
const design_t strips_reduce_design = {
    FAMILY_STRIPS, FLAT,         REDUCTIONS,     "workers rows groups stream",
    suits_strips,  shape_strips, program_reduce, schedule_reduce,
    offer_strips};
