// The command line, and the grid that it makes.
#include "cli/cli.h"
#include "measure/batch.h"
#include "support.h"

static options_t options;

static int free_options(void **state)
{
    (void)state;
    options_free(&options);
    options = (options_t){0};
    return 0;
}

static status_t parse(const char *line)
{
    static char words[512], *argv[64];
    int argc = 0;
    free_options(NULL);
    snprintf(words, sizeof words, "bench-run %s", line);
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        argv[argc++] = word;
    TRY(parse_options(argc, argv, &options, &fault));
    return options.command >= COMPARE ? STATUS_OK : complete_grid(&options, false, &fault);
}

static void assert_sizes(const char *line, const uint64_t *sizes, size_t count)
{
    assert_ok(parse(line));
    assert_int_equal(options.grid.axes[AXIS_SIZE].count, count);
    assert_memory_equal(options.grid.axes[AXIS_SIZE].values, sizes, count * sizeof *sizes);
}

static void sizes_are_numbers_sums_and_ranges(void **state)
{
    (void)state;
    assert_sizes("--size 0,1000,1e6,2^20+1,2^31-1,10^3,1.5e+3",
                 (uint64_t[]){0, 1000, 1000000, 1048577, 2147483647, 1500}, 6);
    assert_sizes("--size 2^10..2^12 --size 2^32+1", (uint64_t[]){1024, 2048, 4096, 4294967297}, 4);
    assert_sizes("--size 100..400 --steps 2", (uint64_t[]){100, 141, 200, 283, 400}, 5);
    assert_sizes("--size 0..3", (uint64_t[]){0, 1, 2, 3}, 4);
    assert_sizes("--size 64,128,256 --size 100,200 --size 0,512",
                 (uint64_t[]){64, 128, 256, 100, 200, 0, 512}, 7);
}

static void counts_take_powers_and_a_slowdown_may_pass_100_percent(void **state)
{
    (void)state;
    assert_ok(parse("--offset 2^40,2^4-1 --wg 8,192"));
    assert_memory_equal(options.grid.axes[AXIS_OFFSET].values, ((uint64_t[]){UINT64_C(1) << 40, 15}), 16);
    assert_ok(parse("compare --fail-slower 250%"));
    assert_true(options.fail_slower == 2.5);
}

static void a_filter_takes_any_name_and_every_size_within_a_range(void **state)
{
    (void)state;
    assert_ok(parse("merge --algorithm mine,tuned --size 7,2^10..2^12"));
    assert_int_equal(options.filters[FILTER_ALGORITHM].count, 2);
    assert_true(filter_keeps_size(&options, 7) && filter_keeps_size(&options, 3000) &&
                filter_keeps_size(&options, 4096));
    assert_false(filter_keeps_size(&options, 8) || filter_keeps_size(&options, 4097));
}

