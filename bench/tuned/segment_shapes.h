// The choices that `tuned` makes for rows, columns, ragged segments and reversed arrays.
#ifndef SCANBENCH_SEGMENT_SHAPES_H
#define SCANBENCH_SEGMENT_SHAPES_H

#include "job.h"

enum { FEW_COLUMNS = 64 }; // below this, a tile has whole lines
enum { MOST_WALKED = 64 }; // elements a work-item, as ends_t in kernels/lib/walk.cl

static inline bool has_columns(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_AXIS && problem->layout.inner > 1;
}

// The arrays that are read element by element: the input, and any gates.
unsigned count_inputs(const problem_t *problem);
// Elements in a pack of kernels/segments/tuned_tiles.cl, where a pack may have to hold outputs too.
unsigned staged_pack_length(const problem_t *problem);
// The columns that a work-group or a core takes side by side.
unsigned panel_width(const problem_t *problem, const tuning_t *tuning);
// As STAGED in kernels/segments/tuned_columns.cl.
bool stages_columns(const problem_t *problem, const tuning_t *tuning);
// As stage_t in the kernels for GPUs.
uint64_t stage_bytes(const problem_t *problem, const tuning_t *tuning);

// Sets the knobs of the tuning's design.
void shape_segments(const case_t *c, const device_facts_t *device, tuning_t *tuning);

#endif
