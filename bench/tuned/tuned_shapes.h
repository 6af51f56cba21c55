// The choices that `tuned` makes: which design to run, and in what shape.
#ifndef SCANBENCH_TUNED_SHAPES_H
#define SCANBENCH_TUNED_SHAPES_H

#include "job.h"
#include "tuned.h"

extern const char *const design_names[DESIGN_COUNT];

enum { WINDOW_UNIT = 32 }; // a scan in strips looks back this many tiles for each one of its `window`

// Elements in a pack of kernels/lib/pack.cl: 16 bytes of the wider of the arrays that are moved in packs.
unsigned pack_length(const problem_t *problem);
// Why the ring cannot run the case in any shape; NULL when it can.
const char *ring_refusal(const case_t *c, const device_facts_t *device);
// Whether the ring may ask L2 to keep its input. Some of that outlasts the eviction before a cold sample.
// Only in an array of over 128 MiB is it gone by the time that the next sample reads so far.
bool may_keep_input(const case_t *c);
// Whether the totals of single packs are combined in order, as ORDERS_PACKS in the kernels.
bool orders_packs(const problem_t *problem);
// As exchange_t in kernels/lib/exchange.cl, for `strips` in this shape.
uint64_t exchange_bytes(const case_t *c, const device_facts_t *device, const tuning_t *tuning);

// The built-in choice for the case on this device, overridden by the case's params or else its tuning.
status_t choose_tuning(const case_t *c, const device_facts_t *device, tuning_t *tuning, fault_t *fault);

#endif
