// A look-back finds a tile's carry from a window of earlier tiles' totals, which several lanes share out.
#include "core/prefix.cl"

// What one lane finds. The carry is the first lane's `before_window`, and then every lane's `share`.
typedef struct {
    state_t before_window, share;
    uint own_lane; // whose share would end with the tile's own total, if the window went on; NO_LANE if full
} look_back_t;

#define NO_LANE 0xffffffffu

// `window` is the total of the shares. `longer` is that once the tile's own total is in its lane's share.
FUNCTION carry_t carry_from(look_back_t found, state_t window, state_t total AND_FOR_SUM(state_t longer))
{
    carry_t carry = last_carry(combine(found.before_window, window));
#if FLOAT_SUM
    carry.total = total;
    carry.out = found.own_lane == NO_LANE ? carry.in + total : found.before_window + longer;
#endif
    return carry;
}
