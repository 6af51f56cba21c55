// A batch is the cases that share one input. The settings say how they are checked and timed.
#ifndef SCANBENCH_BATCH_H
#define SCANBENCH_BATCH_H

#include "problem/dataset.h"
#include "stopwatch.h"
#include <signal.h>

typedef struct input input_t;

struct input {
    const char *name;
    const generator_t *generator; // NULL for a file
    dataset_t files[TYPE_COUNT];  // the file as each type that it was read as
    const input_t *gates;         // those that the user gave to go with it; else NULL
    double constant;              // every value of gates that have neither a generator nor a file
};

// As any one of those types; NULL for a generator.
static inline const dataset_t *file_of(const input_t *input)
{
    for (size_t type = 0; type < TYPE_COUNT; type++)
        if (input->files[type].values)
            return &input->files[type];
    return NULL;
}

typedef struct {
    const input_t *input;
    problem_t problem; // but for the primitive, which is each case's own
    uint64_t offset;
    cache_mode_t cache;
    bool times_ceiling[SCAN_INCLUSIVE + 1], times_floor; // unless an earlier batch has the same
    bool has_baselines;
    bool is_shared; // among the shards, each of which has some of its cases

    // An edge case's batch is one case of this kernel, in this shape.
    const user_kernel_t *edge_kernel;
    shape_t wg;
    unsigned items;
    bool is_for_sanitizer;

    const char *name;    // for the rows of its cases; may be NULL
    bool is_listed;      // or drawn, so that its problem's primitive is the only one
    bool in_place;       // of such a problem
    uint64_t out_offset; // the same
    bool is_brief;       // its cases meet only its own input, and run once unless they are timed
    bool spares_python;  // Python's peers take it only if the user has named them
    const case_t *later; // cases of later batches, whose programs are built with this one's
    size_t later_count;
} batch_t;

typedef enum { SANITIZE_KERNELS, SANITIZE_ALL, SANITIZE_NONE } sanitize_t;

typedef struct {
    bool timed;
    bool bare;        // each case runs once, in this process, in buffers of its exact sizes
    bool tries_edges; // each case also meets its operator's edge inputs and NaN, and runs in place
    sanitize_t sanitize;
    uint64_t seed;
    unsigned repeats;       // further checks, each with new data
    double timeout_seconds; // for each step of a case: its build, a check, a sample
    double sample_seconds;  // after which a case stops sampling, tight or not
    double precision;       // the half-width of a tight interval, as a share of the median
    FILE *values;           // gets the first case's output; may be NULL
    const char *values_path;
    const volatile sig_atomic_t *interrupted; // may be NULL
} settings_t;

#endif
