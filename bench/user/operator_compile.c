// Compiles an operator's text for the host.
#include "user_operator.h"

#include "base/shared_object.h"
#include <dlfcn.h>

// With tgmath.h, exp() of a float is a float, as it is on the devices.
static const char prologue[] =
    "#include <float.h>\n#include <limits.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
    "#include <stdlib.h>\n#include <string.h>\n#include <tgmath.h>\n#undef I\n"
    "#define OPERATOR static inline\n"
    "#define min(a, b) ((b) < (a) ? (b) : (a))\n"
    "#define max(a, b) ((b) > (a) ? (b) : (a))\n";

// Fills a host_operator_t. Its callers' memory may have any alignment.
static const char epilogue[] =
    "\n#line 1 \"the suite's calls\"\n"
    "#define LOAD(type, from) (*(type *)memcpy((type[1]){0}, from, sizeof(type)))\n"
    "#define STORE(type, to, value) type stored = value; memcpy(to, &stored, sizeof stored)\n"
    "static void call_identity(void *to) { STORE(state_t, to, identity()); }\n"
    "static void call_lift(void *to, const void *value, int64_t index)\n"
    "{ STORE(state_t, to, lift(LOAD(in_t, value), index)); }\n"
    "static void call_combine(void *to, const void *earlier, const void *later)\n"
    "{ STORE(state_t, to, combine(LOAD(state_t, earlier), LOAD(state_t, later))); }\n"
    "static void call_finish(void *to, const void *state) { STORE(out_t, to, finish(LOAD(state_t, state))); "
    "}\n"
    "__attribute__((visibility(\"default\"))) const struct {\n"
    "    unsigned state_bytes;\n"
    "    void (*identity)(void *), (*lift)(void *, const void *, int64_t);\n"
    "    void (*combine)(void *, const void *, const void *), (*finish)(void *, const void *);\n"
    "} scanbench_operator = {sizeof(state_t), call_identity, call_lift, call_combine, call_finish};\n";

static void define_type(text_t *text, const char *name, const type_t *type)
{
    if (type->kind == KIND_FLOAT)
        text_printf(text, "typedef %s %s;\n", seen_type(type)->kernel_name, name);
    else
        text_printf(text, "typedef %sint%u_t %s;\n", type->kind == KIND_UNSIGNED ? "u" : "", 8 * type->bytes,
                    name);
}

// Puts the log's first error ahead of it.
static status_t explain_failure(const user_operator_t *user, const type_t *in, fault_t *fault)
{
    const char *log = fault->message, *first = strstr(log, "error");
    while (first && first > log && first[-1] != '\n')
        first--;
    first = first ? first : log;
    return FAIL(fault, STATUS_FAILED, "%s did not compile for %s: %.*s\nthe compiler's log:\n%s",
                user->op.path, in->name, (int)strcspn(first, "\n"), first, log);
}

static status_t load(user_operator_t *user, const type_t *in, const type_t *out, const char *object,
                     fault_t *fault)
{
    void *handle = user->objects[in->id][out->id] = dlopen(object, RTLD_NOW | RTLD_LOCAL);
    const host_operator_t *compiled = handle ? dlsym(handle, "scanbench_operator") : NULL;
    if (!compiled)
        return FAIL(fault, STATUS_FAILED, "%s cannot be loaded: %s", user->op.path, dlerror());
    if (compiled->state_bytes == 0 || compiled->state_bytes > MAX_STATE_BYTES)
        return FAIL(fault, STATUS_USAGE, "%s: for %s, state_t has %u bytes; it may have 1 to %d",
                    user->op.path, in->name, compiled->state_bytes, MAX_STATE_BYTES);
    user->compiled[in->id][out->id] = compiled;
    return STATUS_OK;
}

status_t compile_user_operator(user_operator_t *user, const type_t *in, const type_t *out, fault_t *fault)
{
    text_t text = {0}, object = {0};
    text_add(&text, prologue);
    define_type(&text, "in_t", in);
    define_type(&text, "out_t", out);
    text_printf(&text, "%s%s", user->text.chars, epilogue);
    object_recipe_t recipe = {LANGUAGE_C, "/", .our_name = "operator.c", .our_text = text.chars};
    // Signed integers wrap and char is signed, as on the devices.
    add_shell_words(&recipe.flags,
                    "-fwrapv -fsigned-char -Werror=implicit-function-declaration -Werror=return-type", "",
                    fault);
    add_argument(&recipe.link_flags, "-lm");
    status_t status = build_shared_object(&recipe, &object, fault);
    if (status == STATUS_OK)
        status = load(user, in, out, object.chars, fault);
    else if (status == STATUS_FAILED)
        status = explain_failure(user, in, fault);
    else if (status == STATUS_UNAVAILABLE)
        fault_describe(fault, "%s needs a C compiler for its reference; install one, or name it in CC: %s",
                       user->op.path, fault->message);
    command_line_free(&recipe.flags);
    command_line_free(&recipe.link_flags);
    text_free(&text);
    text_free(&object);
    return status;
}
