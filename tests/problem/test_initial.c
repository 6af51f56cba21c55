// The reference of a flat array that has an initial value and a total.
#include "problem/reference.h"
#include "support.h"

static const uint8_t bytes[] = {200, 100, 50}, initial = 7;
static const void *const values[ROLE_COUNT] = {[ROLE_INPUT] = bytes, [ROLE_INITIAL] = &initial};

static problem_t sums(primitive_t primitive, bool reverse)
{
    return (problem_t){primitive,       ops[OP_SUM],        &types[TYPE_U8],     &types[TYPE_U32],
                       COUNT_OF(bytes), .reverse = reverse, .has_initial = true, .has_total = true};
}

static uint64_t count_wrong(problem_t problem, const uint32_t *outputs)
{
    comparison_t found = {0};
    compare_segments(&problem, values, (tolerance_t){0}, outputs, &found);
    return found.wrong_count;
}

static void the_initial_value_comes_first(void **state)
{
    (void)state;
    assert_int_equal(count_wrong(sums(SCAN_EXCLUSIVE, false), (uint32_t[]){7, 207, 307}), 0);
    assert_int_equal(count_wrong(sums(SCAN_INCLUSIVE, true), (uint32_t[]){357, 157, 57}), 0);
    assert_int_equal(count_wrong(sums(SCAN_EXCLUSIVE, false), (uint32_t[]){0, 200, 300}), 3);
}

static void the_total_has_it_and_every_element(void **state)
{
    (void)state;
    for (primitive_t primitive = REDUCE; primitive < BASELINE; primitive++) {
        problem_t problem = sums(primitive, false);
        comparison_t found = {0};
        compare_total(&problem, values, (tolerance_t){0}, &(uint32_t){357}, &found);
        assert_int_equal(found.wrong_count, 0);
        compare_total(&problem, values, (tolerance_t){0}, &(uint32_t){350}, &found);
        assert_int_equal(found.wrong_count, 1);
        assert_int_equal(found.expected, 357);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_initial_value_comes_first),
                                       cmocka_unit_test(the_total_has_it_and_every_element)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
