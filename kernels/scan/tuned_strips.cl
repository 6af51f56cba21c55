// Single-pass scan for any GPU: one work-group a tile, held in registers, one strip to each team.
//
// A group posts its tile's total, gathers the totals before it (look_back.cl), and writes its output. That
// is one launch and one exchange, which is all that matters at small n.
//
// At large n the wait for earlier tiles is the cost: a waiting group has no loads in flight. With AHEAD > 0,
// a group instead posts the total of the tile AHEAD places past the one that it scans. That read leaves the
// tile in L2 for the group that will scan it, and every total is posted long before anyone needs it.
// AHEAD tiles, and as much output, must fit in L2. In place, AHEAD is 0.
// Traffic: 2n. Merrill and Garland, Single-pass Parallel Prefix Scan with Decoupled Look-back (2016).
#include "lib/look_back.cl"
#include "lib/strip.cl"

// Returns the strip's total, and for each of this lane's packs what lies before it in the strip.
FUNCTION value_t scan_across_packs(const pack_t *rows, value_t *before)
{
    value_t total = IDENTITY;
    UNROLL
    for (uint row = 0; row < ROWS; row++) {
        value_t up_to_me = team_scan(pack_total(rows[row]));
        before[row] = combine(total, team_previous(up_to_me));
        total = combine(total, team_last(up_to_me));
    }
    return total;
}

// What team_reduce makes of a team's values, computed by one work-item. It overwrites them.
FUNCTION value_t lone_team_reduce(value_t *lanes)
{
    NO_UNROLL
    for (uint distance = 1; distance < TEAM; distance *= 2) {
        NO_UNROLL
        for (uint lane = 0; lane < TEAM; lane += 2 * distance)
            lanes[lane] = combine(lanes[lane], lanes[lane + distance]);
    }
    return lanes[0];
}

RARE_FUNCTION value_t lone_tile_total(GLOBAL const value_t *in, uint first, ulong end, ulong tile)
{
    extent_t extent = {first, end};
    value_t lanes[TEAM], strips[TEAM], in_order = IDENTITY;
    NO_UNROLL
    for (uint team = 0; team < max(TEAM, TEAMS); team++) {
        value_t total = IDENTITY;
        NO_UNROLL
        for (uint row = 0; row < ROWS && team < TEAMS; row++) {
            NO_UNROLL
            for (uint lane = 0; lane < TEAM; lane++)
                lanes[lane] = pack_total(load_pack(in, extent, ((tile * TEAMS + team) * ROWS + row) * TEAM + lane));
            total = combine(total, lone_team_reduce(lanes));
        }
        strips[team % TEAM] = total;
        in_order = combine(in_order, total);
    }
    return TEAM > 1 ? lone_team_reduce(strips) : in_order; // as fold_teams
}

// Scans the strips of a tile, and leaves their totals in `strip_totals` for the whole group to read.
FUNCTION void scan_strips(const pack_t *rows, value_t *before, LOCAL value_t *strip_totals)
{
    value_t total = scan_across_packs(rows, before);
    if (TEAM_LANE == 0)
        strip_totals[TEAM_ID] = total;
    GROUP_BARRIER();
}

FUNCTION void post_total_of_strips(scan_job_t job, ulong tile, LOCAL const value_t *strip_totals)
{
    if (TEAM_ID != 0 || tile + 1 >= job.tiles) // nobody comes after the last tile
        return;
    value_t total = fold_teams(strip_totals, TEAMS);
    if (TEAM_LANE == 0)
        post_tile_total(job, tile, total);
}

FUNCTION void share_total_before(scan_job_t job, ulong tile, LOCAL value_t *shared)
{
    if (TEAM_ID != 0)
        return;
    value_t total = tile > 0 && tile < job.tiles ? total_before_tile(job, tile) : IDENTITY;
    if (TEAM_LANE == 0)
        *shared = total;
}

KERNEL scan(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(ulong, board), ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    SEEK(board);
    SHARED value_t strip_totals[TEAMS];
    SHARED value_t tiles_before;
    scan_job_t job = {in, extent.first, extent.end, GROUP_COUNT - AHEAD, {board, (uint)epoch}};
    pack_t rows[ROWS];
    value_t before[ROWS];

    ulong tile = GROUP_ID;
    if (LOCAL_ID == 0 && tile + 1 < job.tiles)
        prefetch_word(board_from(job.board, tile).words);
#if AHEAD
    SHARED value_t totals_ahead[TEAMS];
    load_strip(in, extent, tile * TEAMS + TEAM_ID, false, rows);
    scan_strips(rows, before, totals_ahead);
    post_total_of_strips(job, tile, totals_ahead);
    // The first groups scan an empty tile past the end. PoCL miscompiles a return ahead of a barrier.
    tile = tile >= AHEAD ? tile - AHEAD : job.tiles;

    load_strip(in, extent, tile * TEAMS + TEAM_ID, true, rows);
    share_total_before(job, tile, &tiles_before); // while those loads are in flight
    scan_strips(rows, before, strip_totals);
#else
    load_strip(in, extent, tile * TEAMS + TEAM_ID, true, rows);
    scan_strips(rows, before, strip_totals);
    post_total_of_strips(job, tile, strip_totals);
    share_total_before(job, tile, &tiles_before);
    GROUP_BARRIER();
#endif

    value_t strips_before = fold_teams(strip_totals, TEAM_ID);
    value_t carry = tiles_before;
    UNROLL
    for (uint row = 0; row < ROWS; row++) {
        prefix_t prefix = make_prefix(carry, combine(strips_before, before[row]));
        rows[row] = scan_pack(rows[row], &prefix, INCLUSIVE);
    }
    store_strip(out, extent, tile * TEAMS + TEAM_ID, rows);
}
