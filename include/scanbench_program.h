/* A program is host code of your own, which bench-run checks and times: bench-run check --kernel FILE.
 * It defines scanbench_launch, and may define scanbench_setup and scanbench_teardown. There is nothing to
 * link. docs/programs.md has the contract.
 *
 * Later releases keep all of this, and only add fields at the end of each struct. */
#ifndef SCANBENCH_PROGRAM_H
#define SCANBENCH_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <exception>

extern "C" {
#endif

typedef struct scanbench_call {
    void *queue;    /* a cl_command_queue, or a cudaStream_t */
    void *in, *out; /* cl_mem objects, or device pointers */
    uint64_t n;
    unsigned wg, items;
    const char *folder; /* the one that holds the program's file */
    void *state;        /* the program's own; NULL at first */

    const struct scanbench_helpers *helpers;
    const char *primitive, *op;      /* as the options spell them: "scan-inclusive", "sum" */
    const char *type, *out_type;     /* "u32" */
    const char *c_type, *out_c_type; /* as OpenCL C spells them: "uint" */
    unsigned type_bytes, out_type_bytes;
    const void *identity; /* the operator's, as one output element in host memory */
    /* With `// segments: yes`, segment s runs from offsets[s] up to offsets[s + 1]. Otherwise NULL. */
    void *offsets;     /* on the device: segments + 1 numbers of index_bytes each */
    uint64_t segments; /* 0 for a flat array, and with keys */
    /* With no offsets or keys, the array is outer x length x inner, and is taken along the middle. A flat one
     * has n and 1; `// shape: yes` allows others. With them, length is 0, and they count lines of `inner`
     * elements; `// inner: yes` allows more than 1. */
    uint64_t length, inner;
    int reverse; /* with `// reverse: yes`, whether each segment is taken from its end */
    void *gates; /* on the device, for the operator recurrence; else NULL */

    uint64_t index_bytes; /* of an offset or a key: 8, or 4 with `// index-types: i32` */
    /* With `// keys: yes`, a key for each line, on the device. A reduction also writes the key of each run,
     * and the number of runs as 64 bits. It has room for a run in every line. */
    void *keys, *run_keys, *run_count;
    /* Element i of the input and the gates is at i / row * pitch + i % row. That is i, unless `// pitch:
     * yes`. */
    uint64_t row, pitch;
} scanbench_call;

#define SCANBENCH_EXPORTED __attribute__((visibility("default")))

/* Both return 0 for success. Setup is not timed, and runs before the input is there. */
SCANBENCH_EXPORTED int scanbench_setup(scanbench_call *call);
SCANBENCH_EXPORTED int scanbench_launch(scanbench_call *call);
SCANBENCH_EXPORTED void scanbench_teardown(scanbench_call *call);

/* The rest are helpers, which a program need not use. One that fails returns other than 0, or NULL, and ends
 * the case with its own message whatever the program returns. So their results need no checking. */

typedef struct {
    const void *value;
    size_t bytes;
    int is_local; /* `value` points to a scanbench_local_memory */
} scanbench_argument;

typedef struct {
    size_t bytes;
} scanbench_local_memory;

struct scanbench_helpers {
    int (*stop)(scanbench_call *call, int skips, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
    void *(*scratch)(scanbench_call *call, uint64_t bytes);
    int (*build)(scanbench_call *call, const char *file, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
    int (*run)(scanbench_call *call, const char *kernel, uint64_t groups, unsigned wg,
               const scanbench_argument *arguments, size_t count);
};

/* These end the case as `failed` or as `skipped`, with a reason that is formatted as by printf. */
#define scanbench_fail(call, ...) (call)->helpers->stop(call, 0, __VA_ARGS__)
#define scanbench_skip(call, ...) (call)->helpers->stop(call, 1, __VA_ARGS__)

/* In setup: a cl_mem or a device pointer with guard bands, which is filled with poison before each launch,
 * and freed after teardown. */
#define scanbench_scratch(call, bytes) (call)->helpers->scratch(call, bytes)

/* In setup, for OpenCL: builds a file in the program's folder. The compiler's options are formatted as by
 * printf: scanbench_build(call, "scan.cl", "-DT=%s -DWG=%u", call->c_type, call->wg). */
#define scanbench_build(call, file, ...) (call)->helpers->build(call, file, " " __VA_ARGS__)

/* Stands for a __local pointer among the arguments of scanbench_run. */
static inline scanbench_local_memory scanbench_local(size_t bytes)
{
    scanbench_local_memory memory = {bytes};
    return memory;
}

#ifdef __cpp_exceptions
/* bench-run calls setup and launch through this, so that what they throw becomes the case's reason. */
SCANBENCH_EXPORTED __attribute__((weak)) int scanbench_call_and_catch(int (*function)(scanbench_call *),
                                                                      scanbench_call *call)
{
    try {
        return function(call);
    } catch (const std::exception &error) {
        return scanbench_fail(call, "the program threw an exception: %s", error.what());
    }
}
#endif

#ifdef __CUDACC__
/* Lets bench-run report a <<< >>> launch that was refused, where the program does not ask. */
SCANBENCH_EXPORTED __attribute__((weak)) const char *scanbench_take_cuda_error(void)
{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess || error == cudaErrorNotReady ? NULL : cudaGetErrorString(error);
}
#endif

/* For OpenCL: scanbench_run(call, "name", groups, wg, arguments...) queues a kernel of a file that was built.
 * It takes 1 to 12 arguments, each as wide as its parameter: scanbench_run(call, "sum", 64, call->wg,
 * call->in, call->out, (int)call->n, scanbench_local(4 * call->wg)). */
#ifdef __cplusplus
}

template <typename T> inline scanbench_argument scanbench_pass(const T &value)
{
    return {&value, sizeof(T), 0};
}

inline scanbench_argument scanbench_pass(const scanbench_local_memory &memory)
{
    return {&memory, sizeof memory, 1};
}

template <typename... T>
inline int scanbench_run(scanbench_call *call, const char *kernel, uint64_t groups, unsigned wg, T... values)
{
    scanbench_argument arguments[] = {scanbench_pass(values)...};
    return call->helpers->run(call, kernel, groups, wg, arguments, sizeof...(T));
}
#else
/* clang-format off */
#define SCANBENCH_1(x) \
    {(__typeof__(x)[]){x}, sizeof(__typeof__(x)), _Generic(x, scanbench_local_memory: 1, default: 0)}
#define SCANBENCH_2(x, ...) SCANBENCH_1(x), SCANBENCH_1(__VA_ARGS__)
#define SCANBENCH_3(x, ...) SCANBENCH_1(x), SCANBENCH_2(__VA_ARGS__)
#define SCANBENCH_4(x, ...) SCANBENCH_1(x), SCANBENCH_3(__VA_ARGS__)
#define SCANBENCH_5(x, ...) SCANBENCH_1(x), SCANBENCH_4(__VA_ARGS__)
#define SCANBENCH_6(x, ...) SCANBENCH_1(x), SCANBENCH_5(__VA_ARGS__)
#define SCANBENCH_7(x, ...) SCANBENCH_1(x), SCANBENCH_6(__VA_ARGS__)
#define SCANBENCH_8(x, ...) SCANBENCH_1(x), SCANBENCH_7(__VA_ARGS__)
#define SCANBENCH_9(x, ...) SCANBENCH_1(x), SCANBENCH_8(__VA_ARGS__)
#define SCANBENCH_10(x, ...) SCANBENCH_1(x), SCANBENCH_9(__VA_ARGS__)
#define SCANBENCH_11(x, ...) SCANBENCH_1(x), SCANBENCH_10(__VA_ARGS__)
#define SCANBENCH_12(x, ...) SCANBENCH_1(x), SCANBENCH_11(__VA_ARGS__)
#define SCANBENCH_13TH(a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count
#define SCANBENCH_PASS(count, ...) (scanbench_argument[]){SCANBENCH_##count(__VA_ARGS__)}, count
#define SCANBENCH_EXPAND(count, ...) SCANBENCH_PASS(count, __VA_ARGS__)
#define scanbench_run(call, kernel, groups, wg, ...) (call)->helpers->run(call, kernel, groups, wg, \
    SCANBENCH_EXPAND(SCANBENCH_13TH(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), __VA_ARGS__))
/* clang-format on */
#endif

#endif
