// Looks into one case: under a sanitizer, at smaller sizes, with TRACE on, or as PTX.
#ifndef SCANBENCH_DIAGNOSE_H
#define SCANBENCH_DIAGNOSE_H

#include "base/command.h"
#include "measure/outcome.h"
#include "user/user_header.h"

// The most elements that a sanitizer is given, since Oclgrind takes about a second for these.
static inline uint64_t max_sanitized_size(backend_id_t backend)
{
    return backend == BACKEND_CUDA ? 1 << 20 : 1 << 14;
}

// Whole tiles and a ragged one, as far as the kernel's header allows.
static inline uint64_t size_for_sanitizer(const case_t *c, backend_id_t backend)
{
    uint64_t tile = (uint64_t)c->wg.x * c->items, n = size_at_least(sizes_for(c), 2 * tile + tile / 2 + 1);
    return n < max_sanitized_size(backend) ? n : size_at_most(sizes_for(c), max_sanitized_size(backend));
}

// Is told what a tool could not check. `tell` may be NULL.
typedef struct {
    void *context;
    void (*tell)(void *context, const char *what_and_why);
} unchecked_t;

// Runs the outcomes that are due for it under their device's sanitizer, and settles those that it faults.
status_t sanitize_batch(const settings_t *settings, unchecked_t unchecked, const device_facts_t *device,
                        const batch_t *batch, outcome_t *outcomes, size_t count, fault_t *fault);

// No larger array is tried, since each would take seconds and an edge needs dozens.
enum { MAX_SHRUNK_SIZE = 1 << 25 };

bool can_shrink(const failure_t *failure);
// Replaces a wrong result with one in an array so small that one less in any dimension is right.
status_t shrink_failure(const settings_t *settings, failure_t *failure, fault_t *fault);

// Adds the options that make `check` run this case, on whichever device.
void add_case_options(command_line_t *line, const replay_t *replay);

// Runs the case once with TRACE turned on, and appends what it recorded.
status_t trace_case(const replay_t *replay, const settings_t *settings, text_t *out, fault_t *fault);
status_t compile_to_ptx(const replay_t *only, const plan_t *plan, text_t *ptx, fault_t *fault);

#endif
