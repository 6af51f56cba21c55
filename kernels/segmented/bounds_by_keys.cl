// bounds.cl for runs of equal keys. Two launches come first, and leave a directory (find_runs.cl). It has a
// tail flag for each place, and for each block of RUN_BLOCK places the run that holds its first. So a run is
// found without looking beyond one block, however long it is.

#define RUN_BLOCK 4096
#define BLOCK_WORDS (RUN_BLOCK / 64)

// The tail flags of one block.
typedef struct {
    uint count;
    ushort first, last; // where there are any
} tally_t;

typedef struct {
    ulong blocks;
    GLOBAL segment_t *openings; // one more than the blocks, whose number is the count of runs
    GLOBAL tally_t *tallies;
    GLOBAL ulong *tails;
} directory_t;

FUNCTION directory_t directory_in(GLOBAL ulong *scratch, ulong places)
{
    ulong blocks = divide_up(places, RUN_BLOCK);
    GLOBAL tally_t *tallies = (GLOBAL tally_t *)((GLOBAL segment_t *)scratch + blocks + 1);
    directory_t directory = {blocks, (GLOBAL segment_t *)scratch, tallies,
                             (GLOBAL ulong *)(tallies + blocks)};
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

// Those of 64 places, or of the `left` that a tile still has.
FUNCTION ulong tails_within(bounds_t bounds, ulong place, uint left)
{
    return tails_from(bounds, place, 64) & ~0UL >> (64 - min(left, 64u));
}

FUNCTION ulong end_of_run(bounds_t bounds, ulong place)
{
    ulong word = place / 64, tails = bounds.directory.tails[word] >> place % 64 << place % 64;
    NO_UNROLL
    for (uint later = (uint)word % BLOCK_WORDS + 1; later < BLOCK_WORDS && !tails; later++)
        tails = bounds.directory.tails[++word];
    return tails ? word * 64 + popcount(tails ^ (tails - 1))
                 : bounds.directory.openings[place / RUN_BLOCK + 1].places.end;
}

FUNCTION segment_t segment_at(bounds_t bounds, ulong place)
{
    if (place >= bounds.first + bounds.n)
        return make_segment(NO_SEGMENT, bounds.first + bounds.n, NO_END);
    segment_t run = bounds.directory.openings[place / RUN_BLOCK];
    if (place < run.places.end)
        return run;
    ulong base = place - place % RUN_BLOCK;
    GLOBAL const ulong *words = bounds.directory.tails + base / 64;
    uint own = (uint)(place - base) / 64;
    for (uint word = 0; word <= own; word++) {
        ulong tails = word < own ? words[word] : words[word] & ((1UL << place % 64) - 1);
        run.number += popcount(tails);
        run.places.begin = tails ? base + word * 64 + 64 - clz(tails) : run.places.begin;
    }
    run.places.end = end_of_run(bounds, place);
    return run;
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
