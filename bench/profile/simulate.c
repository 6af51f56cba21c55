// Counts a case's bank conflicts and memory transactions under Oclgrind, with the plug-in beside this file.
#include "diagnose/tools.h"

#include "base/base.h"
#include "profile.h"
#include "user/program.h"
#include <math.h>
#include <stdlib.h>

// The plug-in prints a line for each count of each launch.
static bool add_up_launches(const char *log, case_profile_t *profile)
{
    static const char marker[] = "scanbench-accesses:";
    double most[SIMULATED_COUNT] = {0};
    bool found = false;
    for (char *rest = NULL; (log = strstr(log, marker)); log = rest, found = true) {
        size_t id = strtoul(log + strlen(marker), &rest, 10) % SIMULATED_COUNT;
        double count = strtod(rest, &rest), on_line = strtod(rest, &rest), *total = &profile->simulated[id];
        *total = id < SIMULATED_WORST_CONFLICT ? *total + count : fmax(*total, count);
        if (on_line > most[id] && *rest == ' ')
            snprintf(profile->places[id], sizeof profile->places[id], "%.*s", (int)strcspn(rest + 1, "\n"),
                     rest + 1);
        most[id] = fmax(most[id], on_line);
    }
    return found;
}

// Halves the longest dimension until the shape is small enough. `spec` gets the new shape.
static void shrink_shape(problem_t *problem, uint64_t most, layout_spec_t *spec)
{
    *spec = (layout_spec_t){.shape = problem->layout.spec->shape,
                            .axis = problem->layout.spec->axis,
                            .form = problem->layout.spec->form};
    uint64_t *lengths = spec->shape.lengths;
    while (count_elements(&spec->shape) > most) {
        uint64_t *longest = lengths;
        for (unsigned axis = 1; axis < spec->shape.count; axis++)
            longest = lengths[axis] > *longest ? &lengths[axis] : longest;
        *longest -= *longest / 2;
    }
    if (spec->form.pitch) // the gaps stay as they are
        spec->form.pitch -= problem->layout.row - lengths[spec->shape.count - 1];
    append_dimensions(&spec->name, &spec->shape, "x");
    problem->n = count_elements(&spec->shape);
    problem->layout = make_layout(spec, problem->n);
}

// A user's kernel may do any amount of work for each element, so it gets fewer.
static status_t shrink(replay_t *replay, layout_spec_t *spec, fault_t *fault)
{
    const case_t *c = &replay->c;
    uint64_t most = c->algorithm->user ? max_u64(1 << 14, UINT64_C(4) * c->wg.x * c->items) : 1 << 16;
    if (c->problem.n <= most)
        return STATUS_OK;
    if (c->problem.layout.kind == LAYOUT_AXIS)
        shrink_shape(&replay->c.problem, most, spec);
    else if (!resize_problem(&replay->c.problem, size_at_most(sizes_for(c), most)))
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "a file of offsets or keys is simulated only up to %s elements", format_size(most).chars);
    replay->generator = replay->generator ? replay->generator : &generators[GENERATOR_RANDOM];
    return STATUS_OK;
}

static status_t simulate(case_profile_t *profile, const replay_t *replay, const settings_t *settings,
                         fault_t *fault)
{
    char model[32];
    snprintf(model, sizeof model, "%u %u", profile->banks, profile->warp);
    setenv("SCANBENCH_BANKS_AND_WARP", model, true);

    command_line_t line = {0};
    text_t log = {0};
    add_oclgrind(&line, replay->device);
    if (add_plugin(&line, "accesses", fault) != STATUS_OK) {
        command_line_free(&line);
        return STATUS_UNAVAILABLE;
    }
    add_argument(&line, "--build-options");
    add_argument(&line, profile->is_optimised ? "-w" : "-cl-opt-disable");
    status_t status = run_under_tool(&line, replay, false, settings, &log, fault);
    if (status == STATUS_OK && !add_up_launches(text_chars(&log), profile))
        status = FAIL(fault, STATUS_FAILED, "the plug-in did not load");
    status = status == STATUS_WRONG ? STATUS_FAILED : status;
    if (status == STATUS_FAILED)
        quote_log("Oclgrind", text_chars(&log), fault);
    profile->simulated_n = status == STATUS_OK ? replay->c.problem.n : 0;
    profile->simulated_bytes = least_traffic(&replay->c.problem);
    text_free(&log);
    return status;
}

status_t simulate_profile(case_profile_t *profile, const settings_t *settings,
                          const profile_settings_t *wanted, fault_t *fault)
{
    if (profile->counter_count > 0 && !wanted->always_simulates)
        return STATUS_OK;
    profile->banks = wanted->banks;
    profile->warp = wanted->warp;
    replay_t replay = profile->replay;
    const algorithm_t *algorithm = replay.c.algorithm;
    layout_spec_t spec = {0};
    status_t status =
        (algorithm->traits & IS_REFERENCE) || runs_on_host_arrays(algorithm, BACKEND_OPENCL) ||
                (algorithm->user && algorithm->user->backend != BACKEND_OPENCL)
            ? FAIL(fault, STATUS_UNAVAILABLE, "only our kernels and users' OpenCL kernels can be simulated")
            : shrink(&replay, &spec, fault);
    profile->is_optimised = true;
    if (status == STATUS_OK)
        status = simulate(profile, &replay, settings, fault);
    if (status == STATUS_FAILED) { // Oclgrind cannot run all that the optimiser makes
        profile->is_optimised = false;
        status = simulate(profile, &replay, settings, fault);
    }
    layout_spec_free(&spec);
    if (status != STATUS_OK)
        profile->why_no_simulation = *fault;
    return status == STATUS_INTERRUPTED ? status : STATUS_OK;
}
