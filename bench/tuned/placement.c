#include "placement.h"

// Pieces are padded, and the pieces of an input that is much narrower than its output are short.
rooms_t find_rooms(const case_t *c, uint64_t elements)
{
    enum { SPARE = 4 * PACK_BYTES };
    const problem_t *problem = &c->problem;
    uint64_t in = elements * problem->in->bytes, out = elements * problem->out->bytes;
    bool is_apart = problem->primitive != REDUCE && (in != out || is_staged_askew(c));
    // Ragged segments share the room with their list and their outputs, each a few packs from the next. Rows
    // need little padding, and a wide state's cells would otherwise keep out a tile of a power of two.
    if (is_ragged_line(problem))
        in += (uint64_t)halo_length(problem) * problem->in->bytes + SPARE + PACK_BYTES;
    else if (keeps_range(problem) && !has_columns(problem) && !is_apart)
        in += in / 64;
    else
        in += is_apart && 4 * in <= out ? in / 2 : in / SLACK;
    return (rooms_t){(unsigned)round_up(in + SPARE, PACK_BYTES),
                     is_apart ? (unsigned)round_up(out + out / SLACK + SPARE, PACK_BYTES) : 0};
}

static bool has_aligned_pieces(const matrix_t *m, array_t array, placement_t placement)
{
    const geometry_t *g = m->geometry;
    if (placement.cut == ONE_PIECE || !array.is_aligned || placement.piece_step % PACK_BYTES)
        return false;
    if (placement.cut == PIECE_PER_SLAB)
        return g->down.size == m->length;
    return (m->panels == 1 || keeps_boundary(array, g->width.value - g->halo, PACK_BYTES)) &&
           (m->row == m->inner || keeps_boundary(array, m->row + array.gap, PACK_BYTES));
}

// The bytes to add to each slab, so that the lanes of neighbouring slabs lie in different banks.
// Padding slows the loads. A reduction by packs reads its tile only once, so it would rather have four lanes
// in a bank.
static uint64_t slab_padding(const matrix_t *m, uint64_t line_bytes, uint64_t slab_bytes)
{
    const geometry_t *g = m->geometry;
    uint64_t too_many = g->by_packs && !m->out.bytes ? 8 : 4;
    uint64_t lanes_bytes = g->lanes.value * (g->by_packs ? PACK_BYTES : max_u64(line_bytes, 4));
    uint64_t padding = UINT64_C(1) << ceil_log2(max_u64(lanes_bytes, PACK_BYTES));
    return g->stacks.size > 1 && padding < CACHE_LINE && slab_bytes % (too_many * padding) == 0 ? padding : 0;
}

// A piece keeps its place within a pack, and its packs must not reach the next piece's.
static placement_t place(const matrix_t *m, array_t array)
{
    const geometry_t *g = m->geometry;
    placement_t p = {.row_step = (m->row + array.gap) * array.bytes};
    // A short gap is fetched anyway, so it is loaded with the rows on either side.
    uint64_t gap = array.gap * array.bytes;
    bool skips_gaps = gap >= SECTOR || (gap > 0 && m->row < m->inner);
    bool by_lines = m->has_columns && (g->width.value < m->inner || skips_gaps);
    uint64_t line = m->has_columns && !by_lines ? p.row_step : (uint64_t)g->width.value * array.bytes;
    uint64_t slab = g->down.size * line + (m->has_columns || skips_gaps ? 0 : gap);
    p.line_step = m->has_columns ? m->inner / m->row * p.row_step : array.bytes;
    uint64_t slab_step = m->length * p.line_step + (m->has_columns ? 0 : gap);
    p.stack_step = g->stacks.size * slab_step;

    p.cut = by_lines ? PIECE_PER_LINE : skips_gaps ? PIECE_PER_SLAB : ONE_PIECE;
    p.piece_step = by_lines ? p.line_step : slab_step;
    bool is_aligned = has_aligned_pieces(m, array, p);
    uint64_t size = by_lines ? line : slab, local_step = size;
    if (p.cut != ONE_PIECE) {
        local_step = round_up(size + (is_aligned ? 0 : PACK_BYTES - array.bytes), PACK_BYTES);
        local_step += (p.piece_step - local_step) % PACK_BYTES;
    }
    uint64_t padding = by_lines ? 0 : slab_padding(m, line, local_step);
    if (padding) {
        is_aligned = array.is_aligned && p.piece_step % PACK_BYTES == 0;
        p.cut = PIECE_PER_SLAB;
    }
    p.piece_bytes = (unsigned)(local_step + padding);
    p.line_bytes = by_lines ? p.piece_bytes : (unsigned)line;
    p.slab_bytes = by_lines ? g->down.size * p.piece_bytes : p.piece_bytes;
    p.boundary = PACK_BYTES;
    size *= p.cut == ONE_PIECE ? g->stacks.size : 1;
    p.abreast.value = (unsigned)divide_up(size + (is_aligned ? 0 : PACK_BYTES - array.bytes), PACK_BYTES);
    return p;
}

// A warp's stores should be whole sectors, so an output's packs are counted in pairs.
static placement_t place_outputs(const matrix_t *m)
{
    const geometry_t *g = m->geometry;
    placement_t out = place(m, m->out.room ? m->out : m->in);
    bool is_aligned = out.cut == PIECE_PER_LINE ? keeps_boundary(m->out, m->row, SECTOR) &&
                                                      keeps_boundary(m->out, g->width.value - g->halo, SECTOR)
                                                : out.cut == PIECE_PER_SLAB && m->out.is_aligned;
    if (!is_aligned) {
        out.boundary = SECTOR;
        out.abreast.value = (unsigned)round_up(out.abreast.value + 1, 2);
    }
    return out;
}

