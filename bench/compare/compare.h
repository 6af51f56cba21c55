// Sets devices side by side, or judges a run against an earlier one. docs/comparing.md has the rules.
#ifndef SCANBENCH_COMPARE_H
#define SCANBENCH_COMPARE_H

#include "document/document.h"
#include "results/collection.h"

typedef enum {
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_UNCLEAR,
    VERDICT_SLOWER,
    VERDICT_BROKEN,
    VERDICT_MISSING,
    VERDICT_COUNT
} verdict_t;
extern const char *const verdict_names[VERDICT_COUNT];

// One case on two sides.
typedef struct {
    const row_t *before, *after; // one may be NULL
    double ratio, low, high;     // after's time over before's, and its interval; NaN unless both have one
    verdict_t verdict;
} pair_t;

// A file, or one device of a file.
typedef struct {
    group_t rows;
    grouping_t winners; // from group_winners; only where the sides are devices
    const char *path, *label;
    bool is_survey;
} side_t;

typedef struct {
    const side_t *before, *after;
    pair_t *pairs;
    size_t count;
} matchup_t;

// Zero-initialise it, then set the first members.
typedef struct {
    bool of_runs; // else of devices
    double margin;

    const collection_t *collection;
    side_t *sides;
    matchup_t *matchups;
    size_t side_count, matchup_count;
    text_t notes; // differences in method, and slow cards; one a line
} file_comparison_t;

// Whether there are several files, and each names only the first one's devices, or all of them.
bool files_name_same_devices(const collection_t *collection);
// Each file must have rows.
status_t comparison_make(file_comparison_t *comparison, const collection_t *collection, fault_t *fault);
// Makes the comparison that the files pose, which is of runs or of several models, if they have cases in
// common.
bool find_comparison(file_comparison_t *comparison, const collection_t *collection);
void comparison_free(file_comparison_t *comparison);

// What became of the cases. One that is not broken, and lacks a time on either side, is untimed, added or
// gone.
typedef struct {
    size_t cases, verdicts[VERDICT_COUNT];
    size_t untimed;   // on the later side, with no time then or now
    size_t added;     // it has a time, and had none or no row
    size_t gone;      // it had a time and has none, or had a row and has none
    size_t absent;    // of those, with no row
    size_t lost_time; // it had a time and has none, broken or not
} tally_t;

void tally_pair(tally_t *tally, const pair_t *pair);

typedef struct {
    double limit; // a share of the earlier time; negative if any slowdown passes
    bool refuses_missing, allows_unclear;
} gate_t;

bool gate_is_set(gate_t gate);
// STATUS_USAGE if the sides have nothing in common, and STATUS_WRONG if the gate fails. Where it passes, the
// fault holds a line that says so.
status_t comparison_judge(const file_comparison_t *comparison, gate_t gate, fault_t *fault);

// Fills an empty document with one screen, which says what it leaves out, unless `all` is set.
void comparison_describe(const file_comparison_t *comparison, bool all, document_t *document);
// For a page: the answer in a few sentences and its headlines, and then what stands behind it.
void comparison_answer(const file_comparison_t *comparison, document_t *document);
void comparison_details(const file_comparison_t *comparison, document_t *document);
void comparison_csv_header(text_t *csv);
void comparison_csv_row(const matchup_t *matchup, const pair_t *pair, text_t *csv);

#endif
