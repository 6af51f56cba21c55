// Tuning files, and the shapes that the search tries.
#include "support.h"
#include "tuned/design.h"
#include <math.h>

static tuning_table_t table;

static int empty_table(void **state)
{
    (void)state;
    tuning_free(&table);
    return 0;
}

static const char *find(const device_facts_t *device, primitive_t primitive, type_id_t type, uint64_t n)
{
    case_t c = make_case("tuned", primitive, type, OP_SUM, n);
    const char *params = tuning_find(&table, &c, device);
    return params ? params : "none";
}

// Format 1, which every later release must read.
static const char format_1[] = "\xef\xbb\xbfscanbench-tuning 1\r\n# a note\r\n\r\n"
                               "device cuda sm_90 invented GPU\r\n"
                               "scan f32 sum 1..2^20 rows=1\r\n"
                               "scan\tu32 sum 2^10+1..2^12  rows=2\r\n"
                               "device cuda sm_90 a sibling\r\n"
                               "scan f32\302\240sum 0.. rows=3\r\n"
                               "device opencl - some CPU\r\n"
                               "reduce u8 sum 0.. rows=4";

static void lookups_fall_back_by_type_then_by_architecture(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA), cpu = invented_cpu();
    assert_ok(tuning_read(&table, write_text("a.tuning", format_1), &fault));
    assert_string_equal(find(&gpu, SCAN_EXCLUSIVE, TYPE_U32, 4096), "rows=2");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_U32, 1024), "rows=1");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, (1 << 20) + 1), "rows=3");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F64, 4096), "none");
    assert_string_equal(find(&gpu, REDUCE, TYPE_F32, 4096), "none");
    assert_string_equal(find(&cpu, REDUCE, TYPE_U8, 4096), "none");
    case_t other_op = make_case("tuned", SCAN_INCLUSIVE, TYPE_F32, OP_MAX, 4096);
    assert_null(tuning_find(&table, &other_op, &gpu));
    gpu.nvidia_arch = 80;
    copy_text(gpu.name, sizeof gpu.name, "an older card");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 4096), "none");
}

static void a_card_with_built_in_lines_takes_no_other_cards(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    assert_ok(tuning_read(&table, write_text("a.tuning", format_1), &fault));
    for (size_t i = 0; i < table.count; i++)
        table.entries[i].shipped = true;
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 1 << 20), "rows=1");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 1 << 24), "none");
    copy_text(gpu.name, sizeof gpu.name, "a third card");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 1 << 24), "rows=3");
}

static void find_choice(primitive_t primitive, uint64_t first, uint64_t last, const char *params)
{
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", primitive, TYPE_F32, OP_SUM, 0);
    tuning_entry_t entry = tuning_entry_for(&c, &gpu);
    entry.first = first;
    entry.last = last;
    copy_text(entry.params, sizeof entry.params, params);
    tuning_set(&table, &entry);
}

static void new_choices_replace_only_their_own_sizes(void **state)
{
    const char *path = write_text("a.tuning", format_1);
    find_choice(SCAN_INCLUSIVE, 2049, 4096, "rows=9");
    find_choice(SCAN_INCLUSIVE, 4097, 8192, "rows=9");
    find_choice(REDUCE, 129, 256, "rows=5");
    assert_ok(tuning_update(path, &table, &fault));
    assert_contains(read_text(path), "# a note\n\ndevice cuda sm_90 invented GPU\n"
                                     "scan   f32 sum 1..2^11      rows=1\n"
                                     "scan   f32 sum 2^11+1..2^13 rows=9\n"
                                     "scan   f32 sum 2^13+1..2^20 rows=1\n"
                                     "scan\tu32 sum 2^10+1..2^12  rows=2\n"
                                     "reduce f32 sum 129..2^8     rows=5\n"
                                     "device cuda sm_90 a sibling\n");
    empty_table(state);
    assert_ok(tuning_read(&table, path, &fault));
    assert_int_equal(table.count, 7);
}

