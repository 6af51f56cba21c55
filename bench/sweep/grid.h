// The grid of cases that a run covers, in batches that share one input.
#ifndef SCANBENCH_GRID_H
#define SCANBENCH_GRID_H

#include "algorithms/catalogue.h"
#include "measure/batch.h"
#include "tuned/tuning.h"
#include "user/user_kernel.h"
#include "user/user_operator.h"

// Distinct numbers, in the order given. They are table indices on the axes that have names.
typedef struct {
    uint64_t *values;
    size_t count, capacity;
} axis_t;

void axis_add(axis_t *axis, uint64_t value);
bool axis_has(const axis_t *axis, uint64_t value);

static inline uint64_t shape_to_number(shape_t shape)
{
    return (uint64_t)shape.y << 32 | shape.x;
}

typedef enum {
    AXIS_PRIMITIVE,
    AXIS_ALGORITHM,
    AXIS_TYPE,
    AXIS_OP,
    AXIS_SIZE,
    AXIS_WG,
    AXIS_ITEMS,
    AXIS_BANKS,
    AXIS_SUB_GROUP,
    AXIS_OFFSET,
    AXIS_CACHE,
    AXIS_OUT_TYPE, // with no values, each operator has its usual output
    AXIS_COUNT
} axis_id_t;

// A combination of axes is a number, with a digit for each. This takes the lowest digit off.
uint64_t take_digit(const axis_t *axis, uint64_t *combination);

// Zero-initialise it.
typedef struct {
    batch_t *batches;
    size_t count, capacity;
    text_map_t problems; // of the first `known` batches, and those that have been asked about
    size_t known;
} batch_list_t;

void add_batch(batch_list_t *list, const batch_t *batch);

typedef struct {
    uint64_t count, seed;
    uint64_t count_on_cpu; // 0: the same
    bounds_t *sizes;       // of n
    size_t size_count;
    bool seeks_faults; // its dimensions lean to the edges where kernels break
    bool is_survey;
    bool goes_past_2_31; // with a user's code, on a GPU
} draw_t;

#define MAX_OFFSET (UINT64_C(1) << 40)
enum { MAX_INPUTS = 16, MAX_PARAMS = 64, MAX_KERNELS = 16, MAX_LAYOUTS = 512 };

typedef struct {
    layout_spec_t spec;
    const input_t *only_for; // the file whose own shape it is; else NULL
} grid_layout_t;

typedef struct {
    axis_t axes[AXIS_COUNT];
    // Combinations that make no sense are left out, unless the user asked for them: then they are skipped.
    bool chosen[AXIS_COUNT];
    uint64_t max_cpu_size; // larger sizes are left out on a CPU, unless chosen
    input_t inputs[MAX_INPUTS];
    size_t input_count;
    // For a file whose results would not fit its own type; else NULL.
    const type_t *wider_outputs[MAX_INPUTS][OP_COUNT];
    input_t gates;
    const char *params[MAX_PARAMS]; // NULL is `tuned` with its own choices
    size_t params_count;
    tuning_table_t tuning;
    user_kernel_t kernels[MAX_KERNELS];
    size_t kernel_count;
    user_operator_t *operators;
    size_t operator_count;
    grid_layout_t layouts[MAX_LAYOUTS]; // with none, arrays are flat
    size_t layout_count;
    bool layouts_chosen;
    axis_t index_types; // of --index-type
    draw_t draw;
    batch_list_t listed; // the problems of a file, with only the specs of their layouts
    bool is_listed;      // those or the drawn ones are all, in place of each combination of the axes
    uint64_t out_offset;
    bool chose_out_offset;
    bool reverse, in_place, with_baselines;
    bool swaps_shapes;       // each step of the ladder has its own best shape among the usual ones
    bool widens_sums;        // narrow types are also summed into 32 bits
    bool has_edge_cases;     // the kernels get sizes and shapes of their own, picked to show faults
    bool has_all_edge_cases; // and every combination of those, where a few would cover each
    const user_kernel_t *briefly_checked; // if not NULL, only this kernel gets them, and only a few
    unsigned shard, shards; // only part number `shard`, from 1, of so many; 0 for the whole grid
    const volatile sig_atomic_t *interrupted; // may be NULL
} grid_t;

void grid_free(grid_t *grid);
// An input that lasts as long as the program runs.
const input_t *generated_input(size_t generator);
// Adds the file to the input's, as this type, or as its own if that is NULL.
status_t read_file_as(input_t *input, const type_t *type, fault_t *note, fault_t *fault);
// Whether any input is to be had in this type, for this operator.
bool grid_has_type(const grid_t *grid, const op_t *op, const type_t *type);

// Whether the header has the problem's primitive, operator and types.
bool header_lists(const kernel_header_t *header, const problem_t *problem);
// For a CPU, at the sizes of a preset.
bool is_too_large(const grid_t *grid, const device_facts_t *device, uint64_t n);
// A preset's file has such problems. They get rows that say so, where a size is just left out.
static inline bool is_spared(const grid_t *grid, const device_facts_t *device, const batch_t *batch)
{
    return grid->listed.count > 0 && is_too_large(grid, device, batch->problem.n);
}

// Both return arrays to free(). Batches go size by size. In a batch, baselines and references come first,
// and each way for a baseline's row is a case.
batch_t *grid_batches(const grid_t *grid, const device_facts_t *device, size_t *count);
case_t *grid_cases(const grid_t *grid, const batch_t *batch, const device_facts_t *device, size_t *count);
// No batch has more cases.
uint64_t grid_max_cases(const grid_t *grid);

#endif
