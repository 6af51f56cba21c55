// Takes one timing sample: evicts the cache, holds the queue, and reads a timer that it has reason to trust.
#ifndef SCANBENCH_STOPWATCH_H
#define SCANBENCH_STOPWATCH_H

#include "device_context.h"

typedef enum { CACHE_COLD, CACHE_DIRTY, CACHE_HOT, CACHE_MODE_COUNT } cache_mode_t;
extern const char *const cache_names[CACHE_MODE_COUNT];

typedef enum { TIMER_DEVICE, TIMER_DEVICE_UNHELD, TIMER_WALL, TIMER_HOST } timer_kind_t;
extern const char *const timer_names[TIMER_HOST + 1];

typedef struct {
    device_context_t *dc;
    bool trusts_device_timer;
    double hold_steps_per_us;
    command_t hold, evict;
    region_t evicted;
    arena_t sink, eviction, checksums;
} stopwatch_t;

// In seconds. A test may put its own here.
extern double (*stopwatch_clock)(void);

uint64_t eviction_bytes(const device_facts_t *device, cache_mode_t cache);

// After a failure the stopwatch must still be closed.
status_t stopwatch_open(stopwatch_t *stopwatch, device_context_t *dc, fault_t *fault);
void stopwatch_close(stopwatch_t *stopwatch);

status_t stopwatch_evict(stopwatch_t *stopwatch, cache_mode_t cache, fault_t *fault);
// A kernel named "hold" that keeps the device busy for about this long.
command_t stopwatch_hold(const stopwatch_t *stopwatch, double microseconds);

// What the stopwatch has learnt about timing one case; zero-initialise it.
typedef struct {
    double hold_us;
    double host_us;       // that the latest sample took to queue
    unsigned implausible; // samples in a row
    timer_kind_t timer;
    bool counts_host_time; // all of it, once the timer is unheld: the device is then idle at the start
} pacing_t;

// Sets `*microseconds` to 0 when the sample must be taken again.
status_t stopwatch_try(stopwatch_t *stopwatch, const command_t *commands, size_t count, cache_mode_t cache,
                       pacing_t *pacing, double *microseconds, fault_t *fault);

#endif
