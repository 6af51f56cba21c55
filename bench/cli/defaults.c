// Completes the grid: the presets and the sizes.
#include "cli.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *values[AXIS_COUNT]; // as the option takes them; NULL: as in `common`
    uint64_t max_cpu_size;
    const char *layouts[4]; // as add_preset_layouts takes them
} defaults_t;

static const char *const axis_options[AXIS_COUNT] = {"primitive", "algorithm", "type",  "op",
                                                     "size",      "wg",        "items", "banks",
                                                     "sub-group", "offset",    "cache", "out-type"};

static const defaults_t common = {{"all", "all", "u32,f32", "sum", NULL, "256", "4", "32", "0", "0", "cold"},
                                  .max_cpu_size = 0};

static const defaults_t for_one_case = {{"scan-inclusive", "tuned", "u32", [AXIS_SIZE] = "2^20"},
                                        .max_cpu_size = UINT64_MAX};

static const defaults_t for_profile = {{"scan-inclusive", "tuned", "u32", [AXIS_SIZE] = "2^24"},
                                       .max_cpu_size = UINT64_MAX};

#define BASIC_TYPES "u8,u16,i32,u32,i64,u64,f32,f64"
#define BASIC_OPS "sum,min,max,affine,product"

// Of a sweep, a check and tune alike. The operators are named, so that later releases draw the same survey.
static const defaults_t for_survey = {{"all", "tuned,cub,boost-compute", "all",
                                       "sum,min,max,affine,product,argmin,argmax,logaddexp,recurrence",
                                       "2^14,2^27"},
                                      .max_cpu_size = 1 << 22};
static const defaults_t for_workloads = {{[AXIS_ALGORITHM] = "tuned,cub,boost-compute"},
                                         .max_cpu_size = 1 << 25};

static const defaults_t for_sweep[] = {
    [PRESET_DEFAULT] =
        {{"reduce,scan-inclusive", [AXIS_SIZE] = "2^10,2^12,2^14,2^16,2^18,2^20,2^22,2^24,2^26",
          [AXIS_WG] = "64,256,512"},
         .max_cpu_size = 1 << 22},
    [PRESET_QUICK] = {{"reduce,scan-inclusive", [AXIS_TYPE] = "u32", [AXIS_SIZE] = "2^12,2^16,2^20,2^24"},
                      .max_cpu_size = 1 << 20},
    [PRESET_FULL] = {{[AXIS_TYPE] = BASIC_TYPES,
                      [AXIS_OP] = BASIC_OPS,
                      [AXIS_SIZE] = "2^8..2^28",
                      [AXIS_WG] = "64,256,1024",
                      [AXIS_ITEMS] = "1,4,8"},
                     .max_cpu_size = 1 << 24},
    [PRESET_OPERATORS] = {{"all", "tuned,cub", "u8,f16,bf16,f32", "sum,argmax,logaddexp,recurrence",
                           "2^20,2^26"},
                          .max_cpu_size = 1 << 20},
    [PRESET_SHAPES] = {{"reduce,scan-inclusive", "tuned,cub", [AXIS_SIZE] = "2^22,2^26"},
                       1 << 22,
                       {"2^25x2 22369621x3 2^24x4 2^22x16 671088x100 67108x1000 2^16x1024 2^14x4096 "
                        "1335x50257 64x2^20 4x2^24",
                        "8x4096x2048@1 64x1024x1024@1 8192x8192@0 65536x1024@0 2^20x64@0 2^24x3@0",
                        "2^21x2 2^18x16 2^16x64 4096x1024 16x131072 4x2^20 8x256x2048@1 2^16x64@0",
                        "1..16 1..256 1..8192 power-law half-empty"}},
};

// A tuning serves every type of its width. Floats stand for the wide ones, since they need more registers.
static const defaults_t for_tune = {{[AXIS_TYPE] = "u8,u16,f32,f64", [AXIS_SIZE] = "2^8..2^28"},
                                    .max_cpu_size = 1 << 26};

#define AWKWARD_SIZES "0,1,3,5,191,192,193,1023,1024,1025,4099,2^16+1,2^20+1,2^22+3"

