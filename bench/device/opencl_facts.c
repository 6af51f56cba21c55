// Finds OpenCL devices, and turns each vendor's way of describing them into device_facts_t.
#include "opencl_api.h"

#include "base/base.h"
#include "base/text.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

status_t opencl_devices(cl_device_id devices[MAX_DEVICES], unsigned *count, fault_t *fault)
{
    cl_platform_id platforms[MAX_DEVICES];
    cl_uint platform_count = 0;
    cl_int result = clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count);
    if (result == CL_PLATFORM_NOT_FOUND_KHR || (result == CL_SUCCESS && platform_count == 0))
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "no OpenCL runtime was found; install your GPU's, or pocl-opencl-icd to use the CPU");
    TRY(opencl_check(result, "listing OpenCL platforms", fault));

    *count = 0;
    for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES && *count < MAX_DEVICES; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - *count, devices + *count,
                           &found) == CL_SUCCESS)
            *count = (unsigned)min_u64(MAX_DEVICES, *count + found);
    }
    if (*count == 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "none of the %u OpenCL platforms has a device",
                    platform_count);
    return STATUS_OK;
}

// A number of any width; 0 when the device does not know the query.
static uint64_t number(cl_device_id device, cl_device_info which)
{
    uint64_t value = 0;
    size_t size = 0;
    if (clGetDeviceInfo(device, which, 0, NULL, &size) == CL_SUCCESS && size <= sizeof value)
        clGetDeviceInfo(device, which, size, &value, NULL);
    return value;
}

// Released with free().
static char *string(cl_device_id device, cl_device_info which)
{
    size_t size = 0;
    clGetDeviceInfo(device, which, 0, NULL, &size);
    char *chars = allocate_zeroed(size + 1, 1);
    clGetDeviceInfo(device, which, size, chars, NULL);
    return chars;
}

static void append_string(cl_device_id device, cl_device_info which, char *buffer, size_t size)
{
    char *chars = string(device, which);
    append_text(buffer, size, "%s", trim(chars));
    free(chars);
}

static void identify(cl_device_id device, const char *extensions, device_facts_t *facts)
{
    append_string(device, CL_DEVICE_NAME, facts->name, sizeof facts->name);
    append_string(device, CL_DEVICE_OPENCL_C_VERSION, facts->compiler, sizeof facts->compiler);
    cl_platform_id platform = NULL;
    char platform_name[256] = "";
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    append_text(facts->driver, sizeof facts->driver, "%s ", platform_name);
    append_string(device, CL_DRIVER_VERSION, facts->driver, sizeof facts->driver);

    unsigned char uuid[CL_UUID_SIZE_KHR];
    if (facts->is_gpu && has_word(extensions, "cl_khr_device_uuid") &&
        clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS) {
        set_id_from_uuid(facts, uuid);
        return;
    }
    char where[512] = "";
    gethostname(where, sizeof where / 2);
    append_text(where, sizeof where, " %.100s %s %u", platform_name, facts->name, facts->index);
    snprintf(facts->id, sizeof facts->id, "host-%016" PRIx64, hash_bytes(where, strlen(where), 0));
}

static void describe_sub_groups(cl_device_id device, const char *extensions, device_facts_t *facts)
{
    if (has_word(extensions, "cl_khr_subgroup_shuffle"))
        facts->shuffles = SHUFFLES_KHR;
    else if (has_word(extensions, "cl_intel_subgroups"))
        facts->shuffles = SHUFFLES_INTEL;

    size_t bytes = 0;
    if (has_word(extensions, "cl_intel_required_subgroup_size"))
        clGetDeviceInfo(device, QUERY_SUB_GROUP_SIZES_INTEL, 0, NULL, &bytes);
    size_t *sizes = allocate_zeroed(bytes, 1); // PoCL lists every number up to its largest work-group
    if (bytes > 0)
        clGetDeviceInfo(device, QUERY_SUB_GROUP_SIZES_INTEL, bytes, sizes, NULL);
    for (size_t i = 0; i < bytes / sizeof *sizes; i++)
        if ((sizes[i] & (sizes[i] - 1)) == 0)
            facts->sub_group_sizes |= (unsigned)sizes[i];
    free(sizes);
}

