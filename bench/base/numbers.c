// Numbers to and from text. The program never leaves the C locale.
#include "base.h"
#include "text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char decimal_digits[] = "0123456789";

short_text_t format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    short_text_t text;
    snprintf(text.chars, sizeof text.chars, "%.4g %s", bytes, units[unit]);
    return text;
}

short_text_t format_size(uint64_t n)
{
    short_text_t text;
    snprintf(text.chars, sizeof text.chars, "%" PRIu64, n);
    for (unsigned power = 8; power < 64; power++) {
        uint64_t round = UINT64_C(1) << power, distance = n > round ? n - round : round - n;
        if (distance <= (power < 20 ? 1 : 99))
            snprintf(text.chars, sizeof text.chars, distance ? "2^%u%c%" PRIu64 : "2^%u", power,
                     n > round ? '+' : '-', distance);
    }
    return text;
}

static whole_result_t parse_hexadecimal(const char *digits, uint64_t *magnitude)
{
    if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return WHOLE_NOT_A_NUMBER;
    errno = 0;
    *magnitude = strtoull(digits, NULL, 16);
    return errno ? WHOLE_TOO_LARGE : WHOLE_OK;
}

// Accepts "" as 0, or a whole "e-12".
static bool parse_exponent(const char *chars, long *exponent)
{
    *exponent = 0;
    if (!*chars)
        return true;
    if (*chars != 'e' && *chars != 'E')
        return false;
    const char *digits = chars + 1 + (chars[1] == '+' || chars[1] == '-');
    if (!*digits || digits[strspn(digits, decimal_digits)])
        return false;
    const double limit = 1e6; // beyond any line's length
    *exponent = (long)fmax(-limit, fmin(limit, strtod(chars + 1, NULL)));
    return true;
}

static bool push_digit(uint64_t *magnitude, unsigned digit)
{
    return !__builtin_mul_overflow(*magnitude, 10, magnitude) &&
           !__builtin_add_overflow(*magnitude, digit, magnitude);
}

whole_result_t parse_whole(const char *chars, bool *negative, uint64_t *magnitude)
{
    *negative = *chars == '-';
    *magnitude = 0;
    chars += *chars == '-' || *chars == '+';
    if (chars[0] == '0' && (chars[1] == 'x' || chars[1] == 'X'))
        return parse_hexadecimal(chars + 2, magnitude);

    size_t whole_digits = strspn(chars, decimal_digits);
    const char *fraction = chars + whole_digits + (chars[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, decimal_digits);
    const char *end = fraction + fraction_digits;
    long exponent = 0;
    if (whole_digits + fraction_digits == 0 || !parse_exponent(end, &exponent))
        return WHOLE_NOT_A_NUMBER;

    long before_point = (long)whole_digits + exponent;
    for (; chars < end; chars++) {
        if (*chars == '.')
            continue;
        if (before_point <= 0 && *chars != '0')
            return WHOLE_HAS_FRACTION;
        if (before_point-- > 0 && !push_digit(magnitude, (unsigned)(*chars - '0')))
            return WHOLE_TOO_LARGE;
    }
    for (; before_point > 0 && *magnitude; before_point--)
        if (!push_digit(magnitude, 0))
            return WHOLE_TOO_LARGE;
    return WHOLE_OK;
}

bool parse_count(const char *chars, uint64_t *count)
{
    // Nearly every count is a few plain digits, and a large result file has millions.
    enum { DIGITS_THAT_FIT = 19 };
    size_t length = 0;
    for (*count = 0; length < DIGITS_THAT_FIT && chars[length] >= '0' && chars[length] <= '9'; length++)
        *count = *count * 10 + (uint64_t)(chars[length] - '0');
    if (length > 0 && !chars[length])
        return true;
    bool negative = false;
    return parse_whole(chars, &negative, count) == WHOLE_OK && !negative;
}

// Up to 15 digits and their power of ten are both exact, so one division rounds as strtod does (Clinger,
// 1990).
static bool parse_short_decimal(const char *chars, double *value)
{
    enum { EXACT_DIGITS = 15 };
    uint64_t digits = 0, scale = 0;
    unsigned count = 0;
    for (; *chars; chars++) {
        if (*chars == '.' && scale == 0) {
            scale = 1;
            continue;
        }
        if (*chars < '0' || *chars > '9' || ++count > EXACT_DIGITS)
            return false;
        digits = digits * 10 + (uint64_t)(*chars - '0');
        scale *= 10;
    }
    *value = (double)digits / (double)max_u64(scale, 1);
    return count > 0;
}

bool parse_real(const char *chars, double *value)
{
    if (parse_short_decimal(chars, value))
        return true;
    char *end = NULL;
    *value = strtod(chars, &end);
    return end != chars && !*end;
}

// "1000", "1e6" or "2^20".
static bool parse_term(char *text, uint64_t *value)
{
    char *exponent_text = text;
    strsep(&exponent_text, "^");
    uint64_t base = 0, exponent = 1;
    if (!parse_count(text, &base) || (exponent_text && !parse_count(exponent_text, &exponent)) ||
        exponent > 64)
        return false;
    for (*value = 1; exponent > 0; exponent--)
        if (__builtin_mul_overflow(*value, base, value))
            return false;
    return true;
}

bool parse_size(const char *text, uint64_t *sum)
{
    *sum = 0;
    for (char sign = '+';; sign = *text++) {
        size_t length = strcspn(text, "+-");
        if (length > 0 && text[length] == '+' && strchr("eE", text[length - 1])) // as in "1e+06"
            length += 1 + strcspn(text + length + 1, "+-");
        char term[100];
        if (length >= sizeof term)
            return false;
        uint64_t value = 0;
        copy_text(term, length + 1, text);
        if (!parse_term(term, &value))
            return false;
        if (sign == '+' ? __builtin_add_overflow(*sum, value, sum) : __builtin_sub_overflow(*sum, value, sum))
            return false;
        text += length;
        if (!*text)
            return *sum <= UINT64_C(1) << 63;
    }
}
