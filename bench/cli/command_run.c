// sweep and check.
#include "cli.h"

#include "base/base.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    options_t *options;
    device_list_t devices;
    table_t table;
    file_t sinks[2]; // the result file and standard output
    size_t sink_count;
    const char *path; // of the result file; NULL when there is none
    char default_path[64];
    bool stdout_is_taken;
    progress_t progress;
    findings_t findings;
    first_check_t first_checks[MAX_KERNELS];
    const sweep_t *sweep;
    replay_t only; // for --values and --print-trace
    draft_t values;
    int old_values; // the descriptor of what --values names; -1 if that does not exist
} run_t;

static void on_progress(void *context, double done, const device_facts_t *device, const batch_t *batch)
{
    progress_show(&((run_t *)context)->progress, done, device, batch);
}

static status_t on_rows(void *context, const row_t *rows, size_t count, fault_t *fault)
{
    run_t *run = context;
    if (run->stdout_is_taken)
        progress_hide(&run->progress);
    for (size_t i = 0; i < run->sink_count; i++)
        TRY(result_file_append(&run->sinks[i], rows, count, fault));
    return STATUS_OK;
}

static status_t on_rows_replaced(void *context, const table_t *table, fault_t *fault)
{
    return result_file_rewrite(&((run_t *)context)->sinks[0], table, fault);
}

static void on_failure(void *context, const failure_t *failure)
{
    run_t *run = context;
    const user_kernel_t *kernel = failure->replay.c.algorithm->user;
    if (kernel && run->first_checks[kernel - run->options->grid.kernels].status != STATUS_OK)
        return; // that check's own failure says more
    if (!run->options->settings.bare && (run->options->command == CHECK || kernel))
        findings_add(&run->findings, failure);
}

static status_t vet(void *context, const device_facts_t *device, outcome_t *outcome, fault_t *fault)
{
    run_t *run = context;
    return check_first(run->first_checks, run->sweep, device, outcome, &run->findings, fault);
}

static void on_unchecked(void *context, const char *what_and_why)
{
    findings_add_unchecked(&((run_t *)context)->findings, what_and_why);
}

static status_t open_sink(run_t *run, const char *path, open_mode_t mode, fault_t *fault)
{
    fault_t note = {""};
    TRY(result_file_open(&run->sinks[run->sink_count], path, mode, &run->table, &note, fault));
    run->sink_count++;
    tell(note.message);
    return STATUS_OK;
}

// A sweep's timings are kept even when the user names no file.
static const char *name_result_file(run_t *run)
{
    char stamp[32];
    struct tm utc;
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&now, &utc));
    snprintf(run->default_path, sizeof run->default_path, "scanbench-%s.csv", stamp);
    for (unsigned copy = 2; access(run->default_path, F_OK) == 0; copy++)
        snprintf(run->default_path, sizeof run->default_path, "scanbench-%s-%u.csv", stamp, copy);
    return run->default_path;
}

static status_t open_sinks(run_t *run, fault_t *fault)
{
    const options_t *options = run->options;
    bool csv_on_stdout = options->format == FORMAT_CSV || is_stdout(options->output);
    run->stdout_is_taken = csv_on_stdout || is_stdout(options->settings.values_path);
    run->path = is_stdout(options->output) ? NULL : options->output;
    if (!run->path && !csv_on_stdout && options->command == SWEEP)
        run->path = name_result_file(run);
    open_mode_t mode = options->force ? OPEN_REPLACE : OPEN_NEW;
    if (run->path)
        TRY(open_sink(run, run->path, options->resume ? OPEN_RESUME : mode, fault));
    return csv_on_stdout && !options->resume ? open_sink(run, "-", OPEN_NEW, fault) : STATUS_OK;
}

// A resumed run may replace rows, so it prints none until it has ended.
static status_t print_resumed_rows(run_t *run, fault_t *fault)
{
    TRY(open_sink(run, "-", OPEN_NEW, fault));
    return result_file_append(&run->sinks[run->sink_count - 1], run->table.rows, run->table.count, fault);
}

// A regular file is locked, and stays as it is while the worker writes a draft.
static status_t open_values(run_t *run, fault_t *fault)
{
    options_t *options = run->options;
    const char *path = options->settings.values_path;
    if (run->only.c.algorithm->traits & IGNORES_OP)
        return FAIL(fault, STATUS_USAGE, "--values: %s computes no result", run->only.c.algorithm->name);
    bool exists = is_stdout(path) || access(path, F_OK) == 0;
    if (exists)
        TRY(open_for_writing(path, options->force ? OPEN_RESUME : OPEN_NEW, &run->old_values, fault));
    bool is_stream = is_stdout(path) || (exists && regular_file_size(run->old_values) < 0);
    if (!is_stream)
        TRY(draft_open(&run->values, path, fault));
    options->settings.values = fdopen(is_stream ? dup(run->old_values) : run->values.file.descriptor, "w");
    return options->settings.values ? STATUS_OK : FAIL(fault, STATUS_FAILED, "--values: %s", strerror(errno));
}

// A wrong result is worth a look, but not the loss of a file.
static status_t close_values(run_t *run, status_t status, fault_t *fault)
{
    const settings_t *settings = &run->options->settings;
    const char *outcome = run->table.count > 0 ? run->table.rows[run->table.count - 1].status : "";
    bool holds_values = regular_file_size(run->old_values) > 0;
    if (run->values.name.chars) {
        bool is_wanted = (strcmp(outcome, "ok") == 0 || (strcmp(outcome, "wrong") == 0 && !holds_values));
        if (!is_wanted && holds_values)
            tell(intern("%s is as it was, since no right values came to replace it", settings->values_path));
        status = draft_end(&run->values, is_wanted, status, fault);
    }
    if (settings->values)
        fclose(settings->values); // the worker wrote and flushed it
    if (run->old_values >= 0)
        close(run->old_values);
    return status;
}

