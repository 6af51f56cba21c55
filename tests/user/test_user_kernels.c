// Headers, parameters, build errors and sanitizers' logs of users' kernels, with no device.
#include "diagnose/tools.h"
#include "support.h"

#define REDUCE_HEADER "// primitive: reduce\n// schedule: per-tile\n"
#define ARRAYS "__global const value_t *in, __global value_t *out"

static user_kernel_t kernel;

static status_t read_kernel(const char *name, const char *text)
{
    user_kernel_free(&kernel);
    return user_kernel_read(&kernel, write_text(name, text), &(source_options_t){0}, &fault);
}

static void headers_are_read(void **state)
{
    (void)state;
    kernel_header_t header;
    assert_ok(parse_kernel_header(
        "/* A licence\n   wg: 1 */\n// SPDX-License-Identifier: MIT\n\n//primitive:scan-exclusive\n"
        "// schedule : single-launch\n// types: u8 f64, u8\n//\n// note: a remark\n//\n"
        "// scratch: 4 + 16\n//\n// Items: are many\nint x;\n// wg: 3\n",
        "k", &header, &fault));
    assert_int_equal(header.primitive, SCAN_EXCLUSIVE);
    assert_int_equal(header.schedule, SCHEDULE_SINGLE_LAUNCH);
    assert_int_equal(header.types.count, 2);
    assert_int_equal(header.ops.count, 3);
    assert_int_equal(header.wg.count + header.items.count, 0);
    assert_int_equal(header.scratch_in_all, 4);
    assert_int_equal(header.scratch_per_group, 16);
}

static void mistakes_say_how_to_mend_them(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"", ":1: the header has no primitive; above all code, add '// primitive: NAME'"},
        {"// primitive: reduce\n", "no schedule"},
        {"// primitive: scan\n", ":1: primitive has 'scan'; write one of reduce, scan-inclusive"},
        {"// primitve: reduce\n// schedule: per-tile\n", ":1: unknown key 'primitve'"},
        {REDUCE_HEADER "// item: 4\n", ":3: unknown key 'item'"},
        {REDUCE_HEADER "// wg: 32x8\n", ":3: wg has '32x8'; write whole numbers"},
        {REDUCE_HEADER "// wg: 0\n", "from 1 to"},
        {REDUCE_HEADER "// types:\n", "types is empty"},
        {REDUCE_HEADER "// scratch: 1 + 2 + 3\n", "as 4 + 8"},
        {REDUCE_HEADER "// schedule: per-tile\n", "also on line 2"},
        {REDUCE_HEADER "// ops: affine\n// types: u32\n", ":3: affine is defined for u64 only"},
        {REDUCE_HEADER "// __kernel void f()\n", "there is no __kernel function"},
        {REDUCE_HEADER "kernel void f(" ARRAYS ") {}",
         ":3: f has 2 parameters, and needs 3; a per-tile reduce is declared as __kernel void f(" ARRAYS
         ", ulong n)"},
        {REDUCE_HEADER "kernel void f(" ARRAYS ", short n) {}", "n, is not a 32-bit or 64-bit integer"},
        {REDUCE_HEADER "kernel void f(" ARRAYS ", int n, local int *row) {}",
         "add a line such as '// local: "},
        {REDUCE_HEADER "// local: 4\nkernel void f(" ARRAYS ", int n) {}", "is not a __local pointer"},
        {REDUCE_HEADER "// local: 4 * GROUP\n", ":3: local has '4 * GROUP'"},
        {REDUCE_HEADER "// size-multiple: 0\n", "the least is 1"},
        {REDUCE_HEADER "// in-place: maybe\n", "one of yes, no"},
        {REDUCE_HEADER "// link: -lm\n", ":3: link is for programs"},
        {REDUCE_HEADER "// segments: yes\n", "single-launch or host"},
        {REDUCE_HEADER "// kernel: h\nkernel void f() {} kernel void g() {}", "named h; the file has f, g"},
        {"// primitive: reduce\n// schedule: host\n", "a program is host code"},
        {REDUCE_HEADER "kernel void f(ulong n, " ARRAYS ") {}", "parameter 1, in, is not a pointer"},
        {REDUCE_HEADER "kernel void f(global value_t *out, global const value_t *in, ulong n) {}",
         "out, is const"},
        {REDUCE_HEADER "kernel void f(global value_t *in, local value_t *out, ulong n) {}",
         "not in global memory"},
        {REDUCE_HEADER "kernel void f(global float *in, global float *out, ulong n) {}", "'// types: f32'"},
        {REDUCE_HEADER "kernel void f(" ARRAYS ", ulong n) {}\nkernel void g() {}",
         ":4: a file holds one kernel"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_fails(read_kernel("k.cl", mistakes[i][0]), STATUS_USAGE, mistakes[i][1]);
    assert_fails(read_kernel("k.rs", ""), STATUS_USAGE, "must end in .cl");
    assert_fails(read_kernel("k.c", REDUCE_HEADER), STATUS_USAGE, "needs '// schedule: host'");
    assert_fails(read_kernel("lone.so", ""), STATUS_USAGE, "a shared object has no header");
    assert_fails(read_kernel("local.cl", ""), STATUS_USAGE, "built-in");
}

