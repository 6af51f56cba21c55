// What the back ends share with each other.
#ifndef SCANBENCH_BACKENDS_H
#define SCANBENCH_BACKENDS_H

#include "device.h"

extern const backend_t cuda_backend, opencl_backend;

// A zeroed entry with its back end and index set; NULL when the list is full.
device_facts_t *add_device(device_list_t *list, backend_id_t backend, unsigned index);
void set_id_from_uuid(device_facts_t *facts, const unsigned char uuid[16]);

// The status of a build that ended with this log: a kernel that is too large for the device is not at fault.
status_t refuse_build(const char *log, fault_t *fault);

// Whether the compiler would read other files for this text, so that what it makes cannot be kept.
bool reads_other_files(const char *source);

// Stores the address of a library's function in a function pointer of any type.
bool load_symbol(void *library, const char *name, void *function_pointer);

typedef struct {
    const char *name;
    void *function_pointer;
} symbol_t;

// Loads a library of NVIDIA's driver, or one of the toolkit, which is also sought in `folder`. It stays
// loaded. The list of its functions ends with a NULL name.
status_t load_library(const char *name, const char *folder, const symbol_t *symbols, fault_t *fault);
// Calls `load` unless it has succeeded before, one thread at a time.
status_t load_once(status_t (*load)(fault_t *fault), bool *loaded, fault_t *fault);

#endif
