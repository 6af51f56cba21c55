// Runs a case with TRACE on, and sets out what it recorded.
#include "diagnose.h"
#include "measure/bare.h"
#include "measure/child.h"
#include "user/user_kernel.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const replay_t *replay;
    device_context_t dc;
    place_t buffer;
    text_t labels;
    unsigned launches;
    FILE *out;
} tracer_t;

static const uint64_t buffer_bytes = (1 + MAX_TRACE_RECORDS) * sizeof(trace_record_t);

static void add_buffer(void *context, command_t *command)
{
    const tracer_t *tracer = context;
    if (command->kind != COMMAND_KERNEL)
        return;
    command->pointer_bytes[command->argument_count] = buffer_bytes;
    command->arguments[command->argument_count++] = tracer->buffer;
}

static int compare_records(const void *first, const void *second)
{
    const trace_record_t *a = *(const trace_record_t *const *)first,
                         *b = *(const trace_record_t *const *)second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->work_item != b->work_item)
        return a->work_item < b->work_item ? -1 : 1;
    return (a > b) - (a < b);
}

static short_text_t format_record(const trace_record_t *record, bool has_f64)
{
    if (record->kind != KIND_FLOAT)
        return format_value(&types[record->kind == KIND_SIGNED ? TYPE_I64 : TYPE_U64], record->bits);
    const type_t *type = &types[record->bytes == 8 ? TYPE_F64 : TYPE_F32];
    return format_value(type, has_f64 ? float_to_bits(type, float_from_bits(&types[TYPE_F64], record->bits))
                                      : record->bits);
}

static void write_record(const tracer_t *tracer, const trace_record_t *record, FILE *out)
{
    const char *label = text_chars(&tracer->labels);
    for (uint32_t site = 0; site < record->site && strchr(label, '\n'); site++)
        label = strchr(label, '\n') + 1;
    fprintf(out, "  group %" PRIu64 ", work-item %" PRIu32 ": %.*s = %s\n", record->group, record->work_item,
            (int)strcspn(label, "\n"), label, format_record(record, tracer->dc.executor.facts.has_f64).chars);
}

static status_t write_launch(void *context, const step_t *step, fault_t *fault)
{
    tracer_t *tracer = context;
    device_context_t *dc = &tracer->dc;
    trace_record_t head;
    tracer->launches++;
    TRY(ON_DEVICE(dc, read, tracer->buffer, &head, sizeof head, fault));
    size_t count = min_u64(head.group, MAX_TRACE_RECORDS);
    if (count == 0)
        return STATUS_OK;
    trace_record_t *records = allocate_zeroed(1 + count, sizeof head);
    const trace_record_t **sorted = allocate_zeroed(count, sizeof(trace_record_t *));
    status_t status = ON_DEVICE(dc, read, tracer->buffer, records, (1 + count) * sizeof head, fault);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &records[1 + i];
    qsort(sorted, count, sizeof(trace_record_t *), compare_records);
    fprintf(tracer->out, "launch %u, %s:\n", tracer->launches, step->kernel);
    for (size_t i = 0; i < count && status == STATUS_OK; i++)
        write_record(tracer, sorted[i], tracer->out);
    if (head.group > count)
        fprintf(tracer->out, "  %" PRIu64 " more did not fit; a launch has room for %d\n", head.group - count,
                MAX_TRACE_RECORDS);
    fflush(tracer->out); // a later launch may crash
    free(sorted);
    free(records);
    return status != STATUS_OK ? status : ON_DEVICE(dc, fill, tracer->buffer, 0, sizeof head, fault);
}

static void turn_tracing_on(void *context, const plan_t *plan, text_t *source)
{
    tracer_t *tracer = context;
    add_tracing(source, plan, tracer->replay->device->backend, &tracer->labels);
}

// The process ends after this, which frees what it holds.
static status_t trace_in_child(void *context, fault_t *fault)
{
    tracer_t *tracer = context;
    device_context_t *dc = &tracer->dc;
    TRY(device_context_open(dc, tracer->replay->device, fault));
    dc->executor.edit_source = turn_tracing_on;
    dc->executor.edit_context = tracer;
    TRY(ON_DEVICE(dc, allocate, buffer_bytes, &tracer->buffer.buffer, fault));
    TRY(ON_DEVICE(dc, fill, tracer->buffer, 0, sizeof(trace_record_t), fault));
    status_t status = run_bare(dc, tracer->replay, &(step_hooks_t){tracer, add_buffer, write_launch}, fault);
    return status == STATUS_WRONG ? STATUS_OK : status; // the verdict is that of the run with no TRACE
}

status_t trace_case(const replay_t *replay, const settings_t *settings, text_t *out, fault_t *fault)
{
    tracer_t tracer = {.replay = replay};
    TRY(open_spool(&tracer.out, fault));
    status_t status = run_in_child(trace_in_child, &tracer,
                                   &(patience_t){settings->timeout_seconds, settings->interrupted}, fault);
    drain_spool(tracer.out, out);
    return status;
}
