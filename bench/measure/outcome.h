// What becomes of a case, and what it takes to run it again.
#ifndef SCANBENCH_OUTCOME_H
#define SCANBENCH_OUTCOME_H

#include "base/statistics.h"
#include "batch.h"
#include "problem/reference.h"

// One case, with all that it takes to run it again.
typedef struct {
    const device_facts_t *device;
    case_t c;
    choices_t choices;
    const input_t *input;
    const generator_t *generator; // stands in for the input, if not NULL
    uint64_t seed;
} replay_t;

// The user's gates go with the user's input. NULL stands for the operator's own.
static inline const input_t *gates_of(const replay_t *replay)
{
    return replay->c.problem.op->takes_gates && replay->generator == replay->input->generator
               ? replay->input->gates
               : NULL;
}

typedef enum { FAILURE_BUILD, FAILURE_RESULT, FAILURE_TIMEOUT, FAILURE_FINDING } failure_kind_t;

// A warning is about a case that is right as it was asked for.
typedef enum {
    NO_WARNING,
    WARNING_NAN,
    WARNING_SUBNORMAL,
    WARNING_IN_PLACE,
    WARNING_RANGE,         // partial products overflow or underflow where the plain loop does not
    WARNING_UNINITIALISED, // such values reach no output
    WARNING_EXCHANGE,      // a race between work-groups, which fences or atomics may well make safe
    WARNING_COUNT
} warning_id_t;
extern const char *const warning_summaries[WARNING_COUNT];

typedef struct {
    replay_t replay;
    warning_id_t warning;
    failure_kind_t kind; // a crash is a result; a finding is a sanitizer's
    comparison_t comparison;
    fault_t reason;
} failure_t;

typedef struct {
    status_t status; // STATUS_OK when there is no such warning
    char reason[500];
    const generator_t *generator;
} warning_t;

// A case and what became of it. Plain data, since it is shared between processes.
typedef struct {
    case_t c;
    choices_t choices;
    bool settled; // the rest is final
    status_t status;
    fault_t reason;
    bool built, has_finding;      // the latter from a sanitizer
    const generator_t *generator; // of the latest input that it ran on; NULL for a file
    uint64_t seed;
    comparison_t comparison; // of its latest output
    double max_error;
    bool repeatable;
    bool was_tried_for_falls, fell;
    estimate_t time;
    double host_us; // in one launch
    unsigned launches;
    timer_kind_t timer;
    char throttling[64];
    warning_t warnings[WARNING_COUNT];
    warning_id_t trying; // what a failure at this moment would be a warning of
} outcome_t;

// Starts an outcome for the case, settled already if the case is beyond the device.
void admit_case(outcome_t *outcome, const case_t *c, const batch_t *batch, const device_facts_t *device,
                const settings_t *settings);
void add_warning(outcome_t *outcome, warning_id_t id, status_t status, const char *reason);
void settle(outcome_t *outcome, status_t status, const fault_t *reason);
void settle_rest(outcome_t *outcomes, size_t count, status_t status, const fault_t *reason);

replay_t replay_of(const outcome_t *outcome, const batch_t *batch, const device_facts_t *device);
failure_t failure_of(const outcome_t *outcome, const batch_t *batch, const device_facts_t *device);
failure_t warning_of(const outcome_t *outcome, warning_id_t id, const batch_t *batch,
                     const device_facts_t *device);

// Whether it must keep products in range, let no running sum fall, and be right with NaN. The other built-in
// algorithms are there to show the plain ways.
static inline bool promises_all(const algorithm_t *algorithm)
{
    return !algorithm->user && strcmp(algorithm->name, "tuned") == 0;
}

static inline bool went_wrong(const outcome_t *outcome)
{
    return outcome->status != STATUS_OK && outcome->status != STATUS_LIMIT;
}

#endif