static void all_mistakes_are_told_at_once(void **state)
{
    (void)state;
    assert_fails(read_kernel("k.cu",
                             REDUCE_HEADER "// types: u31\n// item: 4\n// wg: 0\n"
                                           "template <int N> __global__ void f(int in, const int *out,\n"
                                           "float n) { __shared__ extern int row[]; }"),
                 STATUS_USAGE, "k.cu:3: types has 'u31'");
    const char *const others[] = {":4: unknown key 'item'",
                                  ":5: wg has '0'",
                                  ":6: parameter 1, in, is not a pointer",
                                  ":6: parameter 2, out, is const",
                                  ":7: parameter 3, n, is not",
                                  "a template",
                                  ":7: this is extern __shared__",
                                  "// local: ",
                                  "docs/programs.md"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_contains(fault.message, others[i]);
}

// Files that were written before these keys existed may have them as remarks.
static void remarks_stay_remarks(void **state)
{
    (void)state;
    assert_ok(read_kernel("k.cl",
                          REDUCE_HEADER "//\n// kernel: adds up a tile\n// local: one word each\n//\n"
                                        "// link: see the paper\nkernel void f(" ARRAYS ", ulong n) {}"));
    assert_false(kernel.header.has_local);
    assert_int_equal(kernel.digest, hash_bytes(kernel.sources.files[0]->text.chars,
                                               kernel.sources.files[0]->text.length, 0));
}

static void formulas_give_sizes(void **state)
{
    (void)state;
    case_t c = {&kernel.algorithm, .problem.in = &types[TYPE_F64], .wg = {48, 1}, .items = 3};
    uint64_t value = 0;
    assert_true(evaluate_formula("(WG_SIZE + WG_SIZE / 32) * sizeof(value_t) - 2^3 * sizeof(unsigned short)",
                                 &c, &value));
    assert_int_equal(value, 376);
    const char *const invalid[] = {"",   "1 / 0", "1 - 2",         "2^64",  "2^63 * 2",
                                   "(1", "1 2",   "sizeof(thing)", "sizeof"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(evaluate_formula(invalid[i], &c, &value));

    assert_ok(read_kernel("k.cl", REDUCE_HEADER "// size-multiple: WG_SIZE * ITEMS\n// size-min: 200\n"
                                                "kernel void f(" ARRAYS ", int n) {}"));
    sizes_t sizes = sizes_for(&c);
    assert_int_equal(size_at_most(sizes, 0), 288);
    assert_int_equal(size_at_most(sizes, 575), 432);
    assert_int_equal(size_at_least(sizes, 433), 576);
    assert_int_equal(size_at_least(sizes, UINT64_MAX), INT32_MAX / 144 * 144);
}

static void includes_count_as_source(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"k.cl", REDUCE_HEADER "// kernel: g\n#include \"outer.h\"\n"},
        {"k.c", "// primitive: reduce\n// schedule: host\nconst char *path = \"%s/outer.h\";"}};
    write_text("outer.h", "#pragma once\n#include \"inner.h\" // which includes this\nkernel void f() {}");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("inner.h", "#include \"outer.h\"\nkernel void g(" ARRAYS ", ulong n) {}");
        assert_ok(read_kernel(files[i][0], files[i][1]));
        uint64_t digest = kernel.digest;
        write_text("inner.h", "#include \"outer.h\"\nkernel void g(" ARRAYS ", uint n) {}");
        assert_ok(read_kernel(files[i][0], files[i][1]));
        assert_int_not_equal(kernel.digest, digest);
    }
    write_text("inner.h", "\n\nkernel void g() {}");
    assert_fails(read_kernel(files[0][0], files[0][1]), STATUS_USAGE, "inner.h:3: g has 0 parameters");
}

static void kernels_are_found_however_they_are_declared(void **state)
{
    (void)state;
    assert_ok(read_kernel(
        "k.cl", "\xef\xbb\xbf// primitive: reduce\r\n// schedule: per-tile\r\n/* __kernel void no() */\r\n"
                "__kernel __attribute__((reqd_work_group_size(WG_SIZE, 1, 1)))\r\n"
                "void yes(" ARRAYS " /* , x */, const unsigned long n) {}"));
    assert_string_equal(kernel.entry, "yes");
    assert_ok(read_kernel("k.cu", REDUCE_HEADER "#define X 1\nvoid __global__ __launch_bounds__(WG_SIZE) "
                                                "yes(const value_t in[], value_t *const out, size_t n) {}"));
    assert_string_equal(kernel.entry, "yes");
    assert_memory_equal(kernel.text.chars + kernel.needs_linkage_at, "void __global__", 15);
}