static void a_bad_option_names_itself_and_its_values(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--type u32,f8", "--type: 'f8' is not one of u8, u16, i32, u32, i64, u64, f32, f64"},
        {"--cache warm", "--cache: 'warm' is not one of cold, dirty, hot"},
        {"--items 0", "--items: '0' is not a whole number from 1 to"},
        {"--wg 32x", "--wg: '32x' is not a shape"},
        {"--size -1", "--size: '-1' is not a size"},
        {"--size 2^64", "--size: '2^64' is not a size"},
        {"--size 1.5", "--size: '1.5' is not a size"},
        {"--size 1,000,000", "--size: '1,000,000' is ambiguous"},
        {"--size 7,1,048,576", "is ambiguous"},
        {"--size 1,000..2^20", "is ambiguous"},
        {"--size 16,777,216", "is ambiguous"},
        {"--offset 65,536", "--offset: '65,536' is ambiguous"},
        {"--wg 1,024", "--wg: '1,024' is ambiguous"},
        {"merge --size 1,000", "is ambiguous"},
        {"merge --size big", "--size: 'big' is not a size"},
        {"--offset 2^40+1", "--offset: '2^40+1' is not a whole number from 0 to"},
        {"compare --margin 101", "not a percentage from 0 to 100"},
        {"--without warps", "--without: 'warps' is not one of vendor, shuffles, atomics-64"},
        {"--size 8..2", "runs backwards"},
        {"--timeout nan", "--timeout: 'nan' is not a number of seconds"},
        {"--input noise", "'noise' is neither a file nor one of random, small-integers"},
        {"--params depth=3", "--params: unknown key 'depth'"},
        {"--size", "--size needs a value"},
        {"--resume=yes", "--resume takes no value"},
        {"--alg tuned", "did you mean --algorithm?"},
        {"--colour", "unknown option '--colour'"},
        {"--values out.txt", "sweep does not take --values"},
        {"swep", "unknown command 'swep'; the commands are sweep, check"},
        {"--type u32 f32", "unexpected 'f32'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(parse(cases[i][0]), STATUS_USAGE, cases[i][1]);
}

static size_t cases_of(const char *line, device_facts_t device)
{
    static device_list_t list = {.count = 1};
    replay_t first;
    list.devices[0] = device;
    assert_ok(parse(line));
    return count_cases(&options.grid, &list, NULL, &first);
}

static void the_grid_has_each_case_once(void **state)
{
    (void)state;
    device_facts_t cpu = invented_cpu();
    assert_int_equal(
        cases_of(
            "check --size 9,9 --type u8 --primitive reduce --algorithm local,tuned --wg 8,4x2 --items 1,2",
            cpu),
        5);
    // Baselines: copy, read and empty for the type, and the two host loops for each operator.
    assert_int_equal(cases_of("--size 9 --type u8 --op min,max --primitive reduce --algorithm tuned", cpu),
                     2 + 3 + 4);
    assert_int_equal(cases_of("--size 9 --type u8 --primitive reduce --algorithm tuned,read", cpu), 2);
    // What makes no sense is left out, unless it was asked for.
    assert_int_equal(cases_of("check --size 9 --type u8 --wg 8 --algorithm atomic", cpu), 1);
    assert_int_equal(cases_of("check --size 9 --type u8 --wg 8 --algorithm atomic --primitive all", cpu), 3);
    assert_int_equal(cases_of("check --size 9 --op sum,affine --primitive reduce --algorithm tuned", cpu), 3);
    assert_int_equal(
        cases_of("check --size 9 --op affine --type u8,u64 --primitive reduce --algorithm tuned", cpu), 2);
    // Each device has one reference, and one with no shuffles also emulates them, in both shapes.
    assert_int_equal(cases_of("check --size 9 --type u8 --primitive reduce", cpu),
                     cases_of("check --size 9 --type u8 --primitive reduce", invented_hopper(BACKEND_CUDA)) +
                         2);
}

// Counts the batches that the test picks, of the grid that the options make.
static size_t count_batches(const char *line, device_facts_t device, bool (*picks)(const batch_t *batch))
{
    assert_ok(parse(line));
    size_t count = 0, picked = 0;
    batch_t *batches = grid_batches(&options.grid, &device, &count);
    for (size_t i = 0; i < count; i++)
        picked += picks(&batches[i]);
    free(batches);
    return picked;
}

static bool times_ceiling(const batch_t *batch)
{
    return batch->times_ceiling[SCAN_INCLUSIVE];
}

static bool has_offsets_or_keys(const batch_t *batch)
{
    return is_ragged(&batch->problem.layout);
}

static bool is_listed(const batch_t *batch)
{
    return batch->is_listed;
}

static bool is_past_2_31_in_bytes(const batch_t *batch)
{
    return batch->problem.n >> 31 == 1 && batch->problem.in->bytes == 1 && batch->is_brief;
}

static void a_survey_has_600_problems_on_a_gpu_and_fewer_on_a_cpu(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    assert_int_equal(count_batches("--preset survey --size 2^14..2^20", gpu, is_listed), 640);
    assert_int_equal(count_batches("--preset survey --size 2^14..2^20", invented_cpu(), is_listed), 120);
    // Those with offsets or keys move more bytes than the others, which share one ceiling.
    const char *alike = "--draw 9 --size 64 --type u8 --op max --primitive scan-inclusive --offset 0";
    size_t ragged = count_batches(alike, gpu, has_offsets_or_keys);
    assert_in_range(ragged, 1, 7);
    assert_int_equal(count_batches(alike, gpu, times_ceiling), ragged + 1);
}

static void a_kernel_meets_huge_arrays_on_a_gpu_where_its_header_allows(void **state)
{
    (void)state;
    static const struct {
        const char *key, *options;
        bool is_gpu;
        size_t count;
    } cases[] = {{"in-place: no", "", true, 1},
                 {"in-place: no", "", false, 0},
                 {"size-max: 2^30", "", true, 0},
                 {"in-place: no", " --draw 0", true, 0}};
    for (size_t i = 0; i < COUNT_OF(cases) && host_memory_bytes() > 8192 * MIB; i++) {
        const char *path = write_text(
            "k.cl",
            intern("// primitive: reduce\n// schedule: per-tile\n// types: u32, u8\n// ops: sum\n// %s\n"
                   "__kernel void k(__global const value_t *in, __global value_t *out, ulong n) {}\n",
                   cases[i].key));
        assert_int_equal(count_batches(intern("check --kernel %s%s", path, cases[i].options),
                                       cases[i].is_gpu ? invented_hopper(BACKEND_OPENCL) : invented_cpu(),
                                       is_past_2_31_in_bytes),
                         cases[i].count);
    }
}

static void the_default_sweep_gives_lookback_large_tiles(void **state)
{
    (void)state;
    static device_list_t list = {.count = 1};
    replay_t first;
    list.devices[0] = invented_hopper(BACKEND_CUDA);
    assert_ok(parse("--size 9 --type u32"));
    assert_int_equal(count_cases(&options.grid, &list, find_algorithm("lookback"), &first), 2);
    assert_int_equal(first.c.wg.x * first.c.items, 256 * 31);
    assert_ok(parse("--size 9 --type u32 --items 4"));
    count_cases(&options.grid, &list, find_algorithm("lookback"), &first);
    assert_int_equal(first.c.wg.x * first.c.items, 64 * 4);
}

static void a_case_just_over_a_limit_says_by_how_much(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    gpu.max_buffer_bytes = UINT64_C(8) << 30;
    assert_ok(parse("check"));
    case_t c = make_case("tuned", REDUCE, TYPE_U8, OP_SUM, gpu.max_buffer_bytes);
    static outcome_t outcome;
    admit_case(&outcome, &c, &(batch_t){.input = options.grid.inputs}, &gpu, &(settings_t){0});
    assert_contains(outcome.reason.message, "needs 8 GiB + ");
    assert_contains(outcome.reason.message, " KiB of memory in one buffer; the limit is 8 GiB");
}

int main(void)
{
    unsetenv("SCANBENCH_HUGE_CASES");
    setenv("XDG_CONFIG_HOME", "/nonexistent", 1); // so that no tuning file of the user's is read
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_numbers_sums_and_ranges),
        cmocka_unit_test(counts_take_powers_and_a_slowdown_may_pass_100_percent),
        cmocka_unit_test(a_filter_takes_any_name_and_every_size_within_a_range),
        cmocka_unit_test(a_case_just_over_a_limit_says_by_how_much),
        cmocka_unit_test(a_bad_option_names_itself_and_its_values),
        cmocka_unit_test(a_survey_has_600_problems_on_a_gpu_and_fewer_on_a_cpu),
        cmocka_unit_test(a_kernel_meets_huge_arrays_on_a_gpu_where_its_header_allows),
        cmocka_unit_test(the_default_sweep_gives_lookback_large_tiles),
        cmocka_unit_test(the_grid_has_each_case_once),
    };
    return cmocka_run_group_tests(tests, NULL, free_options);
}
