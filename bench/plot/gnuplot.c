#include "gnuplot.h"

#include "document/document.h"
#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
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

void gnuplot_set_text(text_t *script, const char *variable, const char *value, size_t most)
{
    text_t printable = {0};
    text_append_printable(&printable, value);
    text_printf(script, "%s = ", variable);
    gnuplot_quote(script, shortened(text_chars(&printable), most));
    text_add(script, "\n");
    text_free(&printable);
}

void gnuplot_set_names(text_t *script, const char *array, const char *const *names, size_t count, size_t most)
{
    for (size_t i = 0; i < count; i++)
        gnuplot_set_text(script, intern("%s[%zu]", array, i + 1), shortened_apart(names, count, i, most),
                         SIZE_MAX);
}

void gnuplot_set_tic(text_t *script, const char *array, size_t index, const char *value, size_t most)
{
    text_t label = {0};
    for (; *value; value++) // a doubled % could be cut in two, so it becomes the full-width one
        text_append(&label, *value == '%' ? "\xef\xbc\x85" : value, *value == '%' ? 3 : 1);
    gnuplot_set_text(script, intern("%s[%zu]", array, index + 1), text_chars(&label), most);
    text_free(&label);
}

// Files in memory stand for gnuplot's three streams, so that neither side can block the other.
enum { STREAMS = 3 };

static status_t explain_failure(int messages, fault_t *fault)
{
    text_t text = {0};
    text_clear(&text);
    text_add_file(&text, messages);
    const char *all = trim(text.chars), *last = strrchr(all, '\n');
    fault_describe(fault, "gnuplot failed: %s", last ? last + 1 : *all ? all : "it gave no reason");
    text_free(&text);
    return STATUS_FAILED;
}

static status_t run_gnuplot(const int streams[STREAMS], text_t *image, fault_t *fault)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    char program[] = "gnuplot", no_startup_files[] = "--default-settings", option[] = "-e",
         setting[] = "to_standard_output = 1", script[] = "/dev/stdin";
    char *arguments[] = {program, no_startup_files, option, setting, script, NULL};
    pid_t child = 0;
    int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "cannot run gnuplot (%s); install it, as the package gnuplot-nox", strerror(error));
    int ending = 0;
    if (waitpid(child, &ending, 0) < 0 || !WIFEXITED(ending) || WEXITSTATUS(ending) != 0 ||
        !text_add_file(image, streams[STDOUT_FILENO]))
        return explain_failure(streams[STDERR_FILENO], fault);
    return STATUS_OK;
}

status_t gnuplot_draw(const text_t *script, text_t *image, fault_t *fault)
{
    int streams[STREAMS];
    bool ready = true;
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        ready = ready && streams[i] >= 0;
    }
    ready =
        ready && pwrite(streams[STDIN_FILENO], script->chars, script->length, 0) == (ssize_t)script->length;
    status_t status = ready
                          ? run_gnuplot(streams, image, fault)
                          : FAIL(fault, STATUS_FAILED, "cannot hand gnuplot its script: %s", strerror(errno));
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return status;
}
