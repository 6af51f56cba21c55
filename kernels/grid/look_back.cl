// Finds the total of all tiles before a given one, within a single launch, and never hangs.
//
// Each tile posts two states: its own total, and later its carry, which is the total of all tiles before it.
// A tile's carry is the carry of the tile WINDOW places back, followed by the totals from there on. LANES
// work-items read all of those at once, so a look-back is one trip to memory. The look-back of Merrill and
// Garland (2016) stops at whichever carry it finds first; this one always adds in the same order.
//
// A float sum needs one tree for neighbouring tiles (prefix.cl), so its windows do not slide. Each has
// WINDOW + 1 tiles, and starts from the carry out of the tile before it.
//
// Nothing promises that an earlier tile's group is running. So a lane that has waited long enough computes
// what it lacks itself (Smith, Levien and Owens, Decoupled Fallback, 2025), with the very bits that the
// owner would post. That is the fallback.
// The host defines WINDOW, PATIENCE (the polls before a lane gives up), and TOTALS_FIRST.
#include "block/scan.cl"
#include "core/pack.cl"
#include "grid/tile_status.cl"
#include "grid/window.cl"

typedef struct {
    GLOBAL const in_t *in;
    extent_t extent;
    uint tiles;
    status_t totals; // a slot for each tile, whose carry lies right after it
    long stride;     // from one element to the next, where the kernel does not know it to be 1
    bool in_place;
} scan_job_t;

// Each kernel defines this: a tile's total, with the very bits that its owner posts, from one work-item.
FUNCTION state_t fallback_tile_total(GLOBAL const in_t *in, extent_t extent, long stride, uint tile);

// Only a scan in place needs fences. As a function, the second of these makes NVIDIA's OpenCL copy the job
// byte by byte, and a long scan then spills.
#define ARE_SAME(in, out) ((GLOBAL const void *)(in) == (GLOBAL const void *)(out))
#define overwrites_input(job) (!TOTALS_FIRST && (job).in_place)

FUNCTION inputs_t inputs_of(scan_job_t job)
{
    return make_inputs(job.in AND_GATES(job.extent.gates));
}

FUNCTION scan_job_t make_job(inputs_t inputs, ulong n, long stride, uint tiles, status_t totals)
{
    scan_job_t job = {inputs.values, make_extent(0, n AND_GATES(inputs.gates)), tiles, totals, stride};
    return job;
}

// The job of scanning places [begin, end) alone. Its tiles are counted from the one that holds `begin`.
FUNCTION scan_job_t job_within(scan_job_t job, uint tile_length, ulong begin, ulong end)
{
    ulong skipped = begin / tile_length * tile_length;
    scan_job_t within = make_job(inputs_from(inputs_of(job), (long)skipped * job.stride), end - skipped,
                                 job.stride, job.tiles, status_from(job.totals, begin / tile_length));
    within.extent.first = (uint)(begin - skipped);
    within.in_place = job.in_place;
    return within;
}

FUNCTION status_t carries_of(scan_job_t job)
{
    job.totals.words += SLOT_WORDS;
    return job.totals;
}

#define FIXED_WINDOWS FLOAT_SUM
#define WINDOW_STEP (WINDOW + FIXED_WINDOWS)

FUNCTION uint window_start(uint tile)
{
    return FIXED_WINDOWS ? tile - tile % WINDOW_STEP : tile > WINDOW ? tile - WINDOW : 0;
}

// A window's base is the tile that posts what lies before the window. A window that starts at 0 has none.
FUNCTION uint window_base(uint tile)
{
    return window_start(tile) - FIXED_WINDOWS;
}

FUNCTION bool may_be_a_base(scan_job_t job, uint tile)
{
    return tile + (FIXED_WINDOWS ? 1 : WINDOW) < job.tiles && job.tiles > WINDOW + 1;
}

FUNCTION look_back_t nothing_found(uint tile)
{
    uint slot = tile - window_start(tile);
    look_back_t found = {identity(), identity(),
                         slot == WINDOW    ? NO_LANE
                         : SHARES_ARE_RUNS ? slot / SLOTS_PER_LANE
                                           : slot % LANES};
    return found;
}

