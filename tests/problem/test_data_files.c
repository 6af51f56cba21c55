// Users' data files.
#include "support.h"

#include <math.h>

static dataset_t dataset;
static fault_t note;

static status_t read_as(const type_t *type, const char *path)
{
    dataset_free(&dataset);
    dataset.type = type;
    note.message[0] = '\0';
    return dataset_read(&dataset, path, &note, &fault);
}

static void assert_holds(const void *values, size_t bytes)
{
    assert_int_equal(dataset.n * dataset.type->bytes, bytes);
    assert_memory_equal(dataset.values, values, bytes);
}

static void text_reads_the_same_however_it_was_saved(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "1\n-2\n1000\n",
        "1\n-2\n1000",
        "1\r\n-2\r\n1000\r\n",
        "1\r-2\r1000\r",
        "\357\273\2771\n-2\n1000\n",
        "value\n1\n-2\n1000\n",
        "\xef\xbb\xbf\"time (s)\"\r\n\r\n1\r\n\r\n-2\r\n1000\r\n\r\n",
        "+1.0\n-2.00\n1e3\n",
        "  1\t\n\xc2\xa0-2\n1.0E+03 \n",
        "\"1\",\n\"-2\",\n,\n1000;;\n",
        "# made by savetxt\n1\n\342\210\2222\n1000\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(read_as(&types[TYPE_I32], write_text("data.txt", forms[i])));
        assert_holds((int32_t[]){1, -2, 1000}, 12);
        assert_ok(read_as(&types[TYPE_F32], write_text("data.txt", forms[i])));
        assert_holds((float[]){1, -2, 1000}, 12);
    }
    static const char little[] = {'\xff', '\xfe', '1', 0, '\r', 0, '\n', 0, 0x12, 0x22, '2', 0};
    static const char big[] = {'\xfe', '\xff', 0, '1', 0, '\r', 0, '-', 0, '2'};
    assert_ok(read_as(&types[TYPE_I32], write_file("data.txt", little, sizeof little)));
    assert_holds((int32_t[]){1, -2}, 8);
    assert_ok(read_as(&types[TYPE_I32], write_file("data.txt", big, sizeof big)));
    assert_holds((int32_t[]){1, -2}, 8);
}

static void a_header_is_reported_and_inf_and_nan_are_not_headers(void **state)
{
    (void)state;
    assert_ok(read_as(&types[TYPE_U8], write_text("data.txt", "\ncount\n1\n")));
    assert_contains(note.message, "data.txt:2: took 'count' as a header");
    assert_ok(read_as(&types[TYPE_F64], write_text("data.txt", "NaN\n-inf\nInfinity\n")));
    const double *values = dataset.values;
    assert_true(dataset.n == 3 && isnan(values[0]) && values[1] == -INFINITY && values[2] == INFINITY);
}

static void a_missing_value_is_never_dropped_in_silence(void **state)
{
    (void)state;
    assert_ok(read_as(NULL, write_text("data.csv", "x\n\"\"\n1.0\n\"\"\n")));
    const double *values = dataset.values;
    assert_true(dataset.n == 3 && isnan(values[0]) && values[1] == 1 && isnan(values[2]));
    assert_contains(note.message, "data.csv:2: took \"\" as NaN (2 in all)");
    assert_ok(read_as(NULL, write_text("data.csv", "1\n\n3\n\n")));
    assert_holds((int32_t[]){1, 3}, 8);
    assert_contains(note.message, "data.csv:3: passed over a blank line above this value (1 in all)");
}