static void random_updates_leave_each_size_its_latest_choice(void **state)
{
    enum { SIZES = 24 };
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    const char *path = write_text("a.tuning", "# mine\n");
    short_text_t latest[2][SIZES] = {0};
    for (uint64_t turn = 0; turn < 100; turn++) {
        uint64_t first = random_at(1, turn) % SIZES,
                 last = min_u64(SIZES - 1, first + random_at(2, turn) % 6);
        short_text_t params;
        snprintf(params.chars, sizeof params.chars, "rows=%d", 1 + (int)(random_at(3, turn) % 3));
        for (uint64_t n = first; n <= last; n++)
            latest[turn % 2][n] = params;
        empty_table(state);
        find_choice(turn % 2, first, last, params.chars);
        assert_ok(tuning_update(path, &table, &fault));
        empty_table(state);
        assert_ok(tuning_read(&table, path, &fault));
        for (unsigned i = 0; i < 2 * SIZES; i++)
            assert_string_equal(find(&gpu, i % 2, TYPE_F32, i / 2),
                                *latest[i % 2][i / 2].chars ? latest[i % 2][i / 2].chars : "none");
    }
    assert_contains(read_text(path), "\n# mine\n");
}

static void a_device_without_a_feature_has_tunings_of_its_own(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA), lesser = gpu;
    restrict_device(&lesser, WITHOUT_VENDOR);
    assert_ok(tuning_read(&table, write_text("a.tuning", format_1), &fault));
    assert_true(tuning_covers(&table, &gpu) && !tuning_covers(&table, &lesser));
    assert_ok(tuning_read(
        &table,
        write_text(
            "a.tuning",
            "scanbench-tuning 1\ndevice cuda - invented GPU without vendor\nscan f32 sum 0.. rows=7\n"),
        &fault));
    assert_string_equal(find(&lesser, SCAN_INCLUSIVE, TYPE_F32, 9), "rows=7");
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 9), "rows=1");
}

static case_t case_in(layout_t layout, primitive_t primitive, uint64_t n)
{
    case_t c = make_case("tuned", primitive, TYPE_F32, OP_SUM, n);
    c.problem.layout = layout;
    return c;
}

static const layout_t layouts[] = {{LAYOUT_AXIS, 1 << 12, 1000, 1}, {LAYOUT_AXIS, 256, 16000, 1},
                                   {LAYOUT_AXIS, 4, 1024000, 4},    {LAYOUT_AXIS, 6, 682666, 3},
                                   {LAYOUT_AXIS, 1000, 4096, 1000}, {LAYOUT_OFFSETS, 1 << 12}};

static void each_kind_of_layout_has_lines_of_its_own(void **state)
{
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    const char *path = write_text("a.tuning", format_1);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        case_t c = case_in(layouts[i], SCAN_INCLUSIVE, 4096000);
        tuning_entry_t entry = tuning_entry_for(&c, &gpu);
        entry.last = UINT64_MAX;
        snprintf(entry.params, sizeof entry.params, "rows=%zu", 10 + i);
        tuning_set(&table, &entry);
    }
    assert_ok(tuning_update(path, &table, &fault));
    assert_contains(read_text(path), "\nscan/rows:2^10 f32 sum 0.. ");
    assert_contains(read_text(path), "\nscan/columns:3 f32 sum 0.. ");

    empty_table(state);
    assert_ok(tuning_read(&table, path, &fault));
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        case_t c = case_in(layouts[i], SCAN_EXCLUSIVE, 4096000);
        assert_int_equal(strtol(tuning_find(&table, &c, &gpu) + strlen("rows="), NULL, 10), 10 + i);
    }
    assert_string_equal(find(&gpu, SCAN_INCLUSIVE, TYPE_F32, 4096), "rows=1");
    case_t reversed = make_case("tuned", SCAN_INCLUSIVE, TYPE_F32, OP_SUM, 4096);
    reversed.problem.reverse = true;
    assert_string_equal(tuning_find(&table, &reversed, &gpu), "rows=1");

    case_t shifted = make_case("tuned", SCAN_INCLUSIVE, TYPE_F32, OP_SUM, 4096);
    shifted.is_skewed = true;
    assert_null(tuning_find(&table, &shifted, &gpu));
    assert_ok(tuning_read(
        &table,
        write_text("a.tuning",
                   "scanbench-tuning 1\ndevice cuda sm_90 card\n"
                   "scan/shifted f32 sum 0.. rows=7\nscan/rows:2^12/shifted f32 argmax 0.. rows=8\n"),
        &fault));
    assert_string_equal(tuning_find(&table, &shifted, &gpu), "rows=7");
    shifted.problem = flat_problem(SCAN_INCLUSIVE, &types[TYPE_F32], ops[OP_ARGMAX], 4096);
    shifted.problem.reverse = true;
    assert_string_equal(tuning_find(&table, &shifted, &gpu), "rows=8");
}

