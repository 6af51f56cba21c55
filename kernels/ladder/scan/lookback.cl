// Scan in one launch, by decoupled look-back.
//
// Each tile has a descriptor in global memory, whose status goes from X to A to P. A work-group totals its
// tile, and posts that aggregate at once (A). It then looks back over the tiles before it, passing those that
// are A, to the nearest that is P. That tile's prefix, and the aggregates since, are all that lies before its
// own. It posts its own prefix (P), and writes its tile once, finished.
//
//     tile       0   1   2   3   4   5
//     status     P   P   A   A   A   X        Tile 4 needs prefix[1] + aggregate[2] + aggregate[3].
//
// So a group never waits for another's look-back, but only for an X to become an A. That is the decoupling.
// Traffic: 2n. Merrill and Garland, Single-pass Parallel Prefix Scan with Decoupled Look-back (2016).
//
// Two things differ from the paper:
// - Nothing promises that the group behind an X is running. So after PATIENCE polls a group totals that tile
//   itself, and no group can hang (Smith, Levien and Owens, Decoupled Fallback, 2025).
// - Floats are added to the prefix one at a time, from the left. That is slower, but every prefix then
//   has the same bits whichever P was found, so float sums repeat.
#include "core/accumulator.cl"
#include "core/atomics.cl"
#include "ladder/scan/staged_tile.cl"

typedef enum {
    FLAG_A, // the aggregate is there: the total of this tile alone
    FLAG_P, // the prefix is there too: the total of this tile and all before it
    FLAG_X  // nothing yet
} flag_t;

// A flag must never be seen ahead of its value, so the two travel together. Each 64-bit word has 32 bits of a
// value, and as its flag the number of the launch, or epoch. So what an earlier launch left reads as X.
#define VALUE_WORDS ((sizeof(accumulator_t) + 3) / 4)

typedef struct {
    atomic_ulong_t words[2][VALUE_WORDS]; // of the aggregate, and of the prefix
} descriptor_t;

typedef union {
    accumulator_t sum;
    uint words[VALUE_WORDS];
} posted_t;

#if PTX_LEVEL // where a volatile load sees other groups' stores, and costs less than an atomic
#define POLL(word) (*(volatile GLOBAL atomic_ulong_t *)(word))
#else
#define POLL(word) ADD_64(word, 0)
#endif

FUNCTION void set_flag(GLOBAL descriptor_t *descriptor, uint epoch, flag_t flag, accumulator_t sum)
{
    posted_t posted;
    posted.words[VALUE_WORDS - 1] = 0;
    posted.sum = sum;
    for (uint i = 0; i < VALUE_WORDS; i++)
        EXCHANGE_64(&descriptor->words[flag][i], (ulong)epoch << 32 | posted.words[i]);
}

// `sum` gets the value that goes with the flag.
FUNCTION flag_t get_flag(GLOBAL descriptor_t *descriptor, uint epoch, accumulator_t *sum)
{
    posted_t aggregate, prefix;
    bool has_aggregate = true, has_prefix = true;
    for (uint i = 0; i < VALUE_WORDS; i++) {
        ulong of_aggregate = POLL(&descriptor->words[FLAG_A][i]),
              of_prefix = POLL(&descriptor->words[FLAG_P][i]);
        has_aggregate &= of_aggregate >> 32 == epoch;
        has_prefix &= of_prefix >> 32 == epoch;
        aggregate.words[i] = (uint)of_aggregate;
        prefix.words[i] = (uint)of_prefix;
    }
    *sum = has_prefix ? prefix.sum : aggregate.sum;
    return has_prefix ? FLAG_P : has_aggregate ? FLAG_A : FLAG_X;
}

// The group reads up to WINDOW descriptors at once, one to a work-item.
typedef struct {
    accumulator_t sums[WINDOW];
    uint nearest; // the last one that is not A, as 4 * (place + 1) + flag; 0 when all are A
} window_t;

FUNCTION uint read_window(LOCAL window_t *window, GLOBAL descriptor_t *descriptors, uint count, uint epoch)
{
    GROUP_BARRIER();
    if (LOCAL_ID == 0)
        window->nearest = 0;
    GROUP_BARRIER();
    for (uint place = LOCAL_ID; place < count; place += WG_SIZE) {
        accumulator_t sum;
        flag_t flag = get_flag(descriptors + place, epoch, &sum);
        window->sums[place] = sum;
        if (flag != FLAG_A)
            MAX_32(&window->nearest, 4 * (place + 1) + flag);
    }
    GROUP_BARRIER();
    return window->nearest;
}

