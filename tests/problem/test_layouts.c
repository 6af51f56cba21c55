// Shapes and segments on the host: where they lie, and what the reference makes of them.
#include "problem/reference.h"
#include "support.h"

#include <math.h>

static problem_t problem_on(const layout_spec_t *spec, primitive_t primitive, type_id_t type, op_id_t op,
                            uint64_t n)
{
    problem_t problem = flat_problem(primitive, &types[type], ops[op], n);
    problem.layout = make_layout(spec, n);
    return problem;
}

static comparison_t compare(problem_t problem, const void *in, const void *actual)
{
    const void *values[ROLE_COUNT] = {
        [ROLE_INPUT] = in, [ROLE_OFFSETS] = problem.layout.spec ? problem.layout.spec->offsets : NULL};
    comparison_t comparison = {0};
    compare_segments(&problem, values, tolerance_for(problem.in, 100, false), actual, &comparison);
    return comparison;
}

#define ACCEPTS(problem, in, T, ...) assert_int_equal(compare(problem, in, (T[]){__VA_ARGS__}).wrong_count, 0)
#define REJECTS(problem, in, T, ...) \
    assert_int_not_equal(compare(problem, in, (T[]){__VA_ARGS__}).wrong_count, 0)

static void results_are_as_worked_by_hand(void **state)
{
    (void)state;
    int32_t in[] = {1, 2, 3, 4, 5};
    layout_spec_t columns = {.shape = {{2, 2}, 2}},
                  ragged = {.offsets = (uint64_t[]){0, 0, 2, 2, 5, 5}, .segments = 5};
    ACCEPTS(problem_on(&columns, SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 4), in, int32_t, 1, 2, 4, 6);
    REJECTS(problem_on(&columns, SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 4), in, int32_t, 1, 3, 3, 7);
    ACCEPTS(problem_on(&ragged, REDUCE, TYPE_I32, OP_SUM, 5), in, int32_t, 0, 3, 0, 12, 0);
    REJECTS(problem_on(&ragged, REDUCE, TYPE_I32, OP_SUM, 5), in, int32_t, 0, 3, 0, 12, 12);
    ACCEPTS(problem_on(&ragged, SCAN_EXCLUSIVE, TYPE_I32, OP_SUM, 5), in, int32_t, 0, 1, 0, 3, 7);
    problem_t reversed = problem_on(&ragged, SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 5);
    reversed.reverse = true;
    ACCEPTS(reversed, in, int32_t, 3, 2, 12, 9, 5);
    assert_int_equal(compare(reversed, in, (int32_t[]){3, 2, 12, 8, 5}).first_wrong, 3);
    layout_spec_t empty = {.offsets = (uint64_t[]){0, 0}, .segments = 1};
    ACCEPTS(problem_on(&empty, REDUCE, TYPE_F32, OP_MIN, 0), in, float, INFINITY);
}

static void nothing_of_a_float_segment_reaches_the_next(void **state)
{
    (void)state;
    layout_spec_t rows = {.shape = {{2, 2}, 2}, .axis = 1};
    problem_t sum = problem_on(&rows, SCAN_INCLUSIVE, TYPE_F32, OP_SUM, 4),
              max = problem_on(&rows, SCAN_INCLUSIVE, TYPE_F32, OP_MAX, 4);
    float infinite[] = {INFINITY, 1, 2, 3}, large[] = {1e8F, 0, 2, 3}, nan[] = {NAN, 1, 2, 3};
    ACCEPTS(sum, infinite, float, INFINITY, INFINITY, 2, 5);
    REJECTS(sum, infinite, float, INFINITY, INFINITY, NAN, NAN);
    REJECTS(sum, large, float, 1e8F, 1e8F, 2, 5.001F);
    ACCEPTS(max, nan, float, NAN, 1, 2, 3);
    REJECTS(max, nan, float, NAN, 1, NAN, 3);
}

static void one_wrong_output_is_found_in_a_long_column(void **state)
{
    (void)state;
    enum { LENGTH = 3 * REFERENCE_BLOCK + 1, INNER = 3, N = 2 * LENGTH * INNER };
    static float in[N], out[N];
    for (size_t i = 0; i < N; i++) {
        in[i] = 1;
        out[i] = (float)(LENGTH - i / INNER % LENGTH);
    }
    layout_spec_t middle = {.shape = {{2, LENGTH, INNER}, 3}, .axis = 1};
    problem_t problem = problem_on(&middle, SCAN_INCLUSIVE, TYPE_F32, OP_SUM, N);
    problem.reverse = true;
    assert_int_equal(compare(problem, in, out).wrong_count, 0);
    out[N / 2 + 4]++;
    comparison_t spoilt = compare(problem, in, out);
    assert_true(spoilt.wrong_count == 1 && spoilt.first_wrong == N / 2 + 4);
}

