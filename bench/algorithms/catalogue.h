// The built-in algorithms, references and baselines.
#ifndef SCANBENCH_CATALOGUE_H
#define SCANBENCH_CATALOGUE_H

#include "plan/plan.h"

extern const algorithm_t algorithms[];
extern const size_t algorithm_count;

// NULL when there is none.
const algorithm_t *find_algorithm(const char *name);
// Whether it is run on this device when the user names no algorithm.
bool runs_by_default(const algorithm_t *algorithm, const device_facts_t *device);

#endif
