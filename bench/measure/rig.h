// An open device, with its built programs, its guarded buffers and a way to read them back.
#ifndef SCANBENCH_RIG_H
#define SCANBENCH_RIG_H

#include "plan/executor.h"
#include "problem/dataset.h"

enum { STAGING_BYTES = 64 << 20 };

// A device buffer that only grows.
typedef struct {
    buffer_t *buffer;
    uint64_t capacity;
} arena_t;

typedef struct {
    executor_t executor;
    void *staging;
    arena_t operands[ROLE_COUNT], scratch; // the cases of a batch take turns in these
} rig_t;

// Calls the back end's function of this name on the open device.
#define ON_DEVICE(rig, function, ...) (rig)->executor.backend->function((rig)->executor.device, __VA_ARGS__)

// After a failure the rig must still be closed.
status_t rig_open(rig_t *rig, const device_facts_t *facts, fault_t *fault);
void rig_release_arenas(rig_t *rig);
void rig_close(rig_t *rig);

// The region has GUARD_BYTES to spare on each side. An arena's contents are lost when it grows.
status_t rig_reserve(rig_t *rig, arena_t *arena, uint64_t offset, uint64_t bytes, region_t *region,
                     fault_t *fault);
void rig_release(rig_t *rig, arena_t *arena);

status_t rig_upload(rig_t *rig, region_t to, const void *from, fault_t *fault);
// Hands the region to `take` in pieces of STAGING_BYTES.
typedef void (*take_piece_t)(void *context, uint64_t offset, const void *piece, uint64_t bytes);
status_t rig_download(rig_t *rig, region_t from, take_piece_t take, void *context, fault_t *fault);

// Fills the guards, and the region too if `inside`.
status_t rig_poison(rig_t *rig, region_t region, uint8_t poison, bool inside, fault_t *fault);
// STATUS_WRONG when a guard no longer holds the poison.
status_t rig_check_guards(rig_t *rig, region_t region, uint8_t poison, const char *name, fault_t *fault);

#endif
