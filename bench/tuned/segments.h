// `tuned` for every problem but a flat array from its start.
#ifndef SCANBENCH_SEGMENTS_H
#define SCANBENCH_SEGMENTS_H

#include "job.h"

enum { FEW_LINES = 128 }; // a matrix of no more has programs of its own in the library

status_t plan_segments(const job_t *job, fault_t *fault);

#endif
