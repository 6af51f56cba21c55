#include "formats.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

void add_note(text_t *notes, const char *format, ...)
{
    text_t note = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&note, format, arguments);
    va_end(arguments);
    text_append_printable(notes, text_chars(&note));
    if (note.length > 0)
        text_add(notes, "\n");
    text_free(&note);
}

static status_t refuse_second_row(const row_t *earlier, const row_t *row, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE,
                "%s:%" PRIu64 ": a second row for the case of %s:%" PRIu64 " (%.60s, %.200s, n=%" PRIu64
                "); remove one, or give compare each run as a file of its own",
                row->path, row->line, earlier->path, earlier->line, row->algorithm,
                intern("%s%s", task_name(row), shape_words(row)), row->n);
}

static bool shards_repeat(const row_t *earlier, const row_t *row)
{
    return earlier->shard != row->shard && (row_is_baseline(row) || row_is_reference(row));
}

static const row_t *first_of_its_group(grouping_t *grouping, const row_t *row)
{
    size_t number = grouping_add(grouping, row);
    return grouping->groups[number].rows[0];
}

status_t settle_repeats(table_t *table, size_t first, bool keep_shard_repeats, fault_t *fault)
{
    grouping_t cases = {.by = BY_CASE}, repeats = {.by = BY_CASE | BY_SHARD};
    status_t status = STATUS_OK;
    size_t kept = first;
    for (size_t i = first; i < table->count && status == STATUS_OK; i++) {
        row_t *row = &table->rows[kept];
        if (kept != i)
            *row = table->rows[i];
        const row_t *earlier = first_of_its_group(&cases, row);
        if (keep_shard_repeats && shards_repeat(earlier, row))
            earlier = first_of_its_group(&repeats, row);
        if (earlier == row)
            kept++;
        else if (shards_repeat(earlier, row) && row_is_problem(row)) // one shard's success must not hide it
            table->rows[earlier - table->rows] = *row;
        else if (!shards_repeat(earlier, row) && !rows_match(earlier, row, BY_STATUS | BY_TIME))
            status = refuse_second_row(earlier, row, fault);
    }
    table->count = kept;
    grouping_free(&cases);
    grouping_free(&repeats);
    return status;
}

status_t collection_read(collection_t *collection, const char *path, fault_t *fault)
{
    table_t *table = &collection->table;
    size_t first = table->count;
    profile_format_t profiles = {.collection = collection};
    nvbench_format_t imported = {.table = table, .assumed = &collection->assumed};
    result_format_t results = {.table = table};
    csv_format_t formats[] = {profile_format(&profiles), result_format(&results), nvbench_format(&imported)};
    file_report_t report;
    status_t status = read_records(path, formats, COUNT_OF(formats), &report, fault);
    text_map_free(&profiles.cases);
    text_map_free(&profiles.metrics);
    TRY(status);

    add_note(&collection->notes, "%s", report.note.message);
    add_note(&collection->notes, "%s", imported.note.message);
    if (collection->for_merging && *results.unknown_column.chars)
        add_note(&collection->notes, "%s: columns that the schema lacks, such as '%s', are not copied", path,
                 results.unknown_column.chars);
    if (imported.rows > 0)
        drop_needless_params(table, first);
    TRY(settle_repeats(table, first, collection->for_merging, fault));
    collection->sources =
        grow(collection->sources, collection->source_count, &collection->source_capacity, sizeof(source_t));
    collection->sources[collection->source_count++] = (source_t){path, first, table->count};
    return STATUS_OK;
}

grouping_t group_source(const collection_t *collection, const source_t *source, roles_t by)
{
    table_t part = {collection->table.rows + source->first, .count = source->end - source->first};
    return group_table(&part, by, NULL);
}

void collection_derive(collection_t *collection)
{
    // A row's own file has the ceiling that was measured beside it.
    table_t *table = &collection->table;
    size_t count = table->count;
    for (size_t i = 0; i < collection->source_count; i++) {
        const source_t *source = &collection->sources[i];
        deriver_t deriver = {.indexed = source->first};
        table->count = source->end;
        derive_columns(&deriver, table, source->first);
        deriver_free(&deriver);
    }
    table->count = count;
}

void collection_filter(collection_t *collection, row_test_t keeps, void *context)
{
    table_t *table = &collection->table;
    size_t kept = 0;
    for (source_t *source = collection->sources; source < collection->sources + collection->source_count;
         source++) {
        size_t first = kept;
        for (size_t i = source->first; i < source->end; i++)
            if (keeps(&table->rows[i], context))
                table->rows[kept++] = table->rows[i];
        *source = (source_t){source->path, first, kept};
    }
    table->count = kept;
    kept = 0;
    for (size_t i = 0; i < collection->profile_count; i++) {
        if (keeps(&collection->profiles[i].subject, context))
            collection->profiles[kept++] = collection->profiles[i];
        else
            free(collection->profiles[i].metrics);
    }
    collection->profile_count = kept;
}

