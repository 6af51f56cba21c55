// Stands in for CUPTI where there are no headers to build with.
#include "instruments.h"

status_t kernel_log_start(fault_t *fault)
{
    return FAIL(fault, STATUS_UNAVAILABLE,
                "this bench-run was built without CUPTI, which comes with CUDA 12.6 and later");
}

void kernel_log_take(const char *after_kernel, timeline_t *timeline)
{
    (void)after_kernel;
    timeline->count = 0;
}

void kernel_log_stop(void)
{
}

status_t find_counters(const char *chip, counter_t *counters, size_t count, fault_t *fault)
{
    (void)chip, (void)counters, (void)count;
    return kernel_log_start(fault);
}

status_t read_counters(const device_facts_t *device, const counted_work_t *work, counter_t *counters,
                       size_t count, fault_t *fault)
{
    (void)device, (void)work, (void)counters, (void)count;
    return kernel_log_start(fault);
}
