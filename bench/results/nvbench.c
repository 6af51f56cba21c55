// Imports nvbench's results. Its users name the benchmarks and the axes, so most of a case is inferred.
#include "cells.h"
#include "formats.h"

#include "base/base.h"
#include "problem/dataset.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

// As axis_name() spells them.
static const char size_axes[] =
    "elements numelements nelements elementcount numelems arraysize size inputsize "
    "problemsize n numitems numinputs numvalues length count";
static const char type_axes[] = "t type valuet valuetype inputt inputtype datat datatype elementtype dtype";
static const char op_axes[] = "op opt operator operation";
static const char own_columns[] = "benchmark device devicename skipped samples noise bwutil";

#define TYPES "u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 f16 bf16 f32 f64"
#define PRIMITIVES "reduce scan-inclusive scan-exclusive"

// A type as we name them, whether or not we run it; empty when the text names none.
static name_t type_named(const char *text)
{
    static const char *const aliases[][2] = {
        {"int", "i32"},   {"unsigned_int", "u32"}, {"unsigned", "u32"},
        {"float", "f32"}, {"double", "f64"},       {"half", "f16"},
        {"bf16", "bf16"}, {"bfloat16", "bf16"},    {"nv_bfloat16", "bf16"}};
    name_t name = plain_name(text), none = {""};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name.chars, aliases[i][0]) == 0)
            return plain_name(aliases[i][1]);
    return *name.chars && strchr("uifc", *name.chars) && has_word("8 16 32 64 128", name.chars + 1) ? name
                                                                                                    : none;
}

