// The shapes that `bench-run tune` tries.
#include "tuning.h"

#include "segment_shapes.h"
#include "tuned_shapes.h"
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    case_t c;
    const device_facts_t *device;
    uint64_t bytes, built_in_tile_bytes;
    candidates_t *candidates;
    uint64_t fingerprints[MAX_CANDIDATES];
} search_t;

// Keeps the shape if the device can run it, and it is not an earlier one by another name.
static void offer(search_t *search, const char *format, ...) PRINTF_LIKE(2);

static void offer(search_t *search, const char *format, ...)
{
    char params[PARAMS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(params, sizeof params, format, arguments);
    va_end(arguments);

    case_t c = search->c;
    c.tuning = params; // so that the plan's own words name every choice, those left out here too
    plan_t plan;
    fault_t reason;
    candidates_t *candidates = search->candidates;
    if (candidates->count == MAX_CANDIDATES || make_plan(&c, search->device, &plan, &reason) != STATUS_OK)
        return;
    uint64_t fingerprint =
        hash_bytes(plan.program.defines, strlen(plan.program.defines),
                   random_at(plan.steps[0].groups, tile_size(&plan) << 11 | wg_size(&plan)));
    for (size_t i = 0; i < candidates->count; i++)
        if (search->fingerprints[i] == fingerprint)
            return;
    search->fingerprints[candidates->count] = fingerprint;
    copy_text(candidates->params[candidates->count++], PARAMS_SIZE, plan.choices.params);
}

// Whether tiles of this shape give a sensible number of groups: not a tile mostly empty, nor thousands.
static bool suits_size(const search_t *search, unsigned workers, unsigned packs, uint64_t *tiles)
{
    uint64_t tile_bytes = (uint64_t)workers * packs * PACK_BYTES, units = search->device->compute_units;
    *tiles = groups_for(search->bytes, tile_bytes);
    bool too_wide = tile_bytes > 2 * KIB && tile_bytes >= 2 * search->bytes;
    bool too_few = *tiles > 1 && *tiles < units / 4 && tile_bytes > 16 * KIB;
    bool too_many = *tiles > 4 * units && tile_bytes < min_u64(32 * KIB, search->built_in_tile_bytes / 2);
    return tile_bytes <= 64 * KIB && !too_wide && !too_few && !too_many;
}

static void offer_scan(search_t *search, unsigned workers, unsigned packs, unsigned ahead, unsigned window,
                       unsigned stagger)
{
    offer(search, "design=strips workers=%u rows=%u ahead=%u window=%u stream=0 stagger=%u", workers, packs,
          ahead, window, stagger);
}

static void offer_scans(search_t *search, unsigned workers, unsigned packs, uint64_t tiles)
{
    unsigned tile_kib = workers * packs * PACK_BYTES / (unsigned)KIB;
    if (tiles <= 129) {
        offer_scan(search, workers, packs, 0, tiles <= 33 ? 1 : tiles <= 65 ? 2 : 4, 0);
    } else if (search->device->warp_width == 1) {
        for (unsigned window = 1; window <= 8; window *= 2)
            offer_scan(search, workers, packs, 0, window, 0);
    } else { // a stagger for each of a range of memory speeds
        unsigned ahead = search->bytes > 32 * MIB ? search->device->compute_units : 0;
        for (unsigned eighths = 3; eighths <= 9; eighths += 2)
            offer_scan(search, workers, packs, ahead, tile_kib < 32 ? 8 : 4, tile_kib * eighths / 8);
    }
}

static void offer_strips(search_t *search, unsigned workers, unsigned packs)
{
    uint64_t tiles = 0;
    bool is_large = search->bytes >= 32 * MIB;
    if (!suits_size(search, workers, packs, &tiles))
        return;
    if (search->c.problem.primitive != REDUCE) {
        offer_scans(search, workers, packs, tiles);
        return;
    }
    for (unsigned groups = 2; groups <= 128 && packs <= 8 && (!is_large || workers > 128); groups *= 4)
        offer(search, "design=strips workers=%u rows=%u groups=%u stream=%d", workers, packs, groups,
              is_large && search->device->ptx_level);
}

static void offer_large_scans(search_t *search)
{
    static const struct {
        unsigned workers, packs, stages, ahead, stream;
    } rings[] = {{256, 5, 7, 0, 0},  {256, 7, 7, 0, 0}, {256, 9, 5, 0, 0}, {384, 5, 6, 0, 0},
                 {256, 5, 10, 3, 1}, {256, 7, 7, 2, 1}, {256, 7, 7, 3, 1}, {256, 9, 5, 2, 1}};
    for (size_t i = 0; i < COUNT_OF(rings) && (!rings[i].stream || may_keep_input(&search->c)); i++)
        offer(search, "design=ring workers=%u rows=%u stages=%u ahead=%u stream=%u", rings[i].workers,
              rings[i].packs, rings[i].stages, rings[i].ahead, rings[i].stream);
    for (unsigned halves = 1; halves <= 3; halves++) // of the number of multiprocessors
        offer_scan(search, 128, 16, halves * search->device->compute_units / 2, 4, 16);
}

static void offer_tiles(search_t *search, unsigned workers, unsigned packs)
{
    uint64_t tiles = 0;
    if (!suits_size(search, workers, packs, &tiles))
        return;
    unsigned units = search->device->compute_units;
    bool may_prefetch = search->device->ptx_level && tiles > 4 * (uint64_t)units;
    for (unsigned ahead = 0; ahead <= (may_prefetch ? 2 * units : 0); ahead += units)
        offer(search, "design=strips workers=%u rows=%u ahead=%u stagger=%u", workers, packs, ahead,
              ahead && search->c.problem.primitive != REDUCE ? workers * packs / 100 : 0);
}

static void offer_columns(search_t *search, unsigned workers, unsigned lines)
{
    bool reduces = search->c.problem.primitive == REDUCE;
    uint64_t inner = search->c.problem.layout.inner;
    lines -= inner < FEW_COLUMNS && inner % 32 != 0; // staged lines should be odd in number
    for (unsigned width = inner < FEW_COLUMNS ? FEW_COLUMNS : 32; width <= 128; width *= 2)
        for (unsigned times = 1; times <= 4; times *= 4)
            offer(search, "design=strips workers=%u rows=%u width=%u %s=%u", workers, lines, width,
                  reduces ? "groups" : "window", (reduces ? 4 : 1) * times);
}

static void offer_segments(search_t *search)
{
    for (unsigned workers = 128; workers <= 256; workers *= 2) {
        if (has_columns(&search->c.problem))
            for (unsigned lines = 16; lines * workers <= 8192; lines *= 2)
                offer_columns(search, workers, lines);
        else
            for (unsigned packs = 2; packs <= 16; packs *= 2)
                offer_tiles(search, workers, packs);
    }
}

static void offer_for_cpu(search_t *search)
{
    const problem_t *problem = &search->c.problem;
    if (has_columns(problem)) {
        for (unsigned width = 256; width <= 4096 && width / 2 < problem->layout.inner; width *= 2)
            offer(search, "design=chunks width=%u", width);
        return;
    }
    for (unsigned packs = 1024; packs <= 16384 && packs * (uint64_t)PACK_BYTES < search->bytes; packs *= 2)
        for (int stream = 0; stream <= (problem->primitive != REDUCE); stream++)
            offer(search, "design=chunks rows=%u stream=%d", packs, stream);
}

void list_candidates(const case_t *c, const device_facts_t *device, candidates_t *candidates)
{
    search_t search = {*c, device, input_bytes(c), 0, candidates, {0}};
    search.c.params = search.c.tuning = NULL;
    candidates->count = 0;
    plan_t untuned;
    fault_t reason;
    if (make_plan(&search.c, device, &untuned, &reason) != STATUS_OK)
        return;
    offer(&search, "%s", untuned.choices.params);
    search.built_in_tile_bytes = tile_size(&untuned) * c->problem.in->bytes;

    if (device->cuts_loops_short) // where only `global` is safe
        return;
    if (!device->is_gpu || is_walked(&c->problem)) {
        (device->is_gpu ? offer_segments : offer_for_cpu)(&search);
        return;
    }
    if (c->problem.primitive != REDUCE && device->ptx_level && search.bytes >= 4 * MIB)
        offer_large_scans(&search);
    for (unsigned workers = device->warp_width > 1 ? 128 : 64; workers <= 512; workers *= 2)
        for (unsigned packs = 1; packs <= 16; packs *= 2)
            offer_strips(&search, workers, packs);
}
