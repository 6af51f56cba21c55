#include "cuda_api.h"

#include "base/text.h"

static unsigned attribute(CUdevice card, CUdevice_attribute which)
{
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, card);
    return (unsigned)value;
}

// The bus moves data on both edges of the memory's clock.
static unsigned find_bytes_per_cycle(CUdevice card)
{
    uint64_t bus_bytes = attribute(card, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
    uint64_t clock = attribute(card, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    return clock ? (unsigned)(2 * bus_bytes * attribute(card, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / clock)
                 : 0;
}

status_t cuda_describe(device_facts_t *facts, fault_t *fault)
{
    CUdevice card = 0;
    CUuuid uuid;
    size_t memory_bytes = 0;
    TRY(cuda_check(cuda.cuDeviceGet(&card, (int)facts->index), "finding the device", fault));
    TRY(cuda_check(cuda.cuDeviceGetName(facts->name, sizeof facts->name, card), "reading its name", fault));
    TRY(cuda_check(cuda.cuDeviceGetUuid(&uuid, card), "reading its UUID", fault));
    TRY(cuda_check(cuda.cuDeviceTotalMem(&memory_bytes, card), "reading its memory size", fault));
    set_id_from_uuid(facts, (const unsigned char *)uuid.bytes);

    facts->is_gpu = true;
    facts->shares_host_memory = attribute(card, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    facts->nvidia_arch = 10 * attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    facts->compute_units = attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    facts->bytes_per_cycle = find_bytes_per_cycle(card);
    facts->memory_bytes = facts->max_buffer_bytes = memory_bytes;
    facts->cache_bytes = attribute(card, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    facts->local_bytes = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    facts->dynamic_local_bytes = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    facts->max_wg = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    facts->max_wg_x = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    facts->max_wg_y = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
    facts->max_groups = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    facts->has_f64 = facts->has_atomics_64 = facts->has_atomic_min_max_64 = true;
    derive_capabilities(facts);
    return STATUS_OK;
}

status_t cuda_list(device_list_t *list, fault_t *fault)
{
    device_facts_t common = {0};
    int count = 0, version = 0;
    TRY(cuda_start(fault));
    TRY(nvrtc_describe(common.compiler, sizeof common.compiler, fault));
    TRY(nvrtc_check_driver(false, fault));
    TRY(cuda_check(cuda.cuDriverGetVersion(&version), "reading the driver's version", fault));
    TRY(cuda_check(cuda.cuDeviceGetCount(&count), "counting devices", fault));
    if (count == 0)
        return FAIL(fault, STATUS_UNAVAILABLE, "the NVIDIA driver reports no device");
    nvidia_driver_version(common.driver, sizeof common.driver);
    append_text(common.driver, sizeof common.driver, "%s(CUDA %d.%d)", common.driver[0] ? " " : "",
                version / 1000, version % 1000 / 10);

    for (unsigned index = 0; index < (unsigned)count; index++) {
        device_facts_t *facts = add_device(list, BACKEND_CUDA, index);
        if (!facts)
            break;
        copy_text(facts->driver, sizeof facts->driver, common.driver);
        copy_text(facts->compiler, sizeof facts->compiler, common.compiler);
        if (cuda_describe(facts, fault) != STATUS_OK) {
            list->count--;
            return STATUS_UNAVAILABLE;
        }
    }
    return STATUS_OK;
}
