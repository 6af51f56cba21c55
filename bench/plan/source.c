// Assembles a kernel's text: definitions, then its file with each #include replaced.
// Definitions go in the text because -D options also reach the compilers' own headers.
#include "planning.h"

#include "base/embedded.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

static void define_flag(text_t *source, const char *name, uint64_t value)
{
    text_printf(source, "#define %s %" PRIu64 "\n", name, value);
}

static void define_device(text_t *source, const device_facts_t *device)
{
    define_flag(source, "TARGET_CUDA", device->dialect == DIALECT_CUDA);
    define_flag(source, "PTX_LEVEL", device->ptx_level);
    define_flag(source, "WARP_WIDTH", device->warp_width);
    define_flag(source, "ON_OCLGRIND", device->is_oclgrind);
    define_flag(source, "SHUFFLES_BY_PTX", device->shuffles == SHUFFLES_PTX);
    define_flag(source, "SHUFFLES_BY_KHR", device->shuffles == SHUFFLES_KHR);
    define_flag(source, "SHUFFLES_BY_AMD", device->shuffles == SHUFFLES_AMD);
    define_flag(source, "SHUFFLES_BY_INTEL", device->shuffles == SHUFFLES_INTEL);
    define_flag(source, "HAS_DEVICE_FENCE", device->has_device_fence);
    define_flag(source, "HAS_ATOMICS_64", device->has_atomics_64);
    define_flag(source, "HAS_ATOMIC_MIN_MAX_64", device->has_atomic_min_max_64);
}

static void define_type(text_t *source, const char *role, const type_t *type, const device_facts_t *device)
{
    // CUDA's plain char has the sign of the host's.
    const char *name =
        type->id == TYPE_I8 && device->dialect == DIALECT_CUDA ? "signed char" : type->kernel_name;
    text_printf(source, "#define %s_TYPE %s\n#define %s_BITS_TYPE %s\n#define %s_BYTES %u\n", role, name,
                role, type_of(KIND_UNSIGNED, type->bytes)->kernel_name, role, type->bytes);
}

static void define_values(text_t *source, const plan_t *plan, const device_facts_t *device)
{
    const type_t *in = plan->program.type, *out = plan->program.out_type, *type = total_type(in, out);
    const op_t *op = plan->program.op;
    define_type(source, "IN", in, device);
    define_type(source, "OUT", out, device);
    define_type(source, "VALUE", type, device);
    define_flag(source, "IN_IS_FLOAT", in->kind == KIND_FLOAT);
    define_flag(source, "IN_IS_SIGNED", in->kind == KIND_SIGNED);
    if (is_half(in))
        text_printf(source,
                    "#define IN_IS_HALF 1\n#define WIDEN widen_%s\n#define ROUND_AS_INPUT round_to_%s\n",
                    in->name, in->name);
    if (is_half(out))
        text_printf(source, "#define OUT_IS_HALF 1\n#define ROUND round_to_%s\n", out->name);
    define_flag(source, "TAKES_GATES", op->takes_gates);
    text_printf(source, "#define BITS_TYPE %s\n", type_of(KIND_UNSIGNED, type->bytes)->kernel_name);
    define_flag(source, "SAME_TYPES", in == out && out == type);
    define_flag(source, "STATE_BYTES", bytes_per_total(plan));
    define_flag(source, "IS_FLOAT", type->kind == KIND_FLOAT);
    define_flag(source, "IS_SIGNED", type->kind == KIND_SIGNED);
    for (op_id_t id = 0; id < OP_COUNT; id++) {
        char name[32] = "OP_";
        for (const char *letter = ops[id]->name; *letter; letter++)
            append_text(name, sizeof name, "%c", toupper(*letter));
        define_flag(source, name, ops[id] == op);
    }
    define_flag(source, "COMMUTATIVE", op->commutative);
    if (op->kernel_text)
        return;
    text_printf(source, "#define COMBINE(a, b) %s\n",
                type->kind == KIND_FLOAT ? op->on_floats : op->on_integers);
    text_printf(source, "#define IDENTITY_BITS 0x%" PRIx64 "UL\n", identity_of(type, op));
}

static void define_shape(text_t *source, const plan_t *plan)
{
    define_flag(source, "WG_X", plan->choices.wg.x);
    define_flag(source, "WG_Y", plan->choices.wg.y);
    define_flag(source, "WG_ROUNDED_UP", UINT64_C(1) << ceil_log2(wg_size(plan)));
    define_flag(source, "ITEMS", plan->choices.items);
}

// Each file is included once, at its first #include, whether or not that is inside an #if.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and none twice.
static status_t include(text_t *source, const char *file, const program_spec_t *program, text_map_t *included,
                        fault_t *fault)
{
    char path[256];
    snprintf(path, sizeof path, "kernels/%s", file);
    if (text_map_add(included, path)->value++ > 0)
        return STATUS_OK;
    const char *text = embedded_text(path);
    if (program->source && strcmp(file, program->file) == 0)
        text = program->source;
    if (program->op->kernel_text && strcmp(file, "core/operator.cl") == 0)
        text = program->op->kernel_text;
    if (!text)
        return FAIL(fault, STATUS_FAILED, "there is no %s", path);

    text_printf(source, "#line 1 \"%s\"\n", path);
    for (unsigned line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        static const char directive[] = "#include \"";
        if (strncmp(text, directive, sizeof directive - 1) == 0) {
            char name[128];
            const char *start = text + sizeof directive - 1;
            copy_text(name, min_u64(sizeof name, strcspn(start, "\"\n") + 1), start);
            TRY(include(source, name, program, included, fault));
            text_printf(source, "#line %u \"%s\"\n", line + 1, path);
        } else {
            text_append(source, text, length);
            text_add(source, "\n");
        }
        text += length + (text[length] == '\n');
    }
    return STATUS_OK;
}

static void prefix_definitions(text_t *source)
{
    text_t prefixed = {0};
    char *rest = source->chars;
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        text_printf(&prefixed, "#define SCANBENCH_%s\n", line + strlen("#define "));
    text_free(source);
    *source = prefixed;
}

status_t assemble_source(const plan_t *plan, const device_facts_t *device, text_t *source, fault_t *fault)
{
    text_clear(source);
    define_device(source, device);
    define_values(source, plan, device);
    define_shape(source, plan);
    text_printf(source, "%s", plan->program.defines);
    if (plan->program.user_text)
        prefix_definitions(source);
    text_map_t included = {0};
    status_t status = include(source, plan->program.file, &plan->program, &included, fault);
    text_map_free(&included);
    if (plan->program.user_text)
        text_add(source, plan->program.user_text);
    return status;
}
