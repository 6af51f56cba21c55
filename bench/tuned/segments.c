// Plans for rows, columns, ragged segments and reversed arrays. The kernels say how they work.
#include "segments.h"

#include "segment_shapes.h"

// A job, and where its outputs go.
typedef struct {
    job_t job;
    const problem_t *problem;
    plan_t *plan;
    argument_t out;
    bool reduces, is_ragged;
    uint64_t length;      // of every segment, or for ragged ones the most that it can be
    unsigned width, pack; // of the program, which may have been shaped for another problem
} work_t;

// As BOUNDS_PARAMETERS in kernels/segmented/bounds.cl.
#define CUTS(work)                                                                \
    NUMBER((work)->problem->n), NUMBER(count_segments(&(work)->problem->layout)), \
        (work)->is_ragged ? OPERAND(ROLE_OFFSETS) : NUMBER((work)->length)

static void set_program(const work_t *work, const char *file, unsigned workers, unsigned items)
{
    plan_t *plan = work->plan;
    plan->program.file = file;
    plan->choices.wg = (shape_t){workers, 1};
    plan->choices.items = items;
    define(plan, "SEGMENTED", true);
    define(plan, "REDUCES", work->reduces);
    define(plan, "INCLUSIVE", work->problem->primitive != SCAN_EXCLUSIVE);
    define(plan, "REVERSE", work->problem->reverse);
    define(plan, "RAGGED", work->is_ragged);
    define(plan, "WIDTH", work->width);
    define(plan, "PACK", work->pack);
}

// Of block_scan in kernels/block/scan.cl.
static uint64_t bands_depth(uint64_t bands)
{
    enum { RAKE = 16 };
    return min_u64(bands, RAKE) + divide_up(bands, RAKE) + 1;
}

// How the segments are cut into tiles: `count` one after another, for each of `columns`.
typedef struct {
    uint64_t count, columns;
    unsigned bands, width; // of a work-group
    bool are_crossed;      // by some segment
    bool may_be_crossed;   // in some case that the program serves
} tiles_t;

// Whether a tile of this many lines is too short for some case within the program's reach.
static bool reaches_beyond(const work_t *work, uint64_t tile_length)
{
    const reach_t *reach = work->job.c->reach;
    uint64_t most_before = has_columns(work->problem) ? 0 : work->pack - 1;
    return reach && most_before + reach->lines.most > tile_length;
}

