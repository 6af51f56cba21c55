// SIMD for CPUs, where a work-group is one work-item that runs through a contiguous chunk. OpenCL only.
//
// A vector_t has 16 states, as one OpenCL vector for each of their fields.
#include "core/prefix.cl"
#include "cpu/lanes.cl"
#include "segmented/bounds.cl"

#define PASTE(a, b) a##b
#define VECTOR_OF(type) PASTE(type, 16)
typedef VECTOR_OF(VALUE_TYPE) field_t;
typedef VECTOR_OF(IN_TYPE) in_vector_t;
typedef VECTOR_OF(OUT_TYPE) out_vector_t;

#define FIELDS (STATE_BYTES / VALUE_BYTES)

typedef struct {
    field_t field[FIELDS];
} vector_t;

typedef union {
    state_t state;
    VALUE_TYPE field[FIELDS];
} fields_t;

typedef union {
    vector_t vector;
    VALUE_TYPE field[FIELDS][16];
} lanes_t;

#define FOR_EACH(i, count) \
    UNROLL_ALL             \
    for (uint i = 0; i < (count); i++)

FUNCTION vector_t splat(state_t state)
{
    fields_t fields = {state};
    vector_t v;
    FOR_EACH (f, FIELDS)
        v.field[f] = fields.field[f];
    return v;
}

FUNCTION state_t lane_of(const lanes_t *lanes, uint lane)
{
    fields_t fields;
    FOR_EACH (f, FIELDS)
        fields.field[f] = lanes->field[f][lane];
    return fields.state;
}

FUNCTION state_t last_of(vector_t v)
{
    lanes_t lanes = {v};
    return lane_of(&lanes, 15);
}

FUNCTION void set_lane(lanes_t *lanes, uint lane, state_t state)
{
    fields_t fields = {state};
    FOR_EACH (f, FIELDS)
        lanes->field[f][lane] = fields.field[f];
}

#if OP_LOGADDEXP // as its own combine
FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    field_t a = earlier.field[0], b = later.field[0];
    lanes_t scales = {{{a == b ? 0 : a > b ? b - a : a - b}}};
    FOR_EACH (i, 16)
        scales.field[0][i] = EXP(scales.field[0][i]);
    field_t scale = scales.vector.field[0];
    vector_t both = {{b > a ? b : a, (b > a ? earlier.field[1] : later.field[1]) * scale +
                                         (b > a ? later.field[1] : earlier.field[1])}};
    return both;
}
#else
FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    vector_t both = {{COMBINE(earlier.field[0], later.field[0])}};
    return both;
}
#endif

// The vector whose fields are this expression of `own`, a field of `v`, and `none`, the identity's.
#define MOVE_LANES(moved, v, lanes)                                    \
    FOR_EACH (f, FIELDS) {                                             \
        field_t own = (v).field[f], none = splat(identity()).field[f]; \
        (moved).field[f] = (field_t)lanes;                             \
    }

// Moves the elements up by one place, and lets the identity in at the bottom.
FUNCTION vector_t shift_vector(vector_t v)
{
    MOVE_LANES(v, v, (none.s0, own.s012, own.s3456, own.s789abcde));
    return v;
}

// Sklansky's scan, as in warp.cl: the upper half of each run of 2, 4, 8 and 16 takes in the lower's total.
FUNCTION vector_t scan_vector(vector_t v)
{
    vector_t lower;
    MOVE_LANES(lower, v,
               (none.s0, own.s0, none.s0, own.s2, none.s0, own.s4, none.s0, own.s6, none.s0, own.s8, none.s0,
                own.sa, none.s0, own.sc, none.s0, own.se));
    v = combine_vectors(lower, v);
    MOVE_LANES(lower, v, (none.s01, own.s11, none.s01, own.s55, none.s01, own.s99, none.s01, own.sdd));
    v = combine_vectors(lower, v);
    MOVE_LANES(lower, v, (none.s0123, own.s3333, none.s0123, own.sbbbb));
    v = combine_vectors(lower, v);
    MOVE_LANES(lower, v, (none.lo, own.s77777777));
    return combine_vectors(lower, v);
}

FUNCTION state_t vector_total(vector_t v)
{
    return last_of(scan_vector(v));
}

FUNCTION vector_t add_carry_to_vector(carry_t carry, vector_t own)
{
    vector_t sum = combine_vectors(splat(carry.in), own);
    sum.field[0] = HELD(sum.field[0], own.field[0], carry);
    return sum;
}

// The elements of `later` from number `first` on, and those of `earlier` before it.
FUNCTION vector_t splice(vector_t earlier, vector_t later, ulong first)
{
    typedef VECTOR_OF(BITS_TYPE) numbers_t;
    numbers_t numbers = (numbers_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    FOR_EACH (f, FIELDS)
        later.field[f] = select(earlier.field[f], later.field[f], numbers >= (numbers_t)(BITS_TYPE)first);
    return later;
}

// Compilers turn the loops of these two into vector instructions.
FUNCTION vector_t lift_vector(in_vector_t inputs)
{
    union {
        in_vector_t vector;
        in_t each[16];
    } from = {inputs};
    lanes_t to;
    FOR_EACH (i, 16)
        set_lane(&to, i, lift(from.each[i], 0));
    return to.vector;
}

FUNCTION out_vector_t finish_vector(vector_t states)
{
#if SAME_TYPES && FIELDS == 1
    return states.field[0];
#else
    union {
        out_vector_t vector;
        out_t each[16];
    } to;
    lanes_t from = {states};
    FOR_EACH_LANE (i, 16)
        to.each[i] = finish(lane_of(&from, i));
    return to.vector;
#endif
}
