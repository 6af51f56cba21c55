#include "names.h"

#include "columns.h"
#include <inttypes.h>
#include <string.h>

const char *task_name(const row_t *row)
{
    text_t name = {0}, cell = {0};
    text_printf(&name, "%s, %s%s%s", row->primitive, row->type, *row->op ? " " : "", row->op);
    if (*row->cache)
        text_printf(&name, ", %s cache", row->cache);
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (!column->phrase)
            continue;
        const char *usual = column->usual ? column->usual : "";
        text_clear(&cell);
        append_cell(&cell, row, column);
        if (cell.length > 0 && strcmp(cell.chars, usual) != 0)
            text_printf(&name, strcmp(usual, "false") ? ", %s %s" : ", %s", column->phrase, cell.chars);
    }
    text_free(&cell);
    return intern_text(&name);
}

const char *problem_name(const row_t *row)
{
    row_t task = *row;
    task.cache = "";
    return *row->name    ? row->name
           : *row->shape ? task_name(&task)
                         : intern("%s, n = %s", task_name(&task), format_size(row->n).chars);
}

const char *shape_words(const row_t *row)
{
    const char *items = row->items == NO_COUNT ? "" : intern(" items=%" PRIu64, row->items);
    return intern("%s%s%s%s%s", *row->wg ? " wg=" : "", row->wg, items, *row->params ? " " : "", row->params);
}

grouping_t group_models(const group_t *rows)
{
    grouping_t devices = {.by = BY_DEVICE}, models = {.by = BY_MODEL | BY_BACKEND};
    for (size_t i = 0; i < rows->count; i++) {
        size_t known = devices.count;
        if (grouping_add(&devices, rows->rows[i]) == known)
            grouping_add(&models, rows->rows[i]);
    }
    grouping_free(&devices);
    return models;
}

const char *device_label(const row_t *row, const grouping_t *models)
{
    const group_t *cards = grouping_find(models, row);
    const char *run = row->run ? intern(" in %s", row->run) : "";
    if (!cards || cards->count == 1 || !*row->device_id)
        return intern("%s (%s)%s", row->device, row->backend, run);
    // As much of a UUID as tells it from the others.
    size_t length = strlen("GPU-01234567");
    for (size_t i = 0; i < cards->count; i++)
        while (length < strlen(row->device_id) && strcmp(cards->rows[i]->device_id, row->device_id) != 0 &&
               strncmp(cards->rows[i]->device_id, row->device_id, length) == 0)
            length++;
    return intern("%s (%s, %.*s)%s", row->device, row->backend, (int)length, row->device_id, run);
}
