// NVML comes with the driver, not the toolkit, so its few functions are declared here.
#include "backends.h"

#include "base/base.h"
#include "base/text.h"
#include <stdlib.h>

struct throttle_monitor {
    void *card;
    int (*shutdown)(void);
    int (*get_reasons)(void *card, unsigned long long *reasons);
};

static bool load_nvml(const char *name, void *function_pointer)
{
    fault_t ignored;
    const symbol_t symbols[] = {{name, function_pointer}, {NULL, NULL}};
    return load_library("libnvidia-ml.so.1", NULL, symbols, &ignored) == STATUS_OK;
}

static bool start_nvml(int (**shutdown)(void))
{
    int (*init)(void) = NULL;
    return load_nvml("nvmlInit_v2", &init) && load_nvml("nvmlShutdown", shutdown) && init() == 0;
}

void nvidia_driver_version(char *version, size_t size)
{
    int (*shutdown)(void) = NULL;
    int (*get_version)(char *version, unsigned size) = NULL;
    bool started = load_nvml("nvmlSystemGetDriverVersion", &get_version) && start_nvml(&shutdown);
    if (!started || get_version(version, (unsigned)size) != 0)
        version[0] = '\0';
    if (started)
        shutdown();
}

throttle_monitor_t *throttle_monitor_open(const device_facts_t *facts)
{
    throttle_monitor_t monitor = {0};
    if (!facts->nvidia_arch || !start_nvml(&monitor.shutdown))
        return NULL;
    int (*find_card)(const char *uuid, void **card) = NULL;
    unsigned long long reasons = 0;
    if (!load_nvml("nvmlDeviceGetHandleByUUID", &find_card) ||
        !(load_nvml("nvmlDeviceGetCurrentClocksEventReasons", &monitor.get_reasons) ||
          load_nvml("nvmlDeviceGetCurrentClocksThrottleReasons", &monitor.get_reasons)) ||
        find_card(facts->id, &monitor.card) != 0 || monitor.get_reasons(monitor.card, &reasons) != 0) {
        monitor.shutdown();
        return NULL;
    }
    throttle_monitor_t *kept = allocate_zeroed(1, sizeof *kept);
    *kept = monitor;
    return kept;
}

void throttle_monitor_close(throttle_monitor_t *monitor)
{
    if (monitor)
        monitor->shutdown();
    free(monitor);
}

uint64_t throttle_reasons(throttle_monitor_t *monitor)
{
    unsigned long long reasons = 0;
    return monitor && monitor->get_reasons(monitor->card, &reasons) == 0 ? reasons : 0;
}

void throttle_describe(uint64_t reasons, char *words, size_t size)
{
    // Idling and clocks set by the user are reasons too, but are not throttling.
    static const struct {
        uint64_t bits;
        const char *word;
    } known[] = {{0x04, "power-cap"}, {0x08, "hardware-slowdown"}, {0x60, "thermal"}, {0x80, "power-brake"}};
    words[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (reasons & known[i].bits)
            append_text(words, size, "%s%s", words[0] ? " " : "", known[i].word);
    if (!words[0])
        copy_text(words, size, "none");
}
