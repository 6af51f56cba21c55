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

status_t cupti_start(fault_t *fault);
status_t cupti_check(CUptiResult result, const char *doing, fault_t *fault);

#endif
