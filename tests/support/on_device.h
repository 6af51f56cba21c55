// Runs hand-made cases on the devices that bench-run would choose.
#ifndef SCANBENCH_TESTS_ON_DEVICE_H
#define SCANBENCH_TESTS_ON_DEVICE_H

#include "measure/worker.h"
#include "support.h"

// Runs the tests once on each device; only on the one that the first argument selects, if there is one.
int run_on_devices(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

// The tests may change these, and get the defaults back for the next test if they call `restart`.
extern device_facts_t device;
extern settings_t settings;
int restart(void **state);

// CI has no GPU, so a run on one is rare and always tries every combination.
static inline bool is_thorough_on_device(void)
{
    return device.is_gpu || is_thorough();
}

// Runs cases of one type, operator, size and offset as a batch. The outcomes last until the next call.
const outcome_t *run_cases(const case_t *cases, size_t count, size_t generator);

// Fails the test unless the case is right. With `may_skip`, a skipped case passes too.
void assert_right(const outcome_t *outcome, bool may_skip);

typedef struct {
    case_t cases[64];
    size_t count;
} lineup_t;

// Runs its cases on random input of this size and offset.
const outcome_t *run_lineup(lineup_t *lineup, uint64_t n, uint64_t offset);

#endif
