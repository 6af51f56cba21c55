// Single-pass scan for Hopper at large n: a pipeline in which memory never waits for a carry.
//
// One block stays on each multiprocessor, and takes tile after tile into a ring of STAGES buffers in shared
// memory. Four kinds of warp work their way round the ring, each at its own pace:
//
// - The loader draws a ticket for the next tile, and has the copy engine fill a stage as soon as it is free.
// - The summers total the tile as soon as it lands, and post that in the tile status.
// - The carrier adds up the totals of all the tiles before this one, as far as it has not done so yet.
// - The scanners scan the tile where it lies, and have the copy engine write it out.
//
// Tiles are summed several rounds before they are scanned, so a late block delays nobody's loads. No block
// waits for another's carry, only for totals, and the order of the additions is fixed.
//
// Only a running block draws tickets, so nobody waits for a block that has not started, and the scan needs no
// more of the card than one multiprocessor.
// Traffic: 2n. The single pass is that of Merrill and Garland (2016); the look-back is not.
#include "core/initial_and_total.cl"
#include "core/pack_scan.cl"
#include "flat/hopper.cl"
#include "grid/tile_status.cl"
#include "warp/warp.cl"

// The host defines WORKERS, the number of summers and also of scanners. Each takes PACKS consecutive packs.
#define WORKER_WARPS (WORKERS / WARP)
#define WARP_PACKS (WARP * PACKS)
#define TILE_PACKS (WORKERS * PACKS)
#define SUMMERS_BARRIER 1

static_assert(PACKS % 2 == 1, "an odd stride puts the packs of neighbouring lanes in different banks");
static_assert(WG_SIZE == 2 * WORKERS + 2 * WARP, "summers, scanners, the loader and the carrier");

// Each barrier has one phase for each lap of the ring. No role can be lapped: a stage is not refilled until
// the scanners free it, and they have waited for all the others. Every worker arrives for itself, since
// compute-sanitizer cannot follow one lane that speaks for its warp.
typedef struct __align__(128)
{
    pack_t packs[TILE_PACKS];
    mbarrier_t landed, summed, ready, freed;
    ulong tile;
    state_t before_worker[WORKERS + 1]; // within the tile; the last is its total
#if FLOAT_SUM
    state_t limits[WORKERS]; // where each worker ends, as make_prefix takes it
#endif
    state_t warp_totals[WORKER_WARPS];
    carry_t carry;
}
stage_t;

static_assert(sizeof(stage_t) == STAGE_BYTES, "the host sizes the ring");

// A role's place in the ring.
typedef struct {
    uint stage, lap;
} cursor_t;

typedef struct {
    const in_t *in;
    out_t *out;
    extent_t extent;
    ulong tiles;
    status_t status;
    uint *counter;
    stage_t *stages;
    initial_and_total_t given;
} ring_t;

FUNCTION void advance(cursor_t *at)
{
    if (++at->stage == STAGES) {
        at->stage = 0;
        at->lap++;
    }
}

// Waits for the stage to be filled. Each block's last ticket is a blank.
FUNCTION bool has_tile(ring_t ring, cursor_t at)
{
    mbarrier_wait(&ring.stages[at.stage].landed, at.lap);
    return ring.stages[at.stage].tile < ring.tiles;
}

#define FOR_EACH_ROUND(at, ring) for (cursor_t at = {0, 0}; has_tile(ring, at); advance(&at))

// Of `count` packs from `first`, those wholly inside the array: the copy engine can move no others.
typedef struct {
    uint skipped, count;
} whole_packs_t;

FUNCTION whole_packs_t whole_packs(extent_t extent, ulong first, uint count)
{
    ulong begin = max(first, (ulong)(extent.first > 0)), end = min(first + count, extent.end / PACK);
    whole_packs_t whole = {(uint)(begin - first), end > begin ? (uint)(end - begin) : 0};
    return whole;
}

// As take_ticket, but nothing here waits for the result, so a ticket can be drawn a round ahead.
FUNCTION uint draw_ticket(ring_t ring)
{
    return atomicInc(ring.counter, (uint)(ring.tiles + GROUP_COUNT) - 1);
}

