// The words that name a row's task, shape and device.
#include "columns.h"

#include <inttypes.h>
#include <string.h>

void describe_task(const row_t *row, text_t *text)
{
    text_printf(text, "%s, %s%s%s", row->primitive, row->type, *row->op ? " " : "", row->op);
    if (*row->cache)
        text_printf(text, ", %s cache", row->cache);
    text_t cell = {0};
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (!column->phrase)
            continue;
        const char *usual = column->usual ? column->usual : "";
        text_clear(&cell);
        append_cell(&cell, row, column);
        if (cell.length > 0 && strcmp(cell.chars, usual) != 0)
            text_printf(text, strcmp(usual, "false") ? ", %s %s" : ", %s", column->phrase, cell.chars);
    }
    text_free(&cell);
}

void describe_shape(const row_t *row, text_t *text)
{
    if (*row->wg)
        text_printf(text, " wg=%s", row->wg);
    if (row->items != NO_COUNT)
        text_printf(text, " items=%" PRIu64, row->items);
    text_printf(text, "%s%s", *row->params ? " " : "", row->params);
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

void describe_device(const row_t *row, const grouping_t *models, text_t *text)
{
    const group_t *cards = grouping_find(models, row);
    text_printf(text, "%s (%s", row->device, row->backend);
    if (cards && cards->count > 1 && *row->device_id) {
        // As much of a UUID as tells it from the others.
        size_t length = strlen("GPU-01234567");
        for (size_t i = 0; i < cards->count; i++)
            while (length < strlen(row->device_id) &&
                   strcmp(cards->rows[i]->device_id, row->device_id) != 0 &&
                   strncmp(cards->rows[i]->device_id, row->device_id, length) == 0)
                length++;
        text_printf(text, ", %.*s", (int)length, row->device_id);
    }
    text_add(text, ")");
}
