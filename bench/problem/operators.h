// Operators. Each is defined whole in a file of its own, op_NAME.c, and named in the list below.
#ifndef SCANBENCH_OPERATORS_H
#define SCANBENCH_OPERATORS_H

#include "types.h"

// New ones go at the end: scanbench.h promises these numbers.
#define OPERATORS(X) X(SUM, sum) X(MIN, min) X(MAX, max) X(AFFINE, affine) X(PRODUCT, product)

#define OPERATOR_ID(ID, name) OP_##ID,
typedef enum { OPERATORS(OPERATOR_ID) OP_COUNT } op_id_t;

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

typedef struct {
    const char *name;
    op_id_t id;
    // Kernel expressions in `a`, the earlier value, and `b`. They hold for vectors too.
    const char *on_integers, *on_floats;
    const char *kernel_text; // stands in for kernels/lib/operator.cl, if not NULL
    unsigned state_bytes;    // of that text's state_t
    bits_t (*identity)(const type_t *type);
    host_loops_t loops[TYPE_COUNT]; // by arithmetic_type
    const rounding_t *rounding;     // how its float results are judged; NULL where they are exact

    const type_t *only_type; // NULL: every type
    bool commutative;
    bool wraps;   // signed integers give the same bits as unsigned ones
    bool selects; // the result is one of the elements, and NaN is passed over

    // Fills elements [begin, end) of the `random` input, such that each of them tells in the result.
    void (*fill_random)(const recipe_t *recipe, uint64_t begin, uint64_t end);
    bits_t always_set; // in every generated element
    test_inputs_t integer_inputs, float_inputs;
    // A value that changes the total of `random` when it is combined in. May be NULL, and is not used where
    // results are inexact. Only for an operator that commutes.
    bits_t (*nudge)(const type_t *type, bits_t total, uint64_t noise);
} op_t;

#define OPERATOR_DECLARATION(ID, name) extern const op_t name##_operator;
OPERATORS(OPERATOR_DECLARATION)
extern const op_t *const ops[OP_COUNT];
// NULL when there is none.
const op_t *find_op(const char *name);

// Whether the result depends on the order of evaluation.
static inline bool is_inexact(const type_t *type, const op_t *op)
{
    return type->kind == KIND_FLOAT && op->rounding;
}

static inline bool op_takes(const op_t *op, const type_t *type)
{
    return !op->only_type || op->only_type == type;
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
