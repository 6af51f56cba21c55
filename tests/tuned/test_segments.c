// The designs behind `tuned` for rows, columns, ragged segments and reversed arrays, on a device.
// ctest-variants: designs schedules
#include "on_device.h"
#include "tuned/geometry.h"

// Small tiles reach every boundary at small n: of a pack, a walk, a rake, a tile, and several windows.
// A CPU runs one group at a time on each core, so there a long patience only wastes time.
#define LINES "design=strips workers=20 rows=2 ahead=3 window=3 patience=20"
#define FLAGS "design=flags workers=20 rows=2 ahead=3 patience=20"
#define COLUMNS "design=strips workers=70 rows=3 width=4 window=1 groups=2 patience=20"
#define PANELS "design=strips workers=40 rows=16 width=24 window=3 groups=2 patience=20"
#define CHUNKS "design=chunks rows=40 window=3 width=24 stream=1 patience=20"

typedef struct {
    primitive_t scan;
    type_id_t type;
    op_id_t op;
    bool reverse, in_place;
    uint64_t offset;
    unsigned usual;    // the runs that a test makes unless it is thorough; 0 is all
    const char *shape; // for GPUs, if not the usual one
    bool is_skewed;
    const type_t *out;
} task_t;

enum { STRIPS_REDUCE = 1, STRIPS_SCAN = 2, CHUNKS_REDUCE = 4, CHUNKS_SCAN = 8 };
enum { BUILT_IN_REDUCE = 1, BUILT_IN_SCAN = 2 };

static const algorithm_t *algorithm; // NULL for `tuned` itself
static uint64_t digest;              // of the bits of every float output so far

// Runs the reduction and the scan in the design for GPUs, and on a CPU in its own too. None may be skipped.
static void check_layout(const task_t *task, const layout_spec_t *spec, uint64_t n, bool is_built_in)
{
    spec_sets_size(spec, &n);
    layout_t layout = make_layout(spec, n);
    const char *designs[] = {task->shape ? task->shape : layout.inner > 1 ? COLUMNS : LINES, CHUNKS};
    case_t cases[4];
    size_t count = 0;
    for (size_t i = 0; i < (device.is_gpu || is_built_in ? 2 : 4); i++) {
        if (task->usual && !(task->usual >> i & 1) && (task->shape || !is_thorough_on_device()))
            continue;
        case_t *c = &cases[count++];
        *c = make_case("tuned", i % 2 ? task->scan : REDUCE, task->type, task->op, n);
        c->algorithm = algorithm ? algorithm : c->algorithm;
        c->problem.out = task->out ? task->out : task->op == OP_ARGMAX ? &types[TYPE_I64] : c->problem.out;
        c->problem.layout = layout;
        c->problem.reverse = task->reverse;
        c->in_place = task->in_place;
        c->offset = task->offset;
        c->out_offset = c->is_skewed = task->is_skewed;
        c->params = is_built_in ? NULL : designs[i / 2];
    }
    const outcome_t *outcomes = run_cases(cases, count, GENERATOR_RANDOM);
    for (size_t i = 0; i < count; i++) {
        if (outcomes[i].status != STATUS_OK || !outcomes[i].repeatable)
            print_error("in %s%s\n", spec ? spec->name.chars : "a flat array",
                        task->reverse ? ", reversed" : "");
        assert_right(&outcomes[i], false);
        assert_true(outcomes[i].repeatable);
        digest = random_at(digest, outcomes[i].comparison.digest);
    }
}

// The worker sees only what was there when it started, so every layout is made first.
static layout_spec_t specs[96];
static size_t spec_count;

// A shape's axis is 1. It goes first, since 3x4 is also a rule for offsets.
static const layout_spec_t *spec_of(const char *text)
{
    for (size_t i = 0; i < spec_count; i++)
        if (strcmp(specs[i].name.chars, text) == 0)
            return &specs[i];
    layout_spec_t *spec = &specs[spec_count++];
    status_t status = STATUS_OK;
    if (strchr(text, 'x') && !strchr(text, ':')) {
        *spec = (layout_spec_t){.axis = 1};
        text_add(&spec->name, text);
        status = parse_dimensions(text, &spec->shape, &fault);
    } else {
        assert_true(parse_segment_rule(text, spec, &status, &fault));
    }
    assert_ok(status);
    return spec;
}

