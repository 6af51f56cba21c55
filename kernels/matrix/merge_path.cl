// Totals the ragged segments of a tile, with equal work for each work-item whatever their lengths.
//
// The elements and the ends of the segments are laid along one path, on which an end counts as a few
// elements. Each work-item searches for the start of its share of that, and walks it. Merrill and Garland,
// Merge-based Parallel Sparse Matrix-Vector Multiplication (2016).
//
// The walk is a single loop, whose step is a few elements of one segment. With a loop for each segment, a
// warp would wait for the longest at every turn.
#include "matrix/run_total.cl"
#include "matrix/segment_list.cl"

// A tile, and the list of the segments that end in it. Another may follow those.
typedef struct {
    run_t tile;
    list_t list;
    long first_start, next_end; // which may lie outside the tile, for an operator that takes indices
} path_t;

typedef struct {
    bool by_packs;
    int step, weight; // the most elements in a step, and those that an end counts as
} pace_t;

#define SHORT_STEP 4
#if FOLDS_BYTES
#define LONG_STEP 32
#else
#define LONG_STEP (IN_BYTES == 8 ? 8 : 16)
#endif

// The mean length of segments from which long steps are the faster.
#if PICKS
#define LEAST_FOR_LONG_STEPS 20
#else
#define LEAST_FOR_LONG_STEPS 10
#endif

// Only wild offsets put it outside the tile.
FUNCTION int near_end(path_t path, int segment)
{
    return (int)min((uint)listed_end(path.list, segment), path.tile.count);
}

FUNCTION int start_of(path_t path, int segment)
{
    return segment > 0 ? near_end(path, segment - 1) : 0;
}

FUNCTION int end_of(path_t path, int segment)
{
    int end = near_end(path, segment);
    return segment < (int)path.list.count ? end : 0x7fffffff;
}

// The first segment whose end is not before a point of the path.
FUNCTION int search_path(path_t path, pace_t pace, int point)
{
    int segment = 0;
    NO_UNROLL
    for (uint left = path.list.count; left > 0; left /= 2) {
        int last = segment + (int)((left - 1) / 2);
        segment = near_end(path, last) + last * pace.weight < point ? last + 1 : segment;
    }
    return segment;
}

// What a work-item has of one segment.
typedef struct {
    int first, place, stop; // the elements before `place` are folded
    long index;             // of the first
    folded_t folded;
} stretch_t;

FUNCTION run_t run_from(path_t path, stretch_t stretch, int place)
{
    run_t run = run_after(path.tile, place);
    run.count = (uint)max(stretch.stop - place, 0);
    run.phase = (path.tile.phase + place) % PACK;
    run.index = stretch.index + DIRECTION * (place - stretch.first);
    return run;
}

// It sets each field, since NVIDIA's OpenCL keeps a structure with padding in memory if that is assigned
// whole.
FUNCTION void start_stretch(path_t path, pace_t pace, int segment, long start, int place, int stop,
                            stretch_t *stretch)
{
    long end = segment < (int)path.list.count ? end_of(path, segment) : path.next_end;
    stretch->first = stretch->place = place;
    stretch->stop = min(stop, (int)path.tile.count);
    stretch->index = REVERSE ? end - 1 - place : place - start;
    run_t run = run_from(path, *stretch, place);
    stretch->folded = nothing_folded(run, pace.by_packs ? run.phase : 0);
}

// It may load a few packs from beyond the tile, and drops them.
FUNCTION void take_step(path_t path, pace_t pace, stretch_t *stretch)
{
    run_t run = run_from(path, *stretch, stretch->place);
    uint skipped = pace.by_packs ? run.phase : 0, end = min(skipped + run.count, (uint)pace.step);
    stretch->place += (int)(end - skipped);
    run = run_after(run, -(int)skipped);
    batch_t batch = part_of_batch(pace.step, pace.by_packs, skipped, end);
    batch.loads_all = true;
    fold_batch(run, batch, &stretch->folded);
}

FUNCTION state_t total_of_stretch(path_t path, stretch_t stretch)
{
    return total_of(run_from(path, stretch, stretch.first), stretch.folded);
}

// What a walk leaves for the group to finish.
typedef struct {
    int first; // the segment in which it started
    uint has_end;
    stretch_t leading, trailing; // before its first end, and after its last
} walked_t;

FUNCTION void walk_at(path_t path, pace_t pace, LOCAL OUT_BITS_TYPE *outputs, walked_t *walked)
{
    // An odd number of packs or words keeps neighbours in different banks.
    const int grain = pace.by_packs ? PACK : IN_BYTES < 4 ? 4 / IN_BYTES : 1;
    uint length = path.tile.phase + path.tile.count + path.list.count * pace.weight;
    int share = (int)((length + WG_SIZE * grain - 1) / (WG_SIZE * grain) | 1) * grain;
    int point = (int)LOCAL_ID * share - (int)path.tile.phase;

    const int first = search_path(path, pace, point);
    int segment = first, start = start_of(path, first), end = end_of(path, first);
    int limit = point + share - first * pace.weight; // the place at which the share ends, if no segment does
    int place = min(max(limit - share, start), (int)path.tile.count);
    long from = first > 0 ? start : path.first_start;
    stretch_t *stretch = &walked->trailing;
    start_stretch(path, pace, first, from, place, min(end, limit), stretch);
    start_stretch(path, pace, first, from, place, min(end, limit), &walked->leading);
    NO_UNROLL
    do {
        take_step(path, pace, stretch);
        if (stretch->place >= stretch->stop && end < limit) {
            draft_t draft = draft_of(run_from(path, *stretch, stretch->first), stretch->folded);
            outputs[segment] = bits_of_output(finish(state_of_draft(draft)));
            walked->leading.folded = segment == first ? stretch->folded : walked->leading.folded;
            end = end_of(path, ++segment), limit -= pace.weight;
            start_stretch(path, pace, segment, stretch->place, stretch->place, min(end, limit), stretch);
        }
    } while (stretch->place < stretch->stop || end < limit);
    walked->first = first, walked->has_end = segment > first;
}

// Leaves in `outputs` those of the other segments that end on the way. Long steps have less overhead, but
// more of each is lost at the end of a segment. That loss is the end's weight.
FUNCTION void walk_path(path_t path, LOCAL OUT_BITS_TYPE *outputs, walked_t *walked)
{
    const pace_t short_steps = {false, SHORT_STEP, SHORT_STEP / 2 + 1};
    const pace_t long_steps = {!SKEWED, LONG_STEP, (LONG_STEP + PACK) / 2};
    if (path.tile.count < LEAST_FOR_LONG_STEPS * (path.list.count + 1))
        walk_at(path, short_steps, outputs, walked);
    else
        walk_at(path, long_steps, outputs, walked);
}