static const defaults_t for_check[] = {
    [PRESET_DEFAULT] = {{[AXIS_SIZE] = AWKWARD_SIZES, [AXIS_WG] = "48,256"}, .max_cpu_size = (1 << 20) + 1},
    [PRESET_OPERATORS] = {{"all", "tuned", "i8,i16,f16,bf16,f32",
                           "sum,min,argmin,argmax,logaddexp,recurrence", "0,1,1025,2^16+1"},
                          .max_cpu_size = UINT64_MAX},
    [PRESET_SHAPES] = {{[AXIS_SIZE] = "0,1,1025,2^16+1", [AXIS_WG] = "48"},
                       UINT64_MAX,
                       {"0x5 5x0 1025x1 1001x3 67x100 3x20001 1001x3@0 5x37x130@1",
                        "7 0..16 1..8192 power-law half-empty lopsided"}},
    [PRESET_QUICK] = {{[AXIS_TYPE] = "u32", [AXIS_SIZE] = "0,1,1025,2^16+1"}, .max_cpu_size = UINT64_MAX},
    [PRESET_FULL] = {{[AXIS_TYPE] = BASIC_TYPES,
                      [AXIS_OP] = BASIC_OPS,
                      [AXIS_SIZE] = AWKWARD_SIZES,
                      [AXIS_WG] = "48,256,32x8",
                      [AXIS_ITEMS] = "1,4"},
                     .max_cpu_size = (1 << 20) + 1},
};

static status_t apply_default(options_t *options, axis_id_t axis, const char *values, fault_t *fault)
{
    char copy[200], *rest = copy;
    copy_text(copy, sizeof copy, values);
    if (axis != AXIS_SIZE)
        return apply_option(options, axis_options[axis], copy, fault);
    for (char *item; (item = strsep(&rest, ","));)
        TRY(parse_sizes(item, options->steps, &options->grid.axes[axis], fault));
    return STATUS_OK;
}

static status_t read_tuning(const char *chosen_path, tuning_table_t *table, fault_t *fault)
{
    if (!chosen_path)
        return tuning_read_usual(table, fault);
    if (strcmp(chosen_path, "none") == 0)
        return STATUS_OK;
    TRY(tuning_read_shipped(table, fault));
    return tuning_read(table, chosen_path, fault);
}

// With a kernel of the user's, the others are there only to be measured against.
static const char *default_algorithms(const options_t *options, const char *usual)
{
    if (options->grid.kernel_count == 0)
        return usual;
    if (options->other_algorithms.count > 0)
        return NULL;
    return options->command == SWEEP     ? "tuned,cub,boost-compute"
           : options->command == PROFILE ? "tuned"
                                         : NULL;
}

static const defaults_t *defaults_for(const options_t *options, bool one_case)
{
    if (options->command == PROFILE || one_case)
        return options->command == PROFILE ? &for_profile : &for_one_case;
    if (options->preset >= PRESET_SURVEY)
        return options->preset == PRESET_SURVEY ? &for_survey : &for_workloads;
    if (options->command == TUNE)
        return &for_tune;
    return options->command == SWEEP ? &for_sweep[options->preset] : &for_check[options->preset];
}

// A draw is open to all that the user and a preset have left alone.
static const char *default_values(const options_t *options, const defaults_t *defaults, axis_id_t axis)
{
    const char *values = defaults->values[axis] ? defaults->values[axis] : common.values[axis];
    bool is_of_task = axis == AXIS_PRIMITIVE || axis == AXIS_TYPE || axis == AXIS_OP;
    if (is_of_task && options->preset == PRESET_DEFAULT && draws_problems(options))
        return "all";
    if (is_of_task && lists_problems(options) && options->preset == PRESET_SURVEY)
        return common.values[axis];
    if (axis == AXIS_SIZE && options->prints_trace)
        return "16";
    return axis == AXIS_ALGORITHM ? default_algorithms(options, values) : values;
}

// Kernels that take segments cannot run on the flat arrays of the usual grid.
static bool needs_segments(const grid_t *grid)
{
    bool are_needed = grid->kernel_count > 0 && grid->layout_count == 0 && !grid->is_listed &&
                      !(grid->has_edge_cases && grid->axes[AXIS_ALGORITHM].count == 0);
    for (size_t i = 0; i < grid->kernel_count; i++)
        are_needed &= grid->kernels[i].header.segments == SAID_YES;
    return are_needed;
}

