// A result file that grows as a sweep goes, and is valid at every moment.
#include "columns.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static status_t resume(file_t *file, table_t *earlier, fault_t *note, fault_t *fault)
{
    file_report_t report;
    TRY(results_read(file->path, earlier, &report, fault));
    if (!report.same_layout)
        return FAIL(fault, STATUS_USAGE,
                    "cannot resume %s: its columns or separators are not as bench-run writes them",
                    file->path);
    *note = report.note;
    // A missing column is empty, and the file gains it.
    if (report.columns < column_count || !report.ends_in_newline)
        return result_file_rewrite(file, earlier, fault);
    if (ftruncate(file->descriptor, (off_t)report.intact_bytes) != 0)
        return FAIL(fault, STATUS_USAGE, "cannot write %s: %s", file->path, strerror(errno));
    return STATUS_OK;
}

status_t result_file_open(file_t *file, const char *path, open_mode_t mode, table_t *earlier, fault_t *note,
                          fault_t *fault)
{
    file->path = path;
    TRY(open_for_writing(path, mode, &file->descriptor, fault));
    text_t header = {0};
    csv_append_header(&header);
    status_t status = mode == OPEN_RESUME && regular_file_size(file->descriptor) > 0
                          ? resume(file, earlier, note, fault)
                          : file_append(file, &header, fault);
    text_free(&header);
    return status == STATUS_OK ? status : file_close(file, status, fault);
}

status_t result_file_append(file_t *file, const row_t *rows, size_t count, fault_t *fault)
{
    text_t csv = {0};
    for (size_t i = 0; i < count; i++)
        csv_append_row(&csv, &rows[i]);
    status_t status = file_append(file, &csv, fault);
    text_free(&csv);
    return status;
}

status_t result_file_rewrite(file_t *file, const table_t *table, fault_t *fault)
{
    text_t csv = {0};
    csv_append_header(&csv);
    for (size_t i = 0; i < table->count; i++)
        csv_append_row(&csv, &table->rows[i]);
    status_t status = file_replace(file, &csv, fault);
    text_free(&csv);
    return status;
}
