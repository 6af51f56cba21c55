// The host baselines: a plain loop on one core, checked and sampled like any other case.
#include "samples.h"

#include "base/base.h"
#include <math.h>

static void run_loop(const prepared_t *prepared, const workload_t *workload)
{
    const case_t *c = &prepared->execution.c;
    const host_loops_t *loops = host_loops(c->problem.in, c->problem.op);
    const void *in = workload->dataset->values;
    bits_t identity = identity_of(c->problem.in, c->problem.op);
    if (c->problem.primitive == REDUCE)
        set_element(c->problem.in, prepared->host_output, 0, loops->reduce(in, c->problem.n, identity));
    else
        loops->scan_inclusive(in, prepared->host_output, c->problem.n, identity);
}

void evict_host_cache(cache_mode_t cache, uint64_t input_bytes)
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

status_t take_host_sample(prepared_t *prepared, workload_t *workload, sample_t *sample, fault_t *fault)
{
    const double clock_resolution_us = 1e-3;
    const problem_t *problem = &prepared->execution.c.problem;
    operand_t output = operand_of(problem, ROLE_OUTPUT);
    if (!prepared->host_output)
        prepared->host_output = allocate_array(output.bytes);
    if (!prepared->host_output)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for an output of %s",
                    format_bytes((double)output.bytes).chars);
    memset(prepared->host_output, poison_for(prepared->checked_runs++), output.bytes);
    if (sample->stopwatch)
        evict_host_cache(sample->cache, operand_of(problem, ROLE_INPUT).bytes);
    double start = seconds_now();
    run_loop(prepared, workload);
    sample->microseconds = fmax((seconds_now() - start) * 1e6, clock_resolution_us);
    prepared->pacing.host_us = sample->microseconds;
    inspect_outputs(prepared, workload, &sample->inspection, 0, prepared->host_output, output.count);
    return comparison_verdict(&sample->inspection.comparison, output.type, fault);
}
