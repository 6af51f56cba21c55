#include "placement.h"
#include "segments.h"

enum { LEAST_PACKS = 2 };      // of a tile, for each work-item
enum { MOST_STEPS = 64 };      // which keeps a chain of roundings short
enum { MOST_LINES = 1 << 15 }; // of a tile of uneven segments, whose ends are listed in 16 bits
// Of a reduction's groups, if its segments are long.
enum { COLUMN_WAVES = 6, ROW_WAVES = 24 };

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return max_u64(least, min_u64(value, most));
}

// The groups that keep the device busy.
static uint64_t count_wave(const job_t *job)
{
    return (uint64_t)job->tuning.groups * job->device->compute_units;
}

static uint64_t least_goal(const matrix_t *m)
{
    return (uint64_t)LEAST_PACKS * m->workers * m->pack;
}

static matrix_t describe(const job_t *job, const case_t *c, geometry_t *geometry)
{
    const problem_t *problem = &c->problem;
    const layout_t *layout = &problem->layout;
    rooms_t rooms = find_rooms(&job->served.sample, tile_size(job->plan));
    unsigned in = problem->in->bytes, out = problem->primitive == REDUCE ? 0 : problem->out->bytes;
    // Arrays that are not skewed lie alike in packs of the wider elements, which says little of narrower
    // ones.
    bool are_gates_alike = !problem->op->takes_gates || (!c->is_skewed && in >= out);
    matrix_t m = {.job = job,
                  .n = problem->n,
                  .length = segment_length(problem),
                  .inner = count_columns(layout),
                  .in = {in, rooms.in, layout->pitch - layout->row,
                         are_gates_alike && c->offset * in % PACK_BYTES == 0},
                  .out = {out, rooms.out, 0, !c->is_skewed && in <= out && c->offset * out % PACK_BYTES == 0},
                  .has_columns = has_columns(problem),
                  .is_uneven = is_ragged(layout),
                  .in_place = c->in_place,
                  .workers = (unsigned)wg_size(job->plan),
                  .pack = pack_length(problem),
                  .capacity = tile_size(job->plan),
                  .geometry = geometry};
    m.slabs = problem->n / (m.length * m.inner);
    m.row = layout->pitch && m.has_columns ? layout->row : m.inner;
    m.goal = min_u64(m.capacity, max_u64(problem->n / count_wave(job), least_goal(&m)));
    m.is_tiny = problem->n <= count_wave(job) * least_goal(&m);
    return m;
}

// A pack at either end of a row may be partly another's, and costs as much as several whole ones. So a
// work-item needs many, unless it totals bytes.
static bool suits_packs(const matrix_t *m)
{
    enum { MANY_PACKS = 10, MANY_ELEMENTS = 8 };
    bool has_whole_packs = m->in.is_aligned && m->length % m->pack == 0 && m->in.gap % m->pack == 0;
    bool folds_bytes = !m->out.bytes && m->in.bytes == 1;
    bool has_many = m->length >= (folds_bytes ? 2 : MANY_PACKS) * m->pack + MANY_ELEMENTS &&
                    (folds_bytes || m->goal > 2 * least_goal(m));
    return !m->has_columns && !is_staged_askew(&m->job->served.sample) && (has_whole_packs || has_many);
}

// Narrow panels make tall tiles, which have less to pass on. But DRAM wants whole cache lines, and panels
// that do not start at sectors read and write more than their own.
static uint64_t least_width(const matrix_t *m, bool looks_back)
{
    bool is_aligned = keeps_boundary(m->out.bytes ? m->out : m->in, m->row, SECTOR);
    uint64_t piece = m->goal < m->capacity / 2 ? CACHE_LINE / 2 : CACHE_LINE;
    if (looks_back && m->is_tiny && (is_aligned || !m->out.bytes)) // else a halo would be half of it
        piece = SECTOR;
    piece *= is_aligned ? 1 : 2;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has a size
    uint64_t width = max_u64(piece / max_u64(m->in.bytes, m->out.bytes), SECTOR / m->in.bytes);
    return m->row <= min_u64(2 * width - is_aligned, m->workers) ? m->row : min_u64(width, m->row);
}

// A lane should have enough lines to repay its part in the tree.
static uint64_t least_span(const matrix_t *m)
{
    return max_u64(8, m->geometry->by_packs ? m->pack : 1);
}

