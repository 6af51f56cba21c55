// Verdicts, on invented times whose truth is known.
#include "compare/remarks.h"
#include "compare/verdict.h"
#include "compare/winners.h"
#include "report/report.h"
#include "support.h"

#include <math.h>

static row_t timed(const char *algorithm, uint64_t n, double median_us, double reach)
{
    row_t row = empty_row();
    row.device = row.device_id = "card";
    row.primitive = "reduce";
    row.algorithm = algorithm;
    row.status = "ok";
    row.n = row.bytes = n;
    row.launches = 1;
    row.median_us = median_us;
    row.ci_low_us = median_us / (1 + reach);
    row.ci_high_us = median_us * (1 + reach);
    return row;
}

static verdict_t verdict_on(row_t before, row_t after)
{
    return judge_rows(&before, &after, 0.02).verdict;
}

static void verdicts_use_both_intervals(void **state)
{
    (void)state;
    static const struct {
        double before_reach, after_us, after_reach;
        verdict_t verdict;
    } cases[] = {
        {0.005, 1005, 0.005, VERDICT_SAME},    {0.005, 1100, 0.005, VERDICT_SLOWER},
        {0.005, 900, 0.005, VERDICT_FASTER},   {0.15, 1100, 0.005, VERDICT_UNCLEAR},
        {0.005, 1100, 0.15, VERDICT_UNCLEAR},  {0.05, 1000, 0.05, VERDICT_UNCLEAR},
        {0.005, 1020, 0.005, VERDICT_UNCLEAR}, {0.15, 2000, 0.15, VERDICT_SLOWER},
        {NAN, 1050, NAN, VERDICT_UNCLEAR},     {NAN, 1200, NAN, VERDICT_SLOWER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(verdict_on(timed("a", 1, 1000, cases[i].before_reach),
                                    timed("a", 1, cases[i].after_us, cases[i].after_reach)),
                         cases[i].verdict);
}

static void a_microsecond_between_launches_proves_nothing(void **state)
{
    (void)state;
    row_t before = timed("a", 1, 7, 0), after = timed("a", 1, 8, 0);
    assert_int_equal(verdict_on(before, after), VERDICT_SLOWER);
    before.launches = after.launches = 2;
    assert_int_equal(verdict_on(before, after), VERDICT_UNCLEAR);
}

static void a_case_that_stops_passing_is_broken(void **state)
{
    (void)state;
    static const char *const statuses[] = {"wrong", "failed", "timeout", "skipped"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        row_t good = timed("a", 1, 10, 0), bad = timed("a", 1, NAN, 0);
        bad.status = statuses[i];
        assert_int_equal(verdict_on(good, bad), VERDICT_BROKEN);
        assert_int_equal(verdict_on(bad, good), VERDICT_MISSING);
        assert_int_equal(verdict_on(bad, bad), VERDICT_SAME);
    }
}

static double uniform(uint64_t index)
{
    return (double)random_below(random_at(7, index), 1000001) / 1e6;
}

static void swapping_the_sides_mirrors_the_verdict(void **state)
{
    (void)state;
    size_t seen[VERDICT_COUNT] = {0};
    for (uint64_t i = 0; i < 100000; i += 4) {
        double time = exp(10 * uniform(i));
        row_t a = timed("a", 1, time, 0.1 * pow(uniform(i + 1), 3));
        row_t b = timed("a", 1, time * (0.8 + 0.4 * uniform(i + 2)), 0.1 * pow(uniform(i + 3), 3));
        verdict_t there = verdict_on(a, b), back = verdict_on(b, a);
        seen[there]++;
        assert_int_equal(back, there == VERDICT_SLOWER   ? VERDICT_FASTER
                               : there == VERDICT_FASTER ? VERDICT_SLOWER
                                                         : there);
        assert_true(there != VERDICT_SLOWER || b.median_us > 1.02 * a.median_us);
    }
    for (verdict_t verdict = VERDICT_FASTER; verdict <= VERDICT_SLOWER; verdict++)
        assert_true(seen[verdict] > 100);
}

enum { ALGORITHMS = 5, SIZES = 5, CASES = ALGORITHMS * SIZES };
static const char *const names[ALGORITHMS] = {"a", "b", "c", "d", "e"};

// Returns how many cases are called slower. Everything, the first size and the first algorithm each slow
// down.
static size_t count_slower(double reach, double everything, double one_size, double one_algorithm)
{
    row_t before[CASES], after[CASES];
    pair_t pairs[CASES];
    for (size_t i = 0; i < CASES; i++) {
        size_t algorithm = i % ALGORITHMS, size = i / ALGORITHMS;
        double factor = everything * (size ? 1 : one_size) * (algorithm ? 1 : one_algorithm);
        before[i] = timed(names[algorithm], size, 1000, reach);
        after[i] = timed(names[algorithm], size, 1000 * factor, reach);
        pairs[i] = judge_rows(&before[i], &after[i], 0.02);
    }
    allow_for_drift(pairs, CASES, 0.02);
    size_t slower = 0;
    for (size_t i = 0; i < CASES; i++)
        slower += pairs[i].verdict == VERDICT_SLOWER;
    return slower;
}

static void drift_excuses_a_noisy_machine_but_hides_no_real_change(void **state)
{
    (void)state;
    assert_int_equal(count_slower(0.15, 1, 1.6, 1), 0);
    assert_int_equal(count_slower(0.15, 1, 1.6, 2), SIZES);
    assert_int_equal(count_slower(0.15, 2, 1, 1), CASES);
    assert_int_equal(count_slower(0.005, 1, 1, 1.1), SIZES);
    assert_int_equal(count_slower(0.005, 1, 1.1, 1), ALGORITHMS);
    assert_int_equal(count_slower(0.005, 1.1, 1, 1), CASES);
}

static void only_the_slow_card_of_a_model_is_named(void **state)
{
    (void)state;
    static const char *const cards[] = {"GPU-fair", "GPU-slow", "GPU-fast", "GPU-plain", "GPU-other"};
    static const double times[] = {1000, 1200, 800, 1001, 5000};
    table_t table = {0};
    for (size_t card = 0; card < COUNT_OF(cards); card++) {
        for (uint64_t n = 1; n <= 10; n++) {
            row_t row = timed("a", n, card == 1 && n < 8 ? 1000 : times[card], 0.003);
            row.device = card == 4 ? "another model" : row.device;
            row.device_id = cards[card];
            table_add(&table, &row);
        }
    }
    text_t notes = {0};
    note_slow_cards(&table, 0.02, &notes);
    assert_string_equal(text_chars(&notes),
                        "The card GPU-slow is slower than the others of its model, card, in 3 of 10 "
                        "cases; over all of them it takes 1.056 times as long.\n");
    text_free(&notes);
    table_free(&table);
}

static void a_winner_changes_only_when_it_is_beaten_or_stops(void **state)
{
    (void)state;
    const row_t rows[] = {timed("a", 1, 100, 0.01), timed("b", 1, 200, 0.01), timed("a", 2, 101, 0.01),
                          timed("b", 2, 100, 0.01), timed("b", 3, 100, 0.01), timed("a", 4, 200, 0.01),
                          timed("b", 4, 100, 0.01), timed("a", 5, 100, 0.01)};
    const row_t *pointers[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        pointers[i] = &rows[i];
    assert_string_equal(name_winning_algorithms(&(group_t){pointers, COUNT_OF(rows), COUNT_OF(rows)}, 0.02),
                        "a from 1 (a tie at 1 of 2 sizes), b from 4, a from 5 (where b did not run)");
    assert_string_equal(name_winning_algorithms(&(group_t){pointers + 2, 2, 2}, 0.02),
                        "b from 2 (a tie with a)");

    row_t fast = timed("a", 1, 100, 2), slow = timed("b", 1, 300, 2);
    assert_int_equal(verdict_on(fast, slow), VERDICT_UNCLEAR);
    assert_false(times_tie(&fast, &slow, 0.02));
}

static void only_a_large_array_far_beyond_its_ceiling_is_doubted(void **state)
{
    (void)state;
    static const struct {
        uint64_t bytes;
        const char *cache, *in_place;
        double percent, reach;
        bool doubted;
    } cases[] = {
        {128 * MIB, "cold", "false", 1800, 0, true}, {128 * MIB, "dirty", "false", 250, 0, true},
        {128 * MIB, "cold", "false", 150, 0, false}, {128 * MIB, "cold", "false", 250, 0.5, false},
        {64 * KIB, "cold", "false", 1800, 0, false}, {128 * MIB, "cold", "true", 250, 0, false},
        {32 * MIB, "hot", "false", 500, 0, false},   {32 * MIB, "hot", "false", 1800, 0, true},
        {2048 * MIB, "hot", "false", 250, 0, true},  {128 * MIB, "cold", "false", NAN, 0, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        row_t row = timed("a", cases[i].bytes, 100, cases[i].reach),
              honest = timed("a", cases[i].bytes, 1000, 0);
        row.cache = cases[i].cache;
        row.in_place = cases[i].in_place;
        row.pct_of_ceiling = cases[i].percent;
        assert_int_equal(row_competes(&row), !cases[i].doubted);
        assert_int_equal(verdict_on(honest, row), cases[i].doubted ? VERDICT_UNCLEAR : VERDICT_FASTER);
    }
}

static void a_table_of_segments_shows_the_row_that_matters(void **state)
{
    (void)state;
    row_t rows[] = {timed("a", 1 << 26, 11, 0), timed("a", 1 << 26, 222, 0), timed("a", 1 << 26, NAN, 0),
                    timed("a", 1 << 26, NAN, 0)};
    rows[0].segments = rows[1].segments = "100";
    rows[0].pct_of_ceiling = 2000;
    rows[2].segments = rows[3].segments = "7";
    rows[2].status = "skipped";
    rows[3].status = "wrong";
    text_t text = {0};
    summarise_winners(&(table_t){rows, .count = COUNT_OF(rows)}, &text);
    assert_non_null(strstr(text.chars, " 222.0"));
    assert_non_null(strstr(text.chars, " wrong"));
    text_free(&text);
}

static void a_shape_is_part_of_a_case_where_the_user_chose_it(void **state)
{
    (void)state;
    for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count; algorithm++) {
        row_t row = timed(algorithm->name, 1, 1, 0);
        row.primitive = algorithm->traits & IS_BASELINE ? "baseline" : "reduce";
        row.wg = "64";
        assert_int_equal(*case_of(&row).wg != '\0', (algorithm->traits & TAKES_SHAPE) != 0);
        row.params = "rows=8 " PINNED_PARAM;
        assert_string_equal(case_of(&row).params, row.params);
    }
    row_t tuned = timed("tuned", 1, 1, 0), other = tuned;
    tuned.params = WITHOUT_PARAM "vendor design=a";
    assert_false(rows_match(&tuned, &other, BY_CASE));
    other.params = WITHOUT_PARAM "vendor design=b";
    assert_true(rows_match(&tuned, &other, BY_CASE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_use_both_intervals),
        cmocka_unit_test(a_microsecond_between_launches_proves_nothing),
        cmocka_unit_test(a_case_that_stops_passing_is_broken),
        cmocka_unit_test(swapping_the_sides_mirrors_the_verdict),
        cmocka_unit_test(drift_excuses_a_noisy_machine_but_hides_no_real_change),
        cmocka_unit_test(only_the_slow_card_of_a_model_is_named),
        cmocka_unit_test(a_winner_changes_only_when_it_is_beaten_or_stops),
        cmocka_unit_test(only_a_large_array_far_beyond_its_ceiling_is_doubted),
        cmocka_unit_test(a_table_of_segments_shows_the_row_that_matters),
        cmocka_unit_test(a_shape_is_part_of_a_case_where_the_user_chose_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
