// Builds plans, and holds them to the device's limits.
#include "planning.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static argument_t reserve(area_t area, uint64_t *used, uint64_t bytes)
{
    argument_t place = {area, round_up(*used, AREA_ALIGNMENT), .bytes = bytes};
    *used = place.value + bytes;
    return place;
}

argument_t reserve_scratch(plan_t *plan, uint64_t bytes)
{
    assert(plan->scratch_array_count < MAX_SCRATCH_ARRAYS);
    argument_t array = reserve(AREA_SCRATCH, &plan->scratch_bytes, bytes);
    array.index = plan->scratch_array_count++;
    return plan->scratch_arrays[array.index] = array;
}

argument_t reserve_guarded(plan_t *plan, uint64_t bytes)
{
    plan->scratch_bytes = round_up(plan->scratch_bytes, GUARD_BYTES) + GUARD_BYTES;
    argument_t array = reserve_scratch(plan, bytes);
    array.is_pointer = true;
    return array;
}

argument_t reserve_state(plan_t *plan, uint64_t bytes)
{
    return reserve(AREA_STATE, &plan->state_bytes, bytes);
}

void define(plan_t *plan, const char *name, uint64_t value)
{
    append_text(plan->program.defines, sizeof plan->program.defines, "#define %s %" PRIu64 "\n", name, value);
}

void add_param(plan_t *plan, const char *format, ...)
{
    char word[PARAMS_SIZE], *params = plan->choices.params;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    append_text(params, PARAMS_SIZE, "%s%s", *params ? " " : "", word);
}

argument_t pass_structure(plan_t *plan, const void *structure, size_t bytes)
{
    memcpy(plan->structure, structure, bytes);
    return (argument_t){.value = bytes, .passing = AS_STRUCTURE};
}

void append_argument(plan_t *plan, argument_t argument)
{
    step_t *step = &plan->steps[plan->step_count - 1];
    if (step->argument_count + 1 < MAX_ARGUMENTS) // a trace adds one more
        step->arguments[step->argument_count++] = argument;
    else
        plan->lost_arguments = true;
}

void append_arguments(plan_t *plan, const argument_t *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        append_argument(plan, arguments[i]);
}

status_t check_arguments(const plan_t *plan, fault_t *fault)
{
    if (plan->lost_arguments)
        return FAIL(fault, STATUS_FAILED, "a launch has more than %d arguments", MAX_ARGUMENTS - 1);
    return STATUS_OK;
}

void add_step(plan_t *plan, command_kind_t kind, const char *kernel, uint64_t groups,
              const argument_t *arguments, size_t count)
{
    assert(plan->step_count < MAX_STEPS);
    plan->steps[plan->step_count++] = (step_t){.kind = kind, .kernel = kernel, .groups = groups};
    for (size_t i = 0; i < count; i++) {
        append_argument(plan, arguments[i]);
        if (i == 0 && kind == COMMAND_KERNEL && plan->program.op->takes_gates &&
            arguments->area == AREA_OPERAND && arguments->index == ROLE_INPUT)
            append_argument(plan, OPERAND(ROLE_GATES));
    }
}

void append_operands(plan_t *plan, const problem_t *problem, bool as_pointers)
{
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (operand_of(problem, role).type)
            append_argument(plan, as_pointers ? pointer_to(problem, role) : OPERAND(role));
}

void find_operands(const problem_t *problem, void *const *given, void *arrays[ROLE_COUNT])
{
    for (role_t role = 0; role < ROLE_COUNT; role++)
        arrays[role] = operand_of(problem, role).type ? *given++ : NULL;
}

planner_t planner_for(const algorithm_t *algorithm, primitive_t primitive)
{
    return primitive == REDUCE ? algorithm->reduce : algorithm->scan;
}

