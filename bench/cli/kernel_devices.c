// Whether each --kernel has a device to run on.
#include "cli.h"

#include "base/base.h"
#include "user/program.h"
#include <stdlib.h>

// With no card, a CUDA kernel's author can still be told of build errors.
static status_t explain_no_card(const grid_t *grid, user_kernel_t *kernel, const fault_t *absence,
                                fault_t *fault)
{
    device_list_t *stand_in = allocate_zeroed(1, sizeof *stand_in);
    stand_in->devices[stand_in->count++] = typical_cuda_card;
    replay_t first;
    plan_t plan;
    text_t ptx = {0};
    status_t status = count_cases(grid, stand_in, &kernel->algorithm, &first) ? STATUS_OK : STATUS_LIMIT;
    if (status == STATUS_OK)
        status = make_plan(&first.c, &typical_cuda_card, &plan, fault);
    if (status == STATUS_OK || kernel->program)
        status = kernel->program ? compile_program(kernel, stand_in, tell, fault)
                                 : compile_to_ptx(&first, &plan, &ptx, fault);
    text_free(&ptx);
    free(stand_in);
    if (status == STATUS_FAILED || status == STATUS_USAGE)
        return status;
    return FAIL(fault, STATUS_UNAVAILABLE, "%s %s a CUDA device to run on: %s", kernel->path,
                status == STATUS_OK ? "compiles, but needs" : "needs", absence->message);
}

status_t check_kernels_can_run(const grid_t *grid, const device_list_t *devices, fault_t *fault)
{
    for (size_t number = 0; number < grid->kernel_count; number++) {
        user_kernel_t *kernel = (user_kernel_t *)&grid->kernels[number]; // a program gets its object here
        const fault_t *absence = &devices->absence[kernel->backend];
        const char *backend = backends[kernel->backend]->name;
        bool has_device = false;
        for (size_t i = 0; i < devices->count; i++)
            has_device |= devices->devices[i].backend == kernel->backend;
        replay_t first;
        if (has_device && !grid->shards && count_cases(grid, devices, &kernel->algorithm, &first) == 0)
            return FAIL(fault, STATUS_USAGE,
                        "the header of %s allows none of these cases; see its types and ops", kernel->path);
        status_t compiled =
            has_device && kernel->program ? compile_program(kernel, devices, tell, fault) : STATUS_OK;
        if (compiled == STATUS_FAILED) // its cases fail, as those of a kernel that does not build
            kernel->program->failure = *fault;
        else
            TRY(compiled);
        if (has_device)
            continue;
        if (!absence->message[0])
            return FAIL(fault, STATUS_USAGE, "%s runs on the %s back end, which --device leaves out",
                        kernel->path, backend);
        if (kernel->backend == BACKEND_CUDA && (kernel->algorithm.traits & IS_PYTHON))
            return FAIL(fault, STATUS_UNAVAILABLE, "%s needs a CUDA device: %s", kernel->path,
                        absence->message);
        if (kernel->backend == BACKEND_CUDA)
            return explain_no_card(grid, kernel, absence, fault);
        return FAIL(fault, STATUS_UNAVAILABLE, "%s needs an OpenCL device: %s", kernel->path,
                    absence->message);
    }
    return STATUS_OK;
}
