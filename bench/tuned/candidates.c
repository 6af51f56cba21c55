// The shapes that `bench-run tune` tries.
#include "tuning.h"

#include "design.h"
#include <stdarg.h>
#include <stdio.h>

void offer(search_t *search, const char *format, ...)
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
    fingerprint = hash_bytes(plan.structure, sizeof plan.structure, fingerprint);
    for (size_t i = 0; i < candidates->count; i++)
        if (search->fingerprints[i] == fingerprint)
            return;
    search->fingerprints[candidates->count] = fingerprint;
    copy_text(candidates->params[candidates->count++], PARAMS_SIZE, plan.choices.params);
}

bool suits_size(const search_t *search, unsigned workers, unsigned packs, uint64_t *tiles)
{
    uint64_t tile_bytes = (uint64_t)workers * packs * PACK_BYTES, units = search->device->compute_units;
    *tiles = groups_for(search->bytes, tile_bytes);
    bool too_wide = tile_bytes > 2 * KIB && tile_bytes >= 2 * search->bytes;
    bool too_few = *tiles > 1 && *tiles < units / 4 && tile_bytes > 16 * KIB;
    bool too_many = *tiles > 4 * units && tile_bytes < min_u64(32 * KIB, search->built_in_tile_bytes / 2);
    return tile_bytes <= 64 * KIB && !too_wide && !too_few && !too_many;
}
