#include "rig.h"

#include "base/base.h"
#include "user/user_kernel.h"
#include <inttypes.h>
#include <stdlib.h>

status_t rig_open(rig_t *rig, const backend_t *backend, const device_facts_t *facts, fault_t *fault)
{
    *rig = (rig_t){.backend = backend, .facts = *facts};
    TRY(backend->open(facts, &rig->device, fault));
    return backend->pin(rig->device, STAGING_BYTES, &rig->staging, fault);
}

void rig_close(rig_t *rig)
{
    rig_release(rig, &rig->input);
    rig_release(rig, &rig->output);
    rig_release(rig, &rig->scratch);
    for (size_t i = 0; i < rig->program_count; i++)
        rig->backend->release_program(rig->programs[i]);
    free(rig->programs);
    text_map_free(&rig->program_numbers);
    if (rig->device)
        rig->backend->close(rig->device);
}

static status_t find_program(rig_t *rig, const char *source, program_t **program, fault_t *fault)
{
    const text_entry_t *known = text_map_find(&rig->program_numbers, source);
    if (known) {
        *program = rig->programs[known->value];
        return STATUS_OK;
    }
    TRY(rig->backend->build(rig->device, source, program, fault));
    rig->programs = grow(rig->programs, rig->program_count, &rig->program_capacity, sizeof(program_t *));
    rig->programs[rig->program_count] = *program;
    text_map_add(&rig->program_numbers, source)->value = rig->program_count++;
    return STATUS_OK;
}

status_t rig_build(rig_t *rig, const plan_t *plan, kernel_t *kernels[MAX_STEPS], fault_t *fault)
{
    if (!plan->file)
        return STATUS_OK;
    text_t source = {0};
    program_t *program = NULL;
    status_t status = assemble_source(plan, &rig->facts, &source, fault);
    if (status == STATUS_OK && rig->trace_labels)
        add_tracing(&source, plan, rig->facts.backend, rig->trace_labels);
    if (status == STATUS_OK)
        status = find_program(rig, source.chars, &program, fault);
    if (status == STATUS_FAILED)
        explain_build_error(plan->user, fault);
    text_free(&source);
    for (unsigned i = 0; i < plan->step_count && status == STATUS_OK; i++)
        if (plan->steps[i].kind == COMMAND_KERNEL)
            status = rig->backend->find_kernel(program, plan->steps[i].kernel, &kernels[i], fault);
    return status;
}

void rig_release(rig_t *rig, arena_t *arena)
{
    if (arena->buffer)
        rig->backend->release(rig->device, arena->buffer);
    *arena = (arena_t){0};
}

status_t rig_reserve(rig_t *rig, arena_t *arena, uint64_t offset, uint64_t bytes, region_t *region,
                     fault_t *fault)
{
    uint64_t capacity = GUARD_BYTES + offset + bytes + GUARD_BYTES;
    if (capacity > arena->capacity) {
        TRY(rig->backend->finish(rig->device, fault));
        rig_release(rig, arena);
        buffer_t *buffer = NULL;
        status_t status = rig->backend->allocate(rig->device, capacity, &buffer, fault);
        if (status != STATUS_OK)
            return FAIL(fault, status, "device memory has no room for %s: %s",
                        format_bytes((double)capacity).chars, fault->message);
        *arena = (arena_t){buffer, capacity};
    }
    *region = (region_t){{arena->buffer, GUARD_BYTES + offset}, bytes};
    return STATUS_OK;
}

static place_t moved(place_t place, uint64_t bytes)
{
    return (place_t){place.buffer, place.offset + bytes};
}

static place_t guard_before(region_t region)
{
    return (place_t){region.start.buffer, region.start.offset - GUARD_BYTES};
}

typedef struct {
    char *to;
    const char *from;
} copy_job_t;

static void copy_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const copy_job_t *job = context;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

// Through pinned memory, filled by all cores, which beats the runtime's own staging on one.
status_t rig_upload(rig_t *rig, region_t to, const void *from, fault_t *fault)
{
    for (uint64_t done = 0; done < to.bytes; done += STAGING_BYTES) {
        uint64_t bytes = min_u64(STAGING_BYTES, to.bytes - done);
        parallel_for(bytes, MIB, copy_range, &(copy_job_t){rig->staging, (const char *)from + done});
        TRY(rig->backend->write(rig->device, moved(to.start, done), rig->staging, bytes, fault));
    }
    return STATUS_OK;
}

status_t rig_download(rig_t *rig, region_t from, take_piece_t take, void *context, fault_t *fault)
{
    for (uint64_t done = 0; done < from.bytes; done += STAGING_BYTES) {
        uint64_t bytes = min_u64(STAGING_BYTES, from.bytes - done);
        TRY(rig->backend->read(rig->device, moved(from.start, done), rig->staging, bytes, fault));
        take(context, done, rig->staging, bytes);
    }
    return STATUS_OK;
}

status_t rig_poison(rig_t *rig, region_t region, uint8_t poison, bool inside, fault_t *fault)
{
    if (inside)
        return rig->backend->fill(rig->device, guard_before(region), poison,
                                  GUARD_BYTES + region.bytes + GUARD_BYTES, fault);
    TRY(rig->backend->fill(rig->device, guard_before(region), poison, GUARD_BYTES, fault));
    return rig->backend->fill(rig->device, moved(region.start, region.bytes), poison, GUARD_BYTES, fault);
}

status_t rig_check_guards(rig_t *rig, region_t region, uint8_t poison, const char *name, fault_t *fault)
{
    uint8_t *before = rig->staging, *after = before + GUARD_BYTES;
    TRY(rig->backend->read(rig->device, guard_before(region), before, GUARD_BYTES, fault));
    TRY(rig->backend->read(rig->device, moved(region.start, region.bytes), after, GUARD_BYTES, fault));
    for (unsigned distance = 0; distance < GUARD_BYTES; distance++) {
        if (after[distance] != poison)
            return FAIL(fault, STATUS_WRONG, "wrote past the end of the %s, by %u byte%s", name, distance + 1,
                        distance ? "s" : "");
        if (before[GUARD_BYTES - 1 - distance] != poison)
            return FAIL(fault, STATUS_WRONG, "wrote before the start of the %s, by %u byte%s", name,
                        distance + 1, distance ? "s" : "");
    }
    return STATUS_OK;
}
