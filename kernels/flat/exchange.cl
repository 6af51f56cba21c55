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
// Each also has the fallback_tile_total that the look-back asks for, with the very bits of tile_total.
#include "block/scan.cl"
#include "block/strip.cl"
#include "grid/window.cl"

#if WARP > 1
#include "flat/exchange_by_shuffles.cl"
#else
#include "flat/exchange_by_raking.cl"
#endif
