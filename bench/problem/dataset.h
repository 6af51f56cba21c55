// Input arrays: generated from a seed, or read from a user's file.
#ifndef SCANBENCH_DATASET_H
#define SCANBENCH_DATASET_H

#include "problem.h"
#include <stdio.h>

typedef struct {
    const type_t *type;
    uint64_t n;
    void *values;
    dimensions_t shape; // as a .npy file gives it
    uint64_t digest;    // of a file's values
} dataset_t;

void dataset_free(dataset_t *dataset);

// Where the input of a minimum or a maximum has its extreme.
typedef enum { PEAK_LATE, PEAK_FIRST, PEAK_LAST, PEAK_ANYWHERE } peak_t;

typedef struct {
    const char *name;
    const char *summary;
    const char *words; // for a message, after "on"; NULL where there is nothing to say
    // With neither of these, the input is the operator's fill_random. The second makes its gates too.
    bits_t (*element)(const recipe_t *recipe, uint64_t index);
    double (*along)(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise); // each segment
    double (*gate)(uint64_t noise);                                                          // may be NULL
    peak_t peak;
    bool sums_exactly; // in floats, in any order
} generator_t;

enum {
    GENERATOR_RANDOM,
    GENERATOR_SMALL_INTEGERS,
    GENERATOR_ONES,
    GENERATOR_ASCENDING,
    GENERATOR_EXTREME_FIRST,
    GENERATOR_EXTREME_LAST,
    GENERATOR_NEGATIVE,
    GENERATOR_POSITIVE,
    GENERATOR_INFINITE,
    GENERATOR_FULL_WIDTH,
    GENERATOR_ZEROS,
    GENERATOR_NEGATIVE_ZERO,
    GENERATOR_LIMITS,
    GENERATOR_NAN,
    GENERATOR_SCATTERED,
    GENERATOR_SUBNORMAL,
    GENERATOR_PROBABILITIES,
    GENERATOR_ZERO_GATES,
    GENERATOR_SMALL_GATES,
    GENERATOR_LARGE_GATES,
    GENERATOR_NEGATIVE_GATES,
    GENERATOR_ZERO_START,
    GENERATOR_INFINITE_START,
    GENERATOR_SWINGS,
    GENERATOR_COUNT
};
extern const generator_t generators[GENERATOR_COUNT];

// NULL when there is none.
const generator_t *find_generator(const char *name);

// A recurrence's gates where neither the user nor the input's generator has any: signs for an input that sums
// exactly, and else just below 1.
extern const generator_t sign_gates, fading_gates;

// Fills `dataset`, whose type and n are set. STATUS_LIMIT when the host has no room.
status_t dataset_generate(dataset_t *dataset, const generator_t *generator, const op_t *op, uint64_t seed,
                          fault_t *fault);
// The same as the problem's input, which sets the type and n.
status_t generate_input(dataset_t *dataset, const generator_t *generator, const problem_t *problem,
                        uint64_t seed, fault_t *fault);
// The generator's gates if it has any, and else its values.
status_t generate_gates(dataset_t *dataset, const generator_t *generator, const problem_t *problem,
                        uint64_t seed, fault_t *fault);
// Leaves `*offsets` as it is if the problem has neither offsets nor keys. They are released with free().
status_t generate_offsets(const problem_t *problem, void **offsets, fault_t *fault);

// Reads .npy, raw .bin or text into `dataset`. Where its type is NULL, the file decides.
// `note` gets what the user should know of how the file was read.
status_t dataset_read(dataset_t *dataset, const char *path, fault_t *note, fault_t *fault);

// Writes .npy or text, by the path's ending. Errors are left in the stream.
void values_write_header(FILE *file, const char *path, const type_t *type, dimensions_t shape);
void values_write(FILE *file, const char *path, const type_t *type, const void *values, uint64_t count);

#endif
