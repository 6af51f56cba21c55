#include "tuned_shapes.h"

#include "segment_shapes.h"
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
    {"stagger", offsetof(tuning_t, stagger), 0, 1024},      {"width", offsetof(tuning_t, width), 1, 4096},
};

// Polls of a few hundred nanoseconds each: far longer than a running group needs to post.
enum { DEFAULT_PATIENCE = 4096 };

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

unsigned pack_length(const problem_t *problem)
{
    bool stores_wider = problem->primitive != REDUCE && problem->out->bytes > problem->in->bytes;
    return PACK_BYTES / (stores_wider ? problem->out : problem->in)->bytes;
}

const char *ring_refusal(const case_t *c, const device_facts_t *device)
{
    if (c->problem.primitive == REDUCE || !device->has_bulk_copies || device->warp_width == 1)
        return "the ring is a scan for CUDA devices of compute capability 9.0 and up";
    if (c->is_skewed || c->problem.in->bytes != c->problem.out->bytes)
        return "the ring's bulk copies need an output as wide as the input, and aligned as it is";
    if (keeps_range(&c->problem))
        return "the ring takes no recurrence, and no product of floats";
    return NULL;
}

bool orders_packs(const problem_t *problem)
{
    return problem->primitive != REDUCE || !(problem->op->commutative || keeps_range(problem));
}

uint64_t exchange_bytes(const case_t *c, const device_facts_t *device, const tuning_t *tuning)
{
    enum { RAKE = 16, BANKS = 32 };
    uint64_t state = state_size(&c->problem);
    uint64_t cells = tuning->workers / device->warp_width + 1,
             packs = (uint64_t)tuning->workers * tuning->packs;
    if (device->warp_width > 1)
        return (cells + 2) * state;
    cells += 2 * divide_up(tuning->workers, RAKE) + 1;
    cells += orders_packs(&c->problem) ? packs + (tuning->packs % 2 ? 0 : packs / BANKS) : 1;
    return cells * round_up(state, 4);
}

static uint64_t count_packs(const case_t *c)
{
    return divide_up(c->problem.n, pack_length(&c->problem));
}

// The packs in `tiles` tiles of a shape, and in one more. With that one, n = 2^k + 1 has the shape of 2^k.
static uint64_t packs_in(uint64_t tiles, uint64_t workers, uint64_t packs)
{
    return (tiles + 1) * workers * packs;
}

static design_t best_design(const case_t *c, const device_facts_t *device)
{
    if (device->cuts_loops_short) // the others wait in loops, or run through a long chunk in one
        return DESIGN_GLOBAL;
    if (!device->is_gpu)
        return DESIGN_CHUNKS;
    if (!is_flat(&c->problem))
        return DESIGN_STRIPS;
    if (device->local_bytes < 4 * KIB || device->max_wg < device->warp_width)
        return DESIGN_GLOBAL;
    bool has_room = device->dynamic_local_bytes >= 227 * KIB && device->max_wg >= 1024;
    bool is_large = count_packs(c) > packs_in(1024, 256, 16); // a short run never fills the ring
    return is_large && has_room && state_size(&c->problem) <= 8 && !ring_refusal(c, device) ? DESIGN_RING
                                                                                            : DESIGN_STRIPS;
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

// The least window with which no tile needs another's carry, if a short one will do.
static unsigned window_for(uint64_t tiles)
{
    return power_of_two_between(1, divide_up(max_u64(tiles, 2) - 1, WINDOW_UNIT), 4);
}

// Up to 4 MiB, one window holds all the tiles, about one to a multiprocessor. A very small array is one tile,
// and needs no look-back at all.
static void shape_short_scan(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c);
    if (all < packs_in(0, 256, 5)) {
        tuning->workers = all < packs_in(0, 128, 5) ? 128 : 256;
        tuning->packs = (unsigned)(all / tuning->workers + 1);
    } else if (all <= packs_in(state_size(&c->problem) > 4 ? 128 : 64, 128, 4)) {
        tuning->workers = 128;
        tuning->packs = all <= packs_in(32, 128, 2) ? 2 : 4;
    } else {
        tuning->workers = 256;
        // Through OpenCL, bytes were found to scan faster in smaller tiles.
        uint64_t least = c->problem.out->bytes == 1 && device->dialect != DIALECT_CUDA ? 2 : 4;
        tuning->packs = (unsigned)max_u64(least, divide_up(all, packs_in(128, 256, 1)));
    }
    tuning->window = window_for(divide_up(all, (uint64_t)tuning->workers * tuning->packs));
}

