// Single-pass scan for Hopper at large n: a pipeline in which memory never waits for a carry.
//
// One block stays on each multiprocessor. In round r, block b takes tile r * blocks + b into a ring of STAGES
// buffers in shared memory. Four kinds of warp work their way round the ring, each at its own pace:
//
//   the loader    has the copy engine fill a stage as soon as it is free;
//   the summers   total the tile as soon as it lands, and post that in the tile status;
//   the carrier   adds the totals between this block's previous tile and this one to the block's carry;
//   the scanners  scan the tile where it lies, and have the copy engine write it out.
//
// Tiles are summed several rounds before they are scanned, so a late block delays nobody's loads. No block
// waits for another's carry, only for totals, and the order of the additions is fixed.
//
// All blocks must be resident at once, which the host's cooperative launch guarantees.
// Traffic: 2n. The single pass is that of Merrill and Garland (2016); the look-back is not.
#include "lib/extras.cl"
#include "lib/hopper.cl"
#include "lib/pack.cl"
#include "lib/tile_status.cl"
#include "lib/warp.cl"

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
    state_t before_worker[WORKERS]; // within the tile
    state_t warp_totals[WORKER_WARPS];
    state_t before_tile;
    mbarrier_t landed, ready, freed;
}
stage_t;

static_assert(sizeof(stage_t) == STAGE_BYTES, "the host sizes the ring");

// A role's place in the ring.
typedef struct {
    ulong tile;
    uint stage, lap;
} cursor_t;

typedef struct {
    const in_t *in;
    out_t *out;
    extent_t extent;
    ulong tiles;
    status_t status;
    stage_t *stages;
    extras_t extras;
} ring_t;

FUNCTION void advance(cursor_t *at)
{
    at->tile += GROUP_COUNT;
    if (++at->stage == STAGES) {
        at->stage = 0;
        at->lap++;
    }
}

#define FOR_EACH_ROUND(at, ring) for (cursor_t at = {GROUP_ID, 0, 0}; at.tile < (ring).tiles; advance(&at))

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

// With STREAM, L2 keeps the input in preference to the output. With AHEAD, at most that many tiles are on
// their way in. Together they make a large scan 3% faster on an H200.
FUNCTION void run_loader(ring_t ring)
{
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        if (at.lap > 0)
            mbarrier_wait(&stage->freed, at.lap - 1);
        uint round = at.lap * STAGES + at.stage;
        if (AHEAD > 0 && AHEAD < STAGES && round >= AHEAD)
            mbarrier_wait(&ring.stages[(round - AHEAD) % STAGES].landed, (round - AHEAD) / STAGES);
        ulong first = at.tile * TILE_PACKS;
        whole_packs_t whole = whole_packs(ring.extent, first, TILE_PACKS);
        mbarrier_arrive_expecting(&stage->landed, whole.count * sizeof(pack_t));
        if (whole.count > 0)
            bulk_load(stage->packs + whole.skipped, ring.in + (first + whole.skipped) * PACK,
                      whole.count * sizeof(pack_t), STREAM, &stage->landed);
        prefetch_line(status_from(ring.status, at.tile).words);
    }
}

// Fills in those of a worker's packs that the copy engine left out.
FUNCTION void load_edges(ring_t ring, pack_t *mine, ulong first)
{
    NO_UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        if (!covers(ring.extent, first + turn, 1))
            mine[turn] = load_ragged_pack(ring.in, ring.extent, first + turn);
    fence_before_bulk_copy();
}

FUNCTION void store_edges(ring_t ring, const pack_t *mine, ulong first)
{
    NO_UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        if (!covers(ring.extent, first + turn, 1))
            store_ragged_pack(ring.out, ring.extent, first + turn, mine[turn]);
}

FUNCTION pack_t read_pack(const pack_t *shared)
{
    pack_t pack;
    pack.words = shared->words;
    return pack;
}

FUNCTION void run_summer(ring_t ring, uint worker)
{
    uint warp = worker / WARP;
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        pack_t *mine = stage->packs + worker * PACKS;
        ulong first = at.tile * TILE_PACKS + worker * PACKS;
        mbarrier_wait(&stage->landed, at.lap);
        if (!covers(ring.extent, first, PACKS))
            load_edges(ring, mine, first);

        state_t total = pack_total(read_pack(mine), ring.extent, first);
        UNROLL
        for (uint turn = 1; turn < PACKS; turn++)
            total = combine(total, pack_total(read_pack(mine + turn), ring.extent, first + turn));
        state_t up_to_me = warp_scan(total);
        if (WARP_LANE == WARP - 1)
            stage->warp_totals[warp] = up_to_me;
        partial_barrier(SUMMERS_BARRIER, WORKERS);

        state_t warps_before = fold_warps(stage->warp_totals, warp);
        if (worker == WORKERS - 1)
            post(ring.status, at.tile, combine(warps_before, up_to_me));
        stage->before_worker[worker] = combine(warps_before, warp_previous(up_to_me));
        mbarrier_arrive(&stage->ready);
    }
}

FUNCTION void run_carrier(ring_t ring)
{
    state_t carry = after_initial(ring.extras, identity());
    ulong counted = 0; // tiles in the carry
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        // The totals come at about the time this tile does; polling sooner would only load L2.
        mbarrier_wait(&stage->landed, at.lap);
        state_t share =
            await_window(status_from(ring.status, counted), (uint)(at.tile - counted), WARP_LANE, WARP);
        carry = combine(carry, warp_reduce(share));
        counted = at.tile;
        if (WARP_LANE == 0) {
            stage->before_tile = carry;
            mbarrier_arrive(&stage->ready);
        }
    }
}

FUNCTION void run_scanner(ring_t ring, uint worker)
{
    FOR_EACH_ROUND (at, ring) {
        stage_t *stage = &ring.stages[at.stage];
        pack_t *mine = stage->packs + worker * PACKS;
        ulong first = at.tile * TILE_PACKS + worker * PACKS;
        mbarrier_wait(&stage->ready, at.lap);

        prefix_t prefix = make_prefix(stage->before_tile, stage->before_worker[worker]);
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            mine[turn].words =
                scan_pack(read_pack(mine + turn), ring.extent, first + turn, &prefix, INCLUSIVE).words;
        if (worker == WORKERS - 1 && at.tile + 1 == ring.tiles)
            write_total(ring.extras, CARRY_APART ? combine(prefix.carry, prefix.running) : prefix.running);
        if (!covers(ring.extent, first, PACKS))
            store_edges(ring, mine, first);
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

KERNEL scan(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(status_word_t, status), ulong n,
            ulong epoch EXTRA_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    SEEK(status);
    extern SHARED stage_t stages[];
    ulong tiles = divide_up(extent.end, TILE_PACKS * PACK);
    ring_t ring = {in, out, extent, tiles, {status, (uint)epoch}, stages, EXTRAS};
    if (tiles == 0 && LOCAL_ID == 0)
        write_total(ring.extras, after_initial(ring.extras, identity()));

    uint thread = LOCAL_ID;
    if (thread < STAGES) {
        mbarrier_init(&stages[thread].landed, 1);
        mbarrier_init(&stages[thread].ready, WORKERS + 1); // the summers and the carrier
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