// The layouts are rules for `n` elements, shapes, or "flat".
static void check_layouts(const task_t *task, const char *layouts, uint64_t n, bool is_built_in)
{
    device_facts_t restricted = device;
    restart(NULL);
    device = restricted;
    const layout_spec_t *chosen[COUNT_OF(specs)];
    size_t count = 0;
    char words[512], *rest = words;
    copy_text(words, sizeof words, layouts);
    for (char *word; (word = strsep(&rest, " "));)
        chosen[count++] = strcmp(word, "flat") == 0 ? NULL : spec_of(word);
    for (size_t i = 0; i < count; i++)
        check_layout(task, chosen[i], n, is_built_in);
}

// Each task is another program to compile, so they are spread over the layouts.
static const task_t floats = {SCAN_INCLUSIVE, TYPE_F32, OP_SUM, .offset = 1},
                    in_order = {SCAN_EXCLUSIVE,  TYPE_U64,         OP_AFFINE,
                                .reverse = true, .in_place = true, .offset = 1},
                    bytes = {SCAN_EXCLUSIVE, TYPE_U8, OP_SUM, .offset = 7},
                    indices = {SCAN_INCLUSIVE, TYPE_I16, OP_ARGMAX, .reverse = true, .offset = 3},
                    first_indices = {SCAN_EXCLUSIVE, TYPE_F32, OP_ARGMAX, .offset = 0},
                    gated = {SCAN_INCLUSIVE, TYPE_F32, OP_RECURRENCE, .offset = 2};

static const task_t *with_shape(task_t task, const char *shape, unsigned runs)
{
    static task_t shaped;
    shaped = task;
    shaped.shape = shape;
    shaped.usual = runs;
    return &shaped;
}

static void rows_may_have_any_length(void **state)
{
    restart(state);
    check_layouts(&floats, "3x0 999x1 777x2 500x3 90x16 31x159 30x160 9x161 5x641 3x20001", 0, false);
    check_layouts(with_shape(floats, FLAGS, STRIPS_SCAN), "500x3 9x161 3x20001", 0, false);
    if (!is_thorough_on_device())
        return;
    check_layouts(&indices, "777x3 31x79 30x81 3x20001 flat", 30011, false);
    check_layouts(&bytes, "500x7 500x8 300x13", 0, false); // several end in one walk
    check_layouts(&first_indices, "90x64 31x79 3x20001", 0, false);
}

// A work-item of a reduction then takes several rows at once, and the last tile has too few for that.
static void rows_may_be_one_or_two_whole_packs(void **state)
{
    restart(state);
    const task_t aligned = {SCAN_INCLUSIVE, TYPE_F32, OP_ARGMAX, .reverse = true};
    check_layouts(with_shape(aligned, "design=matrix workers=32 groups=1", STRIPS_REDUCE), "50001x4 40001x8",
                  0, false);
}

// A CPU's vectors then hold an element's rank and its index in one word.
static void narrow_elements_may_find_an_index(void **state)
{
    restart(state);
    unsigned runs = device.is_gpu ? STRIPS_REDUCE : CHUNKS_REDUCE;
    const task_t halves = {SCAN_INCLUSIVE, TYPE_BF16, OP_ARGMAX, .offset = 1};
    check_layouts(with_shape(indices, LINES, runs), "0..300", 9001, false);
    check_layouts(with_shape(halves, LINES, runs), "0..300", 9001, false);
}

static void ragged_segments_may_have_any_lengths(void **state)
{
    restart(state);
    static const char rules[] = "1 160 0..1 0..16 1..700 9000..20000 half-empty power-law lopsided";
    check_layouts(&bytes, rules, 40003, false);
    check_layouts(with_shape(bytes, FLAGS, STRIPS_REDUCE), rules, 40003, false);
    if (!is_thorough_on_device())
        return;
    check_layouts(&indices, rules, 40003, false);
    check_layouts(with_shape(gated, LINES, STRIPS_REDUCE), rules, 40003, false);
}

