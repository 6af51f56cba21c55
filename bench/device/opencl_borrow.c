// The OpenCL back end on a caller's own queue.
#include "opencl_api.h"

#include "base/base.h"

status_t opencl_borrow(void *queue, device_facts_t *facts, device_t **device, fault_t *fault)
{
    cl_device_id id = NULL;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    if (!queue ||
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL) != CL_SUCCESS ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) != CL_SUCCESS ||
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) != CL_SUCCESS)
        return FAIL(fault, STATUS_USAGE, "the queue is not a valid cl_command_queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(fault, STATUS_USAGE,
                    "the queue is out of order, and a plan's launches must run in order");
    *facts = (device_facts_t){.backend = BACKEND_OPENCL};
    opencl_describe(id, facts);
    *device = allocate_zeroed(1, sizeof **device);
    **device = (device_t){id, context, queue, .build_options = opencl_build_options(id, facts)};
    (*device)->needs_aligned_host_memory = facts->is_gpu && facts->shares_host_memory;
    (*device)->understates_group_limit = facts->understates_group_limit;
    clRetainContext(context);
    clRetainCommandQueue(queue);
    return STATUS_OK;
}

// OpenCL keeps nothing for each thread.
status_t opencl_enter(device_t *device, fault_t *fault)
{
    (void)device, (void)fault;
    return STATUS_OK;
}

void opencl_leave(device_t *device)
{
    (void)device;
}

status_t opencl_locate(device_t *device, place_t place, uint64_t bytes, bool is_written, place_t *located,
                       fault_t *fault)
{
    cl_mem memory = memory_of(place), parent = NULL;
    cl_mem_object_type kind = 0;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    size_t size = 0, origin = 0;
    void *host = NULL;
    if (clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof kind, &kind, NULL) != CL_SUCCESS ||
        kind != CL_MEM_OBJECT_BUFFER)
        return FAIL(fault, STATUS_USAGE, "it is not a valid cl_mem buffer");
    clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (context != device->context)
        return FAIL(fault, STATUS_USAGE, "it is of another context than the queue");
    if (flags & (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
        return FAIL(fault, STATUS_USAGE, is_written ? "it is read-only" : "it is write-only");
    if (place.offset + bytes > size)
        return FAIL(fault, STATUS_USAGE, "it has %zu bytes, and the call needs %zu", size,
                    (size_t)(place.offset + bytes));
    clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    if (device->needs_aligned_host_memory && (uintptr_t)host % 16 != 0 && bytes >= 16)
        return FAIL(
            fault, STATUS_USAGE,
            "its host pointer is not aligned to 16 bytes, as this GPU needs; make the buffer from the "
            "boundary before it, and give an offset");
    clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof origin, &origin, NULL);
    *located = parent ? (place_t){(buffer_t *)parent, origin + place.offset} : place;
    return STATUS_OK;
}
