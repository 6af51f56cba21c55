// Totals the ragged segments of a tile where all are short. The work-items take whole segments in turn, and
// so need neither the search of merge_path.cl nor a scan afterwards.
#include "matrix/merge_path.cl"

// The mean length of segments from which they are faster by packs.
#if PICKS && PACK == 16
#define LEAST_FOR_PACKS 30
#else
#define LEAST_FOR_PACKS 14
#endif

// Whether this work-item's share of a list, which begins at `start`, has more of the loaded elements than a
// share of the merge path may have. If none does, one bound on the roundings holds for both ways.
FUNCTION bool has_long_share(list_t list, long start, uint loaded)
{
    share_t share = own_share(list);
    long length = min(share.end, (long)loaded) - max(share.first > 0 ? share.before : start, 0L);
    return share.inner >= 0 && length > 9 * loaded / (4 * WG_SIZE) + min(WG_SIZE, 20);
}

// What the tile has of a listed segment, or of the one that follows those.
FUNCTION run_t run_of_segment(path_t path, int segment)
{
    const pace_t any = {false};
    int start = start_of(path, segment);
    stretch_t stretch;
    start_stretch(path, any, segment, segment > 0 ? start : path.first_start, start, end_of(path, segment),
                  &stretch);
    return run_from(path, stretch, start);
}

FUNCTION state_t total_of_segment(path_t path, int segment)
{
    run_t run = run_of_segment(path, segment);
    return total_of(run, fold_run(run, true));
}

// Stores the outputs of the listed segments from `first` on.
FUNCTION void reduce_short_segments(path_t path, int first, GLOBAL out_t *out)
{
    bool by_packs = path.tile.count >= LEAST_FOR_PACKS * path.list.count;
    NO_UNROLL
    for (int segment = first + (int)LOCAL_ID; segment < (int)path.list.count; segment += WG_SIZE)
        out[DIRECTION * segment] = output_of_run(run_of_segment(path, segment), by_packs);
}
