#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *const primitive_names[] = {"reduce", "scan-inclusive", "scan-exclusive", "baseline"};

const type_t types[] = {
    {"u8", "uchar", TYPE_U8, KIND_UNSIGNED, 1}, {"u16", "ushort", TYPE_U16, KIND_UNSIGNED, 2},
    {"i32", "int", TYPE_I32, KIND_SIGNED, 4},   {"u32", "uint", TYPE_U32, KIND_UNSIGNED, 4},
    {"i64", "long", TYPE_I64, KIND_SIGNED, 8},  {"u64", "ulong", TYPE_U64, KIND_UNSIGNED, 8},
    {"f32", "float", TYPE_F32, KIND_FLOAT, 4},  {"f64", "double", TYPE_F64, KIND_FLOAT, 8},
};

const op_t ops[] = {
    {"sum", "(a) + (b)", "(a) + (b)", NULL, OP_SUM, true},
    {"min", "min(a, b)", "fmin(a, b)", NULL, OP_MIN, true},
    {"max", "max(a, b)", "fmax(a, b)", NULL, OP_MAX, true},
    {"affine", "((a) >> 32) * ((b) >> 32) << 32 | (((b) >> 32) * (a) + (b) & 0xffffffffUL)", NULL,
     &types[TYPE_U64], OP_AFFINE, false},
};

operand_t operand_of(const problem_t *problem, role_t role)
{
    const operand_t operands[ROLE_COUNT] = {
        [ROLE_INPUT] = {"input", problem->in, problem->n, .is_written = false},
        [ROLE_OUTPUT] = {"output", problem->out, problem->primitive == REDUCE ? 1 : problem->n,
                         .is_written = true},
    };
    operand_t operand = operands[role];
    if (__builtin_mul_overflow(operand.count, operand.type->bytes, &operand.bytes))
        operand.bytes = UINT64_MAX;
    return operand;
}

uint64_t least_traffic(const problem_t *problem)
{
    uint64_t bytes = 0;
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (!(role == ROLE_OUTPUT && problem->primitive == REDUCE) &&
            __builtin_add_overflow(bytes, operand_of(problem, role).bytes, &bytes))
            return UINT64_MAX;
    return bytes;
}

const type_t *type_of(kind_t kind, unsigned bytes)
{
    for (const type_t *type = types; type < types + TYPE_COUNT; type++)
        if (type->kind == kind && type->bytes == bytes)
            return type;
    return NULL;
}

const type_t *arithmetic_type(const type_t *type, const op_t *op)
{
    return type->kind == KIND_SIGNED && op->id == OP_SUM ? type_of(KIND_UNSIGNED, type->bytes) : type;
}

bits_t identity_of(const type_t *type, const op_t *op)
{
    if (op->id == OP_SUM)
        return 0;
    if (op->id == OP_AFFINE)
        return UINT64_C(1) << 32;
    if (type->kind == KIND_FLOAT)
        return float_to_bits(type, op->id == OP_MIN ? INFINITY : -INFINITY);
    bits_t lowest = type->kind == KIND_SIGNED ? sign_bit(type) : 0;
    return op->id == OP_MAX ? lowest : lowest ^ all_bits(type);
}

bits_t float_to_bits(const type_t *type, double value)
{
    bits_t bits = 0;
    if (type->id == TYPE_F32) {
        float narrow = (float)value;
        memcpy(&bits, &narrow, sizeof narrow);
    } else {
        memcpy(&bits, &value, sizeof value);
    }
    return bits;
}

double float_from_bits(const type_t *type, bits_t bits)
{
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type->id == TYPE_F32 ? narrow : wide;
}

short_text_t format_value(const type_t *type, bits_t bits)
{
    short_text_t text;
    if (type->kind == KIND_FLOAT) {
        double value = float_from_bits(type, bits);
        snprintf(text.chars, sizeof text.chars, "%.*g", type->id == TYPE_F32 ? 9 : 17,
                 isnan(value) ? NAN : value); // a NaN's sign means nothing
    } else if (type->kind == KIND_SIGNED && (bits & sign_bit(type))) {
        snprintf(text.chars, sizeof text.chars, "-%" PRIu64, (0 - bits) & all_bits(type));
    } else {
        snprintf(text.chars, sizeof text.chars, "%" PRIu64, bits);
    }
    return text;
}
