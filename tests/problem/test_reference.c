// The CPU reference and the generators: what they accept, and what they must not.
#include "problem/reference.h"
#include "support.h"

#include <float.h>
#include <math.h>

static const tolerance_t exact = {0, 0};

static comparison_t compare(const dataset_t *input, op_id_t op, primitive_t primitive, tolerance_t tolerance,
                            const void *actual)
{
    comparison_t comparison = {0};
    reference_t *reference = reference_create(input, ops[op]);
    reference_compare(reference, primitive, tolerance, 0, primitive == REDUCE ? 1 : input->n, actual,
                      &comparison);
    reference_free(reference);
    return comparison;
}

static bool accepts(type_id_t type, op_id_t op, primitive_t primitive, uint64_t n, void *in,
                    const void *actual)
{
    dataset_t input = {&types[type], n, in};
    return compare(&input, op, primitive, tolerance_for(&types[type], 8, false), actual).wrong_count == 0;
}

static dataset_t generate(type_id_t type, op_id_t op, uint64_t n, size_t generator, uint64_t seed)
{
    dataset_t input = {&types[type], n, NULL};
    assert_ok(dataset_generate(&input, &generators[generator], ops[op], seed, &fault));
    return input;
}

static void integer_results_are_as_worked_by_hand(void **state)
{
    (void)state;
    uint8_t bytes[] = {200, 100, 3};
    assert_true(accepts(TYPE_U8, OP_SUM, SCAN_INCLUSIVE, 3, bytes, (uint8_t[]){200, 44, 47}));
    assert_true(accepts(TYPE_U8, OP_SUM, SCAN_EXCLUSIVE, 3, bytes, (uint8_t[]){0, 200, 44}));
    assert_false(accepts(TYPE_U8, OP_SUM, SCAN_EXCLUSIVE, 3, bytes, (uint8_t[]){200, 44, 47}));
    int32_t signs[] = {-5, INT32_MIN, 7};
    assert_true(accepts(TYPE_I32, OP_MAX, SCAN_EXCLUSIVE, 3, signs, (int32_t[]){INT32_MIN, -5, -5}));
    assert_true(accepts(TYPE_I32, OP_MIN, REDUCE, 3, signs, (int32_t[]){INT32_MIN}));
    assert_true(accepts(TYPE_I32, OP_SUM, REDUCE, 2, signs, (int32_t[]){INT32_MAX - 4}));
    assert_true(accepts(TYPE_U16, OP_MIN, REDUCE, 0, bytes, (uint16_t[]){65535}));

    // 3x + 1, then 5x + 4, is 15x + 9. The other way round it is 15x + 13.
    uint64_t maps[] = {3ULL << 32 | 1, 5ULL << 32 | 4};
    assert_true(accepts(TYPE_U64, OP_AFFINE, SCAN_EXCLUSIVE, 2, maps, (uint64_t[]){1ULL << 32, maps[0]}));
    assert_true(accepts(TYPE_U64, OP_AFFINE, REDUCE, 2, maps, (uint64_t[]){15ULL << 32 | 9}));
    assert_false(accepts(TYPE_U64, OP_AFFINE, REDUCE, 2, maps, (uint64_t[]){15ULL << 32 | 13}));
}

static void min_and_max_pass_over_nan(void **state)
{
    (void)state;
    float in[] = {NAN, 3, NAN, 7};
    assert_true(accepts(TYPE_F32, OP_MAX, SCAN_INCLUSIVE, 4, in, (float[]){NAN, 3, 3, 7}));
    assert_true(accepts(TYPE_F32, OP_MAX, SCAN_INCLUSIVE, 4, in, (float[]){-INFINITY, 3, 3, 7}));
    assert_false(accepts(TYPE_F32, OP_MAX, SCAN_INCLUSIVE, 4, in, (float[]){NAN, 3, NAN, 7}));
    assert_true(accepts(TYPE_F32, OP_MIN, SCAN_EXCLUSIVE, 3, in, (float[]){INFINITY, NAN, 3}));
    assert_false(accepts(TYPE_F32, OP_MIN, SCAN_EXCLUSIVE, 3, in, (float[]){NAN, NAN, 3}));
    assert_false(accepts(TYPE_F32, OP_MIN, REDUCE, 1, (float[]){INFINITY}, (float[]){FLT_MAX}));
    assert_true(accepts(TYPE_F64, OP_MIN, REDUCE, 2, (double[]){0.0, -0.0}, (double[]){-0.0}));
}