// With so few work-items, even a segment that is longer than the halo counts as short.
static void short_segments_may_cross_tiles(void **state)
{
    restart(state);
    static const char shape[] = "design=matrix workers=3 rows=16 patience=20",
                      rules[] = "0..3 50..150 100..400";
    check_layouts(with_shape(gated, shape, STRIPS_REDUCE), rules, 40003, false);
    check_layouts(with_shape(indices, shape, STRIPS_REDUCE), rules, 40003, false);
}

// Groups skip empty segments whose totals a first launch has written. Few segments have no such launch.
static void every_empty_segment_gets_its_total(void **state)
{
    restart(state);
    static const char rules[] = "9x30:700x0:9x30 9x30:9000x0:9x30 9x30:90000x0:9x30";
    check_layouts(with_shape(bytes, FLAGS, STRIPS_REDUCE), rules, 540, false);
    check_layouts(with_shape(bytes, LINES, STRIPS_REDUCE), rules, 540, false);
    check_layouts(with_shape(floats, "design=flags workers=128 rows=2", STRIPS_REDUCE), rules, 540, false);
}

static void columns_may_have_any_length_and_width(void **state)
{
    restart(state);
    check_layouts(&in_order, "2x0x5 300x2x5 99x5x9 7x52x50 2x3001x6", 0, false);
    if (!is_thorough_on_device())
        return;
    check_layouts(&indices, "2x3001x6 1x30001x7", 0, false);
    check_layouts(&gated, "400x2x3 9x70x3 1x30001x3", 0, false);
}

// A CPU's vectors then take several lines each, and end within a line. Each run of 40 has lines left over.
static void columns_may_fill_no_vector(void **state)
{
    restart(state);
    unsigned runs = device.is_gpu ? STRIPS_SCAN : CHUNKS_SCAN;
    static const char layouts[] = "3x31x2 3x32x2 5x147x3 2x80x4 2x301x5 1x9001x6 3x81x7 2x99x8 2x50x9";
    const task_t logs = {SCAN_EXCLUSIVE, TYPE_F32, OP_LOGADDEXP, .reverse = true, .in_place = true};
    check_layouts(with_shape(floats, COLUMNS, runs), layouts, 0, false);
    check_layouts(with_shape(logs, COLUMNS, runs), layouts, 0, false);
}

// Lines then start anywhere in a pack or a sector, and the panels of a scan overlap.
static void outputs_may_be_wider_or_shifted(void **state)
{
    restart(state);
    const task_t wider = {SCAN_INCLUSIVE, TYPE_U8, OP_SUM, .offset = 5, .out = &types[TYPE_U32]};
    const task_t shifted = {SCAN_EXCLUSIVE, TYPE_F32, OP_SUM, .reverse = true, .is_skewed = true};
    check_layouts(with_shape(wider, PANELS, STRIPS_SCAN), "3x7x101 2x900x61 2x90x37 2x90x41 1x300x64 500x3x5",
                  0, false);
    if (is_thorough_on_device())
        check_layouts(with_shape(shifted, LINES, STRIPS_SCAN), "500x3 31x159 3x20001", 0, false);
}

// A strip passes packs on from lane to lane and from turn to turn, and its first and last are partly
// another's.
static void flat_outputs_may_be_shifted(void **state)
{
    restart(state);
    static const uint64_t sizes[] = {1, 31, 513, 4099, 70001, 5000011};
    const task_t tasks[] = {{SCAN_INCLUSIVE, TYPE_U8, OP_SUM, .offset = 5, .is_skewed = true},
                            {SCAN_EXCLUSIVE, TYPE_U16, OP_MAX, .reverse = true, .is_skewed = true},
                            {SCAN_EXCLUSIVE, TYPE_U64, OP_SUM, .offset = 1, .is_skewed = true}};
    for (size_t i = 0; i < (device.is_gpu ? COUNT_OF(tasks) : 1); i++)
        for (size_t k = 0; k < COUNT_OF(sizes) - !device.is_gpu; k++)
            check_layouts(with_shape(tasks[i], "design=strips", STRIPS_SCAN), "flat", sizes[k], false);
}

