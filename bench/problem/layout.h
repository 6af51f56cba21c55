// Where the segments of an array lie. Each segment is scanned or reduced on its own.
#ifndef SCANBENCH_LAYOUT_H
#define SCANBENCH_LAYOUT_H

#include "types.h"
#include <signal.h>

enum { MAX_DIMENSIONS = 32 };

// The shape of an array in C order. With a count of 0 it has none.
typedef struct {
    uint64_t lengths[MAX_DIMENSIONS];
    unsigned count;
} dimensions_t;

// Reads "8x4096x2048", in which a length may be written as any size is.
status_t parse_dimensions(const char *text, dimensions_t *dimensions, fault_t *fault);
void append_dimensions(text_t *text, const dimensions_t *dimensions, const char *separator);
uint64_t count_elements(const dimensions_t *dimensions);

typedef struct layout_spec layout_spec_t;

// So many segments in a row, with lengths in this range.
typedef struct {
    uint64_t count, least, most;
} segment_run_t;
enum { MAX_RUNS = 8 };

// What the user asked for: an axis of a shape, a rule that cuts any n into segments, runs of segments, or a
// file's offsets.
struct layout_spec {
    text_t name; // the shape, or the value of --segments
    dimensions_t shape;
    unsigned axis;
    uint64_t (*length_of)(const layout_spec_t *spec, uint64_t segment, uint64_t n);
    uint64_t least, most; // of a length
    uint64_t *offsets;
    uint64_t digest; // of them
    segment_run_t runs[MAX_RUNS];
    unsigned run_count;
    uint64_t segments; // of the offsets or the runs
    uint64_t n;        // of the runs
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
// A shape, runs and a file of offsets each set n.
bool spec_sets_size(const layout_spec_t *spec, uint64_t *n);

typedef enum { LAYOUT_FLAT, LAYOUT_AXIS, LAYOUT_OFFSETS } layout_kind_t;

// All zero is a flat array.
typedef struct {
    layout_kind_t kind;
    uint64_t segments;
    // Along an axis the array is outer x length x inner, and segment number o * inner + i is [o, :, i].
    uint64_t length, inner;
    const layout_spec_t *spec;
    bool has_offsets; // rows have them too, for the sake of a user's kernel that takes nothing else
} layout_t;

// `spec` may be NULL, and otherwise must outlast the layout.
layout_t make_layout(const layout_spec_t *spec, uint64_t n);
// A rule's segments take long to count. They are only estimated where the arrays would outgrow the host or
// `room` bytes, and so will be refused, or once `*interrupted` is set. That may be NULL.
layout_t make_layout_within(const layout_spec_t *spec, uint64_t n, uint64_t room,
                            const volatile sig_atomic_t *interrupted);
// Writes the `segments + 1` offsets of a layout that has them. They run from 0 to n, and do not depend on a
// seed.
void write_offsets(const layout_t *layout, uint64_t n, uint64_t *offsets);

typedef struct {
    uint64_t first, count, stride; // in elements
} segment_t;

static inline uint64_t count_segments(const layout_t *layout)
{
    return layout->kind == LAYOUT_FLAT ? 1 : layout->segments;
}

// No segment is longer.
uint64_t longest_segment(const layout_t *layout, uint64_t n);
segment_t segment_at(const layout_t *layout, uint64_t n, const uint64_t *offsets, uint64_t number);

#endif
