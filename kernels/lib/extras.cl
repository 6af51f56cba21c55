// What a call of the library may add to a flat scan or reduction: an initial value that precedes the array,
// and a place for the total of both. The host defines TAKES_EXTRAS for such a program.
//
// Both are outputs of the operator, but are not rounded to a half. A user's operator has no way back from an
// output to a state, so the host defines TOTAL_IS_STATE for it.
#include "lib/prefix.cl"

#if TOTAL_IS_STATE
typedef state_t total_t;
#define TOTAL_OF(state) (state)
#elif OUT_IS_HALF
typedef float total_t;
#define TOTAL_OF finish_float
#else
typedef out_t total_t;
#define TOTAL_OF finish
#endif

typedef struct {
    GLOBAL const uchar *initial;
    GLOBAL uchar *total;
    bool has_initial, has_total;
} extras_t;

#if TAKES_EXTRAS
#define EXTRA_PARAMETERS , ARRAY(const uchar, initial), ARRAY(uchar, grand_total), ulong given
#define EXTRAS make_extras(SEEK(initial), SEEK(grand_total), (uint)given)
#else
#define EXTRA_PARAMETERS
#define EXTRAS make_extras(0, 0, 0)
#endif

FUNCTION extras_t make_extras(GLOBAL const uchar *initial, GLOBAL uchar *total, uint given)
{
    extras_t extras = {initial, total, (given & 1) != 0, (given & 2) != 0};
    return extras;
}

FUNCTION state_t after_initial(extras_t extras, state_t state)
{
#if TAKES_EXTRAS && !OP_ARGMIN && !OP_ARGMAX // an index alone does not say what won
    if (extras.has_initial) {
        total_t initial = *(GLOBAL const total_t *)extras.initial;
#if RESUMES
        return combine(resume(initial), state);
#else
        return combine(initial, state);
#endif
    }
#endif
    return state;
}

FUNCTION carry_t carry_after_initial(extras_t extras, carry_t carry)
{
    carry.in = after_initial(extras, carry.in);
#if FLOAT_SUM
    carry.out = after_initial(extras, carry.out);
#endif
    return carry;
}

FUNCTION void write_total(extras_t extras, state_t state)
{
#if TAKES_EXTRAS
    if (extras.has_total)
        *(GLOBAL total_t *)extras.total = TOTAL_OF(state);
#endif
}

FUNCTION void finish_reduction(extras_t extras, GLOBAL out_t *out, state_t of_array)
{
    state_t total = after_initial(extras, of_array);
    *out = finish(total);
    write_total(extras, total);
}
