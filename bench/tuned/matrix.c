// The design `matrix`, on any GPU: rows and columns, and reductions of ragged segments.
#include "geometry.h"
#include "segments.h"

// With no direct loads a tile passes through registers, and with more packs too few groups would fit.
enum { MOST_STAGED_PACKS = 12 };

// The key `rows` counts the lines of columns, and otherwise packs.
static unsigned rows_in_pack(const problem_t *problem)
{
    return has_columns(problem) ? pack_length(problem) : 1;
}

static unsigned count_items(const problem_t *problem, const tuning_t *tuning)
{
    return tuning->packs * pack_length(problem) / rows_in_pack(problem);
}

// A longer run would have too many roundings in a row.
static unsigned most_items(const problem_t *problem)
{
    return keeps_range(problem) ? 128 : 256;
}

static bool scans_pairs(const problem_t *problem)
{
    return is_ragged(&problem->layout) && (!has_columns(problem) || problem->primitive != REDUCE);
}

static bool lists_line_ends(const problem_t *problem)
{
    return is_ragged(&problem->layout) && has_columns(problem) && problem->primitive == REDUCE;
}

// As stage_t in the kernels.
static uint64_t local_bytes(const job_t *job)
{
    enum { SMALL_FIELDS = 144, MARGIN = 64, TWO_RUNS = 48, COUNTS_OF_ENDS = 16, ENDS_EACH = 4 };
    const case_t *c = &job->served.sample;
    const tuning_t *tuning = &job->tuning;
    const problem_t *problem = &c->problem;
    uint64_t elements = (uint64_t)tuning->workers * count_items(problem, tuning), state = state_size(problem);
    rooms_t rooms = find_rooms(c, elements);
    uint64_t cell = scans_pairs(problem) ? pair_bytes(problem) : round_up(state, 4);
    uint64_t board =
        tuning->workers * (cell + (is_float_sum(problem) && problem->primitive != REDUCE ? state : 0));
    if (is_ragged_line(problem))
        board +=
            MARGIN + (2 * divide_up(tuning->workers, RAKE) + 4) * cell + (has_keys(problem) ? TWO_RUNS : 0);
    if (has_line_tails(problem))
        board += elements / 16;
    if (lists_line_ends(problem))
        board += sizeof(uint16_t) * 2 * ENDS_EACH * tuning->workers + COUNTS_OF_ENDS;
    uint64_t stage = (uint64_t)rooms.in * count_streams(problem) + rooms.out + board;
    return SMALL_FIELDS + max_u64(max_u64(stage, find_runs_bytes(problem, tuning->workers)),
                                  has_offsets(problem) ? (uint64_t)tuning->workers * PARTITION_BYTES : 0);
}

static const char *refusal(const case_t *c, const device_facts_t *device)
{
    (void)device;
    return c->problem.n == 0 ? "a matrix needs elements" : NULL;
}

// The least that each work-item needs. With fewer, a wide state's look-back spills, which costs more than
// running fewer groups at once.
static unsigned count_registers(const problem_t *problem)
{
    unsigned state = state_size(problem);
    return state > 24 ? 128 : state > 16 && problem->primitive != REDUCE ? 96 : 64;
}

// A default's `rows` counts packs in every layout.
static void fit(job_t *job)
{
    enum { SIXTH = 37800, FIFTH = 45600 }; // of the local memory of an H100's multiprocessor
    const problem_t *problem = &job->served.sample.problem;
    uint64_t most_bytes = count_registers(problem) > 64 ? FIFTH : SIXTH;
    tuning_t *tuning = &job->tuning;
    unsigned words = slot_words(problem, job->device), pack = rows_in_pack(problem);
    if (!has_direct_loads(job->device))
        tuning->packs = (unsigned)min_u64(tuning->packs, MOST_STAGED_PACKS);
    tuning->packs *= pack;
    while (tuning->packs > pack &&
           (local_bytes(job) > most_bytes || count_items(problem, tuning) > most_items(problem)))
        tuning->packs -= pack;
    // As many slots as registers hold.
    unsigned slots = slot_bytes(problem, job->device) <= 8 ? 15 : words <= 2 ? 7 : words <= 8 ? 3 : 1;
    tuning->window = (unsigned)min_u64(tuning->window, slots);
    tuning->ahead = problem->primitive == REDUCE ? 0 : tuning->ahead;
    fit_local_memory(job, local_bytes);
}

