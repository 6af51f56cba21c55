// Single-launch reduction of ragged segments, for any GPU. The array is cut into equal tiles, wherever its
// segments fall.
//
// 1. The group lays its tile in local memory (box_load.cl), and meanwhile lists the segments that end in it
//    (segment_list.cl).
// 2. Each work-item walks an equal share of the elements and the ends (merge_path.cl).
// 3. The group scans the work-items' pairs, which completes each one's first segment (block/scan.cl). It then
//    stores the outputs side by side.
// 4. It posts what it has of its last segment, and looks back for the rest of its first
//    (grid/tree_look_back.cl). A short one needs no wait, since the tile comes with a HALO of earlier
//    elements.
// Traffic: n, and the offsets once.
#include "block/scan.cl"
#include "grid/tree_look_back.cl"
#include "matrix/merge_path.cl"
#include "matrix/tile.cl"

// A list and its outputs take the room that the tile's last input leaves.
typedef struct {
    uint4 margin[4]; // into which a walk may read
    shared_tile_t shared;
    union {
        block_scan_t block;
        board_t board;
    };
    lister_t lister;
    state_t leading; // the tile's share of the open segment, if that ends
} stage_t;

// How far a group has got with its tile.
typedef struct {
    range_t places;   // with the halo
    uint halo, done;  // counts of those
    range_t segments; // that are left to list
    uint has_begun;   // as it does on finding its first segment
    segment_t open;   // the one that comes in from an earlier tile
    pair_t all;
} progress_t;

// Finds the tile's first element to take, given where its first segment starts.
FUNCTION void begin_at(progress_t *progress, bounds_t bounds, ulong start, bool ends_here)
{
    range_t places = progress->places;
    bool is_open = start < places.begin + (ends_here ? 0 : progress->halo);
    if (is_open && progress->segments.begin < count_segments(bounds))
        progress->open = make_segment(progress->segments.begin, start, NO_END);
    progress->done = is_open ? progress->halo : (uint)(min(start, places.end) - places.begin);
    progress->has_begun = true;
}

// Lists up to `room` segments, and gives the path of those that are the tile's. It goes on to the tile's end,
// unless the list was too short. Those segments are then the first that are left.
FUNCTION path_t next_path(LOCAL stage_t *stage, bounds_t bounds, run_t tile, uint room, progress_t *progress)
{
    range_t listed = {progress->segments.begin, min(progress->segments.begin + room, progress->segments.end)};
    LOCAL uint4 *spare = stage->shared.packs + (INPUTS_ROOM - IN_ROOM + tile.count * IN_BYTES) / 16 + 4;
    list_t list = start_list((LOCAL uchar *)spare, &stage->lister, bounds, listed, progress->places);
    await_boxes();
    // The segments that end at a tile's start are the earlier tile's.
    bool is_first = progress->places.begin + progress->halo == 0;
    progress->segments.begin +=
        keep_ends_between(&list, is_first ? -1 : (int)progress->halo, (int)tile.count);
    if (progress->segments.begin + list.count < listed.end)
        progress->segments.end = progress->segments.begin + list.count;
    bool is_last = progress->segments.begin + list.count == progress->segments.end;

    ulong start = progress->places.begin + progress->done;
    if (!progress->has_begun && (list.count > 0 || is_last)) {
        start = FIRST_START(&stage->lister, list, progress->places);
        begin_at(progress, bounds, start, list.count > 0);
    }
    ulong top = progress->places.begin + progress->done;
    path_t path = {run_after(tile, (int)progress->done), list_after(list, 0, progress->done),
                   (long)(start - top)};
    path.tile.phase = (tile.phase + progress->done) % PACK, path.tile.count -= progress->done;
    if (!is_last)
        path.tile.count = list.count > 0 ? (uint)near_end(path, (int)list.count - 1) : 0;
    if (USES_INDEX && REVERSE)
        path.next_end = (long)(LAST_END(&stage->lister, bounds, progress->segments.begin + list.count) - top);
    return path;
}

// Steps 2 and 3. With no `out`, nothing is stored.
FUNCTION void take_path(LOCAL stage_t *stage, bounds_t bounds, path_t path, progress_t *progress,
                        GLOBAL out_t *out)
{
    const uint count = path.list.count;
    const ulong first = progress->segments.begin;
    LOCAL OUT_BITS_TYPE *outputs = (LOCAL OUT_BITS_TYPE *)(stage->shared.packs + INPUTS_ROOM / 16) - count;
    if (out)
        write_keys(path.list, bounds, first, progress->places.begin + progress->done);
    walked_t walked = walk_path(path, outputs);
    scanned_t scanned =
        block_scan(&stage->block, make_pair(total_of_stretch(path, walked.trailing), walked.has_end));
    bool closes = first == progress->open.number;
    if (walked.has_end) {
        state_t total = combine(scanned.before.state, total_of_stretch(path, walked.leading));
        outputs[walked.first] = output_bits(total);
        if (closes && walked.first == 0)
            stage->leading = total;
    }
    progress->all = make_pair(scanned.all.state, progress->all.tails | scanned.all.tails);
    progress->segments.begin += count, progress->done += path.tile.count;
    GROUP_BARRIER();
    UNROLL_BY_4
    for (int i = (int)LOCAL_ID + closes; i < (out ? (int)count : 0); i += WG_SIZE)
        ((GLOBAL OUT_BITS_TYPE *)out + output_of(bounds, first))[DIRECTION * i] = outputs[i];
}

KERNEL reduce(MATRIX_PARAMETERS, PARTITIONS_PARAMETERS, ARRAY(status_word_t, status), ulong epoch)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    partitions_t partitions = PARTITIONS(geometry.down.count, geometry.down.size);
    status_t totals = {SEEK(status), (uint)epoch};
    lane_t lane = {LOCAL_ID, WG_SIZE, 0, 1, true};
    seat_t whole = {{0, 1, 0, 1, true}, 0};
    SEEK(out);
    await_turn(&matrix);

    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        tile_t tile = find_tile(&matrix, chain.group), loaded = tile;
        uint halo = (uint)min(tile.top, (ulong)HALO);
        loaded.top -= halo, loaded.lines += halo;
        load_tile(&stage->shared, &matrix, loaded);
        run_t run = whole_run(&stage->shared, &matrix, loaded, whole);
        progress_t progress = {{loaded.top, tile.top + tile.lines}, halo};
        progress.open.number = NO_SEGMENT;
        prefetch_own_slot(chain, lane);
        await_earlier_launch();
        start_search(&stage->lister, bounds, partitions, chain.group, progress.places);
        GROUP_BARRIER();
        progress.segments = found_segments(&stage->lister, bounds, progress.places);
        NO_UNROLL
        do {
            path_t path = next_path(stage, bounds, run, geometry.span, &progress);
            take_path(stage, bounds, path, &progress, chain.group == GROUP_ID ? out : 0);
#if RAGGED
            if (progress.segments.end - progress.segments.begin > TILE && !partitions.are_sampled_here)
                progress.segments.begin = skip_empty_partitions(bounds, partitions, progress.segments);
#endif
        } while (progress.segments.begin < progress.segments.end);

        carry_t carry;
        chain.before = parts_before(&matrix, tile, progress.open);
        bool closes = chain.before > 0 && progress.all.tails;
        chain.group = look_back(&stage->board, chain, lane, progress.all, chain.group + 1 < GROUP_COUNT,
                                closes, &carry);
        if (chain.group == NO_GROUP && closes && LOCAL_ID == 0)
            out[output_of(bounds, progress.open.number)] = finish(combine(carry.in, stage->leading));
    }
}
