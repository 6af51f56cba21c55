// Builds several programs at once, on as many cores as there are.
#ifndef SCANBENCH_BUILDS_H
#define SCANBENCH_BUILDS_H

#include "device.h"

typedef struct {
    const char *source;
    program_t *program; // the caller's to release; NULL unless the status is STATUS_OK
    status_t status;
    fault_t fault;
} build_t;

// Gives each build the outcome of the back end's `build`, or STATUS_LIMIT if the host's memory ran out. It
// never jumps out through on_no_memory, and leaves no thread running.
void build_programs(const backend_t *backend, device_t *device, build_t *builds, size_t count);

#endif