static const char *kernel_file(const problem_t *problem)
{
    return problem->primitive != REDUCE  ? "matrix/scan.cl"
           : is_ragged_line(problem)     ? "matrix/ragged_reduce.cl"
           : is_ragged(&problem->layout) ? "matrix/uneven_reduce.cl"
                                         : "matrix/reduce.cl";
}

static status_t program(job_t *job, fault_t *fault)
{
    enum { MOST_RADIX_BITS = 4, REGISTERS = 65536, MOST_GROUPS = 16 };
    const case_t *c = &job->served.sample;
    const problem_t *problem = &c->problem;
    const device_facts_t *device = job->device;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    unsigned items = count_items(problem, tuning), most = most_items(problem);
    if (items > most)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %u for these segments",
                    most * tuning->packs / items);
    set_kernel(job, kernel_file(problem), tuning->workers, items);
    define_bounds(job);
    rooms_t rooms = find_rooms(c, tile_size(plan));
    plan->local_bytes = local_bytes(job);
    unsigned radix_bits = (unsigned)max_u64(1, min_u64(floor_log2(tuning->window + 1), MOST_RADIX_BITS));
    job->window = (1U << radix_bits) - 1;
    job->posts_totals_first = problem->primitive != REDUCE && !device->has_device_fence;
    job->most_state_bytes = bytes_of_slots(job, most_slots(job, job->served.n.most));
    define(plan, "SEGMENTED", scans_pairs(problem));
    define(plan, "HAS_COLUMNS", has_columns(problem));
    define(plan, "IN_ROOM", rooms.in);
    define(plan, "OUT_ROOM", rooms.out);
    define(plan, "PACK", job->pack);
    define(plan, "SKEWED", is_staged_askew(c));
    define(plan, "SHIFTS", shifts_stores(c));
    if (is_ragged_line(problem))
        define(plan, "HALO", halo_length(problem));
    bool is_direct = has_direct_loads(device);
    define(plan, "DIRECT_LOADS", is_direct);
    // Through registers, each further batch is a trip to memory. A device with few of them keeps half free.
    unsigned packs = most_packs(device);
    define(plan, "LOADS_AT_ONCE", is_direct ? 4 : packs < 16 ? packs / 2 : MOST_STAGED_PACKS);
    define(plan, "PATIENCE", tuning->patience);
    define(plan, "TOTALS_FIRST", job->posts_totals_first);
    define(plan, "SHARES_LEVELS", shares_levels(job));
    define(plan, "SLOTS_PER_LANE", job->window);
    define(plan, "LEAST_SLOTS", slots_of_group(job, 1));
    // CUDA keeps a KiB for each group, and has taken one off the limit that it tells.
    uint64_t groups = min_u64(REGISTERS / count_registers(problem) / tuning->workers,
                              (device->dynamic_local_bytes + KIB) / (plan->local_bytes + KIB));
    groups = max_u64(1, min_u64(groups, MOST_GROUPS));
    define(plan, "RESIDENT_GROUPS", groups);
    job->most_groups = groups * device->compute_units;
    define(plan, "FIRST_WAVE", job->most_groups);
    define(plan, "STAGGER", tuning->stagger);
    static const char *const scans[] = {"scan", "scan_whole", "scan_down", NULL};
    static const char *const reductions[] = {"reduce", "reduce_whole", NULL};
    if (!is_ragged(&problem->layout))
        job->kernels = problem->primitive == REDUCE ? reductions : scans;
    return STATUS_OK;
}

