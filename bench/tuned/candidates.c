// The shapes that `bench-run tune` tries.
#include "tuning.h"

#include "plan/planning.h"
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    case_t c;
    const device_facts_t *device;
    uint64_t bytes;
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
    c.params = params;
    plan_t plan;
    fault_t reason;
    candidates_t *candidates = search->candidates;
    if (candidates->count == MAX_CANDIDATES || make_plan(&c, search->device, &plan, &reason) != STATUS_OK)
        return;
    uint64_t fingerprint =
        hash_bytes(plan.defines, strlen(plan.defines), random_at(plan.steps[0].groups, wg_size(&plan)));
    for (size_t i = 0; i < candidates->count; i++)
        if (search->fingerprints[i] == fingerprint)
            return;
    search->fingerprints[candidates->count] = fingerprint;
    copy_text(candidates->params[candidates->count++], PARAMS_SIZE, params);
}

// Whether tiles of this shape give a sensible number of groups: not a tile mostly empty, nor thousands.
static bool suits_size(const search_t *search, unsigned workers, unsigned packs, uint64_t *tiles)
{
    uint64_t tile_bytes = (uint64_t)workers * packs * PACK_BYTES, units = search->device->compute_units;
    *tiles = groups_for(search->bytes, tile_bytes);
    bool too_wide = tile_bytes > 2 * KIB && tile_bytes >= 2 * search->bytes;
    bool too_few = *tiles > 1 && *tiles < units / 4 && tile_bytes > 16 * KIB;
    bool too_many = *tiles > 4 * units && tile_bytes < 32 * KIB;
    return tile_bytes <= 64 * KIB && !too_wide && !too_few && !too_many;
}

static void offer_strips(search_t *search, unsigned workers, unsigned packs)
{
    uint64_t tiles = 0;
    bool is_large = search->bytes >= 32 * MIB;
    unsigned warp = search->device->warp_width;
    if (!suits_size(search, workers, packs, &tiles))
        return;
    if (search->c.problem.primitive != REDUCE) {
        unsigned window = warp == 1 ? 32 : tiles <= 33 ? 1 : tiles <= 129 ? 4 : 8;
        if (!is_large || warp == 1)
            offer(search, "design=strips workers=%u rows=%u ahead=0 window=%u stream=0", workers, packs,
                  window);
        return;
    }
    for (unsigned groups = 2; groups <= 128 && packs <= 8 && (!is_large || workers > 128); groups *= 4)
        offer(search, "design=strips workers=%u rows=%u groups=%u stream=%d", workers, packs, groups,
              is_large);
}

static void offer_large_scans(search_t *search)
{
    static const unsigned rings[][3] = {{256, 5, 7}, {256, 7, 7}, {256, 9, 5},
                                        {256, 9, 6}, {384, 5, 6}, {256, 3, 8}};
    for (size_t i = 0; i < COUNT_OF(rings); i++)
        offer(search, "design=ring workers=%u rows=%u stages=%u", rings[i][0], rings[i][1], rings[i][2]);
    for (unsigned halves = 1; halves <= 4; halves++) // of the number of multiprocessors
        offer(search, "design=strips workers=128 rows=16 ahead=%u window=4 stream=%d",
              halves * search->device->compute_units / 2, halves > 3);
}

void list_candidates(const case_t *c, const device_facts_t *device, candidates_t *candidates)
{
    search_t search = {*c, device, input_bytes(c), candidates, {0}};
    search.c.params = search.c.tuning = NULL;
    candidates->count = 0;
    plan_t untuned;
    fault_t reason;
    if (make_plan(&search.c, device, &untuned, &reason) != STATUS_OK)
        return;
    offer(&search, "%s", untuned.choices.params);

    if (!device->is_gpu) {
        for (unsigned packs = 1024; packs <= 16384 && packs * (uint64_t)PACK_BYTES < search.bytes; packs *= 2)
            for (int stream = 0; stream <= (c->problem.primitive != REDUCE); stream++)
                offer(&search, "design=chunks rows=%u stream=%d", packs, stream);
        return;
    }
    if (c->problem.primitive != REDUCE && device->ptx_level && search.bytes >= 4 * MIB)
        offer_large_scans(&search);
    for (unsigned workers = device->ptx_level ? 128 : 64; workers <= 512; workers *= 2)
        for (unsigned packs = 1; packs <= 16; packs *= 2)
            offer_strips(&search, workers, packs);
}
