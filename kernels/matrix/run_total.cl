// The total of a run (run.cl). Its batches are folded in the cheapest form that the operator has, and only
// the result becomes a state.
#include "core/bytes.cl"
#include "matrix/run.cl"

#if PICKS
typedef struct {
    pick_t pick;
    int edge; // where the next batch meets the last, counted from the run's start in memory
} folded_t;

// The first batch starts with `skipped` elements of another run.
FUNCTION folded_t nothing_folded(run_t run, uint skipped)
{
    folded_t folded = {first_pick(), (int)(REVERSE ? run.count + skipped : 0 - skipped)};
    return folded;
}

FUNCTION draft_t draft_of(run_t run, folded_t folded)
{
    long first = run.index - MIRROR(0, run.count) * (long)run.stride;
    return run.count == 0 ? identity() : lift_pick(folded.pick, first, 1, run.stride);
}
#else
typedef struct {
    draft_t draft;
#if FLOAT_SUM
    state_t least;
#endif
} folded_t;

FUNCTION folded_t nothing_folded(run_t run, uint skipped)
{
    folded_t folded = {start_draft() AND_FOR_SUM(0)};
    return folded;
}

#define draft_of(run, folded) (folded).draft
#endif

FUNCTION void fold_batch(run_t run, batch_t batch, folded_t *folded)
{
#if FOLDS_BYTES
    if (batch.is_pack) {
        UNROLL_ALL
        for (uint i = 0; i < batch.count; i += PACK) {
            uint bits = batch.taken.is_all ? ~0u : batch.taken.bits >> (REVERSE ? batch.count - PACK - i : i);
            folded->draft = combine(folded->draft, fold_bytes(local_pack(run.values, run, i), bits));
        }
        return;
    }
#endif
    item_t items[MOST_IN_BATCH] = {{0}};
    load_batch(run, batch, items);
#if FOLDS_RUNS
    seen_t values[MOST_IN_BATCH];
    UNROLL_ALL
    for (uint i = 0; i < batch.count; i++)
        values[MIRROR(i, batch.count)] = SEEN(items[i].value);
#endif
#if PICKS
    pick_t pick = pick_among(values, batch.count, batch.taken);
    pick = move_pick(pick, folded->edge - (REVERSE ? batch.count : 0));
    folded->pick = REVERSE ? better_pick(pick, folded->pick) : better_pick(folded->pick, pick);
    folded->edge += (int)DIRECTION * (int)batch.count;
#elif FOLDS_RUNS
    long first = run.index - MIRROR(0, batch.count) * run.stride;
    folded->draft = combine(folded->draft, fold_runs(values, batch.count, batch.taken, first, 1, run.stride));
#else
    UNROLL_ALL
    for (uint i = 0; i < batch.count; i++) {
        if (!is_taken(batch.taken, MIRROR(i, batch.count)))
            continue;
        folded->draft = draft_item(folded->draft, items[i], run.index + DIRECTION * i * run.stride);
#if FLOAT_SUM
        folded->least = least_with(folded->least, items[i]);
#endif
    }
#endif
}

FUNCTION folded_t fold_run(run_t run, bool by_packs)
{
    by_packs &= !HAS_COLUMNS && !SKEWED;
    folded_t folded = nothing_folded(run, by_packs ? run.phase : 0);
    if (by_packs)
        BY_PACKS(fold_batch, run, &folded);
    else
        BY_ELEMENTS(fold_batch, run, &folded);
    return folded;
}

FUNCTION state_t total_of(run_t run, folded_t folded)
{
    draft_t draft = draft_of(run, folded);
    if (is_sound(draft))
        return state_of_draft(draft);
    state_t total = identity();
    NO_UNROLL
    for (uint i = 0; i < run.count; i++)
        total = append_item(total, run_item(run, i), run.index + DIRECTION * i * run.stride);
    return total;
}

// Of a run that is a whole segment. A draft's value is the plain loop's, whether or not its gain is sound.
FUNCTION out_t output_of_run(run_t run, bool by_packs)
{
    return finish(state_of_draft(draft_of(run, fold_run(run, by_packs))));
}
