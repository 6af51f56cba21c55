// A user's operator as text, from a file or from a caller of the library. docs/operators.md has the contract.
#ifndef SCANBENCH_OPERATOR_TEXT_H
#define SCANBENCH_OPERATOR_TEXT_H

#include "operators.h"

// Sets what the text's comments say, in an operator that has its path. `usual_type` is set only if they list
// types.
status_t parse_operator_header(op_t *op, const char *text, double *tolerance, fault_t *fault);
// Takes the system's headers out of `text`, and gives the operator a form of it that devices compile, which
// is kept in `kernel_text`.
status_t adapt_operator_text(op_t *op, text_t *text, text_t *kernel_text, fault_t *fault);

#endif
