// An entry is one file, named after its key's hash. It holds the key, a NUL, the bytes, and a checksum of
// those three. It takes its place by a rename, so no reader sees a part of one.
#include "cache.h"

#include "base.h"
#include "files.h"
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES (512 * MIB)
enum { WRITES_BETWEEN_TRIMS = 64, FOLDER_SIZE = PATH_MAX - 32 };

static bool find_folder(char folder[FOLDER_SIZE])
{
    const char *chosen = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (chosen && *chosen == '/')
        return snprintf(folder, FOLDER_SIZE, "%s/scanbench/compiled", chosen) < FOLDER_SIZE;
    return home && *home == '/' &&
           snprintf(folder, FOLDER_SIZE, "%s/.cache/scanbench/compiled", home) < FOLDER_SIZE;
}

static void name_entry(const char folder[FOLDER_SIZE], const char *key, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64, folder, hash_bytes(key, strlen(key), 0));
}

bool cache_read(const char *key, text_t *bytes)
{
    char folder[FOLDER_SIZE], path[PATH_MAX];
    if (!find_folder(folder))
        return false;
    name_entry(folder, key, path);
    size_t start = strlen(key) + 1;
    uint64_t checksum = 0;
    if (text_add_path(bytes, path) && bytes->length >= start + sizeof checksum) {
        size_t end = bytes->length - sizeof checksum;
        memcpy(&checksum, bytes->chars + end, sizeof checksum);
        if (checksum == hash_bytes(bytes->chars, end, 0) && memcmp(bytes->chars, key, start) == 0) {
            bytes->length = end - start;
            memmove(bytes->chars, bytes->chars + start, bytes->length);
            bytes->chars[bytes->length] = '\0';
            utimensat(AT_FDCWD, path, NULL, 0); // for cache_trim
            return true;
        }
    }
    text_free(bytes);
    return false;
}

void cache_write(const char *key, const void *bytes, size_t size)
{
    static atomic_uint writes;
    char folder[FOLDER_SIZE], path[PATH_MAX], fresh[PATH_MAX];
    fault_t unused;
    if (!find_folder(folder) || make_folders(folder, &unused) != STATUS_OK)
        return;
    if (writes++ % WRITES_BETWEEN_TRIMS == 0)
        cache_trim(MOST_BYTES);
    text_t entry = {0};
    text_append(&entry, key, strlen(key) + 1);
    text_append(&entry, bytes, size);
    uint64_t checksum = hash_bytes(entry.chars, entry.length, 0);
    text_append(&entry, (const char *)&checksum, sizeof checksum);

    name_entry(folder, key, path);
    snprintf(fresh, sizeof fresh, "%s/new-XXXXXX", folder);
    int descriptor = mkostemp(fresh, O_CLOEXEC);
    if (descriptor >= 0) {
        bool is_whole = write(descriptor, entry.chars, entry.length) == (ssize_t)entry.length;
        if (close(descriptor) != 0 || !is_whole || rename(fresh, path) != 0)
            unlink(fresh);
    }
    text_free(&entry);
}

typedef struct {
    time_t used;
    uint64_t bytes;
    char name[32];
} entry_t;

static int latest_first(const void *first, const void *second)
{
    const entry_t *a = first, *b = second;
    return (a->used < b->used) - (a->used > b->used);
}

void cache_trim(uint64_t most_bytes)
{
    char path[FOLDER_SIZE];
    DIR *folder = find_folder(path) ? opendir(path) : NULL;
    if (!folder)
        return;
    size_t count = 0, capacity = 0;
    entry_t *entries = grow(NULL, 0, &capacity, sizeof *entries);
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat about;
        if (fstatat(dirfd(folder), file->d_name, &about, 0) != 0 || !S_ISREG(about.st_mode))
            continue;
        entries = grow(entries, count, &capacity, sizeof *entries);
        entries[count] = (entry_t){about.st_mtime, (uint64_t)about.st_size, ""};
        copy_text(entries[count++].name, sizeof entries->name, file->d_name);
    }
    qsort(entries, count, sizeof *entries, latest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += entries[i].bytes;
        if (bytes > most_bytes)
            unlinkat(dirfd(folder), entries[i].name, 0);
    }
    free(entries);
    closedir(folder);
}
