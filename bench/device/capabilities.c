// The one place that turns who made a device, and how it is reached, into what a kernel may use.
#include "device.h"

#include "base/base.h"

const char *const without_names[] = {"vendor", "shuffles", "atomics-64"};

void derive_capabilities(device_facts_t *facts)
{
    bool cuda = facts->backend == BACKEND_CUDA, nvidia = facts->nvidia_arch != 0;
    facts->dialect = cuda ? DIALECT_CUDA : DIALECT_OPENCL;
    facts->atomic_add_flushes_subnormals = cuda;
    facts->ptx_level = facts->nvidia_arch; // NVIDIA's OpenCL takes inline PTX as CUDA does
    facts->has_bulk_copies = cuda && facts->ptx_level >= 90;
    // Intel's GPUs have shuffles too, but a long scan that uses them spills, in sub-groups of 8 as of 16.
    bool has_wavefronts = facts->shuffles == SHUFFLES_AMD && facts->sub_group_sizes != 0;
    facts->warp_width = nvidia ? 32 : has_wavefronts ? facts->sub_group_sizes : 1;
    facts->local_margin = nvidia && !cuda ? 16 : 0;
    if (nvidia) {
        facts->shuffles = SHUFFLES_PTX;
        facts->sub_group_sizes = 32;
        facts->has_device_fence = true;
    }
}

void restrict_device(device_facts_t *facts, unsigned without)
{
    facts->without |= without;
    bool hides_vendor = without & WITHOUT_VENDOR;
    if (hides_vendor && facts->ptx_level) {
        facts->has_device_fence = facts->dialect == DIALECT_CUDA; // OpenCL C 1.2 has none of its own
        facts->has_bulk_copies = false;
        facts->ptx_level = 0;
    }
    if ((without & WITHOUT_SHUFFLES) || (hides_vendor && facts->shuffles != SHUFFLES_KHR)) {
        facts->shuffles = SHUFFLES_NONE;
        facts->sub_group_sizes = 0;
        facts->warp_width = 1;
    }
    if (without & WITHOUT_ATOMICS_64)
        facts->has_atomics_64 = facts->has_atomic_min_max_64 = false;
}

short_text_t format_without(unsigned without)
{
    short_text_t text = {""};
    for (unsigned bit = 0; bit < WITHOUT_COUNT; bit++)
        if (without >> bit & 1)
            append_text(text.chars, sizeof text.chars, "%s%s", *text.chars ? "," : "", without_names[bit]);
    return text;
}

const device_facts_t typical_cuda_card = {
    .backend = BACKEND_CUDA,
    .name = "a Hopper card",
    .is_gpu = true,
    .nvidia_arch = 90,
    .compute_units = 132,
    .memory_bytes = UINT64_C(80) << 30,
    .max_buffer_bytes = UINT64_C(80) << 30,
    .cache_bytes = 50 << 20,
    .local_bytes = 48 << 10,
    .dynamic_local_bytes = 227 << 10,
    .max_wg = 1024,
    .max_wg_x = 1024,
    .max_wg_y = 1024,
    .max_groups = INT32_MAX,
    .dialect = DIALECT_CUDA,
    .ptx_level = 90,
    .warp_width = 32,
    .shuffles = SHUFFLES_PTX,
    .sub_group_sizes = 32,
    .has_f64 = true,
    .has_atomics_64 = true,
    .has_atomic_min_max_64 = true,
    .atomic_add_flushes_subnormals = true,
    .has_bulk_copies = true,
    .has_device_fence = true,
};
