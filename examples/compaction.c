// Stream compaction: keeps the flagged values, in order. An exclusive scan of the flags gives each its place,
// and the total is their number. Nothing returns to the host until the end.
#include "opencl_example.h"

static const char *scatter_source =
    "__kernel void scatter(__global int *values, __global uchar *flags, __global uint *places,\n"
    "                      __global int *kept) {\n"
    "    size_t i = get_global_id(0);\n"
    "    if (flags[i]) kept[places[i]] = values[i];\n"
    "}";

static void scatter(cl_mem buffers[4], size_t n)
{
    cl_program program = clCreateProgramWithSource(context, 1, &scatter_source, NULL, NULL);
    check_opencl(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "scatter", NULL);
    for (cl_uint i = 0; i < 4; i++)
        check_opencl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    check_opencl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
}

int main(void)
{
    enum { N = 8 };
    cl_int numbers[N] = {3, 1, 4, 1, 5, 9, 2, 6};
    cl_uchar is_even[N] = {0, 0, 1, 0, 0, 0, 1, 1};
    open_queue();
    cl_mem values = new_buffer(numbers, sizeof numbers), flags = new_buffer(is_even, sizeof is_even);
    cl_mem places = new_buffer(NULL, N * sizeof(cl_uint)), count = new_buffer(NULL, sizeof(cl_uint));
    cl_mem kept = new_buffer(NULL, sizeof numbers);

    scanbench_task task = {.size = sizeof task,
                           .primitive = SCANBENCH_SCAN_EXCLUSIVE,
                           .type = SCANBENCH_U8,
                           .out_type = SCANBENCH_U32,
                           .op = SCANBENCH_SUM,
                           .max_n = 1 << 20};
    scanbench_arrays arrays = {.size = sizeof arrays, .in = flags, .out = places, .n = N, .total = count};
    scanbench_plan *plan;
    check(scanbench_prepare_opencl(queue, &task, &plan));
    check(scanbench_apply(plan, &arrays));
    scatter((cl_mem[]){values, flags, places, kept}, N);

    cl_uint kept_count;
    read_buffer(count, &kept_count, sizeof kept_count);
    read_buffer(kept, numbers, sizeof numbers);
    for (cl_uint i = 0; i < kept_count; i++)
        printf("%d%c", numbers[i], i + 1 < kept_count ? ' ' : '\n');
    scanbench_free(plan);
    return 0;
}
