// The design `strips` for columns, on any GPU.
#include "segments.h"

enum { COALESCED = 32 }; // neighbouring work-items that should read neighbouring elements

// The columns that a work-group takes side by side.
static unsigned panel_width(const problem_t *problem, const tuning_t *tuning)
{
    return (unsigned)min_u64(problem->layout.inner, min_u64(tuning->width, tuning->workers));
}

// As STAGED in the kernels.
static bool stages_columns(const problem_t *problem, const tuning_t *tuning)
{
    unsigned width = panel_width(problem, tuning);
    return width == problem->layout.inner && width % COALESCED != 0 && !problem->layout.pitch;
}

// As stage_t in the kernels.
static uint64_t local_bytes(const problem_t *problem, const device_facts_t *device, const tuning_t *tuning)
{
    (void)device;
    uint64_t each = max_u64(problem->out->bytes, (uint64_t)problem->in->bytes * count_streams(problem));
    return max_u64(block_scan_bytes(problem, tuning->workers, panel_width(problem, tuning)) +
                       (stages_columns(problem, tuning) ? each * tuning->workers * tuning->packs : 0),
                   find_runs_bytes(problem, tuning->workers));
}

// The groups of a reduction of columns that a multiprocessor holds.
static unsigned count_resident(const case_t *c, const device_facts_t *device)
{
    return device->dialect == DIALECT_CUDA && !keeps_range(&c->problem) ? 4 : 2;
}

// Long scans want many lines in each work-item. With many panels, half as many work-items hold the same tile
// in fewer registers. With few, the carries come one after another, and a tile twice as tall halves their
// number.
static uint64_t column_tile_bytes(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t inner = c->problem.layout.inner;
    if (!is_long(c, device) || most_packs(device) < 16)
        return TILE_BYTES;
    if (c->problem.primitive == REDUCE) // four groups' registers hold no more
        return inner >= FEW_COLUMNS && count_resident(c, device) == 4 ? TILE_BYTES / 2 : TILE_BYTES;
    if (inner >= 256)
        tuning->workers = 128;
    return inner >= FEW_COLUMNS && inner < 256 && device->dialect == DIALECT_CUDA ? 2 * TILE_BYTES
                                                                                  : TILE_BYTES;
}

// If the work-items can be both whole warps and whole lines, every access is aligned, and fewer of them hold
// the tile.
static void shape_staged(uint64_t inner, tuning_t *tuning)
{
    unsigned elements = tuning->workers * tuning->packs, aligned = tuning->workers / COALESCED * COALESCED;
    while (aligned % inner)
        aligned -= COALESCED;
    if (aligned > tuning->workers / 2)
        tuning->width = tuning->workers = aligned;
    tuning->packs = elements / tuning->workers / 2 * 2 - 1; // odd, to spread the bands over the banks
    tuning->ahead *= 2;
}

// A reduction has no look-back to pay for each column, so its tiles may be wider. That must not leave many
// work-items idle, nor the joining of the tiles to only a few groups.
static unsigned least_width(const case_t *c, const device_facts_t *device)
{
    uint64_t inner = c->problem.layout.inner;
    bool may_widen = c->problem.primitive == REDUCE && device->dialect == DIALECT_CUDA;
    unsigned width = may_widen ? 4 * COALESCED : COALESCED;
    while (width > COALESCED && (round_up(inner, width) - inner > inner / 16 || width > inner / 4))
        width /= 2;
    return inner < FEW_COLUMNS ? FEW_COLUMNS : width;
}

static void shape_columns(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    const uint64_t bytes_a_trip = 3 * MIB; // that memory delivers while a carry goes from group to group
    const problem_t *problem = &c->problem;
    uint64_t inner = problem->layout.inner, lines = problem->n / inner;
    uint64_t tile_bytes = column_tile_bytes(c, device, tuning);
    // A state that keeps its range costs so much to pass on that a taller tile is worth its registers.
    bool is_tall = keeps_range(problem) && is_long(c, device) && problem->layout.inner >= FEW_COLUMNS;
    bool is_wide = element_bytes(problem) > 4 || (state_size(problem) > 4 && !is_tall);
    uint64_t most =
        min_u64(tile_bytes / tuning->workers / (is_wide ? 8 : 4), 4 * (uint64_t)most_packs(device));
    tuning->packs = power_of_two_between(2, lines, most);
    // A matrix of few lines has few bands, and so more columns side by side.
    unsigned most_bands = tuning->workers / least_width(c, device);
    tuning->width = tuning->workers / power_of_two_between(1, divide_up(lines, tuning->packs), most_bands);
    tuning->groups = count_resident(c, device);
    if (device->ptx_level && is_long(c, device)) {
        tuning->stream = problem->primitive == REDUCE;
        tuning->ahead = tuning->stream ? 0 : (unsigned)(device->compute_units * TILE_BYTES / tile_bytes);
    }
    if (stages_columns(problem, tuning))
        shape_staged(inner, tuning);

    unsigned width = panel_width(problem, tuning), bands = tuning->workers / width;
    uint64_t in_a_segment = divide_up(segment_length(problem), (uint64_t)bands * tuning->packs);
    uint64_t wanted = min_u64(in_a_segment, divide_up(bytes_a_trip / TILE_BYTES, divide_up(inner, width)));
    uint64_t most_slots = max_u64(1, 8 / slot_words(problem, device) / divide_up(tile_bytes, TILE_BYTES));
    tuning->window = (unsigned)min_u64(groups_for(wanted, bands), most_slots);
    fit_local_memory(problem, device, local_bytes, tuning);
}

