// Runs of equal keys, found in the launch that takes their values. This stands in for the directory of
// bounds_by_keys.cl where the operator needs no index, and places fit in 31 bits.
//
// Each tile compares its own keys, and posts a tally: where its last run ends, and for a reduction how many
// end in it. It then looks back to a tile whose tally is resolved, which means that it takes in all earlier
// tiles too, and posts its own again (Merrill and Garland, 2016). Tallies are exact, so it does not matter
// which tile is met first. A lane that has waited PATIENCE polls counts from the keys itself.
#include "block/scan.cl"
#include "grid/prefetch.cl"
#include "grid/status_word.cl"
#include "segmented/shared_tile.cl"

typedef struct {
    GLOBAL status_word_t *tallies;
    uint epoch;
} partitions_t;

#define PARTITIONS_PARAMETERS ARRAY(status_word_t, tallies), ulong tally_epoch
// clang-format off
#define PARTITIONS(tiles, tile_length) {SEEK(tallies), (uint)tally_epoch}
// clang-format on

#define END 0   // the place after the last tail; 0 if there is none
#define COUNT 1 // of tails
#define TALLY_WORDS (1 + REDUCES)
// In words of 8 bytes. A post is slow to a sector that many groups are polling.
#define TALLY_PITCH (REDUCES ? SECTOR / 8 : 1)
#define RESOLVED (1u << 31)
#define NOT_MET (~0u)

#define KEYS_IN_FLAGS (ITEMS % 4 ? 2 : ITEMS % 8 ? 4 : 8) // whose tail flags share a byte
#define KEY_TURNS (ITEMS / KEYS_IN_FLAGS)
#define KEY_PACKS ((KEYS_IN_FLAGS * INDEX_BYTES + 15) / 16)
#define KEY_TURNS_AT_ONCE (8 / KEY_PACKS)
#define RUNS_AT_ONCE (32 / INDEX_BYTES) // that a work-item of a reduction stores

typedef struct {
    union {
        uchar flags[WG_SIZE * KEY_TURNS];
        ulong alignment; // so that a work-item's are read at once
    };
    uint own[TALLY_WORDS], before[TALLY_WORDS];
    uint distance[TALLY_WORDS]; // to the nearest tile that is resolved
#if REDUCES
    ushort places[RUNS_AT_ONCE * WG_SIZE]; // of some of the tails (reduce_by_key.cl)
#endif
} tile_runs_t;

// The padding before the array ends as a run does. With no branch, several places' keys are in flight
// together.
FUNCTION bool is_tail_at(bounds_t bounds, uint place)
{
    uint step = place - bounds.first, n = (uint)bounds.n;
    bool differ = bounds.keys[MIRROR(min(step, n - 1), n)] != bounds.keys[MIRROR(min(step + 1, n - 1), n)];
    return (differ & (step < n)) | (step == n - 1) | (step == ~0u);
}

// For a tile inside the array, whose keys take whole loads of 16 bytes. `keys` is its first in the scan.
FUNCTION void compare_by_packs(LOCAL tile_runs_t *runs, GLOBAL const index_t *keys)
{
    NO_UNROLL
    for (uint first = 0; first < KEY_TURNS; first += KEY_TURNS_AT_ONCE) {
        union {
            uint4 words[KEY_PACKS];
            index_t key[KEYS_IN_FLAGS];
        } own[KEY_TURNS_AT_ONCE];
        index_t next[KEY_TURNS_AT_ONCE];
        GLOBAL const index_t *from = keys + DIRECTION * KEYS_IN_FLAGS * (first * WG_SIZE + LOCAL_ID);
        UNROLL_ALL
        for (int turn = 0; turn < KEY_TURNS_AT_ONCE; turn++, from += DIRECTION * KEYS_IN_FLAGS * WG_SIZE) {
            if (KEY_TURNS % KEY_TURNS_AT_ONCE && first + turn >= KEY_TURNS)
                continue;
            UNROLL_ALL
            for (int i = 0; i < KEY_PACKS; i++)
                own[turn].words[i] = ((GLOBAL const uint4 *)(from - MIRROR(0, KEYS_IN_FLAGS)))[i];
            next[turn] = from[DIRECTION * KEYS_IN_FLAGS];
        }
        UNROLL_ALL
        for (int turn = 0; turn < KEY_TURNS_AT_ONCE; turn++) {
            if (KEY_TURNS % KEY_TURNS_AT_ONCE && first + turn >= KEY_TURNS)
                continue;
            uint flags = 0;
            index_t later = next[turn];
            UNROLL_ALL
            for (int i = KEYS_IN_FLAGS - 1; i >= 0; i--) {
                index_t key = own[turn].key[MIRROR(i, KEYS_IN_FLAGS)];
                flags |= (uint)(key != later) << i;
                later = key;
            }
            runs->flags[(first + turn) * WG_SIZE + LOCAL_ID] = (uchar)flags;
        }
    }
}

