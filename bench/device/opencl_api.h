// What the files of the OpenCL back end share. Only OpenCL 1.2 calls are used.
#ifndef SCANBENCH_OPENCL_API_H
#define SCANBENCH_OPENCL_API_H

#include "backends.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

status_t opencl_check(cl_int result, const char *doing, fault_t *fault);
// The devices of all platforms, in the order that gives them their indices.
status_t opencl_devices(cl_device_id devices[MAX_DEVICES], unsigned *count, fault_t *fault);
status_t opencl_list(device_list_t *list, fault_t *fault);
// The build option for the oldest language version that has the device's sub-group functions.
const char *opencl_language_option(cl_device_id device, const device_facts_t *facts);

#endif
