// What the planners behind `tuned` share.
#ifndef SCANBENCH_JOB_H
#define SCANBENCH_JOB_H

#include "tuned_shapes.h"

typedef struct {
    const case_t *c;
    const device_facts_t *device;
    tuning_t tuning;
    plan_t *plan;
} job_t;

// A pinned case keeps the user's own words as its params.
#define DESCRIBE(job, ...) ((job)->c->params ? (void)0 : add_param((job)->plan, __VA_ARGS__))

// The totals and carries of kernels/lib/carry.cl: `chains` runs of `tiles` each, in which `lanes` work-items
// look `window` tiles back.
argument_t reserve_carries(const job_t *job, uint64_t chains, uint64_t tiles, unsigned lanes, unsigned window);

// For every problem but a flat array from its start.
status_t plan_segments(const job_t *job, fault_t *fault);

#endif
