// Result rows and files.
#include "plot/gnuplot.h"
#include "report/report.h"
#include "support.h"

#include <math.h>
#include <sys/resource.h>

static table_t table;
static file_report_t report;
static fault_t note;

static int empty_table(void **state)
{
    (void)state;
    table_free(&table);
    return 0;
}

static row_t timed_row(const char *backend, const char *primitive, const char *algorithm, double median_us)
{
    row_t row = empty_row();
    row.schema = RESULTS_SCHEMA;
    row.device = row.device_id = "card";
    row.backend = backend;
    row.primitive = primitive;
    row.algorithm = algorithm;
    row.type = "u32";
    row.n = 1000;
    row.bytes = 8000;
    row.status = "ok";
    row.median_us = median_us;
    return row;
}

static const char *write_rows(const row_t *rows, size_t count, open_mode_t mode)
{
    const char *path = write_text("rows.csv", "");
    file_t file;
    assert_ok(result_file_open(&file, path, mode, &table, &note, &fault));
    assert_ok(result_file_append(&file, rows, count, &fault));
    assert_ok(file_close(&file, STATUS_OK, &fault));
    return path;
}

static void the_columns_are_the_published_ones(void **state)
{
    (void)state;
    assert_string_equal(
        read_text(write_rows(NULL, 0, OPEN_NEW)),
        "schema,device,device_id,backend,primitive,algorithm,type,op,n,wg,items,params,in_place,"
        "offset,input,cache,status,reason,max_error,repeatable,samples,median_us,min_us,ci_low_us,"
        "ci_high_us,launches,bytes,gb_per_s,pct_of_ceiling,reference,speedup_vs_reference,host,"
        "driver,compiler,cub_version,scanbench_version,seed,utc_time,throttling,timer,"
        "shard,shards,shard_cases,source_digest,warning,shape,axis,segments,reverse,segment_count,out_type,"
        "gates,input_digest,out_offset,monotone,host_us,name,keys,index_type,inner,pitch\r\n");
}

static void awkward_text_survives_and_is_never_a_formula(void **state)
{
    static const char *const texts[] = {"a,\"b\";c", "=cmd|' /C calc'!A0", "'=quoted", "-1+2",
                                        "@x",        "caf\xc3\xa9",        "'plain"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        row_t row = timed_row("cuda", "reduce", "tuned", 1.25);
        row.device = texts[i];
        row.n = (UINT64_C(1) << 53) + 1;
        const char *path = write_rows(&row, 1, OPEN_NEW), *cell = strstr(read_text(path), "\n1,") + 3;
        assert_null(strchr("=+-@", cell[*cell == '"']));
        assert_ok(results_read(path, &table, &report, &fault));
        assert_string_equal(table.rows[0].device, texts[i]);
        assert_true(table.rows[0].n == row.n && table.rows[0].median_us == 1.25 &&
                    isnan(table.rows[0].min_us));
        empty_table(state);
    }
}

static void a_file_with_fewer_columns_is_resumed(void **state)
{
    row_t row = timed_row("cuda", "reduce", "tuned", 1);
    text_t old = {0};
    text_add(&old, read_text(write_rows(NULL, 0, OPEN_NEW)));
    old.length = (size_t)(strstr(old.chars, ",shard,") - old.chars);
    text_add(&old, "\r\n1,card,cut sh");
    const char *path = write_text("rows.csv", old.chars);
    text_free(&old);

    file_t file;
    assert_ok(result_file_open(&file, path, OPEN_RESUME, &table, &note, &fault));
    assert_contains(note.message, "rows.csv:2: the last row was cut short");
    row.shard = row.shards = row.shard_cases = 1;
    assert_ok(result_file_append(&file, &row, 1, &fault));
    assert_ok(file_close(&file, STATUS_OK, &fault));
    empty_table(state);
    assert_ok(results_read(path, &table, &report, &fault));
    assert_true(table.count == 1 && table.rows[0].median_us == 1 && report.same_layout &&
                !*report.note.message);
}

static void a_write_that_fails_leaves_the_earlier_rows_whole(void **state)
{
    (void)state;
    row_t rows[] = {timed_row("cuda", "reduce", "tuned", 1), timed_row("cuda", "reduce", "local", 2)};
    const char *path = write_rows(rows, 1, OPEN_NEW);
    size_t size = strlen(read_text(path));
    file_t file;
    assert_fails(result_file_open(&file, path, OPEN_NEW, &table, &note, &fault), STATUS_USAGE, "exists");
    assert_ok(result_file_open(&file, path, OPEN_RESUME, &table, &note, &fault));

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size + 20, before.rlim_max});
    status_t status = result_file_append(&file, &rows[1], 1, &fault);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_fails(status, STATUS_USAGE, "cannot write");
    assert_ok(file_close(&file, STATUS_OK, &fault));
    assert_int_equal(strlen(read_text(path)), size);
}

