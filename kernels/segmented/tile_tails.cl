// Sets a tail flag in local memory for each offset that falls in a tile, and finds the segment that is open
// at the tile's start. The whole group calls mark_tails, and then a barrier.
#include "segmented/tile_partitions.cl"

#if RAGGED

#if HAS_COLUMNS // the host gives such a tile at most TILE / 2 lines
#define TAIL_WORDS (TILE / 64 + 3)
#else
#define TAIL_WORDS (TILE / 32 + 3)
#endif
// A work-item takes a burst of consecutive segments. With fewer, neighbours' atomics would meet in a word.
// With more, their loads would be too far apart to coalesce.
#define BURST 4
#define BURSTS (REDUCES ? 1 : 2) // whose offsets are in flight together
#define BATCH (BURSTS * BURST * WG_SIZE)

typedef struct {
    search_t search;
    segment_t open;
    uint covered[2]; // the begin and the end of the tile's places that lie in some segment
    uint words[TAIL_WORDS];
} tile_tails_t;

// Some consecutive segments of a tile's range.
typedef struct {
    ulong first;
    uint count;
    GLOBAL const index_t *offsets;
    ulong at_top; // the offset of the tile's first place
} segments_t;

// Takes up to `most` off the front of the range.
FUNCTION segments_t take_segments(bounds_t bounds, partitions_t partitions, range_t *range, ulong top,
                                  uint most)
{
    if (range->end - range->begin > 2 * TILE)
        range->begin = skip_empty_partitions(bounds, partitions, *range);
    segments_t segments = {range->begin, (uint)min(range->end - range->begin, (ulong)most),
                           bounds.offsets + MIRROR(range->begin, bounds.segments + 1),
                           REVERSE ? bounds.n + bounds.first - top : top - bounds.first};
    range->begin += segments.count;
    return segments;
}

// The segments from number `first` of them on. They may be none.
FUNCTION segments_t segments_from(segments_t segments, uint first)
{
    segments.first += first, segments.offsets += DIRECTION * first;
    segments.count -= min(first, segments.count);
    return segments;
}

// One past the end reads as 0, which can mark a tail only where no segment goes on.
FUNCTION index_t read_start(segments_t segments, uint i)
{
    return i <= segments.count ? segments.offsets[DIRECTION * i] : 0;
}

// Counted from the tile's start. It comes straight from an offset, so it may be anything.
FUNCTION long place_in_tile(segments_t segments, index_t offset)
{
    return (long)(REVERSE ? segments.at_top - offset : offset - segments.at_top);
}

FUNCTION void mark_tail(LOCAL tile_tails_t *tails, uint place)
{
    OR_32(&tails->words[place / 32], 1u << place % 32);
}

// What precedes the first segment ends as a segment does. Only a tile whose range has the first segment or
// the last can have places that lie in none.
FUNCTION void mark_covered(LOCAL tile_tails_t *tails, bounds_t bounds, range_t range, ulong top, uint length)
{
    range_t covered = {bounds.first, bounds.first + bounds.n};
    if (range.begin == 0 || range.end == bounds.segments)
        covered = covered_places(bounds);
    tails->covered[0] = (uint)min(max(covered.begin, top) - top, (ulong)length);
    tails->covered[1] = (uint)min(max(covered.end, top) - top, (ulong)length);
    if (tails->covered[0] > 0)
        mark_tail(tails, tails->covered[0] - 1);
}

FUNCTION segments_t own_burst(segments_t all, uint burst)
{
    return segments_from(all, (burst * WG_SIZE + LOCAL_ID) * BURST);
}

// A tail outside the tile goes to the flag that follows it.
FUNCTION void mark_burst(LOCAL tile_tails_t *tails, segments_t own, const index_t *offsets, ulong top,
                         uint length)
{
    if (own.count == 0)
        return;
    long begin = place_in_tile(own, offsets[0]), end = place_in_tile(own, offsets[BURST]);
    if (begin >= length || (end <= 0 && own.count >= BURST))
        return;
    UNROLL_ALL
    for (uint i = 1; i <= BURST; i++)
        mark_tail(tails, (uint)min((ulong)place_in_tile(own, offsets[i]) - 1, (ulong)length));
    if (begin >= 0)
        return;
    uint open = 0;
    index_t from = offsets[0], to = offsets[1];
    UNROLL_ALL
    for (uint i = 1; i < BURST; i++) {
        bool is_before = (i < own.count) & (place_in_tile(own, offsets[i]) < 0);
        open = is_before ? i : open, from = is_before ? offsets[i] : from,
        to = is_before ? offsets[i + 1] : to;
    }
    if (place_in_tile(own, to) > 0)
        tails->open =
            make_segment(own.first + open, top + place_in_tile(own, from), top + place_in_tile(own, to));
}

FUNCTION void mark_batch(LOCAL tile_tails_t *tails, segments_t all, ulong top, uint length)
{
    index_t offsets[BURSTS][BURST + 1];
    UNROLL_ALL
    for (uint burst = 0; burst < BURSTS; burst++) {
        segments_t own = own_burst(all, burst);
        UNROLL_ALL
        for (uint i = 0; i <= BURST; i++)
            offsets[burst][i] = own.count > 0 ? read_start(own, i) : 0;
    }
    UNROLL_ALL
    for (uint burst = 0; burst < BURSTS; burst++)
        mark_burst(tails, own_burst(all, burst), offsets[burst], top, length);
}

// Returns the tile's range of segments.
FUNCTION range_t mark_tails(LOCAL tile_tails_t *tails, bounds_t bounds, partitions_t partitions, uint tile,
                            uint length, sample_t sample)
{
    ulong top = (ulong)tile * partitions.tile_length;
    start_finding_range(&tails->search, bounds, partitions, tile, sample);
    UNROLL
    for (uint first = 0; first < TAIL_WORDS; first += WG_SIZE)
        if (first + LOCAL_ID < TAIL_WORDS)
            tails->words[first + LOCAL_ID] = 0;
    if (LOCAL_ID == 0)
        tails->open = make_segment(NO_SEGMENT, top, top);
    GROUP_BARRIER();
    const range_t range = finish_finding_range(&tails->search, bounds, partitions, tile);
    if (LOCAL_ID == WG_SIZE - 1)
        mark_covered(tails, bounds, range, top, length);
    NO_UNROLL
    for (range_t rest = range; rest.begin < rest.end;) {
        segments_t all = take_segments(bounds, partitions, &rest, top, BATCH);
        // Only the next batch, since the groups' whole ranges may not fit in L2.
        prefetch_offsets(bounds, rest, BATCH);
        mark_batch(tails, all, top, length);
    }
    return range;
}

// If none comes in from an earlier tile, it is an empty one that precedes the range.
FUNCTION segment_t open_segment(LOCAL const tile_tails_t *tails, bounds_t bounds, range_t range, ulong top)
{
    segment_t open = tails->open;
    if (open.places.begin < bounds.first || open.places.begin >= top) // or the offsets are out of order
        open = make_segment(range.begin - 1, top, top);
    return open;
}

// The flags of at least `count` places, up to 64.
FUNCTION ulong marked_tails(LOCAL const tile_tails_t *tails, uint place, uint count)
{
    LOCAL const uint *words = tails->words + place / 32;
    ulong flags = (words[0] | (ulong)words[1] << 32) >> place % 32;
    return count > 32 ? flags | (ulong)words[2] << 32 << (32 - place % 32) : flags;
}

#endif
