// The tile status is where the work-groups of one launch post states for each other. A slot holds one state,
// in as many words as its pieces take.
// The host defines SLOTS_PER_LANE, the most slots that a work-item reads at once.
#include "block/lanes.cl"
#include "grid/prefetch.cl"
#include "grid/status_word.cl"

#define PIECES_PER_WORD (4 / PIECE_BYTES) // of a state
#define SLOT_WORDS ((STATE_BYTES + PIECE_BYTES - 1) / PIECE_BYTES)
#define WORDS_AT_ONCE (PTX_LEVEL && SLOT_WORDS % 2 == 0 ? 2 : 1)

// A post is slow to a sector that many groups are polling. Where they would, the host sets the slots
// SLOT_PITCH words apart. Otherwise those of many words are interleaved in blocks, so that each access of
// neighbouring lanes coalesces. The host leaves room to fill the last block.
#ifdef SLOT_PITCH
#define BLOCK_SLOTS 1
#else
#define SLOT_PITCH SLOT_WORDS
#define BLOCK_SLOTS (SLOT_WORDS > 2 ? 8 : 1)
#endif

typedef struct {
    GLOBAL status_word_t *words; // of the block that has the first slot
    uint epoch;
    uint first; // that slot's place there
} status_t;

typedef struct {
    status_word_t words[SLOT_WORDS];
} slot_t;

FUNCTION status_t status_from(status_t status, ulong count)
{
    count += status.first % BLOCK_SLOTS;
    status.words += count / BLOCK_SLOTS * (BLOCK_SLOTS * SLOT_PITCH);
    status.first = (uint)count % BLOCK_SLOTS;
    return status;
}

// Word number `i` of a slot, where that starts an access.
FUNCTION GLOBAL status_word_t *word_of(status_t status, ulong slot, uint i)
{
    status = status_from(status, slot);
    return status.words + status.first * WORDS_AT_ONCE + i * BLOCK_SLOTS;
}

// Posting to a cache line that is not in L2 makes its first reader wait for DRAM, so posters prefetch.
FUNCTION void prefetch_slot(status_t status, ulong slot)
{
    UNROLL
    for (uint i = 0; i < (BLOCK_SLOTS > 1 ? SLOT_WORDS : 1); i += WORDS_AT_ONCE)
        prefetch_cache_line(word_of(status, slot, i));
}

FUNCTION slot_t load_slot(status_t status, ulong index)
{
    slot_t slot;
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        load_two_words(word_of(status, index, i), slot.words + i);
#else
        slot.words[i] = load_word(word_of(status, index, i));
#endif
    }
    return slot;
}

FUNCTION slot_t make_slot(uint epoch, state_t state)
{
    state_words_t words = words_of(state);
    slot_t slot;
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i++) {
        piece_t piece = (piece_t)(words.word[i / PIECES_PER_WORD] >> (i % PIECES_PER_WORD * PIECE_BITS));
        slot.words[i] = make_word(epoch, piece);
    }
    return slot;
}

FUNCTION state_t state_in(slot_t slot)
{
    state_words_t words;
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i++) {
        uint piece = (uint)(piece_t)slot.words[i] << (i % PIECES_PER_WORD * PIECE_BITS);
        words.word[i / PIECES_PER_WORD] =
            i % PIECES_PER_WORD ? words.word[i / PIECES_PER_WORD] | piece : piece;
    }
    return words.state;
}

FUNCTION bool is_posted(status_t status, slot_t slot)
{
    bool posted = true;
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i++)
        posted &= has_epoch(slot.words[i], status.epoch);
    return posted;
}

FUNCTION void post(status_t status, ulong index, state_t state)
{
    slot_t slot = make_slot(status.epoch, state);
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        asm volatile("st" COHERENT ".v2" PTX_WORD " [%0], {%1, %2};"
                     :
                     : "l"(word_of(status, index, i)), PTX_REGISTER(slot.words[i]),
                       PTX_REGISTER(slot.words[i + 1])
                     : "memory");
#else
        post_word(word_of(status, index, i), slot.words[i]);
#endif
    }
}

// Several lanes share out a window of slots. They take them in turn, which coalesces, unless order matters.
// It does for a float sum with no shuffles, which then rakes only once for both ends of a carry.
#define SHARES_ARE_RUNS (!COMMUTATIVE || (FLOAT_SUM && WARP == 1))

#ifndef WINDOWS_AT_ONCE // the host may have a kernel read several that follow each other
#define WINDOWS_AT_ONCE 1
#endif
#define SLOTS_AT_ONCE (WINDOWS_AT_ONCE * SLOTS_PER_LANE)

FUNCTION uint window_slot(uint lane, uint lanes, uint turn)
{
    uint in_window = turn % SLOTS_PER_LANE;
    return (turn - in_window) * lanes +
           (SHARES_ARE_RUNS ? lane * SLOTS_PER_LANE + in_window : in_window * lanes + lane);
}

// Combines one lane's share of the first `count` slots, for each window, if those are posted within `polls`
// tries. The lanes of a warp call this together, and succeed or fail together.
// The order of the additions depends on `count` alone, never on who posted first, so float sums repeat.
FUNCTION bool try_window(status_t status, uint count, uint lane, uint lanes, uint polls, state_t *shares)
{
    slot_t slots[SLOTS_AT_ONCE];
    UNROLL
    for (uint turn = 0; turn < SLOTS_AT_ONCE; turn++) // those past the count start as posted
        slots[turn] = make_slot(status.epoch - (window_slot(lane, lanes, turn) < count), identity());

    bool all_posted = false;
    NO_UNROLL
    for (; !all_posted && polls > 0; polls--) {
        // Every load is issued before the first is looked at: one trip to memory, not one a turn.
        UNROLL
        for (uint turn = 0; turn < SLOTS_AT_ONCE; turn++)
            if (!is_posted(status, slots[turn]))
                slots[turn] = load_slot(status, window_slot(lane, lanes, turn));
        all_posted = true;
        UNROLL
        for (uint turn = 0; turn < SLOTS_AT_ONCE; turn++)
            all_posted &= is_posted(status, slots[turn]);
        all_posted = warp_all(all_posted);
    }

    UNROLL
    for (uint turn = 0; turn < SLOTS_AT_ONCE; turn++) {
        state_t *share = &shares[turn / SLOTS_PER_LANE];
        *share = turn % SLOTS_PER_LANE ? combine(*share, state_in(slots[turn])) : state_in(slots[turn]);
    }
    return all_posted;
}

// Only for slots whose posters are known to be running or done.
FUNCTION void await_window(status_t status, uint count, uint lane, uint lanes, state_t *shares)
{
    while (!try_window(status, count, lane, lanes, 0xffffffffu, shares)) {
    }
}
