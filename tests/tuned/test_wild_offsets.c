// Offsets on the device may hold anything. The output is then meaningless, but `tuned` must end, keep within
// its buffers, and be right again once they are in order. cli/tuned_segments.sh runs this under Oclgrind,
// which sees stray reads too.
#include "measure/device_context.h"
#include "on_device.h"

enum { MOST_SEGMENTS = 500, LENGTH = 3, POISON = 0xa5, KINDS = 5, MOST_INNER = 3 };

static uint64_t segments, n; // of each column
static device_context_t dc;

static uint64_t wild_offset(unsigned kind, uint64_t i)
{
    uint64_t noise = random_at(kind, i);
    const uint64_t offsets[KINDS] = {noise, noise % (n + 1), n - LENGTH * i, n / 2,
                                     noise % 16 ? LENGTH * i : noise >> noise % 61};
    return offsets[kind];
}

// Oclgrind gets a buffer of the exact size, and any other device one with guards.
static region_t make_region(uint64_t bytes, arena_t *arena)
{
    region_t region = {.bytes = max_u64(bytes, 1)};
    if (dc.executor.facts.is_oclgrind) {
        assert_ok(ON_DEVICE(&dc, allocate, region.bytes, &arena->buffer, &fault));
        region.start.buffer = arena->buffer;
        assert_ok(ON_DEVICE(&dc, fill, region.start, POISON, region.bytes, &fault));
    } else {
        assert_ok(reserve_region(&dc, arena, 0, region.bytes, &region, &fault));
        assert_ok(poison_region(&dc, region, POISON, true, &fault));
    }
    return region;
}

static void run_with(execution_t *execution, const void *offsets)
{
    region_t region = execution->binding.operands[ROLE_OFFSETS];
    assert_ok(ON_DEVICE(&dc, write, region.start, offsets, region.bytes, &fault));
    assert_ok(enqueue_run(&dc.executor, execution, &fault));
    assert_ok(ON_DEVICE(&dc, finish, &fault));
}

// The offsets of several columns have 32 bits.
static void check_case(const char *params, primitive_t primitive, bool reverse, uint32_t inner)
{
    static execution_t execution;
    case_t c = make_case("tuned", primitive, TYPE_U32, OP_SUM, n * inner);
    c.problem.layout = (layout_t){LAYOUT_OFFSETS, segments * inner, .inner = inner, .is_narrow = inner > 1};
    c.problem.reverse = reverse;
    c.params = params;
    assert_ok(executor_prepare(&dc.executor, &c, &execution, &fault));

    binding_t *binding = &execution.binding;
    region_t *regions[] = {&binding->operands[ROLE_INPUT], &binding->operands[ROLE_OUTPUT],
                           &binding->operands[ROLE_OFFSETS], &binding->scratch, &binding->state};
    uint64_t sizes[] = {c.problem.n * sizeof(uint32_t), operand_of(&c.problem, ROLE_OUTPUT).bytes,
                        operand_of(&c.problem, ROLE_OFFSETS).bytes, execution.plan.scratch_bytes,
                        execution.plan.state_bytes};
    arena_t arenas[COUNT_OF(regions)] = {0};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        *regions[i] = make_region(sizes[i], &arenas[i]);
    assert_ok(ON_DEVICE(&dc, fill, binding->state.start, 0, binding->state.bytes, &fault));
    assert_ok(ON_DEVICE(&dc, fill, regions[0]->start, 1, sizes[0], &fault));

    for (unsigned kind = 0; kind <= KINDS; kind++) {
        uint64_t offsets[MOST_SEGMENTS + 1];
        for (uint64_t i = 0; i <= segments; i++)
            set_element(index_type(&c.problem.layout), offsets, i,
                        kind < KINDS ? wild_offset(kind, i) : LENGTH * i);
        run_with(&execution, offsets);
    }
    uint32_t outputs[MOST_SEGMENTS * LENGTH * MOST_INNER];
    assert_ok(ON_DEVICE(&dc, read, regions[1]->start, outputs, sizes[1], &fault));
    for (uint32_t i = 0; i < sizes[1] / sizeof *outputs; i++) {
        uint32_t step = i / inner % LENGTH;
        uint32_t count = primitive == REDUCE ? LENGTH : reverse ? LENGTH - step : 1 + step;
        assert_int_equal(outputs[i], count * 0x01010101U);
    }
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        if (!dc.executor.facts.is_oclgrind)
            assert_ok(check_region_guards(&dc, *regions[i], POISON, "array", &fault));
        release_arena(&dc, &arenas[i]);
    }
}

static void wild_offsets_do_no_harm(void **state)
{
    (void)state;
    const device_facts_t *facts = crash_device(&device);
    segments = facts->is_oclgrind && !is_thorough() ? 70 : MOST_SEGMENTS; // still several tiles and windows
    n = segments * LENGTH;
    assert_ok(device_context_open(&dc, facts, &fault));
    assert_ok(ON_DEVICE(&dc, pin, STAGING_BYTES, &dc.staging, &fault));
    for (uint32_t inner = 1; inner <= MOST_INNER; inner += MOST_INNER - 1)
        for (unsigned turn = 0; turn < (facts->is_gpu ? 2 : 4); turn++)
            check_case(turn < 2 ? "design=strips workers=4 rows=2 width=2 patience=3"
                                : "design=chunks rows=8 width=2 window=3 patience=3",
                       turn % 2 ? SCAN_INCLUSIVE : REDUCE, (turn == 1 || turn == 2) == (inner == 1), inner);
    check_case("design=flags workers=4 rows=2", REDUCE, true, 1);
    device_context_close(&dc);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(wild_offsets_do_no_harm)};
    skip_optimiser();
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
