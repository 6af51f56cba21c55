#include "rows.h"

#include "base/base.h"
#include "measure/prepared.h"
#include "peers/peers.h"
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

// The letter in front keeps a spreadsheet from taking it for a number.
short_text_t format_digest(uint64_t hash)
{
    short_text_t digest;
    snprintf(digest.chars, sizeof digest.chars, "h%016" PRIx64, hash);
    return digest;
}

// 0 if the case reads no file.
static uint64_t digest_files(const problem_t *problem, const input_t *input)
{
    type_id_t type = problem->in->id;
    uint64_t digests[] = {input->files[type].digest,
                          problem->op->takes_gates && input->gates ? input->gates->files[type].digest : 0,
                          problem->layout.spec ? problem->layout.spec->digest : 0};
    return digests[0] | digests[1] | digests[2] ? hash_bytes(digests, sizeof digests, 0) : 0;
}

void fill_case_columns(row_buffer_t *buffer, const outcome_t *outcome, const batch_t *batch,
                       const device_facts_t *device, const settings_t *settings)
{
    const case_t *c = &outcome->c;
    const choices_t *choices = &outcome->choices;
    bool is_baseline = c->algorithm->traits & IS_BASELINE;
    row_t *row = &buffer->row;
    *row = empty_row();
    row->schema = RESULTS_SCHEMA;
    row->device = device->name;
    row->device_id = device->id;
    row->backend = backends[device->backend]->name;
    row->primitive = primitive_names[is_baseline ? BASELINE : c->problem.primitive];
    row->algorithm = c->algorithm->name;
    row->name = batch->name && !is_baseline ? batch->name : "";
    row->type = c->problem.in->name;
    row->out_type = c->problem.out == c->problem.in ? "" : c->problem.out->name;
    if (c->problem.op->takes_gates)
        row->gates = batch->input->gates ? batch->input->gates->name : fading_gates.name;
    row->op = c->algorithm->traits & IGNORES_OP ? "" : c->problem.op->name;
    row->n = c->problem.n;
    snprintf(buffer->wg, sizeof buffer->wg, choices->wg.y > 1 ? "%ux%u" : "%u", choices->wg.x, choices->wg.y);
    row->wg = choices->wg.x ? buffer->wg : "";
    row->items = choices->items ? choices->items : NO_COUNT;
    row->params = choices->params;
    row->in_place = is_baseline ? "" : truth(c->in_place);
    row->offset = c->offset;
    row->out_offset = c->out_offset ? c->out_offset : NO_COUNT;
    row->input = batch->input->name;
    row->cache = settings->timed ? cache_names[batch->cache] : "";
    const layout_t *layout = &c->problem.layout;
    row->shape = layout->kind == LAYOUT_AXIS ? layout->spec->name.chars : "";
    row->axis = layout->kind == LAYOUT_AXIS ? layout->spec->axis : NO_COUNT;
    row->segments = layout->kind == LAYOUT_OFFSETS ? layout->spec->name.chars : "";
    row->keys = layout->kind == LAYOUT_KEYS ? layout->spec->name.chars : "";
    row->index_type = is_ragged(layout) ? index_type(layout)->name : "";
    row->inner = is_ragged(layout) && layout->inner > 1 ? layout->inner : NO_COUNT;
    row->pitch = layout->pitch ? layout->pitch : NO_COUNT;
    row->segment_count = layout->kind == LAYOUT_FLAT ? NO_COUNT : layout->segments;
    row->reverse = c->problem.reverse ? "true" : "";
    if (c->algorithm->user || (c->problem.op->path && *row->op)) {
        buffer->digest =
            format_digest(c->algorithm->user ? c->algorithm->user->digest : c->problem.op->digest);
        row->source_digest = buffer->digest.chars;
    }
    uint64_t files = digest_files(&c->problem, batch->input);
    buffer->input_digest = format_digest(files);
    row->input_digest = files ? buffer->input_digest.chars : "";
}

