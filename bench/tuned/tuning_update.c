// Puts new choices into a tuning file, and leaves its other lines as the user has them.
#include "tuning.h"

#include "base/base.h"
#include "base/files.h"
#include <stdlib.h>

static void remove_line(tuning_lines_t *file, size_t place)
{
    free(file->lines[place].text);
    memmove(&file->lines[place], &file->lines[place + 1], (--file->count - place) * sizeof *file->lines);
}

static void insert_choice(tuning_lines_t *file, size_t place, tuning_entry_t entry)
{
    insert_tuning_line(file, place, LINE_CHOICE, NULL, &entry);
}

static bool comes_before(const tuning_entry_t *a, const tuning_entry_t *b)
{
    if (compare_tuned_layouts(a->layout, b->layout) != 0)
        return compare_tuned_layouts(a->layout, b->layout) < 0;
    if (a->is_scan != b->is_scan)
        return a->is_scan;
    if (a->type != b->type)
        return a->type < b->type;
    int order = strcmp(format_tuned_types(a).chars, format_tuned_types(b).chars);
    order = order ? order : strcmp(a->op, b->op);
    return order ? order < 0 : a->first < b->first;
}

// In order among its device's lines, and never between a comment and the line below it.
static size_t make_place(tuning_lines_t *file, const tuning_entry_t *entry)
{
    size_t place = 0;
    for (size_t i = 0; i < file->count; i++) {
        const tuning_line_t *line = &file->lines[i];
        if (line->kind != LINE_OTHER && same_tuned_device(&line->entry, entry) &&
            (line->kind == LINE_DEVICE ? place == 0 : comes_before(&line->entry, entry)))
            place = i + 1;
    }
    if (place > 0)
        return place;
    insert_tuning_line(file, file->count, LINE_OTHER, "", entry);
    insert_tuning_line(file, file->count, LINE_DEVICE, NULL, entry);
    return file->count;
}

// Cuts the entry's sizes out of every line that has some of them. It takes the place of one of those.
static void set_choice(tuning_lines_t *file, const tuning_entry_t *entry)
{
    bool placed = false;
    for (size_t i = file->count; i-- > 0;) {
        tuning_entry_t below = file->lines[i].entry, above = below;
        if (file->lines[i].kind != LINE_CHOICE || !tunings_overlap(&below, entry))
            continue;
        remove_line(file, i);
        below.last = entry->first - 1;
        above.first = entry->last + 1;
        if (above.last > entry->last)
            insert_choice(file, i, above);
        if (!placed)
            insert_choice(file, i, *entry);
        if (below.first < entry->first)
            insert_choice(file, i, below);
        placed = true;
    }
    if (!placed)
        insert_choice(file, make_place(file, entry), *entry);
}

static void join_new_neighbours(tuning_lines_t *file)
{
    for (size_t i = file->count; i-- > 1;) {
        tuning_line_t *upper = &file->lines[i - 1], *lower = &file->lines[i];
        tuning_entry_t joined = upper->entry;
        joined.last = lower->entry.last;
        if (upper->kind != LINE_CHOICE || lower->kind != LINE_CHOICE || (upper->text && lower->text) ||
            lower->entry.first == 0 || lower->entry.first - 1 != upper->entry.last ||
            !tunings_overlap(&joined, &lower->entry) || strcmp(joined.params, lower->entry.params) != 0)
            continue;
        remove_line(file, i);
        remove_line(file, i - 1);
        insert_choice(file, i - 1, joined);
    }
}

static void write_choice(const tuning_entry_t *entry, text_t *out)
{
    char range[100] = "";
    append_text(range, sizeof range, "%s..%s", format_size(entry->first).chars,
                entry->last == UINT64_MAX ? "" : format_size(entry->last).chars);
    text_t primitive = {0};
    append_tuned_primitive(&primitive, entry);
    text_printf(out, "%-6s %-3s %s %-12s %s\n", primitive.chars, format_tuned_types(entry).chars, entry->op,
                range, entry->params);
    text_free(&primitive);
}

static void write_lines(const tuning_lines_t *file, text_t *out)
{
    if (!file->has_signature)
        text_printf(out,
                    "%s %d\n# Written by `bench-run tune`. Primitive, type, operator, sizes, and choices as "
                    "--params takes them.\n",
                    TUNING_SIGNATURE, TUNING_FORMAT);
    for (size_t i = 0; i < file->count; i++) {
        const tuning_line_t *line = &file->lines[i];
        if (line->text) {
            text_printf(out, "%s\n", line->text);
        } else if (line->kind == LINE_CHOICE) {
            write_choice(&line->entry, out);
        } else {
            text_printf(out, "device %s ", backends[line->entry.backend]->name);
            text_printf(out, line->entry.nvidia_arch ? "sm_%u" : "-", line->entry.nvidia_arch);
            text_printf(out, " %s\n", line->entry.device);
        }
    }
}

status_t tuning_update(const char *path, const tuning_table_t *found, fault_t *fault)
{
    file_t file = {.path = path};
    TRY(open_for_writing(path, OPEN_IN_TURN, &file.descriptor, fault));
    tuning_lines_t lines = {0};
    text_t text = {0};
    status_t status = tuning_read_lines(&lines, path, fault);
    if (status == STATUS_OK) {
        for (size_t i = 0; i < found->count; i++)
            set_choice(&lines, &found->entries[i]);
        join_new_neighbours(&lines);
        write_lines(&lines, &text);
        status = file_replace(&file, &text, fault);
    }
    text_free(&text);
    tuning_lines_free(&lines);
    return file_close(&file, status, fault);
}
