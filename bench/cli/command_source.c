#include "cli.h"

#include "base/base.h"
#include <stdlib.h>

static status_t write_source(options_t *options, device_list_t *list, text_t *source, fault_t *fault)
{
    for (size_t i = 0; i < options->grid.kernel_count; i++)
        if (options->grid.kernels[i].program)
            return FAIL(fault, STATUS_USAGE,
                        "%s is a program, which is compiled as it stands; source is for kernels",
                        options->grid.kernels[i].path);
    TRY(complete_grid(options, true, fault));
    TRY(find_devices(options, list, fault));
    replay_t only;
    TRY(find_only_case(options, list, "source", &only, fault));

    // A kernel that the device cannot run is still worth reading.
    plan_t plan;
    status_t status = make_plan(&only.c, &list->devices[0], &plan, fault);
    if (!plan.program.file)
        return status != STATUS_OK
                   ? status
                   : FAIL(fault, STATUS_USAGE, "%s runs no kernel of ours", only.c.algorithm->name);
    if (status != STATUS_OK) {
        fault_describe(fault, "this case would be skipped: %s", fault->message);
        tell(fault->message);
    }
    TRY(options->wants_ptx ? compile_to_ptx(&only, &plan, source, fault)
                           : assemble_source(&plan, only.device, source, fault));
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
