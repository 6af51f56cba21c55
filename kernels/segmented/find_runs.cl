// The two launches that turn keys into the directory of bounds_by_keys.cl. The first compares each key with
// the next, and keeps one bit for each. The second scans the blocks' tallies, unless there is only one.
// Nobody waits, and nothing is read back. Traffic: the keys once, and a quarter of a byte for each.

#define KEYS_AT_ONCE (64 / INDEX_BYTES)

// A block's tail flags, as its group sums them up.
typedef struct {
    union {
        uint halves[2 * BLOCK_WORDS];
        ulong words[BLOCK_WORDS];
    };
    uint counts[BLOCK_WORDS / 8];  // of the tails in each eight words
    uint filled[BLOCK_WORDS / 32]; // a bit for each word that has any
} marked_t;

// Counts the tails before word number `end`, and finds the last of those and the first from word `from` on.
FUNCTION tally_t tally_words(LOCAL const marked_t *marked, uint end, uint from)
{
    ulong filled = marked->filled[0] | (ulong)marked->filled[1] << 32;
    ulong earlier = end < 64 ? filled & ((1UL << end) - 1) : filled;
    ulong later = from < 64 ? filled >> from << from : 0;
    uint first = LOWEST_BIT(later) % 64, last = (BIT_LENGTH(earlier) - 1) % 64, count = 0;
    UNROLL_ALL
    for (uint i = 0; i < 8; i++)
        count += (i < end / 8 ? marked->counts[i] : 0) +
                 (i < end % 8 ? (uint)popcount(marked->words[end / 8 * 8 + i]) : 0);
    tally_t tally = {count, (ushort)(later ? 64 * first + LOWEST_BIT(marked->words[first]) : RUN_BLOCK),
                     (ushort)(earlier ? 64 * last + BIT_LENGTH(marked->words[last]) - 1 : RUN_BLOCK)};
    return tally;
}

// Leaves a byte for each place of a block. Its keys are from place `least` to `most`. Outside those the
// nearest key stands in, and so no run ends there.
FUNCTION void compare_keys(LOCAL uchar *flags, GLOBAL const index_t *keys, bool is_inner, uint least,
                           uint most)
{
    NO_UNROLL
    for (uint first = LOCAL_ID; first < RUN_BLOCK; first += KEYS_AT_ONCE * WG_SIZE) {
        index_t own[KEYS_AT_ONCE], next[KEYS_AT_ONCE];
        GLOBAL const index_t *from = keys + DIRECTION * first;
        UNROLL_ALL
        for (int i = 0; i < KEYS_AT_ONCE; i++) {
            uint place = first + i * WG_SIZE;
            own[i] =
                is_inner ? from[DIRECTION * i * WG_SIZE] : keys[DIRECTION * min(max(place, least), most)];
            next[i] = is_inner ? from[DIRECTION * (i * WG_SIZE + 1)]
                               : keys[DIRECTION * min(max(place + 1, least), most)];
        }
        UNROLL_ALL
        for (int i = 0; i < KEYS_AT_ONCE; i++)
            if (is_inner || first + i * WG_SIZE < RUN_BLOCK)
                flags[first + i * WG_SIZE] = (own[i] != next[i]) | (!is_inner && first + i * WG_SIZE == most);
    }
}

FUNCTION void close_directory(directory_t directory, ulong runs, ulong end, GLOBAL ulong *run_count)
{
    directory.openings[directory.blocks] = make_segment(runs, end, end);
    if (REDUCES)
        *run_count = runs;
}

// Neighbours read neighbouring keys, so the flags pass through local memory to be packed.
KERNEL mark_tails_of_runs(ARRAY(const index_t, keys), ARRAY(ulong, runs), ulong n, ulong first,
                          ARRAY(ulong, run_count))
{
    SHARED uint flags[RUN_BLOCK / 4];
    SHARED marked_t marked;
    directory_t directory = directory_in(SEEK(runs), first + n);
    ulong base = GROUP_ID * RUN_BLOCK;
    uint least = (uint)(max(first, base) - base), most = (uint)min(first + n - 1 - base, 1UL << 31);
    keys = SEEK(keys) + MIRROR(base - first, n);
    allow_next_launch();
    // Each batch would otherwise wait for DRAM in its turn.
    const uint apart = 128 / INDEX_BYTES, end = PTX_LEVEL ? min(most + 1, (uint)RUN_BLOCK) : 0;
    for (uint i = least + LOCAL_ID * apart; i < end; i += WG_SIZE * apart)
        prefetch_cache_line(keys + DIRECTION * i);
    if (RUN_BLOCK % (KEYS_AT_ONCE * WG_SIZE) == 0 && least == 0 && most >= RUN_BLOCK)
        compare_keys((LOCAL uchar *)flags, keys, true, least, most);
    else
        compare_keys((LOCAL uchar *)flags, keys, false, least, most);
    for (uint i = LOCAL_ID; i < BLOCK_WORDS / 8; i += WG_SIZE)
        marked.counts[i] = 0;
    if (LOCAL_ID == 0)
        marked.filled[0] = marked.filled[1] = 0;
    GROUP_BARRIER();
    for (uint half_word = LOCAL_ID; half_word < 2 * BLOCK_WORDS; half_word += WG_SIZE) {
        uint tails = 0;
        UNROLL
        for (uint i = 0; i < 8; i++) // the product has the low bits of four bytes at its top
            tails |= flags[half_word * 8 + i] * 0x10204080u >> 28 << 4 * i;
        ((GLOBAL uint *)directory.tails)[base / 32 + half_word] = marked.halves[half_word] = tails;
        if (tails) {
            ADD_32(&marked.counts[half_word / 16], (uint)popcount(tails));
            OR_32(&marked.filled[half_word / 64], 1u << half_word / 2 % 32);
        }
    }
    GROUP_BARRIER();
    for (uint word = LOCAL_ID; word < BLOCK_WORDS; word += WG_SIZE)
        directory.around[base / 64 + word] = tally_words(&marked, word, word + 1);
    if (LOCAL_ID < WG_SIZE - 1)
        return;
    tally_t tally = directory.tallies[GROUP_ID] = tally_words(&marked, BLOCK_WORDS, 0);
    if (GROUP_COUNT == 1) {
        directory.openings[0] = make_segment(0, first, tally.first + 1);
        close_directory(directory, tally.count, first + n, SEEK(run_count));
    }
}

