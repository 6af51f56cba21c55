// The importer for nvbench's CSV and JSON.
#include "results/collection.h"
#include "support.h"

#include <inttypes.h>
#include <math.h>

static collection_t files;

// `word` is for --as, and may be NULL.
static status_t import(const char *text, const char *word)
{
    collection_free(&files);
    if (word)
        TRY(assume(&files.assumed, word, &fault));
    return collection_read(&files, write_text("nv.csv", text), &fault);
}

#define HEADER(axes)                     \
    "Benchmark,Device,Device Name," axes \
    ",Skipped,Samples,CPU Time (sec),Noise,GPU Time (sec),Noise,Samples\n"
#define ROW(name, axes) name ",0,Card," axes ",No,400,9e-05,0.5,2e-05,0.1,7\n"

static void the_gpu_time_and_its_own_noise_are_taken(void **state)
{
    (void)state;
    assert_ok(import(HEADER("T,Elements") ROW("cub_inclusive_scan", "F64,1000"), NULL));
    const row_t *row = files.table.rows;
    assert_true(fabs(row->median_us - 20) < 1e-9 && row->samples == 400 && row->bytes == 16000);
    assert_true(fabs(row->ci_high_us - 20 * (1 + 1.96 * 0.1 / 20)) < 1e-9);
    assert_string_equal(row->status, "unverified");
    assert_string_equal(row->cache, "dirty");

    // Once the columns are moved, nothing tells the GPU's noise from the CPU's.
    assert_ok(import("Samples,GPU Time (sec),Noise,Noise,Samples,N,T,Device Name,Benchmark\n"
                     "7,2e-05,0.5,0.1,400,8,U8,Card,reduce\n",
                     NULL));
    row = files.table.rows;
    assert_true(fabs(row->median_us - 20) < 1e-9 && row->samples == NO_COUNT && isnan(row->ci_high_us));
}

