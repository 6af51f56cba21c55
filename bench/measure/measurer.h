// A worker's open device, with the instruments that check and time cases on it.
#ifndef SCANBENCH_MEASURER_H
#define SCANBENCH_MEASURER_H

#include "digest.h"
#include "outcome.h"
#include <stdatomic.h>

// Which outcome the worker is busy with, for its parent to watch.
typedef struct {
    _Atomic(outcome_t *) outcome; // NULL during work for the whole batch
    stage_clock_t clock;
    // The algorithm that cost a worker when it was tried for each warning, and so is not tried again.
    const algorithm_t *fatal[WARNING_COUNT];
    // Stands for no case while several programs are built at once. Once it has cost a worker it is settled,
    // and each case then builds its own, which finds the one to blame.
    outcome_t building;
} activity_t;

typedef struct {
    device_context_t dc;
    stopwatch_t stopwatch;
    digester_t digester;
    throttle_monitor_t *throttle;
    const settings_t *settings;
    activity_t *activity;
} measurer_t;

// After a failure the measurer must still be closed.
status_t measurer_open(measurer_t *measurer, const device_facts_t *device, const settings_t *settings,
                       activity_t *activity, fault_t *fault);
void measurer_close(measurer_t *measurer);

// Settles every outcome, and returns true. Or it returns false as soon as one case's error may have broken
// the device: that outcome is settled, and the others need a new process.
bool run_batch(measurer_t *measurer, const batch_t *batch, outcome_t *outcomes, size_t count);

#endif
