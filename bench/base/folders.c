#include "base.h"

#include "text.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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
