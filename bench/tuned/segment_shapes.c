#include "segment_shapes.h"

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
    enum { COALESCED = 32 };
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

// Tiles of 32 KiB, unless those would leave some of the device idle.
static void shape_tiles(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    unsigned pack = staged_pack_length(&c->problem);
    uint64_t for_each_unit = divide_up(c->problem.n / pack, device->compute_units);
    unsigned most = (unsigned)min_u64(most_packs(device) / count_inputs(&c->problem), MOST_WALKED / pack);
    tuning->packs = power_of_two_between(2, for_each_unit / 512, most);
    tuning->workers = tuning->packs * count_inputs(&c->problem) == 16 || for_each_unit < 512 ? 128 : 256;
    tuning->window = 1;
    bool is_large = for_each_unit > 4 * (uint64_t)tuning->workers * tuning->packs;
    tuning->ahead = is_large && device->ptx_level && c->problem.primitive != REDUCE ? device->compute_units : 0;
    tuning->stream = is_large && device->ptx_level && c->problem.primitive == REDUCE;
}

static void shape_columns(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    enum { TILES_A_TRIP = 96 }; // that memory can deliver while a carry travels from one group to another
    const problem_t *problem = &c->problem;
    uint64_t inner = problem->layout.inner, lines = problem->n / inner;
    bool is_wide = element_bytes(problem) > 4 || state_size(problem) > 4;
    tuning->packs = power_of_two_between(2, lines, min_u64(is_wide ? 16 : 32, 4 * (uint64_t)most_packs(device)));
    // A matrix of few lines has few bands, and so more columns side by side.
    tuning->width = tuning->workers / power_of_two_between(1, divide_up(lines, tuning->packs), inner < FEW_COLUMNS ? 4 : 8);
    if (stages_columns(problem, tuning))
        tuning->packs--; // which makes it odd
    unsigned width = panel_width(problem, tuning), bands = tuning->workers / width;
    uint64_t in_a_segment = divide_up(problem->layout.length, (uint64_t)bands * tuning->packs);
    uint64_t wanted = min_u64(in_a_segment, divide_up(TILES_A_TRIP, divide_up(inner, width)));
    tuning->window = power_of_two_between(1, divide_up(wanted, bands), is_wide ? 2 : 4);
    tuning->groups = 4;
    bool is_large = device->ptx_level && input_bytes(c) > 16 * MIB;
    tuning->ahead = is_large && problem->primitive != REDUCE ? device->compute_units : 0;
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
    } else if (is_columns) {
        tuning->packs = 128;
        tuning->width = 4096 / (unsigned)round_up(state_size(&c->problem), 4);
    }
}