static void a_nan_wins_a_minimum_and_a_maximum(void **state)
{
    (void)state;
    float in[] = {3, 5, NAN, 7};
    assert_true(accepts(TYPE_F32, OP_MAXIMUM, SCAN_INCLUSIVE, 4, in, (float[]){3, 5, NAN, -NAN}));
    assert_false(accepts(TYPE_F32, OP_MAXIMUM, SCAN_INCLUSIVE, 4, in, (float[]){3, 5, NAN, 7}));
    assert_false(accepts(TYPE_F32, OP_MAXIMUM, SCAN_INCLUSIVE, 4, in, (float[]){3, NAN, NAN, NAN}));
    assert_true(accepts(TYPE_F32, OP_MINIMUM, SCAN_EXCLUSIVE, 4, in, (float[]){INFINITY, 3, 3, NAN}));
    assert_false(accepts(TYPE_F32, OP_MINIMUM, REDUCE, 4, in, (float[]){3}));
    assert_false(accepts(TYPE_F64, OP_MINIMUM, REDUCE, 1, (double[]){NAN}, (double[]){INFINITY}));
    assert_true(accepts(TYPE_I32, OP_MINIMUM, REDUCE, 2, (int32_t[]){4, -2}, (int32_t[]){-2}));
}

static void float_sums_that_are_not_finite_are_judged_too(void **state)
{
    (void)state;
    assert_false(accepts(TYPE_F32, OP_SUM, REDUCE, 2, (float[]){1, 2}, (float[]){NAN}));
    assert_false(accepts(TYPE_F64, OP_SUM, REDUCE, 2, (double[]){1, 2}, (double[]){INFINITY}));
    float in[] = {1, INFINITY, -INFINITY};
    assert_true(accepts(TYPE_F32, OP_SUM, SCAN_INCLUSIVE, 3, in, (float[]){1, INFINITY, NAN}));
    assert_false(accepts(TYPE_F32, OP_SUM, SCAN_INCLUSIVE, 3, in, (float[]){1, NAN, NAN}));
    assert_false(accepts(TYPE_F32, OP_SUM, SCAN_INCLUSIVE, 3, in, (float[]){1, INFINITY, 0}));
    // Whether this overflows depends on the order.
    float huge[] = {3e38F, 3e38F, -3e38F};
    assert_true(accepts(TYPE_F32, OP_SUM, REDUCE, 3, huge, (float[]){INFINITY}));
    assert_true(accepts(TYPE_F32, OP_SUM, REDUCE, 3, huge, (float[]){3e38F}));
    assert_false(accepts(TYPE_F32, OP_SUM, REDUCE, 3, huge, (float[]){0}));
}

static void the_tolerance_follows_depth_and_is_capped(void **state)
{
    (void)state;
    const type_t *f32 = &types[TYPE_F32];
    dataset_t ones = generate(TYPE_F32, OP_SUM, 1 << 25, GENERATOR_ONES, 1);
    tolerance_t shallow = tolerance_for(f32, 10, false), deepest = tolerance_for(f32, UINT32_MAX, false);
    assert_int_equal(compare(&ones, OP_SUM, REDUCE, exact, (float[]){33554432}).wrong_count, 0);
    assert_int_equal(compare(&ones, OP_SUM, REDUCE, deepest, (float[]){16777216}).wrong_count, 1);
    assert_int_equal(compare(&ones, OP_SUM, REDUCE, deepest, (float[]){0x1p25F - 8192}).wrong_count, 1);
    assert_int_equal(compare(&ones, OP_SUM, REDUCE, shallow, (float[]){0x1p25F - 64}).wrong_count, 1);
    comparison_t close = compare(&ones, OP_SUM, REDUCE, deepest, (float[]){0x1p25F - 64});
    assert_true(close.wrong_count == 0 && close.max_error == 0x1p-19);
    dataset_free(&ones);
}

static void the_f64_reference_is_wider_than_f64(void **state)
{
    (void)state;
    double in[1025] = {1};
    for (int i = 1; i <= 1024; i++)
        in[i] = 0x1p-56;
    assert_true(accepts(TYPE_F64, OP_SUM, REDUCE, 1025, in, (double[]){1 + 0x1p-46}));
    assert_false(accepts(TYPE_F64, OP_SUM, REDUCE, 1025, in, (double[]){1}));
}