// Neighbours read neighbouring keys, so the flags pass through local memory. A barrier must follow.
FUNCTION void compare_keys(LOCAL tile_runs_t *runs, bounds_t bounds, partitions_t partitions, uint base)
{
    for (uint k = LOCAL_ID; k < TALLY_WORDS; k += WG_SIZE) {
        runs->own[k] = runs->before[k] = 0, runs->distance[k] = NOT_MET;
        prefetch_cache_line(partitions.tallies + GROUP_ID * TALLY_PITCH);
    }
    GLOBAL const index_t *keys = bounds.keys + MIRROR((long)base - bounds.first, (long)bounds.n);
    if (KEYS_IN_FLAGS * INDEX_BYTES >= 16 && base >= bounds.first && base + TILE < bounds.first + bounds.n &&
        (ulong)(keys + REVERSE) % 16 == 0) {
        compare_by_packs(runs, keys);
        return;
    }
    UNROLL_BY_4
    for (uint turn = 0; turn < KEY_TURNS; turn++) {
        uint at = turn * WG_SIZE + LOCAL_ID, flags = 0;
        UNROLL_ALL
        for (uint i = 0; i < KEYS_IN_FLAGS; i++)
            flags |= (uint)is_tail_at(bounds, base + at * KEYS_IN_FLAGS + i) << i;
        runs->flags[at] = (uchar)flags;
    }
}

// The whole group calls this, for a tile inside the array.
FUNCTION void prefetch_keys(bounds_t bounds, uint base)
{
    UNROLL
    for (uint i = LOCAL_ID; i < TILE * INDEX_BYTES / 128; i += WG_SIZE)
        prefetch_cache_line(bounds.keys + MIRROR(base - bounds.first + i * (128 / INDEX_BYTES), bounds.n));
}

FUNCTION ulong own_tails(LOCAL const tile_runs_t *runs)
{
    ulong tails = 0;
    UNROLL
    for (uint turn = 0; turn < KEY_TURNS; turn++)
        tails |= (ulong)runs->flags[LOCAL_ID * KEY_TURNS + turn] << turn * KEYS_IN_FLAGS;
    return tails;
}

// The end of a tile's last run owes nothing to earlier tiles.
FUNCTION status_word_t word_of_tally(partitions_t partitions, uint tile, uint k, uint value)
{
    return make_word(partitions.epoch, tile == 0 || (k == END && value) ? value | RESOLVED : value);
}

FUNCTION void await_tally(bounds_t bounds, partitions_t partitions, uint tile, status_word_t *words)
{
    GLOBAL status_word_t *tally = partitions.tallies + tile * TALLY_PITCH;
    NO_UNROLL
    for (uint polls = 0; polls <= PATIENCE; polls++) {
#if REDUCES
        load_two_words(tally, words);
#else
        words[END] = load_word(tally);
#endif
        if (has_epoch(words[END], partitions.epoch) && has_epoch(words[TALLY_WORDS - 1], partitions.epoch))
            return;
    }
    uint counted[2] = {0, 0};
    NO_UNROLL
    for (uint place = tile * TILE; place < (tile + 1) * TILE; place++)
        if (is_tail_at(bounds, place))
            counted[END] = place + 1, counted[COUNT]++;
    // This may replace a resolved word, which only makes others look further back.
    UNROLL_ALL
    for (uint k = 0; k < TALLY_WORDS; k++)
        post_word(tally + k, words[k] = word_of_tally(partitions, tile, k, counted[k]));
}

// The whole group calls this, each work-item with its own tails.
FUNCTION void post_tally(LOCAL tile_runs_t *runs, partitions_t partitions, ulong tails)
{
    uint tile = (uint)GROUP_ID;
    if (tails)
        MAX_32(&runs->own[END], tile * TILE + LOCAL_ID * ITEMS + BIT_LENGTH(tails));
    if (REDUCES && tails)
        ADD_32(&runs->own[TALLY_WORDS - 1], (uint)popcount(tails));
    GROUP_BARRIER();
    for (uint k = LOCAL_ID; k < TALLY_WORDS; k += WG_SIZE)
        post_word(partitions.tallies + tile * TALLY_PITCH + k,
                  word_of_tally(partitions, tile, k, runs->own[k]));
}

// Leaves in `before` the tally of all earlier tiles. The whole group calls this.
// A scan needs only the nearest tail, so at first it waits for just a few tiles.
FUNCTION void look_back_at_tallies(LOCAL tile_runs_t *runs, bounds_t bounds, partitions_t partitions)
{
    uint tile = (uint)GROUP_ID;
    GLOBAL status_word_t *tally = partitions.tallies + tile * TALLY_PITCH;
    NO_UNROLL
    for (uint passed = 0, width = REDUCES ? WG_SIZE : min(8, WG_SIZE), is_found = tile == 0; !is_found;
         passed += width, width = WG_SIZE) {
        uint distance = passed + LOCAL_ID + 1;
        status_word_t words[TALLY_WORDS] = {0};
        if (LOCAL_ID < width && distance <= tile)
            await_tally(bounds, partitions, tile - distance, words);
        UNROLL_ALL
        for (uint k = 0; k < TALLY_WORDS; k++)
            if (words[k] & RESOLVED)
                MIN_32(&runs->distance[k], distance);
        GROUP_BARRIER();
        is_found = runs->distance[END] != NOT_MET && runs->distance[TALLY_WORDS - 1] != NOT_MET;
        // No tile nearer than the resolved one has an END, so adding serves for both.
        UNROLL_ALL
        for (uint k = 0; k < TALLY_WORDS; k++)
            if (distance <= runs->distance[k] && (uint)words[k] & ~RESOLVED)
                ADD_32(&runs->before[k], (uint)words[k] & ~RESOLVED);
        GROUP_BARRIER();
    }
    for (uint k = LOCAL_ID; k < TALLY_WORDS; k += WG_SIZE)
        if (k == COUNT || runs->own[END] == 0)
            post_word(tally + k, make_word(partitions.epoch, (runs->before[k] + runs->own[k]) | RESOLVED));
}