// Panels are equal, and meet at boundaries of sectors. Where the lines do not start at those, the panels of a
// scan overlap, as kernels/matrix/box_store.cl explains.
static void cut_panels(matrix_t *m, uint64_t width)
{
    width = clamp(width, 1, min_u64(m->row, m->job->tuning.width));
    uint64_t grain = SECTOR / (m->out.bytes ? m->out.bytes : m->in.bytes);
    bool overlap = m->out.bytes && !m->in_place && !keeps_boundary(m->out, m->row, SECTOR);
    uint64_t halo = overlap && width < m->row && width >= 2 * grain ? grain : 0;
    while (m->row % (2 * grain) == 0 && grain * m->in.bytes < CACHE_LINE && 2 * grain <= width - halo)
        grain *= 2;
    grain = width < grain || width == m->row ? 1 : grain;
    uint64_t widest = (width - halo) / grain * grain;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a grain fits beside the halo
    m->panels = 1 + (m->row - halo - 1) / widest;
    m->geometry->width.value = (unsigned)(round_up(divide_up(m->row - halo, m->panels), grain) + halo);
    m->geometry->halo = (unsigned)halo;
}

// Gives a tile up to so many whole slabs, and shares the work-items among their columns.
static void stack_slabs(const matrix_t *m, uint64_t slabs)
{
    enum { LONGEST_ALONE = 256, MANY_LANES = 8 };
    geometry_t *g = m->geometry;
    uint64_t width = g->width.value;
    slabs -= slabs / WARP >= 2 ? slabs % WARP : 0;
    // A few slabs less may leave room for another lane, and so few work-items idle.
    uint64_t fewer = m->workers / (m->workers / (slabs * width) + 1) / width;
    if (slabs * width < m->workers && m->workers % (slabs * width) > m->workers / 8 && fewer * 8 >= slabs * 7)
        slabs = fewer;
    // Lanes read their lines twice, so on a busy device a second one gains nothing.
    bool is_alone = 2 * slabs * width > m->workers && fills_device(m) && m->length <= LONGEST_ALONE;
    g->stacks.size = (unsigned)slabs;
    uint64_t lanes = is_alone ? 1 : clamp(m->workers / (slabs * width), 1, m->length / least_span(m));
    // Many lanes should line up with the warps, and so use shuffles.
    bool lines_up = lanes > MANY_LANES && slabs > 1 && m->job->device->warp_width % (2 * width) == 0;
    g->lanes.value = (unsigned)(lines_up ? UINT64_C(1) << floor_log2(lanes) : lanes);
}

// With no look-back, smaller tiles cost little, and the last one is done sooner. A reduction keeps the memory
// busy with half of a tile. So does a scan whose work-items take many segments in turn, unless it is long.
// A reduction by a user's operator keeps whole tiles, since its tree may be costly.
static uint64_t goal_of_whole(const matrix_t *m)
{
    enum { FEW_WAVES = 2, MANY_SCANS = 8 };
    uint64_t wave = count_wave(m->job),
             goal = clamp(2 * m->n / (3 * wave), min_u64(least_goal(m), m->goal), m->capacity);
    bool is_slow = m->goal / m->length > (uint64_t)MANY_SCANS * m->workers;
    bool is_brief = m->n <= FEW_WAVES * wave * m->capacity;
    bool is_quick = !m->out.bytes && !m->job->served.sample.problem.op->path;
    return is_quick || (is_slow && is_brief) ? min_u64(goal, m->capacity / 2) : goal;
}

// Tiles of whole segments, if those fit at a width of about `least` or more. They need no look-back, which
// repays a tile of several times the goal.
static bool cut_whole(matrix_t *m, uint64_t least)
{
    enum { MOST_GOALS = 4, FEW_EACH = 64 };
    geometry_t *g = m->geometry;
    uint64_t most = min_u64(m->capacity, max_u64(MOST_GOALS * m->goal, (uint64_t)FEW_EACH * m->workers));
    least = min_u64(least, m->job->tuning.width);
    if (m->is_uneven || m->length * least > most)
        return false;
    g->down.size = (unsigned)m->length;
    g->parts = g->steps = 1;
    uint64_t goal = goal_of_whole(m);
    for (uint64_t width = max_u64(least, goal / m->length); width >= least - least / 2;
         width = min_u64(width, m->row) * 3 / 4) {
        cut_panels(m, width);
        // A reduction has room for a slab that the goal only just misses.
        uint64_t slab = m->length * g->width.value, spare = m->out.bytes ? 0 : slab / 4;
        for (uint64_t slabs = clamp((goal + spare) / slab, 1, m->slabs); slabs > 0;) {
            stack_slabs(m, slabs);
            slabs = place_slabs(m);
            if (slabs >= g->stacks.size) {
                g->span = choose_span(m, divide_up(m->length, g->lanes.value), UINT32_MAX);
                return true;
            }
        }
    }
    return false;
}