static void products_wrap_or_round_once_for_each_factor(void **state)
{
    (void)state;
    assert_true(accepts(TYPE_U16, OP_PRODUCT, SCAN_EXCLUSIVE, 3, (uint16_t[]){65535, 65535, 7},
                        (uint16_t[]){1, 65535, 1}));
    assert_true(
        accepts(TYPE_I32, OP_PRODUCT, SCAN_INCLUSIVE, 3, (int32_t[]){-3, 5, -2}, (int32_t[]){-3, -15, 30}));
    assert_true(accepts(TYPE_F64, OP_PRODUCT, REDUCE, 0, (double[]){0}, (double[]){1}));
    float in[] = {3, -1, 0.5F};
    assert_true(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 3, in, (float[]){-1.5F - 0x1p-23F}));
    assert_false(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 3, in, (float[]){-1.5F - 0x1p-22F}));
    assert_false(accepts(TYPE_F32, OP_PRODUCT, SCAN_INCLUSIVE, 3, in, (float[]){3, 3, -1.5F}));
    assert_false(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 3, in, (float[]){INFINITY}));
    assert_false(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 3, in, (float[]){0}));
    assert_true(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 2, (float[]){0, INFINITY}, (float[]){NAN}));
    // The loop overflows, though the product is 1.
    float far[] = {0x1p100F, 0x1p100F, 0x1p-100F, 0x1p-100F};
    assert_true(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 4, far, (float[]){INFINITY}));
    assert_true(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 4, far, (float[]){1}));
    assert_false(accepts(TYPE_F32, OP_PRODUCT, REDUCE, 4, far, (float[]){2}));
}

static void one_wrong_output_is_found_wherever_it_is(void **state)
{
    (void)state;
    enum { N = 70 * REFERENCE_BLOCK + 5 };
    bits_t *out = allocate_zeroed(N, sizeof *out);
    for (unsigned pair = 0; pair < BASIC_TYPE_COUNT * BASIC_OP_COUNT; pair++) {
        const type_t *type = &types[pair / BASIC_OP_COUNT];
        const op_t *op = ops[pair % BASIC_OP_COUNT];
        if (!op_takes(op, type))
            continue;
        dataset_t in = generate(
            type->id, op->id, N,
            is_inexact(type, op) && op->id == OP_SUM ? GENERATOR_SMALL_INTEGERS : GENERATOR_RANDOM, pair);
        host_loops(type, op)->scan_inclusive(in.values, out, N, identity_of(type, op));
        comparison_t clean = compare(&in, op->id, SCAN_INCLUSIVE, exact, out);
        assert_int_equal(clean.wrong_count, 0);

        uint64_t place = pair % 3 == 0 ? N - 1 : random_below(random_at(3, pair), N);
        // A float product has a tolerance on every input, so there the least bit is not enough.
        bits_t flipped = is_inexact(type, op) && op->id == OP_PRODUCT ? UINT64_C(1) << 14 : 1;
        set_element(type, out, place, element_at(type, out, place) ^ flipped);
        comparison_t spoilt = compare(&in, op->id, SCAN_INCLUSIVE, exact, out);
        assert_int_equal(spoilt.wrong_count, 1);
        assert_int_equal(spoilt.first_wrong, place);
        assert_true(type->kind != KIND_FLOAT || spoilt.digest != clean.digest);
        dataset_free(&in);
    }
    free(out);
}

static void small_integers_are_never_zero_and_never_repeat(void **state)
{
    (void)state;
    enum { N = 1 << 16 };
    dataset_t in = generate(TYPE_F32, OP_SUM, N, GENERATOR_SMALL_INTEGERS, 1);
    const float *values = in.values;
    for (size_t i = 0; i < N; i++)
        assert_true(values[i] != 0 && fabsf(values[i]) <= 3 && values[i] == truncf(values[i]));
    for (size_t period = 1; period < N - 32; period++)
        assert_true(memcmp(in.values, (char *)in.values + period * sizeof(float), 32 * sizeof(float)) != 0);
    dataset_free(&in);
}

static void inputs_for_min_and_max_keep_changing_the_result(void **state)
{
    (void)state;
    enum { N = 1 << 18 };
    bits_t *out = allocate_zeroed(N, sizeof *out);
    for (unsigned pair = 0; pair < 2 * BASIC_TYPE_COUNT; pair++) {
        const type_t *type = &types[pair / 2];
        const op_t *op = ops[OP_MIN + pair % 2];
        dataset_t in = generate(type->id, op->id, N, GENERATOR_EXTREME_LAST, 1);
        host_loops(type, op)->scan_inclusive(in.values, out, N, identity_of(type, op));
        uint64_t changes = 0, last_change = 0, longest_lull = 0;
        for (uint64_t i = 1; i < N; i++) {
            if (element_at(type, out, i) == element_at(type, out, i - 1))
                continue;
            changes++;
            longest_lull = max_u64(longest_lull, i - last_change);
            last_change = i;
        }
        assert_in_range(changes, type->bytes == 1 ? 230 : N / 16, N / 2);
        assert_true(longest_lull >= 1024);
        assert_int_equal(last_change, N - 1);
        dataset_free(&in);
    }
    free(out);
}

