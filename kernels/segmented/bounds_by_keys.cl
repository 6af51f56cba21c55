// bounds.cl for runs of equal keys. One or two launches come first, and leave a directory (find_runs.cl). It
// has a tail flag for each place, and for each block of RUN_BLOCK places the run that holds its first. Each
// word of flags also has a tally of the rest of its block. So any run is found in one trip to memory.

#define RUN_BLOCK 4096
#define BLOCK_WORDS (RUN_BLOCK / 64) // as many as a word has bits

// A block's tails. Around a word, `count` and `last` are of the earlier words, and `first` is of the later.
typedef struct {
    uint count;
    ushort first, last; // places in the block, or RUN_BLOCK
} tally_t;

typedef struct {
    ulong blocks;
    GLOBAL segment_t *openings; // one more than the blocks, whose number is the count of runs
    GLOBAL tally_t *tallies, *around;
    GLOBAL ulong *tails;
} directory_t;

FUNCTION directory_t directory_in(GLOBAL ulong *scratch, ulong places)
{
    ulong blocks = divide_up(places, RUN_BLOCK);
    GLOBAL tally_t *tallies = (GLOBAL tally_t *)((GLOBAL segment_t *)scratch + blocks + 1);
    directory_t directory = {blocks, (GLOBAL segment_t *)scratch, tallies, tallies + blocks,
                             (GLOBAL ulong *)(tallies + blocks * (1 + BLOCK_WORDS))};
    return directory;
}

#include "segmented/find_runs.cl"

typedef struct {
    ulong n;
    uint first; // the place of the array's first element
    GLOBAL const index_t *keys;
    GLOBAL index_t *run_keys;
    directory_t directory;
} bounds_t;

#define BOUNDS_PARAMETERS ulong n, ARRAY(const index_t, keys), ARRAY(index_t, run_keys), ARRAY(ulong, runs)
// clang-format off
#define BOUNDS(first) {n, first, SEEK(keys), SEEK(run_keys), directory_in(SEEK(runs), (first) + n)}
// clang-format on

FUNCTION ulong count_segments(bounds_t bounds)
{
    return bounds.directory.openings[bounds.directory.blocks].number;
}

// The tail flags of at least `count` places, up to 64.
FUNCTION ulong tails_from(bounds_t bounds, ulong place, uint count)
{
    GLOBAL const ulong *words = bounds.directory.tails + place / 64;
    ulong end = bounds.first + bounds.n;
    uint shift = place % 64;
    ulong tails = place < end ? words[0] >> shift : 0;
    return shift + count > 64 && place - shift + 64 < end ? tails | words[1] << (64 - shift) : tails;
}

// Those that come before a place in its word.
FUNCTION ulong earlier_tails(bounds_t bounds, ulong place)
{
    return bounds.directory.tails[place / 64] & ((1UL << place % 64) - 1);
}

// These two take a place in the array.
FUNCTION ulong run_holding(bounds_t bounds, ulong place)
{
    return bounds.directory.openings[place / RUN_BLOCK].number + bounds.directory.around[place / 64].count +
           popcount(earlier_tails(bounds, place));
}

FUNCTION ulong end_of_run(bounds_t bounds, ulong place)
{
    ulong later = bounds.directory.tails[place / 64] >> place % 64, block = place / RUN_BLOCK;
    ulong beyond = bounds.directory.openings[block + 1].places.end;
    uint first = bounds.directory.around[place / 64].first;
    return later ? place + LOWEST_BIT(later) + 1 : first < RUN_BLOCK ? block * RUN_BLOCK + first + 1 : beyond;
}

FUNCTION segment_t segment_at(bounds_t bounds, ulong place)
{
    if (place >= bounds.first + bounds.n)
        return make_segment(NO_SEGMENT, bounds.first + bounds.n, NO_END);
    ulong earlier = earlier_tails(bounds, place), block = place / RUN_BLOCK;
    ulong begin = bounds.directory.openings[block].places.begin;
    tally_t around = bounds.directory.around[place / 64];
    begin = around.count ? block * RUN_BLOCK + around.last + 1 : begin;
    begin = earlier ? place - place % 64 + BIT_LENGTH(earlier) : begin;
    return make_segment(run_holding(bounds, place), begin, end_of_run(bounds, place));
}

FUNCTION segment_t next_segment(bounds_t bounds, segment_t run)
{
    ulong place = run.places.end;
    return place < bounds.first + bounds.n ? make_segment(run.number + 1, place, end_of_run(bounds, place))
                                           : make_segment(NO_SEGMENT, place, NO_END);
}

#define next_full_segment next_segment

FUNCTION index_t key_at(bounds_t bounds, ulong place)
{
    return bounds.keys[MIRROR(place - bounds.first, bounds.n)];
}

// A reduction calls this once for each run, with the place of its tail.
FUNCTION void write_key(bounds_t bounds, ulong run, ulong tail)
{
    bounds.run_keys[MIRROR(run, count_segments(bounds))] = key_at(bounds, tail);
}
