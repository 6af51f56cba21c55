// Kernels, tuning files and plot scripts, compiled into the program.
#ifndef SCANBENCH_EMBEDDED_H
#define SCANBENCH_EMBEDDED_H

typedef struct {
    const char *path; // from the root of the repository
    const char *text;
} embedded_file_t;

// Ends with a NULL path.
extern const embedded_file_t embedded_files[];

// NULL when there is no such file.
const char *embedded_text(const char *path);

#endif
