// A board is where the work-groups of one launch post values for each other.
//
// Each 64-bit word holds 32 bits of a value and the launch's epoch; a 64-bit value takes two words. A word
// is read and written whole, so it proves itself: no fence is needed, and no reset between launches.
// The board starts as zeros and the first epoch is 1. Every launch posts to every slot that is ever read,
// so a stale word is always of the previous epoch, and the epoch may wrap.
#include "lib/atomics.cl"
#include "lib/team.cl"

#define SLOT_WORDS (VALUE_BYTES == 8 ? 2 : 1)
// The most slots that a team reads at once. The host defines SLOTS_PER_LANE.
#define WINDOW (TEAM * SLOTS_PER_LANE)

typedef struct {
    GLOBAL ulong *words;
    uint epoch;
} board_t;

#if NVIDIA_ARCH >= 70
#define COHERENT ".relaxed.gpu"
#else
#define COHERENT ".volatile"
#endif

FUNCTION ulong load_word(GLOBAL ulong *place)
{
#if NVIDIA_ARCH
    ulong word;
    asm volatile("ld" COHERENT ".global.u64 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
    return word;
#else
    return atom_add(place, 0);
#endif
}

FUNCTION void store_word(GLOBAL ulong *place, ulong word)
{
#if NVIDIA_ARCH
    asm volatile("st" COHERENT ".global.u64 [%0], %1;" : : "l"(place), "l"(word) : "memory");
#else
    atom_xchg(place, word);
#endif
}

// Posting to a line that is not in the cache makes its first reader wait for DRAM. Fetching the line
// alongside the input hides that.
FUNCTION void prefetch_word(GLOBAL const void *place)
{
#if NVIDIA_ARCH
    asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
#endif
}

FUNCTION board_t board_from(board_t board, ulong slot)
{
    board.words += slot * SLOT_WORDS;
    return board;
}

FUNCTION void post(board_t board, ulong slot, value_t value)
{
    ulong bits = to_bits(value);
    UNROLL
    for (uint part = 0; part < SLOT_WORDS; part++)
        store_word(board.words + slot * SLOT_WORDS + part, (ulong)board.epoch << 32 | (uint)(bits >> (32 * part)));
}

// Returns whether the slot has been posted in this launch. Only then does `*value` mean anything.
FUNCTION bool peek(board_t board, ulong slot, value_t *value)
{
    bool posted = true;
    ulong bits = 0;
    UNROLL
    for (uint part = 0; part < SLOT_WORDS; part++) {
        ulong word = load_word(board.words + slot * SLOT_WORDS + part);
        posted &= (uint)(word >> 32) == board.epoch;
        bits |= (ulong)(uint)word << (32 * part);
    }
    *value = from_bits((bits_t)bits);
    return posted;
}

// Which slot of a window this lane reads at each turn: coalesced where the operator allows.
FUNCTION uint window_slot(uint turn)
{
    return COMMUTATIVE ? turn * TEAM + TEAM_LANE : TEAM_LANE * SLOTS_PER_LANE + turn;
}

// The whole team combines the board's first `count` slots, if all are posted. The order of the additions
// depends on `count` alone, never on who posted first, so float sums repeat bit for bit.
FUNCTION bool try_fold_window(board_t board, uint count, value_t *total)
{
    value_t values[SLOTS_PER_LANE];
    bool all_posted = true;
    UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) {
        values[turn] = IDENTITY;
        if (window_slot(turn) < count)
            all_posted &= peek(board, window_slot(turn), &values[turn]);
    }
    if (!team_all(all_posted))
        return false;
    value_t mine = values[0];
    UNROLL
    for (uint turn = 1; turn < SLOTS_PER_LANE; turn++)
        mine = combine(mine, values[turn]);
    *total = team_reduce(mine);
    return true;
}

// Only for slots whose posters are known to be running or done.
FUNCTION value_t fold_window(board_t board, uint count)
{
    value_t total;
    while (!try_fold_window(board, count, &total)) {
    }
    return total;
}