static void every_layout_has_candidates(void **state)
{
    (void)state;
    static candidates_t candidates;
    for (unsigned i = 0; i < 4 * COUNT_OF(layouts); i++) {
        device_facts_t device = i % 2 ? invented_hopper(BACKEND_CUDA) : invented_cpu();
        layout_t layout = layouts[i / 4];
        case_t c = case_in(layout, i / 2 % 2, layout.length ? layout.segments * layout.length : 4096000);
        list_candidates(&c, &device, NULL, &candidates);
        assert_in_range(candidates.count, device.is_gpu ? 4 : 1, MAX_CANDIDATES - 1);
        for (size_t k = 0; k < candidates.count; k++) {
            plan_t plan;
            c.tuning = candidates.params[k];
            assert_ok(make_plan(&c, &device, &plan, &fault));
            assert_string_equal(plan.choices.params, c.tuning);
        }
    }
}

static void bad_files_get_file_line_and_cause(void **state)
{
    (void)state;
#define START "scanbench-tuning 1\ndevice cuda sm_90 card\n"
    static const char *const cases[][2] = {
        {"schema,device\n", "a.tuning:1: not a tuning file"},
        {"scanbench-tuning 2\n", "a.tuning:1: the format is '2'"},
        {"scanbench-tuning 1\nscan u8 sum 0.. rows=1\n", "a.tuning:2: a device line must come first"},
        {"scanbench-tuning 1\ndevice metal - card\n", "a.tuning:2: a device line is as"},
        {START "scan f8 sum 0.. rows=1\n", "a.tuning:3: 'f8' is not a type"},
        {START "scan u8 sum 9..3 rows=1\n", "a.tuning:3: the sizes are not a range"},
        {START "scan u8 sum 0.. rows=0\n", "a.tuning:3: rows is '0'"},
        {START "scan/rows u8 sum 0.. rows=1\n", "a.tuning:3: a layout is as in"},
        {START "scan/rows:4/shift u8 sum 0.. rows=1\n", "a.tuning:3: a layout is as in"},
        {START "default gpu 132\n", "a.tuning:3: a line starts with device"},
        {START "scan/flat:4 u8 sum 0.. rows=1\n", "a.tuning:3: a layout is as in"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(tuning_read(&table, write_text("a.tuning", cases[i][0]), &fault), STATUS_USAGE,
                     cases[i][1]);
}

static void a_tuning_that_the_device_cannot_run_gives_way(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 16);
    c.tuning = "design=ring";
    plan_t plan;
    assert_ok(make_plan(&c, &gpu, &plan, &fault));
    assert_contains(plan.choices.params, "design=ring");
    gpu.has_bulk_copies = false;
    assert_ok(make_plan(&c, &gpu, &plan, &fault));
    assert_contains(plan.choices.params, "design=strips");
}

// Each is a whole description: used as a tuning at another size, it still gives the shape that it names.
static void candidates_start_with_the_untuned_shape_and_can_all_run(void **state)
{
    (void)state;
    const device_facts_t devices[] = {invented_hopper(BACKEND_CUDA), invented_hopper(BACKEND_OPENCL),
                                      invented_cpu()};
    static candidates_t candidates;
    plan_t plan;
    for (unsigned i = 0; i < 3 * 2 * 23; i++) {
        const device_facts_t *device = &devices[i % 3];
        case_t c = make_case("tuned", i / 3 % 2, i % 5 ? TYPE_F32 : TYPE_U8, OP_SUM, UINT64_C(256) << i / 6);
        list_candidates(&c, device, NULL, &candidates);
        assert_in_range(candidates.count, c.problem.n >= 1 << 16 ? 2 : 1, MAX_CANDIDATES - 1);
        assert_ok(make_plan(&c, device, &plan, &fault));
        assert_string_equal(candidates.params[0], plan.choices.params);
        c.problem.n = c.problem.n / 2 + 1;
        for (size_t k = 0; k < candidates.count; k++) {
            c.tuning = candidates.params[k];
            assert_ok(make_plan(&c, device, &plan, &fault));
            assert_string_equal(plan.choices.params, c.tuning);
        }
    }
}

static const default_t *default_for(const device_facts_t *device, type_id_t type, op_id_t op, uint64_t n)
{
    case_t c = make_case("tuned", SCAN_INCLUSIVE, type, op, n);
    job_t job = {class_of(&c), .device = device};
    return find_default(&job, ANY_FAMILY);
}

static void defaults_fall_back_by_maker_and_count_bytes_for_each_compute_unit(void **state)
{
    (void)state;
    device_facts_t card = invented_hopper(BACKEND_OPENCL), half = card, other = card, cpu = invented_cpu();
    half.compute_units /= 2;
    restrict_device(&other, WITHOUT_VENDOR);
    assert_string_equal(default_for(&card, TYPE_U32, OP_SUM, 1 << 20)->entry.device, "nvidia");
    assert_string_equal(default_for(&other, TYPE_U32, OP_SUM, 1 << 20)->entry.device, "gpu");
    assert_string_equal(default_for(&cpu, TYPE_U32, OP_SUM, 1 << 20)->entry.device, "cpu");
    for (uint64_t n = 1 << 16; n <= 1 << 19; n *= 2) {
        const default_t *line = default_for(&card, TYPE_U32, OP_SUM, n);
        assert_ptr_not_equal(line, default_for(&card, TYPE_U32, OP_SUM, 2 * n));
        assert_ptr_equal(line, default_for(&card, TYPE_U32, OP_SUM, n + 1));
        assert_ptr_equal(line, default_for(&card, TYPE_U16, OP_MAX, 2 * n));
        assert_ptr_equal(line, default_for(&half, TYPE_U32, OP_SUM, n / 2));
    }
    assert_ptr_equal(default_for(&card, TYPE_U32, OP_SUM, 1 << 12),
                     default_for(&half, TYPE_U32, OP_SUM, 1 << 12));
}

static unsigned stagger_with(unsigned bytes_per_cycle, const default_t *line)
{
    device_facts_t card = invented_hopper(BACKEND_CUDA);
    card.bytes_per_cycle = bytes_per_cycle;
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 23);
    job_t job = {class_of(&c), &card, .design = &strips_scan_design};
    fit_shape(&job, line->shape, &line->entry);
    return job.tuning.stagger;
}

