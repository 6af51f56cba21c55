// log(exp(x0) + exp(x1) + ...). The state is the largest x, and the sum of exp(x - largest).
//
// Nothing can overflow, a combination costs one exponential, and only an output costs a logarithm.
// Milakov and Gimelshein, Online normalizer calculation for softmax (2018).
typedef VALUE_TYPE real_t;

typedef struct {
    real_t top, scaled;
} state_t;

// NVIDIA's own approximations are one instruction each, and within the stated bound.
#if TARGET_CUDA && PTX_LEVEL && VALUE_BYTES == 4
#define EXP __expf
#define LOG __logf
#elif HAS_CPU_BUILTINS
#include "cpu/exp_and_log.cl"
#define EXP exp_of_negative
#define LOG log_of_sum
#define HAS_VECTOR_FORM 1
#else
#define EXP exp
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
