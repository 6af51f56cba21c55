// Finds the total of all tiles before a given one, within a single launch, and never hangs.
//
// Each tile posts two states: its own total, and later its carry, which is the total of all tiles before it.
// A tile's carry is the carry of the tile WINDOW places back, followed by the totals from there on. LANES
// work-items read all of those at once, so a look-back is one trip to memory. The look-back of Merrill and
// Garland (2016) stops at whichever carry it finds first; this one always adds in the same order.
//
// Nothing promises that an earlier tile's group is running. So a lane that has waited long enough computes
// what it lacks itself (Smith, Levien and Owens, Decoupled Fallback, 2025), with the very bits that the
// owner would post. For that, the kernel first defines LANES, lone_tile_total and fold_lane.
// The host defines WINDOW, PATIENCE (the polls before a lane gives up), and OVERWRITES_INPUT.
#include "lib/item.cl"
#include "lib/pack.cl"
#include "lib/tile_status.cl"

typedef struct {
    GLOBAL const in_t *in;
    extent_t extent;
    uint tiles;
    status_t totals; // a slot for each tile; the carries follow
    long stride;     // from one element to the next, where the kernel does not know it to be 1
    bool is_apart;   // this launch is not in place, whatever OVERWRITES_INPUT says
} scan_job_t;

// A program of the library's is built to work in place, and finds out as it runs whether it need.
#if ANY_CALL
#define ARE_APART(in, out) ((GLOBAL const void *)(in) != (GLOBAL const void *)(out))
#else
#define ARE_APART(in, out) false
#endif

// As a function, this makes NVIDIA's OpenCL copy the job byte by byte, and a long scan then spills.
#define overwrites_input(job) (OVERWRITES_INPUT && !(job).is_apart)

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
    within.is_apart = job.is_apart;
    return within;
}

// What one lane finds. The carry is the first lane's `before_window`, and then every lane's `share`.
typedef struct {
    state_t before_window, share;
} look_back_t;

FUNCTION status_t carries_of(scan_job_t job)
{
    return status_from(job.totals, job.tiles);
}

FUNCTION uint window_start(uint tile)
{
    return tile > WINDOW ? tile - WINDOW : 0;
}

// The caller must not write the tile's output before this returns.
FUNCTION void post_tile_total(scan_job_t job, uint tile, state_t total)
{
    post(job.totals, tile, total);
    if (overwrites_input(job))
        device_fence();
}

FUNCTION void post_carry(scan_job_t job, uint tile, state_t carry)
{
    if (tile + WINDOW < job.tiles)
        post(carries_of(job), tile, carry);
}

// Whether all that the lane looks for was posted within PATIENCE polls.
FUNCTION bool try_look_back(scan_job_t job, uint tile, uint lane, look_back_t *found)
{
    uint start = window_start(tile);
    slot_t carry = make_slot(job.totals.epoch, identity());
    if (lane < WARP && start > 0) // a whole warp, so that its lanes stay together
        carry = load_slot(carries_of(job), start);
    bool has_share = try_window(status_from(job.totals, start), (uint)(tile - start), lane, LANES, PATIENCE,
                                &found->share);
    NO_UNROLL
    for (uint polls = PATIENCE; !is_posted(job.totals, carry) && polls > 0; polls--)
        carry = load_slot(carries_of(job), start);
    found->before_window = state_in(carry);
    return has_share && is_posted(job.totals, carry);
}

FUNCTION state_t total_alone(scan_job_t job, uint tile)
{
    slot_t slot = load_slot(job.totals, tile);
    if (is_posted(job.totals, slot))
        return state_in(slot);
    state_t total = lone_tile_total(job.in, job.extent, tile);
    // In place, the owner may have overwritten what was just read, but then it posted first.
    if (overwrites_input(job))
        device_fence();
    slot = load_slot(job.totals, tile);
    if (is_posted(job.totals, slot))
        return state_in(slot);
    post(job.totals, tile, total);
    return total;
}

// As try_window.
FUNCTION state_t share_alone(scan_job_t job, uint tile, uint lane)
{
    state_t share = identity();
    NO_UNROLL
    for (uint turn = 0; turn < SLOTS_PER_LANE; turn++) {
        uint earlier = window_start(tile) + window_slot(lane, LANES, turn);
        share = combine(share, earlier < tile ? total_alone(job, earlier) : identity());
    }
    return share;
}

// Steps back a window at a time to a carry that is there, and works forward from it.
FUNCTION state_t carry_alone(scan_job_t job, uint tile)
{
    state_t carry = identity();
    uint next = tile + WINDOW; // the first tile whose carry is to be computed
    NO_UNROLL
    for (; window_start(next) > 0; next -= WINDOW) {
        slot_t slot = load_slot(carries_of(job), window_start(next));
        if (is_posted(job.totals, slot)) {
            carry = state_in(slot);
            break;
        }
    }
    NO_UNROLL
    for (; next <= tile; next += WINDOW) {
        fold_t fold;
        state_t window = identity();
        NO_UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            window = fold_lane(&fold, lane, share_alone(job, next, lane));
        carry = combine(carry, window);
        post_carry(job, next, carry);
    }
    return carry;
}

// What try_look_back would have found, with nobody's help.
FUNCTION look_back_t look_back_alone(scan_job_t job, uint tile, uint lane)
{
    look_back_t found;
    found.share = share_alone(job, tile, lane);
    found.before_window = lane == 0 ? carry_alone(job, window_start(tile)) : identity();
    return found;
}
