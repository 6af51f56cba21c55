// What the designs for rows, columns, ragged segments and reversed arrays share.
#ifndef SCANBENCH_SEGMENTS_H
#define SCANBENCH_SEGMENTS_H

#include "parts.h"

enum { MOST_WALKED = 64 }; // elements a work-item, which has a tail flag for each
#define TILE_BYTES (32 * KIB)

static inline bool has_offsets(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_OFFSETS;
}

static inline bool has_keys(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_KEYS;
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

// Whether each compute unit gets many tiles of the largest size, one after another.
static inline bool is_long(const case_t *c, const device_facts_t *device)
{
    return input_bytes(c) > 4 * TILE_BYTES * device->compute_units;
}

// Elements in a pack that lies in local memory, where it may have to hold outputs too.
unsigned staged_pack_length(const problem_t *problem);
// The local memory of a segmented scan across a work-group, with `width` columns side by side.
uint64_t block_scan_bytes(const problem_t *problem, uint64_t workers, uint64_t width);

// The local memory of the launches that find the runs of keys; 0 for other problems.
uint64_t find_runs_bytes(const problem_t *problem, uint64_t workers);

// How the segments are cut into tiles: `count` one after another, for each of `columns`.
typedef struct {
    uint64_t count, columns;
    bool are_crossed; // by some segment
} tiles_t;

// `before` is the places in the first tile that precede the array.
tiles_t cut_tiles(const problem_t *problem, uint64_t tile_length, uint64_t before);

// The job has its width.
void set_segmented_kernel(job_t *job, const char *file, unsigned workers, unsigned items);
// From the sample's tiles, and whether any problem of the class has more than one.
void define_crossing(job_t *job, tiles_t sample, bool may_have_several);
// Whether a tile of this many lines is too short for some problem of a class that is not exact.
bool outgrows(const job_t *job, uint64_t tile_length);

// The work-items of a group that go along one column.
static inline unsigned count_bands(const job_t *job)
{
    return job->plan->choices.wg.x / job->width;
}

static inline uint64_t count_groups(const job_t *job, tiles_t tiles)
{
    return tiles.count * divide_up(tiles.columns, job->width);
}

uint64_t block_scan_depth(const job_t *job);
// For keys, adds the launches that find their runs, and returns the directory that those leave. The array's
// first element is at place `first`.
argument_t find_runs(const job_t *job, const problem_t *problem, uint64_t first);
// Adds a launch whose arguments start with the inputs, the output and BOUNDS_PARAMETERS.
void launch_on_segments(const job_t *job, const problem_t *problem, const char *kernel, uint64_t groups,
                        argument_t runs);
// The latest launch may start before the one that it follows has ended, and waits for that itself.
void let_overlap(const job_t *job);
// What a reduction's tiles leave for its fix-up, with room for at least `room` of them.
argument_t reserve_records(const job_t *job, tiles_t tiles, uint64_t room);
void launch_fix_up(const job_t *job, const case_t *c, tiles_t tiles, argument_t records);
argument_t reserve_look_back(const job_t *job, tiles_t tiles);
// Follows a scan's launch. In place and with no fence, that launch is first made of another kernel.
void post_totals_first(const job_t *job, const case_t *c);

#endif
