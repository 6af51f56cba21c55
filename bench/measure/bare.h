// Runs a case once with nothing round it: no guards, no poison, and a buffer of its own for each array. A
// tool that watches memory then sees every access that leaves an array, or reads what was never written.
#ifndef SCANBENCH_BARE_H
#define SCANBENCH_BARE_H

#include "outcome.h"

// A case's buffers are made in this order, and Oclgrind numbers them so.
enum { BARE_INPUT = 1, BARE_OUTPUT, BARE_FIRST_SCRATCH };

// Called with each command before it is queued, to add to it, and after it has finished.
typedef struct {
    void *context;
    void (*before)(void *context, command_t *command);
    status_t (*after)(void *context, const step_t *step, fault_t *fault);
} step_hooks_t;

// STATUS_WRONG when the result is. `hooks` may be NULL.
status_t run_bare(device_context_t *dc, const replay_t *replay, const step_hooks_t *hooks, fault_t *fault);

#endif
