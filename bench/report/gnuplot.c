#include "gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// gnuplot runs commands from backticks and newlines inside strings, and expands @. Octal escapes are read
// after all that, so everything but the plainest characters becomes one.
void gnuplot_quote(text_t *script, const char *chars)
{
    text_printf(script, "\"");
    bool after_escape = false; // a digit there could be read as part of it
    for (const unsigned char *next = (const unsigned char *)chars; *next; next++) {
        bool plain = isalpha(*next) || strchr(" ,.-()", *next) || (isdigit(*next) && !after_escape);
        text_printf(script, plain ? "%c" : "\\%03o", *next);
        after_escape = !plain;
    }
    text_printf(script, "\"");
}

static status_t save(const char *path, const text_t *script, fault_t *fault)
{
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(script->chars, 1, script->length, file) == script->length;
    if (file && fclose(file) != 0)
        written = false;
    return written ? STATUS_OK : FAIL(fault, STATUS_USAGE, "cannot write %s: %s", path, strerror(errno));
}

static status_t run_in(const char *folder, char *script_name, fault_t *fault)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    char program[] = "gnuplot", no_startup_files[] = "--default-settings";
    char *arguments[] = {program, no_startup_files, script_name, NULL};
    pid_t child = 0;
    int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "cannot run gnuplot (%s); install it, as the package gnuplot-nox", strerror(error));
    int ending = 0;
    if (waitpid(child, &ending, 0) < 0 || !WIFEXITED(ending) || WEXITSTATUS(ending) != 0)
        return FAIL(fault, STATUS_FAILED, "gnuplot failed on %s/%s", folder, script_name);
    return STATUS_OK;
}

status_t gnuplot_run(const char *folder, const char *name, const text_t *script, fault_t *fault)
{
    text_t path = {0};
    text_printf(&path, "%s/%s.gp", folder, name);
    status_t status = save(path.chars, script, fault);
    if (status == STATUS_OK)
        status = run_in(folder, path.chars + strlen(folder) + 1, fault);
    text_free(&path);
    return status;
}
