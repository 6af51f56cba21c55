// Minima and maxima, which mirror each other. All are exact. `min` and `max` pass over NaN as fmin and
// fmax do, and in `minimum` and `maximum` it wins.
#include "op_parts.h"

#include <math.h>

// A comparison with NaN is false.
#define MIN(total, x) ((x) < (total) ? (x) : (total))
#define MAX(total, x) ((x) > (total) ? (x) : (total))
#define MINIMUM(total, x) (isnan(x) ? (x) : MIN(total, x))
#define MAXIMUM(total, x) (isnan(x) ? (x) : MAX(total, x))

#define DEFINE_BOTH(name, T) DEFINE_LOOPS(min_##name, T, MIN) DEFINE_LOOPS(max_##name, T, MAX)
DEFINE_BOTH(i8, int8_t)
DEFINE_BOTH(i16, int16_t)
DEFINE_BOTH(u8, uint8_t)
DEFINE_BOTH(u16, uint16_t)
DEFINE_BOTH(i32, int32_t)
DEFINE_BOTH(u32, uint32_t)
DEFINE_BOTH(i64, int64_t)
DEFINE_BOTH(u64, uint64_t)
DEFINE_BOTH(f32, float)
DEFINE_BOTH(f64, double)
DEFINE_LOOPS(minimum_f32, float, MINIMUM)
DEFINE_LOOPS(minimum_f64, double, MINIMUM)
DEFINE_LOOPS(maximum_f32, float, MAXIMUM)
DEFINE_LOOPS(maximum_f64, double, MAXIMUM)

// Inputs are made of ranks, from 0, which every value beats, to `top_rank`, which beats every value.
// Float ranks cover the normal numbers only, since a device may flush the subnormal ones.
static bits_t least_normal(const type_t *type)
{
    return UINT64_C(1) << (type->digits - 1);
}

static uint64_t top_rank(const type_t *type)
{
    return type->kind == KIND_FLOAT ? all_bits(type) - 4 * least_normal(type) : all_bits(type);
}

static bits_t from_rank(const recipe_t *recipe, uint64_t rank)
{
    const type_t *type = recipe->type;
    if (recipe->op->identity == highest_of)
        rank = top_rank(type) - rank;
    if (type->kind != KIND_FLOAT)
        return type->kind == KIND_SIGNED ? rank ^ sign_bit(type) : rank;
    uint64_t negatives = top_rank(type) / 2 + 1;
    if (rank >= negatives)
        return least_normal(type) + (rank - negatives);
    return sign_bit(type) | (least_normal(type) + (negatives - 1 - rank));
}

// Uniform data reaches its extreme at once, and then any kernel looks right. This input climbs to a peak
// instead. Each stair has one record, at a random place, so losing that element shows.
typedef struct {
    uint64_t stream;
    uint64_t peak_index, peak_rank;
    uint64_t length, height; // of a stair, in elements and in ranks
    bool is_mirrored;
} stairs_t;

// The peak is seeded, and short of the type's limit, so the result cannot be known without reading the data.
// It is far on the winning side of 0, but for `extreme-first`: there every value is far on the losing side,
// which shows a wrong identity.
static stairs_t plan_stairs(const recipe_t *recipe)
{
    uint64_t n = recipe->n, top = top_rank(recipe->type), noise = random_at(recipe->stream, n + 1);
    peak_t peak = recipe->generator->peak;
    stairs_t stairs = {recipe->stream, .peak_rank = top - 3 - random_below(noise, top / 16)};
    if (peak == PEAK_FIRST)
        stairs.peak_rank = 3 + top / 64 + random_below(noise, top / 64);
    // Stairs that go down put the best of every segment near its start.
    bool descends = peak == PEAK_FIRST && recipe->problem->layout.kind != LAYOUT_FLAT;
    stairs.is_mirrored = descends != recipe->problem->reverse;
    stairs.peak_index = peak == PEAK_FIRST && !descends ? 0 : n - 1;
    if (peak == PEAK_LATE)
        stairs.peak_index -= random_below(random_at(recipe->stream, n), n / 8);
    stairs.length = max_u64(2, divide_up(n, stairs.peak_rank - 1));
    stairs.height = (stairs.peak_rank - 1) / max_u64(1, divide_up(n, stairs.length));
    return stairs;
}

