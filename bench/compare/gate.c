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
    const grouping_t *winners = &matchup->after->winners;
    for (size_t i = 0; i < winners->count; i++)
        if (grouping_find(&matchup->before->winners, winners->groups[i].rows[0]))
            return true;
    return false;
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
        unmatched->before->label, unmatched->after->label, comparison->of_runs ? "device, " : "");
}

bool find_comparison(file_comparison_t *comparison, const collection_t *collection)
{
    *comparison = (file_comparison_t){.of_runs = files_name_same_devices(collection), .margin = USUAL_MARGIN};
    const table_t *table = &collection->table;
    bool is_posed = comparison->of_runs;
    for (size_t i = 1; i < table->count && !is_posed; i++)
        is_posed = !rows_match(table->rows, &table->rows[i], BY_MODEL);
    fault_t fault;
    return is_posed && comparison_make(comparison, collection, &fault) == STATUS_OK &&
           require_matches(comparison, false, &fault) == STATUS_OK;
}

void tally_pair(tally_t *tally, const pair_t *pair)
{
    bool had_time = pair->before && row_has_time(pair->before);
    bool has_time = pair->after && row_has_time(pair->after);
    tally->cases++;
    tally->absent += !pair->after;
    tally->lost_time += had_time && !has_time;
    if (pair->verdict == VERDICT_BROKEN || (had_time && has_time))
        tally->verdicts[pair->verdict]++;
    else if (has_time)
        tally->added++;
    else if (had_time || !pair->after)
        tally->gone++;
    else
        tally->untimed++;
}

bool gate_is_set(gate_t gate)
{
    return gate.limit >= 0 || gate.refuses_missing;
}

static size_t count_matched(const tally_t *tally)
{
    const size_t *verdicts = tally->verdicts;
    return verdicts[VERDICT_FASTER] + verdicts[VERDICT_SAME] + verdicts[VERDICT_UNCLEAR] +
           verdicts[VERDICT_SLOWER];
}

static bool is_too_unclear(gate_t gate, const tally_t *tally)
{
    return gate.limit >= 0 && !gate.allows_unclear &&
           2 * tally->verdicts[VERDICT_UNCLEAR] > count_matched(tally);
}

static void describe_gate(gate_t gate, const tally_t *tally, size_t slower, bool fails, text_t *line)
{
    text_add(line, fails ? "the gate fails: " : "the gate passes");
    if (is_too_unclear(gate, tally))
        text_printf(line, "%zu of the %zu matched cases are unclear, ", tally->verdicts[VERDICT_UNCLEAR],
                    count_matched(tally));
    if (fails && gate.limit >= 0)
        text_printf(line, "%zu case%s surely slower by more than %g%%, ", slower,
                    slower == 1 ? " is" : "s are", 100 * gate.limit);
    if (fails && gate.refuses_missing)
        text_printf(line, "%zu had a time and now %s none, ", tally->lost_time,
                    tally->lost_time == 1 ? "has" : "have");
    if (fails)
        text_printf(line, "and %zu %s broken", tally->verdicts[VERDICT_BROKEN],
                    tally->verdicts[VERDICT_BROKEN] == 1 ? "is" : "are");
    else if (tally->absent > 0) // a run that stopped early passes on the cases that it has
        text_printf(line, ", but %zu of the first file's cases did not run again", tally->absent);
    text_printf(line, "; of %zu case%s, %zu unclear, %zu untimed, %zu gone", tally->cases,
                tally->cases == 1 ? "" : "s", tally->verdicts[VERDICT_UNCLEAR], tally->untimed, tally->gone);
    if (is_too_unclear(gate, tally))
        text_add(line, ". A quiet machine, larger sizes or a wider --margin leave fewer unclear; "
                       "--allow-unclear lets them pass");
}

status_t comparison_judge(const file_comparison_t *comparison, gate_t gate, fault_t *fault)
{
    if (!gate_is_set(gate))
        return require_matches(comparison, false, fault);
    tally_t tally = {0};
    size_t slower = 0;
    for (const matchup_t *matchup = comparison->matchups;
         matchup < comparison->matchups + comparison->matchup_count; matchup++) {
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
            tally_pair(&tally, pair);
            // A limit inside the margin is the stricter of the two, and holds. The host loops time the
            // machine.
            slower += gate.limit >= 0 && pair->low > 1 + gate.limit && !row_ran_on_host(pair->before);
        }
    }
    bool fails = tally.verdicts[VERDICT_BROKEN] > 0 || (gate.refuses_missing && tally.lost_time > 0);
    if (!fails)
        TRY(require_matches(comparison, true, fault));
    fails = fails || slower > 0 || is_too_unclear(gate, &tally);
    text_t line = {0};
    describe_gate(gate, &tally, slower, fails, &line);
    fault_describe(fault, "%s", line.chars);
    text_free(&line);
    return fails ? STATUS_WRONG : STATUS_OK;
}
