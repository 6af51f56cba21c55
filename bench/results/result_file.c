// A result file that grows as a sweep goes, and is valid at every moment.
#include "columns.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Leaves in `start` whatever must be written before the next row.
static status_t prepare_to_resume(result_file_t *file, table_t *earlier, text_t *start, fault_t *note,
                                  fault_t *fault)
{
    file_report_t report;
    TRY(results_read(file->path, earlier, &report, fault));
    if (!report.same_layout)
        return FAIL(fault, STATUS_USAGE,
                    "cannot resume %s: its columns or separators are not as bench-run writes them",
                    file->path);
    if (ftruncate(file->descriptor, (off_t)report.intact_bytes) != 0)
        return FAIL(fault, STATUS_USAGE, "cannot write %s: %s", file->path, strerror(errno));
    if (!report.ends_in_newline)
        text_printf(start, "\r\n");
    *note = report.note;
    file->columns = report.columns;
    return STATUS_OK;
}

status_t result_file_open(result_file_t *file, const char *path, open_mode_t mode, table_t *earlier,
                          fault_t *note, fault_t *fault)
{
    *file = (result_file_t){.path = path, .columns = column_count};
    TRY(open_for_writing(path, mode, &file->descriptor, fault));
    text_t start = {0};
    status_t status = STATUS_OK;
    if (mode == OPEN_RESUME && regular_file_size(file->descriptor) > 0)
        status = prepare_to_resume(file, earlier, &start, note, fault);
    else
        csv_append_header(&start);
    if (status == STATUS_OK)
        status = file_append(&(file_t){file->path, file->descriptor}, &start, fault);
    if (status != STATUS_OK)
        close(file->descriptor);
    text_free(&start);
    return status;
}

status_t result_file_append(result_file_t *file, const row_t *rows, size_t count, fault_t *fault)
{
    text_t csv = {0};
    for (size_t i = 0; i < count; i++)
        csv_append_columns(&csv, &rows[i], file->columns);
    status_t status = file_append(&(file_t){file->path, file->descriptor}, &csv, fault);
    text_free(&csv);
    return status;
}

status_t result_file_close(result_file_t *file, fault_t *fault)
{
    return file_close(&(file_t){file->path, file->descriptor}, STATUS_OK, fault);
}
