// The tile status is where the work-groups of one launch post values for each other.
//
// Each 64-bit word holds 32 bits of a state and the launch's epoch; a wider state takes several. A word
// is read and written whole, so it proves itself: no fence is needed, and no reset between launches.
// It starts as zeros and the first epoch is 1. Every launch posts to every slot that is ever read,
// so a stale word is always of the previous epoch, and the epoch may wrap.
#include "lib/atomics.cl"
#include "lib/warp.cl"

#define WORDS_AT_ONCE (PTX_LEVEL && STATE_WORDS % 2 == 0 ? 2 : 1)
// The most slots that a warp reads at once. The host defines SLOTS_PER_LANE.
#define WINDOW (WARP * SLOTS_PER_LANE)

typedef struct {
    GLOBAL ulong *words;
    uint epoch;
} status_t;

#if PTX_LEVEL >= 70
#define COHERENT ".relaxed.gpu"
#else
#define COHERENT ".volatile"
#endif

typedef struct {
    ulong words[STATE_WORDS];
} slot_t;

FUNCTION slot_t load_slot(status_t status, ulong index)
{
    GLOBAL ulong *place = status.words + index * STATE_WORDS;
    slot_t slot;
    UNROLL
    for (uint i = 0; i < STATE_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        asm volatile("ld" COHERENT ".global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(slot.words[i]), "=l"(slot.words[i + 1])
                     : "l"(place + i)
                     : "memory");
#elif PTX_LEVEL
        asm volatile("ld" COHERENT ".global.u64 %0, [%1];" : "=l"(slot.words[i]) : "l"(place + i) : "memory");
#else
        slot.words[i] = ADD_64((GLOBAL atomic_ulong_t *)place + i, 0);
#endif
    }
    return slot;
}

FUNCTION void store_slot(status_t status, ulong index, slot_t slot)
{
    GLOBAL ulong *place = status.words + index * STATE_WORDS;
    UNROLL
    for (uint i = 0; i < STATE_WORDS; i += WORDS_AT_ONCE) {
#if WORDS_AT_ONCE == 2
        asm volatile("st" COHERENT ".global.v2.u64 [%0], {%1, %2};"
                     :
                     : "l"(place + i), "l"(slot.words[i]), "l"(slot.words[i + 1])
                     : "memory");
#elif PTX_LEVEL
        asm volatile("st" COHERENT ".global.u64 [%0], %1;" : : "l"(place + i), "l"(slot.words[i]) : "memory");
#else
        EXCHANGE_64((GLOBAL atomic_ulong_t *)place + i, slot.words[i]);
#endif
    }
}

// Asks for the cache line to be brought into L2. Posting to a line that is not there makes its first reader
// wait for DRAM, so posters fetch theirs alongside the input.
FUNCTION void prefetch_line(GLOBAL const void *place)
{
#if PTX_LEVEL
    asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
#endif
}

FUNCTION status_t status_from(status_t status, ulong slot)
{
    status.words += slot * STATE_WORDS;
    return status;
}

FUNCTION slot_t make_slot(uint epoch, state_t state)
{
    state_words_t words = words_of(state);
    slot_t slot;
    UNROLL
    for (uint i = 0; i < STATE_WORDS; i++)
        slot.words[i] = (ulong)epoch << 32 | words.word[i];
    return slot;
}

FUNCTION void post(status_t status, ulong index, state_t state)
{
    store_slot(status, index, make_slot(status.epoch, state));
}

FUNCTION bool is_posted(status_t status, slot_t slot)
{
    bool posted = true;
    UNROLL
    for (uint i = 0; i < STATE_WORDS; i++)
        posted &= (uint)(slot.words[i] >> 32) == status.epoch;
    return posted;
}

FUNCTION state_t state_in(slot_t slot)
{
    state_words_t words;
    UNROLL
    for (uint i = 0; i < STATE_WORDS; i++)
        words.word[i] = (uint)slot.words[i];
    return words.state;
}

// Which slot of a window this lane reads at each turn: coalesced where the operator allows.
FUNCTION uint window_slot(uint turn)
{
    return COMMUTATIVE ? turn * WARP + WARP_LANE : WARP_LANE * SLOTS_PER_LANE + turn;
}

// The whole warp combines the first `count` slots, if they are all posted within `polls` tries.
// The order of the additions depends on `count` alone, never on who posted first, so float sums repeat.
FUNCTION bool try_fold_window(status_t status, uint count, uint polls, state_t *total)
{
    slot_t slots[SLOTS_PER_LANE];
    UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) // those past the count start as posted
        slots[turn] = make_slot(status.epoch - (window_slot(turn) < count), identity());

    NO_UNROLL
    for (bool all_posted = false; !all_posted; polls--) {
        if (polls == 0)
            return false;
        // Every load is issued before the first is looked at: one trip to memory, not one a turn.
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            if (!is_posted(status, slots[turn]))
                slots[turn] = load_slot(status, window_slot(turn));
        all_posted = true;
        UNROLL
        for (uint turn = 0; turn < SLOTS_PER_LANE; turn++)
            all_posted &= is_posted(status, slots[turn]);
        all_posted = warp_all(all_posted);
    }

    state_t mine = state_in(slots[0]);
    UNROLL
    for (uint turn = 1; turn < SLOTS_PER_LANE; turn++)
        mine = combine(mine, state_in(slots[turn]));
    *total = warp_reduce(mine);
    return true;
}

// Only for slots whose posters are known to be running or done.
FUNCTION state_t fold_window(status_t status, uint count)
{
    state_t total;
    while (!try_fold_window(status, count, 0xffffffffu, &total)) {
    }
    return total;
}
