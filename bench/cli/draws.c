// What --draw, --cases and the presets that use them do to a grid.
#include "cli.h"

#include "base/base.h"
#include <stdlib.h>

enum { IN_A_CHECK = 48, IN_A_CHECK_OF_LAYOUTS = 96, IN_A_SURVEY = 640, IN_A_CPUS_SURVEY = 120 };

bool lists_problems(const options_t *options)
{
    return options->cases_path || options->preset == PRESET_WORKLOADS;
}

bool draws_problems(const options_t *options)
{
    return options->draws == NO_COUNT ? options->preset == PRESET_SURVEY && !options->cases_path
                                      : options->draws > 0;
}

status_t check_draw_options(const options_t *options, bool one_case, fault_t *fault)
{
    bool lists = lists_problems(options), draws = draws_problems(options);
    const char *asker = options->cases_path ? "--cases" : lists ? "--preset workloads" : "a draw";
    if (options->command == TUNE && options->preset != PRESET_DEFAULT && options->preset < PRESET_SURVEY)
        return FAIL(fault, STATUS_USAGE, "--preset: tune takes default, survey or workloads");
    if (lists && draws)
        return FAIL(fault, STATUS_USAGE, "--draw cannot go with %s; give one of them", asker);
    if (options->grid.index_types.count && !draws && options->segments.count + options->keys.count == 0)
        return FAIL(fault, STATUS_USAGE, "--index-type needs --segments, --keys or a draw");
    if (!lists && !draws)
        return options->preset == PRESET_SURVEY
                   ? FAIL(fault, STATUS_USAGE, "--draw 0 leaves a survey no problem")
                   : STATUS_OK;
    if (lists &&
        options->shapes.count + options->segments.count + options->keys.count + options->array_axes.count > 0)
        return FAIL(fault, STATUS_USAGE,
                    "--shape, --axis, --segments and --keys cannot go with %s, whose rows have their own",
                    asker);
    if (one_case && draws)
        return FAIL(fault, STATUS_USAGE,
                    "--values and --print-trace need one case, and cannot go with a draw");
    for (size_t i = 0; i < options->inputs.count; i++)
        if (!find_generator(options->inputs.words[i]))
            return FAIL(fault, STATUS_USAGE,
                        "--input: '%.200s' is not a generator, which %s needs, since a file sets the size",
                        options->inputs.words[i], asker);
    return STATUS_OK;
}

// Each item of --size is a range to draw from. The usual sizes make one range.
static status_t set_bounds(const options_t *options, draw_t *draw, fault_t *fault)
{
    const axis_t *usual = &options->grid.axes[AXIS_SIZE];
    draw->size_count = max_u64(1, options->sizes.count);
    draw->sizes = allocate_zeroed(draw->size_count, sizeof *draw->sizes);
    *draw->sizes = (bounds_t){UINT64_MAX, 0};
    for (size_t i = 0; i < usual->count; i++)
        *draw->sizes = (bounds_t){min_u64(draw->sizes->least, usual->values[i]),
                                  max_u64(draw->sizes->most, usual->values[i])};
    if (draw->seeks_faults)
        *draw->sizes = (bounds_t){1 << 12, 1 << 19};
    for (size_t i = 0; i < options->sizes.count; i++)
        TRY(parse_size_range(options->sizes.words[i], &draw->sizes[i].least, &draw->sizes[i].most, fault));
    return STATUS_OK;
}

// A check adds a draw of its own unless the user has said which arrays to try.
static bool adds_a_draw(const options_t *options, bool one_case)
{
    const grid_t *grid = &options->grid;
    return options->command == CHECK && !one_case && !options->settings.bare && !grid->chosen[AXIS_SIZE] &&
           grid->layout_count + options->inputs.count == 0 &&
           (options->preset == PRESET_DEFAULT || options->preset == PRESET_FULL);
}

status_t complete_draw(options_t *options, bool one_case, fault_t *fault)
{
    grid_t *grid = &options->grid;
    draw_t *draw = &grid->draw;
    const char *past_2_31 = getenv("SCANBENCH_HUGE_CASES");
    *draw = (draw_t){.seed = options->settings.seed,
                     .is_survey = options->preset == PRESET_SURVEY && draws_problems(options),
                     .goes_past_2_31 = !past_2_31 || strcmp(past_2_31, "0") != 0};
    draw->seeks_faults = options->command == CHECK && !draw->is_survey;
    TRY(set_bounds(options, draw, fault));
    if (options->cases_path && read_cases(options, options->cases_path, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "--cases: %s", fault->message);
    if (lists_problems(options))
        return options->cases_path ? STATUS_OK : read_shipped_cases(options, "cases/workloads.csv", fault);
    if (options->draws != NO_COUNT) {
        draw->count = options->draws;
    } else if (draw->is_survey) {
        draw->count = IN_A_SURVEY;
        draw->count_on_cpu = IN_A_CPUS_SURVEY;
    } else if (adds_a_draw(options, one_case)) {
        draw->count = IN_A_CHECK;
        for (size_t i = 0; i < grid->kernel_count; i++)
            if (grid->kernels[i].header.shape == SAID_YES || grid->kernels[i].header.segments == SAID_YES)
                draw->count = IN_A_CHECK_OF_LAYOUTS;
    }
    return STATUS_OK;
}
