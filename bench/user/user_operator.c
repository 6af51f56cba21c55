// Reads an operator's file.
#include "user_operator.h"

#include "problem/operator_text.h"
#include <dlfcn.h>

status_t name_user_operator(const char *path, text_t *name, fault_t *fault)
{
    const char *file = basename(path);
    text_printf(name, "%.*s", (int)(strlen(file) - strlen(".h")), file);
    if (name->length == 0 || name->length > 63)
        return FAIL(fault, STATUS_USAGE, "%s: an operator's name must have 1 to 63 bytes", path);
    if (find_op(name->chars))
        return FAIL(fault, STATUS_USAGE, "%s: %s is the name of a built-in operator; give the file another",
                    path, name->chars);
    return STATUS_OK;
}

static unsigned state_bytes(const op_t *op, const type_t *in, const type_t *out)
{
    const host_operator_t *compiled = user_operator_of(op)->compiled[in->id][out->id];
    return compiled ? compiled->state_bytes : MAX_STATE_BYTES;
}

status_t user_operator_read(user_operator_t *user, const char *path, const source_options_t *options,
                            fault_t *fault)
{
    op_t *op = &user->op;
    *op = (op_t){.path = path,
                 .state_bytes = state_bytes,
                 .folding = &user_folding,
                 .identity = zero_of,
                 .fill_random = fill_for_user};
    user->sources.options = *options;
    source_file_t *source = NULL;
    TRY(name_user_operator(path, &user->name, fault));
    TRY(add_source(&user->sources, path, &source, fault));
    TRY(parse_operator_header(op, text_chars(&source->text), &user->tolerance, fault));
    TRY(append_defines(options, &user->text, fault));
    TRY(expand_includes(&user->sources, source, &user->text, fault));
    TRY(adapt_operator_text(op, &user->text, &user->kernel_text, fault));

    digest_unplaced_includes(&user->sources, &op->digest);

    op->name = user->name.chars;
    user->lists_types = op->usual_type != NULL;
    if (!user->lists_types)
        op->usual_type = &types[op->rounds ? TYPE_F32 : TYPE_U32];
    // Nothing is known of its domain, so the other inputs are mild. Each of `ascending` is a new maximum.
    op->integer_inputs = op->float_inputs =
        (test_inputs_t){.edges = op->rounds ? 0 : INPUT_BIT(POSITIVE) | INPUT_BIT(ASCENDING)};
    return STATUS_OK;
}

void user_operator_free(user_operator_t *user)
{
    for (size_t i = 0; i < (size_t)TYPE_COUNT * TYPE_COUNT; i++)
        if (user->objects[i / TYPE_COUNT][i % TYPE_COUNT])
            dlclose(user->objects[i / TYPE_COUNT][i % TYPE_COUNT]);
    sources_free(&user->sources);
    text_free(&user->name);
    text_free(&user->text);
    text_free(&user->kernel_text);
}
