// What becomes of a case.
#include "batch.h"

const char *const warning_summaries[] = {
    [WARNING_NAN] = "not right with NaN",
    [WARNING_IN_PLACE] = "not right in place",
    [WARNING_UNINITIALISED] = "uses uninitialised values that reach no output",
    [WARNING_EXCHANGE] =
        "work-groups race unless its atomics and fences order them, which Oclgrind cannot follow",
};

void add_warning(entry_t *entry, warning_id_t id, status_t status, const char *reason)
{
    entry->warnings[id].status = status;
    copy_text(entry->warnings[id].reason, sizeof entry->warnings[id].reason, reason);
}

void settle(entry_t *entry, status_t status, const fault_t *reason)
{
    // Those tries come last, so the case has passed all else.
    if (status != STATUS_OK && entry->trying != NO_WARNING) {
        add_warning(entry, entry->trying, status, reason->message);
        status = STATUS_OK;
    }
    entry->status = status;
    if (status != STATUS_OK)
        entry->reason = *reason;
    entry->settled = true;
}

void settle_rest(entry_t *entries, size_t count, status_t status, const fault_t *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!entries[i].settled)
            settle(&entries[i], status, reason);
}

specimen_t specimen_of(const entry_t *entry, const batch_t *batch, const device_facts_t *device)
{
    return (specimen_t){device, entry->c, entry->choices, batch->input, entry->generator, entry->seed};
}

failure_t failure_of(const entry_t *entry, const batch_t *batch, const device_facts_t *device)
{
    failure_kind_t kind = entry->has_finding                ? FAILURE_FINDING
                          : entry->status == STATUS_TIMEOUT ? FAILURE_TIMEOUT
                          : entry->built                    ? FAILURE_RESULT
                                                            : FAILURE_BUILD;
    return (failure_t){specimen_of(entry, batch, device), NO_WARNING, kind, entry->comparison, entry->reason};
}

static failure_t warning_of(const entry_t *entry, warning_id_t id, const batch_t *batch,
                            const device_facts_t *device)
{
    const warning_t *warning = &entry->warnings[id];
    failure_t failure = {specimen_of(entry, batch, device), id, .kind = FAILURE_FINDING};
    failure.specimen.generator = id == WARNING_NAN ? &generators[GENERATOR_NAN] : batch->input->generator;
    failure.specimen.c.in_place |= id == WARNING_IN_PLACE;
    if (id == WARNING_NAN || id == WARNING_IN_PLACE)
        failure.kind = warning->status == STATUS_TIMEOUT ? FAILURE_TIMEOUT : FAILURE_RESULT;
    copy_text(failure.reason.message, sizeof failure.reason.message, warning->reason);
    return failure;
}

void report_failures(const observer_t *observer, const entry_t *entry, const batch_t *batch,
                     const device_facts_t *device)
{
    for (warning_id_t id = NO_WARNING; id < WARNING_COUNT && observer->failure; id++) {
        if (id == NO_WARNING ? !went_wrong(entry)
                             : went_wrong(entry) || entry->warnings[id].status == STATUS_OK)
            continue;
        failure_t failure =
            id == NO_WARNING ? failure_of(entry, batch, device) : warning_of(entry, id, batch, device);
        observer->failure(observer->context, &failure);
    }
}
