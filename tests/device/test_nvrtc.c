// Compiles every kernel for CUDA, which needs the toolkit but no GPU.
#include "base/embedded.h"
#include "plan/planning.h"
#include "support.h"

static text_map_t compiled_sources;
static text_t all_sources;

static void compile_plan(const plan_t *plan, const device_facts_t *device)
{
    text_t source = {0};
    assert_ok(assemble_source(plan, device, &source, &fault));
    if (text_map_add(&compiled_sources, source.chars)->value++ == 0) {
        cuda_image_t image = {0};
        assert_ok(cuda_compile(source.chars, device->nvidia_arch, &image, &fault));
        for (unsigned i = 0; i < plan->step_count; i++)
            assert_non_null(
                memmem(image.bytes, image.size, plan->steps[i].kernel, strlen(plan->steps[i].kernel)));
        free(image.bytes);
        text_append(&all_sources, source.chars, source.length);
    }
    text_free(&source);
}

static void compile_case(case_t c, unsigned arch, unsigned without)
{
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    device.nvidia_arch = arch;
    derive_capabilities(&device);
    restrict_device(&device, without);
    plan_t plan;
    assert_ok(make_plan(&c, &device, &plan, &fault));
    if (plan.program.file)
        compile_plan(&plan, &device);
}

// The algorithms take turns, with two types each.
static bool is_usual(const algorithm_t *algorithm, type_id_t type, op_id_t op)
{
    size_t shift = algorithm - algorithms;
    bool has_turn = op == OP_AFFINE ? shift % 2 : (type + shift) % BASIC_TYPE_COUNT < 2;
    return is_in_covering_set(type, op, shift) && has_turn;
}

// Each type and operator meets each algorithm, as a reduction or as one of the scans.
static void every_algorithm_compiles(void **state)
{
    (void)state;
    unsigned turn = 0;
    for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count; algorithm++) {
        for (unsigned pair = 0; pair < BASIC_TYPE_COUNT * BASIC_OP_COUNT; pair++) {
            case_t c =
                make_case(algorithm->name, REDUCE, pair / BASIC_OP_COUNT, pair % BASIC_OP_COUNT, 1 << 16);
            bool needs_order = strcmp(algorithm->name, "atomic") == 0 && !c.problem.op->commutative;
            if (!op_takes(c.problem.op, c.problem.in) || needs_order || (algorithm->traits & IS_REFERENCE) ||
                !(is_thorough() || is_usual(algorithm, pair / BASIC_OP_COUNT, pair % BASIC_OP_COUNT)))
                continue;
            c.problem.primitive = algorithm->scan ? turn++ % PRIMITIVE_COUNT : REDUCE;
            if (!planner_for(algorithm, c.problem.primitive))
                c.problem.primitive = SCAN_INCLUSIVE;
            static const layout_spec_t columns = {.shape = {{256, 256}, 2}};
            if (algorithm->traits & IS_FOR_SEGMENTS)
                c.problem.layout = make_layout(&columns, c.problem.n);
            c.wg = turn % 2 ? (shape_t){48, 1} : (shape_t){32, 8};
            compile_case(c, 90, 0);
        }
    }
}

static void large_scans_compile(void **state)
{
    (void)state;
    for (type_id_t type = 0; type < BASIC_TYPE_COUNT; type++) {
        case_t c = make_case("tuned", SCAN_INCLUSIVE + type % 2, type,
                             type == TYPE_U64 ? OP_AFFINE : type % 3, 1 << 28);
        if (is_thorough() || type == TYPE_U8 || type == TYPE_F32 || type == TYPE_U64)
            compile_case(c, 90, 0);
        if (is_thorough() || type < 2)
            compile_case(c, type % 2 ? 75 : 80, 0);
    }
}

