// NVIDIA's instruments, for the CUDA device that is open. Each may be missing from a build or a machine.
#ifndef SCANBENCH_INSTRUMENTS_H
#define SCANBENCH_INSTRUMENTS_H

#include "device.h"

// Has CUPTI note each kernel from now on, a library's too. STATUS_UNAVAILABLE where it cannot.
status_t kernel_log_start(fault_t *fault);
// Moves the kernels that have finished since the latest one with this name into the timeline.
void kernel_log_take(const char *after_kernel, timeline_t *timeline);
void kernel_log_stop(void);

// A card has too few counters for one run, so the work is repeated. Both callbacks must wait for the device.
typedef struct {
    void *context;
    status_t (*prepare)(void *context, fault_t *fault); // not counted
    status_t (*run)(void *context, fault_t *fault);
} counted_work_t;

typedef struct {
    const char *name; // as Nsight Compute has it
    bool required;    // else a card that lacks it gives NaN
    double value;
} counter_t;

// Needs no card. Sets the value of each counter that a chip, such as "GH100", has to 0, and its name to the
// one that the chip uses. The others get NaN.
status_t find_counters(const char *chip, counter_t *counters, size_t count, fault_t *fault);
// STATUS_UNAVAILABLE says how to get CUPTI or permission. STATUS_USAGE names a required counter that is
// unknown.
status_t read_counters(const device_facts_t *device, const counted_work_t *work, counter_t *counters,
                       size_t count, fault_t *fault);

// An NVTX range, which Nsight shows and can filter by. It costs next to nothing when no tool listens.
void range_begin(const char *name);
void range_end(void);

#endif
