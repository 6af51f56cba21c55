#include "stopwatch.h"

#include "algorithms/planners.h"
#include "base/base.h"
#include <math.h>

const char *const cache_names[] = {"cold", "dirty", "hot"};
const char *const timer_names[] = {"device", "device-unheld", "wall", "host"};
double (*stopwatch_clock)(void) = seconds_now;

// For a runtime that does not tell. AMD's large caches grow with the card: 128 MiB beside 16 GiB, and 256 MiB
// at the most.
static uint64_t gpu_cache_bytes(const device_facts_t *device)
{
    return device->cache_bytes ? device->cache_bytes : min_u64(device->memory_bytes / 128, 256 * MIB);
}

uint64_t eviction_bytes(const device_facts_t *device, cache_mode_t cache)
{
    if (cache == CACHE_HOT)
        return 0;
    // Caches are not strictly least-recently-used, so their own size is not enough. A GPU's runtime may tell
    // the size of a smaller level.
    uint64_t bytes = device->is_gpu ? max_u64(4 * gpu_cache_bytes(device), 256 * MIB)
                                    : max_u64(2 * device->cache_bytes, 16 * MIB);
    return min_u64(bytes, min_u64(device->memory_bytes / 8, device->max_buffer_bytes / 2));
}

static command_t hold_for(const stopwatch_t *stopwatch, double steps)
{
    command_t hold = stopwatch->hold;
    hold.arguments[1].offset = (uint64_t)steps;
    return hold;
}

command_t stopwatch_hold(const stopwatch_t *stopwatch, double microseconds)
{
    return hold_for(stopwatch, microseconds * stopwatch->hold_steps_per_us);
}

// In several launches, since a display's driver ends a long one.
static status_t time_hold(const stopwatch_t *stopwatch, double steps, double *device_us, double *wall_us,
                          fault_t *fault)
{
    enum { MOST = 64, EACH_US = 20000 };
    const device_context_t *dc = stopwatch->dc;
    double rate = stopwatch->hold_steps_per_us;
    size_t count = rate > 0 ? (size_t)fmin(MOST, ceil(steps / rate / EACH_US)) : 1;
    command_t none = hold_for(stopwatch, 0), spins[MOST];
    for (size_t i = 0; i < count; i++)
        spins[i] = hold_for(stopwatch, steps / (double)count);
    timing_t timing = {0};
    double start = stopwatch_clock();
    TRY(ON_DEVICE(dc, time, &none, spins, count, &timing, fault));
    *wall_us = (stopwatch_clock() - start) * 1e6;
    *device_us = timing.microseconds;
    return STATUS_OK;
}

// Spins for long enough that the wall clock is a fair judge of the device's timer. That also wakes the card.
// On a busy machine the wall clock also counts the wait for a turn, before the spin and after it. That wait
// does not grow with the spin, so the spin doubles until the two agree, and only a long one can prove a lie.
static status_t calibrate(stopwatch_t *stopwatch, fault_t *fault)
{
    enum { LONG_ENOUGH_US = 10000, CONCLUSIVE_US = 1000000, FAILURES = 3 };
    double steps = 1024, device_us = 0, wall_us = 0;
    TRY(time_hold(stopwatch, steps, &device_us, &wall_us, fault)); // the first launch may compile
    for (unsigned failures = 0, agreements = 0; failures < FAILURES && steps < 0x1p40;) {
        TRY(time_hold(stopwatch, steps, &device_us, &wall_us, fault));
        stopwatch->hold_steps_per_us = fmax(stopwatch->hold_steps_per_us, steps / wall_us);
        // The fastest rate seen says how long the spin itself took, when the host was slow to notice its end.
        double spin_us = steps < 0x1p16 ? 0 : steps / stopwatch->hold_steps_per_us;
        bool is_absurd = device_us <= 0 || device_us > 1.02 * wall_us; // which no wait explains
        agreements = device_us > 0.85 * wall_us && !is_absurd ? agreements + 1 : 0;
        // A wait can make a fast timer seem right, but not for two spins of different lengths.
        stopwatch->trusts_device_timer = spin_us >= LONG_ENOUGH_US && agreements >= 2;
        if (stopwatch->trusts_device_timer)
            break;
        failures += agreements == 0 && spin_us >= (is_absurd ? LONG_ENOUGH_US : CONCLUSIVE_US);
        steps *= spin_us < CONCLUSIVE_US ? 2 : 1;
    }
    return STATUS_OK;
}

status_t stopwatch_open(stopwatch_t *stopwatch, device_context_t *dc, fault_t *fault)
{
    *stopwatch = (stopwatch_t){.dc = dc};
    execution_t hold = {0};
    plan_hold(&hold.plan);
    TRY(executor_build(&dc->executor, &hold, fault));
    TRY(reserve_region(dc, &stopwatch->sink, 0, hold.plan.scratch_bytes, &hold.binding.scratch, fault));
    bind_run(&hold, &stopwatch->hold);
    return calibrate(stopwatch, fault);
}

