#include "tuned_shapes.h"

#include <stddef.h>

const char *const design_names[] = {"global", "chunks", "strips", "ring"};

static const struct {
    const char *name;
    size_t offset;
    unsigned least, most;
} knobs[] = {
    {"workers", offsetof(tuning_t, workers), 1, 1024},      {"rows", offsetof(tuning_t, packs), 1, 1 << 16},
    {"ahead", offsetof(tuning_t, ahead), 0, 4096},          {"stages", offsetof(tuning_t, stages), 2, 32},
    {"groups", offsetof(tuning_t, groups), 1, 256},         {"stream", offsetof(tuning_t, stream), 0, 1},
    {"patience", offsetof(tuning_t, patience), 0, 1 << 24}, {"window", offsetof(tuning_t, window), 1, 32},
};

static status_t set_design(const char *value, tuning_t *tuning, fault_t *fault)
{
    for (tuning->design = 0; tuning->design < DESIGN_COUNT; tuning->design++)
        if (strcmp(value, design_names[tuning->design]) == 0)
            return STATUS_OK;
    return FAIL(fault, STATUS_USAGE, "design is '%s'; it takes global, chunks, strips or ring", value);
}

static status_t set_knob(char *word, tuning_t *tuning, fault_t *fault)
{
    char *value = word + strcspn(word, "=");
    if (*value)
        *value++ = '\0';
    if (strcmp(word, "design") == 0)
        return set_design(value, tuning, fault);
    for (size_t i = 0; i < COUNT_OF(knobs); i++) {
        uint64_t number = 0;
        if (strcmp(word, knobs[i].name) != 0)
            continue;
        if (!parse_count(value, &number) || number < knobs[i].least || number > knobs[i].most)
            return FAIL(fault, STATUS_USAGE, "%s is '%s'; it takes %u to %u", word, value, knobs[i].least,
                        knobs[i].most);
        *(unsigned *)((char *)tuning + knobs[i].offset) = (unsigned)number;
        return STATUS_OK;
    }
    fault_describe(fault, "unknown key '%s'; the keys are design", word);
    for (size_t i = 0; i < COUNT_OF(knobs); i++)
        append_text(fault->message, sizeof fault->message, ", %s", knobs[i].name);
    return STATUS_USAGE;
}

static status_t apply_params(const char *params, tuning_t *tuning, fault_t *fault)
{
    char words[PARAMS_SIZE - sizeof PINNED_PARAM], *rest = NULL;
    if (strlen(params) >= sizeof words)
        return FAIL(fault, STATUS_USAGE, "the limit is %zu characters", sizeof words - 1);
    copy_text(words, sizeof words, params);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        TRY(set_knob(word, tuning, fault));
    return STATUS_OK;
}

status_t check_tuned_params(const char *params, fault_t *fault)
{
    tuning_t unused = {0};
    return apply_params(params, &unused, fault);
}

// The most packs that a work-item of a scan holds to advantage when all tiles are resident at once.
static unsigned most_resident_packs(const case_t *c)
{
    return c->problem.in->bytes == 4 ? 16 : 8;
}

// Whether 256 work-items a tile, and two tiles a multiprocessor of a large card, hold the whole array.
static bool fits_in_registers(const case_t *c)
{
    return input_bytes(c) <= 256 * UINT64_C(256) * PACK_BYTES * most_resident_packs(c);
}

static design_t best_design(const case_t *c, const device_facts_t *device)
{
    if (!device->has_atomics_64)
        return DESIGN_GLOBAL;
    if (!device->is_gpu)
        return DESIGN_CHUNKS;
    if (device->local_bytes < 4 * KIB || device->max_wg < (device->ptx_level ? 1024 : 64))
        return DESIGN_GLOBAL;
    bool has_ring =
        device->has_cooperative_launch && device->has_bulk_copies && device->dynamic_local_bytes >= 227 * KIB;
    return has_ring && c->problem.primitive != REDUCE && !c->output_is_skewed && !fits_in_registers(c)
               ? DESIGN_RING
               : DESIGN_STRIPS;
}

