#include "rig.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

status_t rig_open(rig_t *rig, const device_facts_t *facts, fault_t *fault)
{
    *rig = (rig_t){.executor = {backends[facts->backend], *facts}};
    return rig->executor.backend->open(facts, &rig->executor.device, fault);
}

void rig_release_arenas(rig_t *rig)
{
    for (role_t role = 0; role < ROLE_COUNT; role++)
        rig_release(rig, &rig->operands[role]);
    rig_release(rig, &rig->scratch);
}

void rig_close(rig_t *rig)
{
    rig_release_arenas(rig);
    executor_close(&rig->executor);
}

void rig_release(rig_t *rig, arena_t *arena)
{
    if (arena->buffer)
        ON_DEVICE(rig, release, arena->buffer);
    *arena = (arena_t){0};
}

status_t rig_reserve(rig_t *rig, arena_t *arena, uint64_t offset, uint64_t bytes, region_t *region,
                     fault_t *fault)
{
    uint64_t capacity = GUARD_BYTES + offset + bytes + GUARD_BYTES;
    if (capacity > arena->capacity) {
        TRY(ON_DEVICE(rig, finish, fault));
        rig_release(rig, arena);
        buffer_t *buffer = NULL;
        status_t status = ON_DEVICE(rig, allocate, capacity, &buffer, fault);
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
        TRY(ON_DEVICE(rig, write, moved(to.start, done), rig->staging, bytes, fault));
    }
    return STATUS_OK;
}

status_t rig_download(rig_t *rig, region_t from, take_piece_t take, void *context, fault_t *fault)
{
    for (uint64_t done = 0; done < from.bytes; done += STAGING_BYTES) {
        uint64_t bytes = min_u64(STAGING_BYTES, from.bytes - done);
        TRY(ON_DEVICE(rig, read, moved(from.start, done), rig->staging, bytes, fault));
        take(context, done, rig->staging, bytes);
    }
    return STATUS_OK;
}

status_t rig_poison(rig_t *rig, region_t region, uint8_t poison, bool inside, fault_t *fault)
{
    if (inside)
        return ON_DEVICE(rig, fill, guard_before(region), poison, GUARD_BYTES + region.bytes + GUARD_BYTES,
                         fault);
    TRY(ON_DEVICE(rig, fill, guard_before(region), poison, GUARD_BYTES, fault));
    return ON_DEVICE(rig, fill, moved(region.start, region.bytes), poison, GUARD_BYTES, fault);
}

status_t rig_check_guards(rig_t *rig, region_t region, uint8_t poison, const char *name, fault_t *fault)
{
    uint8_t *before = rig->staging, *after = before + GUARD_BYTES;
    TRY(ON_DEVICE(rig, read, guard_before(region), before, GUARD_BYTES, fault));
    TRY(ON_DEVICE(rig, read, moved(region.start, region.bytes), after, GUARD_BYTES, fault));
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
