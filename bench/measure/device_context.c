#include "device_context.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

status_t device_context_open(device_context_t *dc, const device_facts_t *facts, fault_t *fault)
{
    *dc = (device_context_t){.executor = {.backend = backends[facts->backend], .facts = *facts}};
    return dc->executor.backend->open(facts, &dc->executor.device, fault);
}

void enter_stage(const device_context_t *dc, stage_t stage)
{
    if (!dc->clock)
        return;
    dc->clock->since = seconds_now();
    dc->clock->stage = stage;
}

void release_arenas(device_context_t *dc)
{
    for (role_t role = 0; role < ROLE_COUNT; role++)
        release_arena(dc, &dc->operands[role]);
    release_arena(dc, &dc->scratch);
}

void device_context_close(device_context_t *dc)
{
    release_arenas(dc);
    executor_close(&dc->executor);
}

void release_arena(device_context_t *dc, arena_t *arena)
{
    if (arena->buffer)
        ON_DEVICE(dc, release, arena->buffer);
    *arena = (arena_t){0};
}

status_t reserve_region(device_context_t *dc, arena_t *arena, uint64_t offset, uint64_t bytes,
                        region_t *region, fault_t *fault)
{
    uint64_t capacity = GUARD_BYTES + offset + bytes + GUARD_BYTES;
    if (capacity > arena->capacity) {
        TRY(ON_DEVICE(dc, finish, fault));
        release_arena(dc, arena);
        buffer_t *buffer = NULL;
        status_t status = ON_DEVICE(dc, allocate, capacity, &buffer, fault);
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

// Through pinned memory, filled by all cores, which beats the runtime's own staging on one.
status_t upload_region(device_context_t *dc, region_t to, const void *from, fault_t *fault)
{
    for (uint64_t done = 0; done < to.bytes; done += STAGING_BYTES) {
        uint64_t bytes = min_u64(STAGING_BYTES, to.bytes - done);
        parallel_copy(dc->staging, (const char *)from + done, bytes);
        TRY(ON_DEVICE(dc, write, moved(to.start, done), dc->staging, bytes, fault));
    }
    return STATUS_OK;
}

status_t download_region(device_context_t *dc, region_t from, take_piece_t take, void *context,
                         fault_t *fault)
{
    for (uint64_t done = 0; done < from.bytes; done += STAGING_BYTES) {
        uint64_t bytes = min_u64(STAGING_BYTES, from.bytes - done);
        TRY(ON_DEVICE(dc, read, moved(from.start, done), dc->staging, bytes, fault));
        take(context, done, dc->staging, bytes);
    }
    return STATUS_OK;
}

status_t poison_region(device_context_t *dc, region_t region, uint8_t poison, bool inside, fault_t *fault)
{
    if (inside)
        return ON_DEVICE(dc, fill, guard_before(region), poison, GUARD_BYTES + region.bytes + GUARD_BYTES,
                         fault);
    TRY(ON_DEVICE(dc, fill, guard_before(region), poison, GUARD_BYTES, fault));
    return ON_DEVICE(dc, fill, moved(region.start, region.bytes), poison, GUARD_BYTES, fault);
}

status_t check_region_guards(device_context_t *dc, region_t region, uint8_t poison, const char *name,
                             fault_t *fault)
{
    uint8_t *before = dc->staging, *after = before + GUARD_BYTES;
    TRY(ON_DEVICE(dc, read, guard_before(region), before, GUARD_BYTES, fault));
    TRY(ON_DEVICE(dc, read, moved(region.start, region.bytes), after, GUARD_BYTES, fault));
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
