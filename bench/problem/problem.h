// What is computed: primitives, element types and operators.
#ifndef SCANBENCH_PROBLEM_H
#define SCANBENCH_PROBLEM_H

#include "base/text.h"
#include <string.h>

typedef enum { REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE, BASELINE } primitive_t;
enum { PRIMITIVE_COUNT = BASELINE }; // those that users choose from
extern const char *const primitive_names[BASELINE + 1];

typedef enum {
    TYPE_U8,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT
} type_id_t;
// The letters are NumPy's.
typedef enum { KIND_UNSIGNED = 'u', KIND_SIGNED = 'i', KIND_FLOAT = 'f' } kind_t;

typedef struct {
    const char *name;
    const char *kernel_name;
    type_id_t id;
    kind_t kind;
    unsigned bytes;
} type_t;
extern const type_t types[TYPE_COUNT];

typedef enum { OP_SUM, OP_MIN, OP_MAX, OP_AFFINE, OP_COUNT } op_id_t;

typedef struct {
    const char *name;
    // Kernel expressions in `a`, the earlier value, and `b`. They hold for vectors too.
    const char *on_integers, *on_floats;
    const type_t *only_type; // NULL: every type
    op_id_t id;
    bool commutative;
} op_t;
extern const op_t ops[OP_COUNT];

// What is computed. Every size follows from this, through operand_of.
typedef struct {
    primitive_t primitive;
    const op_t *op;
    const type_t *in, *out;
    uint64_t n;
} problem_t;

static inline problem_t flat_problem(primitive_t primitive, const type_t *type, const op_t *op, uint64_t n)
{
    return (problem_t){primitive, op, type, type, n};
}

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_COUNT } role_t;

// One of the arrays that a problem reads or writes.
typedef struct {
    const char *name;
    const type_t *type;
    uint64_t count, bytes; // `bytes` stops at UINT64_MAX
    bool is_written;
} operand_t;

operand_t operand_of(const problem_t *problem, role_t role);
// The bytes of every array moved once, which no algorithm can beat. A reduction's one value is not counted.
uint64_t least_traffic(const problem_t *problem);

// The bits of one element of any type, in the low bytes.
typedef uint64_t bits_t;
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied to and from bits_t bytewise");

static inline bits_t element_at(const type_t *type, const void *array, uint64_t index)
{
    bits_t bits = 0;
    memcpy(&bits, (const char *)array + index * type->bytes, type->bytes);
    return bits;
}

static inline void set_element(const type_t *type, void *array, uint64_t index, bits_t bits)
{
    // A constant size in each branch lets the compiler emit one store.
    char *place = (char *)array + index * type->bytes;
    if (type->bytes == 4)
        memcpy(place, &bits, 4);
    else if (type->bytes == 8)
        memcpy(place, &bits, 8);
    else if (type->bytes == 2)
        memcpy(place, &bits, 2);
    else
        memcpy(place, &bits, 1);
}

static inline bits_t all_bits(const type_t *type)
{
    return UINT64_MAX >> (64 - 8 * type->bytes);
}

static inline bits_t sign_bit(const type_t *type)
{
    return UINT64_C(1) << (8 * type->bytes - 1);
}

// The one combination whose result depends on the order of evaluation.
static inline bool is_float_sum(const type_t *type, const op_t *op)
{
    return type->kind == KIND_FLOAT && op->id == OP_SUM;
}

static inline bool op_takes(const op_t *op, const type_t *type)
{
    return !op->only_type || op->only_type == type;
}

// NULL when there is no such type.
const type_t *type_of(kind_t kind, unsigned bytes);
// Signed sums wrap, which C promises only of unsigned types; the bits are the same.
const type_t *arithmetic_type(const type_t *type, const op_t *op);
bits_t identity_of(const type_t *type, const op_t *op);

bits_t float_to_bits(const type_t *type, double value);
double float_from_bits(const type_t *type, bits_t bits);
// With enough digits to read back as the same value.
short_text_t format_value(const type_t *type, bits_t bits);

// Plain sequential loops. Both start from `carry` and return the total.
typedef struct {
    bits_t (*reduce)(const void *in, uint64_t n, bits_t carry);
    bits_t (*scan_inclusive)(const void *in, void *out, uint64_t n, bits_t carry);
} host_loops_t;
const host_loops_t *host_loops(const type_t *type, const op_t *op);

// The host's float sums restart at this interval, and carry the total in a wider type.
enum { HOST_FLOAT_CHAIN = 1024 };

#endif
