// Splits the rows into sides, and pairs each side's cases with those of the side that it is set against.
#include "remarks.h"
#include "verdict.h"
#include "winners.h"

#include "base/base.h"
#include "results/series.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PAIRS = 16000000 };

bool files_name_same_devices(const collection_t *collection)
{
    bool same = collection->source_count > 1;
    for (size_t i = 1; i < collection->source_count && same; i++) {
        grouping_t first = group_source(collection, &collection->sources[0], BY_MODEL);
        grouping_t own = group_source(collection, &collection->sources[i], BY_MODEL);
        size_t shared = 0;
        for (size_t k = 0; k < own.count; k++)
            shared += grouping_find(&first, own.groups[k].rows[0]) != NULL;
        same = shared == own.count || shared == first.count;
        grouping_free(&first);
        grouping_free(&own);
    }
    return same;
}

static const row_t *first_row(const side_t *side)
{
    return side->rows.rows[0];
}

static void add_sides(file_comparison_t *comparison, const source_t *source)
{
    grouping_t parts = group_source(comparison->collection, source, comparison->of_runs ? 0 : BY_DEVICE);
    comparison->sides = reallocate(comparison->sides, comparison->side_count + parts.count, sizeof(side_t));
    for (size_t i = 0; i < parts.count; i++) {
        grouping_t winners = comparison->of_runs ? (grouping_t){0} : group_winners(&parts.groups[i]);
        comparison->sides[comparison->side_count++] = (side_t){parts.groups[i], winners, .path = source->path,
                                                               .is_survey = is_survey(&parts.groups[i])};
        parts.groups[i].rows = NULL;
    }
    grouping_free(&parts);
}

static void label_sides(file_comparison_t *comparison)
{
    side_t *sides = comparison->sides, *end = sides + comparison->side_count;
    group_t firsts = {0};
    for (const side_t *side = sides; side < end; side++)
        group_add(&firsts, first_row(side));
    grouping_t devices = group_rows(&firsts, BY_DEVICE, NULL), models = group_models(&firsts);
    free(firsts.rows);
    for (side_t *side = sides; side < end; side++) {
        side->label = comparison->of_runs ? side->path : device_label(first_row(side), &models);
        if (!comparison->of_runs && !first_row(side)->run &&
            grouping_find(&devices, first_row(side))->count > 1)
            side->label = intern("%s in %s", side->label, side->path);
    }
    grouping_free(&models);
    grouping_free(&devices);
}

// Gives each row of `after` that has no partner yet the first free row of `before` with the same case.
// `taken` goes by a row's distance in the table from the first of `before`.
static void find_partners(const group_t *before, const group_t *after, roles_t by, bool *taken,
                          const row_t **partners)
{
    grouping_t cases = {.by = by};
    for (size_t i = before->count; i-- > 0;) // so that each group gives up its first row first
        if (!taken[before->rows[i] - before->rows[0]])
            grouping_add(&cases, before->rows[i]);
    for (size_t i = 0; i < after->count && cases.count > 0; i++) {
        group_t *group = partners[i] ? NULL : grouping_find(&cases, after->rows[i]);
        if (group && group->count > 0) {
            partners[i] = group->rows[--group->count];
            taken[partners[i] - before->rows[0]] = true;
        }
    }
    grouping_free(&cases);
}

static void match(const file_comparison_t *comparison, matchup_t *matchup)
{
    const group_t *before = &matchup->before->rows, *after = &matchup->after->rows;
    bool *taken =
        allocate_zeroed((size_t)(before->rows[before->count - 1] - before->rows[0]) + 1, sizeof *taken);
    const row_t **partners = allocate_zeroed(after->count, sizeof(const row_t *));
    if (comparison->of_runs) // by card if it can be; but a pool of machines seldom gives the same one twice
        find_partners(before, after, BY_CASE, taken, partners);
    find_partners(before, after, BY_CASE & ~(comparison->of_runs ? BY_CARD : BY_DEVICE), taken, partners);

    const collection_t *files = comparison->collection;
    bool is_in_earlier_file =
        files->source_count > 1 && after->rows[0] < files->table.rows + files->sources[0].end;
    matchup->pairs = reallocate(NULL, before->count + after->count, sizeof(pair_t));
    for (size_t i = 0; i < after->count; i++) {
        pair_t pair = judge_rows(partners[i], after->rows[i], comparison->margin);
        if (!comparison->of_runs && pair.verdict == VERDICT_BROKEN && !row_is_problem(pair.after))
            pair.verdict = VERDICT_MISSING; // a device may lack what an algorithm needs
        if (pair.verdict == VERDICT_BROKEN && is_in_earlier_file && !(pair.before && row_passed(pair.before)))
            pair.verdict = VERDICT_MISSING; // it is no new fault
        matchup->pairs[matchup->count++] = pair;
    }
    for (size_t i = 0; i < before->count; i++)
        if (!taken[before->rows[i] - before->rows[0]])
            matchup->pairs[matchup->count++] = judge_rows(before->rows[i], NULL, comparison->margin);
    free(taken);
    free(partners);
    if (comparison->of_runs)
        allow_for_drift(matchup->pairs, matchup->count, comparison->margin);
}