// `before` is the places in the first tile that precede the array.
static status_t cut_tiles(const work_t *work, uint64_t tile_length, uint64_t before, bool always_fits,
                          tiles_t *tiles, fault_t *fault)
{
    uint64_t columns = has_columns(work->problem) ? work->problem->layout.inner : 1;
    uint64_t count = divide_up(before + work->problem->n / columns, tile_length);
    unsigned width = work->width;
    bool fit_exactly = !work->is_ragged && tile_length % work->length == 0 && before % work->length == 0;
    bool are_crossed = count > 1 && !fit_exactly;
    *tiles = (tiles_t){count, columns,     work->plan->choices.wg.x / width,
                       width, are_crossed, are_crossed || !always_fits};
    define(work->plan, "CROSSES_TILES", tiles->may_be_crossed);
    if (count * divide_up(columns, width) > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^31 tiles");
    return STATUS_OK;
}

static uint64_t count_groups(const tiles_t *tiles)
{
    return tiles->count * divide_up(tiles->columns, tiles->width);
}

// The last launch so far calls await_earlier_launch, in kernels/grid/overlap.cl.
static void let_overlap(const work_t *work)
{
    const device_facts_t *device = work->job.device;
    work->plan->steps[work->plan->step_count - 1].overlaps =
        device->dialect == DIALECT_CUDA && device->ptx_level >= 90;
}

// The records of kernels/segmented/fix_up.cl, with room for at least `room` of them.
static argument_t reserve_edges(const work_t *work, const tiles_t *tiles, uint64_t room)
{
    enum { OPENING_BYTES = 16 };
    uint64_t records = tiles->count * tiles->columns, each = OPENING_BYTES + 2 * bytes_per_total(work->plan);
    work->plan->traffic_bytes += tiles->are_crossed ? 2 * records * each : 0;
    return reserve_scratch(work->plan, (tiles->may_be_crossed ? max_u64(records, room) : 1) * each);
}

static void fix_up(const work_t *work, const tiles_t *tiles, argument_t edges)
{
    enum { BATCH = 16 };
    if (!tiles->are_crossed)
        return;
    if (work->problem->op != ops[OP_SUM]) // which is compensated
        work->plan->depth += tiles->count / tiles->bands / BATCH;
    work->plan->depth += BATCH + 2 * bands_depth(tiles->bands);
    LAUNCH(work->plan, "fix_up",
           divide_up(tiles->count, tiles->bands) * divide_up(tiles->columns, tiles->width), work->out, edges,
           NUMBER(tiles->count), NUMBER(tiles->columns));
    let_overlap(work);
}

static argument_t reserve_look_back(const work_t *work, const tiles_t *tiles)
{
    uint64_t chains = tiles->may_be_crossed ? round_up(tiles->columns, tiles->width) : 1;
    work->plan->depth += bands_depth(tiles->bands);
    return reserve_carries(&work->job, chains, tiles->may_be_crossed ? tiles->count : 1, tiles->bands,
                           tiles->bands * work->job.tuning.window);
}

// In place and with no fence, the scan's launch is first made of another kernel, as for a flat array.
static void guard_input(const work_t *work, const tiles_t *tiles)
{
    plan_t *plan = work->plan;
    bool overwrites = may_overwrite(&work->job) && tiles->may_be_crossed;
    bool totals_first = overwrites && !work->job.device->has_device_fence;
    define(plan, "OVERWRITES_INPUT", overwrites && !totals_first);
    define(plan, "TOTALS_FIRST", totals_first);
    if (!totals_first || !work->job.c->in_place)
        return;
    step_t *scan = &plan->steps[plan->step_count - 1];
    add_step(plan, COMMAND_KERNEL, NULL, 0, NULL, 0);
    scan[1] = scan[0];
    scan->kernel = "post_totals";
    plan->traffic_bytes += input_bytes(work->job.c);
}

// Registers are rationed for as many groups as hold `words` in each work-item, and fit in local memory.
static void set_residents(const work_t *work, uint64_t words)
{
    enum { MOST_GROUPS = 8 };
    const tuning_t *tuning = &work->job.tuning;
    work->plan->local_bytes = stage_bytes(work->problem, tuning);
    // Most of a state that keeps its range is dropped once the tile's total is posted.
    uint64_t each =
        words + 16 + 16 * (keeps_range(work->problem) ? 4 : divide_up(bytes_per_total(work->plan), 4));
    uint64_t groups = min_u64(groups_with_registers(tuning->workers, each),
                              work->job.device->dynamic_local_bytes / work->plan->local_bytes);
    groups = max_u64(1, min_u64(groups, MOST_GROUPS));
    define(work->plan, "RESIDENT_GROUPS", groups);
    define(work->plan, "FIRST_WAVE", groups * work->job.device->compute_units);
    define(work->plan, "STAGGER", tuning->stagger);
    define(work->plan, "AHEAD", tuning->ahead);
    define(work->plan, "STREAM", tuning->stream);
}

static void launch_reduction(const work_t *work, const tiles_t *tiles, argument_t ranges)
{
    enum { ROWS_AT_ONCE = 8 };
    plan_t *plan = work->plan;
    define(plan, "ROWS_AT_ONCE", ROWS_AT_ONCE);
    // Its loads are of single elements, which pays only if they are whole words and lie close together.
    unsigned bytes = work->problem->in->bytes;
    if (!work->is_ragged && bytes >= 4 && work->length * bytes < PACK_BYTES) {
        uint64_t rows = work->problem->n / work->length;
        plan->depth = work->length;
        LAUNCH(plan, "reduce_short_rows", divide_up(rows, wg_size(plan) * ROWS_AT_ONCE), INPUT, work->out,
               NUMBER(rows), NUMBER(work->length));
        return;
    }
    argument_t edges = reserve_edges(work, tiles, 0);
    LAUNCH(plan, "reduce", tiles->count, INPUT, work->out, CUTS(work), ranges, edges);
    if (work->is_ragged)
        let_overlap(work);
    fix_up(work, tiles, edges);
}

static status_t plan_tiles(const work_t *work, fault_t *fault)
{
    enum { PARTITIONS_PER_TILE = 4, RANGE_BYTES = 16 }; // as in kernels/segmented/tile_partitions.cl
    const case_t *c = work->job.c;
    const tuning_t *tuning = &work->job.tuning;
    plan_t *plan = work->plan;
    unsigned pack = work->pack;
    set_program(work, work->reduces ? "segmented/tiles_reduce.cl" : "segmented/tiles_scan.cl",
                tuning->workers, tuning->packs * pack);
    DESCRIBE(&work->job, "workers=%u rows=%u ahead=%u stream=%u stagger=%u", tuning->workers, tuning->packs,
             tuning->ahead, tuning->stream, tuning->stagger);
    if (plan->choices.items > MOST_WALKED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %u for segments of this type",
                    MOST_WALKED / pack);
    define(plan, "PACKS", tuning->packs);
    define(plan, "SKEWED", c->is_skewed);
    const device_facts_t *device = work->job.device;
    // A reduction gains more from the hint that ordinary loads can carry.
    bool is_direct = !work->reduces && device->dialect == DIALECT_CUDA && device->ptx_level >= 80 &&
                     pack * c->problem.in->bytes == PACK_BYTES &&
                     !(c->is_skewed && c->problem.op->takes_gates);
    define(plan, "DIRECT_LOADS", is_direct);
    set_residents(work, (is_direct ? 0 : 4 * tuning->packs * count_inputs(work->problem)) +
                            (work->is_ragged && !work->reduces ? 16 : 0));

    uint64_t first = c->offset % pack, end = first + c->problem.n, tile = tile_size(plan);
    tiles_t tiles;
    TRY(cut_tiles(work, tile, c->problem.reverse ? round_up(end, tile) - end : first,
                  !reaches_beyond(work, tile), &tiles, fault));
    plan->depth = plan->choices.items + bands_depth(tiles.bands) + 2;
    argument_t ranges = work->is_ragged ? reserve_scratch(plan, tiles.count * RANGE_BYTES) : NUMBER(0);
    if (work->is_ragged)
        LAUNCH(plan, "partition", divide_up(PARTITIONS_PER_TILE * tiles.count, tuning->workers), INPUT,
               work->out, CUTS(work), ranges);
    if (work->reduces) {
        launch_reduction(work, &tiles, ranges);
    } else {
        argument_t status = reserve_look_back(work, &tiles);
        LAUNCH(plan, "scan", tiles.count, INPUT, OUTPUT, CUTS(work), ranges, status, EPOCH);
        if (work->is_ragged && !tuning->ahead) // saves a microsecond, but can slow a long scan by more
            let_overlap(work);
        guard_input(work, &tiles);
        add_extras(&work->job);
    }
    return STATUS_OK;
}

enum { MOST_STEPS = 64 };

// Records for each column of so short a matrix would take nearly as much memory as the input.
static bool reduces_few_lines(const work_t *work)
{
    return work->reduces && work->job.c->reach && work->job.c->reach->lines.most <= FEW_LINES;
}

// The tiles that each group of a reduction goes down. A power of two is likely to fit the segments exactly.
static uint64_t count_steps(const work_t *work, uint64_t tile_lines, unsigned width)
{
    uint64_t inner = work->problem->layout.inner, down = divide_up(work->problem->n / inner, tile_lines);
    if (reduces_few_lines(work))
        return down;
    uint64_t groups = (uint64_t)work->job.tuning.groups * work->job.device->compute_units;
    uint64_t steps = min_u64(divide_up(down * divide_up(inner, width), groups), min_u64(down, MOST_STEPS));
    uint64_t power = UINT64_C(1) << ceil_log2(steps);
    return power - steps <= steps / 8 ? power : steps;
}

// The records that those steps leave do not always grow with the matrix. This bound on them does, so that the
// room for the largest cases within a reach is enough for all.
static uint64_t most_records(const work_t *work, uint64_t tile_lines)
{
    uint64_t inner = work->problem->layout.inner;
    uint64_t groups = (uint64_t)work->job.tuning.groups * work->job.device->compute_units;
    return work->job.c->reach
               ? groups * work->width + inner * divide_up(work->problem->n / inner, MOST_STEPS * tile_lines)
               : 0;
}

static status_t plan_columns(const work_t *work, fault_t *fault)
{
    const tuning_t *tuning = &work->job.tuning;
    const layout_t *layout = &work->problem->layout;
    plan_t *plan = work->plan;
    const reach_t *reach = work->job.c->reach;
    unsigned width = work->width;
    set_program(work, work->reduces ? "segmented/columns_reduce.cl" : "segmented/columns_scan.cl",
                tuning->workers, tuning->packs);
    DESCRIBE(&work->job, "workers=%u rows=%u width=%u", tuning->workers, tuning->packs, width);
    if (work->reduces)
        DESCRIBE(&work->job, "groups=%u stream=%u", tuning->groups, tuning->stream);
    else
        DESCRIBE(&work->job, "ahead=%u window=%u", tuning->ahead, tuning->window);
    if (tuning->packs > MOST_WALKED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d for columns", MOST_WALKED);
    bool is_staged =
        stages_columns(work->problem, tuning) && (!reach || reach->inner.least == reach->inner.most);
    define(plan, "STAGED", is_staged);
    set_residents(work, divide_up(work->problem->in->bytes, 4) * tuning->packs * count_inputs(work->problem) +
                            (work->reduces || is_staged ? 0 : 16));

    uint64_t tile_lines = (uint64_t)(tuning->workers / width) * tuning->packs;
    uint64_t steps = work->reduces ? count_steps(work, tile_lines, width) : 1;
    tiles_t tiles;
    TRY(cut_tiles(work, steps * tile_lines, 0, reduces_few_lines(work) || !reaches_beyond(work, tile_lines),
                  &tiles, fault));
    plan->depth = tuning->packs + bands_depth(tiles.bands) + steps + 2;
    argument_t between = work->reduces ? reserve_edges(work, &tiles, most_records(work, tile_lines))
                                       : reserve_look_back(work, &tiles);
    LAUNCH(plan, work->reduces ? "reduce" : "scan", count_groups(&tiles), INPUT, work->out,
           NUMBER(work->problem->n / layout->inner), NUMBER(layout->length), NUMBER(layout->inner), between,
           work->reduces ? NUMBER(steps) : EPOCH);
    if (work->reduces)
        fix_up(work, &tiles, between);
    else
        guard_input(work, &tiles);
    return STATUS_OK;
}

static status_t plan_chunks(const work_t *work, fault_t *fault)
{
    enum { VECTOR = 16, RUN = 128 }; // as CHUNK_RUN in kernels/cpu/chunk.cl
    const tuning_t *tuning = &work->job.tuning;
    plan_t *plan = work->plan;
    set_program(work, work->reduces ? "cpu/segmented_reduce.cl" : "cpu/scan.cl", 1,
                tuning->packs * work->pack);
    DESCRIBE(&work->job, "rows=%u stream=%u", tuning->packs, tuning->stream);
    define(plan, "STREAM", tuning->stream);
    tiles_t tiles;
    TRY(cut_tiles(work, plan->choices.items, 0, !reaches_beyond(work, plan->choices.items), &tiles, fault));
    plan->depth = plan->choices.items / VECTOR + RUN + 3 * VECTOR;
    if (work->reduces) {
        argument_t edges = reserve_edges(work, &tiles, 0);
        LAUNCH(plan, "reduce", tiles.count, INPUT, work->out, CUTS(work), edges);
        fix_up(work, &tiles, edges);
        return STATUS_OK;
    }
    define(plan, "OVERWRITES_INPUT", may_overwrite(&work->job));
    argument_t status = reserve_carries(&work->job, 1, tiles.count, 1, tuning->window);
    LAUNCH(plan, "scan", min_u64(tiles.count, work->job.device->compute_units), INPUT, OUTPUT, CUTS(work),
           status, EPOCH, reserve_counter(&work->job));
    add_extras(&work->job);
    return STATUS_OK;
}

static status_t plan_panels(const work_t *work)
{
    enum { GROUPS_PER_CORE = 8, LEAST_BLOCK = 1 << 14, MOST_BLOCKS = 1024 };
    const tuning_t *tuning = &work->job.tuning;
    const layout_t *layout = &work->problem->layout;
    plan_t *plan = work->plan;
    set_program(work, "cpu/panels.cl", 1, tuning->packs);
    DESCRIBE(&work->job, "rows=%u width=%u", tuning->packs, tuning->width);
    uint64_t outer = layout->segments / layout->inner, cores = work->job.device->compute_units;
    uint64_t panels = outer * divide_up(layout->inner, tuning->width);
    uint64_t blocks = panels >= cores ? 1 : GROUPS_PER_CORE * cores / panels;
    if (work->problem->op->rounds) // and cannot be compensated, so its chains are kept short
        blocks = max_u64(blocks, min_u64(MOST_BLOCKS, layout->length / tuning->packs / tuning->packs));
    blocks = min_u64(blocks, divide_up(work->problem->n / panels, LEAST_BLOCK));
    uint64_t groups = min_u64(panels * blocks, GROUPS_PER_CORE * cores);
    uint64_t room = blocks > 1 ? blocks * layout->segments : 1;
    if (work->job.c->reach) // a bound that grows with n, as most_records is
        room = max_u64(GROUPS_PER_CORE * cores * tuning->width,
                       work->problem->op->rounds ? work->problem->n / tuning->packs / tuning->packs : 0);
    argument_t totals = reserve_scratch(plan, room * bytes_per_total(plan));
    plan->depth = tuning->packs + 8;
    if (work->problem->op != ops[OP_SUM]) // which is compensated
        plan->depth += layout->length / blocks / tuning->packs;
    if (work->problem->op != ops[OP_SUM] || !work->reduces)
        plan->depth += blocks;
    plan->traffic_bytes += blocks > 1 && !work->reduces ? input_bytes(work->job.c) : 0;
    for (int is_last = blocks == 1; is_last <= 1; is_last++)
        LAUNCH(plan, is_last ? "finish_panels" : "total_blocks", groups, INPUT, work->out, NUMBER(outer),
               NUMBER(layout->length), NUMBER(layout->inner), NUMBER(blocks), totals);
    return STATUS_OK;
}

static status_t plan_empty(const work_t *work)
{
    enum { WORKERS = 64, MOST_GROUPS = 1 << 14 };
    uint64_t count = operand_of(work->problem, ROLE_OUTPUT).count;
    plan_t *plan = work->plan;
    plan->program.file = "segmented/empty_reduce.cl";
    plan->choices.wg = (shape_t){(unsigned)min_u64(WORKERS, work->job.device->max_wg), 1};
    plan->choices.items = 1;
    LAUNCH(plan, "write_identities", min_u64(groups_for(count, wg_size(plan)), MOST_GROUPS), OUTPUT,
           NUMBER(count));
    return STATUS_OK;
}

static status_t plan_design(const work_t *work, fault_t *fault)
{
    enum { MOST_APPENDED = 256 }; // as in kernels/core/item.cl
    if (work->job.tuning.design == DESIGN_STRIPS)
        return (has_columns(work->problem) ? plan_columns : plan_tiles)(work, fault);
    if (work->job.device->cuts_loops_short)
        return FAIL(fault, STATUS_LIMIT, "segments need longer loops than this device runs");
    if (work->job.tuning.design != DESIGN_CHUNKS)
        return FAIL(fault, STATUS_LIMIT, "the designs for segments are strips and chunks");
    if (work->job.device->is_gpu)
        return FAIL(fault, STATUS_LIMIT, "chunks are for CPUs");
    if (has_columns(work->problem) && keeps_range(work->problem) && work->job.tuning.packs > MOST_APPENDED)
        return FAIL(fault, STATUS_LIMIT, "the limit on rows is %d for these columns", MOST_APPENDED);
    return has_columns(work->problem) ? plan_panels(work) : plan_chunks(work, fault);
}

status_t plan_segments(const job_t *job, fault_t *fault)
{
    const problem_t *problem = &job->c->problem, *sample = job->c->reach ? job->c->reach->sample : problem;
    const layout_t *layout = &problem->layout;
    work_t work = {*job,
                   problem,
                   job->plan,
                   OUTPUT,
                   problem->primitive == REDUCE,
                   layout->kind == LAYOUT_OFFSETS,
                   layout->kind == LAYOUT_AXIS ? layout->length : problem->n,
                   panel_width(sample, &job->tuning),
                   staged_pack_length(sample)};
    work.plan->traffic_bytes = least_traffic(problem);
    if (problem->n == 0)
        return plan_empty(&work);
    if (!work.reduces || !job->c->in_place)
        return plan_design(&work, fault);

    // In place, one segment's total would overwrite the elements of another.
    work.out = reserve_scratch(work.plan, operand_of(problem, ROLE_OUTPUT).bytes);
    TRY(plan_design(&work, fault));
    ADD_STEP(work.plan, COMMAND_COPY, NULL, 0, work.out, OUTPUT, NUMBER(work.out.bytes));
    work.plan->traffic_bytes += 2 * work.out.bytes;
    return STATUS_OK;
}
