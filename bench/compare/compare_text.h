// The parts of a comparison's document that only devices have.
#ifndef SCANBENCH_COMPARE_TEXT_H
#define SCANBENCH_COMPARE_TEXT_H

#include "compare.h"

enum { MOST_LISTED = 30 };

// Each device's best algorithm and shape at each size, and where the winners change.
void describe_best_by_size(const file_comparison_t *comparison, document_t *document);
// Each case that several devices ran, with a column for each device.
void describe_side_by_side(const file_comparison_t *comparison, bool all, document_t *document);
// The geometric mean of after's best time over before's, at the sizes that both ran. NaN if there are none.
double best_against_best(const matchup_t *matchup);

void say_what_is_left_out(document_t *document, size_t shown, size_t count);

#endif
