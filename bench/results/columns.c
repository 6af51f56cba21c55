#include "columns.h"

#include "base/base.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KIND_OF(field) \
    _Generic(((row_t *)0)->field, uint64_t : CELL_COUNT, double : CELL_REAL, default : CELL_TEXT)
#define DESCRIBE(field) #field, sizeof #field - 1, offsetof(row_t, field), KIND_OF(field)
#define REQUIRED(field)       \
    {                         \
        DESCRIBE(field), true \
    }
#define OPTIONAL(field)        \
    {                          \
        DESCRIBE(field), false \
    }

// New columns go at the end, and are optional.
const column_t columns[] = {
    REQUIRED(schema),
    REQUIRED(device),
    OPTIONAL(device_id),
    REQUIRED(backend),
    REQUIRED(primitive),
    REQUIRED(algorithm),
    REQUIRED(type),
    REQUIRED(op),
    REQUIRED(n),
    OPTIONAL(wg),
    OPTIONAL(items),
    OPTIONAL(params),
    OPTIONAL(in_place),
    OPTIONAL(offset),
    OPTIONAL(input),
    OPTIONAL(cache),
    REQUIRED(status),
    OPTIONAL(reason),
    OPTIONAL(max_error),
    OPTIONAL(repeatable),
    OPTIONAL(samples),
    REQUIRED(median_us),
    OPTIONAL(min_us),
    OPTIONAL(ci_low_us),
    OPTIONAL(ci_high_us),
    OPTIONAL(launches),
    REQUIRED(bytes),
    OPTIONAL(gb_per_s),
    OPTIONAL(pct_of_ceiling),
    OPTIONAL(reference),
    OPTIONAL(speedup_vs_reference),
    OPTIONAL(host),
    OPTIONAL(driver),
    OPTIONAL(compiler),
    OPTIONAL(cub_version),
    OPTIONAL(scanbench_version),
    OPTIONAL(seed),
    OPTIONAL(utc_time),
    OPTIONAL(throttling),
    OPTIONAL(timer),
    OPTIONAL(shard),
    OPTIONAL(shards),
    OPTIONAL(shard_cases),
    OPTIONAL(source_digest),
    OPTIONAL(warning),
};

const size_t column_count = COUNT_OF(columns);
static_assert(COUNT_OF(columns) <= MAX_COLUMNS, "a selection must hold every column");

const column_t *find_column(const char *name, size_t length)
{
    for (const column_t *column = columns; column < columns + column_count; column++)
        if (column->name_length == length && *column->name == *name &&
            memcmp(column->name, name, length) == 0)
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

selection_t select_columns(const char *names)
{
    selection_t selection = {.count = 0};
    while (*names) {
        size_t length = strcspn(names, " ");
        const column_t *column = find_column(names, length);
        assert(column && selection.count < MAX_COLUMNS);
        selection.columns[selection.count++] = column;
        names += length + (names[length] == ' ');
    }
    return selection;
}

void row_key(const row_t *row, const char *names, text_t *key)
{
    selection_t selection = select_columns(names);
    for (size_t i = 0; i < selection.count; i++) {
        append_cell(key, row, selection.columns[i]);
        text_append(key, "\n", 1); // no cell in a table holds one
    }
}

uint64_t hash_cells(const row_t *row, selection_t *selection)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const column_t *column = selection->columns[i];
        assert(column->kind != CELL_REAL);
        if (column->kind == CELL_COUNT) {
            hash += random_at(CELL(uint64_t, row, column), i);
            continue;
        }
        const char *text = CELL(const char *, row, column);
        if (text != selection->last_texts[i])
            selection->last_hashes[i] = hash_bytes(text, strlen(text), i);
        selection->last_texts[i] = text;
        hash += selection->last_hashes[i];
    }
    return hash;
}

static bool same_cell(const row_t *a, const row_t *b, const column_t *column)
{
    if (column->kind == CELL_COUNT)
        return CELL(uint64_t, a, column) == CELL(uint64_t, b, column);
    if (column->kind == CELL_REAL)
        return CELL(double, a, column) == CELL(double, b, column) ||
               (isnan(CELL(double, a, column)) && isnan(CELL(double, b, column)));
    const char *x = CELL(const char *, a, column), *y = CELL(const char *, b, column);
    return x == y || strcmp(x, y) == 0;
}

bool same_cells(const row_t *a, const row_t *b, const selection_t *selection)
{
    for (size_t i = 0; i < selection->count; i++)
        if (!same_cell(a, b, selection->columns[i]))
            return false;
    return true;
}

bool looks_like_formula(const char *text)
{
    while (*text == '\'' || *text == ' ')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}
