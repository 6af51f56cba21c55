#include "layout.h"

#include "base/base.h"
#include <math.h>

// The lines that a rule leaves out at each end.
static uint64_t margin_of(const layout_spec_t *spec, uint64_t lines)
{
    return spec->is_sliced && !spec->form.has_keys ? lines / 8 : 0;
}

// How far a rule or a list of runs has got.
typedef struct {
    uint64_t turn, end;
    uint64_t slabs; // keys cannot show an empty one, so for them only the others count
} progress_t;

static void take_slab(const layout_spec_t *spec, uint64_t lines, progress_t *at)
{
    uint64_t length = spec->length_of(spec, at->turn++, lines);
    at->end += length;
    at->slabs += length > 0 || !spec->form.has_keys;
}

static uint64_t count_by_rule(const layout_spec_t *spec, uint64_t lines, uint64_t room,
                              const volatile sig_atomic_t *interrupted)
{
    enum { AT_A_TIME = 1 << 20 };
    if (spec->least == spec->most)
        return divide_up(lines, spec->most);
    progress_t at = {0};
    for (double estimate = 0; at.end < lines; take_slab(spec, lines, &at)) {
        if (at.turn == AT_A_TIME)
            estimate = fmin((double)at.slabs / (double)max_u64(1, at.end) * (double)lines, 0x1p62);
        if (at.turn > 0 && at.turn % AT_A_TIME == 0 &&
            ((double)lines + estimate * sizeof(uint64_t) > (double)room || (interrupted && *interrupted)))
            return (uint64_t)ceil(estimate);
    }
    return at.slabs;
}

static uint64_t count_in_runs(const layout_spec_t *spec)
{
    progress_t at = {0};
    while (spec->form.has_keys && at.turn < spec->segments)
        take_slab(spec, 0, &at);
    return spec->form.has_keys ? at.slabs : spec->segments;
}

static layout_t along_axis(const layout_spec_t *spec)
{
    const dimensions_t *shape = &spec->shape;
    uint64_t outer = multiply_lengths(shape, 0, spec->axis),
             inner = multiply_lengths(shape, spec->axis + 1, shape->count);
    layout_t layout = {LAYOUT_AXIS, outer * inner, shape->lengths[spec->axis], inner, .spec = spec};
    if (spec->form.pitch && count_elements(shape) > 0) {
        layout.row = shape->lengths[shape->count - 1];
        layout.pitch = spec->form.pitch;
    }
    return layout;
}

layout_t make_layout(const layout_spec_t *spec, uint64_t n)
{
    return make_layout_within(spec, n, UINT64_MAX, NULL);
}

layout_t make_layout_within(const layout_spec_t *spec, uint64_t n, uint64_t room,
                            const volatile sig_atomic_t *interrupted)
{
    if (!spec)
        return (layout_t){0};
    if (!spec->offsets && !spec->length_of)
        return along_axis(spec);
    uint64_t inner = line_length(spec), lines = n / inner, segments = 0;
    uint64_t slabs = spec->offsets     ? spec->segments
                     : spec->run_count ? count_in_runs(spec)
                                       : count_by_rule(spec, lines - 2 * margin_of(spec, lines),
                                                       min_u64(room, host_memory_bytes()), interrupted);
    if (__builtin_mul_overflow(slabs, inner, &segments))
        segments = INT64_MAX;
    return (layout_t){spec->form.has_keys ? LAYOUT_KEYS : LAYOUT_OFFSETS, segments, .inner = inner,
                      .spec = spec, .is_narrow = spec->form.is_narrow};
}

void write_offsets(const layout_t *layout, uint64_t n, void *offsets)
{
    const layout_spec_t *spec = layout->spec;
    const type_t *type = offsets_type(layout);
    uint64_t slabs = count_slabs(layout);
    if (layout->kind == LAYOUT_AXIS || spec->offsets) {
        for (uint64_t slab = 0; slab <= slabs; slab++)
            set_element(type, offsets, slab,
                        layout->kind == LAYOUT_AXIS ? slab * layout->length : spec->offsets[slab]);
        return;
    }
    uint64_t lines = n / count_columns(layout), margin = margin_of(spec, lines);
    lines -= 2 * margin;
    for (progress_t at = {0};; take_slab(spec, lines, &at)) {
        set_element(type, offsets, at.slabs, margin + min_u64(at.end, lines));
        if (at.slabs == slabs)
            return;
    }
}

// Each run's key differs from the one before it in one bit, so every bit counts and keys come back.
void write_keys(const layout_t *layout, const void *offsets, void *keys)
{
    const type_t *type = index_type(layout);
    bits_t key = 0;
    for (uint64_t run = 0; run < count_slabs(layout); run++) {
        key = layout->spec->run_keys
                  ? layout->spec->run_keys[run]
                  : key ^ (bits_t)1 << random_below(random_at(1, run), 8 * (uint64_t)type->bytes);
        for (uint64_t line = offset_at(layout, offsets, run); line < offset_at(layout, offsets, run + 1);
             line++)
            set_element(type, keys, line, key);
    }
}

segment_t segment_at(const layout_t *layout, uint64_t n, const void *offsets, uint64_t number)
{
    if (layout->kind == LAYOUT_FLAT)
        return (segment_t){0, n, 1};
    uint64_t inner = count_columns(layout), slab = inner > 1 ? number / inner : number;
    uint64_t top = is_ragged(layout) ? offset_at(layout, offsets, slab) : slab * layout->length;
    return (segment_t){top * inner + (number - slab * inner),
                       is_ragged(layout) ? offset_at(layout, offsets, slab + 1) - top : layout->length,
                       inner};
}

uint64_t longest_segment(const layout_t *layout, uint64_t n)
{
    if (!is_ragged(layout))
        return layout->kind == LAYOUT_AXIS ? layout->length : n;
    uint64_t lines = n / count_columns(layout), most = layout->spec ? layout->spec->most : 0;
    return most ? min_u64(most, lines) : lines;
}

segment_t covered_part(const layout_t *layout, uint64_t n)
{
    const layout_spec_t *spec = layout->spec;
    if (layout->kind != LAYOUT_OFFSETS || !spec)
        return (segment_t){0, n, 1};
    uint64_t inner = count_columns(layout), lines = n / inner;
    uint64_t top = spec->offsets ? spec->offsets[0] : margin_of(spec, lines),
             end = spec->offsets ? spec->offsets[spec->segments] : lines - top;
    return (segment_t){top * inner, (end - top) * inner, 1};
}
