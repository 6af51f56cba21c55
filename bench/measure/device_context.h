// An open device, with its built programs, its guarded buffers and a way to read them back.
#ifndef SCANBENCH_DEVICE_CONTEXT_H
#define SCANBENCH_DEVICE_CONTEXT_H

#include "plan/executor.h"
#include "problem/dataset.h"

enum { STAGING_BYTES = 64 << 20 };

// A device buffer that only grows.
typedef struct {
    buffer_t *buffer;
    uint64_t capacity;
} arena_t;

typedef enum {
    STAGE_BUILD,
    STAGE_SETUP,
    STAGE_FIRST_LAUNCH,
    STAGE_PYTHON, // which may import, compile and tune, and so has longer
    STAGE_LAUNCH,
    STAGE_CHECK,
    STAGE_TEARDOWN
} stage_t;

// What a worker is doing, for its parent to watch. Each stage has the whole of --timeout.
typedef struct {
    _Atomic stage_t stage;
    _Atomic double since;
} stage_clock_t;

typedef struct {
    executor_t executor;
    stage_clock_t *clock; // may be NULL
    void *staging;
    arena_t operands[ROLE_COUNT], scratch; // the cases of a batch take turns in these
} device_context_t;

static inline stage_t longest_stage(const algorithm_t *algorithm)
{
    return algorithm->traits & IS_PYTHON ? STAGE_PYTHON : STAGE_LAUNCH;
}

static inline double stage_seconds(stage_t stage, double timeout_seconds)
{
    return stage != STAGE_PYTHON ? timeout_seconds : timeout_seconds > 6 ? 10 * timeout_seconds : 60;
}

// Calls the back end's function of this name on the open device.
#define ON_DEVICE(dc, function, ...) (dc)->executor.backend->function((dc)->executor.device, __VA_ARGS__)

// After a failure the device context must still be closed.
status_t device_context_open(device_context_t *dc, const device_facts_t *facts, fault_t *fault);
void enter_stage(const device_context_t *dc, stage_t stage);
void release_arenas(device_context_t *dc);
void device_context_close(device_context_t *dc);

// The region has GUARD_BYTES to spare on each side. An arena's contents are lost when it grows.
status_t reserve_region(device_context_t *dc, arena_t *arena, uint64_t offset, uint64_t bytes,
                        region_t *region, fault_t *fault);
void release_arena(device_context_t *dc, arena_t *arena);

status_t upload_region(device_context_t *dc, region_t to, const void *from, fault_t *fault);
// Hands the region to `take` in pieces of STAGING_BYTES.
typedef void (*take_piece_t)(void *context, uint64_t offset, const void *piece, uint64_t bytes);
status_t download_region(device_context_t *dc, region_t from, take_piece_t take, void *context,
                         fault_t *fault);

// Fills the guards, and the region too if `inside`.
status_t poison_region(device_context_t *dc, region_t region, uint8_t poison, bool inside, fault_t *fault);
// STATUS_WRONG when a guard no longer holds the poison.
status_t check_region_guards(device_context_t *dc, region_t region, uint8_t poison, const char *name,
                             fault_t *fault);

#endif
