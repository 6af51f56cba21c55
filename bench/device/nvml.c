// NVML comes with the driver, not the toolkit, so its few functions are declared here.
#include "backends.h"

#include "base/base.h"
#include "base/text.h"
#include <dlfcn.h>
#include <stdlib.h>

struct throttle_monitor {
    void *card;
    int (*shutdown)(void);
    int (*get_reasons)(void *card, unsigned long long *reasons);
};

// Returns the library, started, or NULL. It stays loaded.
static void *start_nvml(int (**shutdown)(void))
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*init)(void) = NULL;
    bool loaded = library && load_symbol(library, "nvmlInit_v2", &init) &&
                  load_symbol(library, "nvmlShutdown", shutdown);
    return loaded && init() == 0 ? library : NULL;
}

void nvidia_driver_version(char *version, size_t size)
{
    int (*shutdown)(void) = NULL;
    int (*get_version)(char *version, unsigned size) = NULL;
    void *library = start_nvml(&shutdown);
    if (!library || !load_symbol(library, "nvmlSystemGetDriverVersion", &get_version) ||
        get_version(version, (unsigned)size) != 0)
        version[0] = '\0';
    if (library)
        shutdown();
}

throttle_monitor_t *throttle_monitor_open(const device_facts_t *facts)
{
    throttle_monitor_t monitor = {0};
    void *library = facts->nvidia_arch ? start_nvml(&monitor.shutdown) : NULL;
    if (!library)
        return NULL;
    int (*find_card)(const char *uuid, void **card) = NULL;
    unsigned long long reasons = 0;
    if (!load_symbol(library, "nvmlDeviceGetHandleByUUID", &find_card) ||
        !(load_symbol(library, "nvmlDeviceGetCurrentClocksEventReasons", &monitor.get_reasons) ||
          load_symbol(library, "nvmlDeviceGetCurrentClocksThrottleReasons", &monitor.get_reasons)) ||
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
