// Joins files as one run, and finds what its shards lack.
#include "collection.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_shards(const void *a, const void *b)
{
    uint64_t x = (*(const row_t *const *)a)->shard, y = (*(const row_t *const *)b)->shard;
    return (x > y) - (x < y);
}

static void list_gap(uint64_t first, uint64_t last, text_t *list)
{
    if (first > last)
        return;
    text_printf(list, "%s%" PRIu64, list->length ? ", " : "", first);
    if (last > first)
        text_printf(list, "%s%" PRIu64, last > first + 1 ? " to " : ", ", last);
}

static void note_absent_shards(group_t *sweep, text_t *notes)
{
    qsort(sweep->rows, sweep->count, sizeof(const row_t *), compare_shards);
    const row_t *first = sweep->rows[0];
    text_t list = {0};
    uint64_t seen = 0, present = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        list_gap(seen + 1, sweep->rows[i]->shard - 1, &list);
        present += sweep->rows[i]->shard != seen;
        seen = sweep->rows[i]->shard;
    }
    list_gap(seen + 1, first->shards, &list);
    bool several = first->shards - present > 1;
    if (list.length > 0)
        add_note(notes, "%s: shard%s %s of %" PRIu64 " %s missing", first->device, several ? "s" : "",
                 list.chars, first->shards, several ? "are" : "is");
    text_free(&list);
}

static void note_short_shard(const group_t *shard, text_t *notes)
{
    const row_t *last = shard->rows[shard->count - 1];
    // Several machines may each have run this shard of the same grid.
    if (last->shard_cases != NO_COUNT && last->shard_cases > 0 && shard->count % last->shard_cases != 0)
        add_note(notes,
                 "%s: shard %" PRIu64 " of %" PRIu64 " is short, with %" PRIu64 " of its %" PRIu64
                 " rows; --resume completes it",
                 last->path, last->shard, last->shards, shard->count % last->shard_cases, last->shard_cases);
}

static bool is_of_shard(const row_t *row)
{
    return row->shard != NO_COUNT;
}

// Returns whether there is nothing to note.
static bool note_gaps(const table_t *table, text_t *notes)
{
    size_t before = notes->length;
    grouping_t sweeps = group_table(table, BY_MODEL | BY_SHARD_COUNT, is_of_shard);
    grouping_t shards = group_table(table, BY_SHARD | BY_SHARD_COUNT, is_of_shard);
    for (size_t i = 0; i < sweeps.count; i++)
        note_absent_shards(&sweeps.groups[i], notes);
    for (size_t i = 0; i < shards.count; i++)
        note_short_shard(&shards.groups[i], notes);
    grouping_free(&sweeps);
    grouping_free(&shards);
    return notes->length == before;
}

status_t collection_merge(collection_t *collection, fault_t *fault)
{
    table_t *table = &collection->table;
    collection_derive(collection);
    TRY(settle_repeats(table, 0, true, fault));
    // While a part is missing the shards stay as they are, so that a later merge can count their rows.
    if (note_gaps(table, &collection->notes)) {
        TRY(settle_repeats(table, 0, false, fault));
        for (row_t *row = table->rows; row < table->rows + table->count; row++)
            row->shard = row->shards = row->shard_cases = NO_COUNT;
    }
    collection->source_count = 1;
    collection->sources[0].end = table->count;
    collection_derive(collection); // a row's reference may have run in another part
    return STATUS_OK;
}