void note_defied_ceilings(const table_t *table, text_t *notes)
{
    enum { MOST_NAMED = 5 };
    grouping_t algorithms = group_table(table, BY_MODEL | BY_BACKEND | BY_ALGORITHM, row_defies_ceiling);
    for (size_t i = 0; i < algorithms.count && i < MOST_NAMED; i++) {
        const group_t *group = &algorithms.groups[i];
        const row_t *row = group->rows[0];
        add_note(notes,
                 "warning: %s is far beyond its ceiling in %zu case%s on %s (%s), such as %.1f times as fast "
                 "as %s at "
                 "n = %s. It may be skipping work, so it is no winner there.",
                 row->algorithm, group->count, group->count == 1 ? "" : "s", row->device, row->backend,
                 row->pct_of_ceiling / 100, ceiling_name(row), format_size(row->n).chars);
    }
    if (algorithms.count > MOST_NAMED)
        add_note(notes, "warning: so are %zu more algorithms; merge fills in the warning column of each row.",
                 algorithms.count - MOST_NAMED);
    grouping_free(&algorithms);
}

// Shards of one sweep on one model make one run, until a shard comes again. Returns the run's first file.
static size_t find_run(const collection_t *collection, size_t file, text_map_t *seen)
{
    grouping_t shards = group_source(collection, &collection->sources[file], BY_SHARD | BY_SHARD_COUNT);
    const row_t *first = shards.count ? shards.groups[0].rows[0] : NULL;
    bool is_sharded = first != NULL;
    size_t turn = 0;
    for (size_t i = 0; i < shards.count && is_sharded; i++) {
        const row_t *row = shards.groups[i].rows[0];
        is_sharded = row->shard != NO_COUNT && row->shards == first->shards;
        const char *shard = intern("%" PRIu64 "/%" PRIu64 " %s", row->shard, row->shards, first->device);
        turn = max_u64(turn, text_map_add(seen, shard)->value++);
    }
    grouping_free(&shards);
    if (!is_sharded)
        return file;
    text_entry_t *run =
        text_map_add(seen, intern("run %zu of %" PRIu64 " %s", turn, first->shards, first->device));
    run->value = run->value ? run->value : file + 1;
    return run->value - 1;
}

static void join_shards(collection_t *collection)
{
    size_t files = collection->source_count, count = 0, *runs = allocate_zeroed(files, sizeof *runs);
    text_map_t seen = {0};
    for (size_t file = 0; file < files; file++)
        runs[file] = find_run(collection, file, &seen);
    table_t *table = &collection->table;
    row_t *rows = allocate_zeroed(table->count, sizeof *rows);
    source_t *sources = collection->sources;
    collection->source_count = 0;
    for (size_t run = 0; run < files; run++) {
        size_t first = count;
        for (size_t file = run; file < files; file++)
            for (size_t i = sources[file].first; runs[file] == run && i < sources[file].end; i++)
                rows[count++] = table->rows[i];
        if (count > first)
            sources[collection->source_count++] = (source_t){sources[run].path, first, count};
    }
    free(table->rows);
    table->rows = rows;
    table->capacity = count;
    text_map_free(&seen);
    free(runs);
}

void collection_part_runs(collection_t *collection)
{
    join_shards(collection);
    const source_t *end = collection->sources + collection->source_count;
    grouping_t runs = {.by = BY_MODEL};
    for (const source_t *source = collection->sources; source < end; source++) {
        grouping_t models = group_source(collection, source, BY_MODEL);
        for (size_t i = 0; i < models.count; i++)
            grouping_add(&runs, models.groups[i].rows[0]);
        grouping_free(&models);
    }
    row_t *rows = collection->table.rows;
    for (const source_t *source = collection->sources; source < end; source++)
        for (row_t *row = rows + source->first; row < rows + source->end; row++)
            row->run = grouping_find(&runs, row)->count > 1 ? source->path : NULL;
    grouping_free(&runs);
}

void collection_free(collection_t *collection)
{
    for (size_t i = 0; i < collection->profile_count; i++)
        free(collection->profiles[i].metrics);
    free(collection->profiles);
    free(collection->sources);
    table_free(&collection->table);
    text_free(&collection->notes);
    *collection = (collection_t){0};
}
