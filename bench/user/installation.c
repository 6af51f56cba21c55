#include "installation.h"

#include "base/base.h"
#include "base/text.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *own_program_path;

void find_own_program(char path[PATH_MAX])
{
    if (!realpath(own_program_path ? own_program_path : "/proc/self/exe", path))
        copy_text(path, PATH_MAX, program_invocation_name);
}

bool find_own_part(const char *name, char path[PATH_MAX])
{
    static const char *const folders[] = {".", PLUGIN_FOLDER_FROM_PROGRAM};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        find_own_program(path);
        char *slash = strrchr(path, '/');
        *(slash ? slash + 1 : path) = '\0';
        append_text(path, PATH_MAX, "%s/%s", folders[i], name);
        if (access(path, R_OK) == 0)
            return true;
    }
    return false;
}
