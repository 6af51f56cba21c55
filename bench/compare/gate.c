// Whether a comparison says anything, and whether it passes.
#include "verdict.h"
#include "winners.h"

#include <inttypes.h>
#include <math.h>

// Every sweep has the same baselines, so they count only where there is nothing else.
static bool has_match(const matchup_t *matchup)
{
    bool any[2] = {false, false}, matched[2] = {false, false}; // by whether they are baselines
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
        bool is_baseline = row_is_baseline(pair->after ? pair->after : pair->before);
        any[is_baseline] = true;
        matched[is_baseline] |= pair->before && pair->verdict != VERDICT_MISSING && row_passed(pair->before);
    }
    return matched[!any[0]];
}

// Devices with no algorithm in common still have winners to set side by side.
static bool share_a_size(const matchup_t *matchup)
{
    grouping_t sizes = {.by = BY_TASK | BY_SIZE};
    const group_t *before = &matchup->before->rows, *after = &matchup->after->rows;
    bool shared = false;
    for (size_t i = 0; i < before->count; i++)
        if (row_competes(before->rows[i]))
            grouping_add(&sizes, before->rows[i]);
    for (size_t i = 0; i < after->count && !shared; i++)
        shared = row_competes(after->rows[i]) && grouping_find(&sizes, after->rows[i]);
    grouping_free(&sizes);
    return shared;
}

static status_t require_matches(const file_comparison_t *comparison, bool is_gate, fault_t *fault)
{
    bool each_must_match = comparison->of_runs || is_gate;
    const matchup_t *unmatched = NULL;
    for (size_t i = comparison->matchup_count; i-- > 0;) {
        const matchup_t *matchup = &comparison->matchups[i];
        if (!has_match(matchup) && (each_must_match || !share_a_size(matchup)))
            unmatched = matchup;
        else if (!each_must_match)
            return STATUS_OK;
    }
    if (!unmatched)
        return STATUS_OK;
    return FAIL(
        fault, STATUS_USAGE,
        "nothing matched between %s and %s: no case that passed in the first is in the second with the "
        "same %salgorithm, type, size, shape, input and cache mode",
        unmatched->before->label.chars, unmatched->after->label.chars, comparison->of_runs ? "device, " : "");
}

status_t comparison_judge(const file_comparison_t *comparison, double limit, fault_t *fault)
{
    TRY(require_matches(comparison, limit >= 0, fault));
    size_t slower = 0, broken = 0;
    for (const matchup_t *matchup = comparison->matchups;
         matchup < comparison->matchups + comparison->matchup_count; matchup++) {
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
            broken += pair->verdict == VERDICT_BROKEN;
            // A limit inside the margin is the stricter of the two, and holds. The host loops time the
            // machine.
            slower += pair->low > 1 + limit && !row_ran_on_host(pair->before);
        }
    }
    if (limit < 0 || slower + broken == 0)
        return STATUS_OK;
    return FAIL(fault, STATUS_WRONG,
                "the gate fails: %zu case%s surely slower by more than %g%%, and %zu no longer ok", slower,
                slower == 1 ? " is" : "s are", 100 * limit, broken);
}