static void the_newer_types_and_operators_count_their_bytes(void **state)
{
    (void)state;
    static const struct {
        const char *text, *assumed, *expected;
    } cases[] = {
        {HEADER("T,N") ROW("inclusive_scan", "__nv_bfloat16,10"), NULL, "bf16  sum 40"},
        {HEADER("N") ROW("reduce", "10"), "type=bf16", "bf16  sum 20"},
        {HEADER("T,N") ROW("exclusive_scan", "U8,10"), "out-type=u32", "u8 u32 sum 50"},
        {HEADER("T,N") ROW("inclusive_scan", "F32,10"), "op=recurrence", "f32  recurrence 120"},
        {HEADER("T,N") ROW("ArgMax", "F32,10"), "primitive=reduce", "f32 i64 argmax 40"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(import(cases[i].text, cases[i].assumed));
        const row_t *row = files.table.rows;
        assert_string_equal(intern("%s %s %s %u", row->type, row->out_type, row->op, (unsigned)row->bytes),
                            cases[i].expected);
    }
}

static void the_case_is_inferred_from_users_names(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {HEADER("T{ct},Elements{io} (pow2),Elements{io}") ROW("cub::DeviceReduce::Max", "I16,2^4,16"), NULL,
         "reduce cub i16 max 16 32"},
        {HEADER("Num Elements,T") ROW("ExclusiveSum", "16,float"), NULL,
         "scan-exclusive ExclusiveSum f32 sum 16 128"},
        {HEADER("Array Size") ROW("my_reduction", "16"), "type=u8", "reduce my_reduction u8 sum 16 16"},
        {HEADER("T,Elements") ROW("base", "U32,16"), "primitive=reduce", "reduce base u32 sum 16 64"},
        {HEADER("T,Cells") ROW("reduce", "U32,16"), "size=Cells", "reduce reduce u32 sum 16 64"},
        {HEADER("T") ROW("reduce", "U32"), "n=2^4", "reduce reduce u32 sum 16 64"},
        {HEADER("T,Op,N") ROW("reduce<a, b>", "U32,cuda::minimum<int, int>,16"), NULL,
         "reduce reduce<a,b> u32 min 16 64"},
        {HEADER("T,N") ROW("reduce 5\" wide", "U32,16"), "algorithm=mine", "reduce mine u32 sum 16 64"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(import(cases[i][0], cases[i][1]));
        text_t key = {0};
        const row_t *row = files.table.rows;
        text_printf(&key, "%s %s %s %s %" PRIu64 " %" PRIu64, row->primitive, row->algorithm, row->type,
                    row->op, row->n, row->bytes);
        assert_string_equal(key.chars, cases[i][2]);
        text_free(&key);
    }
}

static void what_is_unclear_is_asked_for(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {HEADER("T,N") ROW("scan", "U32,16"), NULL, "nv.csv:2: nvbench's 'scan' does not tell its primitive"},
        {HEADER("T,N") ROW("reduce_by_key", "U32,16"), NULL, "give --as primitive="},
        {HEADER("T,N") ROW("reduce", "custom_t,16"), NULL, "give --as type="},
        {HEADER("T,Cells") ROW("reduce", "U32,16"), NULL, "--as size=NAME"},
        {HEADER("T,Size,Elements") ROW("reduce", "U32,64,16"), NULL, "either size or elements"},
        {HEADER("T,Elements") ROW("reduce", "U32,1.05E+06"), NULL, "may have been rounded"},
        {HEADER("T,N") ROW("reduce, fast", "U32,16"), NULL,
         "nvbench does not quote a name that holds a comma"},
        {"", "primitive=sort", "primitive is 'sort', not one of"},
        {"", "colour=red", "'colour=red' is not key=value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(import(cases[i][0], cases[i][1]), STATUS_USAGE, cases[i][2]);
}

static void skipped_rows_and_further_axes_are_kept(void **state)
{
    (void)state;
    assert_ok(import(HEADER("T,OffsetT{ct},N") ROW("cub_reduce", "U32,I32,16")
                         ROW("cub_reduce", "U32,I64,16") "cub_reduce,0,Card,U32,I32,32,Yes,,,,,,\n",
                     "type=f32"));
    const row_t *rows = files.table.rows;
    assert_int_equal(files.table.count, 3);
    assert_string_equal(rows[1].params, "benchmark=cub_reduce offsett_ct=I64");
    assert_string_equal(rows[2].params, "");
    assert_string_equal(rows[2].status, "skipped");
    assert_true(rows[2].n == 32 && isnan(rows[2].median_us));
    assert_contains(text_chars(&files.notes), "the file says type=u32, so --as type=f32 is not used");
}

#define JSON(states)                                                                                  \
    "{\"devices\": [{\"id\": 3, \"name\": \"Card\"}], \"benchmarks\": [{\"name\": \"reduce<a, b>\", " \
    "\"states\": [" states "]}]}"
#define STATE(rest)                                                                                   \
    "{\"device\": 3, \"axis_values\": [{\"name\": \"T{ct}\", \"value\": \"I64\"}, {\"name\": \"N\", " \
    "\"value\": \"16\"}], " rest "}"
#define MEAN(value)                                                                          \
    "\"summaries\": [{\"tag\": \"nv/cold/time/gpu/mean\", \"data\": [{\"name\": \"value\", " \
    "\"value\": " value "}]}]"

static void json_is_read_as_the_csv_is(void **state)
{
    (void)state;
    static const char *const timed[] = {JSON(STATE(MEAN("\"2.5e-05\""))),
                                        "\xef\xbb\xbf\r\n " JSON(STATE(MEAN("2.5e-05")))};
    for (size_t i = 0; i < COUNT_OF(timed); i++) {
        assert_ok(import(timed[i], NULL));
        const row_t *row = files.table.rows;
        assert_true(files.table.count == 1 && fabs(row->median_us - 25) < 1e-9 && row->n == 16 &&
                    row->bytes == 128);
        assert_string_equal(row->algorithm, "reduce<a, b>");
        assert_string_equal(row->device, "Card");
        assert_string_equal(row->device_id, "nvbench-3");
    }
    assert_ok(import(JSON(STATE("\"summaries\": null, \"is_skipped\": true")), NULL));
    assert_string_equal(files.table.rows[0].status, "skipped");

    static const char *const cases[][2] = {
        {"{\"devices\": [\n{\"id\": 0", "nv.csv:2: not valid JSON"},
        {"{\"traceEvents\": []}", "this JSON has no list of benchmarks"},
        {"{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1}]}", "no benchmark has nvbench's states"},
        {"{\"meta\": {\"version\": {\"json\": {\"major\": 2}}}, \"benchmarks\": []}",
         "version 2 of nvbench's JSON"},
        {JSON(STATE(MEAN("\"soon\""))), "nv.csv: benchmarks[0].states[0]: GPU Time is 'soon'"},
        {JSON(STATE("\"is_skipped\": false")), "no 'GPU Time (sec)'"},
        {"# Benchmark Results\n\n## reduce\n\n| T | Samples | GPU Time |\n|---|---|---|\n| U32 | 9x | 1.0 us "
         "|\n",
         "with --csv or --json, but not its Markdown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(import(cases[i][0], NULL), STATUS_USAGE, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_time_and_its_own_noise_are_taken),
        cmocka_unit_test(the_newer_types_and_operators_count_their_bytes),
        cmocka_unit_test(the_case_is_inferred_from_users_names),
        cmocka_unit_test(what_is_unclear_is_asked_for),
        cmocka_unit_test(skipped_rows_and_further_axes_are_kept),
        cmocka_unit_test(json_is_read_as_the_csv_is),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    collection_free(&files);
    return failures;
}
