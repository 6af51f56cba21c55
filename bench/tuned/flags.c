// The design `flags`, on any GPU: equal tiles, with a tail flag for each element. In `strips` too, ragged
// segments are scanned that way.
#include "segments.h"

// For kernels/segmented/tile_runs.cl. Only the whole count of runs could place a reduction's in reverse.
static bool finds_runs_in_tiles(const problem_t *problem, const device_facts_t *device)
{
    return has_keys(problem) && !problem->op->finds_index && !problem->op->path && device->has_atomics_64 &&
           problem->n < (UINT64_C(1) << 31) - MIB && !(problem->primitive == REDUCE && problem->reverse);
}

// A reduction by key is a scan that keeps only each run's last output.
static bool fixes_up(const problem_t *problem)
{
    return problem->primitive == REDUCE && !has_keys(problem);
}

// A reduction lays its outputs over its elements.
static bool can_take(const problem_t *problem, const device_facts_t *device)
{
    bool has_bounds = has_offsets(problem) || finds_runs_in_tiles(problem, device);
    return !problem->layout.pitch &&
           (problem->primitive != REDUCE || (has_bounds && problem->in->bytes == problem->out->bytes));
}

// Tiles that ignore the rows pass their carries on faster. But a flag at each element costs too much for
// narrow ones, and a reduction takes a second launch.
static bool suits_flags(const case_t *c, const device_facts_t *device)
{
    const problem_t *problem = &c->problem;
    bool is_small = problem->n <= UINT64_C(1) << 22; // a size at which the library changes its program
    if (!suits_strips(c, device) || !can_take(problem, device))
        return false;
    if (problem->primitive == REDUCE)
        return has_keys(problem) ||
               (!is_small && state_size(problem) == total_type(problem->in, problem->out)->bytes);
    if (is_ragged(&problem->layout) || segment_length(problem) <= longest_short_row(problem) ||
        problem->op == ops[OP_LOGADDEXP] || (c->is_skewed && problem->in->bytes < 4))
        return false;
    if (keeps_range(problem))
        return is_small || (problem->in->bytes >= 4 && problem->layout.kind == LAYOUT_FLAT);
    return is_small || element_bytes(problem) >= 4;
}

// As tile_runs_t in the kernels.
static uint64_t tile_runs_bytes(const problem_t *problem, const tuning_t *tuning)
{
    uint64_t items = (uint64_t)tuning->packs * pack_length(problem);
    uint64_t keys_in_flags = items % 4 ? 2 : items % 8 ? 4 : 8;
    return tuning->workers * (items / keys_in_flags + (problem->primitive == REDUCE ? 4 : 0));
}

// As stage_t in the kernels. The partition needs less, but for the smallest tiles.
static uint64_t local_bytes(const case_t *c, const device_facts_t *device, const tuning_t *tuning)
{
    enum { SMALL_FIELDS = 112 };
    const problem_t *problem = &c->problem;
    uint64_t packs = (uint64_t)(tuning->packs | 1) * PACK_BYTES * count_streams(problem);
    uint64_t block_scan = (tuning->workers + 2 * divide_up(tuning->workers, RAKE)) * pair_bytes(problem) +
                          (is_float_sum(problem) ? 3 : 1) * (uint64_t)state_size(problem);
    if (finds_runs_in_tiles(problem, device))
        return block_scan + SMALL_FIELDS + tuning->workers * packs + tile_runs_bytes(problem, tuning);
    return max_u64(block_scan + SMALL_FIELDS +
                       tuning->workers * max_u64(packs + MOST_WALKED / 8, PARTITION_BYTES),
                   find_runs_bytes(problem, tuning->workers));
}

// Full tiles are shaped as a long flat scan's are. A short array has smaller ones, to reach every compute
// unit.
static void shape_tiles(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    // A scan is bound by memory, so its keys count towards a tile's size. A long reduction has less to move
    // in the time that it waits for earlier tiles, and needs the most values that local memory holds.
    bool reads_keys = finds_runs_in_tiles(&c->problem, device);
    unsigned pack = pack_length(&c->problem), inputs = count_streams(&c->problem);
    uint64_t for_each_unit = divide_up(c->problem.n / pack, device->compute_units);
    uint64_t most = most_packs(device) / inputs;
    if (reads_keys && (c->problem.primitive != REDUCE || !is_long(c, device)))
        most = most * PACK_BYTES / (PACK_BYTES + pack * index_type(&c->problem.layout)->bytes / inputs);
    tuning->packs = power_of_two_between(2, for_each_unit / 512, min_u64(most, MOST_WALKED / pack));
    tuning->workers = tuning->packs * inputs == 16 || for_each_unit < 512 || reads_keys ? 128 : 256;
    // A fix-up needs no look-back, so it gains from small tiles, unless their states are costly to join.
    if (fixes_up(&c->problem) && is_long(c, device)) {
        tuning->workers = 128;
        tuning->packs = (unsigned)min_u64(tuning->packs, state_size(&c->problem) <= 4 ? 8 : 16);
    }
    tuning->window = 1;
    if (!device->ptx_level || !is_long(c, device))
        return;
    // In a flat recurrence every tile joins a full window, so fewer work-items take more elements each.
    if (inputs == 2 && c->problem.layout.kind == LAYOUT_FLAT && 15 * pack <= MOST_WALKED) {
        tuning->workers = 64;
        tuning->packs = 15;
    }
    tuning->stream = fixes_up(&c->problem);
    tuning->ahead = tuning->stream ? 0 : device->compute_units;
    if (reads_keys && c->problem.primitive == REDUCE)
        tuning->ahead /= 2;
    if (!tuning->stream && device->dialect == DIALECT_CUDA && device->ptx_level <= 90)
        tuning->stagger = tuning->workers * tuning->packs * (reads_keys ? 3 : 2) * inputs / 200;
}

