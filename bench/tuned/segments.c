#include "segments.h"

uint64_t pair_bytes(const problem_t *problem)
{
    uint64_t state = state_size(problem);
    return state % 8 ? round_up(state, 4) + 4 : state + 8;
}

// As in kernels/segmented/bounds_by_keys.cl.
enum { OPENING_OF_BLOCK_BYTES = 24, TALLY_BYTES = 8, MARKED_BYTES = RUN_BLOCK / 8 + 48 };

uint64_t find_runs_bytes(const problem_t *problem, uint64_t workers)
{
    return has_keys(problem) ? max_u64(RUN_BLOCK + MARKED_BYTES, workers * OPENING_OF_BLOCK_BYTES) : 0;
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
    argument_t runs = reserve_scratch(plan, room * (OPENING_OF_BLOCK_BYTES + TALLY_BYTES + RUN_BLOCK / 4));
    plan->traffic_bytes += 3 * lines / 8;
    argument_t count = problem->primitive == REDUCE ? OPERAND(ROLE_RUN_COUNT) : runs;
    LAUNCH(plan, "mark_tails_of_runs", blocks, OPERAND(ROLE_KEYS), runs, NUMBER(lines), NUMBER(first), count);
    if (blocks == 1)
        return runs;
    LAUNCH(plan, "number_runs",
           job->device->is_gpu ? min_u64(divide_up(blocks, wg_size(plan)), MOST_GROUPS) : 1, runs,
           NUMBER(lines), NUMBER(first), count);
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

tiles_t cut_tiles(const problem_t *problem, uint64_t length, uint64_t first)
{
    return (tiles_t){divide_up(first + problem->n, length), length, first};
}

// Whether some segment may lie in several tiles.
static bool are_crossed(const problem_t *problem, tiles_t tiles)
{
    uint64_t length = max_u64(1, segment_length(problem));
    return tiles.count > 1 && (is_ragged(&problem->layout) || tiles.length % length || tiles.first % length);
}

// Of samples of the offsets. A reduction of `flags` holds its tile in registers meanwhile, and has too few
// for two.
static unsigned most_rounds(const job_t *job)
{
    return job->design->family == FLAGS && job->served.sample.problem.primitive == REDUCE ? 1 : 2;
}

void define_bounds(const job_t *job)
{
    const problem_t *problem = &job->served.sample.problem;
    define(job->plan, "REVERSE", problem->reverse);
    define(job->plan, "RAGGED", has_offsets(problem));
    define(job->plan, "KEYED", has_keys(problem));
    define(job->plan, "INDEX_BYTES", index_type(&problem->layout)->bytes);
    define(job->plan, "MOST_ROUNDS", most_rounds(job));
    define(job->plan, "USES_INDEX", uses_index(problem));
    define(job->plan, "PITCHED", problem->layout.pitch > 0);
}

void set_segmented_kernel(job_t *job, const char *file, unsigned workers, unsigned items)
{
    set_kernel(job, file, workers, items);
    define_packs(job);
    define_bounds(job);
    define(job->plan, "SEGMENTED", !is_flat(&job->served.sample.problem) || job->design->family != CHUNKS);
}

// A group that samples the offsets itself has more segments to look through, by up to two of its partitions.
// That costs less than a launch while they are short beside the tile, or the tiles are few. A second round of
// samples makes every tile wait longer, which a reduction feels sooner than a scan.
static unsigned count_rounds(const job_t *job, const problem_t *problem, uint64_t tiles)
{
    enum { FEW_TILES = 8 }; // for each compute unit
    uint64_t workers = wg_size(job->plan), each = count_slabs(&problem->layout) / workers;
    uint64_t few = FEW_TILES * (uint64_t)job->device->compute_units;
    if (each < (tiles <= few ? 2 * workers : workers / 4))
        return 1;
    // A scan may have twice the tiles or twice the segments, but not both.
    uint64_t sparse = workers * workers;
    bool repays = problem->primitive == REDUCE
                      ? tiles <= few && each < sparse
                      : (tiles <= 2 * few && each < sparse) || (tiles <= few && each < 2 * sparse);
    return repays && most_rounds(job) > 1 ? 2 : 0;
}

partitions_t find_partitions(const job_t *job, const problem_t *problem, tiles_t tiles, uint64_t room,
                             argument_t runs)
{
    enum { PARTITIONS_PER_TILE = 4, RANGE_BYTES = 16 }; // as in the kernels
    plan_t *plan = job->plan;
    uint64_t workers = wg_size(plan);
    partitions_t partitions = {has_offsets(problem) ? reserve_scratch(plan, room * RANGE_BYTES) : OUTPUT,
                               NUMBER(count_rounds(job, problem, tiles.count))};
    if (has_offsets(problem) && partitions.rounds.value == 0) {
        launch_on_segments(job, problem, "partition", divide_up(PARTITIONS_PER_TILE * tiles.count, workers),
                           runs);
        APPEND_ARGUMENTS(plan, partitions.ranges, partitions.rounds, NUMBER(tiles.first), NUMBER(tiles.count),
                         NUMBER(tiles.length));
    }
    return partitions;
}

void let_overlap(const job_t *job)
{
    plan_t *plan = job->plan;
    plan->steps[plan->step_count - 1].overlaps =
        plan->step_count > 1 && job->device->dialect == DIALECT_CUDA && job->device->ptx_level >= 90;
}

uint64_t block_scan_depth(const job_t *job)
{
    return min_u64(wg_size(job->plan), RAKE) + divide_up(wg_size(job->plan), RAKE) + 1;
}

argument_t reserve_records(const job_t *job, tiles_t tiles)
{
    enum { OPENING_BYTES = 16 }; // as in kernels/segmented/fix_up.cl
    return reserve_scratch(job->plan, tiles.count * (OPENING_BYTES + 2 * bytes_per_total(job->plan)));
}

void launch_fix_up(const job_t *job, const problem_t *problem, tiles_t tiles, argument_t records)
{
    enum { BATCH = 16 };
    plan_t *plan = job->plan;
    if (!are_crossed(problem, tiles))
        return;
    plan->traffic_bytes += 2 * records.bytes;
    if (problem->op != ops[OP_SUM]) // which is compensated
        plan->depth += tiles.count / wg_size(plan) / BATCH;
    plan->depth += BATCH + 2 * block_scan_depth(job);
    LAUNCH(plan, "fix_up", divide_up(tiles.count, wg_size(plan)), OUTPUT, records, NUMBER(tiles.count));
    let_overlap(job);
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
