// Where bench-run and its other parts are.
#ifndef SCANBENCH_USER_INSTALLATION_H
#define SCANBENCH_USER_INSTALLATION_H

#include <limits.h>
#include <stdbool.h>

// Set where the process is another program, which has loaded this one.
extern const char *own_program_path;

void find_own_program(char path[PATH_MAX]);
// Beside the program in a build folder, or in its own folder of libraries once installed.
bool find_own_part(const char *name, char path[PATH_MAX]);

#endif