static status_t apply_defaults(options_t *options, bool one_case, fault_t *fault)
{
    grid_t *grid = &options->grid;
    const defaults_t *defaults = defaults_for(options, one_case);
    bool narrow = one_case || options->command == PROFILE;
    for (axis_id_t axis = 0; axis < AXIS_COUNT; axis++) {
        const char *values = default_values(options, defaults, axis);
        if (!grid->chosen[axis] && values)
            TRY(apply_default(options, axis, values, fault));
    }
    for (size_t i = 0; i < algorithm_count; i++)
        if (options->python_peers >> i & 1)
            axis_add(&grid->axes[AXIS_ALGORITHM], i);
    grid->max_cpu_size = options->cases_path ? UINT64_MAX : defaults->max_cpu_size;
    grid->is_listed = lists_problems(options) || draws_problems(options);
    grid->has_edge_cases = grid->kernel_count > 0 && options->command == CHECK && !one_case &&
                           !options->settings.bare && !lists_problems(options) &&
                           options->preset != PRESET_SURVEY;
    bool are_needed = needs_segments(grid);
    for (size_t i = 0; are_needed && i < grid->kernel_count; i++)
        TRY(add_segments(grid, "1..256", usual_form(&grid->kernels[i].header), fault));
    grid->layouts_chosen = grid->layout_count > 0;
    for (size_t i = 0;
         i < COUNT_OF(defaults->layouts) && defaults->layouts[i] && !grid->layouts_chosen && !grid->is_listed;
         i++)
        TRY(add_preset_layouts(grid, defaults->layouts[i], fault));
    grid->widens_sums = options->preset == PRESET_OPERATORS && !grid->chosen[AXIS_OUT_TYPE];
    grid->swaps_shapes =
        defaults == &for_sweep[PRESET_DEFAULT] && !grid->chosen[AXIS_WG] && !grid->chosen[AXIS_ITEMS];
    grid->has_all_edge_cases = options->preset == PRESET_FULL;
    if (grid->kernel_count > 0)
        fit_grid_to_kernels(grid, narrow);
    // An algorithm with no scan still makes a case.
    const axis_t *named = &grid->axes[AXIS_ALGORITHM];
    if (narrow && !grid->chosen[AXIS_PRIMITIVE] && grid->kernel_count == 0) {
        size_t with_scan = 0;
        for (size_t i = 0; i < named->count; i++)
            with_scan += algorithms[named->values[i]].scan != NULL;
        if (with_scan == 0)
            grid->axes[AXIS_PRIMITIVE].count = 0;
        if (with_scan < named->count)
            axis_add(&grid->axes[AXIS_PRIMITIVE], REDUCE);
    }
    return STATUS_OK;
}

status_t complete_grid(options_t *options, bool one_case, fault_t *fault)
{
    enum { MAX_CASES_A_BATCH = 100000 };
    grid_t *grid = &options->grid;
    TRY(find_python_peers(options, fault));
    for (size_t i = 0; i < options->sizes.count; i++)
        if (parse_sizes(options->sizes.words[i], options->steps, &grid->axes[AXIS_SIZE], fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "--size: %s", fault->message);
    for (axis_id_t axis = 0; axis < AXIS_COUNT; axis++)
        grid->chosen[axis] = grid->axes[axis].count > 0;

    grid->chose_out_offset = options->out_offset != NO_COUNT;
    grid->out_offset = grid->chose_out_offset ? options->out_offset : 0;

    TRY(check_draw_options(options, one_case, fault));
    TRY(read_inputs(options, fault));
    TRY(read_layouts(options, fault));
    TRY(apply_defaults(options, one_case, fault));
    TRY(widen_outputs(grid, fault));
    TRY(complete_draw(options, one_case, fault));
    TRY(complete_operators(options, fault));
    if (file_of(&grid->gates) && grid->is_listed)
        return FAIL(fault, STATUS_USAGE,
                    "--gates: a file sets the size, and cannot go with a draw or a file of cases");
    if (file_of(&grid->gates))
        grid->draw.count = 0;
    // A sweep has all the baselines, unless the user has named the ones to have.
    grid->with_baselines = options->command == SWEEP;
    for (size_t i = 0; i < grid->axes[AXIS_ALGORITHM].count; i++)
        grid->with_baselines &= !(algorithms[grid->axes[AXIS_ALGORITHM].values[i]].traits & IS_BASELINE);
    grid->params_count = max_u64(1, grid->params_count);
    if (grid_max_cases(grid) > MAX_CASES_A_BATCH)
        return FAIL(fault, STATUS_USAGE,
                    "--wg, --items, --banks and --sub-group make %" PRIu64
                    " cases at each size; the limit is %d",
                    grid_max_cases(grid), MAX_CASES_A_BATCH);
    return options->command == TUNE ? STATUS_OK : read_tuning(options->tuning_path, &grid->tuning, fault);
}
