// Element types, and single elements as bits.
#ifndef SCANBENCH_TYPES_H
#define SCANBENCH_TYPES_H

#include "base/text.h"
#include <string.h>

// New ones go at the end: scanbench.h promises these numbers.
typedef enum {
    TYPE_U8,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_I8,
    TYPE_I16,
    TYPE_F16,
    TYPE_BF16,
    TYPE_COUNT
} type_id_t;
// The types that users' kernels and the reference libraries take.
enum { BASIC_TYPE_COUNT = TYPE_F64 + 1 };

// The letters are NumPy's.
typedef enum { KIND_UNSIGNED = 'u', KIND_SIGNED = 'i', KIND_FLOAT = 'f' } kind_t;

typedef struct {
    const char *name;
    const char *kernel_name;
    type_id_t id;
    kind_t kind;
    unsigned bytes;
    // Of a float type only.
    unsigned digits; // binary, with the leading one
    double least_normal, largest;
} type_t;
extern const type_t types[TYPE_COUNT];

// The bits of one element of any type, in the low bytes.
typedef uint64_t bits_t;
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied to and from bits_t bytewise");

// A constant size in each branch lets the compiler emit one load or store.
static inline bits_t element_at(const type_t *type, const void *array, uint64_t index)
{
    bits_t bits = 0;
    const char *place = (const char *)array + index * type->bytes;
    if (type->bytes == 4)
        memcpy(&bits, place, 4);
    else if (type->bytes == 8)
        memcpy(&bits, place, 8);
    else if (type->bytes == 2)
        memcpy(&bits, place, 2);
    else
        memcpy(&bits, place, 1);
    return bits;
}

static inline void set_element(const type_t *type, void *array, uint64_t index, bits_t bits)
{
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

// A half is only stored. Arithmetic on it is done in f32.
static inline bool is_half(const type_t *type)
{
    return type->kind == KIND_FLOAT && type->bytes == 2;
}

// The type in which a built-in operator combines, on the way from `in` to `out`.
static inline const type_t *total_type(const type_t *in, const type_t *out)
{
    if (out->kind != KIND_FLOAT)
        return out;
    return &types[in->id == TYPE_F64 || out->id == TYPE_F64 ? TYPE_F64 : TYPE_F32];
}

// NULL when there is no such type.
const type_t *type_of(kind_t kind, unsigned bytes);
// The ends of the type's range, which for a float are the infinities.
bits_t lowest_of(const type_t *type);
bits_t highest_of(const type_t *type);

// A negative value wraps in an unsigned type.
bits_t integer_to_bits(const type_t *type, int64_t value);
bits_t float_to_bits(const type_t *type, double value);
double float_from_bits(const type_t *type, bits_t bits);
// Exact for every type.
long double value_of_bits(const type_t *type, bits_t bits);
// As a cast in C: integers wrap, and floats round to the nearest.
bits_t cast_bits(const type_t *from, bits_t bits, const type_t *to);
void cast_array(const type_t *from, const void *elements, uint64_t count, const type_t *to, void *cast);
// Whether every value of `inner` is one of `outer`.
bool type_holds(const type_t *outer, const type_t *inner);
// With enough digits to read back as the same value.
short_text_t format_value(const type_t *type, bits_t bits);

#endif
