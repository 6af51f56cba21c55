// Result files as people save them: the same rows as from the clean file, or a message that says why not.
#include "results/collection.h"
#include "support.h"

#include <math.h>
#include <unistd.h>

static collection_t files;

static int forget_files(void **state)
{
    (void)state;
    collection_free(&files);
    return 0;
}

static status_t read_csv(const char *text)
{
    collection_free(&files);
    return collection_read(&files, write_text("rows.csv", text), &fault);
}

#define HEADER "schema,device,backend,primitive,algorithm,type,op,n,wg,status,median_us,ci_high_us,bytes\n"
#define SEMICOLONS \
    "schema;device;backend;primitive;algorithm;type;op;n;wg;status;median_us;ci_high_us;bytes\n"
#define CASE "1,card,cuda,reduce,local,u32,sum,"
#define ROW CASE "1048576,1024,ok,1234.5,1300,4194304\n"
#define OTHER_ROW CASE "8,1024,ok,2.5,3,32\n"
#define SEMICOLON_CASE "1;card;cuda;reduce;local;u32;sum;"

static void assert_is_the_row(void)
{
    assert_int_equal(files.table.count, 1);
    const row_t *row = files.table.rows;
    assert_true(row->n == 1048576 && row->median_us == 1234.5 && row->bytes == 4194304);
    assert_string_equal(row->device, "card");
    assert_string_equal(row->wg, "1024");
    assert_string_equal(row->status, "ok");
}

static void saved_forms_give_the_clean_files_row(void **state)
{
    (void)state;
    static const char *const forms[] = {
        HEADER ROW,
        "\xef\xbb\xbf" HEADER "\r\n,,,\n" HEADER ROW ROW,
        "My \"fast\" run; March, 5\" disk\n\nsep=,\n" HEADER ROW,
        SEMICOLONS SEMICOLON_CASE "1.048.576;1.024;ok;1.234,5;1.300,0;4\xc2\xa0"
                                  "194\xc2\xa0"
                                  "304\r",
        SEMICOLONS SEMICOLON_CASE "1,048576E+06;1024,0;ok;1,2345E+03;NA;4,19E+06",
        HEADER CASE "\"1,048,576\",1024.0,ok,\"1,234.50\",\"1,300\",4194304.0\n",
        HEADER "1, card ,CUDA,Reduce,local,U32,Sum,1048576,1024,OK,\"1234,5\",,4194304,,\n",
        "\tN\tBytes\tMedian us\tschema\tDEVICE\tbackend\tprimitive\talgorithm\ttype\top\tstatus\twg\tnotes\n"
        "0\t1048576\t4194304\t1234,5\t1\t\"card\"\tcuda\treduce\tlocal\tu32\tsum\tok\t1024\n",
        HEADER ROW SEMICOLONS SEMICOLON_CASE "1048576;1024;ok;1234,5;1300;4194304\n",
        HEADER CASE "1048576,1024,ok,1234.5,1300,4194304" HEADER ROW,
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(read_csv(forms[i]));
        assert_is_the_row();
        assert_string_equal(text_chars(&files.notes), "");
    }
}

static void utf16_is_read_in_both_byte_orders(void **state)
{
    static const char text[] = HEADER ROW;
    for (size_t big = 0; big < 2; big++) {
        unsigned char bytes[2 * sizeof text] = {big ? 0xfe : 0xff, big ? 0xff : 0xfe};
        for (size_t i = 0; text[i]; i++)
            bytes[2 + 2 * i + big] = (unsigned char)text[i];
        assert_ok(collection_read(&files, write_file("wide.csv", bytes, sizeof bytes), &fault));
        assert_is_the_row();
        forget_files(state);
    }
}

static void a_short_exponent_is_taken_only_where_bytes_vouch_for_it(void **state)
{
    (void)state;
    assert_ok(read_csv(HEADER CASE "1.00E+06,1,ok,2.5,3,4000000\n"));
    assert_int_equal(files.table.rows[0].n, 1000000);
    assert_fails(read_csv(HEADER CASE "1.00E+06,1,ok,2.5,3,4000004\n"), STATUS_USAGE,
                 "may have been rounded");
    assert_fails(read_csv(HEADER CASE "1.05E+06,1,ok,2.5,3,4.20E+06\n"), STATUS_USAGE,
                 "may have been rounded");
}

static void doubtful_files_get_file_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n \n", "rows.csv is empty"},
        {"a,b\n1,2\n", "rows.csv:1: not a result file"},
        {"algorithm,median_us\n", "rows.csv:1: the header has no 'schema' column"},
        {"N," HEADER, "rows.csv:1: the header has two 'n' columns"},
        {ROW HEADER OTHER_ROW, "rows.csv:1: this looks like a row, but the header is below it, on line 2"},
        {HEADER "1,card\n" ROW, "rows.csv:2: 2 cells, but the header has 13"},
        {HEADER CASE "8,1,ok,2,5,3,32\n", "rows.csv:2: 14 cells, but the header has 13"},
        {HEADER ROW "1,\"card,cuda\n" ROW, "rows.csv:3: a quote is never closed"},
        {HEADER "1,\"card,cuda\n1,\"card\",x\n", "rows.csv:2: a quote is never closed"},
        {HEADER "2,card,cuda,sort,local,u32,sum,many,1,ok,2.5,3,32\n", "rows.csv:2: schema is 2"},
        {HEADER CASE "1.05E+06,1,ok,2.5,3,4194304\n",
         "rows.csv:2: n is '1.05E+06', which may have been rounded"},
        {HEADER CASE "8,1,ok,fast,3,32\n", "rows.csv:2: median_us is 'fast'"},
        {HEADER CASE "8,1,ok,-2.5,3,32\n", "rows.csv:2: median_us is '-2.5'"},
        {HEADER CASE "8,1,fine,2.5,3,32\n", "rows.csv:2: status is 'fine'"},
        {HEADER CASE "8,1,ok,3808,3.9,32\n", "rows.csv:2: median_us (3808) is outside its interval"},
        {HEADER CASE "8,1,ok,\"3,808\",,32\n", "rows.csv:2: median_us is '3,808', whose mark may be"},
        {SEMICOLONS SEMICOLON_CASE "1.000;1;ok;3;4;4000\n", "rows.csv:2: n is '1.000', whose mark may be"},
        {HEADER ROW OTHER_ROW CASE "1048576,1024,ok,1200,1300,4194304\n",
         "rows.csv:4: a second row for the case of"},
        {"profile_schema,metric\n", "rows.csv:1: this is a profile"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(read_csv(cases[i][0]), STATUS_USAGE, cases[i][1]);
}

