// The design `ring`, for long flat scans from Hopper on.
#include "flat.h"

// Why the ring cannot run the case in any shape; NULL when it can.
static const char *refusal(const case_t *c, const device_facts_t *device)
{
    if (!device->has_bulk_copies || device->warp_width == 1)
        return "the ring is a scan for CUDA devices of compute capability 9.0 and up";
    if (c->is_skewed || c->problem.in->bytes != c->problem.out->bytes)
        return "the ring's bulk copies need an output as wide as the input, and aligned as it is";
    return keeps_range(&c->problem) ? "the ring is for scans, but not of a recurrence or a product of floats"
                                    : NULL;
}

static bool suits(const case_t *c, const device_facts_t *device)
{
    bool has_room = device->dynamic_local_bytes >= 227 * KIB && device->max_wg >= 1024;
    bool is_large = count_packs(c) > packs_in(1024, 256, 16); // a short run never fills the ring
    return suits_strips(c, device) && is_large && has_room && state_size(&c->problem) <= 8 &&
           layout_class(c) == FLAT && !refusal(c, device);
}

// Whether the ring may ask L2 to keep its input. Some of that outlasts the eviction before a cold sample.
// Only in an array of over 128 MiB is it gone by the time that the next sample reads so far.
static bool may_keep_input(const case_t *c)
{
    return count_packs(c) > packs_in(2048, 256, 16);
}

// A short run wants the ring to fill quickly.
static void shape(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    (void)device;
    tuning->stages = 7;
    tuning->stream = may_keep_input(c);
    tuning->packs = tuning->stream ? 7 : 5;
    tuning->ahead = tuning->stream ? 2 : 0;
}

static status_t program(job_t *job, fault_t *fault)
{
    const case_t *c = &job->served.sample;
    const tuning_t *tuning = &job->tuning;
    plan_t *plan = job->plan;
    unsigned warp = job->device->warp_width;
    if (refusal(c, job->device))
        return FAIL(fault, STATUS_LIMIT, "%s", refusal(c, job->device));
    if (tuning->packs % 2 == 0)
        return FAIL(fault, STATUS_LIMIT, "the ring needs an odd number of rows");
    TRY(set_flat_kernel(job, "flat/ring_scan.cl", 2 * tuning->workers + 2 * warp, fault));

    // As stage_t, whose size the kernel checks against this.
    uint64_t tile_bytes = (uint64_t)tuning->workers * tuning->packs * PACK_BYTES;
    uint64_t states =
        tuning->workers + tuning->workers / warp + 2 + (is_float_sum(&c->problem) ? tuning->workers + 2 : 0);
    uint64_t stage_bytes = round_up(tile_bytes + 5 * sizeof(uint64_t) + states * bytes_per_total(plan), 128);
    define(plan, "RESIDENT_GROUPS", 1); // or ptxas spills to make room for a second block
    define(plan, "WORKERS", tuning->workers);
    define(plan, "AHEAD", tuning->ahead);
    define(plan, "STAGES", tuning->stages);
    define(plan, "STAGE_BYTES", stage_bytes);
    plan->dynamic_local_bytes = (unsigned)(tuning->stages * stage_bytes);
    // A block's next tile is about as many tiles on as there are blocks, and so mostly in the next window.
    define(plan, "WINDOWS_AT_ONCE", 2);
    define_window(job, warp, (unsigned)round_up(job->device->compute_units, warp));
    return STATUS_OK;
}

static status_t schedule(const job_t *job, const case_t *c, fault_t *fault)
{
    plan_t *plan = job->plan;
    uint64_t tiles = count_tiles(job, c);
    TRY(check_tiles(tiles, fault));
    argument_t status = reserve_slots(job, tiles);
    plan->depth = plan->choices.items + (job->tuning.workers + job->window) / job->lanes +
                  2 * (uint64_t)ceil_log2(job->lanes) + 5 + divide_up(tiles, job->window);
    LAUNCH(plan, "scan", min_u64(tiles, job->device->compute_units), INPUT, OUTPUT, status,
           reserve_counter(job), NUMBER(c->problem.n), EPOCH);
    add_initial_and_total(job, c);
    return STATUS_OK;
}

// Beside its own shapes, those of `strips` that rival it.
static void offer_large_scans(search_t *search)
{
    static const struct {
        unsigned workers, packs, stages, ahead, stream;
    } rings[] = {{256, 5, 7, 0, 0},  {256, 7, 7, 0, 0}, {256, 9, 5, 0, 0}, {384, 5, 6, 0, 0},
                 {256, 5, 10, 3, 1}, {256, 7, 7, 2, 1}, {256, 7, 7, 3, 1}, {256, 9, 5, 2, 1}};
    if (!search->device->ptx_level || search->bytes < 4 * MIB)
        return;
    for (size_t i = 0; i < COUNT_OF(rings) && (!rings[i].stream || may_keep_input(&search->c)); i++)
        offer(search, "design=ring workers=%u rows=%u stages=%u ahead=%u stream=%u", rings[i].workers,
              rings[i].packs, rings[i].stages, rings[i].ahead, rings[i].stream);
    for (unsigned halves = 1; halves <= 3; halves++) // of the number of multiprocessors
        offer_scan_in_strips(search, 128, 16, halves * search->device->compute_units / 2, 4, 16);
}

const design_t ring_design = {
    FAMILY_RING,      FLAT, SCANS, "workers rows stages ahead stream", suits, shape, program, schedule,
    offer_large_scans};
