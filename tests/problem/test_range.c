// Products and recurrences whose partial products leave the type's range, and running sums that fall.
#include "problem/reference.h"
#include "support.h"

#include <math.h>

enum { MOST = 100003 };
static float in[MOST], gates[MOST], out[MOST];

static problem_t scan_of(op_id_t op, uint64_t n)
{
    return flat_problem(SCAN_INCLUSIVE, &types[TYPE_F32], ops[op], n);
}

// A flat problem is seen in two ways, which must agree.
static comparison_t compare(problem_t problem, const void *const values[ROLE_COUNT], const void *actual)
{
    comparison_t walked = {0}, flat = {0};
    tolerance_t tolerance = tolerance_for(total_type(problem.in, problem.out), problem.n, false);
    compare_segments(&problem, values, tolerance, actual, &walked);
    if (!is_flat(&problem))
        return walked;
    reference_t *reference = reference_for(&problem, values);
    reference_compare(reference, problem.primitive, tolerance, 0, operand_of(&problem, ROLE_OUTPUT).count,
                      actual, &flat);
    reference_free(reference);
    assert_true(flat.wrong_count == walked.wrong_count && flat.out_of_range == walked.out_of_range);
    return walked;
}

static comparison_t compare_out(problem_t problem)
{
    return compare(problem, (const void *[ROLE_COUNT]){[ROLE_INPUT] = in, [ROLE_GATES] = gates}, out);
}

static void fill(float *array, uint64_t begin, uint64_t end, float value)
{
    while (begin < end)
        array[begin++] = value;
}

// `out` must be right, and wrong with `spoilt` for its last output, which is lost range or not.
static void assert_only_out(problem_t problem, float spoilt, bool is_range)
{
    assert_int_equal(compare_out(problem).wrong_count, 0);
    float right = out[problem.n - 1];
    out[problem.n - 1] = spoilt;
    comparison_t found = compare_out(problem);
    assert_true(found.wrong_count == 1 && found.first_wrong == problem.n - 1);
    assert_int_equal(loses_only_range(&found), is_range);
    out[problem.n - 1] = right;
}

static void a_zero_outlasts_any_gates(void **state)
{
    (void)state;
    fill(in, 0, MOST, 0), fill(out, 0, MOST, 0), fill(gates, 0, MOST, 2);
    assert_only_out(scan_of(OP_RECURRENCE, 199), 1e-40F, false);
    in[199] = out[199] = 1;
    assert_only_out(scan_of(OP_RECURRENCE, 200), NAN, true);
    assert_only_out(scan_of(OP_RECURRENCE, 200), 3, false);

    in[199] = out[199] = 0;
    fill(gates, 0, MOST, 1.01F), fill(in, MOST - 3, MOST, 1);
    memcpy(out + MOST - 3, (float[]){1, 2.01F, 3.0301F}, 3 * sizeof(float));
    assert_only_out(scan_of(OP_RECURRENCE, MOST), INFINITY, true);

    for (int i = 0; i < 1000; i++)
        in[i] = 0.5F * (float)i;
    assert_only_out(scan_of(OP_PRODUCT, 1000), NAN, true);
    assert_only_out(scan_of(OP_PRODUCT, 1000), 1, false);
}

static void a_tiny_start_grows_and_an_infinite_one_stays(void **state)
{
    (void)state;
    fill(in, 0, 151, 0), fill(gates, 0, 151, 2);
    in[0] = 1e-30F;
    for (int i = 0; i <= 150; i++)
        out[i] = ldexpf(in[0], i);
    assert_only_out(scan_of(OP_RECURRENCE, 151), INFINITY, true);
    assert_only_out(scan_of(OP_RECURRENCE, 151), 1.428e15F, true);

    fill(in, 0, 8193, 1), fill(gates, 0, 8193, 0.5F), fill(out, 0, 8193, INFINITY);
    in[0] = INFINITY;
    assert_only_out(scan_of(OP_RECURRENCE, 8193), NAN, true);
    assert_only_out(scan_of(OP_RECURRENCE, 8193), 2, true);
}

// Far beyond the range of a double too, and back to 1.
static void where_the_loop_leaves_the_range_the_true_value_is_right_too(void **state)
{
    (void)state;
    enum { N = 10000 };
    for (int way = 0; way < 3; way++) {
        problem_t problem = scan_of(way == 2 ? OP_RECURRENCE : OP_PRODUCT, N + (way == 2));
        problem.primitive = REDUCE;
        float *factors = way == 2 ? gates + 1 : in, step = way ? 0x1p90F : 0x1p-90F;
        fill(in, 0, N + 1, 0);
        in[0] = gates[0] = 1;
        fill(factors, 0, N / 2, step), fill(factors, N / 2, N, 1 / step);
        const float outputs[] = {1, way ? INFINITY : 0, way ? 0 : INFINITY, -INFINITY, NAN, 1.5F};
        for (size_t i = 0; i < COUNT_OF(outputs); i++) {
            out[0] = outputs[i];
            // What underflowed on the way was rounded coarsely, and may have grown back to any size.
            assert_int_equal(compare_out(problem).wrong_count, i >= 2 && (way > 0 || !isfinite(out[0])));
        }
    }
}

