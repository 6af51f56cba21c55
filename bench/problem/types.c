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
    {"i8", "char", TYPE_I8, KIND_SIGNED, .bytes = 1},
    {"i16", "short", TYPE_I16, KIND_SIGNED, .bytes = 2},
    {"f16", "ushort", TYPE_F16, KIND_FLOAT, 2, 11, 0x1p-14, 65504},
    {"bf16", "ushort", TYPE_BF16, KIND_FLOAT, 2, 8, FLT_MIN, 0x1.fep127},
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

static bits_t bits_of_double(double value)
{
    bits_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

// C11 has neither kind of half. A normal one is a double with fewer digits and another bias. Ties go to the
// even one.
static bits_t round_to_half(const type_t *type, double value)
{
    unsigned fraction = type->digits - 1, dropped = DBL_MANT_DIG - type->digits;
    bits_t infinity = 0x7fffU >> fraction << fraction, sign = signbit(value) ? sign_bit(type) : 0;
    if (isnan(value))
        return infinity | infinity >> 1;
    if (fabs(value) < type->least_normal)
        return sign | (bits_t)rint(fabs(value) / (type->least_normal / (1U << fraction)));
    bits_t bias = bits_of_double(type->least_normal) - bits_of_double(DBL_MIN);
    bits_t bits = bits_of_double(fabs(value)) - bias;
    bits = (bits + (UINT64_C(1) << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    return sign | (bits < infinity ? bits : infinity);
}

// A bf16 is the top of an f32. An f16 is too, once its fields are in place and its bias is made up for.
static float widen_half(const type_t *type, uint32_t bits)
{
    enum { F16_INFINITY = 0x7c00, F32_INFINITY = 0x7f800000 };
    bool is_f16 = type->id == TYPE_F16;
    uint32_t wide = is_f16 ? (bits & 0x8000) << 16 | (bits & 0x7fff) << 13 : bits << 16;
    wide |= is_f16 && (bits & F16_INFINITY) == F16_INFINITY ? F32_INFINITY : 0;
    float value = 0;
    memcpy(&value, &wide, sizeof value);
    return is_f16 ? value * 0x1p112F : value;
}

bits_t float_to_bits(const type_t *type, double value)
{
    if (type->kind != KIND_FLOAT)
        abort();
    if (type->id != TYPE_F32)
        return is_half(type) ? round_to_half(type, value) : bits_of_double(value);
    bits_t bits = 0;
    memcpy(&bits, &(float){(float)value}, sizeof(float));
    return bits;
}

double float_from_bits(const type_t *type, bits_t bits)
{
    if (type->kind != KIND_FLOAT)
        abort();
    if (is_half(type))
        return widen_half(type, (uint32_t)bits);
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type->id == TYPE_F32 ? narrow : wide;
}

static bits_t extend_sign(const type_t *type, bits_t bits)
{
    return type->kind == KIND_SIGNED ? (bits ^ sign_bit(type)) - sign_bit(type) : bits;
}

long double value_of_bits(const type_t *type, bits_t bits)
{
    if (type->kind == KIND_FLOAT)
        return float_from_bits(type, bits);
    return type->kind == KIND_SIGNED ? (long double)(int64_t)extend_sign(type, bits) : (long double)bits;
}

bits_t cast_bits(const type_t *from, bits_t bits, const type_t *to)
{
    if (from == to)
        return bits;
    if (from->kind == KIND_FLOAT && to->kind != KIND_FLOAT)
        return integer_to_bits(to, (int64_t)float_from_bits(from, bits));
    if (to->kind != KIND_FLOAT)
        return extend_sign(from, bits) & all_bits(to);
    if (from->kind == KIND_FLOAT)
        return float_to_bits(to, float_from_bits(from, bits));
    // An integer must be rounded only once.
    int64_t whole = (int64_t)extend_sign(from, bits);
    if (from->id == TYPE_U64)
        return float_to_bits(to, to->id == TYPE_F32 ? (float)bits : (double)bits);
    return float_to_bits(to, to->id == TYPE_F32 ? (float)whole : (double)whole);
}

// The binary digits of a magnitude.
static unsigned digits_of(const type_t *type)
{
    return type->kind == KIND_FLOAT ? type->digits : 8 * type->bytes - (type->kind == KIND_SIGNED);
}

void cast_array(const type_t *from, const void *elements, uint64_t count, const type_t *to, void *cast)
{
    if (is_half(from) && to->id == TYPE_F32) { // the commonest cast of a check
        for (uint64_t i = 0; i < count; i++) {
            float value = widen_half(from, (uint32_t)element_at(from, elements, i));
            memcpy((char *)cast + i * sizeof value, &value, sizeof value);
        }
        return;
    }
    for (uint64_t i = 0; i < count; i++)
        set_element(to, cast, i, cast_bits(from, element_at(from, elements, i), to));
}

bool type_holds(const type_t *outer, const type_t *inner)
{
    if (inner->kind == KIND_FLOAT)
        return outer->kind == KIND_FLOAT && outer->digits >= inner->digits &&
               outer->largest >= inner->largest;
    return digits_of(outer) >= digits_of(inner) &&
           (outer->kind != KIND_UNSIGNED || inner->kind == KIND_UNSIGNED);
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
