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

// As STAGES_OUTPUTS in kernels/segmented/own_totals.cl, a reduction of long rows leaves no room for wider
// outputs.
unsigned staged_pack_length(const problem_t *problem)
{
    enum { LONG_ROW = 64 };
    const layout_t *layout = &problem->layout;
    bool has_long_rows =
        layout->kind == LAYOUT_FLAT || (layout->kind == LAYOUT_AXIS && layout->length >= LONG_ROW);
    return PACK_BYTES /
           (problem->primitive == REDUCE && has_long_rows ? problem->in->bytes : element_bytes(problem));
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
    enum { RAKE = 16, BRACKET_BYTES = 32, SMALL_FIELDS = 96 };
    uint64_t state = state_size(problem), workers = tuning->workers, width = panel_width(problem, tuning);
    uint64_t bands = workers / width, part = state % 8 ? round_up(state, 4) + 4 : state + 8;
    uint64_t exchange =
        width * ((bands + 2 * divide_up(bands, RAKE) + 1) * part + (is_float_sum(problem) ? 3 : 1) * state) +
        SMALL_FIELDS;
    uint64_t cells = (uint64_t)(tuning->packs | 1) * PACK_BYTES * count_inputs(problem);
    if (!has_columns(problem)) // partition needs less, but for the smallest tiles
        return exchange + workers * max_u64(cells + MOST_WALKED / 8, BRACKET_BYTES);
    uint64_t cell = max_u64(problem->out->bytes, (uint64_t)problem->in->bytes * count_inputs(problem));
    return exchange + (stages_columns(problem, tuning) ? workers * tuning->packs * cell : 0);
}

// Whether each compute unit gets many tiles of the largest size, one after another.
static bool is_long(const case_t *c, const device_facts_t *device)
{
    return input_bytes(c) > 4 * TILE_BYTES * device->compute_units;
}

// Full tiles are shaped as a long flat scan's are. A short array has smaller ones, to reach every compute
// unit.
static void shape_tiles(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    unsigned pack = staged_pack_length(&c->problem), inputs = count_inputs(&c->problem);
    uint64_t for_each_unit = divide_up(c->problem.n / pack, device->compute_units);
    tuning->packs = power_of_two_between(2, for_each_unit / 512,
                                         min_u64(most_packs(device) / inputs, MOST_WALKED / pack));
    tuning->workers = tuning->packs * inputs == 16 || for_each_unit < 512 ? 128 : 256;
    // A reduction has no look-back, so it gains from small tiles, unless their states are costly to join.
    if (c->problem.primitive == REDUCE && is_long(c, device)) {
        tuning->workers = 128;
        tuning->packs = (unsigned)min_u64(tuning->packs, state_size(&c->problem) <= 4 ? 8 : 16);
    }
    tuning->window = 1;
    if (!device->ptx_level || !is_long(c, device))
        return;
    // In a flat recurrence every tile joins a full window, so fewer work-items take more elements each.
    if (inputs == 2 && c->problem.primitive != REDUCE && c->problem.layout.kind == LAYOUT_FLAT &&
        15 * pack <= MOST_WALKED) {
        tuning->workers = 64;
        tuning->packs = 15;
    }
    tuning->stream = c->problem.primitive == REDUCE;
    tuning->ahead = tuning->stream ? 0 : device->compute_units;
    if (!tuning->stream && device->dialect == DIALECT_CUDA && device->ptx_level <= 90)
        tuning->stagger = tuning->workers * tuning->packs * inputs / 100;
}

// The groups of a reduction of columns that a multiprocessor holds.
static unsigned count_resident(const case_t *c, const device_facts_t *device)
{
    return device->dialect == DIALECT_CUDA && !keeps_range(&c->problem) ? 4 : 2;
}