static void a_fault_on_ordinary_gates_is_no_loss_of_range(void **state)
{
    (void)state;
    fill(in, 0, 1000, 1), fill(gates, 0, 1000, 0), fill(out, 0, 1000, 1);
    assert_only_out(scan_of(OP_RECURRENCE, 1000), NAN, false);
    fill(gates, 0, 1000, 0x1p-30F);
    assert_only_out(scan_of(OP_RECURRENCE, 1000), INFINITY, false);
}

static double round_in(const type_t *type, double value)
{
    return float_from_bits(type, float_to_bits(type, value));
}

// Takes each segment in tiles, as a parallel scan does: a tile's own gain and shift then meet its carry.
// Tiles of one element make the plain loop.
static void scan_in_tiles(const problem_t *problem, const void *const values[ROLE_COUNT], uint64_t tile,
                          void *outputs)
{
    const type_t *type = problem->in, *totals = total_type(type, type);
    bool has_gates = problem->op->takes_gates;
    for (uint64_t number = 0; number < count_segments(&problem->layout); number++) {
        segment_t segment = segment_at(&problem->layout, problem->n, values[ROLE_OFFSETS], number);
        double h = !has_gates, carry = 0, gain = 1, shift = 0;
        for (uint64_t step = 0; step < segment.count; step++) {
            uint64_t i =
                segment.first + (problem->reverse ? segment.count - 1 - step : step) * segment.stride;
            double a =
                float_from_bits(type, element_at(type, values[has_gates ? ROLE_GATES : ROLE_INPUT], i));
            double b = has_gates ? float_from_bits(type, element_at(type, values[ROLE_INPUT], i)) : 0;
            carry = step % tile ? carry : h;
            gain = step % tile ? round_in(totals, a * gain) : a;
            shift = step % tile && has_gates ? round_in(totals, a * shift + b) : b;
            h = round_in(totals, gain * carry + shift);
            set_element(type, outputs, i, float_to_bits(type, h));
        }
    }
}

static comparison_t try_tiles(problem_t problem, size_t generator, uint64_t tile)
{
    dataset_t input = {0}, factors = {0};
    void *offsets = NULL;
    assert_ok(generate_input(&input, &generators[generator], &problem, 1, &fault));
    assert_ok(generate_gates(&factors, &generators[generator], &problem, 2, &fault));
    assert_ok(generate_offsets(&problem, &offsets, &fault));
    const void *values[ROLE_COUNT] = {
        [ROLE_INPUT] = input.values, [ROLE_GATES] = factors.values, [ROLE_OFFSETS] = offsets};
    scan_in_tiles(&problem, values, tile, out);
    comparison_t found = compare(problem, values, out);
    dataset_free(&input);
    dataset_free(&factors);
    free(offsets);
    return found;
}

static void the_generated_inputs_pass_the_loop_and_defeat_plain_tiles(void **state)
{
    (void)state;
    enum { N = 9000 };
    static const type_id_t floats[] = {TYPE_F32, TYPE_F64, TYPE_F16, TYPE_BF16};
    layout_spec_t ragged = {0}, columns = {.shape = {{N / 3, 3}, 2}};
    status_t status = STATUS_OK;
    assert_true(parse_segment_rule("0..2000", &ragged, &status, &fault));
    const layout_spec_t *specs[] = {NULL, &ragged, &columns};
    for (size_t turn = 0; turn < 2 * COUNT_OF(floats) * 2 * COUNT_OF(specs); turn++) {
        problem_t problem = flat_problem(SCAN_INCLUSIVE, &types[floats[turn / 2 % 4]],
                                         ops[turn % 2 ? OP_PRODUCT : OP_RECURRENCE], N);
        problem.reverse = turn / 8 % 2;
        problem.layout = make_layout(specs[turn / 16], N);
        for (size_t generator = GENERATOR_ZERO_GATES; generator <= GENERATOR_SWINGS; generator++) {
            comparison_t loop = try_tiles(problem, generator, 1), tiles = try_tiles(problem, generator, 512);
            assert_int_equal(loop.wrong_count, 0);
            assert_int_equal(tiles.wrong_count > 0, generator >= GENERATOR_ZERO_START);
            assert_int_equal(tiles.out_of_range, tiles.wrong_count);
        }
    }
    layout_spec_free(&ragged);
}

