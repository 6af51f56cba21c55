// A child process that runs one device's batches. It is replaced when it crashes, hangs or loses the device.
#ifndef SCANBENCH_WORKER_H
#define SCANBENCH_WORKER_H

#include "child.h"
#include "measurer.h"

// Shared with the child. Its pointers are to things that were there before the fork.
typedef struct {
    activity_t activity;
    batch_t batch;
    size_t count;
    outcome_t outcomes[];
} worksheet_t;

typedef struct {
    const device_facts_t *device;
    const settings_t *settings;
    worksheet_t *sheet; // the caller fills in the batch and its outcomes
    size_t sheet_bytes;
    pid_t child; // 0 when there is none
    int socket;
} worker_t;

status_t worker_open(worker_t *worker, const device_facts_t *device, const settings_t *settings,
                     size_t max_outcomes, fault_t *fault);
// Settles every outcome, unless it is interrupted. `tick`, which may be NULL, is called a few times a second.
status_t worker_run(worker_t *worker, void (*tick)(void *context), void *context, fault_t *fault);
void worker_close(worker_t *worker);

#endif
