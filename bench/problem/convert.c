// Fits a user's value into an element type, or says why it does not fit.
#include "data_files.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static status_t out_of_range(const type_t *type, fault_t *fault)
{
    if (type->kind == KIND_FLOAT)
        return FAIL(fault, STATUS_USAGE, "does not fit %s: it would become 0 or infinite", type->name);
    return FAIL(fault, STATUS_USAGE, "does not fit %s, which holds %s to %s", type->name,
                format_value(type, lowest_of(type)).chars, format_value(type, highest_of(type)).chars);
}

static status_t not_whole(const type_t *type, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "does not fit %s: it is not a whole number", type->name);
}

static status_t round_to_float(const type_t *type, double value, bits_t *bits, fault_t *fault)
{
    *bits = float_to_bits(type, value);
    double stored = float_from_bits(type, *bits);
    bool lost = (isinf(stored) && !isinf(value)) || (stored == 0 && value != 0);
    return lost ? out_of_range(type, fault) : STATUS_OK;
}

status_t convert_whole(const type_t *type, bool negative, uint64_t magnitude, bits_t *bits, fault_t *fault)
{
    if (type->kind == KIND_FLOAT) {
        double rounded = type->id == TYPE_F32 ? (float)magnitude : (double)magnitude;
        return round_to_float(type, negative ? -rounded : rounded, bits, fault);
    }
    uint64_t limit = negative ? 0 : all_bits(type);
    if (type->kind == KIND_SIGNED)
        limit = sign_bit(type) - !negative;
    if (magnitude > limit)
        return out_of_range(type, fault);
    *bits = (negative ? 0 - magnitude : magnitude) & all_bits(type);
    return STATUS_OK;
}

status_t convert_real(const type_t *type, double value, bits_t *bits, fault_t *fault)
{
    if (type->kind == KIND_FLOAT)
        return round_to_float(type, value, bits, fault);
    if (!isfinite(value) || value != trunc(value))
        return not_whole(type, fault);
    if (fabs(value) >= 0x1p64)
        return out_of_range(type, fault);
    return convert_whole(type, value < 0, (uint64_t)fabs(value), bits, fault);
}

status_t convert_text(const type_t *type, const char *text, bits_t *bits, fault_t *fault)
{
    if (type->kind != KIND_FLOAT) {
        bool negative = false;
        uint64_t magnitude = 0;
        whole_result_t result = parse_whole(text, &negative, &magnitude);
        if (result == WHOLE_OK)
            return convert_whole(type, negative, magnitude, bits, fault);
        if (result == WHOLE_TOO_LARGE)
            return out_of_range(type, fault);
    }
    char *end = NULL;
    errno = 0;
    // Going through double would round an f32 twice.
    double value = type->id == TYPE_F32 ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end)
        return FAIL(fault, STATUS_USAGE, "is not a number%s",
                    strpbrk(text, ",; \t") ? " (write one a line, with a decimal point and no separators)"
                                           : "");
    if (type->kind != KIND_FLOAT)
        return not_whole(type, fault);
    if (errno == ERANGE && (isinf(value) || value == 0))
        return out_of_range(type, fault);
    return round_to_float(type, value, bits, fault);
}
