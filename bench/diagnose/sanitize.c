// Has Oclgrind or compute-sanitizer look for the faults that a right result can hide.
#include "tools.h"

#include <inttypes.h>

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
    text_t findings, log;
    unsigned excused;
} verdict_t;

static status_t run_oclgrind(const specimen_t *specimen, const settings_t *settings, const pass_t *pass,
                             verdict_t *verdict, fault_t *fault)
{
    command_line_t line = {0};
    add_oclgrind(&line, specimen->device);
    add_argument(&line, "%s", pass->option);
    add_argument(&line, "--max-errors"); // races that are let pass count too
    add_argument(&line, "20000");
    // The optimiser would remove a read of what was never set, and can make code that Oclgrind aborts on.
    add_argument(&line, "--build-options");
    add_argument(&line, "-cl-opt-disable");
    status_t status = run_under_tool(&line, specimen, false, settings, &verdict->log, fault);
    read_oclgrind_log(text_chars(&verdict->log), specimen->c.algorithm->user, &verdict->findings,
                      &verdict->excused);
    return status;
}

static status_t run_compute_sanitizer(const specimen_t *specimen, const settings_t *settings,
                                      const pass_t *pass, verdict_t *verdict, fault_t *fault)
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
    status_t status = run_under_tool(&line, specimen, true, settings, &verdict->log, fault);
    const char *log = text_chars(&verdict->log);
    read_compute_sanitizer_log(log, specimen->c.algorithm->user, &verdict->findings);
    if (status == STATUS_OK && !strstr(log, "SUMMARY: 0 "))
        return FAIL(fault, STATUS_FAILED, "it gave no clean summary");
    return status;
}

static void report_unchecked(const sweep_t *sweep, const entry_t *entry, const char *what, const char *why)
{
    fault_t note;
    fault_describe(&note, "%s: %s went unchecked: %s", entry->c.algorithm->name, what, why);
    if (sweep->observer.unchecked)
        sweep->observer.unchecked(sweep->observer.context, note.message);
}

static status_t sanitize_entry(const sweep_t *sweep, const specimen_t *specimen, entry_t *entry,
                               fault_t *fault)
{
    bool cuda = specimen->device->backend == BACKEND_CUDA;
    verdict_t verdict = {0};
    status_t status = STATUS_OK;
    const pass_t *pass = cuda ? compute_sanitizer_passes : oclgrind_passes;
    for (; pass->option && verdict.findings.length == 0; pass++) {
        text_clear(&verdict.log);
        status =
            (cuda ? run_compute_sanitizer : run_oclgrind)(specimen, &sweep->settings, pass, &verdict, fault);
        // A case that is known to be wrong fails under every pass, and a later one may say why.
        if (status != STATUS_OK && !(status == STATUS_FAILED && went_wrong(entry)))
            break;
    }
    bool stops_run = status == STATUS_INTERRUPTED ||
                     (status == STATUS_UNAVAILABLE && sweep->settings.sanitize == SANITIZE_ALL);
    if (verdict.findings.length > 0) {
        fault_describe(&entry->reason, "%s%s%s", verdict.findings.chars,
                       went_wrong(entry) ? "on the device: " : "", entry->reason.message);
        if (specimen->c.problem.n != entry->c.problem.n)
            append_text(entry->reason.message, sizeof entry->reason.message,
                        "%sthe sanitizer ran it at n=%" PRIu64, went_wrong(entry) ? "\n" : "",
                        specimen->c.problem.n);
        entry->status = STATUS_WRONG;
        entry->has_finding = true;
    } else if (pass->option && !stops_run) {
        if (status != STATUS_UNAVAILABLE)
            quote_log(cuda ? "compute-sanitizer" : "Oclgrind", text_chars(&verdict.log), fault);
        report_unchecked(sweep, entry, pass->left, fault->message);
    }
    if (verdict.excused > 0)
        report_unchecked(sweep, entry, "the order of values passed through atomics and fences",
                         "Oclgrind cannot follow those, and calls every such exchange a race");
    text_free(&verdict.findings);
    text_free(&verdict.log);
    return stops_run ? status : STATUS_OK;
}

status_t sanitize_batch(const sweep_t *sweep, const device_facts_t *device, const batch_t *batch,
                        entry_t *entries, size_t count, fault_t *fault)
{
    sanitize_t wanted = sweep->settings.sanitize;
    if (wanted == SANITIZE_NONE || (wanted == SANITIZE_KERNELS && !batch->is_for_sanitizer))
        return STATUS_OK;
    for (entry_t *entry = entries; entry < entries + count; entry++) {
        if (!entry->built || entry->status == STATUS_LIMIT || entry->status == STATUS_TIMEOUT ||
            (entry->c.algorithm->traits & (IS_BASELINE | IS_REFERENCE)))
            continue;
        specimen_t specimen = specimen_of(entry, batch, device);
        if (entry->status == STATUS_OK) {
            specimen.generator = batch->input->generator;
            specimen.seed = entry->seed = sweep->settings.seed;
            entry->generator = specimen.generator;
        }
        if (batch->is_for_sanitizer && batch->n > max_sanitized_size(device->backend)) {
            specimen.c.problem.n = size_for_sanitizer((uint64_t)batch->wg.x * batch->items, device->backend);
            specimen.generator = specimen.generator ? specimen.generator : &generators[GENERATOR_RANDOM];
        }
        if (specimen.c.problem.n <= max_sanitized_size(device->backend)) {
            TRY(sanitize_entry(sweep, &specimen, entry, fault));
        } else {
            fault_describe(fault, "a sanitizer takes sizes up to %" PRIu64,
                           max_sanitized_size(device->backend));
            report_unchecked(sweep, entry, every_fault, fault->message);
        }
    }
    return STATUS_OK;
}