static const char *status_name(status_t status)
{
    switch (status) {
    case STATUS_OK:
        return "ok";
    case STATUS_LIMIT:
        return "skipped";
    case STATUS_WRONG:
        return "wrong";
    case STATUS_TIMEOUT:
        return "timeout";
    default:
        return "failed";
    }
}

static void fill_context_columns(row_buffer_t *buffer, const algorithm_t *algorithm,
                                 const device_facts_t *device, uint64_t seed)
{
    row_t *row = &buffer->row;
    memset(buffer->host, 0, sizeof buffer->host);
    gethostname(buffer->host, sizeof buffer->host - 1);
    struct tm utc;
    time_t now = time(NULL);
    strftime(buffer->utc_time, sizeof buffer->utc_time, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    row->host = buffer->host;
    row->driver = device->driver;
    row->compiler = algorithm->traits & RUNS_ON_HOST ? HOST_COMPILER : device->compiler;
    if (strcmp(algorithm->name, "cub") == 0)
        row->compiler = cub_compiler();
    row->cub_version = device->nvidia_arch ? cub_version() : "";
    row->scanbench_version = SCANBENCH_VERSION;
    row->seed = seed;
    row->utc_time = buffer->utc_time;
}

void fill_outcome_columns(row_buffer_t *buffer, const outcome_t *outcome, const device_facts_t *device,
                          const settings_t *settings)
{
    const case_t *c = &outcome->c;
    row_t *row = &buffer->row;
    fill_context_columns(buffer, c->algorithm, device, settings->seed);
    row->status = status_name(outcome->status);
    snprintf(buffer->reason, sizeof buffer->reason, "%.*s", (int)strcspn(outcome->reason.message, "\n"),
             outcome->reason.message);
    row->reason = buffer->reason;
    row->bytes = strcmp(c->algorithm->name, "empty") == 0 ? 0 : least_traffic(&c->problem);
    bool has_result = !(c->algorithm->traits & IGNORES_OP) && !settings->bare;
    // Other wrong results have no measure of distance, and 0 would say that they were exact.
    if (has_result &&
        (outcome->status == STATUS_OK || (outcome->status == STATUS_WRONG && outcome->max_error > 0)))
        row->max_error = outcome->max_error;
    if (outcome->status != STATUS_OK)
        return;
    buffer->warning[0] = '\0';
    for (warning_id_t id = 0; id < WARNING_COUNT; id++) {
        const char *reason = outcome->warnings[id].reason;
        if (outcome->warnings[id].status != STATUS_OK)
            append_text(buffer->warning, sizeof buffer->warning, "%s%s: %.*s", *buffer->warning ? "; " : "",
                        warning_summaries[id], (int)strcspn(reason, "\n"), reason);
    }
    row->warning = buffer->warning;
    row->repeatable = has_result ? truth(outcome->repeatable) : "";
    row->monotone = outcome->fell || outcome->was_tried_for_falls ? truth(!outcome->fell) : "";
    if (!settings->timed)
        return;
    row->samples = outcome->time.samples;
    row->median_us = outcome->time.median;
    row->min_us = outcome->time.minimum;
    row->ci_low_us = outcome->time.low;
    row->ci_high_us = outcome->time.high;
    row->host_us = outcome->host_us;
    row->launches = outcome->launches == UNKNOWN_LAUNCHES ? NO_COUNT : outcome->launches;
    row->throttling = outcome->throttling;
    row->timer = timer_names[outcome->timer];
}

static int rank_of(const outcome_t *outcome)
{
    return outcome->status == STATUS_LIMIT ? 2 : outcome->status == STATUS_OK;
}

const outcome_t *pick_way(const outcome_t *ways, size_t count)
{
    const outcome_t *best = ways;
    for (const outcome_t *outcome = ways + 1; outcome < ways + count; outcome++) {
        bool faster = outcome->status == STATUS_OK && best->status == STATUS_OK &&
                      outcome->time.median < best->time.median;
        if (faster || rank_of(outcome) < rank_of(best))
            best = outcome;
    }
    return best;
}
