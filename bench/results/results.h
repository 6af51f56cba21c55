// Result rows, and the CSV files that hold them. docs/results.md describes each column.
#ifndef SCANBENCH_RESULTS_H
#define SCANBENCH_RESULTS_H

#include "base/files.h"
#include "base/hash_index.h"
#include "base/text.h"

enum { RESULTS_SCHEMA = 1, PROFILE_SCHEMA = 1 };
#define NO_COUNT UINT64_MAX

// An empty cell is "", NO_COUNT or NaN.
typedef struct {
    uint64_t schema;

    const char *device, *device_id, *backend, *primitive, *algorithm, *type, *op;
    uint64_t n;
    const char *wg;
    uint64_t items;
    const char *params, *in_place;
    uint64_t offset;
    const char *input, *cache;

    const char *status, *reason;
    double max_error;
    const char *repeatable;

    uint64_t samples;
    double median_us, min_us, ci_low_us, ci_high_us;
    uint64_t launches;

    uint64_t bytes;
    double gb_per_s, pct_of_ceiling;
    const char *reference;
    double speedup_vs_reference;

    const char *host, *driver, *compiler, *cub_version, *scanbench_version;
    uint64_t seed;
    const char *utc_time, *throttling, *timer;
    uint64_t shard, shards, shard_cases; // K and N of --shard, and the rows that the whole shard has
    const char *source_digest;           // of a user's kernel
    const char *warning;                 // a doubt that leaves the status as it is
    const char *input_digest;            // of the values of any files of input, gates, offsets and keys

    const char *shape, *segments, *keys, *index_type, *reverse, *out_type, *gates;
    uint64_t axis, segment_count, inner, pitch;

    const char *monotone; // whether a float sum's scan never fell on values of 0 or more
    double host_us;       // the host's time in one launch
    uint64_t out_offset;
    const char *name; // that a file of cases gave it

    // Not columns: where the row was read, if it was. The table does not own the path.
    const char *path;
    uint64_t line;
    const char *run; // the file that names its run, where several runs of its model are shown; else NULL
} row_t;

row_t empty_row(void);
bool row_has_time(const row_t *row);
// Whether it is so much faster than its ceiling that it cannot have done all of its work.
bool row_defies_ceiling(const row_t *row);
// Whether it is a scan or a reduction with a time that can win.
bool row_competes(const row_t *row);
// Whether its time includes the host's, and so is not the device's alone.
bool row_includes_host(const row_t *row);
bool row_passed(const row_t *row);
bool row_ran_on_host(const row_t *row);
bool row_is_baseline(const row_t *row);
bool row_is_reference(const row_t *row);
bool row_is_users_kernel(const row_t *row);
// Whether it was wrong, failed or timed out.
bool row_is_problem(const row_t *row);
// In GB/s, for a row that has a time.
double row_bandwidth(const row_t *row);
// The row as it would be on a flat array.
row_t without_layout(const row_t *row);
// The baseline that bounds the row's primitive: "copy" or "read". NULL where none does.
const char *ceiling_name(const row_t *row);

// Each column has one of these roles, or none. Any set of them is a key, by which rows are matched.
typedef unsigned roles_t;
enum {
    BY_MODEL = 1 << 0,
    BY_CARD = 1 << 1,
    BY_BACKEND = 1 << 2,
    BY_PRIMITIVE = 1 << 3,
    BY_OPERATION = 1 << 4, // what else is computed, and how, that a ceiling ignores
    BY_TYPE = 1 << 5,
    BY_SIZE = 1 << 6,
    BY_PLACEMENT = 1 << 7, // what the arrays hold, and where they are
    BY_ALGORITHM = 1 << 8,
    BY_WORK_GROUP = 1 << 9,
    BY_PARAMS = 1 << 10,
    BY_STATUS = 1 << 11,
    BY_REASON = 1 << 12,
    BY_TIME = 1 << 13,
    BY_HOST = 1 << 14,
    BY_SHARD = 1 << 15,
    BY_SHARD_COUNT = 1 << 16,
    BY_LAYOUT = 1 << 17, // the shape or the segments
    BY_RUN = 1 << 18,    // no column, but the row's `run`

