#include "command.h"

#include "base.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

void add_argument(command_line_t *line, const char *format, ...)
{
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0)
        abort();
    va_end(arguments);
    line->words = grow(line->words, line->count + 1, &line->capacity, sizeof word);
    line->words[line->count++] = word;
    line->words[line->count] = NULL;
}

void command_line_free(command_line_t *line)
{
    for (size_t i = 0; i < line->count; i++)
        free(line->words[i]);
    free(line->words);
}

status_t add_shell_words(command_line_t *line, const char *words, const char *origin, fault_t *fault)
{
    wordexp_t split;
    if (wordexp(words, &split, WRDE_NOCMD) != 0)
        return FAIL(fault, STATUS_USAGE,
                    "%s: cannot split '%s' into words; it runs no command, and | & ; < > ( ) { } need quotes",
                    origin, words);
    for (size_t i = 0; i < split.we_wordc; i++)
        add_argument(line, "%s", split.we_wordv[i]);
    wordfree(&split);
    return STATUS_OK;
}

void add_arguments(command_line_t *line, const command_line_t *more)
{
    for (size_t i = 0; i < more->count; i++)
        add_argument(line, "%s", more->words[i]);
}

status_t become_command(const command_line_t *line, int log, fault_t *fault)
{
    char **words = line->words;
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execvp(words[0], words);
    // The CUDA toolkit is often not on the PATH.
    const char *toolkit = getenv("CUDA_HOME");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bin/%s", toolkit ? toolkit : "/usr/local/cuda", words[0]);
    if (errno == ENOENT)
        execv(path, words);
    if (errno == ENOENT)
        return FAIL(fault, STATUS_UNAVAILABLE, "%s is not installed", words[0]);
    return FAIL(fault, STATUS_UNAVAILABLE, "%s cannot be run: %s", words[0], strerror(errno));
}

status_t run_command(const command_line_t *line, const char *folder, text_t *log, fault_t *fault)
{
    enum { NOT_RUN = 127 }; // as a shell has it
    int spool = memfd_create("scanbench", MFD_CLOEXEC), ending = -1;
    if (spool < 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "cannot make a file in memory: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) == 0)
            become_command(line, spool, fault);
        else
            fault_describe(fault, "cannot enter %s: %s", folder, strerror(errno));
        dprintf(spool, "%s", fault->message);
        _exit(NOT_RUN);
    }
    while (child > 0 && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    size_t start = log->length;
    text_add_file(log, spool);
    close(spool);
    if (child < 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "cannot start %s", line->words[0]);
    if (ending == 0)
        return STATUS_OK;
    if (log->length == start)
        return FAIL(fault, STATUS_FAILED, "%s failed, and said nothing", line->words[0]);
    return FAIL(fault,
                WIFEXITED(ending) && WEXITSTATUS(ending) == NOT_RUN ? STATUS_UNAVAILABLE : STATUS_FAILED,
                "%s", log->chars + start);
}
