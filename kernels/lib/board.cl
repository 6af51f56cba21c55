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

typedef struct {
    ulong words[SLOT_WORDS];
} slot_t;

FUNCTION slot_t load_slot(board_t board, ulong index)
{
    GLOBAL ulong *place = board.words + index * SLOT_WORDS;
    slot_t slot;
#if NVIDIA_ARCH && SLOT_WORDS == 2
    asm volatile("ld" COHERENT ".global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(slot.words[0]), "=l"(slot.words[1])
                 : "l"(place)
                 : "memory");
#elif NVIDIA_ARCH
    asm volatile("ld" COHERENT ".global.u64 %0, [%1];" : "=l"(slot.words[0]) : "l"(place) : "memory");
#else
    for (uint part = 0; part < SLOT_WORDS; part++)
        slot.words[part] = atom_add(place + part, 0);
#endif
    return slot;
}

FUNCTION void store_slot(board_t board, ulong index, slot_t slot)
{
    GLOBAL ulong *place = board.words + index * SLOT_WORDS;
#if NVIDIA_ARCH && SLOT_WORDS == 2
    asm volatile("st" COHERENT ".global.v2.u64 [%0], {%1, %2};"
                 :
                 : "l"(place), "l"(slot.words[0]), "l"(slot.words[1])
                 : "memory");
#elif NVIDIA_ARCH
    asm volatile("st" COHERENT ".global.u64 [%0], %1;" : : "l"(place), "l"(slot.words[0]) : "memory");
#else
    for (uint part = 0; part < SLOT_WORDS; part++)
        atom_xchg(place + part, slot.words[part]);
#endif
}

// Asks for the cache line to be brought into L2. Posting to a line that is not there makes its first reader
// wait for DRAM, so posters fetch theirs alongside the input.
FUNCTION void prefetch_line(GLOBAL const void *place)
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

FUNCTION slot_t make_slot(uint epoch, value_t value)
{
    ulong bits = to_bits(value);
    slot_t slot;
    UNROLL
    for (uint part = 0; part < SLOT_WORDS; part++)
        slot.words[part] = (ulong)epoch << 32 | (uint)(bits >> (32 * part));
    return slot;
}

FUNCTION void post(board_t board, ulong index, value_t value)
{
    store_slot(board, index, make_slot(board.epoch, value));
}

FUNCTION bool is_posted(board_t board, slot_t slot)
{
    return ((uint)(slot.words[0] >> 32) == board.epoch) &
           ((uint)(slot.words[SLOT_WORDS - 1] >> 32) == board.epoch);
}

FUNCTION value_t value_in(slot_t slot)
{
    return from_bits((bits_t)(slot.words[SLOT_WORDS - 1] << 32 | (uint)slot.words[0]));
}

// Which slot of a window this lane reads at each turn: coalesced where the operator allows.
FUNCTION uint window_slot(uint turn)
{
    return COMMUTATIVE ? turn * TEAM + TEAM_LANE : TEAM_LANE * SLOTS_PER_LANE + turn;
}

// The whole team combines the board's first `count` slots, if they are all posted within `polls` tries.
// The order of the additions depends on `count` alone, never on who posted first, so float sums repeat.
FUNCTION bool try_fold_window(board_t board, uint count, uint polls, value_t *total)
{
    slot_t slots[SLOTS_PER_LANE];
    UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) // those past the count start as posted
        slots[turn] = make_slot(board.epoch - (window_slot(turn) < count), IDENTITY);

    NO_UNROLL
    for (bool all_posted = false; !all_posted; polls--) {
        if (polls == 0)
            return false;
        // Every load is issued before the first is looked at: one trip to memory, not one a turn.
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            if (!is_posted(board, slots[turn]))
                slots[turn] = load_slot(board, window_slot(turn));
        all_posted = true;
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            all_posted &= is_posted(board, slots[turn]);
        all_posted = team_all(all_posted);
    }

    value_t mine = value_in(slots[0]);
    UNROLL
    for (uint turn = 1; turn < SLOTS_PER_LANE; turn++)
        mine = combine(mine, value_in(slots[turn]));
    *total = team_reduce(mine);
    return true;
}

// Only for slots whose posters are known to be running or done.
FUNCTION value_t fold_window(board_t board, uint count)
{
    value_t total;
    while (!try_fold_window(board, count, 0xffffffffu, &total)) {
    }
    return total;
}
