#include "draw.h"

#include "base/base.h"
#include <math.h>

bool wants_more(dice_t *dice, uint64_t drawn)
{
    enum { TRIES_A_PROBLEM = 50 };
    const grid_t *grid = dice->grid;
    return drawn < grid->draw.count && dice->tries++ < TRIES_A_PROBLEM * (drawn + 10) &&
           !(grid->interrupted && *grid->interrupted);
}

uint64_t throw_below(dice_t *dice, uint64_t limit)
{
    return random_below(random_at(random_at(dice->grid->draw.seed, CHOICE_COUNT), dice->throws++), limit);
}

// Kronecker sequences: steps of the roots of different primes never fall into line with each other.
uint64_t throw_evenly(dice_t *dice, choice_t choice)
{
    static const double primes[CHOICE_COUNT] = {5, 2, 3, 13, 7, 11, 19};
    uint64_t step = (uint64_t)(fmod(sqrt(primes[choice]), 1) * 0x1p64);
    return random_at(dice->grid->draw.seed, choice) + step * dice->turns[choice]++;
}

// A double's bits are its logarithm, drawn as straight lines between the powers of two.
static uint64_t logarithm(uint64_t value)
{
    return float_to_bits(&types[TYPE_F64], (double)value);
}

uint64_t log_uniform(uint64_t bits, bounds_t bounds)
{
    uint64_t low = logarithm(max_u64(1, bounds.least)), high = logarithm(bounds.most + 1);
    uint64_t value = (uint64_t)float_from_bits(&types[TYPE_F64], low + random_below(bits, high - low));
    return min_u64(bounds.most, max_u64(bounds.least, value));
}

uint64_t draw_dimension(dice_t *dice, uint64_t bits, uint64_t most)
{
    uint64_t value = log_uniform(bits, (bounds_t){2, max_u64(2, most)});
    return throw_below(dice, 2) ? value : UINT64_C(1) << ceil_log2(value - value / 3);
}
