// A warp is the WARP work-items that can read each other's registers. With no such shuffles it is a single
// work-item, for which these functions do nothing. Only a whole warp may call them.
// The host defines WARP_WIDTH: 32 on NVIDIA's GPUs, a wavefront's 32 or 64 on AMD's, and elsewhere 1.
#include "warp/shuffle.cl"

// A segmented kernel exchanges only one state for each work-item, so shuffles would save it little.
#if SEGMENTED
#define WARP 1
#else
#define WARP (WG_SIZE >= WARP_WIDTH ? WARP_WIDTH : 1)
#endif
#if WARP > 1 && defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE != WARP
#error "the compiler's wavefront is not the device's; run with --without shuffles"
#endif
#define WARP_ID (LOCAL_ID / WARP)
#define WARP_LANE (LOCAL_ID % WARP)

// What another lane holds. Lane numbers wrap, so any is safe to read.
FUNCTION state_t warp_read(state_t state, uint lane)
{
    return WARP > 1 ? shuffle_state(state, SHUFFLES_BY_PTX ? lane : lane % WARP, WHOLE_WARP) : state;
}

// What the lane below holds; the identity in the first lane.
FUNCTION state_t warp_previous(state_t state)
{
    state_t below = warp_read(state, WARP_LANE - 1);
    return WARP_LANE > 0 ? below : identity();
}

FUNCTION state_t warp_last(state_t state)
{
    return warp_read(state, WARP - 1);
}

FUNCTION bool warp_all(bool mine)
{
    uint all = mine;
#if WARP > 1 && SHUFFLES_BY_PTX
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
        : "+r"(all));
#elif WARP > 1
    all = sub_group_all(mine);
#endif
    return all;
}

// Joins the scans of each two neighbouring runs of `distance` lanes.
FUNCTION state_t warp_scan_step(state_t state, uint distance)
{
    state_t lower_run = warp_read(state, (WARP_LANE ^ distance) | (distance - 1));
    return WARP_LANE & distance ? combine(lower_run, state) : state;
}

// An inclusive scan in which all lanes use the same balanced tree (Sklansky, 1960).
FUNCTION state_t warp_scan(state_t state)
{
    UNROLL
    for (uint distance = 1; distance < WARP; distance *= 2)
        state = warp_scan_step(state, distance);
    return state;
}

// One instruction reduces a warp's 32-bit integers, for the operators that are named here and no others.
#if WARP > 1 && PTX_LEVEL >= 80 && !IS_FLOAT && STATE_BYTES <= 4
#if OP_SUM
#define REDUX "add.u32"
#elif OP_MIN && IS_SIGNED
#define REDUX "min.s32"
#elif OP_MIN
#define REDUX "min.u32"
#elif OP_MAX && IS_SIGNED
#define REDUX "max.s32"
#elif OP_MAX
#define REDUX "max.u32"
#endif
#endif

// Every lane gets the total, combined in lane order as a balanced tree.
FUNCTION state_t warp_reduce(state_t state)
{
#ifdef REDUX
    uint total;
    asm volatile("redux.sync." REDUX " %0, %1, 0xffffffff;" : "=r"(total) : "r"((uint)state));
    return (state_t)total;
#else
    return warp_last(warp_scan(state));
#endif
}
