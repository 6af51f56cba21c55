// The one place that turns who made a device, and how it is reached, into what a kernel may use.
#include "device.h"

void derive_capabilities(device_facts_t *facts)
{
    bool cuda = facts->backend == BACKEND_CUDA, nvidia = facts->nvidia_arch != 0;
    facts->dialect = cuda ? DIALECT_CUDA : DIALECT_OPENCL;
    facts->atomic_add_flushes_subnormals = cuda;
    facts->ptx_level = facts->nvidia_arch; // NVIDIA's OpenCL takes inline PTX as CUDA does
    facts->has_bulk_copies = cuda && facts->ptx_level >= 90;
    facts->warp_width = nvidia ? 32 : 1;
    facts->local_margin = nvidia && !cuda ? 16 : 0;
    if (nvidia) {
        facts->shuffles = SHUFFLES_PTX;
        facts->sub_group_sizes = 32;
    }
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
    .has_cooperative_launch = true,
    .has_bulk_copies = true,
};
