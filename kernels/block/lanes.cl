// The lanes are the work-items that scan together: a warp where there are shuffles, or else the work-group.
#include "warp/warp.cl"

#define LANES (WARP > 1 ? WARP : WG_SIZE)
#define LANE (WARP > 1 ? WARP_LANE : LOCAL_ID)
