// What the files that a user brings hold: result rows, rows imported from nvbench, and profiles.
#ifndef SCANBENCH_COLLECTION_H
#define SCANBENCH_COLLECTION_H

#include "names.h"

// What the user says of nvbench's rows, where they do not say it themselves. NULL where nothing is said.
typedef struct {
    const char *primitive, *type, *out_type, *op, *algorithm, *cache, *input, *n;
    const char *size; // the name of the axis that counts the elements
} assumptions_t;

// Takes one key=value word, which must last as long as the assumptions.
status_t assume(assumptions_t *assumed, const char *word, fault_t *fault);

typedef struct {
    uint64_t launch; // from 1; NO_COUNT for the whole case
    const char *kernel, *name, *unit, *source;
    double value;
    const char *sentence; // of a diagnosis, which has no value
} metric_t;

typedef struct {
    row_t subject; // only the case's cells are filled
    metric_t *metrics;
    size_t count, capacity;
} profile_t;

// As "local wg=256 items=4: scan-inclusive, u32 sum, n = 2^20".
const char *profile_name(const profile_t *profile);

// A file's rows in the table.
typedef struct {
    const char *path;
    size_t first, end;
} source_t;

// Zero-initialise it, then set the first members.
typedef struct {
    assumptions_t assumed;
    bool takes_profiles;
    bool for_merging; // keeps the rows that shards repeat, and notes the columns that would be lost

    table_t table;
    source_t *sources;
    size_t source_count, source_capacity;
    profile_t *profiles;
    size_t profile_count, profile_capacity;
    text_t notes; // for the user, one a line
} collection_t;

// Adds a file, in which no case may have two different rows. The path must outlast the collection.
status_t collection_read(collection_t *collection, const char *path, fault_t *fault);
// Fills in the derived cells that the files left empty.
void collection_derive(collection_t *collection);
// Drops the rows and profiles that fail the test.
typedef bool (*row_test_t)(const row_t *row, void *context);
void collection_filter(collection_t *collection, row_test_t keeps, void *context);
// Makes a source of each run that has rows, which is a file or the shards of one sweep, and sets `run` in the
// rows of each model that is in several.
void collection_part_runs(collection_t *collection);
// Makes one run, and one source, of one or more files. Notes the shards that are absent or short.
status_t collection_merge(collection_t *collection, fault_t *fault);
void collection_free(collection_t *collection);

// Drops, from `first` on, each row that is a copy of an earlier one, and the baselines and references that
// shards repeat, unless those are to be kept. Any other second row for a case is an error.
status_t settle_repeats(table_t *table, size_t first, bool keep_shard_repeats, fault_t *fault);

// The rows of one kind, such as row_has_time, counted or grouped. A kind of NULL groups them all.
typedef bool (*row_kind_t)(const row_t *row);
bool row_was_skipped(const row_t *row);
size_t count_rows(const group_t *rows, row_kind_t kind);
grouping_t group_rows(const group_t *rows, roles_t by, row_kind_t kind);
grouping_t group_table(const table_t *table, roles_t by, row_kind_t kind);
grouping_t group_source(const collection_t *collection, const source_t *source, roles_t by);

// Names the algorithms that have rows far beyond their ceilings.
void note_defied_ceilings(const table_t *table, text_t *notes);
void add_note(text_t *notes, const char *format, ...) PRINTF_LIKE(2);

#endif