static void describe_nvidia(cl_device_id device, device_facts_t *facts)
{
    facts->max_groups = INT32_MAX;
    facts->cache_bytes = 0; // what NVIDIA's runtime reports is the sum of the L1 caches
    // PoCL answers these queries too, but its compiler refuses our inline PTX.
    if (strncmp(facts->driver, "NVIDIA", 6) == 0)
        facts->nvidia_arch = (unsigned)(10 * number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                        number(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

// To the standard queries, AMD's runtime gives the preferred work-group size, the L1 cache and the chip's
// name.
static void describe_amd(cl_device_id device, const char *extensions, device_facts_t *facts)
{
    facts->max_wg = max_u64(facts->max_wg, number(device, QUERY_MAX_WORK_GROUP_SIZE_AMD));
    facts->cache_bytes = 0;
    char board[sizeof facts->name] = "";
    append_string(device, QUERY_BOARD_NAME_AMD, board, sizeof board);
    if (*board) {
        append_text(board, sizeof board, " (%s)", facts->name);
        copy_text(facts->name, sizeof facts->name, board);
    }
    // "LC" marks the compiler that is built on clang, which has ds_bpermute.
    if (facts->shuffles == SHUFFLES_NONE && has_word(extensions, "cl_khr_subgroups") &&
        strstr(facts->driver, ",LC)")) {
        facts->shuffles = SHUFFLES_AMD;
        facts->sub_group_sizes = (unsigned)number(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    }
}

// The newest major version of OpenCL C that the device compiles. From 3.0 on, the compiler's own string may
// say 1.2.
static unsigned newest_language(cl_device_id device, const device_facts_t *facts)
{
    char version[16] = "";
    append_string(device, CL_DEVICE_VERSION, version, sizeof version);
    return strncmp(version, "OpenCL 3", 8) == 0 ? 3 : strncmp(facts->compiler, "OpenCL C 2", 10) == 0 ? 2 : 1;
}

// OpenCL C 1.2's mem_fence orders within a work-group only. A fence for the device came with 2.0, and is
// optional in 3.0.
static bool has_device_fence(cl_device_id device, const device_facts_t *facts)
{
    enum { ACQUIRE_RELEASE = 1 << 1, DEVICE_SCOPE = 1 << 5, NEEDED = ACQUIRE_RELEASE | DEVICE_SCOPE };
    if (!facts->is_gpu && facts->shuffles != SHUFFLES_KHR) // a CPU's atomics are fences themselves
        return true;
    unsigned language = newest_language(device, facts);
    uint64_t offered =
        number(device, QUERY_ATOMIC_MEMORY_CAPABILITIES) & number(device, QUERY_ATOMIC_FENCE_CAPABILITIES);
    return language == 2 || (language == 3 && (offered & NEEDED) == NEEDED);
}

void opencl_describe(cl_device_id device, device_facts_t *facts)
{
    size_t sides[16] = {0};
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    facts->is_gpu = !(number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU);
    facts->shares_host_memory = !facts->is_gpu || number(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    facts->compute_units = (unsigned)max_u64(1, number(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    facts->memory_bytes = number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    facts->max_buffer_bytes = number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    facts->cache_bytes = number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    facts->local_bytes = number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    facts->max_wg = number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    facts->max_wg_x = sides[0];
    facts->max_wg_y = sides[1];
    facts->pointer_alignment = (unsigned)(number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
    facts->max_groups = UINT32_MAX; // OpenCL states no limit, but runtimes count groups in 32 bits
    facts->has_f64 = number(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    facts->flushes_subnormals = !(number(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM);

    char *extensions = string(device, CL_DEVICE_EXTENSIONS);
    facts->has_atomics_64 = has_word(extensions, "cl_khr_int64_base_atomics");
    facts->has_atomic_min_max_64 = has_word(extensions, "cl_khr_int64_extended_atomics");
    identify(device, extensions, facts);
    facts->is_oclgrind = strncmp(facts->name, "Oclgrind", 8) == 0;
    facts->cuts_loops_short = strncmp(facts->name, "llvmpipe", 8) == 0;
    describe_sub_groups(device, extensions, facts);
    if (facts->is_gpu && has_word(extensions, "cl_nv_device_attribute_query"))
        describe_nvidia(device, facts);
    if (facts->is_gpu && has_word(extensions, "cl_amd_device_attribute_query"))
        describe_amd(device, extensions, facts);
    facts->understates_group_limit = facts->nvidia_arch != 0 || strncmp(facts->name, "llvmpipe", 8) == 0;
    facts->has_device_fence = has_device_fence(device, facts);
    free(extensions);
    derive_capabilities(facts);
}

status_t opencl_list(device_list_t *list, fault_t *fault)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count = 0;
    TRY(opencl_devices(devices, &count, fault));
    for (unsigned index = 0; index < count; index++) {
        device_facts_t *facts = add_device(list, BACKEND_OPENCL, index);
        if (facts)
            opencl_describe(devices[index], facts);
    }
    return STATUS_OK;
}

const char *opencl_build_options(cl_device_id device, const device_facts_t *facts)
{
    static const char *const options[] = {"-cl-std=CL1.2 -w", "-cl-std=CL2.0 -w", "-cl-std=CL3.0 -w"};
    bool for_shuffles = facts->shuffles == SHUFFLES_KHR || facts->shuffles == SHUFFLES_AMD;
    bool for_fence = facts->has_device_fence && facts->is_gpu && !facts->ptx_level;
    return options[for_shuffles || for_fence ? newest_language(device, facts) - 1 : 0];
}