// The first warp adds the aggregates at places [first, count) to the prefix.
FUNCTION void add_aggregates(accumulator_t *prefix, LOCAL const window_t *window, uint first, uint count)
{
#if IS_FLOAT
    for (uint place = first; place < count; place++)
        accumulate(prefix, window->sums[place].total);
#else
    state_t mine = identity();
    const uint share = (WINDOW + WARP - 1) / WARP;
    for (uint place = WARP_LANE * share; place < (WARP_LANE + 1) * share; place++)
        if (place >= first && place < count)
            mine = combine(mine, window->sums[place].total);
    accumulate(prefix, warp_reduce(mine));
#endif
}

// How far a look-back has come.
typedef struct {
    accumulator_t prefix; // of the first `covered` tiles; only the first warp keeps it up
    ulong covered;
    ulong end; // of the window
    uint polls;
} search_t;

// Goes on until the prefix covers all before `tile`, and then returns `tile`. If patience runs out, it
// returns the tile that is still X, and may be called again.
FUNCTION ulong look_back(search_t *search, LOCAL window_t *window, GLOBAL descriptor_t *descriptors,
                         uint epoch, ulong tile)
{
    ulong missing = tile;
    while (search->covered < tile && missing == tile) {
        uint count = (uint)min(search->end - search->covered, (ulong)WINDOW);
        ulong start = search->end - count;
        uint nearest = read_window(window, descriptors + start, count, epoch);
        uint flag = nearest % 4, after_nearest = nearest / 4;
        if (flag == FLAG_X) { // wait for it
            if (++search->polls > PATIENCE)
                missing = start + after_nearest - 1;
        } else if (flag == FLAG_A && start > search->covered) { // all are A, so look further back
            search->end = start;
        } else { // add up this window, and move forward to the next
            if (flag == FLAG_P)
                search->prefix = window->sums[after_nearest - 1];
            if (WARP_ID == 0)
                add_aggregates(&search->prefix, window, after_nearest, count);
            search->covered = search->end;
            search->end = min(search->end + WINDOW, tile);
        }
    }
    return missing;
}

// In place, a tile's owner overwrites it, but only after posting. So while the tile is still X, what another
// group has just read of it is the input.
FUNCTION void post_aggregate(GLOBAL descriptor_t *descriptor, uint epoch, state_t aggregate, bool is_owner)
{
    accumulator_t unused;
    if (IN_PLACE && !is_owner)
        device_fence();
    if (is_owner || get_flag(descriptor, epoch, &unused) == FLAG_X)
        set_flag(descriptor, epoch, FLAG_A, accumulator_of(aggregate));
    if (IN_PLACE && is_owner)
        device_fence();
}

KERNEL scan(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(atomic_ulong_t, words), ulong n, ulong epoch,
            ulong inclusive)
{
    SEEK(in);
    SEEK(out);
    SEEK(words);
    GLOBAL descriptor_t *descriptors = (GLOBAL descriptor_t *)words;
    SHARED stage_t stage;
    SHARED window_t window;
    SHARED state_t carry;
    ulong tile = GROUP_ID, next = tile, staged;
    search_t search = {accumulator_of(identity()), 0, tile, 0};
    state_t aggregate = identity();

    // Nearly always once. A group that loses patience goes round for the missing tile, and last for its own.
    do {
        staged = next;
        stage_tile(&stage, in, n, 0, staged);
        if (WARP_ID == 0)
            aggregate = rake_totals(&stage);
        if (LOCAL_ID == 0)
            post_aggregate(descriptors + staged, (uint)epoch, aggregate, staged == tile);
        next = look_back(&search, &window, descriptors, (uint)epoch, tile);
    } while (staged != tile || next != tile);

    if (LOCAL_ID == 0) {
        carry = search.prefix.total;
        accumulate(&search.prefix, aggregate);
        set_flag(descriptors + tile, (uint)epoch, FLAG_P, search.prefix);
    }
    GROUP_BARRIER();
    finish_tile(&stage, out, n, 0, tile, carry, inclusive);
}
