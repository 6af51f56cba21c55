// A user's program, built against the first release's scanbench.h, which lies beside it and never changes. It
// uses each function, primitive, type, operator and field there, so it fails if the library moves any.
#include "scanbench.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

#define VALUES(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})
#define MAP(a, b) ((uint64_t)(a) << 32 | (b))

// The output starts as a copy of the input.
static const struct {
    scanbench_problem problem;
    const void *in;
    size_t in_bytes;
    const void *out;
    size_t out_bytes;
} jobs[] = {
    {{SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U8, SCANBENCH_SUM, 3, 0, 0, 0},
     VALUES(uint8_t, 200, 100, 5),
     VALUES(uint8_t, 200, 44, 49)},
    {{SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_U16, SCANBENCH_MIN, 2, 1, 1, 1},
     VALUES(uint16_t, 1, 7, 5),
     VALUES(uint16_t, 1, 65535, 7)},
    {{SCANBENCH_REDUCE, SCANBENCH_I32, SCANBENCH_MAX, 2, 1, 2, 0},
     VALUES(int32_t, 9, 3, -4),
     VALUES(int32_t, 9, 3, 3)},
    {{SCANBENCH_REDUCE, SCANBENCH_U32, SCANBENCH_MAX, 2, 0, 0, 0},
     VALUES(uint32_t, 3, 1U << 31),
     VALUES(uint32_t, 1U << 31)},
    {{SCANBENCH_REDUCE, SCANBENCH_I64, SCANBENCH_MIN, 2, 0, 0, 0},
     VALUES(int64_t, 3, -4),
     VALUES(int64_t, -4)},
    {{SCANBENCH_REDUCE, SCANBENCH_U64, SCANBENCH_AFFINE, 2, 0, 0, 0},
     VALUES(uint64_t, MAP(2, 3), MAP(5, 7)),
     VALUES(uint64_t, MAP(10, 22))},
    {{SCANBENCH_REDUCE, SCANBENCH_F32, SCANBENCH_SUM, 2, 0, 0, 0},
     VALUES(float, 0.5F, 2),
     VALUES(float, 2.5F)},
    {{SCANBENCH_REDUCE, SCANBENCH_F64, SCANBENCH_SUM, 2, 0, 0, 0},
     VALUES(double, 0.25, 2),
     VALUES(double, 2.25)},
};

static const char *run_job(size_t i, cl_context context, cl_command_queue queue)
{
    char got[32] = {0};
    memcpy(got, jobs[i].in, jobs[i].in_bytes);
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof got, got, NULL);
    cl_mem out =
        jobs[i].problem.in_place ? in : clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof got, got, NULL);
    scanbench_plan *plan = NULL;
    if (scanbench_plan_opencl(queue, &jobs[i].problem, &plan) != SCANBENCH_OK ||
        scanbench_enqueue(plan, in, out) != SCANBENCH_OK)
        return scanbench_error();
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL);
    scanbench_free(plan);
    return memcmp(got, jobs[i].out, jobs[i].out_bytes) == 0 ? "right" : "wrong";
}

int main(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        puts(run_job(i, context, queue));
    puts(scanbench_plan_cuda(NULL, NULL, NULL) == SCANBENCH_INVALID ? "refused" : "taken");
    return 0;
}
