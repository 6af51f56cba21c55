// libscanbench: the scan and reduce that bench-run measures as `tuned`, on your own buffers and your own
// OpenCL queue or CUDA stream. Prepare a plan once, apply it to arrays of any size, and free it.
//
// No function prints or exits. Plans are independent of each other; use each from one thread at a time.
#ifndef SCANBENCH_H
#define SCANBENCH_H

#include <stddef.h>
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
    SCANBENCH_F64 = 7,
    SCANBENCH_I8 = 8,
    SCANBENCH_I16 = 9,
    SCANBENCH_F16 = 10,
    SCANBENCH_BF16 = 11
} scanbench_type;

// Integer sums and products wrap. Min and max pass over NaN. Affine composes the maps x -> a*x + b mod 2^32,
// held as U64 with a in the high half.
typedef enum {
    SCANBENCH_SUM = 0,
    SCANBENCH_MIN = 1,
    SCANBENCH_MAX = 2,
    SCANBENCH_AFFINE = 3,
    SCANBENCH_PRODUCT = 4,
    SCANBENCH_ARGMIN = 5, // these two give an I64 index within the segment, or -1 for an empty one
    SCANBENCH_ARGMAX = 6,
    SCANBENCH_LOGADDEXP = 7,
    SCANBENCH_RECURRENCE = 8, // h[i] = gates[i] * h[i - 1] + in[i], from h = 0
    SCANBENCH_MINIMUM = 9,    // in these two a NaN wins
    SCANBENCH_MAXIMUM = 10
} scanbench_op;

// Each segment of an array is scanned or reduced on its own, and a reduction writes one value for each.
typedef enum {
    SCANBENCH_FLAT = 0,    // one segment
    SCANBENCH_AXIS = 1,    // the middle axis of a C-order array of outer x length x inner
    SCANBENCH_OFFSETS = 2, // segment k is the elements from offsets[k] up to offsets[k + 1]
    SCANBENCH_KEYS = 3     // a segment is a run of equal keys
} scanbench_layout;

// What all the calls of a plan have in common. In this struct and the next, set `size` to the struct's
// sizeof, and leave at zero what you do not use.
typedef struct {
    size_t size;
    scanbench_primitive primitive;
    scanbench_type type, out_type; // always give both
    scanbench_op op;
    scanbench_layout layout;
    int reverse;         // each segment is taken from its end
    uint64_t max_n;      // no call has more elements
    const char *op_text; // in place of `op`: the text of a file that bench-run's --op would take
    // Every call has this inner, so the kernels can be built for it. With offsets or keys, the array then has
    // so many columns, each is taken on its own, and the offsets or keys count its lines.
    uint64_t inner;
    // If not 0, preparing compiles nothing. A call compiles and allocates when no earlier call was like it.
    uint64_t on_demand;
    uint64_t index_bytes; // of an offset or a key: 4 or 8. 0 means 8
    uint64_t has_pitch;   // if not 0, calls of SCANBENCH_AXIS may give a pitch
} scanbench_task;

// A cl_command_queue, and a cudaStream_t or CUstream, without their headers.
struct _cl_command_queue; // NOLINT(bugprone-reserved-identifier): OpenCL's own name
struct CUstream_st;

// One call. The buffers are cl_mem objects, or CUDA pointers with their elements' alignment. Each offset
// counts elements of its own buffer. A scan, or a flat reduction, may have its output start where its input
// does.
typedef struct {
    size_t size;
    const void *in;
    void *out;
    uint64_t n; // all the elements of the input, whatever its shape
    uint64_t in_offset, out_offset;

    uint64_t length, inner; // SCANBENCH_AXIS; inner is 1 for rows

    uint64_t segments; // SCANBENCH_OFFSETS; also SCANBENCH_AXIS when length is 0
    // segments + 1 integers, which never fall. They may start above 0 and end below n, and a scan then leaves
    // the outputs outside them as they are.
    const void *offsets;
    uint64_t offsets_offset;

    const void *gates; // SCANBENCH_RECURRENCE: n values of the input's type
    uint64_t gates_offset;

    // For SCANBENCH_FLAT, but not for a reduction in reverse. Each is one value on the device: of out_type,
    // but a float where that is F16 or BF16, and a state_t with op_text. They may be the same value.
    const void *initial; // is taken before any element
    uint64_t initial_offset;
    void *total; // gets the total of the initial value and all the elements
    uint64_t total_offset;

    // If not NULL, the call goes to this stream of the plan's context, and you must order it with the plan's
    // other calls. Compiling and allocating stay on the plan's own, so this one may be under capture.
    struct CUstream_st *stream;

    const void *keys; // SCANBENCH_KEYS: one for each line. Two are equal if their bits are
    uint64_t keys_offset;
    // A reduction by key also writes the key of each run, and the number of runs as one uint64_t. Only the
    // device learns that number, so `out` needs room for n values and `run_keys` for a key in each line.
    void *run_keys;
    uint64_t run_keys_offset;
    void *run_count;
    uint64_t run_count_offset;

    // The last axis of the input and of the gates starts every `pitch` elements. That axis is `inner`, or for
    // rows `length`. The output has no gaps, nor does n count any. 0 means none.
    uint64_t pitch;
} scanbench_arrays;

typedef struct scanbench_plan scanbench_plan;

// These compile the kernels, or load them from the user's cache folder, and allocate scratch memory. The
// queue must be in order. The stream must outlive the plan; NULL is the default stream of the thread's
// present context.
scanbench_status scanbench_prepare_opencl(struct _cl_command_queue *queue, const scanbench_task *task,
                                          scanbench_plan **plan);
scanbench_status scanbench_prepare_cuda(struct CUstream_st *stream, const scanbench_task *task,
                                        scanbench_plan **plan);

// Queues one call. Unless the task is on demand, it neither compiles, allocates nor waits. It may be captured
// in a CUDA graph. The calls of one plan share its scratch memory, so such a graph must not run beside
// another of them, nor outlive the plan.
scanbench_status scanbench_apply(scanbench_plan *plan, const scanbench_arrays *arrays);

// Waits for the plan's queue or stream, then frees the plan. NULL is allowed.
void scanbench_free(scanbench_plan *plan);

// What went wrong in this thread's latest call that failed. Valid until its next call.
const char *scanbench_error(void);

// A shorter way for a flat array whose size never changes. Its plan has only that size's kernels, and so is
// quicker to make.
typedef struct {
    scanbench_primitive primitive;
    scanbench_type type;
    scanbench_op op;
    uint64_t n;                     // elements; a reduction writes one, the identity when n is 0
    uint64_t in_offset, out_offset; // elements into the buffers
    int in_place;                   // the output starts where the input does; else they must not overlap
} scanbench_problem;

scanbench_status scanbench_plan_opencl(struct _cl_command_queue *queue, const scanbench_problem *problem,
                                       scanbench_plan **plan);
scanbench_status scanbench_plan_cuda(struct CUstream_st *stream, const scanbench_problem *problem,
                                     scanbench_plan **plan);

// As scanbench_apply, for a plan of those two.
scanbench_status scanbench_enqueue(scanbench_plan *plan, const void *in, void *out);

#ifdef __cplusplus
}
#endif

#endif