// As prefetch_slot, for the total and the carry, which may lie in several sectors.
FUNCTION void prefetch_status(scan_job_t job, uint tile)
{
    const uint in_sector = SECTOR / sizeof(status_word_t);
    if (job.tiles > 1 && LOCAL_ID * in_sector < SLOT_PITCH)
        prefetch_cache_line(word_of(job.totals, tile, LOCAL_ID * in_sector));
}

// The caller must not write the tile's output before this returns.
FUNCTION void post_tile_total(scan_job_t job, uint tile, state_t total)
{
    post(job.totals, tile, total);
    if (overwrites_input(job))
        device_fence();
}

FUNCTION void post_carry(scan_job_t job, uint tile, carry_t carry, state_t total)
{
    if (may_be_a_base(job, tile))
        post(carries_of(job), tile, FIXED_WINDOWS ? combine(carry.in, total) : carry.in);
}

// The first try for what lies before the window. A whole warp makes it, so that its lanes stay together.
FUNCTION slot_t peek_before_window(scan_job_t job, uint tile, uint lane)
{
    return lane < WARP && window_start(tile) > 0 ? load_slot(carries_of(job), window_base(tile))
                                                 : make_slot(job.totals.epoch, identity());
}

// Each of these three tells whether what it looks for was posted within PATIENCE polls.
FUNCTION bool try_before_window(scan_job_t job, uint tile, slot_t peeked, look_back_t *found)
{
    NO_UNROLL
    for (uint polls = PATIENCE; !is_posted(job.totals, peeked) && polls > 0; polls--)
        peeked = load_slot(carries_of(job), window_base(tile));
    found->before_window = state_in(peeked);
    return is_posted(job.totals, peeked);
}

FUNCTION bool try_share(scan_job_t job, uint tile, uint lane, look_back_t *found)
{
    uint start = window_start(tile);
    return try_window(status_from(job.totals, start), tile - start, lane, LANES, PATIENCE, &found->share);
}

FUNCTION bool try_look_back(scan_job_t job, uint tile, uint lane, look_back_t *found)
{
    slot_t peeked = peek_before_window(job, tile, lane);
    bool has_share = try_share(job, tile, lane, found);
    return try_before_window(job, tile, peeked, found) && has_share;
}

FUNCTION state_t fallback_total(scan_job_t job, uint tile)
{
    slot_t slot = load_slot(job.totals, tile);
    if (is_posted(job.totals, slot))
        return state_in(slot);
    state_t total = fallback_tile_total(job.in, job.extent, job.stride, tile);
    // In place, the owner may have overwritten what was just read, but then it posted first.
    if (overwrites_input(job))
        device_fence();
    slot = load_slot(job.totals, tile);
    if (is_posted(job.totals, slot))
        return state_in(slot);
    post(job.totals, tile, total);
    return total;
}

// What try_share would have found.
FUNCTION state_t fallback_share(scan_job_t job, uint tile, uint lane)
{
    state_t share = identity();
    NO_UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) {
        uint earlier = window_start(tile) + window_slot(lane, LANES, turn);
        state_t total = earlier < tile ? fallback_total(job, earlier) : identity();
        share = turn == 0 ? total : combine(share, total);
    }
    return share;
}

// What lies before a tile's window. This steps back a window at a time to a carry that is there, and works
// forward from it.
FUNCTION state_t fallback_before_window(scan_job_t job, uint tile)
{
    state_t carry = identity();
    uint next = tile; // the first tile whose carry is to be computed
    NO_UNROLL
    for (; window_start(next) > 0; next = window_base(next)) {
        slot_t slot = load_slot(carries_of(job), window_base(next));
        if (is_posted(job.totals, slot)) {
            carry = state_in(slot);
            break;
        }
    }
    NO_UNROLL
    for (; next < tile; next += WINDOW_STEP) {
        fold_t fold;
        state_t window = identity();
        NO_UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            window = fold_lane(&fold, lane, make_pair(fallback_share(job, next, lane), false));
        carry = combine(carry, window);
        if (FIXED_WINDOWS)
            carry = combine(carry, fallback_total(job, next));
        post(carries_of(job), next, carry);
    }
    return carry;
}

// What try_look_back would have found, with nobody's help.
FUNCTION look_back_t fallback_look_back(scan_job_t job, uint tile, uint lane)
{
    look_back_t found = nothing_found(tile);
    found.share = fallback_share(job, tile, lane);
    if (lane == 0)
        found.before_window = fallback_before_window(job, tile);
    return found;
}
