// The host baselines: a plain loop on one core, checked and sampled like any other case.
#include "trial.h"

#include "base/base.h"
#include <math.h>

static void run_loop(const trial_t *trial, const workload_t *workload)
{
    const case_t *c = &trial->execution.c;
    const host_loops_t *loops = host_loops(c->problem.in, c->problem.op);
    const void *in = workload->dataset->values;
    bits_t identity = identity_of(c->problem.in, c->problem.op);
    if (c->problem.primitive == REDUCE)
        set_element(c->problem.in, trial->host_output, 0, loops->reduce(in, c->problem.n, identity));
    else
        loops->scan_inclusive(in, trial->host_output, c->problem.n, identity);
}

status_t host_inspect(trial_t *trial, const workload_t *workload, inspection_t *inspection, fault_t *fault)
{
    const case_t *c = &trial->execution.c;
    uint64_t bytes = operand_of(&c->problem, ROLE_OUTPUT).bytes;
    if (!trial->host_output)
        trial->host_output = allocate_array(bytes);
    if (!trial->host_output)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for an output of %s",
                    format_bytes((double)bytes).chars);
    memset(trial->host_output, poison_for(inspection), bytes);
    run_loop(trial, workload);
    inspect_outputs(trial, workload, inspection, 0, trial->host_output,
                    operand_of(&c->problem, ROLE_OUTPUT).count);
    return comparison_verdict(&inspection->comparison, c->problem.in, fault);
}

static void evict_host_cache(cache_mode_t cache, uint64_t input_bytes)
{
    enum { LINE_BYTES = 64, MOST_BYTES = 64 << 20 };
    static volatile char lines[MOST_BYTES];
    static bool written;
    uint64_t bytes = min_u64(2 * host_cache_bytes(), MOST_BYTES);
    if (cache == CACHE_HOT || input_bytes >= bytes) // an input that large evicts itself
        return;
    // Pages that were never written are all one page of zeros, which would evict nothing.
    for (uint64_t i = 0; i < bytes; i += LINE_BYTES) {
        if (cache == CACHE_DIRTY || !written)
            lines[i] = 1;
        else
            (void)lines[i];
    }
    written = true;
}

double host_sample(trial_t *trial, const workload_t *workload, cache_mode_t cache)
{
    const double clock_resolution_us = 1e-3;
    evict_host_cache(cache, trial->execution.c.problem.n * trial->execution.c.problem.in->bytes);
    double start = seconds_now();
    run_loop(trial, workload);
    return fmax((seconds_now() - start) * 1e6, clock_resolution_us);
}
