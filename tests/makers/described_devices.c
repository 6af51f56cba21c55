// Preloaded, this stands in for other makers' OpenCL runtimes, as far as describing a device goes. That is
// enough for `bench-run devices` and `bench-run source`.
//
// With CPU_AS_GPU set, the real runtimes answer, but call each device a GPU. They then get a GPU's kernels.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *platform, *driver, *version, *language, *name, *board, *extensions;
    cl_ulong units, max_wg, true_max_wg, local_kib, cache_kib, memory_gib, f64, atomics, nvidia_major,
        unified;
} described_t;

#define ATOMICS_64 "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
#define ROCM "AMD Accelerated Parallel Processing", "3581.0 (HSA1.1,LC)", "OpenCL 2.0 ", "OpenCL C 2.0 "
#define AMD_EXTENSIONS ATOMICS_64 "cl_khr_subgroups cl_amd_device_attribute_query"
enum { ANY_SCOPE = 0x7f, WORK_GROUP_SCOPE = 0x13 };

#define NEO "Intel(R) OpenCL HD Graphics", "22.43.24595", "OpenCL 3.0 NEO ", "OpenCL C 1.2 "
#define INTEL_EXTENSIONS \
    ATOMICS_64 "cl_khr_subgroups cl_khr_subgroup_shuffle cl_intel_subgroups cl_intel_required_subgroup_size"
#define NVIDIA_EXTENSIONS ATOMICS_64 "cl_nv_device_attribute_query"

// clang-format off
static const described_t described[] = {
    {ROCM, "gfx90a", "AMD Instinct MI210", AMD_EXTENSIONS, 104, 256, 1024, 64, 16, 64, 1, 0, 0, 0},
    {ROCM, "gfx1030", "AMD Radeon RX 6800", AMD_EXTENSIONS, 30, 256, 1024, 64, 16, 16, 1, 0, 0, 0},
    {NEO, "Intel(R) Iris(R) Xe Graphics", "", INTEL_EXTENSIONS, 96, 512, 0, 64, 1024, 12, 0, ANY_SCOPE, 0, 1},
    {NEO, "Intel(R) Arc(TM) A770", "", INTEL_EXTENSIONS, 512, 1024, 0, 64, 16384, 16, 0, ANY_SCOPE, 0, 0},
    {"rusticl", "22.3.6", "OpenCL 3.0 ", "OpenCL C 1.2 ", "Mali-G52", "", "",
     2, 256, 0, 32, 0, 4, 0, WORK_GROUP_SCOPE, 0, 1},
    {"Portable Computing Language", "5.0", "OpenCL 3.0 PoCL", "OpenCL C 1.2 PoCL", "GeForce through PoCL", "",
     NVIDIA_EXTENSIONS, 82, 1024, 0, 48, 0, 24, 1, WORK_GROUP_SCOPE, 8, 0},
    {"NVIDIA CUDA", "580.159", "OpenCL 3.0 CUDA", "OpenCL C 1.2 ", "GeForce through NVIDIA", "",
     NVIDIA_EXTENSIONS, 82, 1024, 0, 48, 2296, 24, 1, WORK_GROUP_SCOPE, 8, 0},
};
// clang-format on
enum { COUNT = sizeof described / sizeof *described };

// Each description is both a platform and its one device.
#define IF_REAL(function, ...)                         \
    if (getenv("CPU_AS_GPU")) {                        \
        __typeof__(function) *real = NULL;             \
        *(void **)&real = dlsym(RTLD_NEXT, #function); \
        return real(__VA_ARGS__);                      \
    }

typedef struct {
    size_t room;
    void *value;
    size_t *size;
} reply_t;

static cl_int give(reply_t reply, const void *bytes, size_t size)
{
    if (reply.size)
        *reply.size = size;
    if (reply.value && reply.room < size)
        return CL_INVALID_VALUE;
    if (reply.value)
        memcpy(reply.value, bytes, size);
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    IF_REAL(clGetPlatformIDs, room, platforms, count)
    for (*count = 0; *count < COUNT && *count < room; ++*count)
        platforms[*count] = (cl_platform_id)&described[*count];
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                      cl_uint *count)
{
    IF_REAL(clGetDeviceIDs, platform, type, room, devices, count)
    *devices = (cl_device_id)platform;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void *value,
                         size_t *size)
{
    IF_REAL(clGetPlatformInfo, platform, query, room, value, size)
    const char *name = ((const described_t *)platform)->platform;
    return give((reply_t){room, value, size}, name, strlen(name) + 1);
}

static cl_int describe(const described_t *device, cl_device_info query, reply_t reply)
{
    enum { MAX_WORK_GROUP_SIZE_AMD = 0x4031, BOARD_NAME_AMD = 0x4038, COMPUTE_CAPABILITY_MAJOR_NV = 0x4000 };
    enum { WAVEFRONT_WIDTH_AMD = 0x4043, SUB_GROUP_SIZES_INTEL = 0x4108 };
    const struct {
        cl_device_info query;
        const char *text;
        cl_ulong number;
    } answers[] = {
        {CL_DEVICE_NAME, device->name, 0},
        {BOARD_NAME_AMD, device->board, 0},
        {CL_DRIVER_VERSION, device->driver, 0},
        {CL_DEVICE_VERSION, device->version, 0},
        {CL_DEVICE_OPENCL_C_VERSION, device->language, 0},
        {CL_DEVICE_EXTENSIONS, device->extensions, 0},
        {CL_DEVICE_PLATFORM, NULL, (cl_ulong)device},
        {CL_DEVICE_MAX_COMPUTE_UNITS, NULL, device->units},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, NULL, device->max_wg},
        {MAX_WORK_GROUP_SIZE_AMD, NULL, device->true_max_wg},
        {WAVEFRONT_WIDTH_AMD, NULL, strcmp(device->name, "gfx90a") == 0 ? 64 : 32},
        {CL_DEVICE_LOCAL_MEM_SIZE, NULL, device->local_kib << 10},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, NULL, device->cache_kib << 10},
        {CL_DEVICE_GLOBAL_MEM_SIZE, NULL, device->memory_gib << 30},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, NULL, device->memory_gib << 29},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, NULL, device->unified},
        {CL_DEVICE_DOUBLE_FP_CONFIG, NULL, device->f64},
        {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, NULL, device->atomics},
        {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, NULL, device->atomics},
        {COMPUTE_CAPABILITY_MAJOR_NV, NULL, device->nvidia_major},
    };
    if (query == SUB_GROUP_SIZES_INTEL)
        return give(reply, (size_t[]){8, 16, 32}, 3 * sizeof(size_t));
    if (query == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        return give(reply, (size_t[]){1024, 1024, 1024}, 3 * sizeof(size_t));
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].query == query)
            return answers[i].text ? give(reply, answers[i].text, strlen(answers[i].text) + 1)
                                   : give(reply, &answers[i].number, sizeof(cl_ulong));
    return CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value, size_t *size)
{
    reply_t reply = {room, value, size};
    if (query == CL_DEVICE_TYPE)
        return give(reply, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type));
    IF_REAL(clGetDeviceInfo, device, query, room, value, size)
    return describe((const described_t *)device, query, reply);
}
