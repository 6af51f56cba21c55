// Single-launch reduction of ragged segments, for any GPU. The array is cut into equal tiles, wherever its
// segments fall.
//
// 1. The group lays its tile in local memory (box_load.cl), and meanwhile lists the segments that end in it
//    (segment_list.cl). If they are too many, steps 1 to 3 take several rounds.
// 2. Each work-item walks an equal share of the elements and the ends (merge_path.cl).
// 3. The group scans the work-items' pairs, which completes each one's first segment (block/scan.cl). It then
//    stores the outputs side by side.
//    Where all the segments are short, there is a quicker way through steps 2 and 3 (short_segments.cl).
// 4. It posts what it has of its last segment, and looks back for the rest of its first
//    (grid/tree_look_back.cl). A short one needs no wait, since a HALO of earlier elements comes with the
//    tile.
// Traffic: n, and the offsets once.
#include "block/scan.cl"
#include "grid/tree_look_back.cl"
#include "matrix/pacing.cl"
#include "matrix/short_segments.cl"

// A list and its outputs take the room that the tile's last input leaves.
#define SHARED_BYTES ((TILE + HALO) * IN_BYTES)
#define SEGMENT_BYTES (uint)(sizeof(listed_t) + OUT_BYTES)

typedef struct {
    uint4 margin[4]; // into which a walk may read
    shared_tile_t shared;
    union {
        block_scan_t block;
        board_t board;
    };
    lister_t lister;
    uint kept[2];              // where the tile's own ends start and stop in a list
    uint has_long;             // some of those segments are not short
    state_t leading, trailing; // the tile's shares of the open segment, if that ends, and of its last
} stage_t;

// How far a group has got with its tile.
typedef struct {
    range_t places;          // with the halo
    uint halo, done, loaded; // counts of those
    range_t segments;        // that are left
    uint has_begun;          // as it does on finding its first segment
    ulong start;             // of the segment that it is in
    segment_t open;          // the one that comes in from an earlier tile
    pair_t all;
} progress_t;

FUNCTION uint length_of(const progress_t *progress)
{
    return (uint)(progress->places.end - progress->places.begin);
}

// Loads what is left of the tile, or only some of that if its segments need the room.
FUNCTION run_t load_round(LOCAL stage_t *stage, const matrix_t *matrix, tile_t tile, progress_t *progress)
{
    ulong segments = progress->segments.end - progress->segments.begin;
    tile.top = progress->places.begin + progress->done, tile.lines = length_of(progress) - progress->done;
    if (tile.lines * IN_BYTES + segments * SEGMENT_BYTES > SHARED_BYTES)
        tile.lines = min(tile.lines, TILE / 4 + 1u);
    progress->loaded = progress->done + tile.lines;
    load_tile(&stage->shared, matrix, tile);
    seat_t whole = {{0, 1, 0, 1, true}, 0};
    return whole_run(&stage->shared, matrix, tile, whole);
}

// Finds the first element to take, given where the tile's first segment starts.
FUNCTION void begin_at(progress_t *progress, bounds_t bounds, ulong start, bool is_listed)
{
    range_t places = progress->places;
    bool is_open = start < places.begin + (is_listed ? 0 : progress->halo);
    if (is_open && progress->segments.begin < count_segments(bounds))
        progress->open = make_segment(progress->segments.begin, start, NO_END);
    progress->done = is_open ? progress->halo : (uint)(min(start, places.end) - places.begin);
    progress->start = start, progress->has_begun = true;
}

// Lists the segments that end among the loaded elements. If more may, the path stops where the list does.
FUNCTION path_t list_round(LOCAL stage_t *stage, bounds_t bounds, run_t run, progress_t *progress)
{
    range_t listed = progress->segments;
    listed.end = min(listed.end, listed.begin + (SHARED_BYTES - run.count * IN_BYTES) / SEGMENT_BYTES + 1);
    LOCAL uint4 *spare = stage->shared.packs + (INPUTS_ROOM - IN_ROOM + run.count * IN_BYTES) / 16 + 4;
    list_t list = start_list((LOCAL uchar *)spare, bounds, listed, progress->places);
    if (LOCAL_ID == 0)
        stage->has_long = false;
    await_boxes();
    long start = (long)(FIRST_START(&stage->lister, list, progress->places) - progress->places.begin);
    if (has_long_share(list, start, progress->loaded))
        stage->has_long = true;
    // The segments that end at a tile's start are the earlier tile's.
    int after = progress->places.begin + progress->halo > 0 ? (int)progress->halo : -1;
    bool has_all = progress->loaded == length_of(progress);
    progress->segments.begin += keep_ends_between(stage->kept, &list, after, (int)progress->loaded);
    ulong next = progress->segments.begin + list.count;
    bool is_full = next == listed.end && next < progress->segments.end;
    if (has_all && !is_full)
        progress->segments.end = next;
    if (!progress->has_begun && (list.count > 0 || !is_full))
        begin_at(progress, bounds, FIRST_START(&stage->lister, list, progress->places), list.count > 0);

    ulong top = progress->places.begin + progress->done;
    uint count = progress->loaded - min(progress->done, progress->loaded), skipped = run.count - count;
    path_t path = {run_after(run, (int)skipped), list_after(list, 0, progress->done),
                   (long)(progress->start - top)};
    path.tile.phase = (run.phase + skipped) % PACK, path.tile.count = count;
    uint last_end = list.count > 0 ? (uint)near_end(path, (int)list.count - 1) : 0;
    path.tile.count = is_full ? last_end : count;
    progress->start = list.count > 0 ? top + last_end : progress->start;
    if (USES_INDEX && REVERSE)
        path.next_end = (long)(END_OF_SEGMENT(bounds, next, top + path.tile.count) - top);
    return path;
}