static status_t check_output_options(const options_t *options, fault_t *fault)
{
    if (options->resume && (!options->output || is_stdout(options->output)))
        return FAIL(fault, STATUS_USAGE, "--resume needs the file to complete: give -o FILE");
    if (options->resume && options->settings.values_path)
        return FAIL(fault, STATUS_USAGE,
                    "--resume cannot go with --values, since a row that is kept has none");
    if (options->resume && options->force)
        return FAIL(fault, STATUS_USAGE, "--resume keeps the file and --force replaces it; give one of them");
    if (options->settings.bare && (options->settings.values_path || options->prints_trace ||
                                   options->settings.sanitize == SANITIZE_ALL))
        return FAIL(fault, STATUS_USAGE, "--bare cannot go with --values, --print-trace or --sanitize all");
    if (is_stdout(options->settings.values_path) &&
        (options->format == FORMAT_CSV || is_stdout(options->output)))
        return FAIL(fault, STATUS_USAGE, "--values and the CSV cannot both go to standard output");
    return STATUS_OK;
}

static status_t append_trace(const run_t *run, text_t *out, fault_t *fault)
{
    text_t trace = {0};
    status_t status = trace_case(&run->only, &run->options->settings, &trace, fault);
    append_lines(out, text_chars(&trace), "");
    if (status != STATUS_OK) {
        fault_describe(fault, "the run with TRACE on ended early: %s", fault->message);
        append_lines(out, fault->message, "  ");
    } else if (trace.length == 0) {
        text_printf(out, "no TRACE was reached\n");
    }
    text_printf(out, "\n");
    text_free(&trace);
    return status == STATUS_INTERRUPTED ? status : STATUS_OK;
}

static status_t summarise(run_t *run, const sweep_t *sweep, fault_t *fault)
{
    text_t text = {0};
    status_t status = run->options->prints_trace ? append_trace(run, &text, fault) : STATUS_OK;
    if (!run->stdout_is_taken && run->options->command == SWEEP && sweep->grid->is_listed)
        summarise_survey(&run->table, sweep->grid, &text);
    else if (!run->stdout_is_taken)
        (run->options->command == SWEEP ? summarise_winners : summarise_checks)(&run->table, &text);
    summarise_outcomes(&run->table, &text);
    if (status == STATUS_OK)
        status = explain_findings(&run->findings, run->options, sweep, &run->table, &text, fault);
    if (run->stdout_is_taken)
        fputs(text.chars, stderr);
    else if (print_text(&text, fault) != STATUS_OK)
        status = STATUS_USAGE;
    text_free(&text);
    return status;
}

static status_t judge_warnings(const table_t *table, fault_t *fault)
{
    size_t warned = 0;
    for (const row_t *row = table->rows; row < table->rows + table->count; row++)
        warned += *row->warning != 0;
    if (warned)
        return FAIL(fault, STATUS_WRONG, "%zu of %zu cases have a warning, which --strict does not allow",
                    warned, table->count);
    return STATUS_OK;
}

static status_t execute(run_t *run, fault_t *fault)
{
    options_t *options = run->options;
    TRY(check_output_options(options, fault));
    const char *needs_one_case = options->settings.values_path ? "--values"
                                 : options->prints_trace       ? "--print-trace"
                                                               : NULL;
    TRY(complete_grid(options, needs_one_case != NULL, fault));
    TRY(find_devices(options, &run->devices, fault));
    if (needs_one_case)
        TRY(find_only_case(options, &run->devices, needs_one_case, &run->only, fault));

    options->settings.tries_edges = options->command == CHECK && !needs_one_case;
    if (!options->settings.bare) // which has no worker to stop
        options->grid.interrupted = options->settings.interrupted = catch_interrupts();
    if (options->settings.values_path)
        TRY(open_values(run, fault));
    TRY(open_sinks(run, fault));

    sweep_t sweep = {&options->grid,
                     run->devices.devices,
                     run->devices.count,
                     options->settings,
                     {run, isatty(STDERR_FILENO) ? on_progress : NULL, on_rows, on_failure, NULL,
                      on_unchecked, on_rows_replaced, tell,
                      options->command == SWEEP && options->settings.sanitize != SANITIZE_NONE ? vet : NULL}};
    run->sweep = &sweep;
    status_t status = run_sweep(&sweep, &run->table, fault);
    progress_hide(&run->progress);
    if (status == STATUS_INTERRUPTED && run->path)
        return FAIL(fault, status,
                    "interrupted with %zu rows saved; the same options with --resume -o %s complete the run",
                    run->table.count, run->path);
    TRY(status);
    if (options->resume && options->format == FORMAT_CSV)
        TRY(print_resumed_rows(run, fault));
    TRY(summarise(run, &sweep, fault));
    if (run->path)
        tell(intern("the results are in %s", run->path));
    TRY(judge_run(&run->table, fault));
    return options->strict ? judge_warnings(&run->table, fault) : STATUS_OK;
}

status_t command_run(options_t *options, fault_t *fault)
{
    run_t *run = allocate_zeroed(1, sizeof *run);
    run->options = options;
    run->old_values = -1;
    status_t status = execute(run, fault);
    for (size_t i = 0; i < run->sink_count; i++)
        status = file_close(&run->sinks[i], status, fault);
    status = close_values(run, status, fault);
    table_free(&run->table);
    findings_free(&run->findings);
    free(run);
    return status;
}