static double any_value(const type_t *type, uint64_t noise)
{
    bits_t bits = noise % 8 == 0 ? 0 : noise >> 3 | noise << 61;
    return noise % 61 == 1 ? INFINITY : float_from_bits(type, bits & all_bits(type));
}

// A long double has the range for a dozen values of any size.
static void the_true_value_passes_whatever_the_values(void **state)
{
    (void)state;
    enum { N = 12 };
    for (uint64_t turn = 0; turn < 20000; turn++) {
        const type_t *type = &types[turn % 2 ? TYPE_F32 : TYPE_F64];
        problem_t problem =
            flat_problem(SCAN_INCLUSIVE, type, ops[turn / 2 % 2 ? OP_PRODUCT : OP_RECURRENCE], N);
        bool has_gates = problem.op->takes_gates;
        long double h = !has_gates;
        bits_t a[N], b[N], sums[N];
        for (uint64_t i = 0; i < N; i++) {
            double gate = i ? any_value(type, random_at(turn, i)) : 1,
                   value = any_value(type, random_at(~turn, i));
            h = has_gates ? gate * h + value : value * h;
            set_element(type, a, i, float_to_bits(type, gate));
            set_element(type, b, i, float_to_bits(type, value));
            set_element(type, sums, i, float_to_bits(type, (double)h));
        }
        const void *values[ROLE_COUNT] = {[ROLE_INPUT] = b, [ROLE_GATES] = a};
        if (comparison_verdict((comparison_t[]){compare(problem, values, sums)}, type, &fault) != STATUS_OK)
            fail_msg("turn %d: %s", (int)turn, fault.message);
    }
}

static void the_f64_reference_has_more_digits_than_f64(void **state)
{
    (void)state;
    double addends[1025] = {1}, ones[1025];
    for (int i = 0; i <= 1024; i++) {
        addends[i] = i ? 0x1p-56 : 1;
        ones[i] = 1;
    }
    problem_t problem = flat_problem(REDUCE, &types[TYPE_F64], ops[OP_RECURRENCE], 1025);
    const void *values[ROLE_COUNT] = {[ROLE_INPUT] = addends, [ROLE_GATES] = ones};
    assert_true(compare(problem, values, (double[]){1 + 0x1p-46}).max_error == 0);
    assert_true(compare(problem, values, (double[]){1}).max_error > 0x1p-47);
}

static void a_fall_is_found_within_a_segment_and_in_its_direction(void **state)
{
    (void)state;
    problem_t problem = scan_of(OP_SUM, 6);
    assert_true(must_rise(&problem, (float[]){0, -0.0F, 1, INFINITY, 2, 3}));
    assert_false(must_rise(&problem, (float[]){0, 0, 1, -1e-40F, 2, 3}));
    assert_false(must_rise(&problem, (float[]){0, 0, 1, NAN, 2, 3}));
    const float sums[] = {1, 5, 5, 6, 7, 7}, rows[] = {1, 5, 2, 6, 7, 7};
    assert_int_equal(find_fall(&problem, NULL, sums), UINT64_MAX);
    assert_int_equal(find_fall(&problem, NULL, rows), 2);
    problem.reverse = true;
    assert_int_equal(find_fall(&problem, NULL, sums), 3);
    problem.reverse = false;
    problem.layout = (layout_t){LAYOUT_AXIS, 2, .length = 3, .inner = 2};
    assert_int_equal(find_fall(&problem, NULL, rows), UINT64_MAX);
    problem.layout = (layout_t){LAYOUT_OFFSETS, .segments = 2};
    assert_int_equal(find_fall(&problem, (uint64_t[]){0, 2, 6}, rows), UINT64_MAX);
    assert_int_equal(find_fall(&problem, (uint64_t[]){0, 3, 6}, rows), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zero_outlasts_any_gates),
        cmocka_unit_test(a_tiny_start_grows_and_an_infinite_one_stays),
        cmocka_unit_test(where_the_loop_leaves_the_range_the_true_value_is_right_too),
        cmocka_unit_test(a_fault_on_ordinary_gates_is_no_loss_of_range),
        cmocka_unit_test(the_generated_inputs_pass_the_loop_and_defeat_plain_tiles),
        cmocka_unit_test(the_true_value_passes_whatever_the_values),
        cmocka_unit_test(the_f64_reference_has_more_digits_than_f64),
        cmocka_unit_test(a_fall_is_found_within_a_segment_and_in_its_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
