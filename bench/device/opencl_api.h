// What the files of the OpenCL back end share. Only OpenCL 1.2 calls are used.
#ifndef SCANBENCH_OPENCL_API_H
#define SCANBENCH_OPENCL_API_H

#include "backends.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

// Queries that some headers lack: those of CUDA 12.0, which hide the system's, and any for OpenCL 1.2.
enum {
    QUERY_ATOMIC_MEMORY_CAPABILITIES = 0x1063,
    QUERY_ATOMIC_FENCE_CAPABILITIES = 0x1064,
    QUERY_MAX_WORK_GROUP_SIZE_AMD = 0x4031,
    QUERY_BOARD_NAME_AMD = 0x4038,
    QUERY_SUB_GROUP_SIZES_INTEL = 0x4108,
    QUERY_SPILL_MEM_SIZE_INTEL = 0x4109,
};

enum { MAX_VIEWS = 64 };

// A sub-buffer.
typedef struct {
    place_t of;
    uint64_t bytes;
    cl_mem memory;
} view_t;

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    const char *build_options;
    cl_mem pinned;
    void *pinned_memory;
    cl_kernel far_fill;
    view_t views[MAX_VIEWS];
    unsigned views_made;
    bool
        needs_aligned_host_memory; // its kernels move 16 bytes at a time, and may do so in the caller's array
    bool understates_group_limit, keeps_no_binaries;
    bool hides_kernel_memory; // and answers 0 for every kernel
};

static inline cl_mem memory_of(place_t place)
{
    return (cl_mem)place.buffer;
}

// As in backend_t.
status_t opencl_borrow(void *queue, device_facts_t *facts, device_t **device, fault_t *fault);
status_t opencl_enter(device_t *device, fault_t *fault);
void opencl_leave(device_t *device);
status_t opencl_locate(device_t *device, place_t place, uint64_t bytes, bool is_written, place_t *located,
                       fault_t *fault);
status_t opencl_allocate(device_t *device, uint64_t bytes, buffer_t **buffer, fault_t *fault);
void opencl_release(device_t *device, buffer_t *buffer);
status_t opencl_pin(device_t *device, uint64_t bytes, void **memory, fault_t *fault);
status_t opencl_write(device_t *device, place_t to, const void *from, uint64_t bytes, fault_t *fault);
status_t opencl_read(device_t *device, place_t from, void *to, uint64_t bytes, fault_t *fault);
status_t opencl_fill(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault);
// The place must be aligned as the device asks of a sub-buffer. With 0 bytes, it runs to the buffer's end.
status_t opencl_view(device_t *device, place_t place, uint64_t bytes, cl_mem *memory, fault_t *fault);

status_t opencl_build(device_t *device, const char *source, program_t **program, fault_t *fault);
status_t opencl_build_with(device_t *device, const char *source, const char *options, program_t **program,
                           fault_t *fault);
status_t opencl_explain_build_failure(const device_t *device, cl_program built, cl_int result,
                                      fault_t *fault);
status_t opencl_find_kernel(program_t *program, const char *name, kernel_t **kernel, fault_t *fault);
void opencl_release_program(program_t *program);
void opencl_describe_kernel(device_t *device, const launch_t *launch, resources_t *resources);
status_t opencl_append_binary(device_t *device, const char *source, text_t *ptx, fault_t *fault);

status_t opencl_check(cl_int result, const char *doing, fault_t *fault);
// The devices of all platforms, in the order that gives them their indices.
status_t opencl_devices(cl_device_id devices[MAX_DEVICES], unsigned *count, fault_t *fault);
status_t opencl_list(device_list_t *list, fault_t *fault);
void opencl_describe(cl_device_id device, device_facts_t *facts);
// For the oldest language version that has the device's shuffles and its fence.
const char *opencl_build_options(cl_device_id device, const device_facts_t *facts);

#endif
