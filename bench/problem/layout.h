// Where the segments of an array lie. Each segment is scanned or reduced on its own.
#ifndef SCANBENCH_LAYOUT_H
#define SCANBENCH_LAYOUT_H

#include "layout_spec.h"
#include <signal.h>

typedef enum { LAYOUT_FLAT, LAYOUT_AXIS, LAYOUT_OFFSETS, LAYOUT_KEYS } layout_kind_t;

// The array is a matrix of `inner` columns, and its lines are cut into slabs: every `length` lines along an
// axis, and otherwise at the offsets or where the key changes. Segment number s * inner + i is column i of
// slab s. All zero is a flat array.
typedef struct {
    layout_kind_t kind;
    uint64_t segments;
    uint64_t length, inner;
    const layout_spec_t *spec;
    bool has_offsets; // rows have them too, for the sake of a user's kernel that takes nothing else
    bool is_narrow;   // as in layout_form_t
    // With a pitch, the input and the gates have a gap after every `row` elements.
    uint64_t row, pitch;
} layout_t;

// `spec` may be NULL, and otherwise must outlast the layout. n is a multiple of its line's length.
layout_t make_layout(const layout_spec_t *spec, uint64_t n);
// A rule's segments take long to count. They are only estimated where the arrays would outgrow the host or
// `room` bytes, and so will be refused, or once `*interrupted` is set. That may be NULL.
layout_t make_layout_within(const layout_spec_t *spec, uint64_t n, uint64_t room,
                            const volatile sig_atomic_t *interrupted);

static inline bool is_ragged(const layout_t *layout)
{
    return layout->kind == LAYOUT_OFFSETS || layout->kind == LAYOUT_KEYS;
}

static inline uint64_t count_columns(const layout_t *layout)
{
    return layout->inner ? layout->inner : 1;
}

static inline uint64_t count_segments(const layout_t *layout)
{
    return layout->kind == LAYOUT_FLAT ? 1 : layout->segments;
}

static inline uint64_t count_slabs(const layout_t *layout)
{
    return count_segments(layout) / count_columns(layout);
}

// Of the offsets or the keys on the device.
static inline const type_t *index_type(const layout_t *layout)
{
    return &types[layout->is_narrow ? TYPE_I32 : TYPE_I64];
}

// The host keeps offsets for the runs of keys too.
static inline const type_t *offsets_type(const layout_t *layout)
{
    return layout->kind == LAYOUT_KEYS ? &types[TYPE_I64] : index_type(layout);
}

static inline uint64_t offset_at(const layout_t *layout, const void *offsets, uint64_t slab)
{
    return element_at(offsets_type(layout), offsets, slab);
}

// Where an element of the input lies, once the gaps are counted.
static inline uint64_t stored_index(const layout_t *layout, uint64_t index)
{
    return layout->pitch ? index + index / layout->row * (layout->pitch - layout->row) : index;
}

// Writes an offset for each slab, and the end of the last. They do not depend on a seed, nor do the keys.
void write_offsets(const layout_t *layout, uint64_t n, void *offsets);
// Writes a key for each line.
void write_keys(const layout_t *layout, const void *offsets, void *keys);

typedef struct {
    uint64_t first, count, stride; // in elements
} segment_t;

// No segment is longer.
uint64_t longest_segment(const layout_t *layout, uint64_t n);
segment_t segment_at(const layout_t *layout, uint64_t n, const void *offsets, uint64_t number);
// The elements that belong to some segment. Only offsets can leave any out.
segment_t covered_part(const layout_t *layout, uint64_t n);

#endif
