// The parts of a comparison's document.
#ifndef SCANBENCH_COMPARE_TEXT_H
#define SCANBENCH_COMPARE_TEXT_H

#include "compare.h"

// How much faster one side is, on large arrays and on small ones, and what became of its cases.
void describe_headline(const file_comparison_t *comparison, const matchup_t *matchup, document_t *document);

// The same in a line.
void state_headline(const file_comparison_t *comparison, const matchup_t *matchup, text_t *lines);

// The broken cases and, between runs, those that surely changed, most urgent first. With `all`, every matched
// case of two runs. It stops when the document has about `most_lines`, and returns how many it left out.
size_t describe_changes(const file_comparison_t *comparison, bool all, size_t most_lines,
                        document_t *document);
void describe_one_sided(const matchup_t *matchup, document_t *document);

// The rest are for devices.

// Each device's best algorithm at the largest size of the main tasks.
void describe_best_at_largest(const file_comparison_t *comparison, document_t *document);
// The same at each size of each task, and where the winners change. Letters stand for the devices.
void describe_best_by_size(const file_comparison_t *comparison, document_t *document);
// Each case that several devices ran, with a column for each letter.
void describe_side_by_side(const file_comparison_t *comparison, document_t *document);

#endif
