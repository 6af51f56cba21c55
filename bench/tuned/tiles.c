// The design `strips` for rows, ragged segments and reversed arrays, on any GPU.
#include "segments.h"

// As stage_t in the kernels. The partition needs less, but for the smallest tiles.
static uint64_t local_bytes(const problem_t *problem, const device_facts_t *device, const tuning_t *tuning)
{
    enum { PARTITION_BYTES = 40 };
    (void)device;
    uint64_t packs = (uint64_t)(tuning->packs | 1) * PACK_BYTES * count_streams(problem);
    uint64_t flags = MOST_WALKED / 8 + (has_keys(problem) && problem->primitive == REDUCE ? 4 : 0);
    return max_u64(block_scan_bytes(problem, tuning->workers, 1) +
                       tuning->workers * max_u64(packs + flags, PARTITION_BYTES),
                   find_runs_bytes(problem, tuning->workers));
}

// Full tiles are shaped as a long flat scan's are. A short array has smaller ones, to reach every compute
// unit.
static void shape_tiles(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    unsigned pack = staged_pack_length(&c->problem), inputs = count_streams(&c->problem);
    uint64_t for_each_unit = divide_up(c->problem.n / pack, device->compute_units);
    tuning->packs = power_of_two_between(2, for_each_unit / 512,
                                         min_u64(most_packs(device) / inputs, MOST_WALKED / pack));
    tuning->workers = tuning->packs * inputs == 16 || for_each_unit < 512 ? 128 : 256;
    // A reduction has no look-back, so it gains from small tiles, unless their states are costly to join.
    if (c->problem.primitive == REDUCE && is_long(c, device)) {
        tuning->workers = 128;
        tuning->packs = (unsigned)min_u64(tuning->packs, state_size(&c->problem) <= 4 ? 8 : 16);
    }
    tuning->window = 1;
    if (!device->ptx_level || !is_long(c, device))
        return;
    // In a flat recurrence every tile joins a full window, so fewer work-items take more elements each.
    if (inputs == 2 && c->problem.primitive != REDUCE && c->problem.layout.kind == LAYOUT_FLAT &&
        15 * pack <= MOST_WALKED) {
        tuning->workers = 64;
        tuning->packs = 15;
    }
    tuning->stream = c->problem.primitive == REDUCE;
    tuning->ahead = tuning->stream ? 0 : device->compute_units;
    if (!tuning->stream && device->dialect == DIALECT_CUDA && device->ptx_level <= 90)
        tuning->stagger = tuning->workers * tuning->packs * inputs / 100;
}

static void shape(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    shape_tiles(c, device, tuning);
    fit_local_memory(&c->problem, device, local_bytes, tuning);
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

enum { ROWS_AT_ONCE = 8 }; // that a work-item reduces, if they are short

static status_t program(job_t *job, fault_t *fault)
{
    enum { MOST_GROUPS = 8 };
    const case_t *c = &job->served.sample;
    const problem_t *problem = &c->problem;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    bool reduces = problem->primitive == REDUCE;
    job->width = 1;
    set_segmented_kernel(job, reduces ? "segmented/tiles_reduce.cl" : "segmented/tiles_scan.cl",
                         tuning->workers, tuning->packs * staged_pack_length(problem));
    if (plan->choices.items > MOST_WALKED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %u for segments of this type",
                    MOST_WALKED / job->pack);
    // A reduction gains more from the hint that ordinary loads can carry.
    bool is_direct = !reduces && device->dialect == DIALECT_CUDA && device->ptx_level >= 80 &&
                     job->pack * problem->in->bytes == PACK_BYTES && !problem->layout.pitch &&
                     !(c->is_skewed && problem->op->takes_gates);
    define(plan, "DIRECT_LOADS", is_direct);
    plan->local_bytes = local_bytes(problem, device, tuning);
    ration_registers(job,
                     (is_direct ? 0 : 4 * tuning->packs * count_streams(problem)) +
                         (has_keys(problem) || (has_offsets(problem) && !reduces) ? 16 : 0),
                     MOST_GROUPS);
    define_crossing(job, tiles_of(job, c), outgrows(job, tile_size(plan)));
    if (reduces)
        define(plan, "ROWS_AT_ONCE", ROWS_AT_ONCE);
    else
        define_look_back(job, tuning->workers, tuning->workers * tuning->window, job->crosses_tiles);
    return STATUS_OK;
}

static void launch_reduction(const job_t *job, const case_t *c, tiles_t tiles, argument_t runs,
                             argument_t ranges)
{
    const problem_t *problem = &c->problem;
    plan_t *plan = job->plan;
    // Its loads are of single elements, which pays only if they are whole words and lie close together.
    uint64_t bytes = problem->in->bytes, length = segment_length(problem);
    if (!is_ragged(&problem->layout) && !problem->layout.pitch && bytes >= 4 && length * bytes < PACK_BYTES) {
        uint64_t rows = problem->n / length;
        plan->depth = length;
        LAUNCH(plan, "reduce_short_rows", divide_up(rows, wg_size(plan) * ROWS_AT_ONCE), INPUT, OUTPUT,
               NUMBER(rows), NUMBER(length));
        return;
    }
    argument_t records = reserve_records(job, tiles, 0);
    launch_on_segments(job, problem, "reduce", tiles.count, runs);
    APPEND_ARGUMENTS(plan, ranges, records);
    if (is_ragged(&problem->layout))
        let_overlap(job);
    launch_fix_up(job, c, tiles, records);
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    enum { PARTITIONS_PER_TILE = 4, RANGE_BYTES = 16 }; // as in the partition's kernel
    const problem_t *problem = &c->problem;
    plan_t *plan = job->plan;
    tiles_t tiles = tiles_of(job, c);
    TRY(check_tiles(tiles.count, fault));
    plan->depth = plan->choices.items + block_scan_depth(job) + 2;
    argument_t runs = find_runs(job, problem, first_place(job, c)), ranges = NUMBER(0);
    if (has_offsets(problem)) {
        ranges = reserve_scratch(plan, tiles.count * RANGE_BYTES);
        launch_on_segments(job, problem, "partition",
                           divide_up(PARTITIONS_PER_TILE * tiles.count, job->tuning.workers), runs);
        append_argument(plan, ranges);
    }
    if (problem->primitive == REDUCE) {
        launch_reduction(job, c, tiles, runs, ranges);
        return STATUS_OK;
    }
    argument_t status = reserve_look_back(job, tiles);
    launch_on_segments(job, problem, "scan", tiles.count, runs);
    APPEND_ARGUMENTS(plan, ranges, status, EPOCH);
    if (is_ragged(&problem->layout) &&
        !job->tuning.ahead) // saves a microsecond, but can slow a long scan by more
        let_overlap(job);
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
        offer(search, "design=strips workers=%u rows=%u ahead=%u stagger=%u", workers, packs, ahead,
              ahead && search->c.problem.primitive != REDUCE ? workers * packs / 100 : 0);
}

static void offer_tiles(search_t *search)
{
    for (unsigned workers = 128; workers <= 256; workers *= 2)
        for (unsigned packs = 2; packs <= 16; packs *= 2)
            offer_shape(search, workers, packs);
}

const design_t tiles_design = {FAMILY_STRIPS,
                               SEGMENTS | COSTLY_FLAT,
                               REDUCTIONS | SCANS,
                               "workers rows ahead stream stagger",
                               suits_strips,
                               shape,
                               program,
                               schedule,
                               offer_tiles};
