// `tuned` for every problem but a flat array from its start.
#ifndef SCANBENCH_SEGMENTS_H
#define SCANBENCH_SEGMENTS_H

#include "job.h"

status_t plan_segments(const job_t *job, fault_t *fault);

#endif