    BY_DEVICE = BY_MODEL | BY_CARD | BY_BACKEND,
    BY_CHOICE = BY_WORK_GROUP | BY_PARAMS,
    // A task is what is computed, at any size. A series is the rows of one task on one device.
    BY_TASK = BY_PRIMITIVE | BY_OPERATION | BY_LAYOUT | BY_TYPE | BY_PLACEMENT,
    BY_SERIES = BY_DEVICE | BY_TASK,
    BY_CASE = BY_SERIES | BY_SIZE | BY_ALGORITHM | BY_CHOICE,
    // A ceiling is measured through the row's own back end. A reference need only have run on the same card.
    BY_BASELINE = BY_DEVICE | BY_TYPE | BY_LAYOUT | BY_PLACEMENT | BY_ALGORITHM,
    BY_REFERENCE = BY_MODEL | BY_CARD | BY_TASK | BY_ALGORITHM,
};

// The row less what its algorithm chose for itself, and with the usual values in the cells that it leaves
// empty. Every key sees a row so, and with BY_CASE that defines "the same case".
row_t case_of(const row_t *row);
bool rows_match(const row_t *a, const row_t *b, roles_t by);
// Appends text that is equal for rows that match. Unlike a grouping, it outlasts the row.
void append_key(text_t *key, const row_t *row, roles_t by);

// Rows that own their text; zero-initialise it.
typedef struct {
    row_t *rows;
    size_t count, capacity;
    text_map_t strings;
} table_t;

// Copies the row, with its text made printable. The pointer lasts until the next row is added.
row_t *table_add(table_t *table, const row_t *row);
// A printable copy that lasts as long as the table.
const char *table_keep_text(table_t *table, const char *chars);
void table_free(table_t *table);

void csv_append_header(text_t *csv);
void csv_append_row(text_t *csv, const row_t *row);
// Quoted where it must be, and never something that a spreadsheet would take for a formula.
void csv_append_text(text_t *csv, const char *cell);

typedef struct {
    bool same_layout;      // the file has our first columns, as we write them, so it can be resumed
    size_t columns;        // that such rows must have
    uint64_t intact_bytes; // up to the end of the last whole row
    bool ends_in_newline;  // at that point
    fault_t note;          // about a last row that was cut short; else empty
} file_report_t;

// Adds the file's rows to the table.
status_t results_read(const char *path, table_t *table, file_report_t *report, fault_t *fault);

// OPEN_RESUME adds the file's rows to `earlier`, and may leave a note for the user.
status_t result_file_open(file_t *file, const char *path, open_mode_t mode, table_t *earlier, fault_t *note,
                          fault_t *fault);
// Writes all of the rows or none.
status_t result_file_append(file_t *file, const row_t *rows, size_t count, fault_t *fault);
// Puts the table in place of all the rows so far, in one step.
status_t result_file_rewrite(file_t *file, const table_t *table, fault_t *fault);

// Fills in the empty derived columns of each new row from the rows so far; zero-initialise it.
typedef struct {
    text_map_t ceilings, references; // to row numbers
    size_t indexed;
} deriver_t;

void derive_columns(deriver_t *deriver, table_t *table, size_t first_new);
void deriver_free(deriver_t *deriver);

typedef struct {
    const row_t **rows;
    size_t count, capacity;
} group_t;

void group_add(group_t *group, const row_t *row);

// Groups of rows that match, in order of first appearance. Set `by`, and zero the rest.
typedef struct {
    roles_t by;
    group_t *groups;
    size_t count, capacity, latest;
    hash_index_t index;
} grouping_t;

// Returns the number of the row's group. The row must last as long as the grouping.
size_t grouping_add(grouping_t *grouping, const row_t *row);
// The group that `row` would join; NULL when there is none.
group_t *grouping_find(const grouping_t *grouping, const row_t *row);
void grouping_free(grouping_t *grouping);
// For qsort, on pointers to rows. Equals stay in the table's order.
int compare_size_then_time(const void *a, const void *b);
void sort_by_size_then_time(group_t *group);
// Sorts by size, and keeps only the fastest row of each size.
void keep_fastest_by_size(group_t *group);
// Keeps the first row, the last, and others evenly between them, up to `most` in all, which is 2 or more.
void keep_evenly(group_t *group, size_t most);

#endif
