// The float product and the recurrence, for any input on which the plain loop stays in range.
//
// A run of elements multiplies what came before it by its gain. As a plain float that gain may overflow or
// underflow though the loop's own values never do: 0 times an overflowed gain is NaN, and so is infinity
// times one that has underflowed. So a gain keeps its exponent apart (gain.cl).
//
// Within a run, `value` follows the definition itself. A scan needs nothing else once it has its carry, and
// compilers then drop the gain. Between runs a product does the opposite: it joins only the gains, which is
// quicker, and SETTLES the value when that is wanted.
#include "operators/gain.cl"

#if !TAKES_GATES && (REDUCES || WG_SIZE > 1) // a CPU's scan appends to what it has joined
#define SETTLES 1
#endif

typedef struct {
    gain_t gain;  // whose `poison` is NaN if an addend is not finite or the value is not settled, and else 0
    real_t value; // where the loop ends, if it starts at this run
} state_t;

OPERATOR state_t identity(void)
{
    state_t none = {unit_gain(), TAKES_GATES ? 0 : 1};
    return none;
}

#define RESUMES 1

// A state that finishes as this value, for a scan that goes on from it.
OPERATOR state_t resume(real_t value)
{
    state_t start = {unit_gain(), value};
#if SETTLES
    start.gain = append_factor(start.gain, value);
#endif
    return start;
}

#define APPENDS 1

OPERATOR state_t append_to_run(state_t run, in_t value AND_GATES(in_t gate))
{
#if TAKES_GATES
    run.gain = append_factor(run.gain, (real_t)gate);
    run.gain.poison += (float)(0 * (real_t)value);
    run.value = (real_t)gate * run.value + (real_t)value;
#else
    run.gain = append_factor(run.gain, (real_t)value);
    run.value *= (real_t)value;
#endif
#if SETTLES && !REDUCES // a scan's runs are settled, though compilers lose sight of that in a loop
    run.gain.poison = 0;
#endif
    return run;
}

// The least or the greatest of some magnitudes. A GPU takes several instructions to choose between doubles,
// and a level needs only their upper words.
#if VALUE_BYTES == 8 && !HAS_CPU_BUILTINS
typedef uint extreme_t;

OPERATOR extreme_t extreme_of(real_t x)
{
    real_bits_t both = {x};
    return (uint)(both.bits >> 32) & 0x7fffffffu;
}

OPERATOR real_t magnitude_of(extreme_t extreme)
{
    real_bits_t both;
    both.bits = (ulong)extreme << 32;
    return both.real;
}
// Only an exact 0 must look like one.
#define extreme_of_factor(x) (uint)((x) != 0)
#define LEAST min
#define GREATEST max
#else
typedef real_t extreme_t;
#define extreme_of fabs
#define extreme_of_factor fabs
#define magnitude_of(extreme) (extreme)
#define LEAST LESSER
#define GREATEST GREATER
#endif

// A draft has its gain as a plain float, which is enough for most short runs.
typedef struct {
    real_t gain, value;
    extreme_t dip, peak, least_factor;
#if VALUE_BYTES == 8 && !HAS_CPU_BUILTINS
    uint spare; // with padding, NVIDIA's OpenCL would keep a draft in memory
#endif
} draft_t;

OPERATOR draft_t start_draft(void)
{
    extreme_t one = extreme_of((real_t)1);
    draft_t none = {1, identity().value, one, one, one};
    return none;
}

OPERATOR draft_t append_to_draft(draft_t run, in_t value AND_GATES(in_t gate))
{
#if TAKES_GATES
    real_t factor = (real_t)gate;
    run.value = factor * run.value + (real_t)value;
#else
    real_t factor = (real_t)value;
    run.value = factor * run.gain;
#endif
    run.gain *= factor;
    run.dip = LEAST(run.dip, extreme_of(run.gain));
    run.peak = GREATEST(run.peak, extreme_of(run.gain));
    run.least_factor = LEAST(run.least_factor, extreme_of_factor(factor));
    return run;
}

// After a factor of 0 it does not matter what the gain had lost.
OPERATOR bool is_sound(draft_t run)
{
    return isfinite(run.gain) && isfinite(run.value) &&
           (!is_tiny(magnitude_of(run.dip)) || run.least_factor == 0);
}

OPERATOR state_t state_of_draft(draft_t run)
{
    state_t state = {gain_of(run.gain, magnitude_of(run.dip), magnitude_of(run.peak)), run.value};
    return state;
}

OPERATOR state_t lift(in_t value AND_GATES(in_t gate), long index)
{
    return append_to_run(identity(), value AND_GATES(gate));
}

#if SETTLES

OPERATOR state_t combine(state_t earlier, state_t later)
{
    state_t both = {join_gains(earlier.gain, later.gain), 0};
    both.gain.poison = INFINITY * 0;
    return both;
}

OPERATOR state_t settle(state_t state)
{
    state.value = state.gain.poison == 0 ? state.value : apply_gain(state.gain, 1);
    state.gain.poison = 0;
    return state;
}

#else

// Once the loop is infinite, no finite addends bring it back, though on their own they may overflow too.
OPERATOR state_t combine(state_t earlier, state_t later)
{
    state_t both = {join_gains(earlier.gain, later.gain), apply_gain(later.gain, earlier.value)};
#if TAKES_GATES
    both.gain.poison += later.gain.poison;
    both.value = isinf(both.value) && later.gain.poison == 0 ? both.value : both.value + later.value;
#endif
    return both;
}

#endif

OPERATOR out_t finish(state_t state)
{
#if SETTLES
    state = settle(state);
#endif
    return (out_t)state.value;
}
