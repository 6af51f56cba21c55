// An operator from a user's file: one text of plain C, for the host's reference and for the devices.
// docs/operators.md has the contract.
#ifndef SCANBENCH_USER_OPERATOR_H
#define SCANBENCH_USER_OPERATOR_H

#include "problem/dataset.h"
#include "problem/op_parts.h"
#include "sources.h"

// The text as compiled for the host, for one pair of types. A half is passed as a float.
typedef struct {
    unsigned state_bytes;
    void (*identity)(void *state);
    void (*lift)(void *state, const void *value, int64_t index);
    void (*combine)(void *both, const void *earlier, const void *later);
    void (*finish)(void *output, const void *state);
} host_operator_t;

typedef struct {
    op_t op; // first, so that a problem's operator leads back here
    double tolerance;
    bool lists_types;
    text_t name, text, kernel_text; // the second with its includes in place
    sources_t sources;
    void *objects[TYPE_COUNT][TYPE_COUNT]; // by the input's type and the output's, as dlopen gave them
    const host_operator_t *compiled[TYPE_COUNT][TYPE_COUNT];
} user_operator_t;

// Of an operator that has a path.
static inline const user_operator_t *user_operator_of(const op_t *op)
{
    return (const user_operator_t *)op;
}

static inline bool names_operator_file(const char *word)
{
    return ends_with_any_case(word, ".h");
}

// The name that its rows have. It fails for that of a built-in operator.
status_t name_user_operator(const char *path, text_t *name, fault_t *fault);
// Keeps pointers to the path and to the options' words. After a failure the operator must still be freed.
status_t user_operator_read(user_operator_t *user, const char *path, const source_options_t *options,
                            fault_t *fault);
void user_operator_free(user_operator_t *user);

// Every pair of types that a case has must be compiled first.
status_t compile_user_operator(user_operator_t *user, const type_t *in, const type_t *out, fault_t *fault);

// The range of a float type leaves out its ends, which are the infinities and the largest numbers.
typedef enum { MILD_VALUES, WHOLE_RANGE, FLOATS_ENDS, FILE_VALUES } law_values_t;

typedef struct {
    problem_t problem;
    law_values_t values;
    uint64_t seed;
    const dataset_t *file;
} law_trial_t;

// STATUS_WRONG, with the values, if the problem's operator breaks a law that the kernels rely on.
status_t check_laws(const law_trial_t *trial, fault_t *fault);

// The reference, and the input, of every such operator.
extern const folding_t user_folding;
void fill_for_user(const recipe_t *recipe, uint64_t begin, uint64_t end);

fold_t user_identity(const problem_t *problem);
fold_t user_lift(const problem_t *problem, bits_t element, uint64_t index);
// Before any rounding to a half.
long double user_finish(const problem_t *problem, const fold_t *fold);
// How far an output may be from `expected`, which is that of the fold.
long double user_bound(const problem_t *problem, const fold_t *fold, long double expected);

// The type in which the operator sees an element.
static inline const type_t *seen_type(const type_t *type)
{
    return is_half(type) ? &types[TYPE_F32] : type;
}

#endif
