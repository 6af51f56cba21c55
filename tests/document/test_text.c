// Text: it stays text wherever it is shown, and the fast ways of storing and parsing it are exact.
#include "document/document.h"
#include "support.h"

#include <math.h>

static void each_style_disarms_its_own_markup(void **state)
{
    (void)state;
    static const struct {
        style_t style;
        const char *text, *shown;
    } cases[] = {
        {STYLE_PLAIN, "a\033[2J\r\nb\xc2\x9b\xff", "a?[2J  b???"},
        {STYLE_PLAIN, "caf\xc3\xa9 \xe2\x80\xa8", "caf\xc3\xa9 ???"},
        {STYLE_HTML, "</td><a b='c\" &amp;", "&lt;/td&gt;&lt;a b=&#39;c&quot; &amp;amp;"},
        {STYLE_MARKDOWN, "a|b ![c](d) `e` *f* _g_ <i>\\",
         "a\\|b !\\[c\\](d) \\`e\\` \\*f\\* \\_g\\_ &lt;i&gt;\\\\"},
        {STYLE_MARKDOWN, "# x://y www.z a@b", "\\# x\\://y www\\.z a\\@b"},
        {STYLE_MARKDOWN, "scan-inclusive: 2^20, in_place, 1.5", "scan-inclusive: 2^20, in_place, 1.5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        document_t document = {.style = cases[i].style};
        document_text(&document, cases[i].text);
        assert_string_equal(document.text.chars, cases[i].shown);
        text_free(&document.text);
    }
}

static void a_table_keeps_its_shape_whatever_its_cells_hold(void **state)
{
    (void)state;
    text_table_t text_table = {.alignment = "lr"};
    table_cells(&text_table, "name|time");
    table_cell(&text_table, "a|b\nc");
    table_number(&text_table, 1, 2.25, "x");
    document_t document = {.style = STYLE_MARKDOWN};
    document_table(&document, &text_table);
    assert_string_equal(document.text.chars, "| name | time |\n|---|--:|\n| a\\|b c | 2.2x |\n\n");
    text_free(&document.text);
}

static void a_table_drops_what_is_optional_and_then_cuts_text_to_fit(void **state)
{
    (void)state;
    static const struct {
        size_t width;
        const char *line;
    } cases[] = {{0, "  abcdefghijklmnopqrst  12345  6\n"},
                 {30, "  abcdefghijklmnopqrst 12345 6\n"},
                 {29, "  abcdefghijklmnopqrst  6\n"},
                 {17, "  abcde...pqrst 6\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_table_t text_table = {.alignment = "lRr", .width = cases[i].width};
        text_t text = {0};
        table_cells(&text_table, "abcdefghijklmnopqrst|12345|6");
        table_as_text(&text_table, &text);
        assert_string_equal(text.chars, cases[i].line);
        text_free(&text);
    }
}

static void long_names_stay_apart_when_they_are_shortened(void **state)
{
    (void)state;
    enum { NAMES = 12, LENGTH = 60, MOST = 20 };
    for (uint64_t round = 0; round < 200; round++) {
        char chars[NAMES][LENGTH + 1] = {""};
        const char *names[NAMES], *shown[NAMES];
        for (size_t i = 0; i < NAMES; i++) { // each differs from a common name in one place
            names[i] = memset(chars[i], 'x', LENGTH);
            chars[i][random_below(random_at(round, i), LENGTH)] = (char)('a' + i % 2);
        }
        for (size_t i = 0; i < NAMES; i++) {
            shown[i] = shortened_apart(names, NAMES, i, MOST);
            assert_in_range(strlen(shown[i]), MOST / 2, MOST + 2);
            for (size_t k = 0; k < i; k++)
                assert_string_not_equal(shown[i], shown[k]);
        }
    }
}

static void a_map_finds_what_was_added_as_it_grows(void **state)
{
    (void)state;
    text_map_t map = {0};
    for (size_t i = 0; i < 5000; i++)
        text_map_add(&map, format_size(i).chars)->value = i;
    for (size_t i = 0; i < 10000; i++) {
        const text_entry_t *entry = text_map_find(&map, format_size(i).chars);
        assert_true(i < 5000 ? entry && entry->value == i : !entry);
    }
    text_map_free(&map);
}

static void short_decimals_are_read_as_the_c_library_reads_them(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 100000; i += 3) {
        char text[64];
        double value = 0,
               number = ldexp((double)random_at(1, i), -(int)random_below(random_at(1, i + 1), 80));
        snprintf(text, sizeof text, "%.*f", (int)random_below(random_at(1, i + 2), 16), number);
        assert_true(parse_real(text, &value) && value == strtod(text, NULL));
    }
    double value = 0;
    assert_false(parse_real(".", &value) || parse_real("1.2.3", &value) || parse_real("", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_style_disarms_its_own_markup),
        cmocka_unit_test(a_table_keeps_its_shape_whatever_its_cells_hold),
        cmocka_unit_test(a_table_drops_what_is_optional_and_then_cuts_text_to_fit),
        cmocka_unit_test(long_names_stay_apart_when_they_are_shortened),
        cmocka_unit_test(a_map_finds_what_was_added_as_it_grows),
        cmocka_unit_test(short_decimals_are_read_as_the_c_library_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
