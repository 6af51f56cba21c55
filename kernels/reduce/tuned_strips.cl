// Single-launch reduce for GPUs.
//
// Work-groups stream the input with 16-byte loads, several in flight in each lane, and post their totals on
// a board. One group, the collector, combines those in a fixed order. Nothing needs resetting.
//
// On NVIDIA's GPUs the collector is an extra group that does nothing else, so it is one read behind the last
// total. It cannot hang: it holds one place on the card, and the others wait for nobody. Other devices may
// never switch away from a group that spins. There each group takes a ticket, and the last one collects.
// The host says which with EXTRA_COLLECTOR, and sets ONE_GROUP when there is nothing to collect.
// Traffic: n. The ticket is that of the threadFenceReduction sample in NVIDIA's CUDA toolkit.
#include "lib/board.cl"
#include "lib/strip.cl"

// The total of this team's strips, such that the teams' totals combine in order.
FUNCTION value_t reduce_strips(GLOBAL const value_t *in, extent_t extent, uint group, uint groups)
{
    ulong team = (ulong)group * TEAMS + TEAM_ID, teams = (ulong)groups * TEAMS, strips = count_strips(extent);
#if COMMUTATIVE
    ulong begin = team, end = strips, stride = teams; // the teams move through memory together
#else
    ulong share = divide_up(strips, teams);
    ulong begin = team * share, end = min(strips, begin + share), stride = 1;
#endif
    value_t total = IDENTITY;
    NO_UNROLL
    for (ulong strip = begin; strip < end; strip += stride) {
        pack_t rows[ROWS];
        load_strip(in, extent, strip, rows);
        total = combine(total, start_total(rows));
    }
    return finish_total(total);
}

// This team's run of the groups' totals.
FUNCTION value_t collect(board_t group_totals, uint groups)
{
    uint share = (groups + TEAMS - 1) / TEAMS, end = min(groups, (TEAM_ID + 1) * share);
    value_t total = IDENTITY;
    NO_UNROLL
    for (uint first = TEAM_ID * share; first < end; first += WINDOW)
        total = combine(total, fold_window(board_from(group_totals, first), min(end - first, (uint)WINDOW)));
    return total;
}

// Team 0 gets the total of one value from each team.
FUNCTION value_t reduce_teams(LOCAL value_t *team_totals, value_t mine)
{
    share_team_totals(team_totals, mine);
    return TEAM_ID == 0 ? fold_teams(team_totals, TEAMS) : IDENTITY;
}

KERNEL reduce(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(ulong, board), ARRAY(uint, counter),
              ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(out);
    SEEK(board);
    SEEK(counter);
    SHARED value_t team_totals[TEAMS];
    board_t group_totals = {board, (uint)epoch};

#if EXTRA_COLLECTOR
    uint groups = (uint)GROUP_COUNT - 1, group = (uint)GROUP_ID - 1;
    bool collects = GROUP_ID == 0;
    value_t total = reduce_teams(team_totals, collects ? collect(group_totals, groups)
                                                       : reduce_strips(in, extent, group, groups));
    if (!collects && LOCAL_ID == 0)
        post(group_totals, group, total);
#else
    SHARED uint drew_last;
    uint groups = (uint)GROUP_COUNT, group = (uint)GROUP_ID;
    value_t total = reduce_teams(team_totals, reduce_strips(in, extent, group, groups));
    bool collects = ONE_GROUP;
    if (!ONE_GROUP) {
        if (LOCAL_ID == 0) {
            post(group_totals, group, total);
            drew_last = take_ticket(counter, groups) == groups - 1;
        }
        GROUP_BARRIER();
        collects = drew_last;
        total = reduce_teams(team_totals, collects ? collect(group_totals, groups) : IDENTITY);
    }
#endif
    if (collects && LOCAL_ID == 0)
        *out = total;
}
