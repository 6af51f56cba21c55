#include "layout_spec.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_TEXT = 256 };

status_t parse_dimensions(const char *text, dimensions_t *dimensions, fault_t *fault)
{
    char copy[MAX_TEXT], *rest = copy;
    copy_text(copy, sizeof copy, text);
    *dimensions = (dimensions_t){0};
    uint64_t product = 1; // of the lengths other than 0, so that no part of the shape overflows
    for (char *item; (item = strsep(&rest, "xX"));) {
        uint64_t length = 0;
        if (strlen(text) >= sizeof copy || dimensions->count == MAX_DIMENSIONS ||
            !parse_size(trim(item), &length))
            return FAIL(fault, STATUS_USAGE,
                        "'%.200s' is not a shape; write up to %d lengths, as 256x131072 or 8x2^12x2048", text,
                        MAX_DIMENSIONS);
        if (__builtin_mul_overflow(product, max_u64(1, length), &product) || product > INT64_MAX)
            return FAIL(fault, STATUS_USAGE, "the shape '%s' has more than 2^63 elements", text);
        dimensions->lengths[dimensions->count++] = length;
    }
    return STATUS_OK;
}

void append_dimensions(text_t *text, const dimensions_t *dimensions, const char *separator)
{
    for (unsigned i = 0; i < dimensions->count; i++)
        text_printf(text, "%s%" PRIu64, i ? separator : "", dimensions->lengths[i]);
}

uint64_t multiply_lengths(const dimensions_t *dimensions, unsigned begin, unsigned end)
{
    uint64_t product = 1;
    for (unsigned i = begin; i < end; i++)
        product *= dimensions->lengths[i];
    return product;
}

uint64_t count_elements(const dimensions_t *dimensions)
{
    return multiply_lengths(dimensions, 0, dimensions->count);
}

// One stream for every run, so that a rule gives the same segments on every machine.
static uint64_t noise_for(uint64_t segment)
{
    return random_at(0, segment);
}

static uint64_t uniform_length(const layout_spec_t *spec, uint64_t segment, uint64_t n)
{
    (void)n;
    return spec->least + random_below(noise_for(segment), spec->most - spec->least + 1);
}

// Pareto's distribution, with an index of 1.1, as the degrees of many graphs have.
static uint64_t power_law_length(const layout_spec_t *spec, uint64_t segment, uint64_t n)
{
    (void)n;
    return (uint64_t)fmin((double)spec->most,
                          pow((double)((noise_for(segment) >> 11) + 1) * 0x1p-53, -1 / 1.1));
}

static uint64_t half_empty_length(const layout_spec_t *spec, uint64_t segment, uint64_t n)
{
    return noise_for(segment) & 1 ? uniform_length(spec, segment, n) : 0;
}

// Tiny segments, then a run of n / 4 empty ones, then one with half of the array, then tiny ones again.
static uint64_t lopsided_length(const layout_spec_t *spec, uint64_t segment, uint64_t n)
{
    (void)spec;
    uint64_t first_empty = n / 16, giant = first_empty + n / 4;
    if (segment >= first_empty && segment <= giant)
        return segment == giant ? n / 2 : 0;
    return 1 + random_below(noise_for(segment), 4);
}

static uint64_t length_in_runs(const layout_spec_t *spec, uint64_t segment, uint64_t n)
{
    (void)n;
    for (const segment_run_t *run = spec->runs; run < spec->runs + spec->run_count; segment -= run++->count)
        if (segment < run->count)
            return run->least + random_below(noise_for(segment), run->most - run->least + 1);
    return 0;
}

static void append_range(text_t *text, uint64_t least, uint64_t most)
{
    text_printf(text, least == most ? "%" PRIu64 : "%" PRIu64 "..%" PRIu64, least, most);
}

// Fills in the rest of a spec that has its runs.
static void count_runs(layout_spec_t *spec)
{
    spec->length_of = length_in_runs;
    for (const segment_run_t *run = spec->runs; run < spec->runs + spec->run_count; run++) {
        text_printf(&spec->name, "%s%" PRIu64 "x", run > spec->runs ? ":" : "", run->count);
        append_range(&spec->name, run->least, run->most);
        spec->segments += run->count;
        spec->most = max_u64(spec->most, run->most);
    }
    for (uint64_t segment = 0; segment < spec->segments; segment++)
        spec->lines += length_in_runs(spec, segment, 0);
}

static bool parse_range(char *text, uint64_t *least, uint64_t *most, status_t *status, fault_t *fault)
{
    char *dots = strstr(text, "..");
    if (dots)
        *dots = '\0';
    bool is_range = parse_size(text, least) && parse_size(dots ? dots + 2 : text, most);
    if (dots)
        *dots = '.';
    if (is_range && *least > *most)
        *status =
            FAIL(fault, STATUS_USAGE, "the range '%s' runs backwards; put the shorter length first", text);
    return is_range;
}

