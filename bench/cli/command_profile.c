// profile: a sweep verifies and times the cases, and then each is looked into.
#include "cli.h"

#include "base/base.h"
#include <stdlib.h>
#include <unistd.h>

enum { MAX_PROFILES = 256 };

typedef struct {
    options_t *options;
    device_list_t devices;
    table_t table;
    case_profile_t *profiles;
    size_t row_numbers[MAX_PROFILES];
    size_t count, capacity;
    findings_t findings;
} profiling_t;

static void on_success(void *context, const replay_t *replay, size_t row_number)
{
    profiling_t *run = context;
    if (replay->c.algorithm->traits & IS_BASELINE)
        return;
    run->profiles = grow(run->profiles, run->count, &run->capacity, sizeof(case_profile_t));
    run->row_numbers[run->count] = row_number;
    run->profiles[run->count++] =
        (case_profile_t){*replay, .cache = (cache_mode_t)run->options->grid.axes[AXIS_CACHE].values[0]};
}

static void on_failure(void *context, const failure_t *failure)
{
    findings_add(&((profiling_t *)context)->findings, failure);
}

static const row_t *find_baseline(const table_t *table, const row_t *of, const char *name)
{
    for (const row_t *row = table->rows; row < table->rows + table->count; row++)
        if (row_has_time(row) && strcmp(row->algorithm, name) == 0 && row->n == of->n &&
            strcmp(row->type, of->type) == 0 && strcmp(row->device_id, of->device_id) == 0 &&
            strcmp(row->backend, of->backend) == 0)
            return row;
    return NULL;
}

static void note_lack(profiling_t *run, const char *what, const fault_t *why)
{
    fault_t note;
    fault_describe(&note, "no %s: %s", what, why->message);
    if (why->message[0])
        findings_add_unchecked(&run->findings, note.message);
}

static status_t look_into(profiling_t *run, case_profile_t *profile, const row_t *row, fault_t *fault)
{
    const options_t *options = run->options;
    profile->row = row;
    profile->floor = find_baseline(&run->table, row, "empty");
    TRY(measure_profile(profile, &options->settings, &options->profile, fault));
    TRY(simulate_profile(profile, &options->settings, &options->profile, fault));
    note_lack(run, "hardware counters", &profile->why_no_counters);
    note_lack(run, "simulation", &profile->why_no_simulation);
    return STATUS_OK;
}

// A profile's rows have no columns for these.
static status_t check_options(const options_t *options, fault_t *fault)
{
    const grid_t *grid = &options->grid;
    if (grid->axes[AXIS_CACHE].count > 1 || grid->axes[AXIS_OFFSET].count > 1 || grid->input_count > 1)
        return FAIL(fault, STATUS_USAGE, "profile takes one value for each of --cache, --offset and --input");
    if (options->metrics.count > MAX_COUNTERS - USUAL_COUNTERS)
        return FAIL(fault, STATUS_USAGE, "--metric: the limit is %d", MAX_COUNTERS - USUAL_COUNTERS);
    if (is_stdout(options->trace_path) ||
        (options->trace_path && options->output && strcmp(options->trace_path, options->output) == 0))
        return FAIL(fault, STATUS_USAGE, "--trace needs a file of its own");
    const char *paths[] = {options->output, options->trace_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !is_stdout(paths[i]) && !options->force && access(paths[i], F_OK) == 0)
            return FAIL(fault, STATUS_USAGE, "%s exists; --force replaces it", paths[i]);
    return STATUS_OK;
}

static status_t prepare(profiling_t *run, fault_t *fault)
{
    options_t *options = run->options;
    grid_t *grid = &options->grid;
    TRY(complete_grid(options, false, fault));
    TRY(check_options(options, fault));
    TRY(find_devices(options, &run->devices, fault));
    if (options->devices.count == 0 && grid->kernel_count == 0)
        run->devices.count = 1;
    replay_t first;
    size_t cases = count_cases(grid, &run->devices, NULL, &first);
    if (cases > MAX_PROFILES)
        return FAIL(fault, STATUS_USAGE, "these options make %zu cases, and profile takes at most %d", cases,
                    MAX_PROFILES);
    static const char *const baselines[] = {"copy", "read", "empty"};
    for (size_t i = 0; i < COUNT_OF(baselines); i++)
        axis_add(&grid->axes[AXIS_ALGORITHM], (uint64_t)(find_algorithm(baselines[i]) - algorithms));
    options->profile.metrics = options->metrics.words;
    options->profile.metric_count = options->metrics.count;
    options->profile.banks = (unsigned)grid->axes[AXIS_BANKS].values[0];
    options->settings.interrupted = catch_interrupts();
    return STATUS_OK;
}

static status_t write_as(void (*write)(const profile_set_t *, text_t *), const profiling_t *run,
                         const char *path, fault_t *fault)
{
    text_t text = {0};
    write(&(profile_set_t){run->profiles, run->count, &run->options->profile}, &text);
    status_t status =
        is_stdout(path) ? print_text(&text, fault) : save_text(path, &text, run->options->force, fault);
    text_free(&text);
    return status;
}

static status_t write_outputs(const profiling_t *run, fault_t *fault)
{
    const options_t *options = run->options;
    bool csv_on_stdout = options->format == FORMAT_CSV || is_stdout(options->output);
    TRY(write_as(csv_on_stdout ? write_profile_csv : write_profile_table, run, "-", fault));
    if (options->output && !is_stdout(options->output))
        TRY(write_as(write_profile_csv, run, options->output, fault));
    return options->trace_path ? write_as(write_profile_trace, run, options->trace_path, fault) : STATUS_OK;
}

static status_t execute(profiling_t *run, fault_t *fault)
{
    options_t *options = run->options;
    TRY(prepare(run, fault));
    sweep_t sweep = {&options->grid,
                     run->devices.devices,
                     run->devices.count,
                     options->settings,
                     {run, .failure = on_failure, .success = on_success}};
    TRY(run_sweep(&sweep, &run->table, fault));
    for (size_t i = 0; i < run->count; i++)
        TRY(look_into(run, &run->profiles[i], &run->table.rows[run->row_numbers[i]], fault));
    if (run->count > 0)
        TRY(write_outputs(run, fault));

    text_t remarks = {0};
    for (size_t i = 0; i < run->table.count && remarks.length == 0; i++)
        if (!row_has_time(&run->table.rows[i]))
            summarise_outcomes(&run->table, &remarks);
    status_t status = explain_findings(&run->findings, options, &sweep, &run->table, &remarks, fault);
    fputs(text_chars(&remarks), stderr);
    text_free(&remarks);
    TRY(status);
    TRY(judge_run(&run->table, fault));
    return run->count > 0 ? STATUS_OK
                          : FAIL(fault, STATUS_USAGE, "a baseline has no profile; name an algorithm");
}

status_t command_profile(options_t *options, fault_t *fault)
{
    profiling_t *run = allocate_zeroed(1, sizeof *run);
    run->options = options;
    status_t status = execute(run, fault);
    findings_free(&run->findings);
    table_free(&run->table);
    free(run->profiles);
    free(run);
    return status;
}
