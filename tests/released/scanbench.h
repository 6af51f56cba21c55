// libscanbench: the scan and reduce that bench-run measures as `tuned`, on your own buffers and your own
// OpenCL queue or CUDA stream. Make a plan once, enqueue it as often as you like, and free it.
//
// No function prints or exits. Plans are independent of each other; use each from one thread at a time.
#ifndef SCANBENCH_H
#define SCANBENCH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    SCANBENCH_OK = 0,
    SCANBENCH_INVALID = 1,     // an argument is wrong
    SCANBENCH_UNSUPPORTED = 2, // the device, the machine or this build of the library cannot do it
    SCANBENCH_FAILED = 3       // the runtime reported an error
} scanbench_status;

typedef enum {
    SCANBENCH_REDUCE = 0,
    SCANBENCH_SCAN_INCLUSIVE = 1,
    SCANBENCH_SCAN_EXCLUSIVE = 2
} scanbench_primitive;

typedef enum {
    SCANBENCH_U8 = 0,
    SCANBENCH_U16 = 1,
    SCANBENCH_I32 = 2,
    SCANBENCH_U32 = 3,
    SCANBENCH_I64 = 4,
    SCANBENCH_U64 = 5,
    SCANBENCH_F32 = 6,
    SCANBENCH_F64 = 7
} scanbench_type;

// Integer sums wrap. Min and max pass over NaN. Affine composes the maps x -> a*x + b mod 2^32, held as U64
// with a in the high half.
typedef enum { SCANBENCH_SUM = 0, SCANBENCH_MIN = 1, SCANBENCH_MAX = 2, SCANBENCH_AFFINE = 3 } scanbench_op;

typedef struct {
    scanbench_primitive primitive;
    scanbench_type type;
    scanbench_op op;
    uint64_t n;                     // elements; a reduction writes one, the identity when n is 0
    uint64_t in_offset, out_offset; // elements into the buffers
    int in_place;                   // the output starts where the input does; else they must not overlap
} scanbench_problem;

typedef struct scanbench_plan scanbench_plan;

// A cl_command_queue, and a cudaStream_t or CUstream, without their headers.
struct _cl_command_queue; // NOLINT(bugprone-reserved-identifier): OpenCL's own name
struct CUstream_st;

// These compile the kernel and allocate its scratch, which can take a second or two. The queue must be in
// order. The stream must outlive the plan; NULL is the default stream of the thread's present context.
scanbench_status scanbench_plan_opencl(struct _cl_command_queue *queue, const scanbench_problem *problem,
                                       scanbench_plan **plan);
scanbench_status scanbench_plan_cuda(struct CUstream_st *stream, const scanbench_problem *problem,
                                     scanbench_plan **plan);

// Queues one run, and neither waits nor allocates. `in` and `out` are cl_mem objects, or CUDA pointers
// aligned to 16 bytes as allocations are; the problem's offsets reach any element. A run cannot be captured
// in a graph.
scanbench_status scanbench_enqueue(scanbench_plan *plan, const void *in, void *out);

// Waits for the plan's queue or stream, then frees the plan. NULL is allowed.
void scanbench_free(scanbench_plan *plan);

// What went wrong in this thread's latest call that failed. Valid until its next call.
const char *scanbench_error(void);

#ifdef __cplusplus
}
#endif

#endif