// NVIDIA's GPUs take four at a time, which must keep their signs and leave out a neighbour's.
static void bytes_are_totalled_by_packs(void **state)
{
    restart(state);
    const task_t tasks[] = {{SCAN_INCLUSIVE, TYPE_I8, OP_SUM, .reverse = true, .out = &types[TYPE_I64]},
                            {SCAN_INCLUSIVE, TYPE_I8, OP_MIN, .offset = 3},
                            {SCAN_INCLUSIVE, TYPE_U8, OP_MAX, .reverse = true, .offset = 9}};
    for (size_t i = 0; i < (device.is_gpu ? COUNT_OF(tasks) : 1); i++)
        check_layouts(with_shape(tasks[i], LINES, STRIPS_REDUCE), "0..30 1..700 90x177 90x41", 40003, false);
    for (size_t i = 0; i < (device.is_gpu ? COUNT_OF(tasks) : 0); i++)
        check_layouts(with_shape(tasks[i], FLAGS, STRIPS_SCAN), "0..30 1..700", 40003, false);
}

// Where lanes line up with warps, they scan by shuffles. A wide state's also share the levels of a look-back.
static void lanes_may_fill_part_of_a_warp(void **state)
{
    restart(state);
    static const char shape[] = "design=matrix workers=64 rows=8 window=1 patience=20";
    static const char layouts[] = "99x16 99x33 41x70 9x200 1x90001 9x40x2 3x100x4 1x9001x2 2x9001x8 1x9001x3";
    check_layouts(with_shape(gated, shape, STRIPS_REDUCE | STRIPS_SCAN), layouts, 0, false);
    if (device.is_gpu)
        check_layouts(with_shape(in_order, shape, STRIPS_REDUCE | STRIPS_SCAN), layouts, 0, false);
}

static const plan_t *plan_scan_of_floats(const char *shape, const char *params)
{
    static plan_t plan;
    case_t c = make_case("tuned", floats.scan, floats.type, floats.op, 0);
    spec_sets_size(spec_of(shape), &c.problem.n);
    c.problem.layout = make_layout(spec_of(shape), c.problem.n);
    c.params = params;
    assert_ok(make_plan(&c, &device, &plan, &fault));
    return &plan;
}

// On any device, a group then takes its segments from top to bottom.
static void many_long_segments_need_no_look_back(void **state)
{
    restart(state);
    const char *rows = device.is_gpu ? "20000x401" : "700x401";
    assert_string_equal(plan_scan_of_floats(rows, LINES)->steps[0].kernel, "scan_down");
    check_layouts(with_shape(floats, LINES, STRIPS_SCAN), rows, 0, false);
    if (is_thorough_on_device())
        check_layouts(with_shape(in_order, COLUMNS, STRIPS_SCAN), device.is_gpu ? "9000x130x7" : "300x130x7",
                      0, false);
}

static void the_built_in_shapes_are_right(void **state)
{
    restart(state);
    task_t task = {SCAN_EXCLUSIVE, TYPE_F32, OP_SUM, .usual = BUILT_IN_SCAN};
    check_layouts(&task, "4096x256 1..256 2x4100x130 1x300001x3", 1 << 20, true);
    task.usual = BUILT_IN_REDUCE;
    check_layouts(&task, "20x50257 lopsided 1x2x500001", 1 << 20, true);
}

// Set before the worker starts. It goes in front of a kernel's text.
static const char *prelude;

static status_t plan_altered(const case_t *c, const device_facts_t *facts, plan_t *plan, fault_t *why)
{
    TRY(planner_for(find_algorithm("tuned"), c->problem.primitive)(c, facts, plan, why));
    plan->program.source = intern("%s#include \"%s\"\n", prelude, plan->program.file);
    plan->program.file = "altered.cl";
    return STATUS_OK;
}

