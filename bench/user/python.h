// Runs bench-run inside the user's Python, which need have no shared libpython. bench/python/ is the other
// side.
#ifndef SCANBENCH_USER_PYTHON_H
#define SCANBENCH_USER_PYTHON_H

#include "base/command.h"

// The words are "key=value", and may be NULL. The reply is a failure's reason, or else the answer.
typedef status_t (*python_t)(const char *verb, size_t case_number, char *const *words, fault_t *reply);

// For main, before the arguments are parsed. `host` and the program's path are NULL unless Python has
// called main.
void note_how_started(int argc, char **argv, python_t host, const char *program);
// Starts the command line anew inside Python, unless it is there already. So this must come before anything
// that may happen only once. STATUS_UNAVAILABLE if there is no Python, or if `packages` is not empty and it
// has none of them.
status_t enter_python(const char *packages, fault_t *fault);
// Once Python has been entered. This frees the words, which may be NULL.
status_t ask_python(const char *verb, size_t case_number, command_line_t *words, fault_t *reply);

#endif