static void only_a_faster_memory_changes_a_stagger(void **state)
{
    (void)state;
    device_facts_t card = invented_hopper(BACKEND_CUDA);
    const default_t *line = default_for(&card, TYPE_U32, OP_SUM, 1 << 23);
    unsigned rate = line->entry.bytes_per_cycle, usual = stagger_with(rate, line);
    assert_true(rate > 0 && usual > 1);
    assert_int_equal(stagger_with(2 * rate, line), divide_up(usual, 2));
    assert_int_equal(stagger_with(rate / 2, line), usual);
    assert_int_equal(stagger_with(0, line), usual);
}

// The search goes by one choice at a time, so it can reach any shape whose values it has.
static void assert_searchable(const tuning_entry_t *entry, tuning_t shape)
{
    static const design_t *const designs[] = {&ring_design, &strips_scan_design, &strips_reduce_design,
                                              &matrix_scan_design, &flags_design};
    assert_ok(apply_params(entry->params, &shape, &fault));
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        if (designs[i]->family != shape.family || (shape.family == STRIPS && (i == 1) != entry->is_scan))
            continue;
        char search[256], *rest = NULL;
        copy_text(search, sizeof search, designs[i]->search);
        for (char *word = strtok_r(search, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
            char values[100], value[20];
            snprintf(values, sizeof values, ",%s,", strchr(word, '=') + 1);
            snprintf(value, sizeof value, ",%u,", *find_knob(&shape, word));
            if (!strstr(values, value))
                fail_msg("tune never tries '%s': it has %s", entry->params, word);
        }
    }
}