// The more chains a matrix has, the lower are the trees that follow each other along them.
static void check_trees_of_each_height(void)
{
    static const char params[] = "design=matrix workers=8 rows=4 window=3 groups=1 patience=20";
    const device_facts_t found = device;
    device.compute_units = device.is_gpu ? device.compute_units : 8; // with fewer, all trees are low
    int wanted = 2;
    for (unsigned chains = 1; wanted >= 0 && chains <= 1 << 14; chains *= 2) {
        const char *shape = intern("%ux701x3", chains);
        geometry_t g;
        memcpy(&g, plan_scan_of_floats(shape, params)->structure, sizeof g);
        if ((int)g.height == wanted && g.parts > 2U << g.height * g.radix_bits) {
            check_layouts(with_shape(floats, params, STRIPS_SCAN), shape, 0, false);
            wanted--;
        }
    }
    assert_int_equal(wanted, -1);
    device = found;
}

// The first groups to run wait for groups that cannot start, and then compute what those would have posted.
// They must get the very same bits.
static void groups_may_run_in_reverse(void **state)
{
    // Only under this name is every output compared in full, and so given a digest.
    static const algorithm_t altered = {"tuned", plan_altered, plan_altered,
                                        TAKES_PARAMS | TAKES_SEGMENTS | TAKES_GATES, .ways = 1};
    restart(state);
    prelude = "#include \"core/portability.cl\"\n"
              "FUNCTION ulong reversed_id(void) { return GROUP_COUNT - 1 - GROUP_ID; }\n"
              "#undef GROUP_ID\n#define GROUP_ID reversed_id()\n";
    uint64_t digests[2];
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        algorithm = i ? &altered : NULL;
        digest = 0;
        check_layouts(&floats, device.is_gpu ? "33x90001" : "3x20001", 0, false);
        check_layouts(with_shape(floats, FLAGS, STRIPS_SCAN), device.is_gpu ? "33x90001" : "3x20001", 0,
                      false);
        check_layouts(with_shape(floats, LINES, STRIPS_REDUCE), "lopsided", device.is_gpu ? 3000001 : 60001,
                      false);
        check_trees_of_each_height();
        if (is_thorough_on_device())
            check_layouts(&gated, device.is_gpu ? "3x300001x3" : "3x9001x3", 0, false);
        digests[i] = digest;
    }
    algorithm = NULL;
    assert_int_equal(digests[0], digests[1]);
}

// With no fence, a scan in place takes one launch more.
static void no_wide_atomics_and_no_fence_are_needed(void **state)
{
    restart(state);
    restrict_device(&device, WITHOUT_VENDOR | WITHOUT_SHUFFLES | WITHOUT_ATOMICS_64);
    device.has_device_fence = false;
    task_t task = in_order;
    task.usual = STRIPS_SCAN | CHUNKS_SCAN;
    check_layouts(&task, "1..9000 2x3001x3", 30001, false);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest designs[] = {
        cmocka_unit_test(rows_may_have_any_length),
        cmocka_unit_test(rows_may_be_one_or_two_whole_packs),
        cmocka_unit_test(narrow_elements_may_find_an_index),
        cmocka_unit_test(ragged_segments_may_have_any_lengths),
        cmocka_unit_test(short_segments_may_cross_tiles),
        cmocka_unit_test(every_empty_segment_gets_its_total),
        cmocka_unit_test(columns_may_have_any_length_and_width),
        cmocka_unit_test(columns_may_fill_no_vector),
        cmocka_unit_test(outputs_may_be_wider_or_shifted),
        cmocka_unit_test(flat_outputs_may_be_shifted),
        cmocka_unit_test(bytes_are_totalled_by_packs),
    };
    const struct CMUnitTest schedules[] = {
        cmocka_unit_test(many_long_segments_need_no_look_back),
        cmocka_unit_test(lanes_may_fill_part_of_a_warp),
        cmocka_unit_test(the_built_in_shapes_are_right),
        cmocka_unit_test(groups_may_run_in_reverse),
        cmocka_unit_test(no_wide_atomics_and_no_fence_are_needed),
    };
    skip_optimiser();
    if (strcmp(argv[argc - 1], "designs") == 0)
        return run_on_devices(argc - 1, argv, designs, COUNT_OF(designs));
    return run_on_devices(argc - 1, argv, schedules, COUNT_OF(schedules));
}
