// Hardware counters through CUPTI's range profiler. One range spans all of a case's launches, and the case is
// replayed whole, so each launch finds the cache as the one before left it.
#include "cupti_api.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>

#define CALL(function, parameters) TRY(cupti_check(cupti.function(&(parameters)), #function, fault))

typedef struct {
    CUcontext context;
    counter_set_t set;
    CUpti_RangeProfiler_Object *profiler;
    uint8_t *data;
    size_t data_bytes;
} session_t;

static status_t open_session(session_t *session, const device_facts_t *device, fault_t *fault)
{
    TRY(cuda_check(cuda.cuCtxGetCurrent(&session->context), "finding the context", fault));
    CUpti_Profiler_Initialize_Params initialize = PARAMETERS(Profiler_Initialize, .pPriv = NULL);
    CALL(cuptiProfilerInitialize, initialize);
    CUpti_Device_GetChipName_Params chip = PARAMETERS(Device_GetChipName, .deviceIndex = device->index);
    CALL(cuptiDeviceGetChipName, chip);
    session->set.chip = chip.pChipName;

    CUpti_Profiler_GetCounterAvailability_Params available =
        PARAMETERS(Profiler_GetCounterAvailability, .ctx = session->context);
    CALL(cuptiProfilerGetCounterAvailability, available);
    available.pCounterAvailabilityImage = session->set.availability =
        allocate_zeroed(available.counterAvailabilityImageSize, 1);
    CALL(cuptiProfilerGetCounterAvailability, available);

    CUpti_RangeProfiler_Enable_Params enable = PARAMETERS(RangeProfiler_Enable, .ctx = session->context);
    CALL(cuptiRangeProfilerEnable, enable);
    session->profiler = enable.pRangeProfilerObject;
    return STATUS_OK;
}

static void close_session(session_t *session)
{
    CUpti_RangeProfiler_Disable_Params disable =
        PARAMETERS(RangeProfiler_Disable, .pRangeProfilerObject = session->profiler);
    if (session->profiler)
        cupti.cuptiRangeProfilerDisable(&disable);
    counter_set_close(&session->set);
    free(session->set.availability);
    free(session->data);
}

static status_t configure(session_t *session, fault_t *fault)
{
    CUpti_RangeProfiler_GetCounterDataSize_Params data_size =
        PARAMETERS(RangeProfiler_GetCounterDataSize, .pRangeProfilerObject = session->profiler,
                   .pMetricNames = session->set.names, .numMetrics = session->set.name_count,
                   .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    CALL(cuptiRangeProfilerGetCounterDataSize, data_size);
    session->data = allocate_zeroed(session->data_bytes = data_size.counterDataSize, 1);
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params data =
        PARAMETERS(RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = session->profiler,
                   .counterDataSize = session->data_bytes, .pCounterData = session->data);
    CALL(cuptiRangeProfilerCounterDataImageInitialize, data);

    CUpti_RangeProfiler_SetConfig_Params set =
        PARAMETERS(RangeProfiler_SetConfig, .pRangeProfilerObject = session->profiler,
                   .configSize = session->set.configuration_bytes, .pConfig = session->set.configuration,
                   .counterDataImageSize = session->data_bytes, .pCounterDataImage = session->data,
                   .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1,
                   .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    CALL(cuptiRangeProfilerSetConfig, set);
    return STATUS_OK;
}

static status_t run_passes(const session_t *session, const counted_work_t *work, fault_t *fault)
{
    enum { MOST_PASSES = 1000 };
    CUpti_RangeProfiler_Object *profiler = session->profiler;
    CUpti_RangeProfiler_Start_Params start =
        PARAMETERS(RangeProfiler_Start, .pRangeProfilerObject = profiler);
    CUpti_RangeProfiler_PushRange_Params push =
        PARAMETERS(RangeProfiler_PushRange, .pRangeProfilerObject = profiler, .pRangeName = "case");
    CUpti_RangeProfiler_PopRange_Params pop =
        PARAMETERS(RangeProfiler_PopRange, .pRangeProfilerObject = profiler);
    CUpti_RangeProfiler_Stop_Params stop = PARAMETERS(RangeProfiler_Stop, .pRangeProfilerObject = profiler);
    CUpti_RangeProfiler_DecodeData_Params decode =
        PARAMETERS(RangeProfiler_DecodeData, .pRangeProfilerObject = profiler);
    for (unsigned pass = 0; !stop.isAllPassSubmitted; pass++) {
        if (pass == MOST_PASSES)
            return FAIL(fault, STATUS_UNAVAILABLE, "CUPTI still wanted more after %d passes", MOST_PASSES);
        TRY(work->prepare(work->context, fault));
        CALL(cuptiRangeProfilerStart, start);
        CALL(cuptiRangeProfilerPushRange, push);
        TRY(work->run(work->context, fault));
        CALL(cuptiRangeProfilerPopRange, pop);
        CALL(cuptiRangeProfilerStop, stop);
    }
    CALL(cuptiRangeProfilerDecodeData, decode);
    return STATUS_OK;
}

static status_t collect(session_t *session, const counted_work_t *work, counter_t *counters, size_t count,
                        fault_t *fault)
{
    TRY(counter_set_open(&session->set, counters, count, fault));
    TRY(configure(session, fault));
    TRY(run_passes(session, work, fault));
    for (counter_t *counter = counters; counter < counters + count; counter++) {
        CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluate =
            PARAMETERS(Profiler_Host_EvaluateToGpuValues, .pHostObject = session->set.host,
                       .pCounterDataImage = session->data, .counterDataImageSize = session->data_bytes,
                       .ppMetricNames = &counter->name, .numMetrics = 1, .pMetricValues = &counter->value);
        if (!isnan(counter->value))
            CALL(cuptiProfilerHostEvaluateToGpuValues, evaluate);
    }
    return STATUS_OK;
}

status_t read_counters(const device_facts_t *device, const counted_work_t *work, counter_t *counters,
                       size_t count, fault_t *fault)
{
    TRY(cupti_start(fault));
    session_t session = {0};
    status_t status = open_session(&session, device, fault);
    if (status == STATUS_OK)
        status = collect(&session, work, counters, count, fault);
    close_session(&session);
    return status;
}
