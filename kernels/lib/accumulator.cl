// A total over a long run. A float sum also keeps what rounding added, and takes it off the next addend
// (Kahan, 1965), so that its error does not grow with the run.
#include "lib/item.cl"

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

// A scan adds a run at a time, and outputs the total followed by the run so far. The run starts from what the
// total lacks. Its last output is then the next total, and a float sum does not fall from run to run.
FUNCTION draft_t start_run(accumulator_t sum)
{
#if FLOAT_SUM
    return 0 - sum.excess;
#else
    return start_draft();
#endif
}

FUNCTION void end_run(accumulator_t *sum, state_t run)
{
    state_t total = combine(sum->total, run);
#if FLOAT_SUM // which is exact only from the larger of the two (Dekker, 1971)
    state_t excess = fabs(sum->total) >= fabs(run) ? (total - sum->total) - run : (total - run) - sum->total;
    sum->excess = isfinite(total) ? excess : 0;
#endif
    sum->total = total;
}
