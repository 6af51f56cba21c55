// log(exp(x0) + exp(x1) + ...). The state is the largest x, and the sum of exp(x - largest).
//
// Nothing can overflow, a combination costs one exponential, and only an output costs a logarithm.
// Milakov and Gimelshein, Online normalizer calculation for softmax (2018).
typedef VALUE_TYPE real_t;

typedef struct {
    real_t top, scaled;
} state_t;

// NVIDIA's own approximations are one instruction each, and within the stated bound.
#if PTX_LEVEL && VALUE_BYTES == 4
OPERATOR float quick_exp(float x)
{
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * 1.44269504f));
    return x;
}

OPERATOR float quick_log(float x)
{
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x * 0.693147181f;
}
#define EXP quick_exp
#define LOG quick_log
#elif PTX_LEVEL || HAS_CPU_BUILTINS
#include "operators/exp_and_log.cl"
#define EXP exp_of_negative
#define LOG log_of_sum
#define HAS_VECTOR_FORM HAS_CPU_BUILTINS
#else // GPUs have an instruction for a float's power of 2, and exp takes several more to be exact far from 0
#define EXP(x) (VALUE_BYTES == 4 ? exp2((x)*1.44269504f) : exp(x))
#define LOG log
#endif

OPERATOR state_t identity(void)
{
    state_t none = {-INFINITY, 0};
    return none;
}

OPERATOR state_t lift(in_t value, long index)
{
    state_t one = {(real_t)value, 1};
    return one;
}

// Equal infinities have no difference, so equals are told apart first. A NaN ends up in the sum.
OPERATOR state_t combine(state_t earlier, state_t later)
{
    real_t scale = earlier.top == later.top ? 1 : EXP(-fabs(earlier.top - later.top));
    bool rises = later.top > earlier.top;
    state_t both = {rises ? later.top : earlier.top, (rises ? earlier.scaled : later.scaled) * scale +
                                                         (rises ? later.scaled : earlier.scaled)};
    return both;
}

// Elements that are all at hand find their largest first, and then need no comparison each.
#define FOLDS_RUNS 1
#define TAKEN_VALUE(i) (is_taken(taken, i) ? (real_t)values[i] : (real_t)-INFINITY)

OPERATOR state_t fold_runs(const in_t *values, uint count, taken_t taken, long first, uint run, uint stride)
{
    if (count == 1)
        return lift(values[0], first);
    real_t top = TAKEN_VALUE(0);
    UNROLL
    for (uint i = 1; i < count; i++)
        top = fmax(top, TAKEN_VALUE(i));
    real_t base = isinf(top) ? 0 : top; // an infinite total needs only that the sum be above 0, or NaN
    state_t all = {top, isinf(top) ? 1 : 0};
    UNROLL
    for (uint i = 0; i < count; i++)
        all.scaled += EXP(-fabs(TAKEN_VALUE(i) - base));
    return all;
}

OPERATOR out_t finish(state_t state)
{
    return (out_t)(state.top + LOG(state.scaled));
}

#define RESUMES 1

// A state that finishes as this total, for a scan that goes on from it.
OPERATOR state_t resume(real_t total)
{
    state_t one = {total, 1};
    return one;
}