// Small and large, so that each design meets them.
static void other_types_and_states_compile(void **state)
{
    (void)state;
    static const struct {
        type_id_t in, out;
        op_id_t op;
    } cases[] = {{TYPE_U8, TYPE_U32, OP_SUM},         {TYPE_I8, TYPE_I8, OP_MIN},
                 {TYPE_F16, TYPE_F16, OP_SUM},        {TYPE_BF16, TYPE_F32, OP_MAX},
                 {TYPE_F32, TYPE_BF16, OP_PRODUCT},   {TYPE_I16, TYPE_F64, OP_SUM},
                 {TYPE_BF16, TYPE_I64, OP_ARGMAX},    {TYPE_I64, TYPE_I64, OP_ARGMIN},
                 {TYPE_F32, TYPE_F32, OP_LOGADDEXP},  {TYPE_F64, TYPE_F64, OP_LOGADDEXP},
                 {TYPE_F32, TYPE_F32, OP_RECURRENCE}, {TYPE_BF16, TYPE_BF16, OP_RECURRENCE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        case_t c = make_case("tuned", SCAN_INCLUSIVE + i % 2, cases[i].in, cases[i].op, 1 << 28);
        c.problem.out = &types[cases[i].out];
        if (is_thorough() || i % 4 == 1)
            compile_case(c, i % 4 == 3 ? 75 : 90, 0);
        c.problem.primitive = REDUCE;
        c.problem.n = 1 << 20;
        if (is_thorough() || i % 2 == 0)
            compile_case(c, 90, i % 3 ? 0 : WITHOUT_VENDOR);
    }
}

// The text uses what the suite promises of the system's headers.
static void users_operators_compile(void **state)
{
    (void)state;
    static const char plain_c[] =
        "#include <stdint.h>\n"
        "typedef struct { float top; int16_t low; } state_t;\n"
        "OPERATOR state_t identity(void) { return (state_t){-FLT_MAX, INT16_MAX}; }\n"
        "OPERATOR state_t lift(in_t x, int64_t i) { state_t s = {expf(x), (int16_t)min(i, INT64_C(9))}; "
        "return s; }\n"
        "OPERATOR state_t combine(state_t a, state_t b) { return (state_t){.top = fmaxf(a.top, b.top), .low "
        "= a.low + b.low}; }\n"
        "OPERATOR out_t finish(state_t s) { return isnan(s.top) ? NAN : sqrt(s.top); }\n";
    const char *texts[] = {plain_c, embedded_text("kernels/operators/starter.cl")};
    for (size_t i = 0; i < 2 * COUNT_OF(texts); i += is_thorough() ? 1 : 3) {
        static user_operator_t user;
        user = (user_operator_t){0};
        const type_t *type = &types[i % 2 ? TYPE_BF16 : TYPE_F32];
        assert_ok(
            user_operator_read(&user, write_text("mine.h", texts[i / 2]), &(source_options_t){0}, &fault));
        assert_ok(compile_user_operator(&user, type, type, &fault));
        case_t c = make_case("tuned", i % 2 ? REDUCE : SCAN_INCLUSIVE, type->id, OP_SUM, 1 << 28);
        c.problem.op = &user.op;
        compile_case(c, 90, 0);
        plan_t measuring = {.choices = {{1, 1}, .items = 1}};
        measuring.program =
            (program_spec_t){"operators/measure_state.cl", .type = type, .out_type = type, .op = &user.op};
        compile_plan(&measuring, &typical_cuda_card);
        user_operator_free(&user);
    }
}

static void tuned_compiles_without_each_feature(void **state)
{
    (void)state;
    static const unsigned missing[] = {WITHOUT_VENDOR, WITHOUT_SHUFFLES, WITHOUT_ATOMICS_64,
                                       WITHOUT_VENDOR | WITHOUT_ATOMICS_64};
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        if (is_thorough() || i % 2 == 0)
            compile_case(make_case("tuned", REDUCE, i % 2 ? TYPE_F32 : TYPE_U8, OP_SUM, 1 << 20), 90,
                         missing[i]);
        compile_case(make_case("tuned", SCAN_INCLUSIVE, i % 2 ? TYPE_U16 : TYPE_F64, OP_MAX, 1 << 20), 90,
                     missing[i]);
    }
}