// Long scans want many lines in each work-item. With many panels, half as many work-items hold the same tile
// in fewer registers. With few, the carries come one after another, and a tile twice as tall halves their
// number.
static uint64_t column_tile_bytes(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    uint64_t inner = c->problem.layout.inner;
    if (!is_long(c, device) || most_packs(device) < 16)
        return TILE_BYTES;
    if (c->problem.primitive == REDUCE) // four groups' registers hold no more
        return inner >= FEW_COLUMNS && count_resident(c, device) == 4 ? TILE_BYTES / 2 : TILE_BYTES;
    if (inner >= 256)
        tuning->workers = 128;
    return inner >= FEW_COLUMNS && inner < 256 && device->dialect == DIALECT_CUDA ? 2 * TILE_BYTES
                                                                                  : TILE_BYTES;
}

// If the work-items can be both whole warps and whole lines, every access is aligned, and fewer of them hold
// the tile.
static void shape_staged(uint64_t inner, tuning_t *tuning)
{
    unsigned elements = tuning->workers * tuning->packs, aligned = tuning->workers / COALESCED * COALESCED;
    while (aligned % inner)
        aligned -= COALESCED;
    if (aligned > tuning->workers / 2)
        tuning->width = tuning->workers = aligned;
    tuning->packs = elements / tuning->workers / 2 * 2 - 1; // odd, as OWN_CELL needs
    tuning->ahead *= 2;
}

// A reduction has no look-back to pay for each column, so its tiles may be wider. That must not leave many
// work-items idle, nor the joining of the tiles to only a few groups.
static unsigned least_width(const case_t *c, const device_facts_t *device)
{
    uint64_t inner = c->problem.layout.inner;
    bool may_widen = c->problem.primitive == REDUCE && device->dialect == DIALECT_CUDA;
    unsigned width = may_widen ? 4 * COALESCED : COALESCED;
    while (width > COALESCED && (round_up(inner, width) - inner > inner / 16 || width > inner / 4))
        width /= 2;
    return inner < FEW_COLUMNS ? FEW_COLUMNS : width;
}

static void shape_columns(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    const uint64_t bytes_a_trip = 3 * MIB; // that memory delivers while a carry goes from group to group
    const problem_t *problem = &c->problem;
    uint64_t inner = problem->layout.inner, lines = problem->n / inner;
    uint64_t tile_bytes = column_tile_bytes(c, device, tuning);
    // A state that keeps its range costs so much to pass on that a taller tile is worth its registers.
    bool is_tall = keeps_range(problem) && is_long(c, device) && problem->layout.inner >= FEW_COLUMNS;
    bool is_wide = element_bytes(problem) > 4 || (state_size(problem) > 4 && !is_tall);
    uint64_t most =
        min_u64(tile_bytes / tuning->workers / (is_wide ? 8 : 4), 4 * (uint64_t)most_packs(device));
    tuning->packs = power_of_two_between(2, lines, most);
    // A matrix of few lines has few bands, and so more columns side by side.
    unsigned most_bands = tuning->workers / least_width(c, device);
    tuning->width = tuning->workers / power_of_two_between(1, divide_up(lines, tuning->packs), most_bands);
    tuning->groups = count_resident(c, device);
    if (device->ptx_level && is_long(c, device)) {
        tuning->stream = problem->primitive == REDUCE;
        tuning->ahead = tuning->stream ? 0 : (unsigned)(device->compute_units * TILE_BYTES / tile_bytes);
    }
    if (stages_columns(problem, tuning))
        shape_staged(inner, tuning);

    unsigned width = panel_width(problem, tuning), bands = tuning->workers / width;
    uint64_t in_a_segment = divide_up(problem->layout.length, (uint64_t)bands * tuning->packs);
    uint64_t wanted = min_u64(in_a_segment, divide_up(bytes_a_trip / TILE_BYTES, divide_up(inner, width)));
    uint64_t most_slots = max_u64(1, 8 / slot_words(problem, device) / divide_up(tile_bytes, TILE_BYTES));
    tuning->window = (unsigned)min_u64(groups_for(wanted, bands), most_slots);
}

static void fit_device(const case_t *c, const device_facts_t *device, tuning_t *tuning)
{
    tuning->workers = (unsigned)min_u64(tuning->workers, device->max_wg);
    while (stage_bytes(&c->problem, tuning) + device->local_margin > local_room(device) &&
           tuning->workers > 1) {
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