enum { MOST_STEPS = 64 };

// Records for each column of so short a matrix would take nearly as much memory as the input.
static bool reduces_few_lines(const job_t *job)
{
    return job->served.sample.problem.primitive == REDUCE && !job->served.is_exact &&
           job->served.lines.most <= FEW_LINES;
}

static uint64_t tile_lines(const job_t *job)
{
    return (uint64_t)count_bands(job) * job->tuning.packs;
}

// The tiles that each group of a reduction goes down. A power of two is likely to fit the segments exactly.
static uint64_t count_steps(const job_t *job, const problem_t *problem)
{
    uint64_t inner = problem->layout.inner, down = divide_up(problem->n / inner, tile_lines(job));
    if (problem->primitive != REDUCE)
        return 1;
    if (reduces_few_lines(job))
        return down;
    uint64_t groups = (uint64_t)job->tuning.groups * job->device->compute_units;
    uint64_t steps =
        min_u64(divide_up(down * divide_up(inner, job->width), groups), min_u64(down, MOST_STEPS));
    uint64_t power = UINT64_C(1) << ceil_log2(steps);
    return power - steps <= steps / 8 ? power : steps;
}

// The records that those steps leave do not always grow with the matrix. This bound on them does, so that the
// room for the largest problems of a class is enough for all.
static uint64_t most_records(const job_t *job, const problem_t *problem)
{
    uint64_t inner = problem->layout.inner,
             groups = (uint64_t)job->tuning.groups * job->device->compute_units;
    return job->served.is_exact
               ? 0
               : groups * job->width + inner * divide_up(problem->n / inner, MOST_STEPS * tile_lines(job));
}

static status_t program(job_t *job, fault_t *fault)
{
    enum { MOST_GROUPS = 8 };
    const problem_t *problem = &job->served.sample.problem;
    tuning_t *tuning = &job->tuning;
    bool reduces = problem->primitive == REDUCE;
    job->width = tuning->width = panel_width(problem, tuning);
    set_segmented_kernel(job, reduces ? "segmented/columns_reduce.cl" : "segmented/columns_scan.cl",
                         tuning->workers, tuning->packs);
    if (tuning->packs > MOST_WALKED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d for columns", MOST_WALKED);
    bool is_staged = stages_columns(problem, tuning) && job->served.inner.least == job->served.inner.most;
    define(job->plan, "STAGED", is_staged);
    job->plan->local_bytes = local_bytes(problem, job->device, tuning);
    ration_registers(job,
                     divide_up(problem->in->bytes, 4) * tuning->packs * count_streams(problem) +
                         (reduces || is_staged ? 0 : 16) + (is_ragged(&problem->layout) ? 16 : 0),
                     MOST_GROUPS);
    define_crossing(job, cut_tiles(problem, count_steps(job, problem) * tile_lines(job), 0),
                    !reduces_few_lines(job) && outgrows(job, tile_lines(job)));
    if (!reduces)
        define_look_back(job, count_bands(job), count_bands(job) * tuning->window, job->crosses_tiles);
    return STATUS_OK;
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    const problem_t *problem = &c->problem;
    const layout_t *layout = &problem->layout;
    bool reduces = problem->primitive == REDUCE;
    uint64_t steps = count_steps(job, problem);
    tiles_t tiles = cut_tiles(problem, steps * tile_lines(job), 0);
    TRY(check_tiles(count_groups(job, tiles), fault));
    job->plan->depth = job->tuning.packs + block_scan_depth(job) + steps + 2;
    argument_t between =
        reduces ? reserve_records(job, tiles, most_records(job, problem)) : reserve_look_back(job, tiles);
    launch_on_segments(job, problem, reduces ? "reduce" : "scan", count_groups(job, tiles),
                       find_runs(job, problem, 0));
    APPEND_ARGUMENTS(job->plan, NUMBER(layout->inner), between, reduces ? NUMBER(steps) : EPOCH);
    if (reduces)
        launch_fix_up(job, c, tiles, between);
    else
        post_totals_first(job, c);
    return STATUS_OK;
}

static void offer_shape(search_t *search, unsigned workers, unsigned lines)
{
    bool reduces = search->c.problem.primitive == REDUCE;
    uint64_t inner = search->c.problem.layout.inner;
    lines -= inner < FEW_COLUMNS && inner % 32 != 0; // staged lines should be odd in number
    for (unsigned width = inner < FEW_COLUMNS ? FEW_COLUMNS : 32; width <= 128; width *= 2)
        for (unsigned times = 1; times <= 4; times *= 4)
            offer(search, "design=strips workers=%u rows=%u width=%u %s=%u", workers, lines, width,
                  reduces ? "groups" : "window", (reduces ? 4 : 1) * times);
}

static void offer_columns(search_t *search)
{
    for (unsigned workers = 128; workers <= 256; workers *= 2)
        for (unsigned lines = 16; lines * workers <= 8192; lines *= 2)
            offer_shape(search, workers, lines);
}

const design_t columns_scan_design = {
    FAMILY_STRIPS, COLUMNS,  SCANS,        "workers rows width ahead window", suits_strips, shape_columns,
    program,       schedule, offer_columns};
const design_t columns_reduce_design = {
    FAMILY_STRIPS, COLUMNS,  REDUCTIONS,   "workers rows width groups stream", suits_strips, shape_columns,
    program,       schedule, offer_columns};
