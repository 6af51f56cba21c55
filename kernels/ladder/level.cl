// A kernel that is launched again on its own totals meets two kinds of array. Level 0 is the problem's input,
// and the levels above it hold states. Where the types are the same, the compiler drops the difference.
#include "core/state.cl"

// Past the end lies the identity.
FUNCTION state_t load_state(GLOBAL const in_t *in, ulong index, ulong n, ulong level)
{
    if (index >= n)
        return identity();
    return level == 0 ? lift(in[index], index) : ((GLOBAL const state_t *)in)[index];
}

FUNCTION void store_state(GLOBAL out_t *out, ulong index, state_t state, bool is_result)
{
    if (is_result)
        out[index] = finish(state);
    else
        ((GLOBAL state_t *)out)[index] = state;
}