// As "3x0:1000x1..16".
static bool parse_runs(char *text, layout_spec_t *spec, status_t *status, fault_t *fault)
{
    for (char *lengths; (lengths = strsep(&text, ":"));) {
        segment_run_t run;
        const char *count = strsep(&lengths, "x");
        if (!lengths || !parse_size(count, &run.count) ||
            !parse_range(lengths, &run.least, &run.most, status, fault))
            return false;
        if (spec->run_count == MAX_RUNS || run.count > 1 << 24 || run.most > UINT64_C(1) << 34)
            *status =
                FAIL(fault, STATUS_USAGE,
                     "there may be %d runs, each of up to 2^24 segments of up to 2^34 elements", MAX_RUNS);
        else
            spec->runs[spec->run_count++] = run;
    }
    if (*status == STATUS_OK)
        count_runs(spec);
    return true;
}

bool parse_segment_rule(const char *text, layout_spec_t *spec, status_t *status, fault_t *fault)
{
    static const struct {
        const char *name;
        layout_spec_t spec;
    } rules[] = {
        {"power-law", {.length_of = power_law_length, .most = 1 << 22}},
        {"half-empty", {.length_of = half_empty_length, .least = 1, .most = 256}},
        {"lopsided", {.length_of = lopsided_length, .least = 1}},
        {"sliced", {.length_of = uniform_length, .most = 256, .is_sliced = true}},
    };
    *status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (strcmp(text, rules[i].name) == 0) {
            *spec = rules[i].spec;
            text_add(&spec->name, text);
            return true;
        }
    }
    char copy[MAX_TEXT];
    copy_text(copy, sizeof copy, text);
    *spec = (layout_spec_t){0};
    if (!parse_range(copy, &spec->least, &spec->most, status, fault)) {
        *spec = (layout_spec_t){0};
        return strlen(text) < sizeof copy && parse_runs(copy, spec, status, fault);
    }
    spec->length_of = uniform_length;
    if (spec->most == 0 && *status == STATUS_OK)
        *status = FAIL(fault, STATUS_USAGE, "segments that are all empty cannot hold an array");
    append_range(&spec->name, spec->least, spec->most);
    return true;
}

void layout_spec_free(layout_spec_t *spec)
{
    text_free(&spec->name);
    free(spec->offsets);
    free(spec->run_keys);
}

const char *describe_spec(const layout_spec_t *spec)
{
    const layout_form_t *form = &spec->form;
    text_t words = {0};
    text_printf(&words, "%s=%s%s", option_of(spec), spec->name.chars,
                form->is_narrow ? " index-type=i32" : "");
    if (spec->shape.count)
        text_printf(&words, " axis=%u", spec->axis);
    if (form->inner || form->pitch)
        text_printf(&words, " %s=%" PRIu64, form->inner ? "inner" : "pitch", form->inner + form->pitch);
    return intern_text(&words);
}

void append_spec_key(text_t *key, const layout_spec_t *spec)
{
    const layout_form_t *form = &spec->form;
    text_printf(key, " %u %u %d %d %d %" PRIu64 " %" PRIu64 " %s", spec->shape.count, spec->axis,
                spec->takes_any_size, form->has_keys, form->is_narrow, form->inner, form->pitch,
                spec->name.chars);
}

const layout_spec_t *keep_layout(layout_spec_t *spec)
{
    static text_map_t numbers; // from 1
    static layout_spec_t **kept;
    static size_t count, capacity;
    text_t key = {0};
    append_spec_key(&key, spec);
    text_entry_t *known = text_map_add(&numbers, key.chars);
    text_free(&key);
    kept = grow(kept, count, &capacity, sizeof(layout_spec_t *));
    if (known->value > 0) {
        layout_spec_free(spec);
        return kept[known->value - 1];
    }
    kept[count] = memcpy(allocate_zeroed(1, sizeof *spec), spec, sizeof *spec);
    known->value = ++count;
    return kept[count - 1];
}

const layout_spec_t *keep_shape(dimensions_t shape, unsigned axis)
{
    layout_spec_t spec = {.shape = shape, .axis = axis};
    append_dimensions(&spec.name, &shape, "x");
    return keep_layout(&spec);
}

const layout_spec_t *keep_runs(const segment_run_t *runs, unsigned count)
{
    layout_spec_t spec = {0};
    for (const segment_run_t *run = runs; run < runs + count; run++)
        if (run->count > 0)
            spec.runs[spec.run_count++] = *run;
    if (spec.run_count == 0)
        return keep_rule("1"); // which gives an empty array no segment
    count_runs(&spec);
    return keep_layout(&spec);
}

const layout_spec_t *keep_rule(const char *text)
{
    layout_spec_t spec;
    status_t status = STATUS_OK;
    fault_t unused;
    if (!parse_segment_rule(text, &spec, &status, &unused) || status != STATUS_OK)
        abort();
    return keep_layout(&spec);
}

const layout_spec_t *keep_in_form(const layout_spec_t *spec, layout_form_t form)
{
    layout_spec_t copy = *spec;
    copy.form = form;
    copy.name = (text_t){0};
    text_add(&copy.name, spec->name.chars);
    return keep_layout(&copy);
}

bool spec_sets_size(const layout_spec_t *spec, uint64_t *n)
{
    if (!spec || (spec->length_of && spec->run_count == 0) || spec->takes_any_size)
        return false;
    uint64_t lines = spec->run_count ? spec->lines
                     : spec->offsets ? spec->offsets[spec->segments]
                                     : count_elements(&spec->shape);
    if (__builtin_mul_overflow(lines, line_length(spec), n))
        *n = INT64_MAX; // which no device has room for
    return true;
}