static void rows_are_set_beside_their_ceiling_and_the_same_cards_cub(void **state)
{
    (void)state;
    row_t rows[] = {
        timed_row("cuda", "baseline", "copy", 2),          timed_row("cuda", "scan-inclusive", "cub", 10),
        timed_row("opencl", "baseline", "copy", 4),        timed_row("opencl", "scan-inclusive", "tuned", 8),
        timed_row("opencl", "scan-inclusive", "tuned", 8), timed_row("opencl", "reduce", "tuned", 8),
    };
    rows[4].device_id = "another card";
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        table_add(&table, &rows[i]);
    deriver_t deriver = {0};
    derive_columns(&deriver, &table, 0);
    deriver_free(&deriver);
    const row_t *row = &table.rows[3];
    assert_true(row->gb_per_s == 1 && row->pct_of_ceiling == 50 && row->speedup_vs_reference == 1.25);
    assert_string_equal(row->reference, "cub");
    for (row++; row < table.rows + table.count; row++)
        assert_true(isnan(row->pct_of_ceiling) && isnan(row->speedup_vs_reference) && !*row->reference);
}

static void add_case(const char *primitive, const char *algorithm, const char *wg, uint64_t n,
                     double median_us)
{
    row_t row = timed_row("cuda", primitive, algorithm, median_us);
    row.wg = wg;
    row.items = *wg ? 4 : NO_COUNT;
    row.n = n;
    row.bytes = 8 * n;
    row.ci_low_us = row.ci_high_us = median_us;
    row.status = isnan(median_us) ? "wrong" : "ok";
    table_add(&table, &row);
}

// Valid until the next call.
static const char *closing_table(const char *width)
{
    static text_t summary;
    deriver_t deriver = {0};
    derive_columns(&deriver, &table, 0);
    deriver_free(&deriver);
    setenv("COLUMNS", width, 1);
    text_clear(&summary);
    summarise_winners(&table, &summary);
    summarise_outcomes(&table, &summary);
    return summary.chars;
}

static void a_sweep_closes_with_each_algorithm_at_its_best_shape(void **state)
{
    (void)state;
    const uint64_t large = 1 << 24;
    add_case("baseline", "copy", "", 1000, 40);
    add_case("baseline", "copy", "", large, 100);
    add_case("scan-inclusive", "cub", "", 1000, 50);
    add_case("scan-inclusive", "cub", "", large, 250);
    add_case("scan-inclusive", "tuned", "", 1000, 50.5);
    add_case("scan-inclusive", "tuned", "", large, 125);
    add_case("scan-inclusive", "mine", "64", 1000, 60);
    add_case("scan-inclusive", "mine", "32x8", 1000, 70);
    add_case("scan-inclusive", "mine", "64", large, 300);
    add_case("scan-inclusive", "mine", "32x8", large, 200);
    add_case("scan-inclusive", "lazy", "64", 1000, NAN);
    add_case("scan-inclusive", "lazy", "64", large, 5);
    const char *text = closing_table("200");
    assert_contains(text, "  n                 1000         2^24\n"
                          "  cub              =50.0          250\n"
                          "  tuned            =50.5         *125\n"
                          "  mine              60.0  64/4    200  32x8/4\n"
                          "  lazy             wrong        !5.00  64/4\n"
                          "  copy (ceiling)    40.0          100\n"
                          "  fastest: GB/s     0.16         1074\n"
                          "  of copy ceiling    80%          80%\n"
                          "  vs cub           1.00x        2.00x\n");
    assert_contains(
        text,
        "mine takes 200 us at n = 2^24 with wg=32x8 items=4, which is 50% of the copy ceiling. It takes "
        "1.60 times as long as tuned, and is 1.25 times as fast as cub.\n");
    assert_contains(text, "warning: lazy is far beyond its ceiling in 1 case");
    assert_contains(text, "12 cases: 11 ok, 1 wrong, 0 failed, 0 timeout, 0 skipped; 1 with a warning\n");
    for (const row_t *row = table.rows; row < table.rows + table.count; row++)
        assert_string_equal(
            row->warning,
            row->median_us == 5
                ? "far beyond its ceiling: 20.0 times as fast as copy, so it may be skipping work"
                : "");
}

static void the_closing_table_fits_the_terminal_and_loses_no_size(void **state)
{
    (void)state;
    for (uint64_t n = 1001; n <= 1040; n++) {
        add_case("reduce", "local", "1024", n, (double)n + 4000);
        add_case("reduce", "a-kernel-with-a-name-that-is-far-too-long", "32x8", n, (double)n + 7000);
    }
    static const char *const widths[] = {"50", "80", "120"};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const char *text = closing_table(widths[i]);
        for (const char *line = text; *line; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 0, strtoul(widths[i], NULL, 10));
        for (uint64_t n = 1001; n <= 1040; n++) {
            assert_contains(text, format_size(n + 4000).chars);
            assert_contains(text, format_size(n + 7000).chars);
        }
    }
}

static void text_for_gnuplot_holds_nothing_that_it_acts_on(void **state)
{
    (void)state;
    text_t script = {0};
    gnuplot_quote(&script, "a`1`\"\n@\\");
    assert_string_equal(script.chars, "\"a\\140\\061\\140\\042\\012\\100\\134\"");
    text_free(&script);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, empty_table)
    const struct CMUnitTest tests[] = {
        TEST(the_columns_are_the_published_ones),
        TEST(awkward_text_survives_and_is_never_a_formula),
        TEST(a_file_with_fewer_columns_is_resumed),
        TEST(a_write_that_fails_leaves_the_earlier_rows_whole),
        TEST(rows_are_set_beside_their_ceiling_and_the_same_cards_cub),
        TEST(a_sweep_closes_with_each_algorithm_at_its_best_shape),
        TEST(the_closing_table_fits_the_terminal_and_loses_no_size),
        TEST(text_for_gnuplot_holds_nothing_that_it_acts_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