// Several threads share such a segment, and each needs what came before its piece.
static void one_wrong_output_is_found_in_a_giant_segment(void **state)
{
    (void)state;
    enum { N = (1 << 20) + 5, NANS = N / 3 };
    static float in[N], out[N];
    layout_spec_t row = {.shape = {{1, N}, 2}, .axis = 1};
    problem_t sum = problem_on(&row, SCAN_EXCLUSIVE, TYPE_F32, OP_SUM, N),
              total = problem_on(&row, REDUCE, TYPE_F32, OP_SUM, N),
              max = problem_on(&row, SCAN_INCLUSIVE, TYPE_F32, OP_MAX, N);
    sum.reverse = true;
    for (size_t i = 0; i < N; i++) {
        in[i] = 1;
        out[i] = (float)(N - 1 - i);
    }
    ACCEPTS(total, in, float, N);
    REJECTS(total, in, float, N - REFERENCE_BLOCK);
    assert_int_equal(compare(sum, in, out).wrong_count, 0);
    out[N / 2] += 100;
    comparison_t spoilt = compare(sum, in, out);
    assert_true(spoilt.wrong_count == 1 && spoilt.first_wrong == N / 2);

    for (size_t i = 0; i < N; i++) {
        in[i] = i == NANS ? 1 : NAN;
        out[i] = i < NANS ? NAN : 1;
    }
    assert_int_equal(compare(max, in, out).wrong_count, 0);
    out[N - 1] = NAN;
    assert_int_equal(compare(max, in, out).wrong_count, 1);
}

static void every_rule_gives_offsets_from_0_to_n(void **state)
{
    (void)state;
    static const char *const rules[] = {"1", "100", "0..3", "1..256", "power-law", "half-empty", "lopsided"};
    for (size_t turn = 0; turn < 8 * COUNT_OF(rules); turn++) {
        layout_spec_t spec;
        status_t status = STATUS_USAGE;
        assert_true(parse_segment_rule(rules[turn % COUNT_OF(rules)], &spec, &status, &fault) &&
                    status == STATUS_OK);
        uint64_t n = random_below(random_at(1, turn), UINT64_C(1) << (turn / COUNT_OF(rules) * 2));
        layout_t layout = make_layout(&spec, n);
        uint64_t *offsets = allocate_zeroed(layout.segments + 1, sizeof *offsets);
        write_offsets(&layout, n, offsets);
        assert_true(offsets[0] == 0 && offsets[layout.segments] == n);
        for (uint64_t i = 0; i < layout.segments; i++)
            assert_true(offsets[i] <= offsets[i + 1] &&
                        offsets[i + 1] - offsets[i] <= (spec.most ? spec.most : max_u64(4, n / 2)));
        free(offsets);
        layout_spec_free(&spec);
    }
}

static void runs_give_their_own_segments_and_size(void **state)
{
    (void)state;
    layout_t layout = make_layout(keep_rule("2x0:1x3:2x1..1:1x0"), 5);
    uint64_t offsets[7], n = 0;
    assert_true(layout.segments == 6 && spec_sets_size(layout.spec, &n) && n == 5);
    write_offsets(&layout, n, offsets);
    assert_memory_equal(offsets, ((uint64_t[]){0, 0, 0, 3, 4, 5, 5}), sizeof offsets);
    assert_string_equal(layout.spec->name.chars, "2x0:1x3:2x1:1x0");
}

static void counting_segments_stops_at_a_signal(void **state)
{
    (void)state;
    const layout_spec_t *spec = keep_rule("0..1");
    uint64_t n = 4 * MIB, exact = make_layout(spec, n).segments;
    uint64_t estimate = make_layout_within(spec, n, UINT64_MAX, &(sig_atomic_t){1}).segments;
    assert_int_not_equal(estimate, exact);
    assert_in_range(estimate, exact - exact / 100, exact + exact / 100);
    assert_int_equal(make_layout_within(spec, n, 16 * MIB, NULL).segments, estimate);
}

static void every_operand_is_counted_once(void **state)
{
    (void)state;
    layout_spec_t rows = {.shape = {{10, 4}, 2}, .axis = 1},
                  ragged = {.offsets = (uint64_t[]){0, 1, 40}, .segments = 2};
    problem_t by_rows = problem_on(&rows, REDUCE, TYPE_U32, OP_SUM, 40),
              by_offsets = problem_on(&ragged, SCAN_INCLUSIVE, TYPE_U16, OP_SUM, 40);
    assert_int_equal(least_traffic(&by_rows), 4 * (40 + 10));
    assert_int_equal(least_traffic(&by_offsets), 2 * (40 + 40) + 8 * 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_as_worked_by_hand),
        cmocka_unit_test(nothing_of_a_float_segment_reaches_the_next),
        cmocka_unit_test(one_wrong_output_is_found_in_a_long_column),
        cmocka_unit_test(one_wrong_output_is_found_in_a_giant_segment),
        cmocka_unit_test(every_rule_gives_offsets_from_0_to_n),
        cmocka_unit_test(runs_give_their_own_segments_and_size),
        cmocka_unit_test(counting_segments_stops_at_a_signal),
        cmocka_unit_test(every_operand_is_counted_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
