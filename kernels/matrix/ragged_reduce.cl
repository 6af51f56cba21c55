// Single-launch reduction of ragged segments, for any GPU. The array is cut into equal tiles, wherever its
// segments fall.
//
// 1. The group lays its tile in local memory (box_load.cl), and meanwhile lists the segments that reach
//    into it (segment_list.cl).
// 2. It builds a small tree of totals over the tile, which ignores the segments (range_totals.cl).
// 3. Each work-item takes a segment at a time, and reads its total off the tree. Neighbours take neighbouring
//    segments, so offsets and outputs coalesce, and no element needs a flag.
// 4. The group posts what it has of its last segment, and looks back for the rest of its first
//    (grid/tree_look_back.cl).
// Traffic: n, and the offsets once.
#include "grid/tree_look_back.cl"
#include "matrix/range_totals.cl"
#include "matrix/segment_list.cl"
#include "matrix/tile.cl"

typedef struct {
    shared_tile_t shared;
    union {
        range_totals_t tree;
        board_t board;
    };
    shared_list_t list;
    state_t leading, trailing; // the tile's share of the segments that are open at its start and at its end
    segment_t open;            // the first of those
} stage_t;

// An operator that can move its indices afterwards gets them from the start of the array. The totals of
// chunks then need not know their segments.
#if REBASES
#define INDEX_AT(bounds, places, place) (long)MIRROR(place, (bounds).n)
#define OUTPUT_FOR(bounds, places, total) \
    finish(rebase(total, REVERSE ? (bounds).n - (places).end : (places).begin))
#else
#define INDEX_AT(bounds, places, place) index_in(places, place)
#define OUTPUT_FOR(bounds, places, total) finish(total)
#endif

// The index for range_totals.cl, of the segment that holds an element of the tile.
FUNCTION long index_for(list_t list, run_t tile, uint place)
{
    return INDEX_AT(list.bounds, places_at(list, place), list.top - tile.phase);
}

FUNCTION void build_tree(LOCAL range_totals_t *tree, list_t list, run_t tile)
{
    NO_UNROLL
    for (uint chunk = LOCAL_ID; chunk < count_chunks(tile); chunk += WG_SIZE) {
        uint place = max(chunk * CHUNK, tile.phase) - tile.phase;
        tree->totals[chunk] = total_of_chunk(tile, chunk, IF_INDEXED(index_for(list, tile, place)));
    }
    total_upper_levels(tree, tile);
}

// Writes the output of a segment that lies wholly in the tile, unless `out` is null. An empty one between two
// tiles lies in both.
FUNCTION void take_segment(LOCAL stage_t *stage, list_t list, run_t tile, segment_t segment,
                           GLOBAL out_t *out)
{
    long first = (long)(segment.places.begin - list.top), end = (long)(segment.places.end - list.top);
    uint from = (uint)first, to = (uint)end;
    bool is_inside = (ulong)end <= tile.count && (ulong)first <= (ulong)end;
    if (!is_inside) {
        if (first >= tile.count || end <= 0 || first > end)
            return;
        from = first < 0 ? 0 : from, to = end > tile.count ? tile.count : to;
    }
    state_t total = total_of_range(&stage->tree, tile, from + tile.phase, to + tile.phase,
                                   INDEX_AT(list.bounds, segment.places, list.top - tile.phase));
    if (is_inside) {
        if (out)
            out[output_of(list.bounds, segment.number)] = OUTPUT_FOR(list.bounds, segment.places, total);
        return;
    }
    if (first < 0)
        stage->open = segment, stage->leading = total;
    if (end > tile.count)
        stage->trailing = total;
}

FUNCTION void take_segments(LOCAL stage_t *stage, list_t list, run_t tile, GLOBAL out_t *out)
{
    NO_UNROLL
    for (uint count = count_listed(list); count > 0; count = drop_listed(&list, count)) {
        NO_UNROLL
        for (uint i = LOCAL_ID; i < count; i += WG_SIZE)
            take_segment(stage, list, tile, take_listed(&stage->list, &list, i), out);
    }
#if KEYED
    if (out)
        write_listed_keys(&stage->list, list);
#endif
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
        tile_t tile = find_tile(&matrix, chain.group);
        run_t run = whole_run(&stage->shared, &matrix, tile, whole);
        list_t list = {bounds, partitions, tile.top, tile.lines};
        load_tile(&stage->shared, &matrix, tile);
        prefetch_own_slot(chain, lane);
        await_earlier_launch();
        start_list(&stage->list, list, chain.group);
        if (LOCAL_ID == 0)
            stage->open = make_segment(NO_SEGMENT, tile.top, tile.top), stage->trailing = identity();
        GROUP_BARRIER();
        finish_list(&stage->list, &list);
        await_boxes();
        build_tree(&stage->tree, list, run);
        take_segments(stage, list, run, chain.group == GROUP_ID ? out : 0);
        GROUP_BARRIER();

        segment_t open = stage->open;
        state_t leading = stage->leading;
        bool has_tail = open.places.end <= tile.top + tile.lines;
        carry_t carry;
        chain.before = parts_before(&matrix, tile, open);
        chain.group = look_back(&stage->board, chain, lane, make_pair(stage->trailing, has_tail),
                                chain.group + 1 < GROUP_COUNT, has_tail, &carry);
        if (chain.group == NO_GROUP && has_tail && open.number != NO_SEGMENT && LOCAL_ID == 0)
            out[output_of(bounds, open.number)] = OUTPUT_FOR(bounds, open.places, combine(carry.in, leading));
    }
}
