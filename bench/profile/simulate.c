// Counts a case's bank conflicts and memory transactions under Oclgrind, with the plug-in beside this file.
#include "diagnose/tools.h"

#include "base/base.h"
#include "profile.h"
#include <math.h>
#include <stdlib.h>

// The plug-in prints a line for each launch.
static bool add_up_launches(const char *log, double totals[SIMULATED_COUNT])
{
    static const char marker[] = "scanbench-accesses:";
    bool found = false;
    for (char *rest = NULL; (log = strstr(log, marker)); log = rest, found = true) {
        rest = strchr(log, ':') + 1;
        for (size_t i = 0; i < SIMULATED_COUNT; i++) {
            double count = strtod(rest, &rest);
            totals[i] = i < SIMULATED_WORST_CONFLICT ? totals[i] + count : fmax(totals[i], count);
        }
    }
    return found;
}

static status_t simulate(case_profile_t *profile, const settings_t *settings, bool optimised, fault_t *fault)
{
    enum { MOST_ELEMENTS = 1 << 16 };
    replay_t replay = profile->replay;
    const algorithm_t *algorithm = replay.c.algorithm;
    if ((algorithm->traits & IS_REFERENCE) || (algorithm->user && algorithm->user->backend != BACKEND_OPENCL))
        return FAIL(fault, STATUS_UNAVAILABLE, "only our kernels and users' OpenCL kernels can be simulated");
    if (replay.c.problem.n > MOST_ELEMENTS) {
        if (!resize_problem(&replay.c.problem, size_at_most(sizes_for(&replay.c), MOST_ELEMENTS)))
            return FAIL(fault, STATUS_UNAVAILABLE,
                        "a shape or a file of offsets is simulated only up to 2^16 elements");
        replay.generator = replay.generator ? replay.generator : &generators[GENERATOR_RANDOM];
    }
    char model[32];
    snprintf(model, sizeof model, "%u %u", profile->banks, profile->warp);
    setenv("SCANBENCH_BANKS_AND_WARP", model, true);

    command_line_t line = {0};
    text_t log = {0};
    add_oclgrind(&line, replay.device);
    if (add_plugin(&line, "accesses", fault) != STATUS_OK) {
        command_line_free(&line);
        return STATUS_UNAVAILABLE;
    }
    add_argument(&line, "--build-options");
    add_argument(&line, optimised ? "-w" : "-cl-opt-disable");
    status_t status = run_under_tool(&line, &replay, false, settings, &log, fault);
    if (status == STATUS_OK && !add_up_launches(text_chars(&log), profile->simulated))
        status = FAIL(fault, STATUS_FAILED, "the plug-in did not load");
    status = status == STATUS_WRONG ? STATUS_FAILED : status;
    if (status == STATUS_FAILED)
        quote_log("Oclgrind", text_chars(&log), fault);
    profile->simulated_n = status == STATUS_OK ? replay.c.problem.n : 0;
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
    status_t status = simulate(profile, settings, true, fault);
    if (status == STATUS_FAILED) // Oclgrind cannot run all that the optimiser makes
        status = simulate(profile, settings, false, fault);
    if (status != STATUS_OK)
        profile->why_no_simulation = *fault;
    return status == STATUS_INTERRUPTED ? status : STATUS_OK;
}
