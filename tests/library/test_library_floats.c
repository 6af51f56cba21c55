// Float results that a plain loop gets right, and that totals taken in another order can spoil.
#include "library_user.h"

#include <math.h>

enum { VOCABULARY = 151936, ROWS = 3, MOST = ROWS * VOCABULARY };
static float values[MOST], gates[MOST], results[MOST];

static scanbench_plan *prepare_scan(scanbench_op op, scanbench_layout layout, uint64_t max_n)
{
    scanbench_plan *plan = NULL;
    scanbench_task task = {0,
                           SCANBENCH_SCAN_INCLUSIVE,
                           SCANBENCH_F32,
                           SCANBENCH_F32,
                           op,
                           layout,
                           .max_n = max_n,
                           .inner = layout == SCANBENCH_AXIS};
    task.on_demand = !facts.is_gpu && !is_thorough(); // a whole plan has many programs that no call here runs
    assert_done(prepare(&tester, task, &plan));
    return plan;
}

static void scan(scanbench_plan *plan, scanbench_arrays arrays)
{
    uint64_t bytes = arrays.n * sizeof(float);
    arrays.in = new_buffer(&tester, values, bytes);
    arrays.out = new_buffer(&tester, NULL, bytes);
    assert_done(apply(plan, arrays));
    download(&tester, arrays.out, 0, results, bytes);
}

// The values are in place.
static void assert_recurs_as_the_loop(scanbench_plan *plan, uint64_t n, float gate)
{
    for (uint64_t i = 0; i < n; i++)
        gates[i] = gate;
    scan(plan, (scanbench_arrays){.n = n, .gates = new_buffer(&tester, gates, n * sizeof *gates)});
    float h = 0;
    for (uint64_t i = 0; i < n; i++) {
        h = gate * h + values[i];
        if (results[i] != h && !(isfinite(h) && fabsf(results[i] - h) <= 1e-5F * h))
            fail_msg("with gates of %g, output %zu is %g, not %g", gate, i, results[i], h);
    }
}

static void a_recurrence_outlasts_a_product_of_gates_that_leaves_the_range(void **state)
{
    (void)state;
    enum { ZEROS = 100000 };
    scanbench_plan *plan = prepare_scan(SCANBENCH_RECURRENCE, SCANBENCH_FLAT, ZEROS + 3);
    for (size_t i = 0; i < ZEROS + 3; i++)
        values[i] = i < ZEROS ? 0 : 1;
    assert_recurs_as_the_loop(plan, ZEROS + 3, 1.01F);
    values[0] = 1e-30F;
    assert_recurs_as_the_loop(plan, 151, 2);
    for (size_t i = 0; i <= 8192; i++)
        values[i] = i ? 1 : INFINITY;
    assert_recurs_as_the_loop(plan, 8193, 0.5F);
    scanbench_free(plan);
}

static void a_running_product_from_zero_stays_zero(void **state)
{
    (void)state;
    enum { N = 1000 };
    scanbench_plan *plan = prepare_scan(SCANBENCH_PRODUCT, SCANBENCH_FLAT, N);
    for (size_t i = 0; i < N; i++)
        values[i] = 0.5F * (float)i;
    scan(plan, (scanbench_arrays){.n = N});
    for (size_t i = 0; i < N; i++)
        if (results[i] != 0)
            fail_msg("output %zu is %g", i, results[i]);
    scanbench_free(plan);
}

// Each call adds a piece to one total, and the first and the third have no elements.
static void pieces_go_on_from_a_total(void **state)
{
    (void)state;
    static const uint64_t lengths[] = {0, 3, 0, 20000, 1};
    enum { N = 20004 };
    for (size_t i = 0; i < N; i++) {
        values[i] = i % 2 ? -0.5F : 2;
        gates[i] = i % 3 ? 1 : -1;
    }
    buffer_t *in = new_buffer(&tester, values, N * sizeof(float)),
             *out = new_buffer(&tester, NULL, N * sizeof(float));
    for (int recurs = 0; recurs < 2; recurs++) {
        float expected = 5, total = 0;
        scanbench_plan *plan =
            prepare_scan(recurs ? SCANBENCH_RECURRENCE : SCANBENCH_PRODUCT, SCANBENCH_FLAT, N);
        buffer_t *kept = new_buffer(&tester, &expected, sizeof expected);
        scanbench_arrays piece = {0, in, out, .initial = kept, .total = kept};
        piece.gates = recurs ? new_buffer(&tester, gates, N * sizeof(float)) : NULL;
        for (size_t k = 0, first = 0; k < COUNT_OF(lengths); first += lengths[k++]) {
            piece.n = lengths[k];
            piece.in_offset = piece.out_offset = piece.gates_offset = first;
            assert_done(apply(plan, piece));
            download(&tester, out, 0, results, N * sizeof(float));
            for (size_t i = first; i < first + piece.n; i++) {
                expected = recurs ? gates[i] * expected + values[i] : expected * values[i];
                assert_true(results[i] == expected);
            }
            download(&tester, kept, 0, &total, sizeof total);
            assert_true(total == expected);
        }
        scanbench_free(plan);
    }
}

// The logits span 24, so most of a row is below a rounding of its sum.
static void fill_with_softmax(float *row, uint64_t seed)
{
    double sum = 0;
    for (size_t i = 0; i < VOCABULARY; i++)
        sum += row[i] = expf((float)random_below(random_at(seed, i), 24000) / 1000);
    for (size_t i = 0; i < VOCABULARY; i++)
        row[i] /= (float)sum;
}

static void running_sums_of_probabilities_never_fall(void **state)
{
    (void)state;
    for (size_t row = 0; row < ROWS; row++)
        fill_with_softmax(values + row * VOCABULARY, row);
    for (uint64_t rows = 1; rows <= ROWS; rows += ROWS - 1) {
        uint64_t n = rows * VOCABULARY;
        scanbench_plan *plan = prepare_scan(SCANBENCH_SUM, rows > 1 ? SCANBENCH_AXIS : SCANBENCH_FLAT, n);
        scan(plan, (scanbench_arrays){.n = n, .length = VOCABULARY});
        for (size_t i = 1; i < n; i++)
            if (i % VOCABULARY && !(results[i] >= results[i - 1]))
                fail_msg("sum %zu of %zu falls from %.9g to %.9g", i, n, results[i - 1], results[i]);
        for (size_t row = 1; row <= rows; row++)
            assert_true(fabsf(results[row * VOCABULARY - 1] - 1) < 1e-4F);
        scanbench_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        USER_TEST(a_recurrence_outlasts_a_product_of_gates_that_leaves_the_range),
        USER_TEST(a_running_product_from_zero_stays_zero), USER_TEST(pieces_go_on_from_a_total),
        USER_TEST(running_sums_of_probabilities_never_fall)};
    return run_as_user(tests, COUNT_OF(tests), NULL);
}
