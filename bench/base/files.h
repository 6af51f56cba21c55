// Writes files so that a failure leaves what was there, and two programs never write one at once.
#ifndef SCANBENCH_FILES_H
#define SCANBENCH_FILES_H

#include "text.h"
#include <sys/types.h>

typedef enum {
    OPEN_NEW,     // refuses a file that has anything in it
    OPEN_REPLACE, // empties it
    OPEN_RESUME,  // keeps it
    OPEN_IN_TURN, // keeps it, and waits for another writer where the others would fail
} open_mode_t;

// A regular file is locked while it is open.
typedef struct {
    const char *path;
    int descriptor;
} file_t;

// Whether the path, which may be NULL, stands for standard output, as "-" does.
bool is_stdout(const char *path);
// -1 for a pipe, a terminal or a device.
off_t regular_file_size(int descriptor);

// Appends all that the file holds. False, with errno set, if it cannot be read.
bool text_add_path(text_t *text, const char *path);
// Adds what the file holds, if anything, to the hash.
void hash_file(const char *path, uint64_t *hash);

status_t open_for_writing(const char *path, open_mode_t mode, int *descriptor, fault_t *fault);
// Writes all of the text or none.
status_t file_append(const file_t *file, const text_t *text, fault_t *fault);
// Puts the text in place of all that the file holds, in one step. The file stays open.
status_t file_replace(file_t *file, const text_t *text, fault_t *fault);
// Returns `so_far` if that is a failure already.
status_t file_close(const file_t *file, status_t so_far, fault_t *fault);

// A new file beside another, whose place it may take in one step.
typedef struct {
    file_t file;
    text_t name, target;
} draft_t;

status_t draft_open(draft_t *draft, const char *path, fault_t *fault);
// Puts it in that place, or removes it. It stays open. Returns `so_far` unless that fails.
status_t draft_end(draft_t *draft, bool is_wanted, status_t so_far, fault_t *fault);

// Opens, writes and closes. Only `force` lets it replace a file that has anything in it.
status_t save_text(const char *path, const text_t *text, bool force, fault_t *fault);

#endif
