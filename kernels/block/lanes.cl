// The lanes are the work-items that scan together: a warp where there are shuffles, or else the work-group.
//
// The host may define WIDTH. The group then has that many columns, each with lanes of its own. Work-items
// that are left over are lane number LANES, and what they bring is ignored.
#include "warp/warp.cl"

#ifndef WIDTH
#define WIDTH 1
#endif
#define LANES (WARP > 1 ? WARP : WG_SIZE / WIDTH)
#define LANE (WARP > 1 ? WARP_LANE : LOCAL_ID / WIDTH)
#define COLUMN (LOCAL_ID % WIDTH)
