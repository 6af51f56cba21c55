// A layout as the user asks for it, before it is laid on an array of some size.
#ifndef SCANBENCH_LAYOUT_SPEC_H
#define SCANBENCH_LAYOUT_SPEC_H

#include "types.h"

enum { MAX_DIMENSIONS = 32 };

// The shape of an array in C order. With a count of 0 it has none.
typedef struct {
    uint64_t lengths[MAX_DIMENSIONS];
    unsigned count;
} dimensions_t;

// Reads "8x4096x2048", in which a length may be written as any size is.
status_t parse_dimensions(const char *text, dimensions_t *dimensions, fault_t *fault);
void append_dimensions(text_t *text, const dimensions_t *dimensions, const char *separator);
// Of the axes from `begin` up to `end`.
uint64_t multiply_lengths(const dimensions_t *dimensions, unsigned begin, unsigned end);
uint64_t count_elements(const dimensions_t *dimensions);

typedef struct layout_spec layout_spec_t;

// So many segments in a row, with lengths in this range.
typedef struct {
    uint64_t count, least, most;
} segment_run_t;
enum { MAX_RUNS = 8 };

enum { NARROW_INDEX, WIDE_INDEX };

// NULL after the last.
static inline const char *index_type_name(size_t index)
{
    return index > WIDE_INDEX ? NULL : types[index == NARROW_INDEX ? TYPE_I32 : TYPE_I64].name;
}

// How the same segments may be held on the device. All zero is the plain way.
typedef struct {
    bool has_keys;  // in place of offsets
    bool is_narrow; // the offsets or keys have 32 bits
    uint64_t inner; // the columns of ragged segments, whose offsets or keys then count lines; 0 for one
    uint64_t pitch; // of the input's last axis; 0 where its rows have no gaps
} layout_form_t;

// An axis of a shape, a rule that cuts any n into segments, runs of segments, or a file's offsets or keys.
struct layout_spec {
    text_t name; // the shape, or the value of --segments or --keys
    layout_form_t form;
    dimensions_t shape;
    unsigned axis;
    uint64_t (*length_of)(const layout_spec_t *spec, uint64_t segment, uint64_t n);
    uint64_t least, most; // of a length; `most` is 0 where nothing but n bounds it
    bool is_sliced;       // the rule leaves out an eighth of the lines at each end
    uint64_t *offsets;
    bits_t *run_keys;    // of a file of keys, whose runs start at the offsets
    uint64_t digest;     // of the file
    bool takes_any_size; // that holds the file's last offset
    segment_run_t runs[MAX_RUNS];
    unsigned run_count;
    uint64_t segments; // of the offsets or the runs
    uint64_t lines;    // of the runs
};

// Returns false if the text is none of the rules, and so may name a file. STATUS_USAGE goes in `*status`.
bool parse_segment_rule(const char *text, layout_spec_t *spec, status_t *status, fault_t *fault);
void layout_spec_free(layout_spec_t *spec);
// These keep a spec for as long as the program runs, and each only once. The first takes it over.
const layout_spec_t *keep_layout(layout_spec_t *spec);
const layout_spec_t *keep_shape(dimensions_t shape, unsigned axis);
const layout_spec_t *keep_runs(const segment_run_t *runs, unsigned count);
// The text must be a rule.
const layout_spec_t *keep_rule(const char *text);
// Not for a file's spec.
const layout_spec_t *keep_in_form(const layout_spec_t *spec, layout_form_t form);
// As "shape=8x5 axis=1 pitch=6".
const char *describe_spec(const layout_spec_t *spec);
// Equal for specs that give the same layouts.
void append_spec_key(text_t *key, const layout_spec_t *spec);
// A shape, runs and a file each set n.
bool spec_sets_size(const layout_spec_t *spec, uint64_t *n);

// The option that names it: shape, segments or keys.
static inline const char *option_of(const layout_spec_t *spec)
{
    return spec->shape.count ? "shape" : spec->form.has_keys ? "keys" : "segments";
}

// The elements in each line of ragged segments. `spec` may be NULL.
static inline uint64_t line_length(const layout_spec_t *spec)
{
    return spec && spec->form.inner ? spec->form.inner : 1;
}

static inline uint64_t whole_lines(const layout_spec_t *spec, uint64_t n)
{
    return n - n % line_length(spec);
}

// For a spec that does not set n.
static inline bool spec_fits(const layout_spec_t *spec, uint64_t n)
{
    return !spec || !spec->offsets || spec->offsets[spec->segments] <= n / line_length(spec);
}

#endif
