#include "embedded.h"

#include <string.h>

const char *embedded_text(const char *path)
{
    for (const embedded_file_t *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
