// Finds the counters that a chip has, and the configuration that collects them. None of this needs a card.
#include "cupti_api.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What the RTX 50 series calls some counters.
static const struct {
    const char *usual, *other;
} other_names[] = {{"dram__bytes_read.sum", "dram__bytes_op_read.sum"},
                   {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}};

// These calls need no permission, so a failure gets no advice about it.
static status_t check_host(CUptiResult result, const counter_set_t *set, fault_t *fault)
{
    if (result == CUPTI_SUCCESS)
        return STATUS_OK;
    return FAIL(fault, STATUS_UNAVAILABLE,
                "%s cannot set up counters for the chip %s (%s); a newer CUDA toolkit may", CUPTI_NAME,
                set->chip, cupti_result_name(result));
}

static status_t open_host(counter_set_t *set, fault_t *fault)
{
    CUpti_Profiler_Host_Initialize_Params host =
        PARAMETERS(Profiler_Host_Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                   .pChipName = set->chip, .pCounterAvailabilityImage = set->availability);
    TRY(check_host(cupti.cuptiProfilerHostInitialize(&host), set, fault));
    set->host = host.pHostObject;
    return STATUS_OK;
}

static CUptiResult add_names(const counter_set_t *set, const char **names, size_t count)
{
    CUpti_Profiler_Host_ConfigAddMetrics_Params add =
        PARAMETERS(Profiler_Host_ConfigAddMetrics, .pHostObject = set->host, .ppMetricNames = names,
                   .numMetrics = count);
    return cupti.cuptiProfilerHostConfigAddMetrics(&add);
}

// A name that is refused spoils the host object, so each is tried on its own.
static bool chip_has(const counter_set_t *set, const char *name)
{
    fault_t ignored;
    counter_set_t alone = {.chip = set->chip, .availability = set->availability};
    bool has = open_host(&alone, &ignored) == STATUS_OK && add_names(&alone, &name, 1) == CUPTI_SUCCESS;
    counter_set_close(&alone);
    return has;
}

static status_t choose_name(counter_set_t *set, counter_t *counter, fault_t *fault)
{
    bool has = chip_has(set, counter->name);
    if (!has && counter->required)
        return FAIL(
            fault, STATUS_USAGE,
            "--metric: the card has no '%.200s'; ncu --query-metrics lists the names, and each needs a "
            "suffix such as .sum",
            counter->name);
    for (size_t i = 0; !has && i < COUNT_OF(other_names); i++) {
        has = strcmp(counter->name, other_names[i].usual) == 0 && chip_has(set, other_names[i].other);
        if (has)
            counter->name = other_names[i].other;
    }
    counter->value = has ? 0 : NAN;
    if (has)
        set->names[set->name_count++] = counter->name;
    return STATUS_OK;
}

status_t counter_set_open(counter_set_t *set, counter_t *counters, size_t count, fault_t *fault)
{
    TRY(open_host(set, fault));
    set->names = allocate_zeroed(count, sizeof(char *));
    for (size_t i = 0; i < count; i++)
        TRY(choose_name(set, &counters[i], fault));
    TRY(check_host(add_names(set, set->names, set->name_count), set, fault));

    CUpti_Profiler_Host_GetConfigImageSize_Params size =
        PARAMETERS(Profiler_Host_GetConfigImageSize, .pHostObject = set->host);
    TRY(check_host(cupti.cuptiProfilerHostGetConfigImageSize(&size), set, fault));
    set->configuration = allocate_zeroed(set->configuration_bytes = size.configImageSize, 1);
    CUpti_Profiler_Host_GetConfigImage_Params image =
        PARAMETERS(Profiler_Host_GetConfigImage, .pHostObject = set->host,
                   .configImageSize = set->configuration_bytes, .pConfigImage = set->configuration);
    return check_host(cupti.cuptiProfilerHostGetConfigImage(&image), set, fault);
}

void counter_set_close(counter_set_t *set)
{
    CUpti_Profiler_Host_Deinitialize_Params host =
        PARAMETERS(Profiler_Host_Deinitialize, .pHostObject = set->host);
    if (set->host)
        cupti.cuptiProfilerHostDeinitialize(&host);
    free(set->names);
    free(set->configuration);
}

status_t find_counters(const char *chip, counter_t *counters, size_t count, fault_t *fault)
{
    TRY(cupti_start(fault));
    counter_set_t set = {.chip = chip};
    status_t status = counter_set_open(&set, counters, count, fault);
    counter_set_close(&set);
    return status;
}
