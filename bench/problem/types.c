#include "types.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const type_t types[] = {
    {"u8", "uchar", TYPE_U8, KIND_UNSIGNED, .bytes = 1},
    {"u16", "ushort", TYPE_U16, KIND_UNSIGNED, .bytes = 2},
    {"i32", "int", TYPE_I32, KIND_SIGNED, .bytes = 4},
    {"u32", "uint", TYPE_U32, KIND_UNSIGNED, .bytes = 4},
    {"i64", "long", TYPE_I64, KIND_SIGNED, .bytes = 8},
    {"u64", "ulong", TYPE_U64, KIND_UNSIGNED, .bytes = 8},
    {"f32", "float", TYPE_F32, KIND_FLOAT, 4, FLT_MANT_DIG, FLT_MIN, FLT_MAX},
    {"f64", "double", TYPE_F64, KIND_FLOAT, 8, DBL_MANT_DIG, DBL_MIN, DBL_MAX},
};

const type_t *type_of(kind_t kind, unsigned bytes)
{
    for (const type_t *type = types; type < types + TYPE_COUNT; type++)
        if (type->kind == kind && type->bytes == bytes)
            return type;
    return NULL;
}

bits_t lowest_of(const type_t *type)
{
    if (type->kind == KIND_FLOAT)
        return float_to_bits(type, -INFINITY);
    return type->kind == KIND_SIGNED ? sign_bit(type) : 0;
}

bits_t highest_of(const type_t *type)
{
    return lowest_of(type) ^ (type->kind == KIND_FLOAT ? sign_bit(type) : all_bits(type));
}

bits_t integer_to_bits(const type_t *type, int64_t value)
{
    return type->kind == KIND_FLOAT ? float_to_bits(type, (double)value) : (bits_t)value & all_bits(type);
}

bits_t float_to_bits(const type_t *type, double value)
{
    bits_t bits = 0;
    if (type->id == TYPE_F32)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else if (type->id == TYPE_F64)
        memcpy(&bits, &value, sizeof value);
    else
        abort();
    return bits;
}

double float_from_bits(const type_t *type, bits_t bits)
{
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    if (type->id != TYPE_F32 && type->id != TYPE_F64)
        abort();
    return type->id == TYPE_F32 ? narrow : wide;
}

short_text_t format_value(const type_t *type, bits_t bits)
{
    short_text_t text;
    if (type->kind == KIND_FLOAT) {
        double value = float_from_bits(type, bits);
        snprintf(text.chars, sizeof text.chars, "%.*g", (int)ceil(1 + type->digits * log10(2)),
                 isnan(value) ? NAN : value); // a NaN's sign means nothing
    } else if (type->kind == KIND_SIGNED && (bits & sign_bit(type))) {
        snprintf(text.chars, sizeof text.chars, "-%" PRIu64, (0 - bits) & all_bits(type));
    } else {
        snprintf(text.chars, sizeof text.chars, "%" PRIu64, bits);
    }
    return text;
}
