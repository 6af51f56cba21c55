// Each design behind `tuned`, on a device.
#include "on_device.h"

// Tiles this small reach every boundary of the tuned designs at small n, on any device that has them.
static void tuned_designs_round_their_boundaries(void **state)
{
    (void)state;
    static const char *const designs[] = {
        "design=strips workers=64 rows=2 window=2 ahead=3 groups=1",
        "design=ring workers=64 rows=1 stages=2",
        "design=chunks rows=128 window=3 stream=1",
        "design=global",
    };
    static const struct {
        type_id_t type;
        op_id_t op;
    } problems[] = {{TYPE_U8, OP_SUM}, {TYPE_F32, OP_SUM}, {TYPE_U64, OP_AFFINE}};
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        lineup_t lineup = {0};
        for (size_t variant = 0; variant < 2 * COUNT_OF(designs); variant++) {
            case_t *c = &lineup.cases[lineup.count++];
            *c = make_case("tuned", variant % 2 ? SCAN_INCLUSIVE + i % 2 : REDUCE, problems[i].type,
                           problems[i].op, 0);
            c->params = designs[variant / 2];
            c->in_place = i == 1;
        }
        uint64_t tile = 2048 / types[problems[i].type].bytes;
        static const uint64_t tile_counts[] = {1, 2, 3, 4, 7, 64, 65, 66, 129, 132, 700};
        for (size_t k = 0; k < COUNT_OF(tile_counts); k++) {
            check_around(&lineup, tile_counts[k] * tile);
            check_at(&lineup, tile_counts[k] * tile - k % 2, 1 + k);
        }
        for (uint64_t n = 0; n < 20; n++)
            check_at(&lineup, n, n * 7 % 16);
    }
}

static void tuned_at_the_sizes_where_it_changes_shape(void **state)
{
    (void)state;
    for (type_id_t type = TYPE_F32; type <= TYPE_F64; type++) {
        lineup_t lineup = {{make_case("tuned", REDUCE, type, OP_SUM, 0),
                            make_case("tuned", SCAN_EXCLUSIVE, type, OP_SUM, 0)},
                           2};
        for (unsigned power = 10; power <= (device.is_gpu ? 26 : 22); power++)
            check_at(&lineup, (UINT64_C(1) << power) + 1, 0);
    }
}

static void a_hundred_launches_with_new_data_leave_nothing_stale(void **state)
{
    restart(state);
    settings.repeats = 100;
    lineup_t lineup = {{make_case("tuned", REDUCE, TYPE_I32, OP_SUM, 0),
                        make_case("tuned", SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 0),
                        make_case("tuned", SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 0),
                        make_case("atomic", REDUCE, TYPE_I32, OP_SUM, 0)},
                       4};
    lineup.cases[2].params = device.is_gpu ? "design=ring" : "design=strips";
    check_at(&lineup, 1 << 20, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuned_designs_round_their_boundaries),
        cmocka_unit_test(tuned_at_the_sizes_where_it_changes_shape),
        cmocka_unit_test(a_hundred_launches_with_new_data_leave_nothing_stale),
    };
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
