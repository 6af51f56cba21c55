// libscanbench on OpenCL runtimes that are not to be had here. The real one answers, and this alters its
// replies.
#include "library_user.h"
#include "passing_for_gpu.h"

static size_t kernel_limit; // 0 leaves the runtime's own

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                size_t size, void *value, size_t *size_ret)
{
    __typeof__(clGetKernelWorkGroupInfo) *real = NULL;
    load_symbol(RTLD_NEXT, "clGetKernelWorkGroupInfo", &real);
    cl_int result = real(kernel, device, name, size, value, size_ret);
    if (kernel_limit && name == CL_KERNEL_WORK_GROUP_SIZE && value)
        *(size_t *)value = kernel_limit;
    return result;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the headers' vary
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    __typeof__(clEnqueueNDRangeKernel) *real = NULL;
    load_symbol(RTLD_NEXT, "clEnqueueNDRangeKernel", &real);
    if (kernel_limit && local[0] > kernel_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    return real(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
}

enum { N = 1000 };

// Scans N ones in the host's own array, through a buffer that starts `skipped` of its elements in.
static scanbench_status scan_host_array(scanbench_plan *plan, size_t skipped, uint64_t offset)
{
    static _Alignas(16) uint32_t array[N + 1];
    for (size_t i = 0; i < COUNT_OF(array); i++)
        array[i] = 1;
    cl_mem buffer = clCreateBuffer(tester.device->context, CL_MEM_USE_HOST_PTR, (N + offset) * sizeof *array,
                                   array + skipped, NULL);
    scanbench_status status =
        apply(plan, (scanbench_arrays){0, buffer, buffer, N, offset, .out_offset = offset});
    uint32_t last = 0;
    download(&tester, (buffer_t *)buffer, (offset + N - 1) * sizeof last, &last, sizeof last);
    assert_int_equal(last, status == SCANBENCH_OK ? N : 1);
    clReleaseMemObject(buffer);
    return status;
}

static void a_host_array_off_a_boundary_serves_or_is_refused(void **state)
{
    (void)state;
    scanbench_plan *plan = NULL;
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, N);
    if (!(facts.is_gpu && facts.shares_host_memory)) {
        assert_done(prepare(&tester, task, &plan));
        assert_done(scan_host_array(plan, 1, 0));
        scanbench_free(plan);
    }
    passes_for_gpu = true;
    assert_done(prepare(&tester, task, &plan));
    passes_for_gpu = false;
    assert_refused(scan_host_array(plan, 1, 0), "in: its host pointer is not aligned to 16 bytes");
    assert_done(scan_host_array(plan, 0, 1));
    scanbench_free(plan);
}

static void kernels_with_a_low_limit_get_smaller_groups(void **state)
{
    (void)state;
    if (facts.nvidia_arch)
        skip(); // whose answer is no limit
    scanbench_plan *plan = NULL;
    kernel_limit = 24;
    passes_for_gpu = true;
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, N), &plan));
    passes_for_gpu = false;
    assert_done(scan_host_array(plan, 0, 0));
    kernel_limit = 0;
    scanbench_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {USER_TEST(a_host_array_off_a_boundary_serves_or_is_refused),
                                       USER_TEST(kernels_with_a_low_limit_get_smaller_groups)};
    return run_as_user(tests, COUNT_OF(tests), "opencl");
}