static void shape(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    shape_tiles(c, device, tuning);
    fit_local_memory(c, device, local_bytes, tuning);
}

// Tiles keep their places in memory, so in reverse it is the first that may be short.
static uint64_t first_place(const job_t *job, const case_t *c)
{
    uint64_t first = c->offset % job->pack, end = first + c->problem.n;
    return c->problem.reverse ? round_up(end, tile_size(job->plan)) - end : first;
}

static tiles_t tiles_of(const job_t *job, const case_t *c)
{
    return cut_tiles(&c->problem, tile_size(job->plan), first_place(job, c));
}

static status_t program(job_t *job, fault_t *fault)
{
    enum { MOST_GROUPS = 8 };
    const case_t *c = &job->served.sample;
    const problem_t *problem = &c->problem;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    if (!can_take(problem, device))
        return FAIL(fault, STATUS_LIMIT,
                    "flags take no pitch, and reduce only ragged segments, to outputs as wide; by key, only "
                    "forward and with a built-in operator that finds no index");
    job->is_one_pass = finds_runs_in_tiles(problem, device);
    bool has_fix_up = fixes_up(problem);
    set_segmented_kernel(job, has_fix_up ? "segmented/tiles_reduce.cl" : "segmented/tiles_scan.cl",
                         tuning->workers, tuning->packs * pack_length(problem));
    if (plan->choices.items > MOST_WALKED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %u for segments of this type",
                    MOST_WALKED / job->pack);
    if (job->is_one_pass)
        define(plan, "ONE_PASS", true);
    // A reduction gains more from the hint that ordinary loads can carry.
    bool is_direct = !has_fix_up && has_direct_loads(device) &&
                     job->pack * problem->in->bytes == PACK_BYTES &&
                     !(c->is_skewed && problem->op->takes_gates);
    define(plan, "DIRECT_LOADS", is_direct);
    plan->local_bytes = local_bytes(c, device, tuning);
    ration_registers(job,
                     (is_direct ? 0 : 4 * tuning->packs * count_streams(problem)) +
                         (is_ragged(&problem->layout) && !has_fix_up ? 16 : 0),
                     MOST_GROUPS);
    define_crossing(job, tiles_of(job, c));
    if (!has_fix_up)
        define_look_back(job, tuning->workers, tuning->workers * tuning->window, job->crosses_tiles);
    return STATUS_OK;
}

// For PARTITIONS_PARAMETERS of tile_runs.cl.
static partitions_t reserve_tallies(const job_t *job, uint64_t words)
{
    reserve_counter(job);
    return (partitions_t){reserve_state(job->plan, words * sizeof(uint64_t)), EPOCH};
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    const problem_t *problem = &c->problem;
    plan_t *plan = job->plan;
    tiles_t tiles = tiles_of(job, c);
    TRY(check_tiles(tiles.count, fault));
    bool has_fix_up = fixes_up(problem), counts_runs = job->is_one_pass && problem->primitive == REDUCE;
    plan->depth = plan->choices.items + (has_fix_up ? 1 : 2) * block_scan_depth(job) + 2;
    argument_t runs = !job->is_one_pass ? find_runs(job, problem, tiles.first)
                      : counts_runs     ? OPERAND(ROLE_RUN_COUNT)
                                        : OUTPUT;
    partitions_t partitions = job->is_one_pass ? reserve_tallies(job, tiles.count * (1 + counts_runs))
                                               : find_partitions(job, problem, tiles, tiles.count, runs);
    argument_t exchange =
        has_fix_up ? reserve_records(job, tiles) : reserve_carries(job, job->crosses_tiles ? tiles.count : 1);
    launch_on_segments(job, problem, has_fix_up ? "reduce" : "scan", tiles.count, runs);
    APPEND_ARGUMENTS(plan, partitions.ranges, partitions.are_sampled_here, exchange);
    if (has_fix_up || !job->tuning.ahead) // saves a microsecond, but can slow a long scan by more
        let_overlap(job);
    if (has_fix_up) {
        launch_fix_up(job, problem, tiles, exchange);
        return STATUS_OK;
    }
    append_argument(plan, EPOCH);
    post_totals_first(job, c);
    add_initial_and_total(job, c);
    return STATUS_OK;
}

static void offer_shape(search_t *search, unsigned workers, unsigned packs)
{
    uint64_t tiles = 0;
    if (!suits_size(search, workers, packs, &tiles))
        return;
    unsigned units = search->device->compute_units;
    bool may_prefetch = search->device->ptx_level && tiles > 4 * (uint64_t)units;
    for (unsigned ahead = 0; ahead <= (may_prefetch ? 2 * units : 0); ahead += units)
        offer(search, "design=flags workers=%u rows=%u ahead=%u stagger=%u", workers, packs, ahead,
              ahead && !fixes_up(&search->c.problem) ? workers * packs / 100 : 0);
}

static void offer_tiles(search_t *search)
{
    for (unsigned workers = 128; workers <= 256; workers *= 2)
        for (unsigned packs = 2; packs <= 16; packs *= 2)
            offer_shape(search, workers, packs);
}

#define KEYS "workers rows ahead stream stagger"
const design_t flags_design = {FAMILY_FLAGS, SEGMENTS, REDUCTIONS | SCANS, KEYS,       suits_flags,
                               shape,        program,  schedule,           offer_tiles};
const design_t ragged_scan_design = {FAMILY_STRIPS, RAGGED,  SCANS,    KEYS, suits_strips,
                                     shape,         program, schedule, NULL};
