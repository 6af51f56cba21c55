#include "measurer.h"

status_t measurer_open(measurer_t *measurer, const device_facts_t *device, const settings_t *settings,
                       activity_t *activity, fault_t *fault)
{
    *measurer = (measurer_t){.settings = settings,
                             .activity = activity,
                             .stopwatch.dc = &measurer->dc,
                             .digester.dc = &measurer->dc};
    TRY(device_context_open(&measurer->dc, device, fault));
    measurer->dc.clock = activity ? &activity->clock : NULL;
    TRY(ON_DEVICE(&measurer->dc, pin, STAGING_BYTES, &measurer->dc.staging, fault));
    if (!settings->timed)
        return STATUS_OK;
    measurer->throttle = throttle_monitor_open(device);
    TRY(digester_open(&measurer->digester, &measurer->dc, fault));
    return stopwatch_open(&measurer->stopwatch, &measurer->dc, fault);
}

void measurer_close(measurer_t *measurer)
{
    throttle_monitor_close(measurer->throttle);
    stopwatch_close(&measurer->stopwatch);
    digester_close(&measurer->digester);
    device_context_close(&measurer->dc);
}
