// Scan in one launch, by looking back.
//
// A work-group totals its tile and posts that for the groups after it. It then gathers the totals before it
// (look_back.cl), and writes its tile once, finished. Each element is read once and written once, which is
// the least possible; the price is that a group waits for its neighbours with no loads in flight. Traffic:
// 2n. Merrill and Garland, Single-pass Parallel Prefix Scan with Decoupled Look-back (2016).
#include "lib/look_back.cl"
#include "lib/staged_tile.cl"

// As stage_tile and rake_totals, addition for addition.
RARE_FUNCTION value_t lone_tile_total(GLOBAL const value_t *in, uint first, ulong end, ulong tile)
{
    value_t lanes[TEAM];
    NO_UNROLL
    for (uint lane = 0; lane < TEAM; lane++) {
        lanes[lane] = IDENTITY;
        NO_UNROLL
        for (uint owner = lane * RAKE; owner < (lane + 1) * RAKE && owner < WG_SIZE; owner++) {
            value_t total = IDENTITY;
            for (uint item = 0; item < ITEMS; item++)
                total =
                    combine(total, element_or_identity(in, first + tile * TILE + owner * ITEMS + item, end));
            lanes[lane] = combine(lanes[lane], total);
        }
    }
    return lone_team_reduce(lanes);
}

KERNEL scan(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(ulong, board), ulong n, ulong epoch,
            ulong inclusive)
{
    SEEK(in);
    SEEK(out);
    SEEK(board);
    SHARED stage_t stage;
    SHARED value_t shared_carry;
    scan_job_t job = {in, 0, n, GROUP_COUNT, {board, (uint)epoch}};
    ulong tile = GROUP_ID;

    stage_tile(&stage, in, n, tile);
    if (TEAM_ID == 0) {
        value_t total = rake_totals(&stage), carry;
        if (TEAM_LANE == 0)
            post_tile_total(job, tile, total);
        if (!try_carry(job, tile, PATIENCE, &carry))
            carry = compute_carry_alone(job, tile);
        if (TEAM_LANE == 0)
            shared_carry = carry;
    }
    GROUP_BARRIER();
    finish_tile(&stage, out, n, tile, shared_carry, inclusive);
}
