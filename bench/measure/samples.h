// Samples: runs that are timed, and then checked like any other.
#ifndef SCANBENCH_SAMPLES_H
#define SCANBENCH_SAMPLES_H

#include "inspect.h"

typedef struct {
    stopwatch_t *stopwatch; // NULL for a run that is not timed
    cache_mode_t cache;
    unsigned padding; // empty launches that come first
    inspection_t inspection;
    double microseconds;   // 0 if the stopwatch dropped the time
    double pacing_seconds; // spent in learning how to time a program
    bool meets_new_nudge;
} sample_t;

status_t take_sample(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault);
// Whether the result of a changed element can be worked out from that element alone. Then each sample has one
// at a new place, and the workload itself is not nudged.
bool follows_nudges_alone(const prepared_t *prepared, const workload_t *workload);

// The same for the host's baselines, which are plain loops on one core.
status_t take_host_sample(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault);
void evict_host_cache(cache_mode_t cache, uint64_t input_bytes);

#endif
