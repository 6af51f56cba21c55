// The arithmetic in a header, as `4 * WG_SIZE`, and the sizes that follow from it.
#include "base/base.h"
#include "problem/tokens.h"
#include "user_kernel.h"

#include <stdlib.h>

typedef struct {
    const token_t *next;
    const case_t *c;
    bool is_valid;
} reader_t;

static bool take(reader_t *reader, const char *words)
{
    bool found = token_is(reader->next, words);
    reader->next += found;
    return found;
}

static uint64_t read_size_of(reader_t *reader)
{
    const token_t *end = closing_bracket(reader->next);
    phrase_t name = {reader->next, end};
    const type_t *type = phrase_has(name, "value_t") ? reader->c->problem.in : spelled_type(name);
    reader->is_valid &= type && token_is(reader->next, "(") && token_is(end, ")");
    reader->next = end + token_is(end, ")");
    return type ? type->bytes : 0;
}

// NOLINTBEGIN(misc-no-recursion): brackets nest, within FORMULA_SIZE.
static uint64_t read_sum(reader_t *reader);

static uint64_t read_operand(reader_t *reader)
{
    uint64_t value = 0;
    if (take(reader, "WG_SIZE"))
        return reader->c->wg.x;
    if (take(reader, "ITEMS"))
        return reader->c->items;
    if (take(reader, "sizeof"))
        return read_size_of(reader);
    if (take(reader, "(")) {
        value = read_sum(reader);
        reader->is_valid &= take(reader, ")");
        return value;
    }
    char digits[FORMULA_SIZE];
    copy_token(digits, sizeof digits, reader->next);
    reader->is_valid &= parse_count(digits, &value);
    reader->next += reader->next->kind != TOKEN_END;
    return value;
}

static uint64_t read_power(reader_t *reader)
{
    uint64_t base = read_operand(reader), exponent = take(reader, "^") ? read_operand(reader) : 1, value = 1;
    reader->is_valid &= exponent < 64;
    while (reader->is_valid && exponent-- > 0)
        reader->is_valid = !__builtin_mul_overflow(value, base, &value);
    return value;
}

static uint64_t read_product(reader_t *reader)
{
    uint64_t value = read_power(reader);
    while (take(reader, "* /")) {
        bool divides = token_is(reader->next - 1, "/");
        uint64_t operand = read_power(reader);
        reader->is_valid &= divides ? operand > 0 : !__builtin_mul_overflow(value, operand, &value);
        value /= divides ? max_u64(1, operand) : 1;
    }
    return value;
}

static uint64_t read_sum(reader_t *reader)
{
    uint64_t value = read_product(reader);
    while (take(reader, "+ -")) {
        bool adds = token_is(reader->next - 1, "+");
        uint64_t operand = read_product(reader);
        reader->is_valid &= adds ? !__builtin_add_overflow(value, operand, &value)
                                 : !__builtin_sub_overflow(value, operand, &value);
    }
    return value;
}
// NOLINTEND(misc-no-recursion)

bool evaluate_formula(const char *formula, const case_t *c, uint64_t *value)
{
    token_t *tokens = tokenize(formula);
    reader_t reader = {tokens, c, true};
    uint64_t result = read_sum(&reader);
    bool is_valid = reader.is_valid && reader.next->kind == TOKEN_END;
    free(tokens);
    *value = is_valid ? result : *value;
    return is_valid;
}

sizes_t sizes_for(const case_t *c)
{
    const user_kernel_t *kernel = c->algorithm->user;
    sizes_t sizes = {1, 0, INT64_MAX};
    if (!kernel)
        return sizes;
    evaluate_formula(kernel->header.size_multiple, c, &sizes.multiple);
    evaluate_formula(kernel->header.size_min, c, &sizes.least);
    evaluate_formula(kernel->header.size_max, c, &sizes.most);
    sizes.multiple = min_u64(INT64_MAX, max_u64(1, sizes.multiple));
    sizes.least = round_up(min_u64(sizes.least, INT64_MAX), sizes.multiple);
    sizes.most = min_u64(sizes.most, kernel->largest_n) / sizes.multiple * sizes.multiple;
    return sizes;
}

uint64_t size_at_most(sizes_t sizes, uint64_t n)
{
    return max_u64(sizes.least, min_u64(sizes.most, n / sizes.multiple * sizes.multiple));
}

uint64_t size_at_least(sizes_t sizes, uint64_t n)
{
    return size_at_most(sizes, round_up(min_u64(n, sizes.most), sizes.multiple));
}
