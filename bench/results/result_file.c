// Files that are valid at every moment: a result file that grows as a sweep goes, and those written at once.
#include "columns.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static status_t cannot_write(const char *path, int error, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "cannot write %s: %s", strcmp(path, "-") ? path : "to standard output",
                strerror(error));
}

// -1 for a pipe, a terminal or a device.
static off_t regular_file_size(int descriptor)
{
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : -1;
}

static status_t claim(const char *path, open_mode_t mode, int descriptor, fault_t *fault)
{
    off_t size = regular_file_size(descriptor);
    if (size < 0)
        return STATUS_OK;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(fault, STATUS_USAGE, "another bench-run is writing %s", path);
    if (size > 0 && mode == OPEN_NEW)
        return FAIL(fault, STATUS_USAGE,
                    "%s exists; choose another name, or give --force to replace it (--resume completes a "
                    "result file)",
                    path);
    if (mode == OPEN_REPLACE && ftruncate(descriptor, 0) != 0)
        return cannot_write(path, errno, fault);
    return STATUS_OK;
}

bool is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

status_t open_for_writing(const char *path, open_mode_t mode, int *descriptor, fault_t *fault)
{
    *descriptor =
        is_stdout(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (*descriptor < 0)
        return cannot_write(path, errno, fault);
    status_t status = is_stdout(path) ? STATUS_OK : claim(path, mode, *descriptor, fault);
    if (status != STATUS_OK)
        close(*descriptor);
    return status;
}

static status_t write_whole(const result_file_t *file, const text_t *text, fault_t *fault)
{
    off_t size_before = regular_file_size(file->descriptor);
    int error = 0;
    for (size_t done = 0; done < text->length && !error;) {
        ssize_t written = write(file->descriptor, text->chars + done, text->length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    // Some file systems report a full disk only now.
    if (!error && size_before >= 0 && fdatasync(file->descriptor) != 0 && errno != EINVAL)
        error = errno;
    if (!error)
        return STATUS_OK;
    status_t status = cannot_write(file->path, error, fault);
    if (size_before >= 0 && ftruncate(file->descriptor, size_before) != 0)
        return FAIL(fault, status, "%s; its last row may be cut short", fault->message);
    return status;
}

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
        return cannot_write(file->path, errno, fault);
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
        status = write_whole(file, &start, fault);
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
    status_t status = write_whole(file, &csv, fault);
    text_free(&csv);
    return status;
}

status_t result_file_close(result_file_t *file, fault_t *fault)
{
    return close(file->descriptor) == 0 ? STATUS_OK : cannot_write(file->path, errno, fault);
}

static status_t write_and_close(result_file_t *file, const text_t *text, fault_t *fault)
{
    status_t status = write_whole(file, text, fault);
    if (status == STATUS_OK)
        return result_file_close(file, fault);
    close(file->descriptor);
    return status;
}

status_t save_text(const char *path, const text_t *text, bool force, fault_t *fault)
{
    result_file_t file = {.path = path};
    TRY(open_for_writing(path, force ? OPEN_REPLACE : OPEN_NEW, &file.descriptor, fault));
    return write_and_close(&file, text, fault);
}

static mode_t permissions_for(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0)
        return about.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static status_t replace_file(const char *path, const char *target, const text_t *text, fault_t *fault)
{
    const char *slash = strrchr(target, '/');
    text_t draft = {0};
    text_printf(&draft, "%.*s.bench-run-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    result_file_t file = {.path = path, .descriptor = mkostemp(draft.chars, O_CLOEXEC)};
    status_t status = file.descriptor < 0 ? cannot_write(path, errno, fault) : STATUS_OK;
    if (status == STATUS_OK) {
        fchmod(file.descriptor, permissions_for(target)); // not every file system has them
        status = write_and_close(&file, text, fault);
        if (status == STATUS_OK && rename(draft.chars, target) != 0)
            status = cannot_write(path, errno, fault);
        if (status != STATUS_OK)
            unlink(draft.chars);
    }
    text_free(&draft);
    return status;
}

status_t write_whole_file(const char *path, const text_t *text, fault_t *fault)
{
    struct stat about;
    if (is_stdout(path) || (stat(path, &about) == 0 && !S_ISREG(about.st_mode)))
        return save_text(path, text, false, fault);
    char *target = realpath(path, NULL); // a link stays a link
    status_t status = replace_file(path, target ? target : path, text, fault);
    free(target);
    return status;
}
