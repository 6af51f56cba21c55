// Sees what a user's program asks of OpenCL. opencl_interposed.c, which only bench-run links, tells it.
#ifndef SCANBENCH_OPENCL_WATCH_H
#define SCANBENCH_OPENCL_WATCH_H

#include "opencl_api.h"

// Makes the command's call, and waits for whatever that put on queues other than the device's.
status_t opencl_call_watched(device_t *device, const command_t *command, const native_call_t *call,
                             fault_t *fault);
// As in backend_t.
uint64_t opencl_count_allocations(device_t *device);

// Before a command is queued. Returns where its event should go: `event`, or `spare` if only we want one.
cl_event *opencl_note_queueing(cl_command_queue queue, cl_event *event, cl_event *spare);
// After that. `kernel` is NULL for a command that is no launch.
void opencl_note_queued(const char *what, cl_kernel kernel, uint64_t groups, const cl_event *event,
                        bool is_spare, cl_int result);
void opencl_note_allocation(void);
void opencl_note_build(cl_program program, cl_int result);
void opencl_note_argument(cl_kernel kernel, cl_uint index, size_t bytes, cl_int result);

#endif