// Stretches of many lengths have no record, so the running result must be carried across tiles and passes.
// Returns whether `index` is in one, and moves it to the stretch's start.
static bool find_lull(const stairs_t *stairs, uint64_t *index)
{
    if (stairs->length > 16)
        return false; // a narrow type has so few records that it is lulls already
    for (unsigned shift = 20; shift >= 4; shift -= 4) {
        uint64_t stretch = *index >> shift;
        if (stretch > 0 && random_at(stairs->stream + shift, stretch) % 8 == 0) {
            *index = stretch << shift;
            return true;
        }
    }
    return false;
}

static uint64_t rank_at(const stairs_t *stairs, uint64_t index)
{
    if (index == stairs->peak_index)
        return stairs->peak_rank;
    uint64_t noise = random_at(stairs->stream, index);
    bool in_lull = find_lull(stairs, &index);
    uint64_t stair = index / stairs->length, floor = stair * stairs->height;
    if (in_lull)
        return random_below(noise, floor / 2);
    uint64_t record =
        stair * stairs->length + random_below(random_at(~stairs->stream, stair), stairs->length);
    return index == record ? 1 + floor + random_below(noise, stairs->height) : random_below(noise, floor);
}

void fill_stairs(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    stairs_t stairs = plan_stairs(recipe);
    for (uint64_t i = begin; i < end; i++) {
        uint64_t rank = recipe->generator->peak == PEAK_ANYWHERE
                            ? 1 + random_below(random_at(stairs.stream, i), stairs.peak_rank)
                            : rank_at(&stairs, stairs.is_mirrored ? recipe->n - 1 - i : i);
        set_element(recipe->type, recipe->values, i, from_rank(recipe, rank));
    }
}

// The peak's neighbour, which beats it by as little as can be. A float peak wins by its magnitude.
bits_t nudge_min(const type_t *type, bits_t total, uint64_t noise)
{
    (void)noise;
    return type->kind == KIND_FLOAT ? total + 1 : total - 1;
}

bits_t nudge_max(const type_t *type, bits_t total, uint64_t noise)
{
    (void)type, (void)noise;
    return total + 1;
}

// On integers `own` is the same as `op`.
#define SELECTING(own, op, own_inputs)                                                                    \
    .name = #own, .on_integers = #op "(a, b)",                                                            \
    .loops = {[TYPE_U8] = LOOPS(op##_u8),    [TYPE_U16] = LOOPS(op##_u16),  [TYPE_I32] = LOOPS(op##_i32), \
              [TYPE_U32] = LOOPS(op##_u32),  [TYPE_I64] = LOOPS(op##_i64),  [TYPE_U64] = LOOPS(op##_u64), \
              [TYPE_F32] = LOOPS(own##_f32), [TYPE_F64] = LOOPS(own##_f64), [TYPE_I8] = LOOPS(op##_i8),   \
              [TYPE_I16] = LOOPS(op##_i16)},                                                              \
    .commutative = true, .selects = true, .fill_random = fill_stairs,                                     \
    .integer_inputs = {PEAKS_AT_THE_ENDS, INTEGER_EDGES, INPUT_BIT(SCATTERED)},                           \
    .float_inputs = {PEAKS_AT_THE_ENDS | (own_inputs), FLOAT_EDGES | INPUT_BIT(LIMITS),                   \
                     INPUT_BIT(SCATTERED)},                                                               \
    .nudge = nudge_##op

const op_t min_operator = {SELECTING(min, min, 0), .id = OP_MIN, .on_floats = "fmin(a, b)",
                           .identity = highest_of};
const op_t max_operator = {SELECTING(max, max, 0), .id = OP_MAX, .on_floats = "fmax(a, b)",
                           .identity = lowest_of};
const op_t minimum_operator = {SELECTING(minimum, min, 1U << GENERATOR_NAN), .id = OP_MINIMUM,
                               .identity = highest_of,
                               .on_floats = "(((a) < (b)) | ((a) != (a)) ? (a) : (b))", .nan_wins = true};
const op_t maximum_operator = {SELECTING(maximum, max, 1U << GENERATOR_NAN), .id = OP_MAXIMUM,
                               .identity = lowest_of, .on_floats = "(((a) > (b)) | ((a) != (a)) ? (a) : (b))",
                               .nan_wins = true};
