// Halves, and how sharp the references of the narrow types and the operators with states are.
#include "problem/reference.h"
#include "support.h"

#include <math.h>

static void halves_round_to_the_nearest_and_ties_to_even(void **state)
{
    (void)state;
    assert_int_equal(float_to_bits(&types[TYPE_F16], -1.5), 0xbe00);
    assert_int_equal(float_to_bits(&types[TYPE_F16], 0x1p-24), 1);
    assert_int_equal(float_to_bits(&types[TYPE_F16], 65519), 0x7bff);
    assert_int_equal(float_to_bits(&types[TYPE_F16], 65520), 0x7c00);
    assert_int_equal(float_to_bits(&types[TYPE_BF16], -1.5), 0xbfc0);
    for (const type_t *type = &types[TYPE_F16]; type <= &types[TYPE_BF16]; type++) {
        assert_true(isnan(float_from_bits(type, float_to_bits(type, NAN))));
        assert_true(float_from_bits(type, highest_of(type) - 1) == type->largest);
        for (bits_t bits = 0; bits + 1 < highest_of(type); bits++) {
            double middle = (float_from_bits(type, bits) + float_from_bits(type, bits + 1)) / 2;
            assert_int_equal(float_to_bits(type, nextafter(middle, 0)), bits);
            assert_int_equal(float_to_bits(type, middle), bits + bits % 2);
            assert_int_equal(float_to_bits(type, -nextafter(middle, INFINITY)), (bits + 1) | sign_bit(type));
        }
    }
}

enum { N = 5 * REFERENCE_BLOCK + 7, DEPTH = 256 };

// What a faulty kernel might do.
typedef struct {
    uint64_t lost; // an element's index; N for none
    const type_t *precision;
} flaw_t;

static double round_in(const type_t *type, double value)
{
    return float_from_bits(type, float_to_bits(type, value));
}

static double take(op_id_t op, double total, double element, double gate)
{
    if (op == OP_LOGADDEXP)
        return element == -INFINITY ? total : fmax(total, element) + log1p(exp(-fabs(total - element)));
    return (op == OP_RECURRENCE ? gate : 1) * total + element;
}

// Whether the reference accepts a plain loop's reduction, which it sees in two ways.
static bool accepts(op_id_t op, type_id_t in, type_id_t out, unsigned generator, flaw_t flaw)
{
    problem_t problem = {REDUCE, ops[op], &types[in], &types[out], .n = N};
    bool is_exact = generators[generator].sums_exactly;
    dataset_t input = {0}, gates = {0};
    assert_ok(generate_input(&input, &generators[generator], &problem, 1, &fault));
    assert_ok(generate_input(&gates, is_exact ? &sign_gates : &fading_gates, &problem, 2, &fault));
    double total = op == OP_LOGADDEXP ? -INFINITY : 0;
    for (uint64_t i = 0; i < N; i++)
        if (i != flaw.lost)
            total = round_in(
                flaw.precision,
                take(op, total, (double)value_of_bits(problem.in, element_at(problem.in, input.values, i)),
                     (double)value_of_bits(problem.in, element_at(problem.in, gates.values, i))));
    bits_t output = float_to_bits(problem.out, total);
    const void *values[ROLE_COUNT] = {[ROLE_INPUT] = input.values, [ROLE_GATES] = gates.values};
    tolerance_t tolerance =
        is_exact ? (tolerance_t){0} : tolerance_for(total_type(problem.in, problem.out), DEPTH, false);
    comparison_t flat = {0}, walked = {0};
    reference_t *reference = reference_for(&problem, values);
    reference_compare(reference, REDUCE, tolerance, 0, 1, &output, &flat);
    compare_segments(&problem, values, tolerance, &output, &walked);
    assert_int_equal(flat.wrong_count, walked.wrong_count);
    reference_free(reference);
    dataset_free(&input);
    dataset_free(&gates);
    return flat.wrong_count == 0;
}

