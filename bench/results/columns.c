#include "columns.h"

#include "base/base.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KIND_OF(field) \
    _Generic(((row_t *)0)->field, uint64_t : CELL_COUNT, double : CELL_REAL, default : CELL_TEXT)
#define COLUMN(field) .name = #field, .offset = offsetof(row_t, field), .kind = KIND_OF(field)

// New columns go at the end, and are not required. One that tells cases apart needs a role and a phrase.
const column_t columns[] = {
    {COLUMN(schema), .required = true},
    {COLUMN(device), .role = BY_MODEL, .required = true},
    {COLUMN(device_id), .role = BY_CARD},
    {COLUMN(backend), .role = BY_BACKEND, .required = true},
    {COLUMN(primitive), .role = BY_PRIMITIVE, .required = true},
    {COLUMN(algorithm), .role = BY_ALGORITHM, .required = true},
    {COLUMN(type), .role = BY_TYPE, .required = true},
    {COLUMN(op), .role = BY_OPERATION, .required = true},
    {COLUMN(n), .role = BY_SIZE, .required = true},
    {COLUMN(wg), .role = BY_WORK_GROUP},
    {COLUMN(items), .role = BY_WORK_GROUP},
    {COLUMN(params), .role = BY_PARAMS},
    {COLUMN(in_place), .role = BY_OPERATION, .usual = "false", .phrase = "in place"},
    {COLUMN(offset), .role = BY_PLACEMENT, .usual = "0", .phrase = "offset"},
    {COLUMN(input), .role = BY_PLACEMENT, .usual = "random", .phrase = "input"},
    {COLUMN(cache), .role = BY_PLACEMENT},
    {COLUMN(status), .role = BY_STATUS, .required = true},
    {COLUMN(reason), .role = BY_REASON},
    {COLUMN(max_error)},
    {COLUMN(repeatable)},
    {COLUMN(samples), .role = BY_TIME},
    {COLUMN(median_us), .role = BY_TIME, .required = true},
    {COLUMN(min_us)},
    {COLUMN(ci_low_us), .role = BY_TIME},
    {COLUMN(ci_high_us), .role = BY_TIME},
    {COLUMN(launches)},
    {COLUMN(bytes), .required = true},
    {COLUMN(gb_per_s)},
    {COLUMN(pct_of_ceiling)},
    {COLUMN(reference)},
    {COLUMN(speedup_vs_reference)},
    {COLUMN(host), .role = BY_HOST},
    {COLUMN(driver)},
    {COLUMN(compiler)},
    {COLUMN(cub_version)},
    {COLUMN(scanbench_version)},
    {COLUMN(seed)},
    {COLUMN(utc_time)},
    {COLUMN(throttling)},
    {COLUMN(timer)},
    {COLUMN(shard), .role = BY_SHARD},
    {COLUMN(shards), .role = BY_SHARD_COUNT},
    {COLUMN(shard_cases), .role = BY_SHARD},
    {COLUMN(source_digest)},
    {COLUMN(warning)},
    {COLUMN(shape), .role = BY_LAYOUT, .phrase = "shape"},
    {COLUMN(axis), .role = BY_LAYOUT, .phrase = "axis"},
    {COLUMN(segments), .role = BY_LAYOUT, .phrase = "segments"},
    {COLUMN(reverse), .role = BY_OPERATION, .usual = "false", .phrase = "reversed"},
    {COLUMN(segment_count)},
    {COLUMN(out_type), .role = BY_TYPE, .phrase = "to"},
    {COLUMN(gates), .role = BY_PLACEMENT, .phrase = "gates"},
    {COLUMN(input_digest)},
    {COLUMN(out_offset), .role = BY_OPERATION, .usual = "0", .phrase = "output offset"},
    {COLUMN(monotone)},
    {COLUMN(host_us)},
    {COLUMN(name)},
    {COLUMN(keys), .role = BY_LAYOUT, .phrase = "keys"},
    {COLUMN(index_type), .role = BY_LAYOUT, .usual = "i64", .phrase = "index type"},
    {COLUMN(inner), .role = BY_LAYOUT, .phrase = "inner"},
    {COLUMN(pitch), .role = BY_LAYOUT, .phrase = "pitch"},
};

const size_t column_count = COUNT_OF(columns);
static_assert(COUNT_OF(columns) <= MAX_COLUMNS, "MAX_COLUMNS is too small");

const column_t *find_column(const char *name)
{
    for (const column_t *column = columns; column < columns + column_count; column++)
        if (strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

row_t empty_row(void)
{
    row_t row = {.path = ""};
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->kind == CELL_TEXT)
            CELL(const char *, &row, column) = "";
        else if (column->kind == CELL_COUNT)
            CELL(uint64_t, &row, column) = NO_COUNT;
        else
            CELL(double, &row, column) = NAN;
    }
    return row;
}

void append_cell(text_t *text, const row_t *row, const column_t *column)
{
    if (column->kind == CELL_TEXT)
        text_add(text, CELL(const char *, row, column));
    else if (column->kind == CELL_COUNT && CELL(uint64_t, row, column) != NO_COUNT)
        text_printf(text, "%" PRIu64, CELL(uint64_t, row, column));
    else if (column->kind == CELL_REAL && isfinite(CELL(double, row, column)))
        text_printf(text, "%.7g", CELL(double, row, column));
}

bool same_cell(const row_t *a, const row_t *b, const column_t *column)
{
    if (column->kind == CELL_COUNT)
        return CELL(uint64_t, a, column) == CELL(uint64_t, b, column);
    if (column->kind == CELL_REAL)
        return CELL(double, a, column) == CELL(double, b, column) ||
               (isnan(CELL(double, a, column)) && isnan(CELL(double, b, column)));
    const char *x = CELL(const char *, a, column), *y = CELL(const char *, b, column);
    return x == y || strcmp(x, y) == 0;
}

bool looks_like_formula(const char *text)
{
    while (*text == '\'' || *text == ' ')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}