static void compile_one_kernel(layout_t layout, unsigned only)
{
    static const char *const names[] = {"scan", "scan_whole", "scan_down"};
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, layout.segments * layout.length);
    plan_t plan;
    c.problem.layout = layout;
    assert_ok(make_plan(&c, &device, &plan, &fault));
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        append_text(plan.program.defines, sizeof plan.program.defines, "#define WITHOUT_KERNEL_%s %d\n",
                    names[i], i != only);
    plan.steps[0].kernel = names[only];
    compile_plan(&plan, &device);
}

// Each layout meets each primitive, or in the quick form fewer. Directions, widths and cards take turns.
static void tuned_compiles_for_segments(void **state)
{
    (void)state;
    static const layout_t layouts[] = {{LAYOUT_AXIS, 4000, 1000, 1},
                                       {LAYOUT_OFFSETS, 5000},
                                       {LAYOUT_AXIS, 1000, 4000, 1000},
                                       {LAYOUT_AXIS, 5, 800000, 5},
                                       {LAYOUT_AXIS, 7, 0, 1},
                                       {LAYOUT_KEYS, 5000, .is_narrow = true},
                                       {LAYOUT_OFFSETS, 5000, .inner = 100, .is_narrow = true},
                                       {LAYOUT_AXIS, 4000, 1000, 1, .row = 1000, .pitch = 1024},
                                       {LAYOUT_KEYS, 5000, .inner = 5},
                                       {LAYOUT_AXIS, 1000, 4000, 1000, .row = 1000, .pitch = 1024}};
    static const type_id_t some_types[] = {TYPE_F32, TYPE_U8, TYPE_U64};
    for (unsigned turn = 0; turn < 3 * COUNT_OF(layouts); turn++) {
        const layout_t *layout = &layouts[turn / 3];
        bool is_ragged_reduction = layout->kind != LAYOUT_AXIS && turn % PRIMITIVE_COUNT == REDUCE;
        if (!is_thorough() && turn % PRIMITIVE_COUNT != turn / 3 % PRIMITIVE_COUNT && !is_ragged_reduction)
            continue;
        type_id_t type = some_types[(turn + turn / 3 + turn / 9) % 3];
        case_t c = make_case("tuned", turn % PRIMITIVE_COUNT, type, type == TYPE_U64 ? OP_AFFINE : OP_SUM,
                             layout->kind == LAYOUT_AXIS ? layout->segments * layout->length : 4000000);
        c.problem.layout = *layout;
        c.problem.reverse = turn % 2;
        compile_case(c, turn % 4 == 1 ? 75 : 90, turn % 4 == 2 ? WITHOUT_VENDOR | WITHOUT_ATOMICS_64 : 0);
    }
    for (unsigned only = is_thorough() ? 0 : 2; only < 3; only++) // as a plan on demand has them
        compile_one_kernel(layouts[2], only);
    case_t long_ragged = make_case("tuned", REDUCE, TYPE_F32, OP_SUM, 1 << 26);
    long_ragged.problem.layout = layouts[1];
    compile_case(long_ragged, 90, 0);
    long_ragged.problem.layout = layouts[5];
    compile_case(long_ragged, 90, 0);
    // The design for empty segments defines less for an operator than the others do.
    case_t empty = make_case("tuned", REDUCE, TYPE_F32, OP_PRODUCT, 0);
    empty.problem.layout = layouts[4];
    compile_case(empty, 90, 0);
    // The ladder has a plain recurrence, where `tuned` keeps its gains in range.
    case_t plain = make_case("item-per-segment", SCAN_INCLUSIVE, TYPE_F32, OP_RECURRENCE, 4000000);
    plain.problem.layout = layouts[0];
    compile_case(plain, 90, 0);
}

