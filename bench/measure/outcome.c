// What becomes of a case.
#include "outcome.h"

#include "user/user_kernel.h"

const char *const warning_summaries[] = {
    [WARNING_NAN] = "not right with NaN",
    [WARNING_SUBNORMAL] = "not right with subnormal numbers",
    [WARNING_RANGE] = "its partial products leave the type's range",
    [WARNING_IN_PLACE] = "not right in place",
    [WARNING_UNINITIALISED] = "uses uninitialised values that reach no output",
    [WARNING_EXCHANGE] =
        "work-groups race unless its atomics and fences order them, which Oclgrind cannot follow",
};

void add_warning(outcome_t *outcome, warning_id_t id, status_t status, const char *reason)
{
    if (id == WARNING_IN_PLACE && in_place_answer(outcome->c.algorithm) == SAID_YES) {
        outcome->c.in_place = outcome->settled = true;
        outcome->status = status;
        fault_describe(&outcome->reason, "in place, which the header promises: %s", reason);
        return;
    }
    if (id == WARNING_NAN && promises_all(outcome->c.algorithm)) {
        outcome->settled = true;
        outcome->status = status;
        fault_describe(&outcome->reason, "%s", reason);
        return;
    }
    outcome->warnings[id].status = status;
    outcome->warnings[id].generator = outcome->generator;
    copy_text(outcome->warnings[id].reason, sizeof outcome->warnings[id].reason, reason);
}

void settle(outcome_t *outcome, status_t status, const fault_t *reason)
{
    // What a framework lacks or gets wrong is no fault of the run.
    if ((outcome->c.algorithm->traits & IS_PYTHON) && !outcome->c.algorithm->user && status != STATUS_OK &&
        status != STATUS_LIMIT) {
        outcome->status =
            FAIL(&outcome->reason, STATUS_LIMIT, "it gives no right result: %s", reason->message);
        outcome->settled = true;
        return;
    }
    // Those tries come last, so the case has passed all else.
    if (status != STATUS_OK && outcome->trying != NO_WARNING) {
        add_warning(outcome, outcome->trying, status, reason->message);
    } else {
        outcome->status = status;
        if (status != STATUS_OK)
            outcome->reason = *reason;
    }
    outcome->settled = true;
}

void settle_rest(outcome_t *outcomes, size_t count, status_t status, const fault_t *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!outcomes[i].settled)
            settle(&outcomes[i], status, reason);
}

replay_t replay_of(const outcome_t *outcome, const batch_t *batch, const device_facts_t *device)
{
    return (replay_t){device, outcome->c, outcome->choices, batch->input, outcome->generator, outcome->seed};
}

failure_t failure_of(const outcome_t *outcome, const batch_t *batch, const device_facts_t *device)
{
    failure_kind_t kind = outcome->has_finding                ? FAILURE_FINDING
                          : outcome->status == STATUS_TIMEOUT ? FAILURE_TIMEOUT
                          : outcome->built                    ? FAILURE_RESULT
                                                              : FAILURE_BUILD;
    return (failure_t){replay_of(outcome, batch, device), NO_WARNING, kind, outcome->comparison,
                       outcome->reason};
}

failure_t warning_of(const outcome_t *outcome, warning_id_t id, const batch_t *batch,
                     const device_facts_t *device)
{
    const warning_t *warning = &outcome->warnings[id];
    failure_t failure = {replay_of(outcome, batch, device), id, .kind = FAILURE_FINDING};
    bool is_from_sanitizer = id == WARNING_UNINITIALISED || id == WARNING_EXCHANGE;
    failure.replay.generator = is_from_sanitizer ? batch->input->generator : warning->generator;
    failure.replay.c.in_place |= id == WARNING_IN_PLACE;
    if (!is_from_sanitizer && id != WARNING_RANGE) // which is a warning even when it is asked for
        failure.kind = warning->status == STATUS_TIMEOUT ? FAILURE_TIMEOUT : FAILURE_RESULT;
    copy_text(failure.reason.message, sizeof failure.reason.message, warning->reason);
    return failure;
}