static status_t check_launches(const plan_t *plan, const device_facts_t *device, fault_t *fault)
{
    shape_t wg = plan->choices.wg;
    if (wg_size(plan) > device->max_wg)
        return FAIL(fault, STATUS_LIMIT, "a work-group of %" PRIu64 " exceeds the device's limit of %" PRIu64,
                    wg_size(plan), device->max_wg);
    if (wg.x > device->max_wg_x || wg.y > device->max_wg_y)
        return FAIL(fault, STATUS_LIMIT,
                    "a work-group of %ux%u exceeds the device's limit of %" PRIu64 " by %" PRIu64, wg.x, wg.y,
                    device->max_wg_x, device->max_wg_y);
    bool dynamic = plan->dynamic_local_bytes > 0;
    uint64_t needed = plan->local_bytes + plan->dynamic_local_bytes;
    needed += needed > 0 ? device->local_margin : 0;
    uint64_t limit = dynamic ? device->dynamic_local_bytes : device->local_bytes;
    if (needed > limit)
        return FAIL(fault, STATUS_LIMIT,
                    "needs %" PRIu64 " bytes of local memory; the device's limit is %" PRIu64, needed, limit);
    for (const step_t *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->groups > device->max_groups)
            return FAIL(fault, STATUS_LIMIT,
                        "needs %" PRIu64 " work-groups in one launch; the device's limit is %" PRIu64,
                        step->groups, device->max_groups);
    return STATUS_OK;
}

// What the user chose is recorded first, so that a skipped case is told apart from its neighbours.
static void record_choices(const case_t *c, const device_facts_t *device, plan_t *plan)
{
    unsigned traits = c->algorithm->traits;
    if (traits & TAKES_SHAPE) {
        plan->choices.wg = c->wg;
        plan->choices.items = c->items;
    }
    if (traits & TAKES_BANKS)
        add_param(plan, "banks=%u", c->banks);
    if ((traits & TAKES_SUB_GROUP) && c->sub_group)
        add_param(plan, "sub_group=%u", c->sub_group);
    if ((traits & TAKES_PARAMS) && c->params)
        add_param(plan, "%s %s", c->params, PINNED_PARAM);
    if (device->without && !plan->is_yardstick)
        add_param(plan, "%s%s", WITHOUT_PARAM, format_without(device->without).chars);
}

device_facts_t facts_for(const plan_t *plan, const device_facts_t *device)
{
    device_facts_t facts = *device;
    if (plan->is_yardstick && facts.without)
        derive_capabilities(&facts); // which brings back all that their kernels use
    return facts;
}

static status_t check_operator(const case_t *c, fault_t *fault)
{
    const algorithm_t *algorithm = c->algorithm;
    const problem_t *problem = &c->problem;
    if (algorithm->traits & IGNORES_OP)
        return STATUS_OK;
    TRY(check_types(problem, fault));
    if (c->in_place && problem->in->bytes != problem->out->bytes && problem->primitive != REDUCE)
        return FAIL(fault, STATUS_LIMIT, "a scan in place needs an output as wide as its input");
    if (c->in_place && problem->in->bytes != problem->out->bytes && c->offset > 0)
        return FAIL(fault, STATUS_LIMIT, "in place, an offset needs an output as wide as the input");
    if (problem->op->takes_gates && !(algorithm->traits & TAKES_GATES))
        return FAIL(fault, STATUS_LIMIT, "%s takes no gates", algorithm->name);
    if ((algorithm->traits & KNOWS_ITS_TYPES) ||
        (!algorithm->user && !(algorithm->traits & (IS_REFERENCE | RUNS_ON_HOST))))
        return STATUS_OK;
    if (problem->op->kernel_text)
        return FAIL(fault, STATUS_LIMIT, "%s takes no operator with a state of its own", algorithm->name);
    if (problem->in != problem->out)
        return FAIL(fault, STATUS_LIMIT, "%s takes no output of another type", algorithm->name);
    if (is_half(problem->in) ||
        ((unsigned)problem->in->id >= BASIC_TYPE_COUNT && !(algorithm->traits & RUNS_ON_HOST)))
        return FAIL(fault, STATUS_LIMIT, "%s does not take %s", algorithm->name, problem->in->name);
    return STATUS_OK;
}

