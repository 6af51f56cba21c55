// Seeded calls of libscanbench with random sizes, offsets and shapes, many on each plan.
//
// ctest-variants: opencl cuda as_gpu
// The last has a CPU device pass for a GPU, so that the GPUs' designs are tested where there is none. They
// take minutes to compile, so it runs only when the tests are thorough.
//
// ctest-labels cuda: device serial
// Processes that wait for a GPU after every call take turns on it, and are then several times slower.
#include "library_user.h"
#include "passing_for_gpu.h"
#include "problem/reference.h"

enum { MOST_OFFSET = 100, MARGIN = 64, UNTOUCHED = 0x5a, MOST_SEGMENTS = 1 << 16 };

// One plan, and buffers of random values from which each call takes its own stretch.
typedef struct {
    user_t user;
    scanbench_plan *plan;
    problem_t largest;
    uint64_t inner;
    dataset_t input, gates;
    buffer_t *in, *out, *on_device_gates, *offsets, *total;
    uint64_t host_offsets[MOST_SEGMENTS + 1];
    uint8_t *output;
    uint64_t draws;
} bed_t;

static bed_t bed;

static uint64_t draw(uint64_t limit)
{
    return random_below(random_at(17, bed.draws++), limit);
}

// From 0 to `most`, with each order of magnitude as likely as another, and powers of two and `most` favoured.
static uint64_t draw_size(uint64_t most)
{
    uint64_t power = UINT64_C(1) << draw(ceil_log2(most) + 2);
    return min_u64(most, draw(4) ? draw(power + 1) : power + draw(3) - 1);
}

static void open_bed(scanbench_task task)
{
    bed = (bed_t){.inner = task.inner, .draws = (uint64_t)task.op << 32};
    problem_t *largest = &bed.largest;
    *largest = (problem_t){
        (primitive_t)task.primitive,  ops[task.op], &types[task.type], &types[task.out_type], task.max_n,
        {(layout_kind_t)task.layout}, task.reverse};
    problem_t all = *largest;
    all.n += MOST_OFFSET;
    all.layout.kind = LAYOUT_FLAT;
    bool is_float = all.in->kind == KIND_FLOAT;
    uint64_t out_bytes = (max_u64(all.n, MOST_SEGMENTS + MOST_OFFSET)) * sizeof(bits_t) + MARGIN;
    assert_ok(generate_input(&bed.input, &generators[is_float ? GENERATOR_SMALL_INTEGERS : GENERATOR_RANDOM],
                             &all, 1, &fault));
    assert_ok(open_user(&bed.user, &fault));
    bed.in = new_buffer(&bed.user, bed.input.values, all.n * all.in->bytes);
    bed.out = new_buffer(&bed.user, NULL, out_bytes);
    bed.offsets = new_buffer(&bed.user, NULL, sizeof bed.host_offsets + MOST_OFFSET * sizeof(uint64_t));
    bed.total = new_buffer(&bed.user, NULL, 2 * sizeof(bits_t));
    bed.output = allocate_array(out_bytes);
    if (all.op->takes_gates) {
        assert_ok(generate_input(&bed.gates, &sign_gates, &all, 2, &fault));
        bed.on_device_gates = new_buffer(&bed.user, bed.gates.values, all.n * all.in->bytes);
    }
    assert_done(prepare(&bed.user, task, &bed.plan));
}

static void close_bed(void)
{
    scanbench_free(bed.plan);
    close_user(&bed.user);
    dataset_free(&bed.input);
    dataset_free(&bed.gates);
    free(bed.output);
}

static void draw_axis(problem_t *problem, scanbench_arrays *arrays)
{
    uint64_t most = problem->n, inner = bed.inner ? bed.inner : draw(3) ? max_u64(1, draw_size(most)) : 1;
    uint64_t length = max_u64(1, draw_size(most / inner)), outer = draw_size(most / inner / length);
    if (draw(50) == 0) { // only `segments` can then say how many there are
        length = 0;
        arrays->segments = outer * inner;
    }
    problem->n = outer * length * inner;
    problem->layout = (layout_t){LAYOUT_AXIS, outer * inner, .length = length, .inner = inner};
    arrays->length = length;
    arrays->inner = inner;
}