// What some blocks say of a run: it is number so-many and begins after their last tail if it follows them,
// and it ends at their first tail if it precedes them. These join in any order.
FUNCTION segment_t join(segment_t a, segment_t b)
{
    return make_segment(a.number + b.number, max(a.places.begin, b.places.begin),
                        min(a.places.end, b.places.end));
}

FUNCTION segment_t join_between(segment_t run, segment_t earlier, segment_t later)
{
    return join(run, make_segment(earlier.number, earlier.places.begin, later.places.end));
}

#define NO_TAILS make_segment(0, 0, NO_END)

FUNCTION segment_t join_blocks(directory_t directory, ulong begin, ulong end, uint step)
{
    segment_t joined = NO_TAILS;
    UNROLL_BY_4
    for (ulong block = begin; block < end; block += step) {
        tally_t tally = directory.tallies[block];
        ulong past = block * RUN_BLOCK + 1;
        joined = join(joined, tally.count ? make_segment(tally.count, past + tally.last, past + tally.first)
                                          : NO_TAILS);
    }
    return joined;
}

// Leaves in each cell the number and the beginning from the cells up to it, and the end from those from it
// on. Only the first `count` work-items have tails.
FUNCTION void scan_both_ways(LOCAL segment_t *cells, segment_t mine, uint count)
{
    GROUP_BARRIER();
    cells[LOCAL_ID] = mine;
    for (uint distance = 1; distance < count; distance *= 2) {
        GROUP_BARRIER();
        mine = join_between(mine, LOCAL_ID >= distance ? cells[LOCAL_ID - distance] : NO_TAILS,
                            LOCAL_ID + distance < WG_SIZE ? cells[LOCAL_ID + distance] : NO_TAILS);
        GROUP_BARRIER();
        cells[LOCAL_ID] = mine;
    }
    GROUP_BARRIER();
}

// Each work-item writes the openings of a few consecutive blocks. The tallies are so few that every group
// joins those of the other groups for itself.
KERNEL number_runs(ARRAY(ulong, runs), ulong n, ulong first, ARRAY(ulong, run_count))
{
    SHARED segment_t cells[WG_SIZE];
    directory_t directory = directory_in(SEEK(runs), first + n);
    ulong blocks = directory.blocks, each = divide_up(blocks, GROUP_COUNT * WG_SIZE);
    range_t group = {min(GROUP_ID * WG_SIZE * each, blocks), min((GROUP_ID + 1) * WG_SIZE * each, blocks)};
    range_t own = {min(GLOBAL_ID * each, blocks), min((GLOBAL_ID + 1) * each, blocks)};
    allow_next_launch();
    await_earlier_launch();

    segment_t others = join_between(NO_TAILS, join_blocks(directory, LOCAL_ID, group.begin, WG_SIZE),
                                    join_blocks(directory, group.end + LOCAL_ID, blocks, WG_SIZE));
    scan_both_ways(cells, others, GROUP_COUNT > 1 ? WG_SIZE : 0);
    segment_t run = join_between(make_segment(0, first, first + n), cells[WG_SIZE - 1], cells[0]);
    scan_both_ways(cells, join_blocks(directory, own.begin, own.end, 1), (uint)min(blocks, (ulong)WG_SIZE));
    run = join_between(run, LOCAL_ID > 0 ? cells[LOCAL_ID - 1] : NO_TAILS,
                       LOCAL_ID + 1 < WG_SIZE ? cells[LOCAL_ID + 1] : NO_TAILS);

    for (ulong block = own.end; block > own.begin; block--) {
        run = join_between(run, NO_TAILS, join_blocks(directory, block - 1, block, 1));
        directory.openings[block - 1].places.end = run.places.end;
    }
    for (ulong block = own.begin; block < own.end; block++) {
        directory.openings[block].number = run.number;
        directory.openings[block].places.begin = run.places.begin;
        run = join_between(run, join_blocks(directory, block, block + 1, 1), NO_TAILS);
    }
    if (own.begin < blocks && own.end == blocks)
        close_directory(directory, run.number, first + n, SEEK(run_count));
}
