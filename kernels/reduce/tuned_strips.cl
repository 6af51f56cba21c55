// Single-launch reduce for GPUs.
//
// A fixed number of work-groups stream the input with 16-byte loads, several in flight in each lane. Each
// posts its total and takes a ticket; whichever draws the last one combines the totals, in a fixed order.
// No group waits for one that has not finished, and nothing needs resetting.
// Traffic: n. The last-group idea is that of the threadFenceReduction sample in NVIDIA's CUDA toolkit.
#include "lib/board.cl"
#include "lib/strip.cl"

// The total of this team's strips. Teams' totals combine in order.
FUNCTION value_t reduce_strips(GLOBAL const value_t *in, extent_t extent)
{
    ulong team = GROUP_ID * TEAMS + TEAM_ID, teams = GROUP_COUNT * TEAMS, strips = count_strips(extent);
#if COMMUTATIVE
    // The teams move through memory together, and each lane keeps its own total until the end.
    ulong begin = team, end = strips, stride = teams;
#else
    ulong share = divide_up(strips, teams);
    ulong begin = team * share, end = min(strips, begin + share), stride = 1;
#endif
    value_t total = IDENTITY;
    NO_UNROLL
    for (ulong strip = begin; strip < end; strip += stride) {
        pack_t rows[ROWS];
        load_strip(in, extent, strip, true, rows);
        value_t strip_total = IDENTITY;
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            strip_total = combine(strip_total, COMMUTATIVE ? pack_total(rows[row]) : team_reduce(pack_total(rows[row])));
        total = combine(total, strip_total);
    }
    return COMMUTATIVE ? team_reduce(total) : total;
}

// Team 0 gets the total of one value from each team.
FUNCTION value_t reduce_teams(LOCAL value_t *team_totals, value_t mine)
{
    if (TEAM_LANE == 0)
        team_totals[TEAM_ID] = mine;
    GROUP_BARRIER();
    return TEAM_ID == 0 ? fold_teams(team_totals, TEAMS) : IDENTITY;
}

// There are at most TEAMS * WINDOW groups.
KERNEL reduce(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(ulong, board), ARRAY(uint, counter), ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(out);
    SEEK(board);
    SEEK(counter);
    SHARED value_t team_totals[TEAMS];
    SHARED uint is_last;
    board_t group_totals = {board, (uint)epoch};
    uint groups = (uint)GROUP_COUNT;
    if (LOCAL_ID == 0 && groups > 1) {
        prefetch_word(board_from(group_totals, GROUP_ID).words);
        prefetch_word(counter);
    }

    value_t total = reduce_teams(team_totals, reduce_strips(in, extent));
    if (LOCAL_ID == 0) {
        if (groups == 1)
            *out = total;
        else
            post(group_totals, GROUP_ID, total);
        is_last = groups > 1 && take_ticket(counter, groups) == groups - 1;
    }
    GROUP_BARRIER();

    // The other groups fold nothing. PoCL miscompiles a return ahead of a barrier.
    uint first = TEAM_ID * WINDOW;
    total = IDENTITY;
    if (is_last && first < groups)
        total = fold_window(board_from(group_totals, first), min(groups - first, (uint)WINDOW));
    total = reduce_teams(team_totals, total);
    if (is_last && LOCAL_ID == 0)
        *out = total;
}