static void a_crash_at_any_byte_loses_only_the_last_row(void **state)
{
    (void)state;
    row_t row = empty_row();
    row.schema = row.shard = 1;
    row.device = "a \"card\", quoted";
    row.primitive = "reduce";
    row.algorithm = row.type = "u32";
    row.status = "ok";
    row.median_us = 12.25;
    row.n = row.bytes = row.shards = row.shard_cases = 120;
    text_t csv = {0};
    csv_append_header(&csv);
    csv_append_row(&csv, &row);
    size_t first_row_end = csv.length;
    row.n++;
    csv_append_row(&csv, &row);
    for (size_t length = csv.length - 3; length > first_row_end; length--) {
        csv.chars[length] = '\0';
        assert_ok(read_csv(csv.chars));
        assert_int_equal(files.table.count, 1);
        assert_contains(text_chars(&files.notes), "rows.csv:3: the last row was cut short");
    }
    text_free(&csv);

    assert_ok(read_csv(HEADER ROW "1,card,cu" HEADER OTHER_ROW "1,card\n"));
    assert_int_equal(files.table.count, 2);
    assert_contains(text_chars(&files.notes),
                    "rows.csv:3: the last row was cut short, and is left out; so is line 5");
}

static void the_limits_are_named(void **state)
{
    static const struct {
        const char *start, *filler;
        size_t count;
        const char *message;
    } cases[] = {
        {"1,", "x", 9000, "rows.csv:2: a cell is longer than 8192 bytes"},
        {"1,", "x", 70000, "rows.csv:2: the line is longer than 65536 bytes"},
        {"1,", "x,", 300, "rows.csv:2: more than 256 cells"},
        {"1,\"", "x\n", 70000, "rows.csv:2: a quote is not closed within 8192 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_t csv = {0};
        text_printf(&csv, HEADER "%s", cases[i].start);
        for (size_t count = 0; count < cases[i].count; count++)
            text_add(&csv, cases[i].filler);
        assert_fails(read_csv(csv.chars), STATUS_USAGE, cases[i].message);
        text_free(&csv);
    }
    forget_files(state);
    const char *path = write_text("huge.csv", HEADER);
    assert_int_equal(truncate(path, (off_t)3 << 30), 0);
    assert_fails(collection_read(&files, path, &fault), STATUS_USAGE, "larger than the limit of 2 GiB");
}

static void a_profile_is_gathered_by_case(void **state)
{
    (void)state;
#define PROFILE \
    "profile_schema,device,backend,primitive,algorithm,type,op,n,launch,metric,value,unit,source\n"
    files.takes_profiles = true;
    assert_ok(collection_read(&files,
                              write_text("p.csv", PROFILE CASE "8,1,gap_before,-0.5,us,measured\n" CASE
                                                               "9,,time,2,us,measured\n" CASE
                                                               "8,,diagnosis,\"Slow, it is.\",,derived\n"),
                              &fault));
    assert_true(files.profile_count == 2 && files.profiles[0].count == 2);
    const metric_t *metrics = files.profiles[0].metrics;
    assert_true(metrics[0].launch == 1 && metrics[0].value == -0.5 && metrics[1].launch == NO_COUNT);
    assert_string_equal(metrics[1].sentence, "Slow, it is.");

    static const char *const cases[][2] = {
        {PROFILE CASE "8,1,time,long,us,measured\n", "p.csv:2: time is 'long'"},
        {PROFILE CASE "8,1,time,1,us,guessed\n", "p.csv:2: source is 'guessed'"},
        {PROFILE CASE "8,1,time,1,us,measured\n" CASE "8,1,time,2,us,measured\n",
         "p.csv:3: a second value of 'time'"},
        {PROFILE "2,card,cuda,reduce,local,u32,sum,8,1,time,1,us,measured\n", "p.csv:2: profile_schema is 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(collection_read(&files, write_text("p.csv", cases[i][0]), &fault), STATUS_USAGE,
                     cases[i][1]);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, forget_files)
    const struct CMUnitTest tests[] = {
        TEST(saved_forms_give_the_clean_files_row),
        TEST(utf16_is_read_in_both_byte_orders),
        TEST(a_short_exponent_is_taken_only_where_bytes_vouch_for_it),
        TEST(doubtful_files_get_file_line_and_cause),
        TEST(a_crash_at_any_byte_loses_only_the_last_row),
        TEST(the_limits_are_named),
        TEST(a_profile_is_gathered_by_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
