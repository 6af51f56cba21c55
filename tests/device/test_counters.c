// Choosing the hardware counters of chips that lack some, which needs CUPTI but no card.
#include "device/instruments.h"
#include "profile/profile.h"
#include "support.h"

#include <math.h>

static counter_t counters[3];

static status_t find_on(const char *chip, bool required)
{
    counters[0] = (counter_t){"lts__t_sector_hit_rate.pct", required, NAN};
    counters[1] = (counter_t){"dram__bytes_read.sum", required, NAN};
    counters[2] = (counter_t){"lts__t_sectors_op_atom.sum", required, NAN};
    return find_counters(chip, counters, COUNT_OF(counters), &fault);
}

// Jetson Orin shares the host's memory, and has no counters for it.
static void a_missing_counter_costs_no_other(void **state)
{
    (void)state;
    assert_ok(find_on("GH100", false));
    assert_true(counters[0].value == 0 && counters[1].value == 0 && counters[2].value == 0);
    assert_ok(find_on("GA10B", false));
    assert_true(counters[0].value == 0 && isnan(counters[1].value) && counters[2].value == 0);
    assert_fails(find_on("GA10B", true), STATUS_USAGE, "has no 'dram__bytes_read.sum'");
}

static void an_h100_has_every_counter_of_a_profile(void **state)
{
    (void)state;
    counter_t usual[USUAL_COUNTERS];
    for (size_t i = 0; i < USUAL_COUNTERS; i++)
        usual[i] = (counter_t){usual_counters[i], true, NAN};
    assert_ok(find_counters("GH100", usual, USUAL_COUNTERS, &fault));
}

static void a_counter_is_found_under_its_other_name(void **state)
{
    (void)state;
    if (!was_built("blackwell-counters"))
        skip();
    assert_ok(find_on("GB202", false));
    assert_string_equal(counters[1].name, "dram__bytes_op_read.sum");
    assert_true(counters[1].value == 0);
}

static void an_unknown_chip_is_not_blamed_on_permissions(void **state)
{
    (void)state;
    assert_fails(find_on("ZZ999", false), STATUS_UNAVAILABLE, "for the chip ZZ999");
    assert_null(strstr(fault.message, "root"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_counter_costs_no_other),
        cmocka_unit_test(an_h100_has_every_counter_of_a_profile),
        cmocka_unit_test(a_counter_is_found_under_its_other_name),
        cmocka_unit_test(an_unknown_chip_is_not_blamed_on_permissions),
    };
    return was_built("cupti") ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_SKIPPED;
}
