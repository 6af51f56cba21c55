// What --op FILE and --out-type do to a grid.
#include "cli.h"

#include "base/base.h"

// Among others, a pair that makes no sense is only skipped.
static status_t check_outputs(const grid_t *grid, fault_t *fault)
{
    const axis_t *listed_ops = &grid->axes[AXIS_OP], *outputs = &grid->axes[AXIS_OUT_TYPE];
    for (size_t output = 0; output < outputs->count; output++) {
        bool suits = false;
        for (size_t i = 0; i < listed_ops->count * TYPE_COUNT && !suits; i++) {
            problem_t problem = {REDUCE, ops[listed_ops->values[i / TYPE_COUNT]], &types[i % TYPE_COUNT],
                                 &types[outputs->values[output]], .n = 0};
            suits = grid_has_type(grid, problem.op, problem.in) && check_types(&problem, fault) == STATUS_OK;
        }
        if (suits)
            return STATUS_OK;
    }
    return outputs->count ? FAIL(fault, STATUS_USAGE, "--out-type: %s", fault->message) : STATUS_OK;
}

status_t read_operators(options_t *options, fault_t *fault)
{
    grid_t *grid = &options->grid;
    source_options_t for_sources = {options->defines.words, options->include_folders.words,
                                    options->defines.count, options->include_folders.count, NULL};
    grid->operators = allocate_zeroed(options->operators.count, sizeof *grid->operators);
    while (grid->operator_count < options->operators.count) {
        size_t number = grid->operator_count++;
        user_operator_t *user = &grid->operators[number];
        TRY(user_operator_read(user, options->operators.words[number], &for_sources, fault));
        user->op.id = (op_id_t)(OP_COUNT + number);
        ops[user->op.id] = &user->op;
        for (const user_operator_t *earlier = grid->operators; earlier < user; earlier++)
            if (strcmp(earlier->op.name, user->op.name) == 0)
                return FAIL(fault, STATUS_USAGE,
                            "%s and %s would both be named %s in the results; rename one", earlier->op.path,
                            user->op.path, user->op.name);
    }
    return STATUS_OK;
}

static status_t try_laws_here(void *trial, fault_t *fault)
{
    return check_laws(trial, fault);
}

// In a child, since the user's code may crash or never end.
static status_t try_laws(law_trial_t trial, law_values_t values, const settings_t *settings, fault_t *fault)
{
    trial.values = values;
    patience_t patience = {settings->timeout_seconds + (trial.file ? 1e-7 * (double)trial.file->n : 0), NULL};
    status_t status = run_in_child(try_laws_here, &trial, &patience, fault);
    if (status == STATUS_OK || status == STATUS_WRONG)
        return status;
    return FAIL(fault, STATUS_FAILED, "%s: on the host, for %s: %s", trial.problem.op->path,
                trial.problem.in->name, fault->message);
}

static status_t prepare_pair(user_operator_t *user, const type_t *in, const type_t *out,
                             const options_t *options, fault_t *fault)
{
    const settings_t *settings = &options->settings;
    const grid_t *grid = &options->grid;
    TRY(compile_user_operator(user, in, out, fault));
    law_trial_t trial = {{REDUCE, &user->op, in, out, .n = 0}, .seed = settings->seed};
    TRY(try_laws(trial, MILD_VALUES, settings, fault));
    TRY(try_laws(trial, WHOLE_RANGE, settings, fault));
    // Much sound code takes -FLT_MAX for the least value, so that is a fault only in data that has less.
    if (in->kind == KIND_FLOAT && try_laws(trial, FLOATS_ENDS, settings, fault) != STATUS_OK) {
        if (options->strict)
            return STATUS_WRONG;
        tell(intern("warning: at the ends of the range, %s", fault->message));
    }
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        trial.file = &input->files[in->id];
        status_t status = trial.file->values ? try_laws(trial, FILE_VALUES, settings, fault) : STATUS_OK;
        if (status != STATUS_OK)
            return FAIL(fault, status, "%s\nthese values are from %s", fault->message, input->name);
    }
    return STATUS_OK;
}

static status_t prepare_operator(user_operator_t *user, const options_t *options, fault_t *fault)
{
    const grid_t *grid = &options->grid;
    const axis_t *outputs = &grid->axes[AXIS_OUT_TYPE];
    // A text that does not say which types it takes may well compile for only one of the default ones.
    bool has_files = false;
    for (size_t i = 0; i < grid->input_count; i++)
        has_files |= !grid->inputs[i].generator;
    if (!user->lists_types && !grid->chosen[AXIS_TYPE] && !has_files)
        user->op.refused_types = ~(1U << user->op.usual_type->id);
    for (const type_t *in = types; in < types + TYPE_COUNT; in++)
        for (size_t i = 0;
             i < max_u64(1, outputs->count) && op_takes(&user->op, in) && grid_has_type(grid, &user->op, in);
             i++)
            TRY(prepare_pair(user, in,
                             outputs->count ? &types[outputs->values[i]] : usual_output(&user->op, in),
                             options, fault));
    return STATUS_OK;
}

status_t complete_operators(options_t *options, fault_t *fault)
{
    if (options->gates && read_gates(&options->grid, options->gates, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "--gates: %s", fault->message);
    for (size_t i = 0; i < options->grid.operator_count; i++)
        TRY(prepare_operator(&options->grid.operators[i], options, fault));
    return check_outputs(&options->grid, fault);
}
