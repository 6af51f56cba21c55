// One case, made ready to run: on the device, or for the host baselines on the CPU.
#ifndef SCANBENCH_PREPARED_H
#define SCANBENCH_PREPARED_H

#include "digest.h"
#include "user/program.h"
#include "workload.h"

#define UNKNOWN_LAUNCHES UINT32_MAX

typedef struct {
    execution_t execution;
    device_context_t *dc;
    unsigned launches;
    pacing_t pacing;
    arena_t state;
    void *host_output;
    program_case_t *program; // NULL but for a user's program

    uint8_t poison;        // of the latest run
    unsigned checked_runs; // successive ones use different poisons
    unsigned nudged_runs;
} prepared_t;

// Plans and builds, and takes no memory on the device.
status_t build_case(prepared_t *prepared, device_context_t *dc, const case_t *c, fault_t *fault);
// After a failure the case must still be closed.
status_t open_case(prepared_t *prepared, device_context_t *dc, const case_t *c, fault_t *fault);
void close_case(prepared_t *prepared);

// Poisons the output and the scratch, with their guards, so that a run finds nothing of an earlier one there.
// In place it then copies the input in. It makes a command of each step, and queues none.
status_t begin_run(prepared_t *prepared, const workload_t *workload, uint8_t poison, command_t *commands,
                   fault_t *fault);
// Opens an NVTX range named after the case.
void begin_case_range(const prepared_t *prepared);
// Runs it once, and waits.
status_t run_case(prepared_t *prepared, const workload_t *workload, uint8_t poison, fault_t *fault);

// The bytes that a case's output region takes on the device.
uint64_t output_bytes(const case_t *c, const plan_t *plan);

enum { STATE_POISON = 0xa5, BALLAST_BYTE = 0x3d };

// As floats these are huge, one of each sign. An element that is never written cannot be right under both.
static inline uint8_t poison_for(unsigned run)
{
    return run % 2 ? 0xfe : 0x7e;
}

#endif
