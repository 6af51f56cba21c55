// Places in a compiler's log follow the source's #line directives.
#include "device/build_log.h"
#include "support.h"

static void assert_placed(const char *log, const char *expected)
{
    text_t out = {0};
    append_placed_log(log, "one\n#line 1 \"outer.cl\"\nthree\n#line 16 \"inner.cl\"\nfive\nsix\n", &out);
    assert_string_equal(text_chars(&out), expected);
    text_free(&out);
}

static void unnamed_places_get_their_files(void **state)
{
    (void)state;
    assert_placed("<kernel>:6:19: error: a\n<kernel>:3:1: note: b",
                  "inner.cl:17:19: error: a\nouter.cl:1:1: note: b");
    assert_placed("<kernel>:1:2: error: a", "<kernel>:1:2: error: a");
    assert_placed("<kernel>: error: a", "<kernel>: error: a");
    assert_placed("mine.cl:6:19: error: a", "mine.cl:6:19: error: a");
}

static void a_directive_may_have_spaces_and_no_file(void **state)
{
    (void)state;
    source_place_t place = place_of_line("#line 1 \"a.cl\"\n  #  line\t40\n\"b\"\n#line\n7\nsix\n", 6);
    assert_string_equal(intern("%.*s:%lu", place.file_length, place.file, place.line), "a.cl:43");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(unnamed_places_get_their_files),
                                       cmocka_unit_test(a_directive_may_have_spaces_and_no_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
