// Other programs, and their command lines.
#ifndef SCANBENCH_COMMAND_H
#define SCANBENCH_COMMAND_H

#include "text.h"

// The words of a command line; zero-initialise it.
typedef struct {
    char **words; // ends with NULL
    size_t count, capacity;
} command_line_t;

void add_argument(command_line_t *line, const char *format, ...) PRINTF_LIKE(2);
void add_arguments(command_line_t *line, const command_line_t *more);
// Splits the text as a shell would, but runs no command in it. `origin` names it in the fault.
status_t add_shell_words(command_line_t *line, const char *words, const char *origin, fault_t *fault);
void command_line_free(command_line_t *line);

// Replaces this process, with both of its outputs going to `log`. It returns only STATUS_UNAVAILABLE.
status_t become_command(const command_line_t *line, int log, fault_t *fault);
// Runs it in the folder, and appends all that it prints. STATUS_FAILED when its exit status is not 0.
status_t run_command(const command_line_t *line, const char *folder, text_t *log, fault_t *fault);

#endif
