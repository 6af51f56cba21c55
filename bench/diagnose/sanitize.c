// Has Oclgrind or compute-sanitizer look for the faults that a right result can hide.
#include "tools.h"

#include "base/base.h"
#include "measure/child.h"
#include "user/program.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *option;
    const char *left; // what goes unchecked if this pass cannot be made
} pass_t;

static const char every_fault[] = "races, overruns, uninitialised reads and divergent barriers";

// Apart, since Oclgrind's search for uninitialised values crashes on some vector shuffles.
static const pass_t oclgrind_passes[] = {
    {"--data-races", every_fault}, {"--uninitialized", "uninitialised reads"}, {NULL, NULL}};
static const pass_t compute_sanitizer_passes[] = {
    {"--tool=memcheck", every_fault},
    {"--tool=synccheck", "races, uninitialised reads and divergent barriers"},
    {"--tool=racecheck", "races and uninitialised reads"},
    {"--tool=initcheck", "uninitialised reads"},
    {NULL, NULL}};

typedef struct {
    log_findings_t found;
    text_t log;           // of the latest pass
    fault_t wrong_result; // under the tool; empty if there was none
} verdict_t;

static void start_oclgrind(command_line_t *line, const replay_t *replay)
{
    add_oclgrind(line, replay->device);
    // The optimiser would remove a read of what was never set, and can make code that Oclgrind aborts on.
    add_argument(line, "--build-options");
    add_argument(line, "-cl-opt-disable");
}

static status_t run_oclgrind(const replay_t *replay, const settings_t *settings, const pass_t *pass,
                             verdict_t *verdict, fault_t *fault)
{
    FILE *spool = NULL; // which keeps its reports apart from the kernel's own printf
    TRY(open_spool(&spool, fault));
    command_line_t line = {0};
    start_oclgrind(&line, replay);
    add_argument(&line, "%s", pass->option);
    add_argument(&line, "--max-errors"); // those that end in a warning count too
    add_argument(&line, "20000");
    add_argument(&line, "--log");
    add_spool_path(&line, spool);
    status_t status = run_under_tool(&line, replay, false, settings, &verdict->log, fault);
    size_t reports = verdict->log.length;
    drain_spool(spool, &verdict->log);
    read_oclgrind_log(text_chars(&verdict->log) + reports, replay->c.algorithm->user, &verdict->found);
    if (verdict->found.gave_up && (status == STATUS_OK || status == STATUS_WRONG))
        return FAIL(fault, STATUS_FAILED, "it cannot run this kernel");
    return status;
}

// Oclgrind follows an uninitialised value through arithmetic, but not through a branch or an address. So the
// case runs again with other bytes in all new memory, on values that any of those bytes would spoil.
static status_t vary_uninitialised(const replay_t *replay, const settings_t *settings, verdict_t *verdict,
                                   fault_t *fault)
{
    static const char *const poisons[] = {"0", "1", "126", "254"};
    replay_t moderate = *replay;
    moderate.generator = &generators[GENERATOR_POSITIVE];
    for (size_t i = 0; i < COUNT_OF(poisons) && !verdict->found.reaches_output; i++) {
        command_line_t line = {0};
        start_oclgrind(&line, replay);
        if (add_plugin(&line, "poison", fault) != STATUS_OK) {
            command_line_free(&line);
            verdict->found.reaches_output = verdict->found.steers; // for all that can be shown
            break;
        }
        setenv("SCANBENCH_POISON", poisons[i], true);
        text_clear(&verdict->log);
        status_t status = run_under_tool(&line, &moderate, false, settings, &verdict->log, fault);
        if (status == STATUS_INTERRUPTED)
            return status;
        verdict->found.reaches_output =
            status != STATUS_OK || strstr(text_chars(&verdict->log), "\tKernel: ");
    }
    return STATUS_OK;
}

static status_t run_compute_sanitizer(const replay_t *replay, const settings_t *settings, const pass_t *pass,
                                      verdict_t *verdict, fault_t *fault)
{
    command_line_t line = {0};
    add_argument(&line, "compute-sanitizer");
    add_argument(&line, "%s", pass->option);
    add_argument(&line, "--report-api-errors=no");
    add_argument(&line, "--show-backtrace=device");
    if (strstr(pass->option, "initcheck")) // it does not see a bulk copy write the output that the host reads
        add_argument(&line, "--check-api-memory-access=no");
    if (pass == compute_sanitizer_passes) // or a small overrun lands in the next buffer
        add_argument(&line, "--padding=4096");
    status_t status = run_under_tool(&line, replay, true, settings, &verdict->log, fault);
    const char *log = text_chars(&verdict->log);
    read_compute_sanitizer_log(log, replay->c.algorithm->user, &verdict->found);
    if (status == STATUS_OK && !strstr(log, "SUMMARY: 0 ") && verdict->found.uninitialised.length == 0)
        return FAIL(fault, STATUS_FAILED, "it gave no clean summary");
    return status;
}

static void report_unchecked(unchecked_t unchecked, const outcome_t *outcome, const char *what,
                             const char *why)
{
    fault_t note;
    fault_describe(&note, "%s: %s went unchecked: %s", outcome->c.algorithm->name, what, why);
    if (unchecked.tell)
        unchecked.tell(unchecked.context, note.message);
}