// In a small array, narrow panels cost less than a look-back, while their lines fill a pack. But a scan
// stores them slowly, which only a costly state repays, and only in whole packs.
static uint64_t narrowest_whole(const matrix_t *m, uint64_t width)
{
    bool repays = !m->out.bytes ||
                  (keeps_range(&m->job->served.sample.problem) && keeps_boundary(m->out, m->row, PACK_BYTES));
    return repays && m->goal <= m->capacity / 4 ? max_u64(width / 4, min_u64(width, m->pack)) : width;
}

static uint64_t count_chains(const matrix_t *m)
{
    return divide_up(m->slabs, m->geometry->stacks.size) * (m->inner / m->row) * m->panels;
}

static bool lacks_slots(const matrix_t *m, uint64_t parts)
{
    uint64_t each = slots_of_group(m->job, m->geometry->width.value);
    return parts > 1 && count_chains(m) * parts * each > most_slots(m->job, m->n);
}

static unsigned count_radix_bits(const matrix_t *m, uint64_t lanes)
{
    return floor_log2((shares_levels(m->job) ? lanes : 1) * m->job->window + 1);
}

// Each level of the look-back is a trip to memory, which a small array cannot hide. So its tiles grow taller
// where that saves a level, and either leaves enough of them or adds few lines for each lane.
static uint64_t choose_height(const matrix_t *m, uint64_t most)
{
    enum { FEW_LINES = 16 };
    uint64_t width = m->geometry->width.value, lanes = m->workers / width;
    uint64_t height = clamp(m->goal / width, 1, most), radix = UINT64_C(1) << count_radix_bits(m, lanes);
    for (uint64_t parts = radix; parts <= radix * radix * radix; parts *= radix) {
        uint64_t taller = divide_up(m->length, parts);
        bool leaves_enough = count_chains(m) * parts >= m->job->device->compute_units / 2;
        if (taller <= min_u64(most, m->capacity / width) &&
            (leaves_enough || taller <= height + FEW_LINES * lanes))
            return max_u64(height, taller);
    }
    return height;
}

static bool is_large_reduction(const matrix_t *m)
{
    return !m->out.bytes && !m->is_uneven && fills_device(m);
}

// A reduction's group goes down several tiles, and so looks back less often. A wide panel posts many totals,
// so it has only as many parts as keep the memory busy. For narrow elements, one each would be too few. Each
// part of uneven segments starts with a search, so those have one wave if that can be nearly full, or a few
// if the array is long.
static uint64_t count_reduced_parts(const matrix_t *m, uint64_t tiles)
{
    enum { FEW_TOTALS = 16, MANY_PARTS = 8, LONG_WAY = 5, FEW_WAVES = 8 };
    uint64_t chains = count_chains(m), wave = count_wave(m->job), most = m->job->most_groups;
    uint64_t enough = max_u64(2 * most / 3, wave) / chains, in_wave = most / chains;
    if (m->is_uneven && in_wave >= MANY_PARTS)
        return min_u64(tiles, tiles > LONG_WAY * in_wave ? FEW_WAVES * most / chains : in_wave);
    if (is_large_reduction(m) && m->geometry->width.value > FEW_TOTALS && (enough > 1 || m->in.bytes >= 4))
        return clamp(enough, 1, tiles);
    return min_u64(tiles, divide_up((m->has_columns ? COLUMN_WAVES : ROW_WAVES) * wave, chains));
}

// A scan's group can go down only if it takes all the tiles, and the device then waits for the last few
// groups. Several waves hide that, if the groups are long. Fewer will do where a look-back would
// be costly or lack slots.
static uint64_t count_scanned_parts(const matrix_t *m, uint64_t tiles)
{
    enum { HIDING_WAVES = 3 };
    const job_t *job = m->job;
    const problem_t *problem = &job->served.sample.problem;
    uint64_t chains = count_chains(m), enough = min_u64(HIDING_WAVES, (tiles + 1) / 2) * job->most_groups;
    if (keeps_range(problem) && m->out.bytes >= 4 && m->has_columns)
        enough = count_wave(job);
    else if (lacks_slots(m, tiles))
        enough = job->most_groups - job->most_groups / 8;
    return problem->layout.kind == LAYOUT_AXIS && tiles <= MOST_STEPS && chains >= enough ? 1 : tiles;
}