static void draw_offsets(problem_t *problem, scanbench_arrays *arrays)
{
    uint64_t n = problem->n = draw_size(problem->n), segments = 1 + draw_size(MOST_SEGMENTS / 16);
    for (uint64_t i = 1; i < segments; i++)
        bed.host_offsets[i] = min_u64(n, bed.host_offsets[i - 1] + draw_size(1 + 4 * n / segments));
    bed.host_offsets[segments] = n;
    problem->layout.segments = arrays->segments = segments;
    arrays->offsets = bed.offsets;
    arrays->offsets_offset = draw(MOST_OFFSET);
    upload(&bed.user, bed.offsets, arrays->offsets_offset * sizeof(uint64_t), bed.host_offsets,
           (segments + 1) * sizeof(uint64_t));
}

// The arrays are often aligned alike, as they are in most programs.
static scanbench_arrays draw_call(problem_t *problem)
{
    scanbench_arrays arrays = {.in = bed.in, .out = bed.out, .gates = bed.on_device_gates};
    *problem = bed.largest;
    if (problem->layout.kind == LAYOUT_FLAT)
        problem->n = draw_size(problem->n);
    else
        (problem->layout.kind == LAYOUT_AXIS ? draw_axis : draw_offsets)(problem, &arrays);
    arrays.n = problem->n;
    arrays.in_offset = draw(MOST_OFFSET);
    arrays.out_offset = draw(3) ? arrays.in_offset : draw(MOST_OFFSET);
    arrays.gates_offset = draw(3) ? arrays.in_offset : draw(MOST_OFFSET);
    return arrays;
}

static void assert_output(const problem_t *problem, const scanbench_arrays *arrays, const void *actual)
{
    const char *gates = bed.gates.values;
    const void *values[ROLE_COUNT] = {
        [ROLE_INPUT] = (char *)bed.input.values + arrays->in_offset * problem->in->bytes,
        [ROLE_OFFSETS] = bed.host_offsets,
        [ROLE_GATES] = gates ? gates + arrays->gates_offset * problem->in->bytes : NULL};
    tolerance_t tolerance = {0}; // small integers and gates of 1 and -1 never round
    if (problem->op == ops[OP_LOGADDEXP])
        tolerance = tolerance_for(total_type(problem->in, problem->out), 256, false);
    comparison_t comparison = {0};
    compare_segments(problem, values, tolerance, actual, &comparison);
    if (comparison_verdict(&comparison, problem->out, &fault) != STATUS_OK)
        fail_msg("%s of %s, n %zu from %zu to %zu, length %zu, inner %zu, %zu segments: %s",
                 problem->op->name, problem->in->name, arrays->n, arrays->in_offset, arrays->out_offset,
                 arrays->length, arrays->inner, arrays->segments, fault.message);
}

// On CUDA, half the calls give their offsets as part of the pointers.
static void apply_somehow(scanbench_arrays arrays)
{
    if (facts.backend == BACKEND_CUDA && draw(2)) {
        arrays.in = (const char *)arrays.in + arrays.in_offset * bed.largest.in->bytes;
        arrays.out = (char *)arrays.out + arrays.out_offset * bed.largest.out->bytes;
        arrays.in_offset = arrays.out_offset = 0;
    }
    assert_done(apply(bed.plan, arrays));
}

// Each piece goes on from the total of those before it. That stays in one place, or takes turns in two.
static void apply_in_pieces(const problem_t *problem, scanbench_arrays whole)
{
    uint64_t turns = draw(2), done = 0;
    bits_t total = 0;
    scanbench_arrays piece = whole;
    piece.total = bed.total;
    do {
        piece.n = draw(3) ? draw(whole.n - done + 1) : whole.n - done;
        uint64_t first = problem->reverse ? whole.n - done - piece.n : done;
        piece.in_offset = whole.in_offset + first;
        piece.gates_offset = whole.gates_offset + first;
        piece.out_offset = whole.out_offset + (problem->primitive == REDUCE ? 0 : first);
        piece.initial_offset = piece.total_offset;
        piece.total_offset ^= turns;
        apply_somehow(piece);
        piece.initial = bed.total;
    } while ((done += piece.n) < whole.n);

    problem_t reduction = *problem;
    reduction.primitive = REDUCE;
    reduction.out = is_half(problem->out) ? &types[TYPE_F32] : problem->out;
    download(&bed.user, bed.total, piece.total_offset * reduction.out->bytes, &total, reduction.out->bytes);
    assert_output(&reduction, &whole, &total);
}

