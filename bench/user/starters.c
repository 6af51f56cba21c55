// Correct kernels and programs to start from. Each is kept as an inclusive scan, or as OpenCL, and edited
// into the others.
#include "base/base.h"
#include "base/embedded.h"
#include "user_kernel.h"

static const char *starter_file(starter_t starter, bool cuda, primitive_t primitive)
{
    if (starter == STARTER_KERNEL)
        return primitive == REDUCE ? "kernels/user/starter_reduce.cl" : "kernels/user/starter_scan.cl";
    if (starter == STARTER_PROGRAMS_KERNELS)
        return "kernels/user/starter_kernels.cl";
    if (starter == STARTER_TRITON || starter == STARTER_PYOPENCL)
        return starter == STARTER_TRITON ? "kernels/user/starter_triton.py"
                                         : "kernels/user/starter_pyopencl.py";
    return cuda ? "kernels/user/starter_program.cu" : "kernels/user/starter_program.c";
}

// A byte that would mean something in a string is written in octal.
static void quote_for_c(const char *name, text_t *quoted)
{
    for (; *name; name++)
        text_printf(quoted, (unsigned char)*name < 32 || strchr("\"\\?", *name) ? "\\%03o" : "%c",
                    (unsigned char)*name);
}

void write_starter(starter_t starter, const user_kernel_t *kernel, primitive_t primitive, text_t *text)
{
    bool cuda = kernel->backend == BACKEND_CUDA, exclusive = primitive == SCAN_EXCLUSIVE;
    bool ports = cuda && starter == STARTER_KERNEL, reduces = primitive == REDUCE;
    text_t name = {0};
    quote_for_c(kernel->name, &name);
    text_add(&name, STARTER_KERNELS_ENDING);
    const struct {
        bool applies;
        const char *written, *wanted;
    } changes[] = {
        {ports, "__kernel", "__global__"},
        {ports, "__global ", ""},
        {ports, "__local", "__shared__"},
        {ports, "get_local_id(0)", "threadIdx.x"},
        {ports, "get_group_id(0)", "blockIdx.x"},
        {ports, "barrier(CLK_LOCAL_MEM_FENCE)", "__syncthreads()"},
        {ports, "FILE.cl", "FILE.cu"},
        {true, "KERNELS.cl", name.chars},
        {true, "scan-inclusive", primitive_names[primitive]},
        {exclusive, "] = after;", "] = before;"},
        {exclusive, "last = get_local_id(0);", "last = (int)get_local_id(0) - 1;"},
        {exclusive, "last = threadIdx.x;", "last = int(threadIdx.x) - 1;"},
        {exclusive, "tl.store(out + i, sums, i < n)",
         "tl.store(out + i + 1, sums, i + 1 < n)\n    tl.store(out + i, 0, i == 0)"},
        {exclusive, "out[i] = item;", "out[i] = prev_item;"},
        {reduces, "tl.store(out + i, sums, i < n)", "tl.store(out + 0 * i, sums, i == n - 1)"},
        {reduces, "out[i] = item;", "if (i == N - 1) out[0] = item;"},
        {reduces, "def scan(", "def reduce("},
        {reduces, "\"scan_tiles\", tiles, call->wg, call->in, call->out, totals, call->n, row",
         "\"take_total\", 1, 1, call->out, totals, tiles"},
        {reduces, "scan_tiles<<<tiles, call->wg, 0, stream>>>(in, out, totals, call->n)",
         "cudaMemcpyAsync(out, totals + tiles - 1, sizeof(T), cudaMemcpyDeviceToDevice, stream)"},
    };
    for (const char *rest = embedded_text(starter_file(starter, cuda, primitive)); *rest;) {
        size_t i = 0;
        while (i < COUNT_OF(changes) &&
               !(changes[i].applies && strncmp(rest, changes[i].written, strlen(changes[i].written)) == 0))
            i++;
        if (i == COUNT_OF(changes)) {
            text_append(text, rest++, 1);
        } else {
            text_add(text, changes[i].wanted);
            rest += strlen(changes[i].written);
        }
    }
    text_free(&name);
}

// Puts each file in place of its first #include.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and none twice.
static void append_with_includes(const char *file, text_map_t *included, text_t *text)
{
    static const char directive[] = "#include \"";
    const char *rest = embedded_text(intern("kernels/%s", file));
    if (text_map_add(included, file)->value++ > 0)
        return;
    for (size_t length; *rest; rest += length + (rest[length] == '\n')) {
        length = strcspn(rest, "\n");
        if (strncmp(rest, directive, strlen(directive)) != 0) {
            text_printf(text, "%.*s\n", (int)length, rest);
            continue;
        }
        const char *name =
            intern("%.*s", (int)strcspn(rest + strlen(directive), "\""), rest + strlen(directive));
        text_add(text, text_map_find(included, name) ? "" : "\n");
        append_with_includes(name, included, text);
    }
}

status_t write_step_copy(const algorithm_t *step, primitive_t primitive, text_t *text, fault_t *fault)
{
    const type_t *type = &types[TYPE_U32];
    case_t c = {step, {primitive, ops[OP_SUM], type, type, .n = 1}, .wg = {64, 1}, .items = 4};
    plan_t plan;
    TRY(make_plan(&c, &typical_cuda_card, &plan, fault));
    text_map_t included = {0};
    append_with_includes(LADDER_PRELUDE, &included, text);
    text_clear(text);
    text_printf(
        text,
        "// primitive: %s\n// schedule: %s\n//\n"
        "// A copy of `%s`, which is launched as the original is. Keep its kernels' names and parameters.\n"
        "// `bench-run source --kernel FILE` shows what its macros stand for.\n//\n",
        primitive_names[primitive], step->name, step->name);
    append_with_includes(plan.program.file, &included, text);
    text_map_free(&included);
    return STATUS_OK;
}