static void assert_explains(const char *log_format, const char *place_and_cause)
{
    fault_describe(&fault, log_format, kernel.path);
    explain_build_error(&kernel, &fault);
    fault.message[strcspn(fault.message, "\n")] = '\0';
    assert_fails(STATUS_FAILED, STATUS_FAILED, place_and_cause);
}

static void build_errors_have_a_place(void **state)
{
    (void)state;
    assert_ok(read_kernel("k.cl", REDUCE_HEADER "kernel void f(" ARRAYS
                                                ", ulong n)\n{ /* é */ n \xe2\x80\x93= \x93; }"));
    assert_explains("error: %s:3:7: bad", "k.cl:3:7: bad");
    assert_explains("%s:3:7: fatal error: bad\nmore", "k.cl:3:7: bad");
    assert_explains("%s(3): error: bad\n  line\n     ^\n", "k.cl:3:4: bad");
    assert_explains("%s:4:13: error: bad", "k.cl:4:13: U+2013 is an en dash; put - in its place");
}

static void assert_race_is_excused(const char *kind, unsigned buffer, const char *first,
                                   unsigned second_group, bool excused)
{
    text_t log = {0};
    log_findings_t found = {0};
    text_printf(&log,
                "%s data race at global memory address 0x%u000000000000\n\tFirst entity: Local(0,0,0) "
                "Group(2,0,0)\n\t  %s\n"
                "\tAt line 3 (column 1) of k.cl:\n\tSecond entity: Local(1,0,0) Group(%u,0,0)\n\t  store\n"
                "\tAt line 2 (column 1) of k.cl:\n",
                kind, buffer, first, second_group);
    read_oclgrind_log(log.chars, &kernel, &found);
    assert_contains(text_chars(excused ? &found.exchanges : &found.faults), "k.cl:3: data race");
    assert_int_equal((excused ? found.faults : found.exchanges).length, 0);
    text_free(&log);
    text_free(&found.faults);
    text_free(&found.exchanges);
}

static void only_exchanges_between_groups_are_excused(void **state)
{
    (void)state;
    assert_ok(read_kernel("k.cl", "// primitive: reduce\n// schedule: single-launch\n"
                                  "kernel void f(" ARRAYS ", volatile global uint *scratch, ulong n) {}"));
    assert_race_is_excused("Read-write", 3, "load", 1, true);
    assert_race_is_excused("Write-write", 3, "call @atomic_inc", 1, true);
    assert_race_is_excused("Read-write", 3, "load", 2, false);
    assert_race_is_excused("Write-write", 3, "store", 1, false);
    assert_race_is_excused("Write-write", 2, "call @atomic_add", 1, false);
    user_kernel_free(&kernel);
}

static void compute_sanitizer_logs_are_read(void **state)
{
    (void)state;
    log_findings_t found = {0};
    assert_ok(read_kernel("k.cu",
                          REDUCE_HEADER "__global__ void f(value_t *in, value_t *out, ulong n)\n{ here; }"));
    read_compute_sanitizer_log(
        "========= Warning: Race reported between Read access at f+0x200 in k.cu:4\n"
        "=========     and Write access at f+0x220 in k.cu:3 [384 hazards]\n========= \n"
        "========= Invalid __global__ read of size 4 bytes\n"
        "=========     at combine+0xa0 in prelude.cl:70\n"
        "=========     by thread (33,0,0) in block (2,0,0)\n"
        "=========         Device Frame: f+0x10 in k.cu:4\n",
        &kernel, &found);
    assert_contains(found.faults.chars,
                    "k.cu:4: data race: read access to shared memory, against line 3\n    { here; }");
    assert_contains(found.faults.chars,
                    "k.cu:4: overrun: invalid __global__ read of size 4 bytes, by work-item 33 of group 2");
    text_free(&found.faults);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_are_read),
        cmocka_unit_test(mistakes_say_how_to_mend_them),
        cmocka_unit_test(all_mistakes_are_told_at_once),
        cmocka_unit_test(remarks_stay_remarks),
        cmocka_unit_test(formulas_give_sizes),
        cmocka_unit_test(includes_count_as_source),
        cmocka_unit_test(kernels_are_found_however_they_are_declared),
        cmocka_unit_test(build_errors_have_a_place),
        cmocka_unit_test(compute_sanitizer_logs_are_read),
        cmocka_unit_test(only_exchanges_between_groups_are_excused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