static uint64_t find_depth(const job_t *job, const problem_t *problem, const geometry_t *geometry)
{
    uint64_t levels = geometry->height;
    uint64_t trees = (geometry->parts - UINT64_C(1)) >> levels * geometry->radix_bits; // before the last
    uint64_t lanes = geometry->lanes.value;
    uint64_t in_tile = geometry->span + (lists_line_ends(problem) ? lanes : ceil_log2(lanes));
    // A work-item's share of the path, with the most that its ends can weigh. The limit in
    // kernels/matrix/short_segments.cl stays within this.
    if (is_ragged_line(problem)) {
        uint64_t lines = geometry->down.size + halo_length(problem);
        uint64_t ends = min_u64(tile_size(job->plan) * problem->in->bytes / listed_bytes(problem),
                                count_slabs(&problem->layout));
        uint64_t path = lines + max_u64(lines + lines / 4, 3 * ends);
        in_tile = min_u64(lines, path / wg_size(job->plan) + UINT64_C(2) * job->pack) + block_scan_depth(job);
    }
    bool is_compensated =
        problem->primitive == REDUCE && problem->op == ops[OP_SUM] && !is_ragged(&problem->layout);
    uint64_t in_level = min_u64(UINT64_C(1) << geometry->radix_bits, job->window + 1);
    in_level += geometry->radix_bits - ceil_log2(in_level); // by the lanes that share it
    return in_tile + (is_compensated ? 2 : geometry->steps) + levels * in_level + trees + 3;
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    const problem_t *problem = &c->problem;
    plan_t *plan = job->plan;
    geometry_t geometry;
    _Static_assert(sizeof geometry <= MAX_STRUCTURE_BYTES, "a plan has room for it");
    uint64_t groups = find_geometry(job, c, &geometry);
    TRY(check_tiles(groups, fault));
    plan->depth = find_depth(job, problem, &geometry);
    bool reduces = problem->primitive == REDUCE, is_whole = geometry.down.count == 1;
    argument_t structure = pass_structure(plan, &geometry, sizeof geometry);
    if ((reduces ? is_whole : geometry.parts == 1) && !is_ragged(&problem->layout) && !problem->has_initial &&
        !problem->has_total) {
        const char *kernel = reduces ? "reduce_whole" : is_whole ? "scan_whole" : "scan_down";
        launch_on_segments(job, problem, kernel, groups, NUMBER(0));
        append_argument(plan, structure);
        return STATUS_OK;
    }
    bool has_slots = geometry.parts > 1 || is_ragged(&problem->layout);
    argument_t status =
        reserve_slots(job, (has_slots ? groups : 1) * slots_of_group(job, geometry.width.value));
    argument_t runs = find_runs(job, problem, 0);
    partitions_t partitions = {0};
    bool has_partitions = is_ragged_line(problem) || has_line_tails(problem);
    if (has_partitions)
        partitions = find_partitions(job, problem, (tiles_t){geometry.parts, geometry.down.size, 0},
                                     most_slots(job, problem->n) / count_columns(&problem->layout) + 1, runs);
    launch_on_segments(job, problem, reduces ? "reduce" : "scan", groups, runs);
    append_argument(plan, structure);
    if (has_partitions)
        APPEND_ARGUMENTS(plan, partitions.ranges, partitions.rounds);
    if (is_ragged(&problem->layout) && (reduces || groups <= job->most_groups)) // it can slow a long scan
        let_overlap(job);
    APPEND_ARGUMENTS(plan, status, EPOCH);
    if (geometry.parts > 1)
        post_totals_first(job, c);
    add_initial_and_total(job, c);
    return STATUS_OK;
}

#define SEARCH                                                                                    \
    "workers=64,128,256,512 rows=2,4,8,16 width=4096 groups=1,2,3,4,6 ahead=0,132 window=3,7,15 " \
    "stagger=0,6,11,17,24"
const design_t matrix_scan_design = {MATRIX,  FLAT | ROWS | COLUMNS, SCANS, SEARCH, refusal, fit, program,
                                     schedule};
const design_t matrix_reduce_design = {
    MATRIX, FLAT | SEGMENTS | COLUMNS, REDUCTIONS, SEARCH, refusal, fit, program, schedule};