static void peaks_depend_on_the_seed_and_have_both_signs(void **state)
{
    (void)state;
    for (unsigned pair = 0; pair < 2 * BASIC_TYPE_COUNT; pair++) {
        const type_t *type = &types[pair / 2];
        const op_t *op = ops[OP_MIN + pair % 2];
        bits_t peaks[8][2];
        bool varies = false;
        for (unsigned turn = 0; turn < 2 * COUNT_OF(peaks); turn++) {
            dataset_t in = generate(type->id, op->id, 1000,
                                    turn % 2 ? GENERATOR_EXTREME_FIRST : GENERATOR_RANDOM, turn / 2);
            bits_t peak = peaks[turn / 2][turn % 2] =
                host_loops(type, op)->reduce(in.values, in.n, identity_of(type, op));
            assert_true(peak != lowest_of(type) && peak != highest_of(type));
            assert_true(turn % 2 == 0 || (peak ^ peaks[turn / 2][0]) & sign_bit(type));
            varies |= peak != peaks[0][turn % 2];
            bits_t nudge = op->nudge(type, peak, 0);
            assert_true(turn % 2 || host_loops(type, op)->reduce(&nudge, 1, peak) != peak);
            dataset_free(&in);
        }
        assert_true(varies);
    }
}

static void full_width_values_add_up_exactly(void **state)
{
    (void)state;
    const uint64_t sizes[] = {1, 2, 3, 100, 4096, 4097, 1000003};
    for (unsigned turn = 0; turn < 5 * COUNT_OF(sizes); turn++) {
        dataset_t in = generate(TYPE_F32, OP_SUM, sizes[turn % COUNT_OF(sizes)], GENERATOR_FULL_WIDTH, turn);
        const float *values = in.values;
        unsigned widest = 0;
        for (uint64_t stride = 1; stride <= 32; stride *= 2) {
            float narrow = 0;
            double wide = 0;
            for (uint64_t i = turn % stride; i < in.n; i += stride) {
                narrow += values[i];
                wide += values[i];
                assert_true(narrow == wide);
                widest += stride == 1 && element_at(in.type, values, i) % 2;
            }
        }
        assert_true(widest == 1 && values[0] != 0 && values[in.n - 1] != 0);
        dataset_free(&in);
    }
}

static void a_seed_replays_and_affine_scales_are_odd(void **state)
{
    (void)state;
    dataset_t first = generate(TYPE_U64, OP_AFFINE, 100, GENERATOR_RANDOM, 5);
    dataset_t again = generate(TYPE_U64, OP_AFFINE, 100, GENERATOR_RANDOM, 5);
    dataset_t other = generate(TYPE_U64, OP_AFFINE, 100, GENERATOR_RANDOM, 6);
    assert_memory_equal(first.values, again.values, 800);
    assert_memory_not_equal(first.values, other.values, 800);
    for (uint64_t i = 0; i < 100; i++)
        assert_true(element_at(first.type, first.values, i) >> 32 & 1);
    dataset_free(&first);
    dataset_free(&again);
    dataset_free(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_results_are_as_worked_by_hand),
        cmocka_unit_test(min_and_max_pass_over_nan),
        cmocka_unit_test(a_nan_wins_a_minimum_and_a_maximum),
        cmocka_unit_test(float_sums_that_are_not_finite_are_judged_too),
        cmocka_unit_test(the_tolerance_follows_depth_and_is_capped),
        cmocka_unit_test(the_f64_reference_is_wider_than_f64),
        cmocka_unit_test(products_wrap_or_round_once_for_each_factor),
        cmocka_unit_test(one_wrong_output_is_found_wherever_it_is),
        cmocka_unit_test(small_integers_are_never_zero_and_never_repeat),
        cmocka_unit_test(inputs_for_min_and_max_keep_changing_the_result),
        cmocka_unit_test(peaks_depend_on_the_seed_and_have_both_signs),
        cmocka_unit_test(full_width_values_add_up_exactly),
        cmocka_unit_test(a_seed_replays_and_affine_scales_are_odd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