static void a_lost_element_shows(void **state)
{
    (void)state;
    static const struct {
        op_id_t op;
        type_id_t in, out;
        unsigned generator;
    } cases[] = {{OP_SUM, TYPE_BF16, TYPE_BF16, GENERATOR_SMALL_INTEGERS},
                 {OP_SUM, TYPE_F32, TYPE_F16, GENERATOR_SMALL_INTEGERS},
                 {OP_SUM, TYPE_U8, TYPE_F32, GENERATOR_SMALL_INTEGERS},
                 {OP_RECURRENCE, TYPE_F32, TYPE_F32, GENERATOR_SMALL_INTEGERS},
                 {OP_LOGADDEXP, TYPE_F32, TYPE_F32, GENERATOR_SCATTERED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint64_t lost[] = {N, 0, N - 1};
        for (size_t k = 0; k < COUNT_OF(lost); k++)
            assert_int_equal(accepts(cases[i].op, cases[i].in, cases[i].out, cases[i].generator,
                                     (flaw_t){lost[k], &types[TYPE_F64]}),
                             lost[k] == N);
    }
}

static void a_lower_precision_shows(void **state)
{
    (void)state;
    static const struct {
        op_id_t op;
        type_id_t type, enough, too_few;
    } cases[] = {{OP_SUM, TYPE_BF16, TYPE_F32, TYPE_F16},
                 {OP_LOGADDEXP, TYPE_F32, TYPE_F64, TYPE_F16},
                 {OP_LOGADDEXP, TYPE_F64, TYPE_F64, TYPE_F32},
                 {OP_RECURRENCE, TYPE_F32, TYPE_F32, TYPE_F16},
                 {OP_RECURRENCE, TYPE_F64, TYPE_F64, TYPE_F32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        type_id_t type = cases[i].type;
        assert_true(accepts(cases[i].op, type, type, GENERATOR_RANDOM, (flaw_t){N, &types[cases[i].enough]}));
        assert_false(
            accepts(cases[i].op, type, type, GENERATOR_RANDOM, (flaw_t){N, &types[cases[i].too_few]}));
    }
}

static uint64_t count_wrong(problem_t problem, const void *in, const void *out)
{
    comparison_t found = {0};
    compare_segments(&problem, (const void *[ROLE_COUNT]){[ROLE_INPUT] = in},
                     tolerance_for(total_type(problem.in, problem.out), 8, false), out, &found);
    return found.wrong_count;
}

// 0x6801 and 0x6802 are 2050 and 2052, and 0x7bff is the largest f16.
static void an_output_is_rounded_once_and_to_the_nearest(void **state)
{
    (void)state;
    problem_t sum = {REDUCE, ops[OP_SUM], &types[TYPE_F32], &types[TYPE_F16], .n = 2};
    assert_int_equal(count_wrong(sum, (float[]){2048, 3.5F}, (uint16_t[]){0x6802}), 0);
    assert_int_equal(count_wrong(sum, (float[]){2048, 3.5F}, (uint16_t[]){0x6801}), 1);
    assert_int_equal(count_wrong(sum, (float[]){65504, 32}, (uint16_t[]){0x7c00}), 0);
    assert_int_equal(count_wrong(sum, (float[]){65504, 32}, (uint16_t[]){0x7bff}), 1);
    assert_int_equal(count_wrong(sum, (float[]){65504, 8}, (uint16_t[]){0x7c00}), 1);
}

static void an_index_is_the_first_of_equals_and_the_first_nan(void **state)
{
    (void)state;
    const float in[] = {-0.0F, 0, -1, NAN, NAN};
    problem_t scan = flat_problem(SCAN_EXCLUSIVE, &types[TYPE_F32], ops[OP_ARGMAX], 5);
    assert_int_equal(count_wrong(scan, in, (int64_t[]){-1, 0, 0, 0, 3}), 0);
    assert_int_equal(count_wrong(scan, in, (int64_t[]){0, 0, 1, 1, 0}), 4);
    scan.op = ops[OP_ARGMIN];
    scan.reverse = true;
    assert_int_equal(count_wrong(scan, in, (int64_t[]){3, 3, 3, 4, -1}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_to_the_nearest_and_ties_to_even),
        cmocka_unit_test(a_lost_element_shows),
        cmocka_unit_test(a_lower_precision_shows),
        cmocka_unit_test(an_output_is_rounded_once_and_to_the_nearest),
        cmocka_unit_test(an_index_is_the_first_of_equals_and_the_first_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