status_t assume(assumptions_t *assumed, const char *word, fault_t *fault)
{
    const struct {
        const char *key, **value, *choices;
    } keys[] = {
        {"primitive=", &assumed->primitive, PRIMITIVES},
        {"type=", &assumed->type, TYPES},
        {"out-type=", &assumed->out_type, TYPES},
        {"op=", &assumed->op, "sum min max affine product argmin argmax logaddexp recurrence"},
        {"cache=", &assumed->cache, "cold dirty hot"},
        {"algorithm=", &assumed->algorithm, NULL},
        {"input=", &assumed->input, NULL},
        {"size=", &assumed->size, NULL},
        {"n=", &assumed->n, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        size_t length = strlen(keys[i].key);
        if (strncmp(word, keys[i].key, length) != 0 || !word[length])
            continue;
        *keys[i].value = word + length;
        uint64_t n = 0;
        if (keys[i].value == &assumed->n && !parse_size(assumed->n, &n))
            return FAIL(fault, STATUS_USAGE, "n is '%.40s', not a size", assumed->n);
        return keys[i].choices
                   ? check_word(plain_name(keys[i].key).chars, word + length, keys[i].choices, fault)
                   : STATUS_OK;
    }
    return FAIL(fault, STATUS_USAGE,
                "'%.100s' is not key=value with a key of primitive, type, out-type, op, algorithm, cache, "
                "input, size or n",
                word);
}

// Only the letters and digits, less the tag in "Elements{io}".
static name_t axis_name(const char *cell)
{
    name_t name = {""};
    for (size_t length = 0; *cell && *cell != '{' && length + 1 < sizeof name.chars; cell++)
        if (isalnum((unsigned char)*cell))
            name.chars[length++] = (char)tolower((unsigned char)*cell);
    return name;
}

static nvbench_role_t role_of(const char *cell, const char *size_axis)
{
    name_t name = axis_name(cell), plain = plain_name(cell);
    if (ends_with_any_case(plain.chars, "_pow2"))
        return ROLE_POWER;
    if (size_axis && strcmp(name.chars, axis_name(size_axis).chars) == 0)
        return ROLE_SIZE;
    bool has_unit = ends_with_any_case(plain.chars, "_sec") || ends_with_any_case(cell, "(bytes)") ||
                    ends_with_any_case(cell, "(%)") || ends_with_any_case(cell, "(hz)");
    if (!*name.chars || has_unit || has_word(own_columns, name.chars))
        return ROLE_NONE;
    if (!size_axis && has_word(size_axes, name.chars))
        return ROLE_SIZE;
    return has_word(type_axes, name.chars) ? ROLE_TYPE : has_word(op_axes, name.chars) ? ROLE_OP : ROLE_AXIS;
}

// Samples and Noise each come twice, and only their places tell which are the GPU time's. Where the columns
// have been moved, neither is taken.
static void find_repeated_columns(nvbench_format_t *format, const record_t *header)
{
    static const char *const run[] = {"samples", "cpu_time_sec", "noise", "gpu_time_sec",
                                      "noise noise_1"}; // as pandas renames the second
    enum { TIME_IN_RUN = 3 };
    format->samples = format->noise = NOT_FOUND;
    if (format->time == NOT_FOUND || format->time < TIME_IN_RUN || format->time + 1 == header->count)
        return;
    for (size_t i = 0; i < COUNT_OF(run); i++)
        if (!has_word(run[i], plain_name(header->cells[format->time - TIME_IN_RUN + i]).chars))
            return;
    format->samples = format->time - TIME_IN_RUN;
    format->noise = format->time + 1;
}

static status_t take_header(void *state, record_t *header, fault_t *fault)
{
    nvbench_format_t *format = state;
    TRY(find_in_header(header, "benchmark", true, &format->benchmark, fault));
    TRY(find_in_header(header, "device_name", true, &format->device_name, fault));
    TRY(find_in_header(header, "device", false, &format->device, fault));
    TRY(find_in_header(header, "skipped", false, &format->skipped, fault));
    TRY(find_in_header(header, "gpu_time_sec", false, &format->time, fault));
    find_repeated_columns(format, header);
    for (size_t i = 0; i < header->count; i++) {
        bool renamed = has_word("noise_1 samples_1", plain_name(header->cells[i]).chars);
        format->roles[i] = renamed ? ROLE_NONE : role_of(header->cells[i], format->assumed->size);
        format->names[i] = plain_name(header->cells[i]);
    }
    return STATUS_OK;
}

// In lower case, with spaces between: "cub::DeviceScan" gives "cub device scan".
static const char *split_words(const char *name)
{
    text_t words = {0};
    for (const unsigned char *next = (const unsigned char *)name; *next; next++)
        text_printf(&words, "%c%s", isalnum(*next) ? tolower(*next) : ' ',
                    islower(*next) && isupper(next[1]) ? " " : "");
    return intern_text(&words);
}

static bool has_any(const char *words, const char *const *wanted)
{
    for (; *wanted; wanted++)
        if (has_word(words, *wanted))
            return true;
    return false;
}
#define HAS_ANY(words, ...) has_any(words, (const char *const[]){__VA_ARGS__, NULL})

// NULL unless the name is clear. A bare "scan" is not, nor is a relative of ours that moves other bytes.
static const char *primitive_named(const char *words)
{
    bool inclusive = has_word(words, "inclusive"), exclusive = has_word(words, "exclusive");
    if (HAS_ANY(words, "segmented", "key", "arg", "argmin", "argmax") || (inclusive && exclusive))
        return NULL;
    if (inclusive || exclusive)
        return inclusive ? "scan-inclusive" : "scan-exclusive";
    return HAS_ANY(words, "reduce", "reduction") && !has_word(words, "scan") ? "reduce" : NULL;
}

static const char *op_named(const char *words)
{
    if (has_word(words, "argmin") || (has_word(words, "arg") && has_word(words, "min")))
        return "argmin";
    if (has_word(words, "argmax") || (has_word(words, "arg") && has_word(words, "max")))
        return "argmax";
    if (HAS_ANY(words, "product", "multiplies"))
        return "product";
    if (HAS_ANY(words, "min", "minimum"))
        return "min";
    return HAS_ANY(words, "max", "maximum") ? "max" : HAS_ANY(words, "sum", "plus") ? "sum" : NULL;
}

// What the file says holds, and --as supplies the rest.
static const char *settle(nvbench_format_t *format, const record_t *record, const char *key,
                          const char *found, const char *assumed)
{
    if (found && assumed && strcmp(found, assumed) != 0 && !*format->note.message)
        fault_describe(&format->note, "%s:%" PRIu64 ": the file says %s=%s, so --as %s=%s is not used there",
                       record->path, record->line, key, found, key, assumed);
    return found ? found : assumed;
}

static const char *cell_at(const record_t *record, size_t place)
{
    return place == NOT_FOUND || cell_is_empty(record->cells[place]) ? "" : record->cells[place];
}

static bool has_power(const nvbench_format_t *format, const record_t *record, uint64_t n)
{
    uint64_t power = 0;
    for (size_t i = 0; i < record->count; i++)
        if (format->roles[i] == ROLE_POWER && parse_size(record->cells[i], &power) && power == n)
            return true;
    return false;
}

static status_t find_size(const nvbench_format_t *format, const record_t *record, uint64_t *n, fault_t *fault)
{
    const char *axis = NULL;
    for (size_t i = 0; i < record->count; i++) {
        if (format->roles[i] != ROLE_SIZE || !*cell_at(record, i))
            continue;
        uint64_t value = 0;
        double doubt = 0;
        TRY(cell_count(record, record->cells[i], format->names[i].chars, &value, &doubt, fault));
        if (doubt > 0 && !has_power(format, record, value))
            return refuse_rounded(record->cells[i], format->names[i].chars, fault);
        if (axis && value != *n)
            return FAIL(fault, STATUS_USAGE, "either %s or %s could count the elements; give --as size=NAME",
                        axis, format->names[i].chars);
        axis = format->names[i].chars;
        *n = value;
    }
    if (axis || (format->assumed->n && parse_size(format->assumed->n, n)))
        return STATUS_OK;
    return FAIL(fault, STATUS_USAGE,
                "no axis is known to count the elements; name it with --as size=NAME, or give --as n=SIZE");
}

typedef struct {
    row_t row;
    name_t type, device_id;
    text_t params, reason;
} imported_t;

// Sorts the axes into the type, the operator and the rest. Returns the operator, or NULL.
static const char *take_axes(const nvbench_format_t *format, const record_t *record, imported_t *imported)
{
    const char *op = NULL;
    text_printf(&imported->params, "benchmark=%s", plain_name(record->cells[format->benchmark]).chars);
    for (size_t i = 0; i < record->count; i++) {
        const char *cell = cell_at(record, i);
        nvbench_role_t role = *cell ? format->roles[i] : ROLE_NONE;
        if (role == ROLE_TYPE && !*imported->type.chars && *type_named(cell).chars) {
            imported->type = type_named(cell);
        } else if (role == ROLE_TYPE || role == ROLE_OP || role == ROLE_AXIS) {
            text_printf(&imported->params, " %s=", format->names[i].chars);
            for (const char *next = cell; *next; next++)
                text_append(&imported->params, *next == ' ' ? "_" : next, 1);
        }
        if (role == ROLE_OP)
            op = op_named(split_words(cell));
    }
    return op;
}

static status_t take_case(nvbench_format_t *format, const record_t *record, imported_t *imported,
                          fault_t *fault)
{
    const assumptions_t *assumed = format->assumed;
    const char *benchmark = cell_text(record->cells[format->benchmark]);
    row_t *row = &imported->row;
    row->device = cell_text(record->cells[format->device_name]);
    if (cell_is_empty(benchmark) || cell_is_empty(row->device))
        return FAIL(fault, STATUS_USAGE, "%s is empty",
                    cell_is_empty(benchmark) ? "Benchmark" : "Device Name");
    const char *op = take_axes(format, record, imported), *words = split_words(benchmark);
    row->primitive = settle(format, record, "primitive", primitive_named(words), assumed->primitive);
    row->type =
        settle(format, record, "type", *imported->type.chars ? imported->type.chars : NULL, assumed->type);
    row->op = settle(format, record, "op", op ? op : op_named(words), assumed->op);
    if (!row->primitive || !row->type)
        return FAIL(fault, STATUS_USAGE, "nvbench's '%.100s' does not tell its %s; give --as %s", benchmark,
                    row->primitive ? "type"
                    : row->type    ? "primitive (" PRIMITIVES ")"
                                   : "primitive or type",
                    row->primitive ? "type=u32, or the like"
                    : row->type    ? "primitive=NAME"
                                   : "primitive=reduce,type=u32, or the like");
    row->op = row->op ? row->op : "sum";
    const char *out_type = has_word("argmin argmax", row->op) ? "i64" : assumed->out_type;
    row->out_type = out_type && strcmp(out_type, row->type) != 0 ? out_type : "";
    row->gates = strcmp(row->op, "recurrence") == 0 ? fading_gates.name : "";
    row->algorithm = assumed->algorithm ? assumed->algorithm : has_word(words, "cub") ? "cub" : benchmark;
    row->cache = assumed->cache ? assumed->cache : "dirty"; // nvbench evicts by writing
    row->input = assumed->input ? assumed->input : "";
    row->params = imported->params.chars;
    append_text(imported->device_id.chars, sizeof imported->device_id.chars, "nvbench-%s",
                format->device == NOT_FOUND ? "0" : cell_shape(record->cells[format->device]));
    row->device_id = imported->device_id.chars;
    TRY(find_size(format, record, &row->n, fault));
    row->bytes = count_bytes(row);
    return row->bytes == NO_COUNT ? FAIL(fault, STATUS_USAGE, "the size is too large") : STATUS_OK;
}

// nvbench gives a mean and a relative standard deviation. The interval is that mean's.
static status_t take_time(const nvbench_format_t *format, const record_t *record, row_t *row, fault_t *fault)
{
    double seconds = 0, noise = 0, doubt = 0;
    TRY(cell_real(record, record->cells[format->time], "GPU Time", &seconds, fault));
    if (seconds < 1e-12 || seconds > 1e9)
        return FAIL(fault, STATUS_USAGE, "GPU Time is %g seconds, which no run takes", seconds);
    row->median_us = seconds * 1e6;
    if (*cell_at(record, format->samples))
        TRY(cell_count(record, record->cells[format->samples], "Samples", &row->samples, &doubt, fault));
    // With too few samples, its noise is "inf".
    if (row->samples == NO_COUNT || row->samples < 2 || !*cell_at(record, format->noise) ||
        strcasecmp(record->cells[format->noise], "inf") == 0)
        return STATUS_OK;
    TRY(cell_real(record, record->cells[format->noise], "Noise", &noise, fault));
    double spread = fmin(1, 1.96 * fabs(noise) / sqrt((double)row->samples));
    row->ci_low_us = row->median_us * (1 - spread);
    row->ci_high_us = row->median_us * (1 + spread);
    return STATUS_OK;
}

static status_t fill_row(nvbench_format_t *format, record_t *record, imported_t *imported, fault_t *fault)
{
    row_t *row = &imported->row;
    bool skipped = strcasecmp(cell_at(record, format->skipped), "Yes") == 0;
    bool timed = *cell_at(record, format->time);
    if (!skipped && !timed)
        return FAIL(fault, STATUS_USAGE, "the row has no 'GPU Time (sec)', and was not skipped");
    if (timed)
        learn_decimal_mark(record, record->cells[format->time]);
    TRY(take_case(format, record, imported, fault));
    row->status = skipped ? "skipped" : "unverified";
    text_printf(&imported->reason, "%s by nvbench: %s", skipped ? "skipped" : "timed", row->params);
    row->reason = imported->reason.chars;
    if (imported->reason.length > MAX_CELL_BYTES / 2) // or the row could be written and not read again
        return FAIL(fault, STATUS_USAGE, "the axes take more than %d bytes", MAX_CELL_BYTES / 2);
    return skipped ? STATUS_OK : take_time(format, record, row, fault);
}

static status_t take_row(void *state, record_t *record, fault_t *fault)
{
    nvbench_format_t *format = state;
    imported_t imported = {.row = empty_row()};
    imported.row.schema = RESULTS_SCHEMA;
    imported.row.backend = "cuda";
    imported.row.path = record->path;
    imported.row.line = record->line;
    status_t status = fill_row(format, record, &imported, fault);
    if (status == STATUS_OK) {
        table_add(format->table, &imported.row);
        format->rows++;
    }
    text_free(&imported.params);
    text_free(&imported.reason);
    return status;
}

void drop_needless_params(table_t *table, size_t first)
{
    grouping_t cases = {.by = BY_CASE & ~BY_CHOICE};
    for (const row_t *row = table->rows + first; row < table->rows + table->count; row++)
        if (strncmp(row->device_id, "nvbench-", 8) == 0)
            grouping_add(&cases, row);
    for (const group_t *group = cases.groups; group < cases.groups + cases.count; group++) {
        bool needed = false;
        for (size_t i = 1; i < group->count; i++)
            needed = needed || strcmp(group->rows[i]->params, group->rows[0]->params) != 0;
        for (size_t i = 0; i < group->count && !needed; i++)
            table->rows[group->rows[i] - table->rows].params = "";
    }
    grouping_free(&cases);
}

csv_format_t nvbench_format(nvbench_format_t *state)
{
    return (csv_format_t){
        "benchmark device_name gpu_time_sec", true, take_header, take_row, state, read_nvbench_json};
}
