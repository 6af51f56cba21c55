// The files that make up a user's kernel or program.
#ifndef SCANBENCH_SOURCES_H
#define SCANBENCH_SOURCES_H

#include "base/text.h"

// What the command line adds to a user's files.
typedef struct {
    char *const *defines, *const *folders; // of -D and -I
    size_t define_count, folder_count;
    const char *header; // for Python, or a shared object that has no source beside it; may be NULL
} source_options_t;

typedef struct {
    char *path;
    char path_in_source[256]; // as compilers are told it, with nothing that they could trip on
    text_t text;              // as UTF-8, with plain line ends
    bool is_being_expanded;
} source_file_t;

// Set the options, and zero the rest.
typedef struct {
    source_options_t options;
    source_file_t **files;
    size_t count, capacity;
} sources_t;

// Reads the file, unless it is among them already.
status_t add_source(sources_t *sources, const char *path, source_file_t **source, fault_t *fault);
void sources_free(sources_t *sources);
// The path of a file that `naming` names, beside it or else in a folder of -I. False if there is none.
bool locate_source(const sources_t *sources, const source_file_t *naming, const char *name, text_t *path);

// Appends the file's text, with that of each #include that can be located, and #line to tell them apart.
status_t expand_includes(sources_t *sources, source_file_t *source, text_t *text, fault_t *fault);
// Appends a #define for each -D.
status_t append_defines(const source_options_t *options, text_t *text, fault_t *fault);

// Adds what the files include, and each file of source that they name in a string, as a program does to load
// it. Returns a hash of those among them that are not text.
uint64_t add_named_sources(sources_t *sources);
// Adds to the digest each file that a device's compiler may find for an #include that cannot be located, or
// that a macro names.
void digest_unplaced_includes(const sources_t *sources, uint64_t *digest);

#endif