static unsigned power_of_two_between(uint64_t least, uint64_t wanted, uint64_t most)
{
    return (unsigned)max_u64(least, min_u64(most, UINT64_C(1) << ceil_log2(wanted)));
}

static void shape_strips_reduce(uint64_t bytes, tuning_t *tuning)
{
    tuning->window = 8;
    tuning->groups = 8;
    if (bytes <= 64 * KIB) { // one group, which needs no collector
        tuning->workers = power_of_two_between(128, divide_up(bytes, 8 * (uint64_t)PACK_BYTES), 512);
        tuning->packs = power_of_two_between(1, divide_up(bytes, (uint64_t)tuning->workers * PACK_BYTES), 8);
    } else if (bytes < 32 * MIB) {
        tuning->packs = bytes <= MIB ? 2 : 8;
    } else { // many short groups keep the card evenly loaded to the end
        tuning->workers = 512;
        tuning->groups = bytes <= 128 * MIB ? 32 : 128;
        tuning->stream = true;
    }
}

static void shape_strips_scan(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t bytes = input_bytes(c);
    if (!fits_in_registers(c)) {
        tuning->workers = 128;
        tuning->packs = 16;
        tuning->ahead = device->compute_units;
        tuning->window = 4;
        return;
    }
    // About one tile a multiprocessor, and all within one window, so that one exchange serves them all.
    // A very small array is one tile, and needs no exchange at all.
    uint64_t wanted_tiles = bytes <= 16 * KIB ? 1 : bytes <= 256 * KIB ? 32 : 128;
    tuning->workers = bytes / wanted_tiles <= 8 * KIB && wanted_tiles < 128 ? 128 : 256;
    uint64_t turn_bytes = (uint64_t)tuning->workers * PACK_BYTES;
    tuning->packs =
        power_of_two_between(1, divide_up(bytes, wanted_tiles * turn_bytes), most_resident_packs(c));
    uint64_t tiles = divide_up(bytes, turn_bytes * tuning->packs);
    tuning->window = tiles <= 32 ? 1 : tiles <= 128 ? 4 : 8;
}

static void shape_strips(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    if (device->warp_width == 1) {
        // With no shuffles, a work-item reads its own run of packs, and adds up every total before its own.
        tuning->workers = 64;
        tuning->packs = 8;
        tuning->groups = 16;
    } else if (c->problem.primitive == REDUCE) {
        shape_strips_reduce(input_bytes(c), tuning);
    } else {
        shape_strips_scan(c, device, tuning);
    }
}

// Wider totals take longer to gather, which a larger tile hides. A short run wants the ring to fill quickly.
static void shape_ring(const case_t *c, tuning_t *tuning)
{
    tuning->packs = c->problem.in->bytes == 8 ? 9 : 7;
    if (input_bytes(c) <= 128 * MIB)
        tuning->packs = 5;
    tuning->stages = tuning->packs == 9 ? 5 : 7;
}

static tuning_t best_shape(design_t design, const case_t *c, const device_facts_t *device)
{
    tuning_t tuning = {design,      .workers = 256, .packs = 4,
                       .stages = 7, .groups = 1,    .patience = DEFAULT_PATIENCE,
                       .window = 32};
    if (design == DESIGN_GLOBAL)
        tuning.workers = (unsigned)min_u64(128, device->max_wg);
    if (design == DESIGN_CHUNKS) {
        tuning.packs = 4096;
        // An output that cannot stay in the cache is written past it. In place, its lines are there already.
        tuning.stream =
            c->problem.primitive != REDUCE && !c->in_place && input_bytes(c) > device->cache_bytes / 4;
    }
    if (design == DESIGN_RING)
        shape_ring(c, &tuning);
    if (design == DESIGN_STRIPS)
        shape_strips(c, device, &tuning);
    return tuning;
}

status_t choose_tuning(const case_t *c, const device_facts_t *device, tuning_t *tuning, fault_t *fault)
{
    // The overrides may name another design, whose own best shape they then start from.
    const char *params = c->params ? c->params : c->tuning ? c->tuning : "";
    tuning->design = best_design(c, device);
    TRY(apply_params(params, tuning, fault));
    *tuning = best_shape(tuning->design, c, device);
    return apply_params(params, tuning, fault);
}
