// Sub-groups (warps) and shuffles, with which their lanes read each other's registers.
//
// A sub-group has LANE_COUNT lanes. That is SUB_GROUP_WIDTH, except in the last sub-group of a work-group
// whose size is not a multiple of it. Every lane must reach each shuffle.
//
// If the host defines EMULATED_WIDTH, shuffles go through local memory, and the whole work-group must reach
// each one. So a kernel opens with DECLARE_SHUFFLES, and the functions here get that memory from macros.
#include "warp/shuffle.cl"

// Runtimes misreport these two where the last sub-group is partial, so they are worked out here.
#define SUB_GROUP_COUNT ((WG_SIZE + SUB_GROUP_WIDTH - 1) / SUB_GROUP_WIDTH)
#define LANE_COUNT                                                                                \
    (WG_SIZE % SUB_GROUP_WIDTH == 0 || SUB_GROUP_ID < WG_SIZE / SUB_GROUP_WIDTH ? SUB_GROUP_WIDTH \
                                                                                : WG_SIZE % SUB_GROUP_WIDTH)

#if EMULATED_WIDTH || WARP_WIDTH > 1
#define SUB_GROUP_ID (LOCAL_ID / SUB_GROUP_WIDTH)
#define MAX_SUB_GROUPS SUB_GROUP_COUNT
#define LANE_ID (LOCAL_ID % SUB_GROUP_WIDTH)
#else
#define SUB_GROUP_ID get_sub_group_id()
#define MAX_SUB_GROUPS WG_SIZE
#define LANE_ID get_sub_group_local_id()
#endif

#if EMULATED_WIDTH
#define SUB_GROUP_WIDTH ((uint)EMULATED_WIDTH)
#elif WARP_WIDTH > 1
#define SUB_GROUP_WIDTH ((uint)WARP_WIDTH)
#else
#define SUB_GROUP_WIDTH get_max_sub_group_size()
#endif

// For a loop with shuffles in it, which PoCL takes minutes to compile unrolled.
#if EMULATED_WIDTH || (!SHUFFLES_BY_PTX && (defined(__x86_64__) || defined(__aarch64__)))
#define UNROLL_SHUFFLES NO_UNROLL
#else
#define UNROLL_SHUFFLES UNROLL
#endif

#if EMULATED_WIDTH
#define DECLARE_SHUFFLES SHARED state_t exchange[WG_SIZE]
#else
#define DECLARE_SHUFFLES LOCAL state_t *exchange = 0
#endif
#define read_lane(value, lane) read_lane_with(exchange, value, lane)
#define read_lane_below(value, distance) read_lane_below_with(exchange, value, distance)
#define read_last_lane(value) read_lane(value, LANE_COUNT - 1)
#define sub_group_scan(value) sub_group_scan_with(exchange, value)

// The value that another lane holds.
FUNCTION state_t read_lane_with(LOCAL state_t *exchange, state_t value, uint lane)
{
#if EMULATED_WIDTH
    exchange[LOCAL_ID] = value;
    GROUP_BARRIER();
    value = exchange[SUB_GROUP_ID * SUB_GROUP_WIDTH + lane];
    GROUP_BARRIER();
    return value;
#else
    return shuffle_state(value, lane, LANE_COUNT);
#endif
}

// The value that the lane `distance` below holds; the identity where there is none.
FUNCTION state_t read_lane_below_with(LOCAL state_t *exchange, state_t value, uint distance)
{
    bool exists = LANE_ID >= distance;
    state_t below = read_lane(value, exists ? LANE_ID - distance : 0);
    return exists ? below : identity();
}

// An inclusive scan across the lanes, doubling the distance at each step (Kogge and Stone, 1973).
FUNCTION state_t sub_group_scan_with(LOCAL state_t *exchange, state_t value)
{
#if EMULATED_WIDTH
    NO_UNROLL
#endif
    for (uint distance = 1; distance < SUB_GROUP_WIDTH; distance *= 2)
        value = combine(read_lane_below(value, distance), value);
    return value;
}
