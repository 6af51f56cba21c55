// Checks and times the cases that share one input.
#ifndef SCANBENCH_BATCH_H
#define SCANBENCH_BATCH_H

#include "base/statistics.h"
#include "digest.h"
#include "stopwatch.h"
#include "sweep/run.h"
#include <stdatomic.h>

typedef struct {
    status_t status; // STATUS_OK when there is no such warning
    char reason[508];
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
    estimate_t time;
    unsigned launches;
    timer_kind_t timer;
    char throttling[64];
    warning_t warnings[WARNING_COUNT];
    warning_id_t trying; // what a failure at this moment would be a warning of
} entry_t;

// Which entry the worker is busy with, for its parent to watch.
typedef struct {
    _Atomic(entry_t *) entry; // NULL during work for the whole batch
    _Atomic double since;
    // The algorithm that cost a worker when it was tried for each warning, and so is not tried again.
    const algorithm_t *fatal[WARNING_COUNT];
} activity_t;

typedef struct {
    rig_t rig;
    stopwatch_t stopwatch;
    digester_t digester;
    throttle_monitor_t *throttle;
    const settings_t *settings;
    activity_t *activity;
} station_t;

// After a failure the station must still be closed.
status_t station_open(station_t *station, const backend_t *backend, const device_facts_t *device,
                      const settings_t *settings, activity_t *activity, fault_t *fault);
void station_close(station_t *station);

// Starts an entry for the case, settled already if the case is beyond the device.
void plan_entry(entry_t *entry, const case_t *c, const batch_t *batch, const device_facts_t *device,
                const sweep_t *sweep);
void add_warning(entry_t *entry, warning_id_t id, status_t status, const char *reason);
void settle(entry_t *entry, status_t status, const fault_t *reason);
void settle_rest(entry_t *entries, size_t count, status_t status, const fault_t *reason);

specimen_t specimen_of(const entry_t *entry, const batch_t *batch, const device_facts_t *device);
failure_t failure_of(const entry_t *entry, const batch_t *batch, const device_facts_t *device);
// Hands the observer the failure, or else each warning.
void report_failures(const observer_t *observer, const entry_t *entry, const batch_t *batch,
                     const device_facts_t *device);

static inline bool went_wrong(const entry_t *entry)
{
    return entry->status != STATUS_OK && entry->status != STATUS_LIMIT;
}

// Settles every entry, and returns true. Or it returns false as soon as one case's error may have broken
// the device: that entry is settled, and the others need a new process.
bool run_batch(station_t *station, const batch_t *batch, entry_t *entries, size_t count);

#endif
