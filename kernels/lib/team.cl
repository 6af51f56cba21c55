// A team is the TEAM work-items that move in step: a warp on NVIDIA's GPUs, and a single
// work-item elsewhere, for which these functions do nothing. Only a whole team may call them.
#include "lib/value.cl"

#if NVIDIA_ARCH && WG_SIZE >= 32

#include "lib/sub_group.cl"

#define TEAM 32

// One step of a scan across the team. A warp's lane numbers wrap, so any source lane is safe to read.
FUNCTION value_t team_scan_step(value_t value, uint distance)
{
    value_t below = read_lane(value, LANE_ID - distance);
    return LANE_ID >= distance ? combine(below, value) : value;
}

#define team_previous(value) read_lane_below(value, 1)
#define team_last(value) read_last_lane(value)

FUNCTION bool team_all(bool mine)
{
    uint all;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
        : "=r"(all)
        : "r"((uint)mine));
    return all;
}

#else

#define TEAM 1
#define team_scan_step(value, distance) (value)
#define team_previous(value) IDENTITY
#define team_last(value) (value)
#define team_all(mine) (mine)

#endif

#define TEAMS (WG_SIZE / TEAM)
#define TEAM_ID (LOCAL_ID / TEAM)
#define TEAM_LANE (LOCAL_ID % TEAM)

// An inclusive scan across the team.
FUNCTION value_t team_scan(value_t value)
{
    UNROLL
    for (uint distance = 1; distance < TEAM; distance *= 2)
        value = team_scan_step(value, distance);
    return value;
}

#if OP_SUM
#define REDUX_OP "add"
#elif OP_MIN
#define REDUX_OP "min"
#else
#define REDUX_OP "max"
#endif
#if IS_SIGNED
#define REDUX_TYPE "s32"
#else
#define REDUX_TYPE "u32"
#endif

// Every lane gets the total, combined in lane order as a balanced tree.
FUNCTION value_t team_reduce(value_t value)
{
#if TEAM > 1 && NVIDIA_ARCH >= 80 && !IS_FLOAT && VALUE_BYTES <= 4
    uint total;
    asm volatile("redux.sync." REDUX_OP "." REDUX_TYPE " %0, %1, 0xffffffff;"
                 : "=r"(total)
                 : "r"((uint)value));
    return (value_t)total;
#else
    return team_last(team_scan(value));
#endif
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

// Combines the first `count` of the teams' totals, in order.
FUNCTION value_t fold_teams(LOCAL const value_t *totals, uint count)
{
#if TEAM > 1
    return team_reduce(TEAM_LANE < count ? totals[TEAM_LANE] : IDENTITY);
#else
    value_t total = IDENTITY;
    for (uint team = 0; team < count; team++)
        total = combine(total, totals[team]);
    return total;
#endif
}
