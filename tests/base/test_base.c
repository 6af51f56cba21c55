#include "base/statistics.h"
#include "base/text.h"
#include "support.h"

#include <inttypes.h>

static void whole_numbers_are_read_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        whole_result_t result;
        uint64_t magnitude;
    } cases[] = {
        {"0", WHOLE_OK, 0},
        {"+007", WHOLE_OK, 7},
        {"1e3", WHOLE_OK, 1000},
        {"2.50E+1", WHOLE_OK, 25},
        {"1200e-2", WHOLE_OK, 12},
        {"5.", WHOLE_OK, 5},
        {"0e999999999999", WHOLE_OK, 0},
        {"0xFf", WHOLE_OK, 255},
        {"9007199254740993", WHOLE_OK, 9007199254740993},
        {"1.8446744073709551615e19", WHOLE_OK, UINT64_MAX},
        {"18446744073709551616", WHOLE_TOO_LARGE, 0},
        {"1e20", WHOLE_TOO_LARGE, 0},
        {"1.5", WHOLE_HAS_FRACTION, 0},
        {"1e-9", WHOLE_HAS_FRACTION, 0},
        {"", WHOLE_NOT_A_NUMBER, 0},
        {".", WHOLE_NOT_A_NUMBER, 0},
        {"1e", WHOLE_NOT_A_NUMBER, 0},
        {"1,000", WHOLE_NOT_A_NUMBER, 0},
        {"--1", WHOLE_NOT_A_NUMBER, 0},
        {"0x", WHOLE_NOT_A_NUMBER, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool negative = true;
        uint64_t magnitude = 0;
        assert_int_equal(parse_whole(cases[i].text, &negative, &magnitude), cases[i].result);
        if (cases[i].result == WHOLE_OK)
            assert_true(!negative && magnitude == cases[i].magnitude);
    }
}

static void random_counts_survive_printing(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 2000; i++) {
        uint64_t value = random_at(1, i) >> (i % 64), parsed = 0;
        char text[40];
        snprintf(text, sizeof text, i % 2 ? "%" PRIu64 : "%" PRIu64 "00e-2", value);
        assert_true(parse_count(text, &parsed));
        assert_int_equal(parsed, value);
    }
}

static void printable_text_has_no_controls_and_is_valid_utf8(void **state)
{
    (void)state;
    text_t text = {0};
    text_append_printable(&text, "caf\xc3\xa9\n\033[31m\xff\xc2\x9b\xe2\x82");
    assert_string_equal(text.chars, "caf\xc3\xa9 ?[31m?????");
    text_free(&text);
}

static void the_interval_is_the_order_statistics_of_the_rounds(void **state)
{
    (void)state;
    // For 17 values the 95% interval of the median runs from the 5th to the 13th.
    double samples[17];
    for (int i = 0; i < 17; i++)
        samples[i] = i * 5 % 17 + 1;
    estimate_t estimate = estimate_median(samples, 17, 1);
    assert_true(estimate.median == 9 && estimate.minimum == 1 && estimate.low == 5 && estimate.high == 13);
}

static void drift_between_rounds_widens_the_interval(void **state)
{
    (void)state;
    double drifting[MIN_ROUNDS][3], mixed[MIN_ROUNDS][3];
    for (int round = 0; round < MIN_ROUNDS; round++) {
        for (int i = 0; i < 3; i++) {
            drifting[round][i] = 10 + round;
            mixed[round][i] = 10 + 3 * i;
        }
    }
    estimate_t wide = estimate_median(*drifting, MIN_ROUNDS, 3),
               narrow = estimate_median(*mixed, MIN_ROUNDS, 3);
    assert_true(wide.median == 13 && wide.low == 10 && wide.high == 16);
    assert_true(narrow.median == 13 && narrow.low == 13 && narrow.high == 13);
}

static void the_interval_covers_the_true_median_19_times_in_20(void **state)
{
    (void)state;
    enum { TRIALS = 2000 };
    unsigned covered = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double samples[40];
        size_t count = MIN_ROUNDS + trial % 33;
        for (size_t i = 0; i < count; i++)
            samples[i] = (double)random_below(random_at(random_at(7, trial), i), 1000001);
        estimate_t estimate = estimate_median(samples, count, 1);
        covered += estimate.low <= 500000 && 500000 <= estimate.high;
    }
    assert_in_range(covered, TRIALS * 95 / 100, TRIALS * 99 / 100);
}

static void mark_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    for (uint64_t i = begin; i < end; i++)
        ((uint8_t *)context)[i]++;
}

static void parallel_for_visits_each_index_once(void **state)
{
    (void)state;
    uint8_t visits[1001] = {0};
    parallel_for(sizeof visits, 7, mark_range, visits);
    for (size_t i = 0; i < sizeof visits; i++)
        assert_int_equal(visits[i], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_read_exactly),
        cmocka_unit_test(random_counts_survive_printing),
        cmocka_unit_test(printable_text_has_no_controls_and_is_valid_utf8),
        cmocka_unit_test(the_interval_is_the_order_statistics_of_the_rounds),
        cmocka_unit_test(drift_between_rounds_widens_the_interval),
        cmocka_unit_test(the_interval_covers_the_true_median_19_times_in_20),
        cmocka_unit_test(parallel_for_visits_each_index_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