// Among the first `count` sides: the same device if it is there, else the first on the same back end.
static const side_t *choose_rival(const side_t *sides, size_t count, const side_t *side)
{
    const roles_t likenesses[] = {BY_DEVICE, BY_BACKEND};
    for (size_t i = 0; i < COUNT_OF(likenesses); i++)
        for (const side_t *rival = sides; rival < sides + count; rival++)
            if (rows_match(first_row(rival), first_row(side), likenesses[i]))
                return rival;
    return sides;
}

static void choose_matchups(file_comparison_t *comparison, size_t in_first_file)
{
    const side_t *sides = comparison->sides;
    matchup_t *matchups = comparison->matchups = allocate_zeroed(comparison->side_count, sizeof *matchups);
    bool *used = allocate_zeroed(in_first_file, sizeof *used);
    for (const side_t *side = sides + in_first_file; side < sides + comparison->side_count; side++) {
        const side_t *rival = choose_rival(sides, in_first_file, side);
        matchups[comparison->matchup_count++] = (matchup_t){.before = rival, .after = side};
        used[rival - sides] = true;
    }
    // The first file's other devices are not dropped either.
    const side_t *main_rival = comparison->matchup_count > 0 ? matchups[0].before : sides;
    for (const side_t *side = sides; side < sides + in_first_file; side++) {
        const side_t *rival = choose_rival(sides, (size_t)(side - sides), side);
        bool alike = rival != side && strcmp(first_row(rival)->backend, first_row(side)->backend) == 0;
        if (!used[side - sides] && side != main_rival)
            matchups[comparison->matchup_count++] =
                (matchup_t){.before = alike ? rival : main_rival, .after = side};
    }
    free(used);
}

static status_t find_sides(file_comparison_t *comparison, size_t *in_first_file, fault_t *fault)
{
    enum { MAX_SIDES = 4096 };
    const collection_t *collection = comparison->collection;
    for (const source_t *source = collection->sources;
         source < collection->sources + collection->source_count; source++) {
        add_sides(comparison, source);
        *in_first_file = source == collection->sources ? comparison->side_count : *in_first_file;
    }
    if (comparison->side_count < 2)
        return FAIL(fault, STATUS_USAGE, "nothing to compare: give a second file%s",
                    comparison->of_runs ? "" : ", or one that holds several devices");
    if (comparison->side_count > MAX_SIDES)
        return FAIL(fault, STATUS_USAGE, "the limit is %d devices or runs at once", MAX_SIDES);
    label_sides(comparison);
    return STATUS_OK;
}

status_t comparison_make(file_comparison_t *comparison, const collection_t *collection, fault_t *fault)
{
    comparison->collection = collection;
    size_t in_first_file = 0, most_pairs = 0;
    TRY(find_sides(comparison, &in_first_file, fault));
    choose_matchups(comparison, in_first_file);
    for (size_t i = 0; i < comparison->matchup_count; i++)
        most_pairs += comparison->matchups[i].before->rows.count + comparison->matchups[i].after->rows.count;
    if (most_pairs > MAX_PAIRS)
        return FAIL(fault, STATUS_USAGE, "the limit is %d cases in one comparison; give fewer files",
                    MAX_PAIRS);

    note_defied_ceilings(&collection->table, &comparison->notes);
    note_slow_cards(&collection->table, comparison->margin, &comparison->notes);
    for (const side_t *side = comparison->sides; side < comparison->sides + comparison->side_count; side++)
        note_caveats(&side->rows, side->label, &comparison->notes);
    for (size_t i = 0; i < comparison->matchup_count; i++) {
        match(comparison, &comparison->matchups[i]);
        note_methods(&comparison->matchups[i], comparison->of_runs, &comparison->notes);
    }
    return STATUS_OK;
}

void comparison_free(file_comparison_t *comparison)
{
    for (size_t i = 0; i < comparison->side_count; i++) {
        free(comparison->sides[i].rows.rows);
        grouping_free(&comparison->sides[i].winners);
    }
    for (size_t i = 0; i < comparison->matchup_count; i++)
        free(comparison->matchups[i].pairs);
    free(comparison->sides);
    free(comparison->matchups);
    text_free(&comparison->notes);
    *comparison = (file_comparison_t){0};
}
