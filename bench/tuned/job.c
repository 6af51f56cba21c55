#include "job.h"

// As state_t in kernels/operators/in_range.cl.
static unsigned in_range_bytes(const op_t *op, const type_t *in, const type_t *out)
{
    (void)op;
    return 2 * total_type(in, out)->bytes + 4 * (unsigned)sizeof(float);
}

#define IN_RANGE .kernel_text = "#include \"operators/in_range.cl\"\n", .state_bytes = in_range_bytes

const op_t *kernel_operator(const problem_t *problem)
{
    static const op_t product = {"product", OP_PRODUCT, IN_RANGE},
                      recurrence = {"recurrence", OP_RECURRENCE, IN_RANGE, .takes_gates = true};
    if (problem->op == ops[OP_PRODUCT] && problem->out->kind == KIND_FLOAT)
        return &product;
    return problem->op == ops[OP_RECURRENCE] ? &recurrence : problem->op;
}

bool is_walked(const problem_t *problem)
{
    return !is_flat(problem) || (problem->primitive != REDUCE && problem->n > 0 && keeps_range(problem));
}

unsigned state_size(const problem_t *problem)
{
    return state_bytes_of(kernel_operator(problem), problem->in, problem->out);
}

unsigned slot_words(const problem_t *problem, const device_facts_t *device)
{
    return (unsigned)divide_up(state_size(problem), device->has_atomics_64 ? 4 : 2);
}

unsigned power_of_two_between(uint64_t least, uint64_t wanted, uint64_t most)
{
    return (unsigned)max_u64(least, min_u64(most, UINT64_C(1) << ceil_log2(wanted)));
}

// OpenCL does not say how many registers a work-item has. A GPU
// that shares the host's memory has few, and so has one whose sub-groups can be narrowed to give their lanes
// a larger share.
unsigned most_packs(const device_facts_t *device)
{
    return device->shares_host_memory ? 4 : device->sub_group_sizes % 32 ? 8 : 16;
}

enum { REGISTER_FILE = 65536, REGISTER_GRAIN = 8, LEAST_REGISTERS = 64, MOST_REGISTERS = 255 };

uint64_t groups_with_registers(uint64_t workers, uint64_t registers)
{
    return REGISTER_FILE / (workers * round_up(max_u64(registers, LEAST_REGISTERS), REGISTER_GRAIN));
}

uint64_t registers_with_groups(uint64_t workers, uint64_t groups)
{
    return min_u64(REGISTER_FILE / (workers * groups) / REGISTER_GRAIN * REGISTER_GRAIN, MOST_REGISTERS);
}

// A limit of 48 KiB or less is a group's share of a larger memory. A higher one is all that a compute unit
// has, and two groups must fit in it for one to load while the other waits.
uint64_t local_room(const device_facts_t *device)
{
    return device->local_bytes / (device->local_bytes > 48 * KIB ? 2 : 1);
}

argument_t reserve_counter(const job_t *job)
{
    job->plan->state_bytes = max_u64(job->plan->state_bytes, sizeof(uint32_t));
    return (argument_t){AREA_STATE, 0, .bytes = sizeof(uint32_t)};
}

argument_t reserve_slots(const job_t *job, uint64_t slots, uint64_t per_lane)
{
    enum { BLOCK_SLOTS = 8 };
    uint64_t slot_bytes =
        slot_words(&job->c->problem, job->device) * (job->device->has_atomics_64 ? UINT64_C(8) : 4);
    define(job->plan, "SLOTS_PER_LANE", per_lane);
    job->plan->traffic_bytes += slots * slot_bytes;
    reserve_counter(job);
    return reserve_state(job->plan, round_up(slots, BLOCK_SLOTS) * slot_bytes);
}

argument_t reserve_carries(const job_t *job, uint64_t chains, uint64_t tiles, unsigned lanes, unsigned window)
{
    define(job->plan, "WINDOW", window);
    define(job->plan, "PATIENCE", job->tuning.patience);
    job->plan->depth += divide_up(tiles, window) + divide_up(window, lanes) + 2;
    return reserve_slots(job, 2 * chains * tiles, divide_up(window, lanes));
}

void add_extras(const job_t *job)
{
    if (!job->plan->takes_extras)
        return;
    append_argument(job->plan, (argument_t){.area = AREA_INITIAL});
    append_argument(job->plan, (argument_t){.area = AREA_TOTAL});
    append_argument(job->plan, NUMBER(job->c->has_initial + 2U * job->c->has_total));
}
