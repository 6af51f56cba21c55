#include "cli.h"

#include "scanbench/base.h"
#include <stdlib.h>

static status_t write_source(options_t *options, device_list_t *list, text_t *source, fault_t *fault)
{
    TRY(complete_grid(options, true, fault));
    TRY(find_devices(options, list, fault));
    list->count = 1;
    case_t only;
    size_t count = count_cases(&options->grid, list, &only);
    if (count != 1)
        return FAIL(fault, STATUS_USAGE,
                    "source shows one case, and these options make %zu; give one value to each list", count);

    // A kernel that the device cannot run is still worth reading.
    plan_t plan;
    status_t status = make_plan(&only, &list->devices[0], &plan, fault);
    if (!plan.file)
        return status != STATUS_OK
                   ? status
                   : FAIL(fault, STATUS_USAGE, "%s runs no kernel of ours", only.algorithm->name);
    if (status != STATUS_OK) {
        fault_describe(fault, "this case would be skipped: %s", fault->message);
        tell(fault->message);
    }
    TRY(assemble_source(&plan, &list->devices[0], source, fault));
    return print_text(source, fault);
}

status_t command_source(options_t *options, fault_t *fault)
{
    device_list_t *list = allocate_zeroed(1, sizeof *list);
    text_t source = {0};
    status_t status = write_source(options, list, &source, fault);
    text_free(&source);
    free(list);
    return status;
}
