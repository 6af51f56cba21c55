// Reads what --segments and --keys name, and the form that the other options or a row of cases give a layout.
#include "cli.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static status_t take_offsets(dataset_t *file, const char *path, layout_spec_t *spec, fault_t *fault)
{
    const uint64_t *offsets = spec->offsets = file->values;
    spec->segments = file->n - 1;
    if (file->n == 0)
        return FAIL(fault, STATUS_USAGE, "%s holds no offsets; m segments need m + 1", path);
    for (uint64_t i = 1; i < file->n; i++)
        if (offsets[i] < offsets[i - 1])
            return FAIL(fault, STATUS_USAGE,
                        "%s: entry %" PRIu64 " is %" PRIu64 ", below the %" PRIu64
                        " before it; offsets never fall (entries count from 0)",
                        path, i, offsets[i], offsets[i - 1]);
    if (spec->form.is_narrow && offsets[spec->segments] > INT32_MAX)
        return FAIL(fault, STATUS_USAGE, "%s: the last entry is %" PRIu64 ", which does not fit i32", path,
                    offsets[spec->segments]);
    return STATUS_OK;
}

static void take_keys(dataset_t *file, layout_spec_t *spec)
{
    spec->offsets = allocate_zeroed(file->n + 1, sizeof *spec->offsets);
    spec->run_keys = allocate_zeroed(file->n + 1, sizeof *spec->run_keys);
    for (uint64_t line = 0; line < file->n; line++) {
        bits_t key = element_at(file->type, file->values, line);
        if (line == 0 || key != spec->run_keys[spec->segments - 1])
            spec->run_keys[spec->segments++] = key;
        spec->offsets[spec->segments] = line + 1;
    }
    dataset_free(file);
}

static status_t read_file(const char *path, layout_spec_t *spec, fault_t *fault)
{
    if (access(path, F_OK) != 0)
        return FAIL(fault, STATUS_USAGE,
                    "'%.500s' is not a file, a length such as 100, a range such as 1..256, power-law, "
                    "half-empty, lopsided, sliced, or runs such as 3x0:100x1..9",
                    path);
    dataset_t file = {.type = &types[!spec->form.has_keys   ? TYPE_U64
                                     : spec->form.is_narrow ? TYPE_I32
                                                            : TYPE_I64]};
    fault_t note = {""};
    TRY(dataset_read(&file, path, &note, fault));
    tell(note.message);
    spec->digest = file.digest;
    text_add(&spec->name, path);
    if (!spec->form.has_keys)
        return take_offsets(&file, path, spec, fault);
    take_keys(&file, spec);
    return STATUS_OK;
}

status_t read_segments(const char *word, layout_form_t form, layout_spec_t *spec, fault_t *fault)
{
    status_t status = STATUS_OK;
    bool is_rule = parse_segment_rule(word, spec, &status, fault);
    spec->form = form;
    spec->form.inner = form.inner > 1 ? form.inner : 0;
    if (!is_rule)
        status = read_file(word, spec, fault);
    if (status != STATUS_OK)
        layout_spec_free(spec);
    return status;
}

status_t set_pitch(layout_spec_t *spec, uint64_t pitch, fault_t *fault)
{
    uint64_t row = spec->shape.lengths[spec->shape.count - 1];
    if (pitch > 0 && pitch < row)
        return FAIL(fault, STATUS_USAGE, "a pitch of %" PRIu64 " is below the last length of %s", pitch,
                    spec->name.chars);
    spec->form.pitch = pitch > row ? pitch : 0;
    return STATUS_OK;
}

status_t fit_to_size(layout_spec_t *spec, uint64_t n, const char *source, fault_t *fault)
{
    layout_spec_t sized = *spec;
    sized.takes_any_size = false;
    uint64_t own = n;
    spec_sets_size(&sized, &own);
    if (n % line_length(spec) != 0)
        return FAIL(fault, STATUS_USAGE, "%s has %" PRIu64 " elements, which are not whole lines of %" PRIu64,
                    source, n, line_length(spec));
    bool has_offsets = spec->offsets && !spec->form.has_keys;
    spec->takes_any_size |= has_offsets && own < n;
    if (own == n || (has_offsets && own < n))
        return STATUS_OK;
    if (has_offsets)
        return FAIL(fault, STATUS_USAGE,
                    "%s: the last entry, number %" PRIu64 ", is %" PRIu64 ", but %s has only %" PRIu64 " %s",
                    spec->name.chars, spec->segments, spec->offsets[spec->segments], source,
                    n / line_length(spec), line_length(spec) > 1 ? "lines" : "elements");
    return FAIL(fault, STATUS_USAGE, "%s %s %" PRIu64 " elements, but %s has %" PRIu64, spec->name.chars,
                spec->offsets ? "has keys for" : "has", own, source, n);
}
