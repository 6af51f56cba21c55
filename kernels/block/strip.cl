// A strip is what LANES work-items hold in registers: PACKS packs each. At each turn the lanes read
// consecutive packs, so their accesses coalesce.
#include "block/lanes.cl"
#include "core/pack_scan.cl"
#include "core/shifted.cl"

#define STRIPS (WG_SIZE / LANES) // in a group's tile
#define STRIP_ID (STRIPS > 1 ? WARP_ID : 0)
#define STRIP_PACKS (LANES * PACKS)

FUNCTION ulong pack_in_strip(ulong strip, uint lane, uint turn)
{
    return strip * STRIP_PACKS + lane + turn * LANES;
}

FUNCTION ulong count_strips(extent_t extent)
{
    return divide_up(extent.end, STRIP_PACKS * PACK);
}

// Only the first and the last pack of an extent can be partial. This is the turn at which this lane meets
// that pack in a strip, or PACKS if it does not.
FUNCTION uint partial_turn(extent_t extent, ulong strip, bool last)
{
    ulong edge = last ? extent.end : extent.first, place = edge / PACK - strip * STRIP_PACKS;
    bool is_partial = edge % PACK > 0;
    return is_partial && place < STRIP_PACKS && (uint)place % LANES == LANE ? (uint)place / LANES : PACKS;
}

// The packs of a strip that lie wholly inside the array, as places in the strip.
typedef struct {
    uint begin, end;
} whole_t;

FUNCTION whole_t whole_in_strip(extent_t extent, ulong strip)
{
    ulong first = strip * STRIP_PACKS, end = max(first, extent.end / PACK);
    whole_t whole = {strip == 0 ? (extent.first + PACK - 1) / PACK : 0,
                     (uint)min(end - first, (ulong)STRIP_PACKS)};
    return whole;
}

FUNCTION bool is_whole(whole_t whole, uint turn)
{
    return turn * LANES + LANE >= whole.begin && turn * LANES + LANE < whole.end;
}

// An array that is indexed by a variable would leave the registers, so a partial pack moves by these.
FUNCTION pack_t select_pack(bool choice, pack_t chosen, pack_t other)
{
    UNROLL
    for (uint i = 0; i < PACK_WORDS; i++)
        other.word[i] = choice ? chosen.word[i] : other.word[i];
    return other;
}

// All the loads are issued before any is used, which is what keeps the memory system full.
FUNCTION void load_strip(GLOBAL const in_t *in, extent_t extent, ulong strip, pack_t *packs)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            packs[turn] = with_gates(stream_whole_pack(in, pack_in_strip(strip, LANE, turn)), extent,
                                     pack_in_strip(strip, LANE, turn));
        return;
    }
    whole_t whole = whole_in_strip(extent, strip);
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        packs[turn] = padding_pack();
        if (is_whole(whole, turn))
            packs[turn] = with_gates(load_whole_pack(in, pack_in_strip(strip, LANE, turn)), extent,
                                     pack_in_strip(strip, LANE, turn));
    }
    if (partial_turn(extent, strip, false) == 0)
        packs[0] = load_partial_pack(in, extent, pack_in_strip(strip, LANE, 0));
    uint last = partial_turn(extent, strip, true);
    if (last < PACKS) {
        pack_t partial = load_partial_pack(in, extent, pack_in_strip(strip, LANE, last));
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            packs[turn] = select_pack(turn == last, partial, packs[turn]);
    }
}

#define STORES_ACROSS (SKEWED && PACK * OUT_BYTES == 16)

// Where lanes with no shuffles pass packs on. Two turns have rooms of their own, so each needs one barrier.
typedef struct {
#if STORES_ACROSS && WARP == 1
    uint4 packs[2 * LANES];
#else
    uint4 unused;
#endif
} relay_t;

