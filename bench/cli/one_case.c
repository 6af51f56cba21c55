// For the options that work on exactly one case.
#include "cli.h"

#include <stdlib.h>

size_t count_cases(const grid_t *grid, const device_list_t *devices, const algorithm_t *algorithm,
                   replay_t *first)
{
    size_t total = 0;
    for (const device_facts_t *device = devices->devices; device < devices->devices + devices->count;
         device++) {
        size_t batch_count = 0;
        batch_t *batches = grid_batches(grid, device, &batch_count);
        for (const batch_t *batch = batches; batch < batches + batch_count; batch++) {
            size_t count = 0;
            case_t *cases = grid_cases(grid, batch, device, &count);
            for (const case_t *c = cases; c < cases + count; c++)
                if (c->way == 0 && (!algorithm || c->algorithm == algorithm) && total++ == 0)
                    *first =
                        (replay_t){device, *c, .input = batch->input, .generator = batch->input->generator};
            free(cases);
        }
        free(batches);
    }
    return total;
}

status_t find_only_case(options_t *options, device_list_t *list, const char *asker, replay_t *only,
                        fault_t *fault)
{
    if (count_cases(&options->grid, list, NULL, only) > 0 &&
        (options->devices.count == 0 || options->command == SOURCE)) {
        list->devices[0] = *only->device;
        list->count = 1;
    }
    size_t count = count_cases(&options->grid, list, NULL, only);
    only->seed = options->settings.seed;
    if (count != 1)
        return FAIL(fault, STATUS_USAGE,
                    "%s needs exactly one case, and these options make %zu; give one value to each list",
                    asker, count);
    return STATUS_OK;
}