// With STREAM, L2 keeps the input in preference to the output. With AHEAD, at most that many tiles are on
// their way in. Together they make a large scan 3% faster on an H200.
FUNCTION void run_loader(ring_t ring)
{
    uint ticket = draw_ticket(ring);
    for (cursor_t at = {0, 0};; advance(&at)) {
        stage_t *stage = &ring.stages[at.stage];
        if (at.lap > 0)
            mbarrier_wait(&stage->freed, at.lap - 1);
        ulong tile = stage->tile = ticket;
        if (tile >= ring.tiles) {
            mbarrier_arrive(&stage->landed);
            return;
        }
        ticket = draw_ticket(ring);
        uint round = at.lap * STAGES + at.stage;
        if (AHEAD > 0 && AHEAD < STAGES && round >= AHEAD)
            mbarrier_wait(&ring.stages[(round - AHEAD) % STAGES].landed, (round - AHEAD) / STAGES);
        ulong first = tile * TILE_PACKS;
        whole_packs_t whole = whole_packs(ring.extent, first, TILE_PACKS);
        mbarrier_arrive_expecting(&stage->landed, whole.count * sizeof(pack_t));
        if (whole.count > 0)
            bulk_load(stage->packs + whole.skipped, ring.in + (first + whole.skipped) * PACK,
                      whole.count * sizeof(pack_t), STREAM, &stage->landed);
        prefetch_slot(ring.status, tile);
    }
}

// Fills in those of a worker's packs that the copy engine left out.
FUNCTION void load_partial_packs(ring_t ring, pack_t *mine, ulong first)
{
    NO_UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        if (!covers(ring.extent, first + turn, 1))
            mine[turn] = load_partial_pack(ring.in, ring.extent, first + turn);
    fence_before_bulk_copy();
}

FUNCTION void store_partial_packs(ring_t ring, const pack_t *mine, ulong first)
{
    NO_UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        if (!covers(ring.extent, first + turn, 1))
            store_partial_pack(ring.out, ring.extent, first + turn, mine[turn]);
}

FUNCTION pack_t read_pack(const pack_t *shared)
{
    pack_t pack;
    pack.words = shared->words;
    return pack;
}

// The total of the earlier warps. A float sum adds them one by one, so that each warp starts exactly where
// the one before it ends.
FUNCTION state_t warps_before(const stage_t *stage, uint warp)
{
    if (!FLOAT_SUM)
        return warp_reduce(WARP_LANE < warp ? stage->warp_totals[WARP_LANE] : identity());
    state_t total = identity();
    UNROLL
    for (uint earlier = 0; earlier + 1 < WORKER_WARPS; earlier++)
        total = earlier < warp ? combine(total, stage->warp_totals[earlier]) : total;
    return total;
}

FUNCTION void run_summer(ring_t ring, uint worker)
{
    uint warp = worker / WARP;
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        pack_t *mine = stage->packs + worker * PACKS;
        ulong first = stage->tile * TILE_PACKS + worker * PACKS;
        if (!covers(ring.extent, first, PACKS))
            load_partial_packs(ring, mine, first);

        state_t total = pack_total(read_pack(mine), ring.extent, first);
        UNROLL
        for (uint turn = 1; turn < PACKS; turn++)
            total = FLOAT_SUM ? append_pack(total, read_pack(mine + turn), ring.extent, first + turn)
                              : combine(total, pack_total(read_pack(mine + turn), ring.extent, first + turn));
#if FLOAT_SUM
        state_t least = 0;
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            least = least_with_pack(least, read_pack(mine + turn));
#endif
        state_t up_to_me = warp_scan(total);
        if (WARP_LANE == WARP - 1)
            stage->warp_totals[warp] = up_to_me;
        partial_barrier(SUMMERS_BARRIER, WORKERS);

        state_t after_me = combine(warps_before(stage, warp), up_to_me);
        if (worker == WORKERS - 1)
            post(ring.status, stage->tile, after_me);
        if (worker == 0)
            stage->before_worker[0] = identity();
        stage->before_worker[worker + 1] = after_me;
#if FLOAT_SUM
        stage->limits[worker] = limit_if(least >= 0, after_me);
#endif
        mbarrier_arrive(&stage->summed);
    }
}

