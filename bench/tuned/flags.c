// The design `flags`, on any GPU: equal tiles, with a tail flag for each element.
#include "segments.h"

#define MOST_IN_ONE_PASS ((UINT64_C(1) << 31) - MIB - 1)

static bool finds_runs_in_tiles(const problem_t *problem, const device_facts_t *device)
{
    return suits_one_pass(problem) && device->has_atomics_64 && problem->n <= MOST_IN_ONE_PASS;
}

// A reduction by key is a scan that keeps only each run's last output.
static bool fixes_up(const problem_t *problem)
{
    return problem->primitive == REDUCE && !has_keys(problem);
}

// A reduction lays its outputs over its elements.
static const char *refusal(const case_t *c, const device_facts_t *device)
{
    const problem_t *problem = &c->problem;
    bool can_reduce = has_offsets(problem) ? problem->in->bytes == problem->out->bytes
                                           : finds_runs_in_tiles(problem, device);
    if (problem->n > 0 && !problem->layout.pitch && (problem->primitive != REDUCE || can_reduce))
        return NULL;
    return "flags take no pitch and no empty array, and reduce only ragged segments: at offsets to outputs "
           "as wide, and by key only forward and with a built-in operator that finds no index";
}

// As tile_runs_t in the kernels.
static uint64_t tile_runs_bytes(const problem_t *problem, const tuning_t *tuning)
{
    uint64_t items = (uint64_t)tuning->packs * pack_length(problem);
    uint64_t keys_in_flags = items % 4 ? 2 : items % 8 ? 4 : 8;
    return tuning->workers *
           (items / keys_in_flags +
            (problem->primitive == REDUCE ? 2 * 32 / index_type(&problem->layout)->bytes : 0));
}

// As stage_t in the kernels. The partition needs less, but for the smallest tiles.
static uint64_t local_bytes(const job_t *job)
{
    enum { SMALL_FIELDS = 128 };
    const problem_t *problem = &job->served.sample.problem;
    const tuning_t *tuning = &job->tuning;
    uint64_t packs = (uint64_t)(tuning->packs | 1) * PACK_BYTES * count_streams(problem);
    uint64_t block_scan = (tuning->workers + 2 * divide_up(tuning->workers, RAKE)) * pair_bytes(problem) +
                          (is_float_sum(problem) ? 3 : 1) * (uint64_t)state_size(problem);
    if (finds_runs_in_tiles(problem, job->device))
        return block_scan + SMALL_FIELDS + tuning->workers * packs + tile_runs_bytes(problem, tuning);
    return max_u64(block_scan + SMALL_FIELDS +
                       tuning->workers * max_u64(packs + MOST_WALKED / 8, PARTITION_BYTES),
                   find_runs_bytes(problem, tuning->workers));
}

// A tile passes through the registers of 128 work-items, and a scan's keys go with it. A stagger is the time
// that a tile takes to come.
static void fit(job_t *job)
{
    enum { KEY_BYTES_AT_ONCE = 128 }; // as in kernels/segmented/tile_runs.cl
    const problem_t *problem = &job->served.sample.problem;
    tuning_t *tuning = &job->tuning;
    unsigned pack = pack_length(problem);
    uint64_t bytes = (uint64_t)PACK_BYTES * count_streams(problem);
    uint64_t keys =
        finds_runs_in_tiles(problem, job->device) ? pack * index_type(&problem->layout)->bytes : 0;
    if (problem->primitive != REDUCE)
        bytes += keys;
    else if (keys > 0) // a second batch of them would hold up every later tile's count of runs
        tuning->packs = (unsigned)min_u64(tuning->packs, KEY_BYTES_AT_ONCE / keys);
    unsigned tile = tuning->workers * tuning->packs;
    uint64_t most = (uint64_t)most_packs(job->device) * PACK_BYTES * divide_up(128, tuning->workers) / bytes;
    tuning->packs = (unsigned)min_u64(tuning->packs, min_u64(max_u64(most, 2), MOST_WALKED / pack));
    fit_local_memory(job, local_bytes);
    tuning->stagger = tuning->stagger * tuning->workers * tuning->packs / tile;
}

// Tiles keep their places in memory, so in reverse it is the first that may be short.
static uint64_t first_place(const job_t *job, const case_t *c)
{
    uint64_t first = c->offset % job->pack, end = first + c->problem.n;
    return c->problem.reverse ? round_up(end, tile_size(job->plan)) - end : first;
}

static status_t program(job_t *job, fault_t *fault)
{
    enum { MOST_GROUPS = 8, LEAST_DIRECT_BYTES = 4 };
    const case_t *c = &job->served.sample;
    const problem_t *problem = &c->problem;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    job->is_one_pass =
        has_keys(problem) && is_at_most(job, MOST_IN_ONE_PASS) && finds_runs_in_tiles(problem, device);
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
                     job->pack * problem->in->bytes >= LEAST_DIRECT_BYTES &&
                     !(c->is_skewed && problem->op->takes_gates);
    define(plan, "DIRECT_LOADS", is_direct);
    plan->local_bytes = local_bytes(job);
    ration_registers(job,
                     (is_direct ? 0 : 4 * tuning->packs * count_streams(problem)) +
                         (is_ragged(&problem->layout) && !has_fix_up ? 16 : 0),
                     MOST_GROUPS);
    if (!has_fix_up)
        define_look_back(job, tuning->workers, tuning->workers * tuning->window);
    return STATUS_OK;
}

// For PARTITIONS_PARAMETERS of tile_runs.cl.
static partitions_t reserve_tallies(const job_t *job, uint64_t tiles, bool counts_runs)
{
    reserve_counter(job);
    return (partitions_t){reserve_state(job->plan, tiles * (counts_runs ? SECTOR : sizeof(uint64_t))), EPOCH};
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    const problem_t *problem = &c->problem;
    plan_t *plan = job->plan;
    tiles_t tiles = cut_tiles(problem, tile_size(plan), first_place(job, c));
    TRY(check_tiles(tiles.count, fault));
    bool has_fix_up = fixes_up(problem), counts_runs = job->is_one_pass && problem->primitive == REDUCE;
    plan->depth = plan->choices.items + (has_fix_up ? 1 : 2) * block_scan_depth(job) + 2;
    argument_t runs = !job->is_one_pass ? find_runs(job, problem, tiles.first)
                      : counts_runs     ? OPERAND(ROLE_RUN_COUNT)
                                        : OUTPUT;
    partitions_t partitions = job->is_one_pass ? reserve_tallies(job, tiles.count, counts_runs)
                                               : find_partitions(job, problem, tiles, tiles.count, runs);
    argument_t exchange = has_fix_up ? reserve_records(job, tiles) : reserve_carries(job, tiles.count);
    launch_on_segments(job, problem, has_fix_up ? "reduce" : "scan", tiles.count, runs);
    APPEND_ARGUMENTS(plan, partitions.ranges, partitions.rounds, exchange);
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

const design_t flags_design = {
    FLAGS,
    FLAT | SEGMENTS,
    REDUCTIONS | SCANS,
    "workers=64,128,160,192,256 rows=2,4,7,8,15,16 ahead=0,66,132,264 stream=0,1 stagger=0,5,10,20,30,60",
    refusal,
    fit,
    program,
    schedule};
