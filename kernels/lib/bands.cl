// A segmented scan across a work-group, in plain OpenCL C 1.2.
//
// The group is BANDS bands of WIDTH work-items, and each of the WIDTH columns is scanned on its own. Each
// work-item brings one part. A few rake the parts, RAKE each, and everybody then joins those few.
// The host defines WIDTH. Work-items that are left over are in band number BANDS, and their parts are
// ignored.
#include "lib/prefix.cl"

#define BANDS (WG_SIZE / WIDTH)
#define BAND (LOCAL_ID / WIDTH)
#define COLUMN (LOCAL_ID % WIDTH)
#define BAND_RAKE 16
#define BAND_RAKES ((BANDS + BAND_RAKE - 1) / BAND_RAKE)
#define BAND_CELL(band) \
    (((band) + (band) / BAND_RAKE) * WIDTH + COLUMN) // a gap keeps rakes in their own banks

// What some consecutive elements pass on: whether a segment ends among them, and the total after the last
// such end. Parts join associatively (Blelloch, Prefix Sums and Their Applications, 1990).
typedef struct {
    state_t state;
    uint is_cut;
} part_t;

FUNCTION part_t make_part(state_t state, bool is_cut)
{
    part_t part = {state, is_cut};
    return part;
}

FUNCTION part_t join_parts(part_t earlier, part_t later)
{
    state_t both = combine(earlier.state, later.state);
    return make_part(later.is_cut ? later.state : both, earlier.is_cut | later.is_cut);
}

typedef struct {
    part_t bands[(BANDS + BAND_RAKES + 1) * WIDTH], rakes[BAND_RAKES * WIDTH];
    carry_t carries[WIDTH];
} bands_t;

typedef struct {
    part_t before, all; // of the bands before this one, and of every band
#if FLOAT_SUM
    state_t after; // what the next band has before it; NO_LIMIT past a cut
#endif
} scanned_t;

#if APPENDS
#include "lib/bands_by_tree.cl"
#else

// The whole group calls this.
FUNCTION scanned_t scan_bands(LOCAL bands_t *exchange, part_t mine)
{
    exchange->bands[BAND_CELL(BAND)] = mine;
    GROUP_BARRIER();
    if (BAND < BAND_RAKES) {
        LOCAL part_t *cells = exchange->bands + BAND_CELL(BAND * BAND_RAKE);
        part_t running = make_part(identity(), false);
        UNROLL
        for (uint i = 0; i < BAND_RAKE && i < BANDS; i++) {
            if (BANDS % BAND_RAKE == 0 || BAND * BAND_RAKE + i < BANDS) {
                part_t next = cells[i * WIDTH];
                cells[i * WIDTH] = running;
                running = join_parts(running, next);
            }
        }
        exchange->rakes[LOCAL_ID] = running;
    }
    GROUP_BARRIER();
    scanned_t scanned;
    scanned.before = scanned.all = make_part(identity(), false);
    UNROLL
    for (uint rake = 0; rake < BAND_RAKES; rake++) {
        if (rake == BAND / BAND_RAKE)
            scanned.before = scanned.all;
        scanned.all = join_parts(scanned.all, exchange->rakes[rake * WIDTH + COLUMN]);
    }
    part_t in_rake = exchange->bands[BAND_CELL(BAND)];
#if FLOAT_SUM
    scanned.after = mine.is_cut ? NO_LIMIT : join_parts(scanned.before, join_parts(in_rake, mine)).state;
#endif
    scanned.before = join_parts(scanned.before, in_rake);
    return scanned;
}

// What scan_bands would have given as `all`, with no cuts, if this band had brought `state` and the later
// ones nothing.
FUNCTION state_t total_up_to_band(LOCAL const bands_t *exchange, uint band, state_t state)
{
    state_t rakes = identity();
    UNROLL
    for (uint rake = 0; rake + 1 < BAND_RAKES; rake++)
        rakes =
            rake < band / BAND_RAKE ? combine(rakes, exchange->rakes[rake * WIDTH + COLUMN].state) : rakes;
    return combine(rakes, combine(exchange->bands[BAND_CELL(band)].state, state));
}

typedef struct {
    part_t rakes_before, rake;
} band_fold_t;

// A work-item that gives this each band's part in turn gets the very bits of scan_bands' `all`.
FUNCTION state_t fold_band(band_fold_t *fold, uint band, part_t part)
{
    if (band % BAND_RAKE == 0) {
        part_t none = make_part(identity(), false);
        fold->rakes_before = band == 0 ? none : join_parts(fold->rakes_before, fold->rake);
        fold->rake = none;
    }
    fold->rake = join_parts(fold->rake, part);
    return join_parts(fold->rakes_before, fold->rake).state;
}

#endif
