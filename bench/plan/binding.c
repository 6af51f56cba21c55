// Turns the steps of a plan into commands for a back end.
#include "plan.h"

static place_t bind_argument(argument_t argument, const binding_t *binding)
{
    const place_t starts[] = {
        [AREA_NONE] = {NULL, 0},
        [AREA_EPOCH] = {NULL, binding->epoch},
        [AREA_INPUT] = binding->input.start,
        [AREA_OUTPUT] = binding->output.start,
        [AREA_SCRATCH] = binding->scratch.start,
        [AREA_STATE] = binding->state.start,
    };
    return (place_t){starts[argument.area].buffer, starts[argument.area].offset + argument.value};
}

command_t bind_step(const plan_t *plan, unsigned step, kernel_t *kernel, const binding_t *binding)
{
    const step_t *planned = &plan->steps[step];
    command_t command = {
        .kind = planned->kind,
        .argument_count = planned->argument_count,
        .launch = {kernel, plan->choices.wg, planned->groups, plan->dynamic_local_bytes, plan->cooperative},
    };
    for (unsigned i = 0; i < planned->argument_count; i++) {
        command.arguments[i] = bind_argument(planned->arguments[i], binding);
        command.pointer_bytes[i] = planned->arguments[i].is_pointer ? planned->arguments[i].bytes : 0;
    }
    return command;
}
