#include "cli.h"

#include "base/base.h"
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    device_list_t devices;
    tuning_table_t table; // only what this run has found
    text_t path;
    text_table_t findings;
    size_t found;
    progress_t progress;
} tuning_run_t;

static void on_progress(void *context, double done, const device_facts_t *device, const batch_t *batch)
{
    progress_show(&((tuning_run_t *)context)->progress, done, device, batch);
}

static void on_found(void *context, const tuning_entry_t *entry, uint64_t n, double untuned_us,
                     double tuned_us)
{
    tuning_run_t *run = context;
    text_table_t *text_table = &run->findings;
    if (run->found++ == 0)
        table_cells(text_table, "device|primitive|type|op|n|untuned (us)|tuned (us)|choices");
    table_cell(text_table, "%s (%s)", entry->device, backends[entry->backend]->name);
    text_t primitive = {0};
    append_tuned_primitive(&primitive, entry);
    table_cell(text_table, "%s", primitive.chars);
    text_free(&primitive);
    table_cell(text_table, "%s", format_tuned_types(entry).chars);
    table_cell(text_table, "%s", entry->op);
    table_cell(text_table, "%s", format_size(n).chars);
    table_cell(text_table, untuned_us > 0 ? "%.2f" : "-", untuned_us);
    table_cell(text_table, "%.2f", tuned_us);
    table_cell(text_table, "%s", entry->params);
}

// Shows before the search that the file can be read and written.
static status_t open_file(const options_t *options, tuning_run_t *run, fault_t *fault)
{
    if (is_stdout(options->output))
        return FAIL(fault, STATUS_USAGE, "-o: tune updates a file, and cannot write to standard output");
    if (options->output)
        text_printf(&run->path, "%s", options->output);
    else if (!find_own_tuning_file(&run->path))
        return FAIL(fault, STATUS_USAGE, "neither XDG_CONFIG_HOME nor HOME is set; give -o FILE");
    char *path = run->path.chars, *slash = strrchr(path, '/');
    struct stat about;
    if (stat(path, &about) == 0) {
        if (!S_ISREG(about.st_mode))
            return FAIL(fault, STATUS_USAGE, "%s is not a regular file", path);
        tuning_lines_t lines = {0}; // any other file is refused at once, even if it is locked
        status_t status = tuning_read_lines(&lines, path, fault);
        tuning_lines_free(&lines);
        TRY(status);
    } else if (slash && !options->output) {
        *slash = '\0';
        TRY(make_folders(path, fault));
        *slash = '/';
    }
    return tuning_update(path, &run->table, fault);
}

static status_t search(options_t *options, tuning_run_t *run, fault_t *fault)
{
    TRY(complete_grid(options, false, fault));
    TRY(find_devices(options, &run->devices, fault));
    TRY(open_file(options, run, fault));
    options->grid.interrupted = options->settings.interrupted = catch_interrupts();
    tune_t tune = {{&options->grid,
                    run->devices.devices,
                    run->devices.count,
                    options->settings,
                    {run, .progress = isatty(STDERR_FILENO) ? on_progress : NULL}},
                   options->budget_seconds,
                   on_found};
    size_t left_out = 0;
    fault_t ending = {""};
    status_t status = run_tune(&tune, &run->table, &left_out, &ending);
    progress_hide(&run->progress);

    // However the search ended, what it had found by then is right.
    TRY(tuning_update(run->path.chars, &run->table, fault));
    text_t out = {0};
    table_as_text(&run->findings, &out);
    TRY(print_text(&out, fault));
    if (left_out) {
        fault_describe(fault,
                       "the --budget ran out with %zu sizes and types left, which keep the shapes they had",
                       left_out);
        tell(fault->message);
    }
    fault_describe(fault, "%zu %s in %s", run->found, run->found == 1 ? "choice is" : "choices are",
                   run->path.chars);
    tell(fault->message);
    if (status == STATUS_OK && run->found == 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "no case could be tuned%s%s", *ending.message ? ": " : "",
                    ending.message);
    *fault = ending;
    return status;
}

status_t command_tune(options_t *options, fault_t *fault)
{
    tuning_run_t *run = allocate_zeroed(1, sizeof *run);
    run->findings.alignment = "llllrrrl";
    status_t status = search(options, run, fault);
    text_free(&run->findings.cells);
    text_free(&run->path);
    tuning_free(&run->table);
    free(run);
    return status;
}
