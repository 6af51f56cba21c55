// CUPTI, loaded at run time.
#ifndef SCANBENCH_CUPTI_API_H
#define SCANBENCH_CUPTI_API_H

#include "cuda_api.h"
#include "instruments.h"

#include <cupti_activity.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

// clang-format off
#define CUPTI_FUNCTIONS(X) \
    X(cuptiGetResultString) X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) X(cuptiActivityDisable) \
    X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiProfilerInitialize) \
    X(cuptiDeviceGetChipName) X(cuptiProfilerGetCounterAvailability) X(cuptiProfilerHostInitialize) \
    X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostConfigAddMetrics) \
    X(cuptiProfilerHostGetConfigImageSize) X(cuptiProfilerHostGetConfigImage) \
    X(cuptiProfilerHostEvaluateToGpuValues) X(cuptiRangeProfilerEnable) X(cuptiRangeProfilerDisable) \
    X(cuptiRangeProfilerGetCounterDataSize) X(cuptiRangeProfilerCounterDataImageInitialize) \
    X(cuptiRangeProfilerSetConfig) X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) \
    X(cuptiRangeProfilerPushRange) X(cuptiRangeProfilerPopRange) X(cuptiRangeProfilerDecodeData)
// clang-format on

typedef struct {
    CUPTI_FUNCTIONS(FUNCTION_POINTER)
} cupti_t;

// Valid once cupti_start has succeeded.
extern cupti_t cupti;

// Each CUPTI call takes one structure, which starts with its own size.
#define PARAMETERS(name, ...)                                        \
    {                                                                \
        .structSize = CUpti_##name##_Params_STRUCT_SIZE, __VA_ARGS__ \
    }

status_t cupti_start(fault_t *fault);
const char *cupti_result_name(CUptiResult result);
status_t cupti_check(CUptiResult result, const char *doing, fault_t *fault);

typedef struct {
    const char *chip;
    uint8_t *availability; // may be NULL; it stays the caller's
    CUpti_Profiler_Host_Object *host;
    const char **names; // of the counters that the chip has
    size_t name_count;
    uint8_t *configuration;
    size_t configuration_bytes;
} counter_set_t;

// The caller sets the first two fields, and closes the set even after a failure. Treats the counters as
// find_counters does.
status_t counter_set_open(counter_set_t *set, counter_t *counters, size_t count, fault_t *fault);
void counter_set_close(counter_set_t *set);

#endif
