#include "cli.h"

status_t command_plot(options_t *options, fault_t *fault)
{
    if (options->file_count == 0 || !options->output)
        return FAIL(fault, STATUS_USAGE, "plot needs result files and a folder: bench-run plot FILES -o DIR");
    table_t table = {0};
    text_t paths = {0};
    status_t status = STATUS_OK;
    for (size_t i = 0; i < options->file_count && status == STATUS_OK; i++) {
        file_report_t report;
        status = results_read(options->files[i], &table, &report, fault);
        tell(report.note.message);
    }
    if (status == STATUS_OK)
        status = plot_bandwidth(&table, options->output, &paths, fault);
    if (status == STATUS_OK)
        status = print_text(&paths, fault);
    text_free(&paths);
    table_free(&table);
    return status;
}
