// Finds the total of all tiles before a given one, within a single launch, and never hangs.
//
// Each tile's own total goes on a board. Every WINDOW tiles there is also a checkpoint: the total of all
// tiles before it. A team starts from the latest checkpoint that it finds and adds whole windows from there,
// posting the checkpoints that it passes. Unlike the look-back of Merrill and Garland (2016), this adds in the
// same order whatever it finds.
//
// Nothing promises that an earlier tile's group is running. So a team that has waited long enough computes
// the missing totals itself (Smith, Levien and Owens, Decoupled Fallback, 2025).
// The host defines PATIENCE, the number of polls before that, and IN_PLACE.
#include "lib/board.cl"

typedef struct {
    GLOBAL const value_t *in;
    uint first; // the array is in[first, end)
    ulong end;
    ulong tiles;
    board_t board; // a slot for each tile, then one for each checkpoint
} scan_job_t;

// Defined by the kernel. One work-item computes exactly the bits that the tile's own group posts.
RARE_FUNCTION value_t lone_tile_total(GLOBAL const value_t *in, uint first, ulong end, ulong tile);

// The caller must not write the tile's output before this returns.
FUNCTION void post_tile_total(scan_job_t job, ulong tile, value_t total)
{
    post(job.board, tile, total);
    if (IN_PLACE)
        device_fence();
}

FUNCTION void post_missing_totals(scan_job_t job, ulong first_tile, uint count)
{
    NO_UNROLL
    for (uint slot = TEAM_LANE; slot < count; slot += TEAM) {
        ulong tile = first_tile + slot;
        value_t posted;
        if (peek(job.board, tile, &posted))
            continue;
        value_t total = lone_tile_total(job.in, job.first, job.end, tile);
        // In place, the owner may have overwritten what was just read, but then it posted first.
        device_fence();
        if (!peek(job.board, tile, &posted))
            post(job.board, tile, total);
    }
}

FUNCTION value_t total_of_tiles(scan_job_t job, ulong first_tile, uint count)
{
    value_t total;
    for (uint polls = 0; !try_fold_window(board_from(job.board, first_tile), count, &total); polls++)
        if (polls == PATIENCE)
            post_missing_totals(job, first_tile, count);
    return total;
}

// Called by one whole team.
FUNCTION value_t total_before_tile(scan_job_t job, ulong tile)
{
    board_t checkpoints = board_from(job.board, job.tiles);
    ulong last_window = tile / WINDOW, window = last_window;
    value_t total = IDENTITY;
    while (window > 0 && !team_all(peek(checkpoints, window, &total)))
        window--;
    if (window == 0)
        total = IDENTITY;
    NO_UNROLL
    for (;; window++) {
        bool is_last = window == last_window;
        total = combine(total, total_of_tiles(job, window * WINDOW, is_last ? tile % WINDOW : WINDOW));
        if (is_last)
            return total;
        if (TEAM_LANE == 0)
            post(checkpoints, window + 1, total);
    }
}
