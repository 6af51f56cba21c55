// What the designs for rows, columns, ragged segments and reversed arrays share.
#ifndef SCANBENCH_SEGMENTS_H
#define SCANBENCH_SEGMENTS_H

#include "parts.h"

enum { MOST_WALKED = 64 };     // elements a work-item, which has a tail flag for each
enum { RUN_BLOCK = 4096 };     // as in kernels/segmented/bounds_by_keys.cl
enum { PARTITION_BYTES = 40 }; // as partition_t in the kernels

static inline bool has_offsets(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_OFFSETS;
}

// In kernels/matrix/line_tails.cl, which has room for half as many lines as a tile has elements.
static inline bool has_line_tails(const problem_t *problem)
{
    return has_offsets(problem) && has_columns(problem) && problem->primitive != REDUCE;
}

static inline uint64_t count_lines(const problem_t *problem)
{
    return problem->n / count_columns(&problem->layout);
}

// Of every segment, or for ragged ones the most that it can be.
static inline uint64_t segment_length(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_AXIS ? problem->layout.length : count_lines(problem);
}

// For DIRECT_LOADS in the kernels.
static inline bool has_direct_loads(const device_facts_t *device)
{
    return device->dialect == DIALECT_CUDA && device->ptx_level >= 80;
}

// As pair_t in the kernels.
uint64_t pair_bytes(const problem_t *problem);
// The local memory of the launches that find the runs of keys; 0 for other problems.
uint64_t find_runs_bytes(const problem_t *problem, uint64_t workers);

// Equal tiles, one after another.
typedef struct {
    uint64_t count, length;
    uint64_t first; // the place of the array's first element
} tiles_t;

tiles_t cut_tiles(const problem_t *problem, uint64_t length, uint64_t first);

// For kernels/segmented/bounds.cl.
void define_bounds(const job_t *job);
// For a kernel that walks along tiles of packs.
void set_segmented_kernel(job_t *job, const char *file, unsigned workers, unsigned items);

// The arguments for PARTITIONS_PARAMETERS.
typedef struct {
    argument_t ranges, rounds;
} partitions_t;

// For many offsets, adds the launch that finds each tile's segments, with room for so many tiles.
partitions_t find_partitions(const job_t *job, const problem_t *problem, tiles_t tiles, uint64_t room,
                             argument_t runs);
// For keys, adds the launches that find their runs, and returns the directory that those leave. The array's
// first element is at place `first`.
argument_t find_runs(const job_t *job, const problem_t *problem, uint64_t first);
// Adds a launch whose arguments start with the inputs, the output and BOUNDS_PARAMETERS.
void launch_on_segments(const job_t *job, const problem_t *problem, const char *kernel, uint64_t groups,
                        argument_t runs);
// The latest launch may start before any of the plan's that it follows has ended, and waits for that itself.
void let_overlap(const job_t *job);
uint64_t block_scan_depth(const job_t *job);
// A reduction's tiles record what they have of the segments that cross them, and a last launch completes
// those.
argument_t reserve_records(const job_t *job, tiles_t tiles);
void launch_fix_up(const job_t *job, const problem_t *problem, tiles_t tiles, argument_t records);
// Follows a scan's launch. In place and with no fence, that launch is first made of another kernel.
void post_totals_first(const job_t *job, const case_t *c);

#endif
