#include "batch.h"

status_t station_open(station_t *station, const backend_t *backend, const device_facts_t *device,
                      const settings_t *settings, activity_t *activity, fault_t *fault)
{
    *station = (station_t){.settings = settings,
                           .activity = activity,
                           .stopwatch.rig = &station->rig,
                           .digester.rig = &station->rig};
    (void)backend;
    TRY(rig_open(&station->rig, device, fault));
    TRY(ON_DEVICE(&station->rig, pin, STAGING_BYTES, &station->rig.staging, fault));
    if (!settings->timed)
        return STATUS_OK;
    station->throttle = throttle_monitor_open(device);
    TRY(digester_open(&station->digester, &station->rig, fault));
    return stopwatch_open(&station->stopwatch, &station->rig, fault);
}

void station_close(station_t *station)
{
    throttle_monitor_close(station->throttle);
    stopwatch_close(&station->stopwatch);
    digester_close(&station->digester);
    rig_close(&station->rig);
}
