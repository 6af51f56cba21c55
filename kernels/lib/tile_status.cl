// The tile status is where the work-groups of one launch post states for each other.
//
// Half of each word is a piece of a state, and half is the launch's epoch. A word is read and written whole,
// so it proves itself: no fence is needed, and no reset between launches. Words have 64 bits where the
// device has such atomics, and otherwise 32, as in Decoupled Fallback (Smith, Levien and Owens, 2025).
//
// The words start as zeros and the first epoch is 1. While n stays the same, every launch posts to every slot
// that is ever read, so a stale word is of the previous epoch, and the epoch may wrap. The library changes n,
// and so it zeroes the words again before it reuses an epoch.
// The host defines SLOTS_PER_LANE, the most slots that a work-item reads at once.
#include "lib/atomics.cl"
#include "lib/pacing.cl"
#include "lib/warp.cl"

#if HAS_ATOMICS_64
typedef atomic_ulong_t status_word_t;
typedef uint piece_t;
#define PIECE_BYTES 4
#define READ_WORD(place) ADD_64(place, 0)
#define WRITE_WORD EXCHANGE_64
#define PTX_WORD ".u64"
#define PTX_REGISTER "l"
#else
typedef uint status_word_t;
typedef ushort piece_t;
#define PIECE_BYTES 2
#define READ_WORD(place) ADD_32(place, 0)
#define WRITE_WORD EXCHANGE_32
#define PTX_WORD ".u32"
#define PTX_REGISTER "r"
#endif

#ifndef SLOT_STRIDE // a kernel may interleave the slots of several scans
#define SLOT_STRIDE 1
#endif

#define PIECE_BITS (8 * PIECE_BYTES)
#define PIECES_PER_WORD (4 / PIECE_BYTES) // of a state
#define SLOT_WORDS ((STATE_BYTES + PIECE_BYTES - 1) / PIECE_BYTES)
#define WORDS_AT_ONCE (PTX_LEVEL && SLOT_WORDS % 2 == 0 ? 2 : 1)

#if PTX_LEVEL >= 70
#define COHERENT ".relaxed.gpu.global"
#else
#define COHERENT ".volatile.global"
#endif

typedef struct {
    GLOBAL status_word_t *words;
    uint epoch;
} status_t;

typedef struct {
    status_word_t words[SLOT_WORDS];
} slot_t;

FUNCTION status_t status_from(status_t status, ulong slot)
{
    status.words += slot * (SLOT_STRIDE * SLOT_WORDS);
    return status;
}

FUNCTION slot_t load_slot(status_t status, ulong index)
{
    GLOBAL status_word_t *place = status_from(status, index).words;
    slot_t slot;
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        asm volatile("ld" COHERENT ".v2" PTX_WORD " {%0, %1}, [%2];"
                     : "=" PTX_REGISTER(slot.words[i]), "=" PTX_REGISTER(slot.words[i + 1])
                     : "l"(place + i)
                     : "memory");
#elif PTX_LEVEL
        asm volatile("ld" COHERENT PTX_WORD " %0, [%1];"
                     : "=" PTX_REGISTER(slot.words[i])
                     : "l"(place + i)
                     : "memory");
#else
        slot.words[i] = READ_WORD(place + i);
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
        slot.words[i] = (status_word_t)epoch << PIECE_BITS | piece;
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
        posted &= (piece_t)(slot.words[i] >> PIECE_BITS) == (piece_t)status.epoch;
    return posted;
}

FUNCTION void post(status_t status, ulong index, state_t state)
{
    GLOBAL status_word_t *place = status_from(status, index).words;
    slot_t slot = make_slot(status.epoch, state);
    UNROLL
    for (uint i = 0; i < SLOT_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        asm volatile("st" COHERENT ".v2" PTX_WORD " [%0], {%1, %2};"
                     :
                     : "l"(place + i), PTX_REGISTER(slot.words[i]), PTX_REGISTER(slot.words[i + 1])
                     : "memory");
#elif PTX_LEVEL
        asm volatile("st" COHERENT PTX_WORD " [%0], %1;"
                     :
                     : "l"(place + i), PTX_REGISTER(slot.words[i])
                     : "memory");
#else
        WRITE_WORD(place + i, slot.words[i]);
#endif
    }
}

// Several lanes share out a window of slots. This is the one that a lane reads at each turn: coalesced where
// the operator allows.
FUNCTION uint window_slot(uint lane, uint lanes, uint turn)
{
    return COMMUTATIVE ? turn * lanes + lane : lane * SLOTS_PER_LANE + turn;
}

// Combines one lane's share of the first `count` slots, if those are posted within `polls` tries. The
// lanes of a warp call this together, and succeed or fail together.
// The order of the additions depends on `count` alone, never on who posted first, so float sums repeat.
FUNCTION bool try_window(status_t status, uint count, uint lane, uint lanes, uint polls, state_t *share)
{
    slot_t slots[SLOTS_PER_LANE];
    UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) // those past the count start as posted
        slots[turn] = make_slot(status.epoch - (window_slot(lane, lanes, turn) < count), identity());

    bool all_posted = false;
    NO_UNROLL
    for (; !all_posted && polls > 0; polls--) {
        // Every load is issued before the first is looked at: one trip to memory, not one a turn.
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            if (!is_posted(status, slots[turn]))
                slots[turn] = load_slot(status, window_slot(lane, lanes, turn));
        all_posted = true;
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            all_posted &= is_posted(status, slots[turn]);
        all_posted = warp_all(all_posted);
    }

    *share = identity();
    UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
        *share = combine(*share, state_in(slots[turn]));
    return all_posted;
}

// Only for slots whose posters are known to be running or done.
FUNCTION state_t await_window(status_t status, uint count, uint lane, uint lanes)
{
    state_t share;
    while (!try_window(status, count, lane, lanes, 0xffffffffu, &share)) {
    }
    return share;
}