// Each type of value is traced too.
static void starter_kernels_compile(void **state)
{
    (void)state;
    for (unsigned turn = 0; turn < BASIC_TYPE_COUNT; turn += is_thorough() ? 1 : 2) {
        text_t text = {0}, labels = {0};
        user_kernel_t kernel;
        write_starter(STARTER_KERNEL, &(user_kernel_t){.backend = BACKEND_CUDA}, turn % PRIMITIVE_COUNT,
                      &text);
        text.length -= strlen("}\n");
        text_printf(&text, "TRACE(\"mine\", mine); }");
        assert_ok(
            user_kernel_read(&kernel, write_text("starter.cu", text.chars), &(source_options_t){0}, &fault));
        case_t c = make_case("local", kernel.header.primitive, turn, turn % OP_AFFINE, 1 << 16);
        c.algorithm = &kernel.algorithm;
        plan_t plan;
        assert_ok(make_plan(&c, &typical_cuda_card, &plan, &fault));
        compile_plan(&plan, &typical_cuda_card);

        cuda_image_t image = {0};
        assert_ok(assemble_source(&plan, &typical_cuda_card, &text, &fault));
        add_tracing(&text, &plan, BACKEND_CUDA, &labels);
        assert_string_equal(labels.chars, "mine\n");
        assert_ok(cuda_compile(text.chars, 90, &image, &fault));
        free(image.bytes);
        text_free(&text);
        text_free(&labels);
        user_kernel_free(&kernel);
    }
}

static void a_kernel_with_half_types_compiles(void **state)
{
    (void)state;
    static const char text[] = "// primitive: reduce\n// schedule: single-launch\n// types: f16\n"
                               "__global__ void reduce(const in_t *in, out_t *out, void *scratch, ulong n)\n"
                               "{ *out = finish(lift(*in)); }\n";
    user_kernel_t kernel;
    assert_ok(user_kernel_read(&kernel, write_text("half.cu", text), &(source_options_t){0}, &fault));
    case_t c = make_case("local", REDUCE, TYPE_F16, OP_SUM, 1);
    c.algorithm = &kernel.algorithm;
    compile_case(c, 90, 0);
    user_kernel_free(&kernel);
}

static void what_precedes_a_copied_step_compiles(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("local", REDUCE, TYPE_U32, OP_SUM, 1000);
    plan_t plan;
    assert_ok(make_plan(&c, &device, &plan, &fault));
    plan.program.file = "user/ladder.cl";
    plan.step_count = 0;
    compile_plan(&plan, &device);
}

static void the_digest_compiles(void **state)
{
    (void)state;
    plan_t plan = {.choices.wg = {256, 1}};
    plan.program = (program_spec_t){"measure/digest.cl", .type = &types[TYPE_U32],
                                    .out_type = &types[TYPE_U32], .op = ops[OP_SUM]};
    compile_plan(&plan, &typical_cuda_card);
}

static void no_kernel_was_left_out(void **state)
{
    (void)state;
    for (const embedded_file_t *file = embedded_files; file->path; file++) {
        bool for_cpus = strstr(file->path, "/cpu/") || strstr(file->path, "chunks");
        bool is_unnamed = strstr(file->path, "starter") || strstr(file->path, "trace"); // in the source
        if (ends_with_any_case(file->path, ".cl") && !for_cpus && !is_unnamed &&
            !strstr(text_chars(&all_sources), file->path))
            fail_msg("%s was never compiled", file->path);
    }
}

static void a_bad_kernel_fails_with_its_line(void **state)
{
    (void)state;
    cuda_image_t image = {0};
    assert_fails(cuda_compile("#line 7 \"mine.cl\"\nnonsense", 90, &image, &fault), STATUS_FAILED,
                 "mine.cl(7)");
}

int main(void)
{
    if (!was_built("cuda"))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_compiles),
        cmocka_unit_test(large_scans_compile),
        cmocka_unit_test(other_types_and_states_compile),
        cmocka_unit_test(users_operators_compile),
        cmocka_unit_test(tuned_compiles_without_each_feature),
        cmocka_unit_test(the_digest_compiles),
        cmocka_unit_test(what_precedes_a_copied_step_compiles),
        cmocka_unit_test(tuned_compiles_for_segments),
        cmocka_unit_test(starter_kernels_compile),
        cmocka_unit_test(a_kernel_with_half_types_compiles),
        cmocka_unit_test(no_kernel_was_left_out),
        cmocka_unit_test(a_bad_kernel_fails_with_its_line),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    text_map_free(&compiled_sources);
    text_free(&all_sources);
    return failures;
}
