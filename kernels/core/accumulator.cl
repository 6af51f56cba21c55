// A total over a long run. A float sum also keeps what rounding added, and takes it off the next addend
// (Kahan, 1965), so that its error does not grow with the run.
#include "core/item.cl"

typedef struct {
    state_t total;
#if FLOAT_SUM
    state_t excess;
#endif
} accumulator_t;

FUNCTION accumulator_t accumulator_of(state_t state)
{
    accumulator_t sum = {state};
    return sum;
}

FUNCTION void accumulate(accumulator_t *sum, state_t state)
{
#if FLOAT_SUM
    state_t addend = state - sum->excess, total = sum->total + addend;
    sum->excess = isfinite(total) ? (total - sum->total) - addend : 0;
    sum->total = total;
#else
    sum->total = combine(sum->total, state);
#endif
}