// Tiles of 32 KiB follow each other through memory. Elements that cost more to scan are shared among more
// work-items.
static void shape_long_scan(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c), bytes = c->problem.in->bytes;
    uint64_t most_shared = bytes == 1 ? 512 : bytes == 8 ? 256 : 0;
    // A tile in 20 cycles is about as fast as Hopper's memory, and a later card's may be faster.
    tuning->stagger = device->ptx_level <= 90 ? 20 : 0;
    // A float sum's windows are half full on average. Wider states would not leave it the registers.
    bool has_many_windows = all > packs_in(128, 128, 16);
    tuning->window = is_float_sum(&c->problem) && state_size(&c->problem) == 4 && has_many_windows ? 8 : 4;
    if (all <= packs_in(most_shared, 256, 8)) {
        tuning->workers = 256;
        tuning->packs = 8;
    } else {
        // A pack is 16 bytes of output, so an input a quarter as wide needs more of them in flight.
        tuning->workers = bytes == 1 && c->problem.out->bytes == 4 ? 256 : 128;
        tuning->packs = 16;
        tuning->ahead = all > packs_in(512, 128, 16) ? device->compute_units : 0;
    }
}

static void fit_local_memory(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    enum { SPARE_BYTES = 64 };
    while (exchange_bytes(c, device, tuning) + SPARE_BYTES > local_room(device) && tuning->workers > 1) {
        if (tuning->packs > 4)
            tuning->packs -= 4;
        else
            tuning->workers /= 2;
    }
}

// Each poll is an atomic, and too many of those slow the memory. So tiles are large, and the window is just
// long enough, at 4 MiB, for the chain of carries to keep up.
static void shape_by_raking(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t all = count_packs(c);
    bool reduces = c->problem.primitive == REDUCE;
    bool is_narrow = c->problem.in->bytes < 4 && slot_words(&c->problem, device) == 1;
    tuning->workers = (unsigned)min_u64(is_narrow && !reduces ? 128 : 256, device->max_wg);
    tuning->packs =
        power_of_two_between(4, divide_up(all, packs_in(128, tuning->workers, 1)),
                             min_u64(most_packs(device), reduces || c->problem.op->takes_gates ? 8 : 16));
    fit_local_memory(c, device, tuning);
    uint64_t tile = (uint64_t)tuning->workers * tuning->packs, tiles = divide_up(all, tile);
    uint64_t long_enough = 4 * MIB / PACK_BYTES / (slot_words(&c->problem, device) > 2 ? 2 : 1) / tile;
    long_enough *= is_float_sum(&c->problem) ? 2 : 1; // whose windows are half full on average
    tuning->window = reduces ? 4 : window_for(tiles <= 129 ? tiles : long_enough);
    tuning->groups = 3;
}

static void shape_strips(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    if (device->warp_width == 1) {
        shape_by_raking(c, device, tuning);
        return;
    }
    if (c->problem.primitive == REDUCE)
        shape_strips_reduce(input_bytes(c), tuning);
    else if (count_packs(c) <= packs_in(128, 256, 8))
        shape_short_scan(c, device, tuning);
    else
        shape_long_scan(c, device, tuning);
    // The collector holds a window of states in registers, and each group pays to combine its lanes' states.
    if (c->problem.primitive == REDUCE && state_size(&c->problem) > 8) {
        tuning->window = 2;
        tuning->groups = 8;
    }
    if (c->problem.op->takes_gates) // which double a pack
        tuning->packs = (unsigned)min_u64(tuning->packs, 8);
    if (keeps_range(&c->problem)) // whose groups cost so much to join that there should be only one wave
        tuning->groups = 1024 / tuning->workers;
    if (state_size(&c->problem) > 8) // each pack keeps a state in registers
        tuning->packs = (unsigned)min_u64(tuning->packs, 4);
    // Only a strip's best element gets a state, so these can have the many short groups of a sum.
    if (c->problem.primitive == REDUCE && c->problem.op->finds_index && input_bytes(c) > 64 * MIB) {
        tuning->packs = 8;
        tuning->groups = input_bytes(c) <= 512 * MIB ? 32 : 128;
    }
    tuning->workers =
        (unsigned)min_u64(tuning->workers, device->max_wg / device->warp_width * device->warp_width);
}

bool may_keep_input(const case_t *c)
{
    return count_packs(c) > packs_in(2048, 256, 16);
}

// A short run wants the ring to fill quickly.
static void shape_ring(const case_t *c, tuning_t *tuning)
{
    tuning->stream = may_keep_input(c);
    tuning->packs = tuning->stream ? 7 : 5;
    tuning->ahead = tuning->stream ? 2 : 0;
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
    if (is_walked(&c->problem))
        shape_segments(c, device, &tuning);
    else if (design == DESIGN_STRIPS)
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
