#include "cells.h"

#include "columns.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

typedef struct {
    char chars[64];
} number_text_t;

bool cell_is_empty(const char *cell)
{
    bool may_be_mark = *cell == 'N' || *cell == 'n' || *cell == '#';
    return !*cell || (may_be_mark && has_word("NA N/A n/a #N/A NaN nan NULL null", cell));
}

char *cell_text(char *cell)
{
    return cell + (*cell == '\'' && looks_like_formula(cell));
}

const char *cell_shape(char *cell)
{
    size_t length = strspn(cell, digits);
    bool has_mark = length > 0 && (cell[length] == '.' || cell[length] == ',');
    if (!has_mark)
        return cell;
    char *fraction = cell + length + 1;
    if (strlen(fraction) < 3 && !fraction[strspn(fraction, "0")])
        cell[length] = '\0';
    else if (strlen(fraction) == 3 && strspn(fraction, digits) == 3) // grouped thousands
        memmove(cell + length, fraction, 4);
    return cell;
}

// The length of the mark that groups thousands at `chars`; 0 if there is none.
static size_t grouping_length(const char *chars, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks && *chars != decimal_mark; i++)
        if (strncmp(chars, marks[i], strlen(marks[i])) == 0 && strspn(chars + strlen(marks[i]), digits) == 3)
            return strlen(marks[i]);
    return 0;
}

// Spells the cell as C does, taking `decimal_mark` for the point. False if it is no number that way.
static bool respell(const char *cell, char decimal_mark, number_text_t *number)
{
    if (strlen(cell) >= sizeof number->chars)
        return false;
    char *out = number->chars;
    if (*cell == '-' || *cell == '+')
        *out++ = *cell++;
    size_t leading = strspn(cell, digits);
    bool may_group = leading >= 1 && leading <= 3 && *cell != '0';
    out = mempcpy(out, cell, leading);
    cell += leading;
    for (size_t mark; may_group && (mark = grouping_length(cell, decimal_mark)); cell += mark + 3)
        out = mempcpy(out, cell + mark, 3);
    if (*cell == decimal_mark) {
        *out++ = '.';
        cell++;
    }
    memcpy(out, cell, strlen(cell) + 1);
    return !cell[strspn(cell, "0123456789eE+-")];
}

void learn_decimal_mark(record_t *row, const char *cell)
{
    if (row->decimal_mark)
        return;
    number_text_t number;
    bool with_point = respell(cell, '.', &number), with_comma = respell(cell, ',', &number);
    if (with_point != with_comma)
        row->decimal_mark = with_point ? '.' : ',';
}

static status_t refuse_ambiguous(const char *cell, const char *name, fault_t *fault)
{
    return FAIL(
        fault, STATUS_USAGE,
        "%s is '%.40s', whose mark may be a decimal one or may group thousands; save the file without "
        "grouping, and with one decimal mark throughout",
        name, cell);
}

// For a cell such as 3,808. Returns the decimal mark to read it with, or 0 if nothing settles it.
static char settle_mark(const record_t *row, char mark)
{
    if (row->decimal_mark == mark || (!row->decimal_mark && (mark == '.' || row->separator == ';')))
        return mark;
    // Where commas separate cells too, only a spreadsheet's grouping puts one among decimal points.
    return row->decimal_mark == '.' && row->separator == ',' ? '.' : '\0';
}

static bool parse_finite(const char *chars, double *value)
{
    return parse_real(chars, value) && isfinite(*value);
}

status_t cell_real(const record_t *row, const char *cell, const char *name, double *value, fault_t *fault)
{
    if (row->decimal_mark == '.' && parse_finite(cell, value))
        return STATUS_OK;
    number_text_t point, comma;
    bool with_point = respell(cell, '.', &point), with_comma = respell(cell, ',', &comma);
    if (with_point && with_comma && strpbrk(cell, ".,")) {
        char mark = settle_mark(row, *strpbrk(cell, ".,"));
        if (!mark)
            return refuse_ambiguous(cell, name, fault);
        with_point = mark == '.';
    }
    if ((with_point || with_comma) && parse_finite(with_point ? point.chars : comma.chars, value))
        return STATUS_OK;
    return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not a number", name, cell);
}

// The worth of the last digit that is written, if that is more than 1.
static double doubt_of(const char *number)
{
    const char *exponent = strpbrk(number, "eE"), *point = strchr(number, '.');
    if (!exponent)
        return 0;
    double power = strtod(exponent + 1, NULL) - (point ? (double)(exponent - point - 1) : 0);
    return power > 0 ? pow(10, power) : 0;
}

status_t cell_count(const record_t *row, const char *cell, const char *name, uint64_t *value, double *doubt,
                    fault_t *fault)
{
    *doubt = 0;
    const char *end = cell;
    while (*end >= '0' && *end <= '9')
        end++;
    if (!*end && parse_count(cell, value) && *value != NO_COUNT)
        return STATUS_OK;
    number_text_t point, comma;
    uint64_t other = 0;
    bool with_point = respell(cell, '.', &point) && parse_count(point.chars, value);
    bool with_comma = respell(cell, ',', &comma) && parse_count(comma.chars, &other);
    if (with_point && with_comma && *value != other) { // as 1.000
        if (!row->decimal_mark)
            return refuse_ambiguous(cell, name, fault);
        with_point = row->decimal_mark == '.';
    }
    *value = with_point ? *value : other;
    if ((!with_point && !with_comma) || *value == NO_COUNT)
        return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not a whole number from 0 up", name, cell);
    *doubt = *value ? doubt_of(with_point ? point.chars : comma.chars) : 0;
    return STATUS_OK;
}

status_t refuse_rounded(const char *cell, const char *name, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE,
                "%s is '%.40s', which may have been rounded; save it with all its digits", name, cell);
}

status_t cell_exact_count(const record_t *row, const char *cell, const char *name, uint64_t *value,
                          fault_t *fault)
{
    double doubt = 0;
    TRY(cell_count(row, cell, name, value, &doubt, fault));
    return doubt > 0 ? refuse_rounded(cell, name, fault) : STATUS_OK;
}

// 0 if the name does not tell.
static uint64_t bytes_of_type(const char *name)
{
    uint64_t bits = 0;
    return parse_count(name + strcspn(name, "123456789"), &bits) && bits % 8 == 0 && bits <= 1024 ? bits / 8
                                                                                                  : 0;
}

uint64_t count_bytes(const row_t *row)
{
    uint64_t in = bytes_of_type(row->type), out = *row->out_type ? bytes_of_type(row->out_type) : in,
             bytes = 0;
    if (in == 0 || out == 0)
        return NO_COUNT;
    const char *kind = row_is_baseline(row) ? row->algorithm : row->primitive;
    if (strcmp(kind, "empty") == 0)
        return 0;
    uint64_t each = (*row->gates ? 2 : 1) * in + (has_word("reduce read host-reduce", kind) ? 0 : out);
    return __builtin_mul_overflow(row->n, each, &bytes) ? NO_COUNT : bytes;
}