// Tiles that each have a part of their segments.
static void cut_parts(matrix_t *m, uint64_t width)
{
    geometry_t *g = m->geometry;
    g->stacks.size = g->down.size = g->lanes.value = 1;
    cut_panels(m, min_u64(width, m->workers));
    width = g->width.value;
    uint64_t most = min_u64(place_lines(m), (m->capacity + m->capacity / SLACK) / width);
    if (has_line_tails(&m->job->served.sample.problem))
        most = clamp(m->capacity / 2, 1, most);
    most = m->is_uneven ? min_u64(most, MOST_LINES) : most;
    uint64_t height = choose_height(m, most), pack = g->by_packs ? m->pack : 1;
    uint64_t lanes = g->lanes.value = (unsigned)clamp(m->workers / width, 1, height / least_span(m));
    height = divide_up(m->length, divide_up(m->length, height));
    g->span = choose_span(m, min_u64(divide_up(height, lanes), most / lanes / pack * pack), most / lanes);
    g->down.size = (unsigned)lanes * g->span;
    place_lines(m);

    uint64_t down = divide_up(m->length, g->down.size);
    uint64_t parts = m->out.bytes ? count_scanned_parts(m, down) : count_reduced_parts(m, down);
    g->steps = (unsigned)min_u64(divide_up(down, parts), MOST_STEPS);
    g->parts = (unsigned)min_u64(divide_up(down, g->steps), UINT32_MAX);
}

// Ragged segments of single elements. A tile leaves room to list more of them than it has on average, since
// it is also given some of its neighbours'. How many runs the keys have is not known.
static void cut_ragged(matrix_t *m, const problem_t *problem)
{
    enum { USUAL_RUN = 8 };
    geometry_t *g = m->geometry;
    uint64_t segments = has_keys(problem) ? m->n / USUAL_RUN : count_slabs(&problem->layout);
    uint64_t each = listed_bytes(problem), room = m->capacity * m->in.bytes;
    uint64_t bytes = m->n * m->in.bytes + (segments + 2 * segments / 5) * each;
    double lines_in_byte = (double)m->n / (double)bytes;
    // Where groups sample the offsets themselves, the neighbours' are up to two partitions.
    uint64_t spare = min_u64(min_u64(2 * segments / m->workers + 2, m->workers) * each, room / 8);
    uint64_t least = (uint64_t)(lines_in_byte * 2 * LEAST_PACKS * m->workers * PACK_BYTES);
    uint64_t most = min_u64((uint64_t)(lines_in_byte * (double)(room - spare)), MOST_LINES);
    uint64_t height = round_up(max_u64(m->n / count_wave(m->job), least), CACHE_LINE);
    height = clamp(clamp(height, CACHE_LINE, most - most % CACHE_LINE), m->goal / 16, m->capacity);
    m->panels = g->stacks.size = g->steps = g->width.value = g->lanes.value = 1;
    g->down.size = g->span = (unsigned)height;
    g->parts = (unsigned)min_u64(divide_up(m->length, height), UINT32_MAX);
    place_lines(m);
}

// As in kernels/grid/tile_status.cl, where the slots of a wide state are interleaved. In a scan every group
// polls, so each posts to cache lines of its own. Ragged vectors would need such a line for each column.
uint64_t slots_of_group(const job_t *job, uint64_t width)
{
    const problem_t *problem = &job->served.sample.problem;
    if (slot_words(problem, job->device) > 2)
        return round_up(width, BLOCK_SLOTS);
    bool is_dense = problem->primitive == REDUCE || is_ragged(&problem->layout);
    return is_dense ? width : round_up(width, CACHE_LINE / slot_bytes(problem, job->device));
}

