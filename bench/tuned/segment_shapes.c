#include "segment_shapes.h"

enum { COALESCED = 32 }; // neighbouring work-items that should read neighbouring elements
#define TILE_BYTES (32 * KIB)

static unsigned element_bytes(const problem_t *problem)
{
    return (unsigned)max_u64(problem->in->bytes, problem->out->bytes);
}

unsigned count_inputs(const problem_t *problem)
{
    return problem->op->takes_gates ? 2 : 1;
}

unsigned staged_pack_length(const problem_t *problem)
{
    return PACK_BYTES / element_bytes(problem);
}

unsigned panel_width(const problem_t *problem, const tuning_t *tuning)
{
    if (!has_columns(problem))
        return 1;
    if (tuning->design == DESIGN_CHUNKS)
        return tuning->width;
    return (unsigned)min_u64(problem->layout.inner, min_u64(tuning->width, tuning->workers));
}

bool stages_columns(const problem_t *problem, const tuning_t *tuning)
{
    unsigned width = panel_width(problem, tuning);
    return width == problem->layout.inner && width % COALESCED != 0;
}

uint64_t stage_bytes(const problem_t *problem, const tuning_t *tuning)
{
    enum { RAKE = 16, SMALL_FIELDS = 96 };
    uint64_t state = state_size(problem), workers = tuning->workers, width = panel_width(problem, tuning);
    uint64_t bands = workers / width, part = state % 8 ? round_up(state, 4) + 4 : state + 8;
    uint64_t exchange = width * ((bands + 2 * divide_up(bands, RAKE) + 1) * part + state) + SMALL_FIELDS;
    if (!has_columns(problem))
        return exchange + workers * ((tuning->packs | 1) * PACK_BYTES * count_inputs(problem) + MOST_WALKED / 8);
    uint64_t cell = max_u64(problem->out->bytes, (uint64_t)problem->in->bytes * count_inputs(problem));
    return exchange + (stages_columns(problem, tuning) ? workers * tuning->packs * cell : 0);
}

// Whether each compute unit gets many tiles of the largest size, one after another.
static bool is_long(const case_t *c, const device_facts_t *device)
{
    return input_bytes(c) > 4 * TILE_BYTES * device->compute_units;
}

// Full tiles are shaped as a long flat scan's are. A short array has smaller ones, to reach every compute unit.
static void shape_tiles(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    unsigned pack = staged_pack_length(&c->problem), inputs = count_inputs(&c->problem);
    uint64_t for_each_unit = divide_up(c->problem.n / pack, device->compute_units);
    tuning->packs =
        power_of_two_between(2, for_each_unit / 512, min_u64(most_packs(device) / inputs, MOST_WALKED / pack));
    tuning->workers = tuning->packs * inputs == 16 || for_each_unit < 512 ? 128 : 256;
    tuning->window = 1;
}

static void shape_columns(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    enum { TILES_A_TRIP = 96 }; // that memory can deliver while a carry travels from one group to another
    const problem_t *problem = &c->problem;
    uint64_t inner = problem->layout.inner, lines = problem->n / inner;
    bool is_wide = element_bytes(problem) > 4 || state_size(problem) > 4;
    // Half as many work-items with twice the lines spend fewer registers on all but the tile, so that one more
    // group fits. They cannot look as far back, so there must be many panels.
    if (device->dialect == DIALECT_CUDA && problem->primitive != REDUCE && inner >= 256 && is_long(c, device))
        tuning->workers = 128;
    uint64_t most = min_u64(TILE_BYTES / tuning->workers / (is_wide ? 8 : 4), 4 * (uint64_t)most_packs(device));
    tuning->packs = power_of_two_between(2, lines, most);
    // A matrix of few lines has few bands, and so more columns side by side.
    unsigned most_bands = tuning->workers / (inner < FEW_COLUMNS ? FEW_COLUMNS : COALESCED);
    tuning->width = tuning->workers / power_of_two_between(1, divide_up(lines, tuning->packs), most_bands);
    if (stages_columns(problem, tuning))
        tuning->packs--; // which makes it odd
    unsigned width = panel_width(problem, tuning), bands = tuning->workers / width;
    uint64_t in_a_segment = divide_up(problem->layout.length, (uint64_t)bands * tuning->packs);
    uint64_t wanted = min_u64(in_a_segment, divide_up(TILES_A_TRIP, divide_up(inner, width)));
    uint64_t most_slots = max_u64(1, 8 / slot_words(problem, device));
    tuning->window = (unsigned)min_u64(divide_up(max_u64(wanted, 1), bands), most_slots);
    tuning->groups = 4;
}

// Two groups must fit in a compute unit's local memory, as for a flat array.
static void fit_device(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t room = device->local_bytes / (device->local_bytes > 48 * KIB ? 2 : 1);
    tuning->workers = (unsigned)min_u64(tuning->workers, device->max_wg);
    while (stage_bytes(&c->problem, tuning) + device->local_margin > room && tuning->workers > 1) {
        if (tuning->packs > 4)
            tuning->packs /= 2;
        else
            tuning->workers /= 2;
    }
}

void shape_segments(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    bool is_columns = has_columns(&c->problem);
    if (tuning->design == DESIGN_STRIPS) {
        (is_columns ? shape_columns : shape_tiles)(c, device, tuning);
        fit_device(c, device, tuning);
        bool may_hint = device->ptx_level && is_long(c, device), reduces = c->problem.primitive == REDUCE;
        tuning->ahead = may_hint && !reduces ? device->compute_units : 0;
        tuning->stream = may_hint && reduces && !is_columns;
    } else if (is_columns) {
        tuning->packs = 128;
        tuning->width = 4096 / (unsigned)round_up(state_size(&c->problem), 4);
    }
}
