// What TRACE(label, value) becomes when it is on. The host puts this ahead of the source, numbers each TRACE,
// and sees that `scanbench_trace` is in scope there (bench/user/tracing.c).

#ifdef __CUDACC_RTC__
#define SCANBENCH_RECORDER static __device__
#define SCANBENCH_SPACE
#define SCANBENCH_WHO blockIdx.x, threadIdx.x + blockDim.x *threadIdx.y
#define SCANBENCH_DRAW(counter) atomicAdd(counter, 1)
#define SCANBENCH_REAL_BITS(value) __double_as_longlong(value)
#else
#define SCANBENCH_RECORDER static
#define SCANBENCH_SPACE __global
#define SCANBENCH_WHO get_group_id(0), get_local_id(0) + get_local_size(0) * get_local_id(1)
#define SCANBENCH_DRAW(counter) atomic_inc(counter)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCANBENCH_REAL_BITS(value) as_ulong((double)(value))
#else
#define SCANBENCH_REAL_BITS(value) as_uint((float)(value))
#endif
#endif

// As trace_record_t on the host.
typedef struct {
    unsigned long group, bits;
    unsigned site, work_item, kind, bytes;
} scanbench_record;

#ifdef __CUDACC_RTC__
static __device__ scanbench_record *scanbench_trace;
#endif

// A work-item draws its places in the order of its calls, which is how the host sorts them again.
SCANBENCH_RECORDER void scanbench_add_record(SCANBENCH_SPACE scanbench_record *records, unsigned site,
                                             unsigned long group, unsigned work_item, unsigned kind,
                                             unsigned bytes, unsigned long bits)
{
    unsigned place = SCANBENCH_DRAW((SCANBENCH_SPACE unsigned *)records);
    scanbench_record record = {group, bits, site, work_item, kind, bytes};
    if (place < SCANBENCH_MAX_RECORDS)
        records[1 + place] = record;
}

// A conditional has the type of both its arms, and evaluates only one. So `value` is evaluated once.
#define SCANBENCH_IS_REAL(value) ((1 ? 1 : (value)) / 2 != 0)
#define SCANBENCH_KIND(value) (SCANBENCH_IS_REAL(value) ? 'f' : (1 ? -1 : (value)) < 0 ? 'i' : 'u')
#define SCANBENCH_TRACE(site, label, value)                                                   \
    scanbench_add_record(                                                                     \
        scanbench_trace, site, SCANBENCH_WHO, SCANBENCH_KIND(value), sizeof(1 ? 0 : (value)), \
        SCANBENCH_IS_REAL(value) ? (unsigned long)SCANBENCH_REAL_BITS(value) : (unsigned long)(long)(value))