// A float sum can be compensated. Other states that round lose their digits in a long chain.
static status_t check_depth(const case_t *c, const plan_t *plan, fault_t *fault)
{
    enum { LONGEST_CHAIN = 8192 };
    if (c->problem.op->rounds && plan->depth > LONGEST_CHAIN &&
        !(c->algorithm->traits & (TAKES_PARAMS | IS_REFERENCE)))
        return FAIL(fault, STATUS_LIMIT,
                    "%s may round %" PRIu64 " times in one chain here; the limit for %s is %d",
                    c->algorithm->name, plan->depth, c->problem.op->name, LONGEST_CHAIN);
    return STATUS_OK;
}

static status_t check_layout(const case_t *c, fault_t *fault)
{
    const layout_t *layout = &c->problem.layout;
    if (layout->segments > MAX_ELEMENTS)
        return FAIL(fault, STATUS_LIMIT, "the limit is 2^46 segments");
    if (layout->pitch && c->in_place)
        return FAIL(fault, STATUS_LIMIT, "an input with a pitch cannot hold its output, which has none");
    segment_t covered = covered_part(layout, c->problem.n);
    if (layout->spec && layout->kind == LAYOUT_OFFSETS && layout->is_narrow &&
        (covered.first + covered.count) / count_columns(layout) > INT32_MAX)
        return FAIL(fault, STATUS_LIMIT, "offsets of i32 stop at 2^31 - 1");
    return STATUS_OK;
}

status_t begin_plan(const case_t *c, const device_facts_t *restricted, plan_t *plan, fault_t *fault)
{
    const algorithm_t *algorithm = c->algorithm;
    const type_t *in = c->problem.in, *out = arithmetic_type(c->problem.out, c->problem.op);
    *plan =
        (plan_t){.program = {.type = in == c->problem.out ? out : in, .out_type = out, .op = c->problem.op}};
    plan->is_yardstick = algorithm->traits & (IS_REFERENCE | IS_BASELINE);
    const device_facts_t facts = facts_for(plan, restricted), *device = &facts;
    plan->flushes_subnormals = device->flushes_subnormals;
    record_choices(c, device, plan);

    if (c->problem.n > MAX_ELEMENTS)
        return FAIL(fault, STATUS_LIMIT, "an array of %s is beyond the device's %s of memory",
                    format_bytes((double)c->problem.n * c->problem.in->bytes).chars,
                    format_bytes((double)device->memory_bytes).chars);
    if (algorithm->backend && strcmp(algorithm->backend, backends[device->backend]->name) != 0)
        return FAIL(fault, STATUS_LIMIT, "%s runs on the %s back end only", algorithm->name,
                    algorithm->backend);
    TRY(check_operator(c, fault));
    if (!is_flat(&c->problem) && !(algorithm->traits & (TAKES_SEGMENTS | IS_CEILING)))
        return FAIL(fault, STATUS_LIMIT, "%s takes only a flat array, from its start", algorithm->name);
    TRY(check_layout(c, fault));
    if (!planner_for(algorithm, c->problem.primitive))
        return FAIL(fault, STATUS_LIMIT, "%s has no %s", algorithm->name,
                    primitive_names[c->problem.primitive]);
    return STATUS_OK;
}

status_t check_plan(const case_t *c, const device_facts_t *device, const plan_t *plan, fault_t *fault)
{
    TRY(check_arguments(plan, fault));
    TRY(check_depth(c, plan, fault));
    bool has_doubles = plan->program.type == &types[TYPE_F64] || plan->program.out_type == &types[TYPE_F64];
    if ((plan->program.file || plan->peer) && has_doubles && !device->has_f64)
        return FAIL(fault, STATUS_LIMIT, "the device has no double precision");
    return check_launches(plan, device, fault);
}

static status_t try_plan(const case_t *c, const device_facts_t *restricted, plan_t *plan, fault_t *fault)
{
    TRY(begin_plan(c, restricted, plan, fault));
    const device_facts_t device = facts_for(plan, restricted);
    TRY(planner_for(c->algorithm, c->problem.primitive)(c, &device, plan, fault));
    return check_plan(c, &device, plan, fault);
}

status_t make_plan(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)
{
    status_t status = try_plan(c, device, plan, fault);
    if (status != STATUS_LIMIT || !c->tuning)
        return status;
    // The tuning may be another device's, with limits that this one lacks.
    case_t untuned = *c;
    untuned.tuning = NULL;
    return try_plan(&untuned, device, plan, fault);
}