static void check_one_call(void)
{
    problem_t problem;
    scanbench_arrays arrays = draw_call(&problem), given = arrays;
    uint64_t size = problem.out->bytes, first = arrays.out_offset * size;
    uint64_t end = first + operand_of(&problem, ROLE_OUTPUT).bytes;
    assert_ok(
        bed.user.backend->fill(bed.user.device, (place_t){bed.out, 0}, UNTOUCHED, end + MARGIN, &fault));
    if (problem.primitive != REDUCE && problem.in->bytes == size && problem.n > 0 && draw(4) == 0) {
        upload(&bed.user, bed.out, first, (char *)bed.input.values + arrays.in_offset * size, end - first);
        given.in = bed.out;
        given.in_offset = given.out_offset;
    }
    if (problem.layout.kind == LAYOUT_FLAT && !problem.op->finds_index && given.in == arrays.in &&
        draw(4) == 0)
        apply_in_pieces(&problem, arrays);
    else
        apply_somehow(given);
    download(&bed.user, bed.out, 0, bed.output, end + MARGIN);
    for (uint64_t i = 0; i < first + MARGIN; i++)
        assert_int_equal(bed.output[i < first ? i : end + i - first], UNTOUCHED);
    assert_output(&problem, &arrays, bed.output + first);
}

static void check_calls(scanbench_task task, unsigned calls)
{
    open_bed(task);
    for (unsigned call = 0; call < calls; call++)
        check_one_call();
    close_bed();
}

// Large enough for several tiles or chunks. A CPU takes seconds to compile each of a GPU's programs.
static uint64_t usual_max_n(void)
{
    return passes_for_gpu ? 20011 : facts.is_gpu ? 300007 : 100003;
}

static bool tries_all(void)
{
    return facts.is_gpu || is_thorough();
}

static void many_calls_on_one_plan_are_right(void **state)
{
    (void)state;
    unsigned calls = passes_for_gpu ? 300 : tries_all() ? 10000 : 1500;
    check_calls(sum_task(SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_FLAT, usual_max_n()), calls);
    check_calls(sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, usual_max_n()), calls);
    check_calls(sum_task(SCANBENCH_REDUCE, SCANBENCH_OFFSETS, usual_max_n()), calls);
}

static void types_operators_and_directions_are_right(void **state)
{
    (void)state;
    static const scanbench_task tasks[] = {
        {0, SCANBENCH_REDUCE, SCANBENCH_U64, SCANBENCH_U64, SCANBENCH_AFFINE, SCANBENCH_AXIS, .reverse = 1},
        {0, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_F32, SCANBENCH_F32, SCANBENCH_RECURRENCE, SCANBENCH_FLAT,
         .reverse = 1},
        {0, SCANBENCH_REDUCE, SCANBENCH_F32, SCANBENCH_F32, SCANBENCH_RECURRENCE, .layout = SCANBENCH_FLAT},
        {0, SCANBENCH_REDUCE, SCANBENCH_F32, SCANBENCH_F32, SCANBENCH_RECURRENCE,
         .layout = SCANBENCH_OFFSETS},
        // A CPU that passes for a GPU stops here.
        {0, SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_U8, SCANBENCH_U32, SCANBENCH_SUM, .layout = SCANBENCH_FLAT},
        {0, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_F32, SCANBENCH_F32, SCANBENCH_RECURRENCE,
         .layout = SCANBENCH_FLAT},
        {0, SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_F32, SCANBENCH_F32, SCANBENCH_SUM, SCANBENCH_FLAT,
         .reverse = 1},
        {0, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_F16, SCANBENCH_F16, SCANBENCH_SUM, .layout = SCANBENCH_FLAT},
        {0, SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_F32, SCANBENCH_F64, SCANBENCH_LOGADDEXP,
         .layout = SCANBENCH_FLAT},
        {0, SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_U64, SCANBENCH_U64, SCANBENCH_AFFINE, SCANBENCH_OFFSETS,
         .reverse = 1},
        {0, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_I16, SCANBENCH_I16, SCANBENCH_MIN, SCANBENCH_AXIS,
         .inner = 3},
        {0, SCANBENCH_REDUCE, SCANBENCH_BF16, SCANBENCH_I64, SCANBENCH_ARGMAX, .layout = SCANBENCH_AXIS},
        {0, SCANBENCH_REDUCE, SCANBENCH_I8, SCANBENCH_I32, SCANBENCH_SUM, .layout = SCANBENCH_FLAT},
    };
    for (size_t i = 0; i < (passes_for_gpu ? 4 : COUNT_OF(tasks)); i++) {
        bool is_usual = i == 2 || tasks[i].type == SCANBENCH_F16 || tasks[i].inner;
        if (!is_usual && !tries_all())
            continue;
        scanbench_task task = tasks[i];
        task.max_n = usual_max_n();
        check_calls(task, 300);
    }
}