// Returns whether the case is wrong for what the tool found.
static bool give_verdict(const verdict_t *verdict, const char *tool, const replay_t *replay,
                         outcome_t *outcome)
{
    const log_findings_t *found = &verdict->found;
    bool is_wrong = found->reaches_output || verdict->wrong_result.message[0] || went_wrong(outcome);
    // Any other fault may be what left a value uninitialised.
    const char *cause = found->faults.length > 0 ? found->faults.chars
                        : is_wrong               ? text_chars(&found->uninitialised)
                                                 : "";
    fault_t reason = {""};
    if (*cause)
        fault_describe(&reason, "%s", cause);
    else if (verdict->wrong_result.message[0] && !went_wrong(outcome))
        fault_describe(&reason, "under %s: %s\n", tool, verdict->wrong_result.message);
    if (!reason.message[0]) {
        if (found->uninitialised.length > 0)
            add_warning(outcome, WARNING_UNINITIALISED, STATUS_WRONG, found->uninitialised.chars);
        if (found->exchanges.length > 0)
            add_warning(outcome, WARNING_EXCHANGE, STATUS_WRONG, found->exchanges.chars);
        return false;
    }
    if (went_wrong(outcome))
        append_text(reason.message, sizeof reason.message, "on the device: %s\n", outcome->reason.message);
    if (replay->c.problem.n != outcome->c.problem.n)
        append_text(reason.message, sizeof reason.message, "the sanitizer ran it at n=%" PRIu64,
                    replay->c.problem.n);
    outcome->reason = reason;
    outcome->status = STATUS_WRONG;
    outcome->has_finding = true;
    return true;
}

static status_t sanitize_case(const settings_t *settings, unchecked_t unchecked, const replay_t *replay,
                              outcome_t *outcome, fault_t *fault)
{
    bool cuda = replay->device->backend == BACKEND_CUDA;
    const char *tool = cuda ? "compute-sanitizer" : "Oclgrind";
    verdict_t verdict = {0};
    log_findings_t *found = &verdict.found;
    status_t status = STATUS_OK;
    const pass_t *pass = cuda ? compute_sanitizer_passes : oclgrind_passes;
    for (; pass->option && found->faults.length == 0; pass++) {
        text_clear(&verdict.log);
        status = (cuda ? run_compute_sanitizer : run_oclgrind)(replay, settings, pass, &verdict, fault);
        // A case that is wrong, or crashes, does so under every pass, and a later one may say why.
        if (status == STATUS_WRONG)
            verdict.wrong_result = *fault;
        else if (status != STATUS_OK && !(status == STATUS_FAILED && went_wrong(outcome)))
            break;
    }
    // compute-sanitizer sees those in global memory only, which the checks on the device have poisoned.
    if (!cuda && status == STATUS_OK && found->uninitialised.length > 0 && found->faults.length == 0)
        status = vary_uninitialised(replay, settings, &verdict, fault);
    bool stops_run =
        status == STATUS_INTERRUPTED || (status == STATUS_UNAVAILABLE && settings->sanitize == SANITIZE_ALL);
    if (!give_verdict(&verdict, tool, replay, outcome) && pass->option && !stops_run) {
        if (status != STATUS_UNAVAILABLE)
            quote_log(tool, text_chars(&verdict.log), fault);
        report_unchecked(unchecked, outcome, pass->left, fault->message);
    }
    text_free(&found->faults);
    text_free(&found->uninitialised);
    text_free(&found->exchanges);
    text_free(&verdict.log);
    return stops_run ? status : STATUS_OK;
}

status_t sanitize_batch(const settings_t *settings, unchecked_t unchecked, const device_facts_t *device,
                        const batch_t *batch, outcome_t *outcomes, size_t count, fault_t *fault)
{
    sanitize_t wanted = settings->sanitize;
    if (wanted == SANITIZE_NONE || (wanted == SANITIZE_KERNELS && !batch->is_for_sanitizer))
        return STATUS_OK;
    for (outcome_t *outcome = outcomes; outcome < outcomes + count; outcome++) {
        if (!outcome->built || outcome->status == STATUS_LIMIT || outcome->status == STATUS_TIMEOUT ||
            (outcome->c.algorithm->traits & (IS_BASELINE | IS_REFERENCE)) ||
            runs_on_host_arrays(outcome->c.algorithm, device->backend))
            continue;
        replay_t replay = replay_of(outcome, batch, device);
        if (outcome->status == STATUS_OK) {
            replay.generator = batch->input->generator;
            replay.seed = outcome->seed = settings->seed;
            outcome->generator = replay.generator;
        }
        if (batch->is_for_sanitizer && batch->problem.n > max_sanitized_size(device->backend)) {
            resize_problem(&replay.c.problem, size_for_sanitizer(&replay.c, device->backend));
            replay.generator = replay.generator ? replay.generator : &generators[GENERATOR_RANDOM];
        }
        if (replay.c.problem.n <= max_sanitized_size(device->backend)) {
            TRY(sanitize_case(settings, unchecked, &replay, outcome, fault));
        } else {
            fault_describe(fault, "a sanitizer takes sizes up to %" PRIu64,
                           max_sanitized_size(device->backend));
            report_unchecked(unchecked, outcome, every_fault, fault->message);
        }
    }
    return STATUS_OK;
}
