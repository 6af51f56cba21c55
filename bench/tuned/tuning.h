// Tuning files: the shapes that `tuned` is measured to be fastest in, by device and case.
#ifndef SCANBENCH_TUNING_H
#define SCANBENCH_TUNING_H

#include "tuned.h"

#define TUNING_SIGNATURE "scanbench-tuning"
enum { TUNING_FORMAT = 1 };

typedef enum {
    TUNED_FLAT,
    TUNED_ROWS,
    TUNED_COLUMNS,
    TUNED_RAGGED,
    TUNED_KEYS,
    TUNED_KIND_COUNT
} tuned_kind_t;
extern const char *const tuned_kind_names[TUNED_KIND_COUNT];

// Layouts that are alike enough to share a tuning.
typedef struct {
    tuned_kind_t kind;
    uint64_t measure; // the length of rows, the mean length of ragged segments, the number of columns, or a
                      // key's bytes
} tuned_layout_t;

// Rounds the measure up to a power of two, unless it is a number of columns that the kernel is built for.
tuned_layout_t make_tuned_layout(tuned_kind_t kind, uint64_t measure);
// A reversed flat array is one row.
tuned_layout_t tuned_layout_of(const problem_t *problem);
int compare_tuned_layouts(tuned_layout_t a, tuned_layout_t b);

typedef struct {
    backend_id_t backend;
    unsigned nvidia_arch;
    char device[128];
    bool is_scan;
    tuned_layout_t layout;
    const type_t *type, *out_type; // the latter is NULL for the operator's usual one
    // A shape that suits one operator can run out of registers with another. A user's is "NAME.h".
    char op[128];
    uint64_t first, last; // the sizes that it is for; `last` may be UINT64_MAX
    char params[PARAMS_SIZE];
    bool shipped;
} tuning_entry_t;

// Zero-initialise it.
typedef struct {
    tuning_entry_t *entries;
    size_t count, capacity;
} tuning_table_t;

void tuning_free(tuning_table_t *table);

// An entry for the case's device, primitive, layout, type and operator, with no sizes or params yet.
tuning_entry_t tuning_entry_for(const case_t *c, const device_facts_t *device);
// The first word of its line: "scan", or "reduce/rows:2^12".
void append_tuned_primitive(text_t *text, const tuning_entry_t *entry);
// "u8", or "u8:u32" with an output type.
short_text_t format_tuned_types(const tuning_entry_t *entry);
bool same_tuned_device(const tuning_entry_t *a, const tuning_entry_t *b);
// Whether some case falls under both.
bool tunings_overlap(const tuning_entry_t *a, const tuning_entry_t *b);
// Adds the entry, cutting its sizes out of the others of its device, primitive, type and operator.
void tuning_set(tuning_table_t *table, const tuning_entry_t *entry);
// Whether the entry applies to the cases of `wanted` that have its layout and its sizes.
bool tuning_may_serve(const tuning_entry_t *entry, const tuning_entry_t *wanted);
// The params of the nearest entry for the operator: of this device, else of its architecture; the user's,
// else a shipped one; of this type, else of one as wide. NULL when there is none.
const char *tuning_find(const tuning_table_t *table, const case_t *c, const device_facts_t *device);
// Whether any of the user's own entries is for the device, or for its architecture.
bool tuning_covers(const tuning_table_t *table, const device_facts_t *device);

typedef enum { LINE_OTHER, LINE_DEVICE, LINE_CHOICE } tuning_line_kind_t;

typedef struct {
    tuning_line_kind_t kind;
    char *text; // as the file has it; NULL for a line that is to be written from its entry
    tuning_entry_t entry;
} tuning_line_t;

// A file, line by line; zero-initialise it.
typedef struct {
    tuning_line_t *lines;
    size_t count, capacity;
    bool has_signature;
} tuning_lines_t;

// After a failure the lines must still be freed.
status_t tuning_read_lines(tuning_lines_t *file, const char *path, fault_t *fault);
void insert_tuning_line(tuning_lines_t *file, size_t place, tuning_line_kind_t kind, const char *text,
                        const tuning_entry_t *entry);
void tuning_lines_free(tuning_lines_t *file);

status_t tuning_read(tuning_table_t *table, const char *path, fault_t *fault);
status_t tuning_read_shipped(tuning_table_t *table, fault_t *fault);
// The file that `tune` writes when no option names another.
bool find_own_tuning_file(text_t *path);
// The shipped files, and that one if it exists.
status_t tuning_read_usual(tuning_table_t *table, fault_t *fault);
// Reads the file afresh, sets the entries in it and replaces it, all under a lock.
status_t tuning_update(const char *path, const tuning_table_t *found, fault_t *fault);

enum { MAX_CANDIDATES = 48 };

typedef struct candidates {
    char params[MAX_CANDIDATES][PARAMS_SIZE];
    size_t count;
} candidates_t;

// The shapes worth timing for the case. The first is the one that `tuned` has with no tuning file.
void list_candidates(const case_t *c, const device_facts_t *device, candidates_t *candidates);

#endif