// A reduction's go straight to memory.
static placement_t place_totals(const matrix_t *m)
{
    uint64_t bytes = m->job->served.sample.problem.out->bytes;
    return (placement_t){m->geometry->stacks.size * m->inner * bytes, m->row * bytes, m->inner * bytes,
                         .abreast.value = 1};
}

static void place_both(const matrix_t *m)
{
    m->geometry->in = place(m, m->in);
    m->geometry->out = m->out.bytes ? place_outputs(m) : place_totals(m);
}

// In packs' worth of instructions. A work-item takes four packs at once.
static uint64_t cost_of_ways(const matrix_t *m, uint64_t ways, uint64_t packs_each)
{
    enum { TO_BEGIN = 6 };
    return divide_up(ways, m->workers) * (TO_BEGIN + round_up(packs_each, 4));
}

void choose_ways(const matrix_t *m, placement_t *p)
{
    if (p->cut == ONE_PIECE) // which the whole group goes along
        return;
    const geometry_t *g = m->geometry;
    uint64_t packs = p->abreast.value, period = 1;
    uint64_t pieces = (uint64_t)g->stacks.size * (p->cut == PIECE_PER_LINE ? g->down.size : 1);
    while (period * p->piece_step % p->boundary != 0)
        period *= 2;
    uint64_t down = min_u64(pieces, period * max_u64(1, m->workers / packs / period));
    uint64_t abreast = max_u64(CACHE_LINE / PACK_BYTES, m->workers >> ceil_log2(pieces));
    bool goes_down = cost_of_ways(m, down * packs, divide_up(pieces, down)) <=
                     cost_of_ways(m, pieces * abreast, divide_up(packs, abreast));
    p->abreast.value = (unsigned)(goes_down ? packs : abreast);
    p->ways = (unsigned)(goes_down ? down : pieces) * p->abreast.value;
    p->down = goes_down ? (unsigned)down : 0;
}

// The first piece may start up to a pack in.
static uint64_t steps_that_fit(const matrix_t *m, unsigned in_step, unsigned out_step)
{
    uint64_t in = (m->in.room - PACK_BYTES) / in_step;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): only a scan has room for outputs, and they have a size
    return m->out.room ? min_u64(in, (m->out.room - PACK_BYTES) / out_step) : in;
}

uint64_t place_slabs(const matrix_t *m)
{
    place_both(m);
    return steps_that_fit(m, m->geometry->in.slab_bytes, m->geometry->out.slab_bytes);
}

uint64_t place_lines(const matrix_t *m)
{
    place_both(m);
    return steps_that_fit(m, m->geometry->in.line_bytes, m->geometry->out.line_bytes);
}

// The lanes of a warp that meet the first in some bank, if they lie `step` bytes apart.
static unsigned count_conflicts(const geometry_t *g, uint64_t step, unsigned element_bytes)
{
    uint64_t size = (uint64_t)g->width.value * element_bytes;
    uint64_t at_once = min_u64(CACHE_LINE, (uint64_t)WARP * element_bytes);
    uint64_t lanes = min_u64(g->lanes.value, divide_up(at_once, size));
    unsigned conflicts = 0;
    size = round_up(size, 4);
    for (uint64_t lane = 1; lane < lanes; lane++) {
        uint64_t apart = lane * step % CACHE_LINE;
        conflicts += lane * step >= size && (apart < size || CACHE_LINE - apart < size);
    }
    return conflicts;
}

unsigned choose_span(const matrix_t *m, uint64_t least, uint64_t most)
{
    const geometry_t *g = m->geometry;
    if (g->by_packs) { // an odd number of them
        uint64_t packs = divide_up(least, m->pack);
        if (g->lanes.value > 1 && packs % 2 == 0)
            packs = (packs + 1) * m->pack <= most ? packs + 1 : packs - 1;
        return (unsigned)packs * m->pack;
    }
    uint64_t best = least, fewest = UINT64_MAX;
    for (uint64_t span = least; span <= min_u64(most, least + 1 + least / 8) && fewest > 0; span++) {
        unsigned conflicts = 2 * count_conflicts(g, span * g->in.line_bytes, m->in.bytes);
        if (m->out.bytes)
            conflicts += count_conflicts(g, span * g->out.line_bytes, m->out.bytes);
        best = conflicts < fewest ? span : best;
        fewest = min_u64(fewest, conflicts);
    }
    return (unsigned)best;
}

// Each slab's lanes must start at a multiple of it.
unsigned count_shuffled_lanes(const matrix_t *m)
{
    const geometry_t *g = m->geometry;
    uint64_t warp = m->job->device->warp_width, lanes = g->lanes.value;
    uint64_t all = UINT64_C(1) << ceil_log2(lanes), together = warp / g->width.value;
    if (warp % g->width.value || (g->stacks.size > 1 && lanes != all && lanes % together))
        return 1;
    return (unsigned)min_u64(together, all);
}

// Few lines are taken element by element, which suits an operator less if it can fold whole runs. A reduction
// may take a few packs instead.
bool has_few_lines(const matrix_t *m)
{
    enum { FEW = 4, FEW_PACKS = 2 };
    const geometry_t *g = m->geometry;
    const op_t *op = m->job->served.sample.problem.op;
    bool is_row_of_bytes = m->pack == PACK_BYTES && !m->has_columns;
    bool is_cheap = !op->finds_index && op != ops[OP_LOGADDEXP] && (!m->out.bytes || is_row_of_bytes);
    unsigned packs = m->out.bytes ? 0 : op->finds_index && is_row_of_bytes ? 1 : FEW_PACKS;
    unsigned most = g->by_packs ? packs * m->pack : is_cheap ? 2 * FEW : FEW;
    return g->lanes.value == 1 && g->down.size <= most && g->stacks.size * g->width.value > m->workers;
}
