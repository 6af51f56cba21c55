// Compiles a user's host code into a shared object.
#ifndef SCANBENCH_SHARED_OBJECT_H
#define SCANBENCH_SHARED_OBJECT_H

#include "command.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA } language_t;

// Symbols are hidden, unless the source gives them the default visibility.
typedef struct {
    language_t language;
    const char *folder; // an absolute path, in which the compiler runs
    const char *file;   // in that folder; NULL compiles our own file instead
    // A file of ours, which is put on the include path.
    const char *our_name, *our_text;
    command_line_t flags, link_flags;
    uint64_t digest; // to which a build adds the compiler, and all that it and the linker read
    void (*tell)(const char *message); // that the compiler is about to run; may be NULL
} object_recipe_t;

// Puts an object's bytes in a new file in memory, whose path this process and its forks can load.
status_t hold_shared_object(const char *name, const text_t *bytes, text_t *path, fault_t *fault);
// Sets the path of such a file. STATUS_FAILED leaves the compiler's log in the fault, and STATUS_UNAVAILABLE
// says that there is no compiler.
status_t build_shared_object(object_recipe_t *recipe, text_t *object, fault_t *fault);

#endif
