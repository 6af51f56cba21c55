// libscanbench on OpenCL runtimes that are not to be had here. The real one answers, and this alters its
// replies.
#include "device/opencl_api.h"
#include "library_user.h"

#include <dlfcn.h>

static bool passes_for_integrated_gpu;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret)
{
    __typeof__(clGetDeviceInfo) *real = NULL;
    load_symbol(RTLD_NEXT, "clGetDeviceInfo", &real);
    cl_int result = real(device, name, size, value, size_ret);
    if (passes_for_integrated_gpu && name == CL_DEVICE_TYPE && value)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (passes_for_integrated_gpu && name == CL_DEVICE_HOST_UNIFIED_MEMORY && value)
        *(cl_bool *)value = CL_TRUE;
    return result;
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
    passes_for_integrated_gpu = true;
    assert_done(prepare(&tester, task, &plan));
    passes_for_integrated_gpu = false;
    assert_refused(scan_host_array(plan, 1, 0), "in: its host pointer is not aligned to 16 bytes");
    assert_done(scan_host_array(plan, 0, 1));
    scanbench_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {USER_TEST(a_host_array_off_a_boundary_serves_or_is_refused)};
    return run_as_user(tests, COUNT_OF(tests), "opencl");
}
