// How the work-items of a group combine what they hold. There are two ways, by shuffles and by raking local
// memory, and both give these. The whole group calls each, with an exchange_t in local memory.
//
//   lanes_total(state)         of one state from each lane of a strip, to those lanes
//   strip_total(totals)        of the totals of a strip's packs, in order, to its lanes
//   group_total(state)         of one total from each strip, to the first strip
//
// A scan takes five steps, in this order:
//
//   tile_total(totals)         of the totals of the tile's packs, to the first strip; it may change them
//   scan_across_packs(totals)  works out what lies before each pack in the tile
//   join_carry(found, total)   joins what the first strip's lanes found by looking back, for the first lane
//   share_carry(carry)         gives that to everybody
//   before_pack(totals, turn)  gives what scan_across_packs worked out, and after_pack the next pack's
//
// A work-item on its own gets the same bits from lone_tile_total as from tile_total, and from fold_lane, when
// that has been given each lane's state in turn, as from lanes_total.
#include "lib/strip.cl"
#include "lib/window.cl"

#if WARP > 1
#include "lib/exchange_by_shuffles.cl"
#else
#include "lib/exchange_by_raking.cl"
#endif
