// Each kernel's start and end, through CUPTI's activity records. Unlike events, they put nothing between
// launches.
#include "cupti_api.h"

#include "base/base.h"
#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t start; // in nanoseconds, too many for a double
    span_t span;
} logged_t;

// CUPTI's callbacks take no context, and may come on a thread of its own.
static struct {
    pthread_mutex_t lock;
    logged_t *kernels;
    size_t count, capacity;
} noted = {.lock = PTHREAD_MUTEX_INITIALIZER};

// A mangled name is a run of words, each behind its length. CUB's kernels have "Kernel" in theirs.
static void copy_short_name(char *name, size_t size, const char *mangled)
{
    copy_text(name, size, mangled);
    if (strncmp(mangled, "_Z", 2) == 0 && isdigit((unsigned char)mangled[2])) { // a name in no namespace
        char *word = NULL;
        size_t length = strtoul(mangled + 2, &word, 10);
        copy_text(name, min_u64(size, length + 1), word);
        return;
    }
    for (const char *rest = mangled;
         strncmp(mangled, "_Z", 2) == 0 && *(rest += strcspn(rest, "123456789"));) {
        char *word = NULL;
        size_t length = strtoul(rest, &word, 10);
        length = strnlen(word, length);
        if (memmem(word, length, "Kernel", 6)) {
            copy_text(name, min_u64(size, length + 1), word);
            return;
        }
        rest = word + length;
    }
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = MIB;
    *buffer = allocate_zeroed(*size, 1);
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&noted.lock);
    for (CUpti_Activity *record = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            continue;
        const CUpti_ActivityKernel9 *kernel = (const void *)record; // later versions add to its end
        logged_t logged = {kernel->start,
                           {.microseconds = (double)(kernel->end - kernel->start) * 1e-3,
                            .groups = (uint64_t)kernel->gridX * (uint64_t)kernel->gridY,
                            .resources = {kernel->staticSharedMemory + kernel->dynamicSharedMemory,
                                          kernel->localMemoryPerThread, kernel->registersPerThread, -1, -1}}};
        copy_short_name(logged.span.kernel, sizeof logged.span.kernel, kernel->name ? kernel->name : "");
        noted.kernels = grow(noted.kernels, noted.count, &noted.capacity, sizeof logged);
        noted.kernels[noted.count++] = logged;
    }
    pthread_mutex_unlock(&noted.lock);
    free(buffer);
}

status_t kernel_log_start(fault_t *fault)
{
    const char *doing = "starting CUPTI's activity records";
    TRY(cupti_start(fault));
    TRY(cupti_check(cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), doing, fault));
    return cupti_check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), doing, fault);
}

static int compare_starts(const void *first, const void *second)
{
    const logged_t *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

void kernel_log_take(const char *after_kernel, timeline_t *timeline)
{
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_lock(&noted.lock);
    if (noted.count > 0)
        qsort(noted.kernels, noted.count, sizeof *noted.kernels, compare_starts);
    size_t first = noted.count;
    while (first > 0 && strcmp(noted.kernels[first - 1].span.kernel, after_kernel) != 0)
        first--;
    timeline->has_gaps = true;
    timeline->count = (unsigned)min_u64(MAX_SPANS, noted.count - first);
    for (unsigned i = 0; i < timeline->count; i++) {
        timeline->spans[i] = noted.kernels[first + i].span;
        timeline->spans[i].start_us =
            (double)(noted.kernels[first + i].start - noted.kernels[first].start) * 1e-3;
    }
    noted.count = 0;
    pthread_mutex_unlock(&noted.lock);
}

void kernel_log_stop(void)
{
    cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}
