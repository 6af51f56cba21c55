// The former names of lib/warp.cl.
#include "lib/warp.cl"

#define TEAM WARP
#define TEAM_ID WARP_ID
#define TEAM_LANE WARP_LANE
#define team_all warp_all
#define team_reduce warp_reduce
#define lone_team_reduce lone_warp_reduce
