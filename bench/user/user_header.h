// The `// key: value` lines that open a user's file. docs/kernels.md says what each means.
#ifndef SCANBENCH_USER_HEADER_H
#define SCANBENCH_USER_HEADER_H

#include "plan/plan.h"

typedef enum { SCHEDULE_PER_TILE, SCHEDULE_SINGLE_LAUNCH, SCHEDULE_HOST } schedule_t;
typedef enum { UNSAID, SAID_YES, SAID_NO } answer_t;

enum { MAX_LISTED = 32, KERNEL_NAME_SIZE = 128, FORMULA_SIZE = 128, FLAGS_SIZE = 1024 };

// With a count of 0, the header allows any value.
typedef struct {
    unsigned values[MAX_LISTED];
    unsigned count;
} listed_t;

bool listed_allows(const listed_t *list, unsigned value);

// Texts are empty where the header lacks the key.
typedef struct {
    bool has_contract; // the primitive and the schedule were read, whatever else is amiss
    primitive_t primitive;
    schedule_t schedule;
    const algorithm_t
        *step;           // of the ladder, whose launches a copy of it gets; such a copy counts as per-tile
    listed_t types, ops; // table indices; never empty
    listed_t wg, items;
    const type_t *out_type; // NULL: the usual one
    bool converts;          // it has that, or lists a half type
    uint64_t scratch_in_all, scratch_per_group;
    answer_t in_place, segments, shape, reverse;
    answer_t keys, inner, pitch; // with keys, `segments` is set too
    listed_t index_types;
    bool allows_any_tie; // an argmin or argmax may give any of the equal winners
    char kernel[KERNEL_NAME_SIZE];
    bool has_local; // even if its formula is amiss
    char local[FORMULA_SIZE], size_multiple[FORMULA_SIZE], size_min[FORMULA_SIZE], size_max[FORMULA_SIZE];
    char compile[FLAGS_SIZE], link[FLAGS_SIZE];
} kernel_header_t;

static inline const type_t *header_output(const kernel_header_t *header, const problem_t *problem)
{
    return header->out_type ? header->out_type : usual_output(problem->op, problem->in);
}

// The key that the header lacks for this form of a layout that it takes; NULL if there is none.
static inline const char *missing_key(const kernel_header_t *header, layout_form_t form)
{
    bool lacks_width = header->segments == SAID_YES &&
                       !listed_allows(&header->index_types, form.is_narrow ? NARROW_INDEX : WIDE_INDEX);
    return form.has_keys != (header->keys == SAID_YES) ? form.has_keys ? "keys: yes" : "segments: yes"
           : form.inner && header->inner != SAID_YES   ? "inner: yes"
           : form.pitch && header->pitch != SAID_YES   ? "pitch: yes"
           : lacks_width ? form.is_narrow ? "index-types: i32" : "index-types: i64"
                         : NULL;
}

// The simplest in which it takes ragged segments.
static inline layout_form_t usual_form(const kernel_header_t *header)
{
    return (layout_form_t){header->keys == SAID_YES,
                           .is_narrow = header->index_types.values[0] == NARROW_INDEX};
}

// The steps of the ladder that a user may copy. NULL after the last.
const algorithm_t *ladder_step(unsigned index);

// The fault gets a line for each mistake.
status_t parse_kernel_header(const char *text, const char *path, kernel_header_t *header, fault_t *fault);
void add_mistake(fault_t *mistakes, const char *path, unsigned line, const char *format, ...) PRINTF_LIKE(4);

// Whole numbers, WG_SIZE, ITEMS and sizeof(TYPE), with + - * / ^ and brackets. False if the text is none of
// that, or a step of it falls outside 0 to 2^64 - 1.
bool evaluate_formula(const char *formula, const case_t *c, uint64_t *value);

// The multiples from `least` to `most`, which are multiples themselves. There is none if `least` is greater.
typedef struct {
    uint64_t multiple, least, most;
} sizes_t;

// Every size, for a built-in algorithm.
sizes_t sizes_for(const case_t *c);
// The nearest of them on that side of n, or else the nearest of all.
uint64_t size_at_most(sizes_t sizes, uint64_t n);
uint64_t size_at_least(sizes_t sizes, uint64_t n);

#endif
