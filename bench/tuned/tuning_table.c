#include "tuning.h"

#include "plan/planning.h"
#include "traits.h"
#include <ctype.h>
#include <stdlib.h>

const char *const tuned_kind_names[] = {"flat", "rows", "columns", "ragged", "keys"};

tuned_layout_t make_tuned_layout(tuned_kind_t kind, uint64_t measure)
{
    bool is_exact = kind == TUNED_COLUMNS && measure < FEW_COLUMNS;
    return (tuned_layout_t){kind,
                            is_exact ? measure : UINT64_C(1) << ceil_log2(min_u64(measure, MAX_ELEMENTS))};
}

int compare_tuned_layouts(tuned_layout_t a, tuned_layout_t b)
{
    return a.kind != b.kind ? (int)a.kind - (int)b.kind : (a.measure > b.measure) - (a.measure < b.measure);
}

tuned_layout_t tuned_layout_of(const problem_t *problem)
{
    const layout_t *layout = &problem->layout;
    if (is_flat(problem))
        return (tuned_layout_t){0};
    if (has_columns(problem))
        return make_tuned_layout(TUNED_COLUMNS, layout->inner);
    if (layout->kind == LAYOUT_KEYS) // the host cannot know how long their runs are
        return make_tuned_layout(TUNED_KEYS, index_type(layout)->bytes);
    return make_tuned_layout(layout->kind == LAYOUT_OFFSETS ? TUNED_RAGGED : TUNED_ROWS,
                             groups_for(problem->n, max_u64(1, count_segments(layout))));
}

void append_tuned_primitive(text_t *text, const tuning_entry_t *entry)
{
    text_add(text, entry->is_scan ? "scan" : "reduce");
    if (entry->layout.kind != TUNED_FLAT)
        text_printf(text, "/%s:%s", tuned_kind_names[entry->layout.kind],
                    format_size(entry->layout.measure).chars);
}

short_text_t format_tuned_types(const tuning_entry_t *entry)
{
    short_text_t text = {""};
    append_text(text.chars, sizeof text.chars, "%s%s%s", entry->type->name, entry->out_type ? ":" : "",
                entry->out_type ? entry->out_type->name : "");
    return text;
}

void tuning_free(tuning_table_t *table)
{
    free(table->entries);
    *table = (tuning_table_t){0};
}

// With --without it is another device, of no architecture, so that neither's tunings serve the other.
static tuning_entry_t entry_for_device(const device_facts_t *device)
{
    tuning_entry_t entry = {.backend = device->backend,
                            .nvidia_arch = device->without ? 0 : device->nvidia_arch};
    text_t name = {0}; // as a file would give it back
    text_append_printable(&name, device->name);
    if (device->without)
        text_printf(&name, " without %s", format_without(device->without).chars);
    copy_text(entry.device, sizeof entry.device, name.chars ? trim(name.chars) : "");
    text_free(&name);
    return entry;
}

tuning_entry_t tuning_entry_for(const case_t *c, const device_facts_t *device)
{
    tuning_entry_t entry = entry_for_device(device);
    entry.is_scan = c->problem.primitive != REDUCE;
    entry.layout = tuned_layout_of(&c->problem);
    entry.type = c->problem.in;
    const op_t *op = c->problem.op;
    entry.out_type = c->problem.out == usual_output(op, entry.type) ? NULL : c->problem.out;
    append_text(entry.op, sizeof entry.op, op->path ? "%.120s.h" : "%s", op->name);
    for (char *letter = entry.op; *letter; letter++) // so that it is one word of a line
        *letter = isgraph((unsigned char)*letter) ? *letter : '_';
    return entry;
}

bool same_tuned_device(const tuning_entry_t *a, const tuning_entry_t *b)
{
    return a->backend == b->backend && strcmp(a->device, b->device) == 0;
}

static bool serves(const tuning_entry_t *entry, const tuning_entry_t *wanted)
{
    return same_tuned_device(entry, wanted) || (entry->backend == wanted->backend && entry->nvidia_arch &&
                                                entry->nvidia_arch == wanted->nvidia_arch);
}

bool tunings_overlap(const tuning_entry_t *a, const tuning_entry_t *b)
{
    return a->first <= b->last && a->last >= b->first && a->type == b->type && a->out_type == b->out_type &&
           strcmp(a->op, b->op) == 0 && a->is_scan == b->is_scan &&
           compare_tuned_layouts(a->layout, b->layout) == 0 && same_tuned_device(a, b);
}

bool tuning_covers(const tuning_table_t *table, const device_facts_t *device)
{
    tuning_entry_t wanted = entry_for_device(device);
    for (size_t i = 0; i < table->count; i++)
        if (!table->entries[i].shipped && serves(&table->entries[i], &wanted))
            return true;
    return false;
}

static void append(tuning_table_t *table, tuning_entry_t entry)
{
    table->entries = grow(table->entries, table->count, &table->capacity, sizeof entry);
    table->entries[table->count++] = entry;
}

void tuning_set(tuning_table_t *table, const tuning_entry_t *entry)
{
    for (size_t i = table->count; i-- > 0;) {
        tuning_entry_t old = table->entries[i];
        if (old.shipped != entry->shipped || !tunings_overlap(&old, entry))
            continue;
        table->entries[i] = table->entries[--table->count];
        tuning_entry_t below = old, above = old;
        below.last = entry->first - 1;
        above.first = entry->last + 1;
        if (old.first < entry->first)
            append(table, below);
        if (old.last > entry->last)
            append(table, above);
    }
    append(table, *entry);
}

bool tuning_may_serve(const tuning_entry_t *entry, const tuning_entry_t *wanted)
{
    return serves(entry, wanted) && entry->is_scan == wanted->is_scan && strcmp(entry->op, wanted->op) == 0 &&
           entry->out_type == wanted->out_type && entry->type->bytes == wanted->type->bytes;
}

const char *tuning_find(const tuning_table_t *table, const case_t *c, const device_facts_t *device)
{
    tuning_entry_t wanted = tuning_entry_for(c, device);
    const char *params = NULL;
    int best = -1;
    for (const tuning_entry_t *entry = table->entries; entry && entry < table->entries + table->count;
         entry++) {
        if (!tuning_may_serve(entry, &wanted) || c->problem.n < entry->first || c->problem.n > entry->last ||
            compare_tuned_layouts(entry->layout, wanted.layout) != 0)
            continue;
        int nearness =
            4 * same_tuned_device(entry, &wanted) + 2 * !entry->shipped + (entry->type == c->problem.in);
        if (nearness > best) {
            best = nearness;
            params = entry->params;
        }
    }
    return params;
}
