// Atomic operations on global memory, and of 32 bits on local memory too. The host defines HAS_ATOMICS_64 and
// HAS_ATOMIC_MIN_MAX_64.
#include "core/portability.cl"

#if TARGET_CUDA
#define BY_DIALECT(cuda, opencl) cuda
typedef long long atomic_long_t;
typedef unsigned long long atomic_ulong_t;
#else
#define BY_DIALECT(cuda, opencl) opencl
typedef long atomic_long_t;
typedef ulong atomic_ulong_t;
#if HAS_ATOMICS_64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#if HAS_ATOMIC_MIN_MAX_64
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#endif

#define ADD_32 BY_DIALECT(atomicAdd, atomic_add)
#define EXCHANGE_32 BY_DIALECT(atomicExch, atomic_xchg)
#define OR_32 BY_DIALECT(atomicOr, atomic_or)
#define MIN_32 BY_DIALECT(atomicMin, atomic_min)
#define MAX_32 BY_DIALECT(atomicMax, atomic_max)
#define COMPARE_AND_SWAP_32 BY_DIALECT(atomicCAS, atomic_cmpxchg)
#define ADD_64 BY_DIALECT(atomicAdd, atom_add)
#define EXCHANGE_64 BY_DIALECT(atomicExch, atom_xchg)
#define MIN_64 BY_DIALECT(atomicMin, atom_min)
#define MAX_64 BY_DIALECT(atomicMax, atom_max)
#define COMPARE_AND_SWAP_64 BY_DIALECT(atomicCAS, atom_cmpxchg)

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

// Hands out 0, 1, 2, ... `count` - 1, one to each call. The counter is then 0 for the next launch.
FUNCTION uint take_ticket(GLOBAL uint *counter, uint count)
{
    uint ticket = ADD_32(counter, 1u);
    if (ticket == count - 1)
        ADD_32(counter, 0u - count);
    return ticket;
}
