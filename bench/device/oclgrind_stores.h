// Oclgrind takes each store by the host for a new buffer of that size, and so forgets which other bytes are
// initialised. A fill is one such store for each repeat. These make the same stores in ways that it follows.
#ifndef SCANBENCH_OCLGRIND_STORES_H
#define SCANBENCH_OCLGRIND_STORES_H

#include "opencl_api.h"

typedef struct {
    cl_command_queue queue;
    cl_mem buffer;
    size_t offset, bytes;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} store_t;

bool oclgrind_seeks_uninitialised(void);
bool is_whole_buffer(cl_mem buffer, size_t bytes);

// Both wait until the store is done.
cl_int store_pattern(const store_t *store, const void *pattern, size_t pattern_bytes);
cl_int store_copy(const store_t *store, cl_mem from, size_t offset);
// For a buffer in the host's memory, which has had no store at all.
void store_own_bytes(cl_context context, cl_mem buffer, size_t bytes);

#endif
