#include "tuning.h"

#include "base/base.h"
#include <stdlib.h>

void tuning_free(tuning_table_t *table)
{
    free(table->entries);
    *table = (tuning_table_t){0};
}

tuning_entry_t tuning_entry_for(const case_t *c, const device_facts_t *device)
{
    tuning_entry_t entry = {device->backend, device->nvidia_arch, .is_scan = c->problem.primitive != REDUCE,
                            .type = c->problem.in, .op = c->problem.op};
    text_t name = {0}; // as a file would give it back
    text_append_printable(&name, device->name);
    copy_text(entry.device, sizeof entry.device, name.chars ? trim(name.chars) : "");
    text_free(&name);
    return entry;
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
        if (old.first > entry->last || old.last < entry->first || old.shipped != entry->shipped ||
            old.type != entry->type || old.op != entry->op || old.is_scan != entry->is_scan ||
            old.backend != entry->backend || strcmp(old.device, entry->device) != 0)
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

const char *tuning_find(const tuning_table_t *table, const case_t *c, const device_facts_t *device)
{
    tuning_entry_t wanted = tuning_entry_for(c, device);
    const char *params = NULL;
    int best = -1;
    for (const tuning_entry_t *entry = table->entries; entry && entry < table->entries + table->count;
         entry++) {
        if (entry->backend != wanted.backend || entry->is_scan != wanted.is_scan ||
            entry->op != c->problem.op || entry->type->bytes != c->problem.in->bytes ||
            c->problem.n < entry->first || c->problem.n > entry->last)
            continue;
        bool same_device = strcmp(entry->device, wanted.device) == 0;
        bool same_arch = entry->nvidia_arch && entry->nvidia_arch == wanted.nvidia_arch;
        int nearness = 4 * same_device + 2 * !entry->shipped + (entry->type == c->problem.in);
        if ((same_device || same_arch) && nearness > best) {
            best = nearness;
            params = entry->params;
        }
    }
    return params;
}
