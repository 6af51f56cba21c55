// Hopper's bulk copies between global and shared memory, and the barriers that track them. CUDA only.
#include "core/portability.cl"

// A barrier in shared memory. A phase ends when the expected number of threads have arrived and the
// expected bytes have landed; then the next begins.
typedef ulong mbarrier_t;

FUNCTION uint shared_address(const void *pointer)
{
    return (uint)__cvta_generic_to_shared(pointer);
}

FUNCTION void mbarrier_init(mbarrier_t *barrier, uint arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :
                 : "r"(shared_address(barrier)), "r"(arrivals)
                 : "memory");
}

FUNCTION void mbarrier_arrive(mbarrier_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(shared_address(barrier)) : "memory");
}

FUNCTION void mbarrier_arrive_expecting(mbarrier_t *barrier, uint bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(shared_address(barrier)), "r"(bytes)
                 : "memory");
}

// Waits for the end of phase number `phase`. Only its parity is compared, so the waiter must not be more
// than one phase behind.
FUNCTION void mbarrier_wait(mbarrier_t *barrier, uint phase)
{
    uint ended;
    do {
        asm volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
            : "=r"(ended)
            : "r"(shared_address(barrier)), "r"(phase % 2)
            : "memory");
    } while (!ended);
}

// A barrier for `threads` of the block's threads; __syncthreads is number 0.
FUNCTION void partial_barrier(uint number, uint threads)
{
    asm volatile("bar.sync %0, %1;" : : "r"(number), "r"(threads) : "memory");
}

// Orders this thread's accesses to shared memory before those that the copy engine makes next.
FUNCTION void fence_before_bulk_copy(void)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Addresses and sizes are multiples of 16. L2 drops other cache lines sooner than those that are `kept`.
FUNCTION void bulk_load(void *shared, const void *global, uint bytes, bool kept, mbarrier_t *landed)
{
    ulong policy;
    if (kept)
        asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
    else
        asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
                 " [%0], [%1], %2, [%3], %4;"
                 :
                 : "r"(shared_address(shared)), "l"(global), "r"(bytes), "r"(shared_address(landed)),
                   "l"(policy)
                 : "memory");
}

// Returns once the shared memory has been read and may be reused.
FUNCTION void bulk_store(void *global, const void *shared, uint bytes)
{
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 "cp.async.bulk.commit_group;"
                 "cp.async.bulk.wait_group.read 0;"
                 :
                 : "l"(global), "r"(shared_address(shared)), "r"(bytes)
                 : "memory");
}