#if STORES_ACROSS
FUNCTION pack_t from_lane_before(LOCAL relay_t *relay, uint turn, pack_t pack)
{
#if WARP > 1
    UNROLL_ALL
    for (uint i = 0; i < 4; i++)
        pack.word[i] = shuffle_word(pack.word[i], (LANE - 1) % LANES, WHOLE_WARP);
#else
    relay->packs[turn % 2 * LANES + LANE] = pack.words;
    GROUP_BARRIER();
    pack.words = relay->packs[turn % 2 * LANES + (LANE + LANES - 1) % LANES];
#endif
    return pack;
}

// Each lane stores the end of the pack before its own, and the start of that.
FUNCTION void store_whole_packs(LOCAL relay_t *relay, GLOBAL out_t *out, whole_t whole, ulong strip,
                                const pack_t *packs)
{
    pack_t last = packs[0];
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        pack_t before = select_pack(LANE == LANES - 1, packs[turn > 0 ? turn - 1 : 0], packs[turn]);
        before = from_lane_before(relay, turn, before);
        if (is_whole(whole, turn) && (turn > 0 || LANE > whole.begin))
            store_across(out, pack_in_strip(strip, LANE, turn), before, packs[turn]);
        last = select_pack(turn == (whole.end - 1) / LANES, packs[turn], last);
    }
    if (LANE == whole.begin && whole.begin < whole.end)
        store_whole_pack(out, pack_in_strip(strip, LANE, 0), packs[0]);
    if (LANE == (whole.end - 1) % LANES && whole.begin < whole.end)
        store_whole_pack(out, strip * STRIP_PACKS + whole.end - 1, last);
}
#else
FUNCTION void store_whole_packs(LOCAL relay_t *relay, GLOBAL out_t *out, whole_t whole, ulong strip,
                                const pack_t *packs)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        if (is_whole(whole, turn))
            store_whole_pack(out, pack_in_strip(strip, LANE, turn), packs[turn]);
}
#endif

// The whole group calls this. Only a shifted output needs a relay.
FUNCTION void store_strip(LOCAL relay_t *relay, GLOBAL out_t *out, extent_t extent, ulong strip,
                          const pack_t *packs)
{
#if !STORES_ACROSS // whose code is too long to have twice
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        whole_t all = {0, STRIP_PACKS};
        store_whole_packs(relay, out, all, strip, packs);
        return;
    }
#endif
    store_whole_packs(relay, out, whole_in_strip(extent, strip), strip, packs);
    if (partial_turn(extent, strip, false) == 0)
        store_partial_pack(out, extent, pack_in_strip(strip, LANE, 0), packs[0]);
    uint last = partial_turn(extent, strip, true);
    if (last < PACKS) {
        pack_t partial = packs[0];
        UNROLL
        for (uint turn = 1; turn < PACKS; turn++)
            partial = select_pack(turn == last, packs[turn], partial);
        store_partial_pack(out, extent, pack_in_strip(strip, LANE, last), partial);
    }
}

FUNCTION void total_packs(const pack_t *packs, extent_t extent, ulong strip, state_t *totals)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        totals[turn] = pack_total(packs[turn], extent, pack_in_strip(strip, LANE, turn));
}

// The total of a lane's own packs. They are not neighbours, so this is for commutative operators.
FUNCTION state_t fold_own_packs(const state_t *totals)
{
    state_t total = identity();
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        total = combine(total, totals[turn]);
    return total;
}

// The same, straight from the packs.
FUNCTION state_t own_packs_total(const pack_t *packs, extent_t extent, ulong strip)
{
#if FOLDS_RUNS && !FOLDS_BYTES
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        seen_t values[PACKS * PACK];
        UNROLL
        for (uint i = 0; i < PACKS * PACK; i++)
            values[i] = SEEN(input_at(packs[i / PACK], i % PACK));
        return fold_runs(values, PACKS * PACK, all_taken(),
                         first_index(extent, pack_in_strip(strip, LANE, 0)), PACK, LANES * PACK);
    }
#endif
    state_t totals[PACKS];
    total_packs(packs, extent, strip, totals);
    return fold_own_packs(totals);
}

FUNCTION state_t fallback_pack_total(GLOBAL const in_t *in, extent_t extent, ulong index)
{
    return pack_total(load_pack(in, extent, index), extent, index);
}
