// commutative: no
// tolerance: 1e-5
// types: f32, f64, f16, bf16
//
// The largest rise from one element to a later one. Of 5, 1, 4, 2 it is 3.
//
// This is plain C, for the host and the devices alike. The suite defines OPERATOR, in_t, out_t and the types
// of <stdint.h>. Remove the tolerance if results are exact. Say `commutative: yes` if order does not matter,
// which lets a reduction run faster.

// What a run of elements comes to, in up to 32 bytes.
typedef struct {
    out_t least, most, rise;
} state_t;

// The state of no elements.
OPERATOR state_t identity(void)
{
    state_t none = {INFINITY, -INFINITY, 0};
    return none;
}

// The state of one element. The index counts from the start of its segment.
OPERATOR state_t lift(in_t value, int64_t index)
{
    state_t one = {(out_t)value, (out_t)value, 0};
    return one;
}

// The state of two runs, one after the other. It must be associative.
OPERATOR state_t combine(state_t earlier, state_t later)
{
    state_t both = {fmin(earlier.least, later.least), fmax(earlier.most, later.most),
                    fmax(fmax(earlier.rise, later.rise), later.most - earlier.least)};
    return both;
}

// The output that a state stands for.
OPERATOR out_t finish(state_t state)
{
    return state.rise;
}
