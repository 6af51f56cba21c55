// Atomic operations on global memory, and of 32 bits on local memory too. The host defines HAS_ATOMICS_64 and
// HAS_ATOMIC_MIN_MAX_64.
#include "lib/portability.cl"

#if TARGET_CUDA

#define ADD_32 atomicAdd
#define EXCHANGE_32 atomicExch
#define OR_32 atomicOr
#define MIN_32 atomicMin
#define MAX_32 atomicMax
#define COMPARE_AND_SWAP_32 atomicCAS
#define ADD_64 atomicAdd
#define EXCHANGE_64 atomicExch
#define MIN_64 atomicMin
#define MAX_64 atomicMax
#define COMPARE_AND_SWAP_64 atomicCAS
typedef long long atomic_long_t;
typedef unsigned long long atomic_ulong_t;

#else

#if HAS_ATOMICS_64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#if HAS_ATOMIC_MIN_MAX_64
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define ADD_32 atomic_add
#define EXCHANGE_32 atomic_xchg
#define OR_32 atomic_or
#define MIN_32 atomic_min
#define MAX_32 atomic_max
#define COMPARE_AND_SWAP_32 atomic_cmpxchg
#define ADD_64 atom_add
#define EXCHANGE_64 atom_xchg
#define MIN_64 atom_min
#define MAX_64 atom_max
#define COMPARE_AND_SWAP_64 atom_cmpxchg
typedef long atomic_long_t;
typedef ulong atomic_ulong_t;

#endif

// Other work-groups see this work-item's earlier accesses before its later ones. OpenCL C 1.2's mem_fence
// promises that only within a group, so on a GPU the host asks has_device_fence before it relies on this.
FUNCTION void device_fence(void)
{
#if PTX_LEVEL
    asm volatile("membar.gl;" ::: "memory");
#elif TARGET_CUDA
    __threadfence();
#elif HAS_CPU_BUILTINS
    __sync_synchronize();
#elif HAS_DEVICE_FENCE && __OPENCL_C_VERSION__ >= 200
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

// Hands out 0, 1, 2, ... `count` - 1, one to each call in a launch, and leaves the counter ready for the
// next.
FUNCTION uint take_ticket(GLOBAL uint *counter, uint count)
{
    uint ticket = ADD_32(counter, 1u);
    if (ticket == count - 1)
        ADD_32(counter, 0u - count);
    return ticket;
}
