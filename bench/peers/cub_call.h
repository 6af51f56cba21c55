// The boundary between the C host code and the C++ that calls CUB.
#ifndef SCANBENCH_CUB_CALL_H
#define SCANBENCH_CUB_CALL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CUB_BY_OFFSETS, // also the plain call for a flat array
    CUB_BY_KEY,
    CUB_OF_FIXED_SIZE,
    CUB_BY_HEAD_FLAGS,
    CUB_BY_DETERMINISM, // a flat sum that asks for another determinism than CUB's default
    CUB_WAYS
} cub_way_t;

typedef struct {
    const char *type, *op; // by name
    const void *in;
    void *out;
    uint64_t n;
    uint64_t identity_bits;
    int exclusive;
    void *scratch; // NULL asks for its size only
    size_t scratch_bytes;
    size_t own_bytes; // more scratch, for our arrays around CUB's call
    void *stream;
    uint64_t most_n; // set with CUB_CALL_TOO_LONG
    cub_way_t way;

    // For cub_segments and cub_operators. Segments are rows of `length` unless they are ragged.
    int reduces, is_flat, is_ragged;
    int reverse; // never set for a reduction, whose operator commutes
    uint64_t segments, length;
    const void *offsets;
    int has_narrow_index; // the offsets or keys have 32 bits

    // For cub_operators.
    const char *out_type;
    const void *gates;

    // For cub_keys, and for cub_pitched.
    const void *keys;
    void *run_keys;
    uint64_t *run_count;
    uint64_t pitch;
} cub_call_t;

// CUB is not compiled for that type and operator, or not for so many elements; or it has no such call.
enum { CUB_CALL_UNKNOWN = -1, CUB_CALL_TOO_LONG = -2, CUB_CALL_ABSENT = -3 };

// These return one of those, or a cudaError_t.
int cub_scan(cub_call_t *call);
int cub_reduce(cub_call_t *call);
int cub_segments(cub_call_t *call);
int cub_keys(cub_call_t *call);
int cub_pitched(cub_call_t *call);
int cub_operators(cub_call_t *call); // where the input, the state and the output are not of one type
// Whether the program holds machine code for the current card, not just PTX for an older one.
int cub_is_native(int *is_native, int *card_arch);
int cub_library_version(void);

#ifdef __cplusplus
}
#endif

#endif
