// Tuning files: the shapes that `tuned` is measured to be fastest in, by device and case.
#ifndef SCANBENCH_TUNING_H
#define SCANBENCH_TUNING_H

#include "params.h"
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
    bool is_shifted;  // as a case that is skewed
} tuned_layout_t;

// As a line has it: the measure is rounded up to a power of two, unless it is a small number of columns.
tuned_layout_t round_layout(tuned_layout_t layout);
// A reversed flat array is one row, unless it is mirrored.
tuned_layout_t tuned_layout_of(const case_t *c);
int compare_tuned_layouts(tuned_layout_t a, tuned_layout_t b);

// The problems of one task that one program serves, at any offset and in place or not.
typedef struct {
    case_t sample;
    tuned_layout_t layout; // the sample's; the others differ in their measure alone
    bounds_t n, measure;
} problem_class_t;

// Every size and measure, until lines and designs narrow them.
problem_class_t class_of(const case_t *c);

static inline bool is_within(bounds_t bounds, uint64_t value)
{
    return value >= bounds.least && value <= bounds.most;
}

// Whether the value is in `part`. The bounds keep only its side of each of the part's ends.
bool split_bounds(bounds_t *bounds, uint64_t value, bounds_t part);

static inline uint64_t with_slack(uint64_t size)
{
    return size + size / 256;
}

typedef struct {
    backend_id_t backend;
    unsigned nvidia_arch;
    char device[128];                // for a default: nvidia, gpu or cpu
    unsigned units, bytes_per_cycle; // of the device that a default is for; otherwise 0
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
// The params of the nearest entry for the operator: of this device, else of its architecture; the user's,
// else a shipped one; of this type, else of one as wide. NULL when there is none. The class keeps only the
// problems that have the same entry.
const char *tuning_for_class(const tuning_table_t *table, problem_class_t *served,
                             const device_facts_t *device);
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
// Goes through the defaults, or else the devices' lines, that are built into the program.
status_t read_embedded_tuning(bool defaults, void (*take)(void *context, const tuning_entry_t *entry),
                              void *context, fault_t *fault);
status_t tuning_read_shipped(tuning_table_t *table, fault_t *fault);
// The file that `tune` writes when no option names another.
bool find_own_tuning_file(text_t *path);
// The shipped files, and that one if it exists.
status_t tuning_read_usual(tuning_table_t *table, fault_t *fault);
// Reads the file afresh, sets the entries in it and replaces it, all under a lock.
status_t tuning_update(const char *path, const tuning_table_t *found, fault_t *fault);

enum { MAX_CANDIDATES = 24 };

typedef struct {
    char params[MAX_CANDIDATES][PARAMS_SIZE];
    tuning_t shapes[MAX_CANDIDATES]; // before they were fitted to the device
    size_t count;
} candidates_t;

// The shapes worth timing for the case: its default, then the best so far if that is another, and then the
// best one's neighbours. `best` is NULL at first, and other designs' defaults are then among them.
void list_candidates(const case_t *c, const device_facts_t *device, const tuning_t *best,
                     candidates_t *candidates);

#endif