// These reach the designs for long arrays.
static void large_plans_are_right(void **state)
{
    (void)state;
    uint64_t max_n = facts.is_gpu ? (1 << 25) + 7 : (1 << 21) + 7;
    if (passes_for_gpu)
        skip();
    check_calls(sum_task(SCANBENCH_REDUCE, SCANBENCH_FLAT, max_n), 100);
    if (!tries_all())
        return;
    check_calls((scanbench_task){0, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U64, SCANBENCH_U64, SCANBENCH_AFFINE,
                                 .max_n = max_n},
                200);
    check_calls(sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, max_n / 2), 100);
    check_calls(sum_task(SCANBENCH_REDUCE, SCANBENCH_AXIS, max_n / 2), 100);
}

// Its memory grows as larger calls come.
static void a_plan_on_demand_is_right(void **state)
{
    (void)state;
    for (scanbench_layout layout = SCANBENCH_FLAT; layout <= SCANBENCH_OFFSETS; layout++) {
        scanbench_task task = sum_task(layout == SCANBENCH_AXIS ? SCANBENCH_REDUCE : SCANBENCH_SCAN_INCLUSIVE,
                                       layout, usual_max_n());
        task.on_demand = 1;
        check_calls(task, facts.is_gpu ? 12 : 4);
    }
}

// Calls of one element leave the words of a long call untouched, until its epoch comes round again.
static void no_stale_word_is_met_when_the_epoch_wraps(void **state)
{
    (void)state;
    enum { EPOCHS = (1 << 15) - 1 };
    problem_t problem;
    open_bed(sum_task(SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_FLAT, passes_for_gpu ? usual_max_n() : 1 << 22));
    problem = bed.largest;
    for (uint64_t lap = 0; lap < 3; lap++) {
        scanbench_arrays arrays = {.in = bed.in, .out = bed.out, .n = problem.n, .in_offset = 4 * lap};
        assert_done(apply(bed.plan, arrays));
        download(&bed.user, bed.out, 0, bed.output, problem.n * sizeof(uint32_t));
        assert_output(&problem, &arrays, bed.output);
        for (unsigned call = 1; call < EPOCHS && lap < 2; call++)
            assert_done(apply(bed.plan, (scanbench_arrays){.in = bed.in, .out = bed.out, .n = 1}));
    }
    close_bed();
}

// Whatever they give, they write nothing outside the output. test_wild_offsets looks at what they read.
static void offsets_out_of_order_stay_in_the_buffers(void **state)
{
    (void)state;
    open_bed(sum_task(SCANBENCH_REDUCE, SCANBENCH_OFFSETS, usual_max_n()));
    for (unsigned call = 0; call < 50; call++) {
        problem_t problem;
        scanbench_arrays arrays = draw_call(&problem);
        uint64_t end = (arrays.out_offset + arrays.segments) * sizeof(uint32_t);
        for (uint64_t i = 0; i <= arrays.segments; i++)
            bed.host_offsets[i] = draw(8) ? draw(arrays.n + 2) : draw(UINT64_MAX);
        upload(&bed.user, bed.offsets, arrays.offsets_offset * sizeof(uint64_t), bed.host_offsets,
               (arrays.segments + 1) * sizeof(uint64_t));
        assert_ok(
            bed.user.backend->fill(bed.user.device, (place_t){bed.out, 0}, UNTOUCHED, end + MARGIN, &fault));
        assert_done(apply(bed.plan, arrays));
        download(&bed.user, bed.out, 0, bed.output, end + MARGIN);
        for (uint64_t i = 0; i < end + MARGIN; i++)
            if (i < arrays.out_offset * sizeof(uint32_t) || i >= end)
                assert_int_equal(bed.output[i], UNTOUCHED);
        bed.host_offsets[0] = 0;
        check_one_call();
    }
    close_bed();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_calls_on_one_plan_are_right),
                                       cmocka_unit_test(types_operators_and_directions_are_right),
                                       cmocka_unit_test(large_plans_are_right),
                                       cmocka_unit_test(a_plan_on_demand_is_right),
                                       cmocka_unit_test(no_stale_word_is_met_when_the_epoch_wraps),
                                       cmocka_unit_test(offsets_out_of_order_stay_in_the_buffers)};
    passes_for_gpu = argc > 1 && strcmp(argv[1], "as_gpu") == 0;
    if (passes_for_gpu && !is_thorough())
        return EXIT_SKIPPED;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    return run_as_user(tests, COUNT_OF(tests), passes_for_gpu ? "opencl" : argc > 1 ? argv[1] : NULL);
}
