#include "segments.h"

// As STAGES_OUTPUTS in the kernels, a reduction of long rows leaves no room for wider outputs.
unsigned staged_pack_length(const problem_t *problem)
{
    enum { LONG_ROW = 64 };
    const layout_t *layout = &problem->layout;
    bool has_long_rows =
        layout->kind == LAYOUT_FLAT || (layout->kind == LAYOUT_AXIS && layout->length >= LONG_ROW);
    return PACK_BYTES /
           (problem->primitive == REDUCE && has_long_rows ? problem->in->bytes : element_bytes(problem));
}

uint64_t block_scan_bytes(const problem_t *problem, uint64_t workers, uint64_t width)
{
    enum { SMALL_FIELDS = 96 };
    uint64_t state = state_size(problem), bands = workers / width;
    uint64_t pair = state % 8 ? round_up(state, 4) + 4 : state + 8; // a state and its flag
    return width *
               ((bands + 2 * divide_up(bands, RAKE) + 1) * pair + (is_float_sum(problem) ? 3 : 1) * state) +
           SMALL_FIELDS;
}

// As in kernels/segmented/bounds_by_keys.cl.
enum { RUN_BLOCK = 4096, OPENING_OF_BLOCK_BYTES = 24, TALLY_BYTES = 8 };

uint64_t find_runs_bytes(const problem_t *problem, uint64_t workers)
{
    return has_keys(problem) ? max_u64(RUN_BLOCK + 16, workers * OPENING_OF_BLOCK_BYTES) : 0;
}

argument_t find_runs(const job_t *job, const problem_t *problem, uint64_t first)
{
    enum { MOST_GROUPS = 64 };
    plan_t *plan = job->plan;
    if (!has_keys(problem))
        return NUMBER(0);
    uint64_t lines = count_lines(problem), blocks = divide_up(first + lines, RUN_BLOCK);
    // The room does not depend on `first`, so that a class's largest problem needs the most.
    uint64_t room = divide_up(tile_size(plan) + lines, RUN_BLOCK) + 1;
    argument_t runs = reserve_scratch(plan, room * (OPENING_OF_BLOCK_BYTES + TALLY_BYTES + RUN_BLOCK / 8));
    plan->traffic_bytes += lines / 4;
    LAUNCH(plan, "mark_tails_of_runs", blocks, OPERAND(ROLE_KEYS), runs, NUMBER(lines), NUMBER(first));
    LAUNCH(plan, "number_runs",
           job->device->is_gpu ? min_u64(divide_up(blocks, wg_size(plan)), MOST_GROUPS) : 1, runs,
           NUMBER(lines), NUMBER(first), problem->primitive == REDUCE ? OPERAND(ROLE_RUN_COUNT) : runs);
    let_overlap(job);
    return runs;
}

void launch_on_segments(const job_t *job, const problem_t *problem, const char *kernel, uint64_t groups,
                        argument_t runs)
{
    const layout_t *layout = &problem->layout;
    plan_t *plan = job->plan;
    LAUNCH(plan, kernel, groups, INPUT, OUTPUT, NUMBER(count_lines(problem)));
    if (has_keys(problem))
        APPEND_ARGUMENTS(plan, OPERAND(ROLE_KEYS),
                         problem->primitive == REDUCE ? OPERAND(ROLE_RUN_KEYS) : runs, runs);
    else
        APPEND_ARGUMENTS(plan, NUMBER(count_slabs(layout)),
                         has_offsets(problem) ? OPERAND(ROLE_OFFSETS) : NUMBER(segment_length(problem)));
    if (layout->pitch)
        APPEND_ARGUMENTS(plan, NUMBER(layout->row), NUMBER(layout->pitch - layout->row));
}

tiles_t cut_tiles(const problem_t *problem, uint64_t tile_length, uint64_t before)
{
    uint64_t columns = count_columns(&problem->layout), length = max_u64(1, segment_length(problem));
    uint64_t count = divide_up(before + problem->n / columns, tile_length);
    bool fit_exactly = !is_ragged(&problem->layout) && tile_length % length == 0 && before % length == 0;
    return (tiles_t){count, columns, count > 1 && !fit_exactly};
}

void set_segmented_kernel(job_t *job, const char *file, unsigned workers, unsigned items)
{
    const problem_t *problem = &job->served.sample.problem;
    job->pack = staged_pack_length(problem);
    set_kernel(job, file, workers, items);
    define(job->plan, "SEGMENTED", layout_class(problem) != FLAT);
    define(job->plan, "REVERSE", problem->reverse);
    define(job->plan, "RAGGED", has_offsets(problem));
    define(job->plan, "KEYED", has_keys(problem));
    define(job->plan, "INDEX_BYTES", index_type(&problem->layout)->bytes);
    define(job->plan, "PITCHED", problem->layout.pitch > 0);
    define(job->plan, "WIDTH", job->width);
}

void define_crossing(job_t *job, tiles_t sample, bool may_have_several)
{
    job->crosses_tiles = sample.are_crossed || may_have_several;
    define(job->plan, "CROSSES_TILES", job->crosses_tiles);
}

bool outgrows(const job_t *job, uint64_t tile_length)
{
    uint64_t most_before = has_columns(&job->served.sample.problem) ? 0 : job->pack - 1;
    return !job->served.is_exact && most_before + job->served.lines.most > tile_length;
}

uint64_t block_scan_depth(const job_t *job)
{
    return min_u64(count_bands(job), RAKE) + divide_up(count_bands(job), RAKE) + 1;
}

void let_overlap(const job_t *job)
{
    job->plan->steps[job->plan->step_count - 1].overlaps =
        job->device->dialect == DIALECT_CUDA && job->device->ptx_level >= 90;
}

argument_t reserve_records(const job_t *job, tiles_t tiles, uint64_t room)
{
    enum { OPENING_BYTES = 16 };
    uint64_t records = tiles.count * tiles.columns, each = OPENING_BYTES + 2 * bytes_per_total(job->plan);
    job->plan->traffic_bytes += tiles.are_crossed ? 2 * records * each : 0;
    return reserve_scratch(job->plan, (job->crosses_tiles ? max_u64(records, room) : 1) * each);
}

void launch_fix_up(const job_t *job, const case_t *c, tiles_t tiles, argument_t records)
{
    enum { BATCH = 16 };
    if (!tiles.are_crossed)
        return;
    if (c->problem.op != ops[OP_SUM]) // which is compensated
        job->plan->depth += tiles.count / count_bands(job) / BATCH;
    job->plan->depth += BATCH + 2 * block_scan_depth(job);
    LAUNCH(job->plan, "fix_up",
           divide_up(tiles.count, count_bands(job)) * divide_up(tiles.columns, job->width), OUTPUT, records,
           NUMBER(tiles.count), NUMBER(tiles.columns));
    let_overlap(job);
}

argument_t reserve_look_back(const job_t *job, tiles_t tiles)
{
    job->plan->depth += block_scan_depth(job);
    return job->crosses_tiles ? reserve_carries(job, round_up(tiles.columns, job->width), tiles.count)
                              : reserve_carries(job, 1, 1);
}

void post_totals_first(const job_t *job, const case_t *c)
{
    plan_t *plan = job->plan;
    if (!job->posts_totals_first || !c->in_place)
        return;
    step_t *scan = &plan->steps[plan->step_count - 1];
    add_step(plan, COMMAND_KERNEL, NULL, 0, NULL, 0);
    scan[1] = scan[0];
    scan->kernel = "post_totals";
    plan->traffic_bytes += input_bytes(c);
}