// cut_tiles_to_fit narrows its tiles until they have no more. Tiles of one column have far fewer.
uint64_t most_slots(const job_t *job, uint64_t n)
{
    // For each tile that the array would fill.
    enum { COLUMNS_EACH = 160, BYTE_COLUMNS_EACH = 256, RAGGED_EACH = 32, ROWS_EACH = 4 };
    const problem_t *problem = &job->served.sample.problem;
    uint64_t wave = count_wave(job), tiles = divide_up(n, tile_size(job->plan));
    if (!has_columns(problem))
        return slots_of_group(job, 1) *
               min_u64(n, (is_ragged(&problem->layout) ? RAGGED_EACH : ROWS_EACH) * (tiles + wave));
    tiles = problem->primitive == REDUCE ? divide_up(tiles, MOST_STEPS / 4) + 2 * wave * COLUMN_WAVES
                                         : tiles + 2 * wave;
    // A tile of bytes holds the most columns, and its panel's halo adds a third to them.
    uint64_t each = job->pack == PACK_BYTES ? BYTE_COLUMNS_EACH : COLUMNS_EACH;
    uint64_t one_part = is_ragged(&problem->layout) ? 2 * slots_of_group(job, 1) * problem->layout.inner : 0;
    return min_u64(2 * slots_of_group(job, 1) * n, max_u64(each * tiles, one_part));
}

static void cut_tiles_to_fit(matrix_t *m, const problem_t *problem)
{
    enum { MANY_CHAINS = 8 }; // for each compute unit
    const geometry_t *g = m->geometry;
    uint64_t width = least_width(m, false), units = m->job->device->compute_units;
    if (is_ragged_line(problem)) {
        cut_ragged(m, problem);
        return;
    }
    for (uint64_t least = width; least >= narrowest_whole(m, width); least /= 2)
        if (cut_whole(m, least))
            return;
    width = least_width(m, true);
    // Panels drift apart on their way down, and each then fetches the ends of its lines for itself.
    if (is_large_reduction(m))
        width = max_u64(width, min_u64(m->row, 2 * CACHE_LINE / m->in.bytes));
    // A few chains of costly states would wait at each level of their trees. Taller tiles save one or two.
    if (m->out.bytes == m->in.bytes && keeps_range(problem) && width * m->out.bytes == CACHE_LINE &&
        m->row % width == 0 && m->slabs * m->inner / width < units / 2)
        width /= 2;
    cut_parts(m, width);
    // With so many chains a look-back is one read, which even a low tile repays.
    if (m->out.bytes && g->parts > 1 && fills_device(m) && count_chains(m) >= MANY_CHAINS * units)
        cut_parts(m, 2 * width);
    while (g->width.value > 1 && lacks_slots(m, g->parts))
        cut_parts(m, g->width.value / 2);
}

static divisor_t make_divisor(uint64_t value)
{
    unsigned shift = 31 + (unsigned)min_u64(ceil_log2(value), 31);
    return (divisor_t){(unsigned)value, (unsigned)divide_up(UINT64_C(1) << shift, value), shift};
}

static split_t make_split(uint64_t length, unsigned size)
{
    uint64_t count = divide_up(length, size);
    return (split_t){(unsigned)count, size, (unsigned)(length - (count - 1) * size)};
}

uint64_t find_geometry(const job_t *job, const case_t *c, geometry_t *geometry)
{
    geometry_t *g = geometry;
    matrix_t m = describe(job, c, g);
    *g = (geometry_t){.by_packs = suits_packs(&m),
                      .in_place = c->in_place && !job->posts_totals_first,
                      .input_bytes = operand_of(&c->problem, ROLE_INPUT).room};
    cut_tiles_to_fit(&m, &c->problem);
    uint64_t chains = count_chains(&m);
    g->radix_bits = count_radix_bits(&m, is_ragged_line(&c->problem) ? m.workers : g->lanes.value);
    pace_groups(&m, chains);
    g->shuffled_lanes = count_shuffled_lanes(&m);
    g->has_few_lines = has_few_lines(&m);
    g->stacks = make_split(m.slabs, g->stacks.size);
    g->down = make_split(m.length, g->down.size);
    g->panels = make_split(m.row - g->halo, g->width.value - g->halo);
    g->width = make_divisor(g->width.value);
    g->lanes = make_divisor(g->lanes.value);
    g->chains = make_divisor(chains);
    g->rows = make_divisor(m.inner / m.row);
    g->across = make_divisor(m.panels);
    choose_ways(&m, &g->in);
    choose_ways(&m, &g->out);
    g->in.abreast = make_divisor(g->in.abreast.value);
    g->out.abreast = make_divisor(g->out.abreast.value);
    return chains * g->parts;
}
