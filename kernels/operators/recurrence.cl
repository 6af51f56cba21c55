// h[i] = a[i] * h[i-1] + b[i], from h = 0. A run of elements is the map h -> gain * h + shift, and maps
// compose. Blelloch, Prefix Sums and Their Applications (1990), section 1.4.
typedef VALUE_TYPE real_t;

typedef struct {
    real_t gain, shift;
} state_t;

OPERATOR state_t identity(void)
{
    state_t none = {1, 0};
    return none;
}

OPERATOR state_t lift(in_t value, in_t gate, long index)
{
    state_t one = {(real_t)gate, (real_t)value};
    return one;
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    state_t both = {later.gain * earlier.gain, later.gain * earlier.shift + later.shift};
    return both;
}

OPERATOR out_t finish(state_t state)
{
    return (out_t)state.shift;
}