static void a_bad_cell_gets_file_line_and_cause(void **state)
{
    (void)state;
    static const struct {
        type_id_t type;
        const char *text, *message;
    } cases[] = {
        {TYPE_U8, "1\n\n256\n", "data.txt:3: '256' does not fit u8, which holds 0 to 255"},
        {TYPE_U32, "-1\n", "data.txt:1: '-1' does not fit u32"},
        {TYPE_I32, "-2147483648\r\n2147483648\r\n", "data.txt:2: '2147483648' does not fit i32"},
        {TYPE_U64, "18446744073709551616\n", "does not fit u64"},
        {TYPE_I64, "1.5\n", "not a whole number"},
        {TYPE_I32, "nan\n1\n", "data.txt:1: 'nan' does not fit i32"},
        {TYPE_F32, "1e39\n", "does not fit f32"},
        {TYPE_F32, "1e-60\n", "does not fit f32"},
        {TYPE_F32, "\"1,5\"\n2\n", "data.txt:1: '1,5' is not a number (write one a line"},
        {TYPE_F32, "1,5\n2\n", "one number, write it with a decimal point"},
        {TYPE_F32, ",x\n0,5\n", "data.txt:2: '0,5' looks like 2 columns, and only one is read"},
        {TYPE_F32, "a;b;c\n1,5;2,5;3\n", "looks like 3 columns"},
        {TYPE_I32, "\"1\",\"2\"\n", "looks like 2 columns"},
        {TYPE_I32, "1\t2\n", "looks like 2 columns"},
        {TYPE_F64, "1e0  2e0 -3e0\n", "looks like 3 columns"},
        {TYPE_I32, "x\n1\n\"\"\n3\n", "data.txt:3: \"\" is a missing value"},
        {TYPE_F32, "1O\n2\n", "data.txt:1: '1O' is not a number"},
        {TYPE_F32, "N/A\n2\n", "data.txt:1: 'N/A' is not a number"},
        {TYPE_F32, "1\n#DIV/0!\n", "data.txt:2: '#DIV/0!' is not a number"},
        {TYPE_F32, "x\n1\ny\n", "data.txt:3: 'y' is not a number"},
        {TYPE_F32, "A title\n\nx\n1\n", "line 3 ('x') is not a number either; keep one line above"},
        {TYPE_F32, "x\n", "no number follows it"},
        {TYPE_F32, "\n", "data.txt holds no numbers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(read_as(&types[cases[i].type], write_text("data.txt", cases[i].text)), STATUS_USAGE,
                     cases[i].message);
    assert_fails(read_as(&types[TYPE_U8], write_file("data.txt", "1\n\0", 3)), STATUS_USAGE,
                 "not a text file");
    assert_fails(read_as(&types[TYPE_U8], write_file("data.txt",
                                                     "\xff\xfe"
                                                     "1\0\n",
                                                     5)),
                 STATUS_USAGE, "UTF-16 is cut short");
}

static void untyped_text_gets_the_first_type_that_holds_it(void **state)
{
    (void)state;
    static const char *const texts[][2] = {
        {"1\n-2\n", "i32"}, {"1\n3e9\n", "i64"}, {"1e19\n", "u64"}, {"1\n0.5\n", "f64"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_ok(read_as(NULL, write_text("data.txt", texts[i][0])));
        assert_string_equal(dataset.type->name, texts[i][1]);
    }
}

static void written_values_read_back_bit_for_bit(void **state)
{
    (void)state;
    static const char *const names[] = {"values.txt", "values.npy", "values.bin"};
    for (size_t i = 0; i < TYPE_COUNT * COUNT_OF(names); i++) {
        dataset_t written = {&types[i % TYPE_COUNT], 300, NULL};
        assert_ok(dataset_generate(&written, &generators[GENERATOR_RANDOM], ops[OP_MAX], i, &fault));
        const char *path = write_text(names[i / TYPE_COUNT], "");
        FILE *file = fopen(path, "wb");
        values_write_header(file, path, written.type, (dimensions_t){{written.n}, 1});
        values_write(file, path, written.type, written.values, written.n);
        assert_int_equal(fclose(file), 0);
        bool says_type = ends_with_any_case(path, ".npy") && !has_word("i8 i16 bf16", written.type->name);
        assert_ok(read_as(says_type ? NULL : written.type, path));
        assert_ptr_equal(dataset.type, written.type);
        assert_holds(written.values, written.n * written.type->bytes);
        dataset_free(&written);
    }
}

static const char *write_npy(const char *descr, const char *order, const char *shape, const char *data,
                             size_t bytes)
{
    char file[256] = "\x93NUMPY\x01";
    int length = snprintf(file + 10, 200, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr,
                          order, shape);
    file[8] = (char)length;
    memcpy(file + 10 + length, data, bytes);
    return write_file("data.npy", file, 10 + (size_t)length + bytes);
}

static void npy_is_converted_or_refused(void **state)
{
    (void)state;
    assert_ok(read_as(NULL, write_npy(">i2", "False", "(2, 1)", "\x01\x02\xff\xfe", 4)));
    assert_holds((int32_t[]){258, -2}, 8);
    assert_ok(read_as(&types[TYPE_F64], write_npy("|u1", "False", "()", "\x07", 1)));
    assert_holds((double[]){7}, 8);
    assert_fails(read_as(&types[TYPE_U8], write_npy("|i1", "False", "(2,)", "\x01\xff", 2)), STATUS_USAGE,
                 "element 1 (-1) does not fit u8");
    assert_fails(read_as(NULL, write_npy("<u4", "False", "(2,)", "12345", 5)), STATUS_USAGE,
                 "but 5 bytes follow");
    assert_fails(read_as(NULL, write_npy("<c8", "False", "(0,)", "", 0)), STATUS_USAGE, "dtype '<c8'");
    assert_fails(read_as(NULL, write_npy("|u1", "False", "(4294967296, 4294967296)", "", 0)), STATUS_USAGE,
                 "shape");
    assert_fails(read_as(NULL, write_text("data.npy", "1\n2\n3\n4\n5\n")), STATUS_USAGE, "not a .npy file");
    assert_fails(read_as(NULL, write_text("data.bin", "1234")), STATUS_USAGE, "give --type");
    assert_fails(read_as(&types[TYPE_U32], write_text("data.bin", "12345")), STATUS_USAGE,
                 "5 bytes are not a whole number of u32");
}

static void booleans_widen_so_that_they_can_be_counted(void **state)
{
    (void)state;
    assert_ok(read_as(NULL, write_npy("|b1", "False", "(3,)", "\1\0\1", 3)));
    assert_holds((int32_t[]){1, 0, 1}, 12);
    assert_ok(read_as(&types[TYPE_U8], write_npy("|b1", "False", "(3,)", "\1\0\1", 3)));
    assert_holds("\1\0\1", 3);
}

static void fortran_order_reads_as_c_order(void **state)
{
    (void)state;
    assert_ok(read_as(NULL, write_npy("|u1", "True", "(2, 3)", "adbecf", 6)));
    assert_holds("abcdef", 6);
    assert_ok(read_as(NULL, write_npy("|u1", "True", "(2, 1, 3, 2)", "agciekbhdjfl", 12)));
    assert_holds("abcdefghijkl", 12);
    assert_ok(read_as(NULL, write_npy(">i2", "True", "(2, 2)", "\0\1\0\3\0\2\0\4", 8)));
    assert_holds((int32_t[]){1, 2, 3, 4}, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_header_is_reported_and_inf_and_nan_are_not_headers),
        cmocka_unit_test(a_bad_cell_gets_file_line_and_cause),
        cmocka_unit_test(untyped_text_gets_the_first_type_that_holds_it),
        cmocka_unit_test(written_values_read_back_bit_for_bit),
        cmocka_unit_test(a_missing_value_is_never_dropped_in_silence),
        cmocka_unit_test(booleans_widen_so_that_they_can_be_counted),
        cmocka_unit_test(fortran_order_reads_as_c_order),
        cmocka_unit_test(npy_is_converted_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
