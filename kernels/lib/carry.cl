// Finds the total of all tiles before a given one, within a single launch, and never hangs.
//
// Each tile posts two values: its own total, and later its carry, which is the total of all tiles before it.
// A tile's carry is the carry of the tile WINDOW places back, followed by the totals from there on. One warp
// reads all of those at once, so a look-back is one trip to memory. The look-back of Merrill and Garland
// (2016) stops at whichever carry it finds first; this one always adds in the same order.
//
// Nothing promises that an earlier tile's group is running. So a warp that has waited long enough computes
// what is missing itself (Smith, Levien and Owens, Decoupled Fallback, 2025).
// The host defines PATIENCE, the number of polls before that, and IN_PLACE.
#include "lib/tile_status.cl"

typedef struct {
    GLOBAL const in_t *in;
    uint first; // the array is in[first, end)
    ulong end;
    ulong tiles;
    status_t totals; // a slot for each tile; the carries follow
} scan_job_t;

// Defined by the kernel. One work-item computes exactly the bits that the tile's own group posts.
RARE_FUNCTION state_t lone_tile_total(GLOBAL const in_t *in, uint first, ulong end, ulong tile);

FUNCTION status_t carries_of(scan_job_t job)
{
    return status_from(job.totals, job.tiles);
}

// The caller must not write the tile's output before this returns.
FUNCTION void post_tile_total(scan_job_t job, ulong tile, state_t total)
{
    post(job.totals, tile, total);
    if (IN_PLACE)
        device_fence();
}

FUNCTION ulong window_start(ulong tile)
{
    return tile > WINDOW ? tile - WINDOW : 0;
}

// Called by one whole warp. If all that the tile's carry is made of is posted within `polls` tries, this
// computes the carry and posts it too.
FUNCTION bool try_carry(scan_job_t job, ulong tile, uint polls, state_t *carry)
{
    ulong start = window_start(tile);
    slot_t before_window = make_slot(job.totals.epoch, identity());
    if (start > 0)
        before_window = load_slot(carries_of(job), start);
    state_t window;
    if (!try_fold_window(status_from(job.totals, start), (uint)(tile - start), polls, &window))
        return false;
    for (; !warp_all(is_posted(job.totals, before_window)); polls--) {
        if (polls == 0)
            return false;
        before_window = load_slot(carries_of(job), start);
    }
    *carry = combine(state_in(before_window), window);
    if (WARP_LANE == 0 && tile + WINDOW < job.tiles)
        post(carries_of(job), tile, *carry);
    return true;
}

FUNCTION bool has_posted(status_t status, ulong tile)
{
    return is_posted(status, load_slot(status, tile));
}

FUNCTION void post_missing_totals(scan_job_t job, ulong begin, ulong end)
{
    NO_UNROLL
    for (ulong tile = begin + WARP_LANE; tile < end; tile += WARP) {
        if (has_posted(job.totals, tile))
            continue;
        state_t total = lone_tile_total(job.in, job.first, job.end, tile);
        // In place, the owner may have overwritten what was just read, but then it posted first.
        device_fence();
        if (!has_posted(job.totals, tile))
            post(job.totals, tile, total);
    }
}

// Steps back a window at a time to a carry that is there, and works forward from it with nobody's help.
FUNCTION state_t compute_carry_alone(scan_job_t job, ulong tile)
{
    ulong next = tile;
    state_t carry;
    while (window_start(next) > 0 && !warp_all(has_posted(carries_of(job), window_start(next))))
        next -= WINDOW;
    NO_UNROLL
    for (; next <= tile; next += WINDOW) {
        post_missing_totals(job, window_start(next), next);
        while (!try_carry(job, next, 1, &carry)) { // only until this warp's own posts arrive
        }
    }
    return carry;
}