// Every carrier adds all the tiles' totals in the same tree, whichever tiles are its own: it cuts them into
// fixed windows, and takes those as a chain. Its next tile is mostly in the window after its last one's.
#define WINDOW (WARP * SLOTS_PER_LANE)
static_assert(WINDOWS_AT_ONCE == 2, "the last tile's window, and the next");

// Where order does not matter, each lane keeps its own share of the earlier windows, which saves shuffles.
FUNCTION state_t add_window(state_t windows, state_t share)
{
    return combine(windows, COMMUTATIVE ? share : warp_reduce(share));
}

FUNCTION state_t total_with(state_t windows, state_t share)
{
    return COMMUTATIVE ? warp_reduce(add_window(windows, share)) : add_window(windows, share);
}

// The totals come at about the time this block's tile does; polling sooner would only load L2.
FUNCTION void run_carrier(ring_t ring)
{
    state_t windows = identity();
    uint counted = 0; // tiles in those
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        uint tile = (uint)stage->tile, behind;
        state_t shares[2];
        do {
            behind = tile - counted;
            await_window(status_from(ring.status, counted), behind, WARP_LANE, WARP, shares);
            if (behind >= WINDOW) {
                windows = add_window(windows, shares[0]);
                shares[0] = shares[1];
                counted += WINDOW;
            }
        } while (behind >= 2 * WINDOW);
        carry_t carry = last_carry(total_with(windows, shares[0]));
#if FLOAT_SUM
        mbarrier_wait(&stage->summed, at.lap);
        carry.total = stage->before_worker[WORKERS];
        carry.out = total_with(windows, shares[0] + (WARP_LANE == tile % WARP ? carry.total : 0));
#endif
        if (WARP_LANE == 0) {
            stage->carry = carry_after_initial(ring.given, carry);
            mbarrier_arrive(&stage->ready);
        }
    }
}

FUNCTION void run_scanner(ring_t ring, uint worker)
{
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        pack_t *mine = stage->packs + worker * PACKS;
        ulong first = stage->tile * TILE_PACKS + worker * PACKS;
        mbarrier_wait(&stage->summed, at.lap);
        mbarrier_wait(&stage->ready, at.lap);

        prefix_t prefix =
            make_prefix(stage->carry, stage->before_worker[worker] AND_FOR_SUM(stage->limits[worker]));
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            mine[turn].words =
                scan_pack(read_pack(mine + turn), ring.extent, first + turn, &prefix, INCLUSIVE).words;
        if (worker == WORKERS - 1 && stage->tile + 1 == ring.tiles)
            write_total(ring.given, prefix_so_far(prefix));
        if (!covers(ring.extent, first, PACKS))
            store_partial_packs(ring, mine, first);
        fence_before_bulk_copy();
        __syncwarp();

        if (WARP_LANE == 0) {
            whole_packs_t whole = whole_packs(ring.extent, first, WARP_PACKS);
            if (whole.count > 0)
                bulk_store(ring.out + (first + whole.skipped) * PACK, mine + whole.skipped,
                           whole.count * sizeof(pack_t));
        }
        mbarrier_arrive(&stage->freed);
    }
}

KERNEL scan(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(status_word_t, status), ARRAY(uint, counter),
            ulong n, ulong epoch INITIAL_AND_TOTAL_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    SEEK(status);
    extern SHARED stage_t stages[];
    ulong tiles = divide_up(extent.end, TILE_PACKS * PACK);
    ring_t ring = {in, out, extent, tiles, {status, (uint)epoch}, SEEK(counter), stages, INITIAL_AND_TOTAL};
    if (tiles == 0 && LOCAL_ID == 0)
        write_total(ring.given, after_initial(ring.given, identity()));

    uint thread = LOCAL_ID;
    if (thread < STAGES) {
        mbarrier_init(&stages[thread].landed, 1);
        mbarrier_init(&stages[thread].summed, WORKERS);
        mbarrier_init(&stages[thread].ready, 1);
        mbarrier_init(&stages[thread].freed, WORKERS);
        fence_before_bulk_copy();
    }
    GROUP_BARRIER();

    if (thread < WORKERS)
        run_summer(ring, thread);
    else if (thread < 2 * WORKERS)
        run_scanner(ring, thread - WORKERS);
    else if (thread < 2 * WORKERS + WARP)
        run_carrier(ring);
    else if (WARP_LANE == 0)
        run_loader(ring);
}