void stopwatch_close(stopwatch_t *stopwatch)
{
    release_arena(stopwatch->dc, &stopwatch->sink);
    release_arena(stopwatch->dc, &stopwatch->eviction);
    release_arena(stopwatch->dc, &stopwatch->checksums);
}

static status_t prepare_eviction(stopwatch_t *stopwatch, uint64_t bytes, fault_t *fault)
{
    device_context_t *dc = stopwatch->dc;
    execution_t evict = {0};
    TRY(plan_eviction(bytes, &dc->executor.facts, &evict.plan, fault));
    TRY(executor_build(&dc->executor, &evict, fault));
    TRY(reserve_region(dc, &stopwatch->eviction, 0, bytes, &stopwatch->evicted, fault));
    TRY(reserve_region(dc, &stopwatch->checksums, 0, evict.plan.scratch_bytes, &evict.binding.scratch,
                       fault));
    // Pages that were never written may all be one page of zeros, which would evict nothing.
    TRY(poison_region(dc, stopwatch->evicted, 1, true, fault));
    evict.binding.operands[ROLE_INPUT] = stopwatch->evicted;
    bind_run(&evict, &stopwatch->evict);
    return STATUS_OK;
}

status_t stopwatch_evict(stopwatch_t *stopwatch, cache_mode_t cache, fault_t *fault)
{
    device_context_t *dc = stopwatch->dc;
    if (cache == CACHE_HOT)
        return STATUS_OK;
    if (stopwatch->evicted.bytes == 0)
        TRY(prepare_eviction(stopwatch, eviction_bytes(&dc->executor.facts, cache), fault));
    if (cache == CACHE_DIRTY)
        return ON_DEVICE(dc, fill, stopwatch->evicted.start, 0, stopwatch->evicted.bytes, fault);
    return ON_DEVICE(dc, enqueue, &stopwatch->evict, fault);
}

static status_t time_by_wall_clock(device_context_t *dc, const command_t *commands, size_t count,
                                   pacing_t *pacing, double *microseconds, fault_t *fault)
{
    pacing->timer = TIMER_WALL;
    TRY(ON_DEVICE(dc, finish, fault));
    double start = stopwatch_clock();
    for (size_t i = 0; i < count; i++)
        TRY(ON_DEVICE(dc, enqueue, &commands[i], fault));
    pacing->host_us = (stopwatch_clock() - start) * 1e6;
    TRY(ON_DEVICE(dc, finish, fault));
    *microseconds = (stopwatch_clock() - start) * 1e6;
    return STATUS_OK;
}

// The hold doubles when the host was too slow for it, and creeps back down. Returns whether the sample
// counts.
static bool adjust_hold(pacing_t *pacing, bool held)
{
    const double longest_hold_us = 100000;
    if (held || pacing->timer == TIMER_DEVICE_UNHELD) {
        pacing->hold_us *= pacing->timer == TIMER_DEVICE_UNHELD ? 0 : 0.9;
        return true;
    }
    pacing->hold_us *= 2;
    if (pacing->hold_us > longest_hold_us) // this runtime runs each command as it is queued
        pacing->timer = TIMER_DEVICE_UNHELD;
    return false;
}

status_t stopwatch_try(stopwatch_t *stopwatch, const command_t *commands, size_t count, cache_mode_t cache,
                       pacing_t *pacing, double *microseconds, fault_t *fault)
{
    enum { MAX_IMPLAUSIBLE = 5 };
    device_context_t *dc = stopwatch->dc;
    *microseconds = 0;
    TRY(stopwatch_evict(stopwatch, cache, fault));
    if (!stopwatch->trusts_device_timer)
        return time_by_wall_clock(dc, commands, count, pacing, microseconds, fault);

    pacing->hold_us = fmax(pacing->hold_us, 30 + 5 * (double)count);
    bool starts_idle = pacing->counts_host_time && pacing->timer == TIMER_DEVICE_UNHELD;
    if (starts_idle)
        TRY(ON_DEVICE(dc, finish, fault));
    command_t hold = stopwatch_hold(stopwatch, starts_idle ? 0 : pacing->hold_us);
    timing_t timing = {0};
    double start = stopwatch_clock();
    TRY(ON_DEVICE(dc, time, &hold, commands, count, &timing, fault));
    double wall_us = (stopwatch_clock() - start) * 1e6;
    pacing->host_us = timing.host_microseconds;

    bool plausible = timing.microseconds > 0 && timing.microseconds < 1.02 * wall_us;
    pacing->implausible = plausible ? 0 : pacing->implausible + 1;
    if (pacing->implausible == MAX_IMPLAUSIBLE)
        return FAIL(fault, STATUS_FAILED,
                    "the device's timer disagrees with the wall clock: it gave %.3f us within %.3f us",
                    timing.microseconds, wall_us);
    if (plausible && adjust_hold(pacing, timing.held) && !timing.is_disturbed)
        *microseconds = timing.microseconds;
    return STATUS_OK;
}
