#include "files.h"

#include "base.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

status_t make_folders(const char *path, fault_t *fault)
{
    text_t part = {0};
    int error = 0;
    for (const char *next = path; *next && !error; next++) {
        text_append(&part, next, 1);
        if ((next[1] == '/' || next[1] == '\0') && mkdir(part.chars, 0777) != 0 && errno != EEXIST)
            error = errno;
    }
    text_free(&part);
    return error ? FAIL(fault, STATUS_USAGE, "cannot create the folder %s: %s", path, strerror(error))
                 : STATUS_OK;
}

static status_t cannot_write(const char *path, int error, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "cannot write %s: %s", strcmp(path, "-") ? path : "to standard output",
                strerror(error));
}

off_t regular_file_size(int descriptor)
{
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : -1;
}

static status_t claim(const char *path, open_mode_t mode, int descriptor, fault_t *fault)
{
    if (regular_file_size(descriptor) < 0)
        return STATUS_OK;
    int locked = 0;
    while ((locked = flock(descriptor, LOCK_EX | (mode == OPEN_IN_TURN ? 0 : LOCK_NB))) != 0 &&
           errno == EINTR) {
    }
    if (locked != 0 && errno == EWOULDBLOCK)
        return FAIL(fault, STATUS_USAGE, "another bench-run is writing %s", path);
    off_t size = regular_file_size(descriptor);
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

static bool was_replaced(const char *path, int descriptor)
{
    struct stat named, held;
    return stat(path, &named) == 0 && fstat(descriptor, &held) == 0 && S_ISREG(held.st_mode) &&
           named.st_ino != held.st_ino;
}

status_t open_for_writing(const char *path, open_mode_t mode, int *descriptor, fault_t *fault)
{
    for (;; close(*descriptor)) { // the last holder of the lock may have put a new file in this one's place
        *descriptor = is_stdout(path) ? dup(STDOUT_FILENO)
                                      : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (*descriptor < 0)
            return cannot_write(path, errno, fault);
        status_t status = is_stdout(path) ? STATUS_OK : claim(path, mode, *descriptor, fault);
        if (status != STATUS_OK)
            close(*descriptor);
        if (status != STATUS_OK || is_stdout(path) || !was_replaced(path, *descriptor))
            return status;
    }
}

status_t file_append(const file_t *file, const text_t *text, fault_t *fault)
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

static mode_t permissions_for(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0)
        return about.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

status_t draft_open(draft_t *draft, const char *path, fault_t *fault)
{
    char *resolved = realpath(path, NULL); // a link stays a link
    const char *target = resolved ? resolved : path, *slash = strrchr(target, '/');
    *draft = (draft_t){.file.path = path};
    text_add(&draft->target, target);
    text_printf(&draft->name, "%.*s.bench-run-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    free(resolved);
    draft->file.descriptor = mkostemp(draft->name.chars, O_APPEND | O_CLOEXEC);
    if (draft->file.descriptor < 0)
        return draft_end(draft, false, cannot_write(path, errno, fault), fault);
    // Not every file system has permissions, or locks.
    fchmod(draft->file.descriptor, permissions_for(draft->target.chars));
    flock(draft->file.descriptor, LOCK_EX);
    return STATUS_OK;
}

status_t draft_end(draft_t *draft, bool is_wanted, status_t so_far, fault_t *fault)
{
    if (is_wanted && rename(draft->name.chars, draft->target.chars) != 0) {
        so_far = cannot_write(draft->file.path, errno, fault);
        is_wanted = false;
    }
    if (!is_wanted && draft->file.descriptor >= 0)
        unlink(draft->name.chars);
    text_free(&draft->name);
    text_free(&draft->target);
    return so_far;
}

status_t file_replace(file_t *file, const text_t *text, fault_t *fault)
{
    draft_t draft;
    TRY(draft_open(&draft, file->path, fault));
    status_t status = file_append(&draft.file, text, fault);
    status = draft_end(&draft, status == STATUS_OK, status, fault);
    close(status == STATUS_OK ? file->descriptor : draft.file.descriptor);
    if (status == STATUS_OK)
        *file = draft.file;
    return status;
}

status_t file_close(const file_t *file, status_t so_far, fault_t *fault)
{
    return close(file->descriptor) == 0 || so_far != STATUS_OK ? so_far
                                                               : cannot_write(file->path, errno, fault);
}

status_t save_text(const char *path, const text_t *text, bool force, fault_t *fault)
{
    file_t file = {path, -1};
    struct stat about;
    bool exists = stat(path, &about) == 0, is_stream = is_stdout(path) || (exists && !S_ISREG(about.st_mode));
    if (exists || is_stream)
        TRY(open_for_writing(path, force ? OPEN_RESUME : OPEN_NEW, &file.descriptor, fault));
    return file_close(&file, is_stream ? file_append(&file, text, fault) : file_replace(&file, text, fault),
                      fault);
}

bool text_add_path(text_t *text, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && text_add_file(text, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

void hash_file(const char *path, uint64_t *hash)
{
    text_t bytes = {0};
    text_add_path(&bytes, path);
    *hash = hash_bytes(text_chars(&bytes), bytes.length, *hash);
    text_free(&bytes);
}