// Steps 2 and 3. With no `out`, nothing is stored.
FUNCTION void take_path(LOCAL stage_t *stage, bounds_t bounds, path_t path, progress_t *progress,
                        bool is_first, GLOBAL out_t *out)
{
    const uint count = path.list.count;
    const ulong first = progress->segments.begin;
    LOCAL OUT_BITS_TYPE *outputs = (LOCAL OUT_BITS_TYPE *)(stage->shared.packs + INPUTS_ROOM / 16) - count;
    walked_t walked;
    walk_path(path, outputs, &walked);
    scanned_t scanned =
        block_scan(&stage->block, make_pair(total_of_stretch(path, walked.trailing), walked.has_end));
    if (!is_first) {
        pair_t above = make_pair(progress->all.state, false);
        scanned.before = combine_pairs(above, scanned.before);
        scanned.all = combine_pairs(above, scanned.all);
    }
    bool closes = first == progress->open.number;
    if (walked.has_end) {
        state_t total = combine(scanned.before.state, total_of_stretch(path, walked.leading));
        outputs[walked.first] = bits_of_output(finish(total));
        if (closes && walked.first == 0)
            stage->leading = total;
    }
    progress->all = make_pair(scanned.all.state, progress->all.tails | scanned.all.tails);
    GROUP_BARRIER();
    UNROLL_BY_4
    for (int i = (int)LOCAL_ID + closes; i < (out ? (int)count : 0); i += WG_SIZE)
        ((GLOBAL OUT_BITS_TYPE *)out + output_of(bounds, first))[DIRECTION * i] = outputs[i];
}

// The same, for a tile's first path if its segments are short. Only the two that it shares with its
// neighbours need a state.
FUNCTION void take_short_segments(LOCAL stage_t *stage, bounds_t bounds, path_t path, progress_t *progress,
                                  GLOBAL out_t *out)
{
    const bool closes = path.list.count > 0 && progress->segments.begin == progress->open.number;
    NO_UNROLL
    for (uint side = WG_SIZE - 1 - LOCAL_ID; side <= closes; side += WG_SIZE)
        *(side ? &stage->leading : &stage->trailing) =
            total_of_segment(path, side ? 0 : (int)path.list.count);
    if (out)
        reduce_short_segments(path, closes, out + output_of(bounds, progress->segments.begin));
    join_branches();
    GROUP_BARRIER();
    progress->all = make_pair(stage->trailing, path.list.count > 0);
}

KERNEL reduce(MATRIX_PARAMETERS, PARTITIONS_PARAMETERS, ARRAY(status_word_t, status), ulong epoch)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    partitions_t partitions = PARTITIONS(geometry.down.count, geometry.down.size);
    status_t totals = {SEEK(status), (uint)epoch};
    lane_t lane = {LOCAL_ID, WG_SIZE, 0, 1, true, WARP_WIDTH};
    SEEK(out);

    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        sample_t sample = first_sample(bounds, partitions.rounds > 0);
        await_turn(&matrix);
        tile_t tile = find_tile(&matrix, chain.group);
        uint halo = (uint)min(tile.top, (ulong)HALO);
        progress_t progress = {{tile.top - halo, tile.top + tile.lines}, halo};
        progress.open.number = NO_SEGMENT;
        run_t run = load_round(stage, &matrix, tile, &progress);
        prefetch_own_slot(chain, lane);
        await_earlier_launch();
        start_search(&stage->lister, bounds, partitions, chain.group, progress.places, sample);
        join_branches();
        GROUP_BARRIER();
        progress.segments = found_segments(&stage->lister, bounds, partitions, chain.group, progress.places);
        NO_UNROLL
        for (bool is_first = true; true; is_first = false) {
            path_t path = list_round(stage, bounds, run, &progress);
            GLOBAL out_t *own_out = chain.group == GROUP_ID ? out : 0;
            if (own_out)
                write_keys(path.list.offsets, bounds, progress.segments.begin, path.list.count,
                           progress.places.begin);
            if (is_first && !stage->has_long)
                take_short_segments(stage, bounds, path, &progress, own_out);
            else
                take_path(stage, bounds, path, &progress, is_first, own_out);
            progress.segments.begin += path.list.count, progress.done += path.tile.count;
            if (progress.done == length_of(&progress) && progress.segments.begin == progress.segments.end)
                break;
#if RAGGED
            if (progress.segments.end - progress.segments.begin > SHARED_BYTES / SEGMENT_BYTES)
                progress.segments.begin = skip_empty_partitions(bounds, partitions, progress.segments);
#endif
            GROUP_BARRIER();
            run = load_round(stage, &matrix, tile, &progress);
            run.tile = (LOCAL uchar *)&stage->shared; // so that CUDA sees that it does not move
        }

        carry_t carry;
        chain.before = parts_before(&matrix, tile, progress.open);
        bool closes = chain.before > 0 && progress.all.tails;
        chain.group = look_back(&stage->board, chain, lane, progress.all, chain.group + 1 < GROUP_COUNT,
                                closes, &carry);
        if (chain.group == NO_GROUP && closes && LOCAL_ID == 0)
            out[output_of(bounds, progress.open.number)] = finish(combine(carry.in, stage->leading));
    }
}
