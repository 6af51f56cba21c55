// The choices that `tuned` makes: which design to run, and in what shape.
#ifndef SCANBENCH_TUNED_SHAPES_H
#define SCANBENCH_TUNED_SHAPES_H

#include "plan/planning.h"
#include "tuned.h"

typedef enum { DESIGN_GLOBAL, DESIGN_CHUNKS, DESIGN_STRIPS, DESIGN_RING, DESIGN_COUNT } design_t;
extern const char *const design_names[DESIGN_COUNT];

enum { WINDOW_UNIT = 32 }; // a scan in strips looks back this many tiles for each one of its `window`

// docs/tuning.md says what each means to each design. The key of `packs` is `rows`.
typedef struct {
    unsigned design;
    unsigned workers, packs, ahead, stages, groups, stream, patience, window, stagger, width;
} tuning_t;

// Elements in a pack of kernels/lib/pack.cl: 16 bytes of the wider of the arrays that are moved in packs.
unsigned pack_length(const problem_t *problem);
unsigned state_size(const problem_t *problem);
// The packs that a work-item can hold in registers.
unsigned most_packs(const device_facts_t *device);
unsigned power_of_two_between(uint64_t least, uint64_t wanted, uint64_t most);
// As SLOT_WORDS in kernels/lib/tile_status.cl.
unsigned slot_words(const problem_t *problem, const device_facts_t *device);
// Why the ring cannot run the case in any shape; NULL when it can.
const char *ring_refusal(const case_t *c, const device_facts_t *device);
// Whether the ring may ask L2 to keep its input. Some of that outlasts the eviction before a cold sample.
// Only in an array of over 128 MiB is it gone by the time that the next sample reads so far.
bool may_keep_input(const case_t *c);
// As exchange_t in kernels/lib/exchange.cl, for `strips` in this shape.
uint64_t exchange_bytes(const case_t *c, const device_facts_t *device, const tuning_t *tuning);

// The built-in choice for the case on this device, overridden by the case's params or else its tuning.
status_t choose_tuning(const case_t *c, const device_facts_t *device, tuning_t *tuning, fault_t *fault);

#endif
