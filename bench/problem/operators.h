// Operators. Each is defined whole in a file of its own, op_NAME.c, and named in the list below.
#ifndef SCANBENCH_OPERATORS_H
#define SCANBENCH_OPERATORS_H

#include "types.h"

// New ones go at the end: scanbench.h promises these numbers.
// clang-format off
#define OPERATORS(X) \
    X(SUM, sum) X(MIN, min) X(MAX, max) X(AFFINE, affine) X(PRODUCT, product) \
    X(ARGMIN, argmin) X(ARGMAX, argmax) X(LOGADDEXP, logaddexp) X(RECURRENCE, recurrence) \
    X(MINIMUM, minimum) X(MAXIMUM, maximum)
// clang-format on

#define OPERATOR_ID(ID, name) OP_##ID,
typedef enum { OPERATORS(OPERATOR_ID) OP_COUNT } op_id_t;
// The operators whose state is one value, which users' kernels and the reference libraries take.
enum { BASIC_OP_COUNT = OP_PRODUCT + 1 };

// Plain sequential loops, which define the result. Both start from `carry` and return the total.
typedef struct {
    bits_t (*reduce)(const void *in, uint64_t n, bits_t carry);
    bits_t (*scan_inclusive)(const void *in, void *out, uint64_t n, bits_t carry);
} host_loops_t;

// The host's float sums restart at this interval, and carry the total in a wider type.
enum { HOST_FLOAT_CHAIN = 1024 };

// Inputs that show what `random` may hide, as a bit for each generator.
typedef struct {
    unsigned always;      // every case meets these
    unsigned edges;       // and `check` adds these
    unsigned in_segments; // every case that is not flat meets these too
} test_inputs_t;

typedef struct recipe recipe_t;
typedef struct rounding rounding_t;
typedef struct folding folding_t;
typedef struct op op_t;

struct op {
    const char *name;
    op_id_t id;
    const char *path; // of a user's file; NULL for a built-in
    uint64_t digest;  // of that file
    // Kernel expressions in `a`, the earlier value, and `b`. They hold for vectors too.
    const char *on_integers, *on_floats;
    // An operator with a state of its own has a text in place of kernels/core/operator.cl, and a folding in
    // place of loops.
    const char *kernel_text;
    unsigned (*state_bytes)(const op_t *op, const type_t *in, const type_t *out);
    const folding_t *folding;
    bits_t (*identity)(const type_t *type);
    host_loops_t loops[TYPE_COUNT]; // by arithmetic_type
    const rounding_t *rounding;     // how its float sums are judged; else NULL

    const type_t *only_type;    // NULL: every type
    unsigned refused_types;     // a bit for each
    const type_t *usual_type;   // brought along where it takes none of the default ones; may be NULL
    const type_t *usual_output; // NULL: the input's type
    bool commutative;
    bool rounds;     // its folding's float results depend on the order of evaluation
    bool multiplies; // its floats are judged in chain.c
    bool takes_gates;
    bool finds_index; // of the element that wins
    bool wraps;       // signed integers give the same bits as unsigned ones
    bool selects;     // the result is one of the elements
    bool nan_wins;    // where it selects; else NaN is passed over

    // Fills elements [begin, end) of the `random` input, such that each of them tells in the result.
    void (*fill_random)(const recipe_t *recipe, uint64_t begin, uint64_t end);
    bits_t always_set; // in every generated element
    test_inputs_t integer_inputs, float_inputs;
    // A value that changes the total of `random` when it is combined in. May be NULL, and is not used where
    // results are inexact. Only for an operator that commutes.
    bits_t (*nudge)(const type_t *type, bits_t total, uint64_t noise);
};

#define OPERATOR_DECLARATION(ID, name) extern const op_t name##_operator;
OPERATORS(OPERATOR_DECLARATION)
// Users' operators take the places after the built-in ones, for as long as their grid lasts.
enum { MAX_USER_OPERATORS = 16 };
extern const op_t *ops[OP_COUNT + MAX_USER_OPERATORS];
// NULL when there is no such built-in.
const op_t *find_op(const char *name);

// Whether the result depends on the order of evaluation.
static inline bool is_inexact(const type_t *type, const op_t *op)
{
    return type->kind == KIND_FLOAT && (op->rounding || op->rounds || op->multiplies);
}

// Whether one element alone decides the result.
static inline bool picks_a_winner(const op_t *op)
{
    return op->selects || op->finds_index;
}

static inline bool op_takes(const op_t *op, const type_t *type)
{
    return (!op->only_type || op->only_type == type) && !(op->refused_types >> type->id & 1);
}

static inline const type_t *usual_output(const op_t *op, const type_t *in)
{
    return op && op->usual_output ? op->usual_output : in;
}

// Of what the kernels combine.
static inline unsigned state_bytes_of(const op_t *op, const type_t *in, const type_t *out)
{
    return op->kernel_text ? op->state_bytes(op, in, out) : total_type(in, out)->bytes;
}

// C promises that arithmetic wraps only in unsigned types, so a signed one is computed as its unsigned twin.
static inline const type_t *arithmetic_type(const type_t *type, const op_t *op)
{
    return type->kind == KIND_SIGNED && op->wraps ? type_of(KIND_UNSIGNED, type->bytes) : type;
}

static inline bits_t identity_of(const type_t *type, const op_t *op)
{
    return op->identity(type);
}

static inline const host_loops_t *host_loops(const type_t *type, const op_t *op)
{
    return &op->loops[arithmetic_type(type, op)->id];
}

#endif