static void tune_can_find_every_shipped_line(void **state)
{
    (void)state;
    size_t count = 0;
    const default_t *defaults = list_defaults(&count);
    assert_ok(tuning_read_shipped(&table, &fault));
    assert_true(count > 0 && table.count > 0);
    for (size_t i = 0; i < count + table.count; i++) {
        const tuning_entry_t *entry = i < count ? &defaults[i].entry : &table.entries[i - count];
        assert_searchable(entry, i < count ? defaults[i].shape : (tuning_t){.groups = 1, .window = 1});
        uint64_t below = entry->first - (entry->first > 0);
        assert_true((below & (below - 1)) == 0 &&
                    (entry->last == UINT64_MAX || !(entry->last & (entry->last - 1))));
    }
}

// Here a shape is the faster, the nearer it is to a goal.
static void the_search_walks_to_a_distant_shape(void **state)
{
    (void)state;
    static candidates_t candidates;
    device_facts_t card = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 22);
    tuning_t best = {0};
    for (unsigned round = 0; round < 8; round++) {
        list_candidates(&c, &card, round ? &best : NULL, &candidates);
        double least = INFINITY;
        for (const tuning_t *shape = candidates.shapes; shape < candidates.shapes + candidates.count;
             shape++) {
            double distance = fabs(log2(shape->workers / 512.0)) + fabs(log2(shape->packs / 4.0)) +
                              fabs(shape->stagger / 10.0 - 1) + 100 * (shape->family != STRIPS);
            if (distance < least)
                least = distance, best = *shape;
        }
    }
    assert_true(best.workers == 512 && best.packs == 4 && best.stagger == 10);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, empty_table)
    const struct CMUnitTest tests[] = {
        TEST(lookups_fall_back_by_type_then_by_architecture),
        TEST(a_card_with_built_in_lines_takes_no_other_cards),
        TEST(new_choices_replace_only_their_own_sizes),
        TEST(random_updates_leave_each_size_its_latest_choice),
        TEST(a_device_without_a_feature_has_tunings_of_its_own),
        TEST(each_kind_of_layout_has_lines_of_its_own),
        TEST(every_layout_has_candidates),
        TEST(bad_files_get_file_line_and_cause),
        TEST(a_tuning_that_the_device_cannot_run_gives_way),
        TEST(defaults_fall_back_by_maker_and_count_bytes_for_each_compute_unit),
        TEST(only_a_faster_memory_changes_a_stagger),
        TEST(tune_can_find_every_shipped_line),
        TEST(the_search_walks_to_a_distant_shape),
        TEST(candidates_start_with_the_untuned_shape_and_can_all_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
