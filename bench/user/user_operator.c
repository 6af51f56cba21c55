// Reads an operator's file.
#include "user_operator.h"

#include "tokens.h"
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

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

static status_t parse_type(const char *word, const type_t **type, fault_t *fault)
{
    for (*type = types; *type < types + TYPE_COUNT; ++*type)
        if (strcasecmp(word, (*type)->name) == 0)
            return STATUS_OK;
    fault_describe(fault, "'%.100s' is not one of", word);
    for (size_t i = 0; i < TYPE_COUNT; i++)
        append_text(fault->message, sizeof fault->message, "%s %s", i ? "," : "", types[i].name);
    return STATUS_USAGE;
}

static status_t parse_types(user_operator_t *user, char *list, fault_t *fault)
{
    user->lists_types = true;
    user->op.refused_types = ~0U;
    user->op.usual_type = NULL;
    char *rest = NULL;
    for (char *word = strtok_r(list, ", \t", &rest); word; word = strtok_r(NULL, ", \t", &rest)) {
        const type_t *type = NULL;
        TRY(parse_type(word, &type, fault));
        user->op.refused_types &= ~(1U << type->id);
        user->op.usual_type = user->op.usual_type ? user->op.usual_type : type;
    }
    return user->op.usual_type ? STATUS_OK : FAIL(fault, STATUS_USAGE, "types lists none");
}

// Any other comment is a remark.
static status_t parse_comment(user_operator_t *user, char *value, fault_t *fault)
{
    const char *key = trim(strsep(&value, ":"));
    if (!value)
        return STATUS_OK;
    value = trim(value);
    if (strcasecmp(key, "commutative") == 0) {
        user->op.commutative = strcasecmp(value, "yes") == 0;
        if (!user->op.commutative && strcasecmp(value, "no") != 0)
            return FAIL(fault, STATUS_USAGE, "commutative is '%.100s'; write yes or no", value);
    } else if (strcasecmp(key, "tolerance") == 0) {
        if (!parse_real(value, &user->tolerance) || !(user->tolerance >= 0 && user->tolerance < 1))
            return FAIL(fault, STATUS_USAGE,
                        "tolerance is '%.100s'; write a number from 0 to below 1, as 1e-5", value);
    } else if (strcasecmp(key, "types") == 0) {
        return parse_types(user, value, fault);
    } else if (strcasecmp(key, "out-type") == 0) {
        return parse_type(value, &user->op.usual_output, fault);
    }
    return STATUS_OK;
}

static status_t parse_header(user_operator_t *user, const source_file_t *source, fault_t *fault)
{
    text_t copy = {0};
    text_printf(&copy, "%s\n", text_chars(&source->text));
    status_t status = STATUS_OK;
    unsigned number = 0;
    for (char *rest = copy.chars, *line; status == STATUS_OK && (line = strsep(&rest, "\n")); number++)
        if (strncmp(line, "//", 2) == 0)
            status = parse_comment(user, line + 2, fault);
    text_free(&copy);
    return status == STATUS_OK ? status
                               : FAIL(fault, status, "%s:%u: %s", source->path, number, fault->message);
}

// Devices have no system headers, and the suite defines what an operator wants from these.
static void blank_system_includes(text_t *text)
{
    token_t *tokens = tokenize(text->chars);
    for (const token_t *token = tokens; token->kind != TOKEN_END; token++)
        if (token_is(token, "#") && token_is(token + 1, "include") && token_is(token + 2, "<") &&
            token_is(token + 3, "stdint math float limits stdbool stddef stdlib tgmath"))
            memset(text->chars + (token->start - text->chars), ' ',
                   strcspn(token->start, ">\n") + (token->start[strcspn(token->start, ">\n")] == '>'));
    free(tokens);
}

// CUDA's C++ has no (type){...}, so the prelude gets to spell those.
static void write_kernel_text(const char *text, text_t *kernel_text)
{
    text_add(kernel_text, "#include \"operators/prelude.cl\"\n");
    token_t *tokens = tokenize(text);
    for (const token_t *token = tokens + 1; token[-1].kind != TOKEN_END && token->kind != TOKEN_END;
         token++) {
        if (!token_is(token, "(") || token[1].kind != TOKEN_WORD || !token_is(token + 2, ")") ||
            !token_is(token + 3, "{"))
            continue;
        if (token[-1].kind == TOKEN_WORD && !token_is(token - 1, "return") && !token_is(token + 1, "state_t"))
            continue; // as in `if (flag) {`
        text_printf(kernel_text, "%.*s LITERAL_OF", (int)(token->start - text), text);
        text = token->start;
    }
    text_printf(kernel_text, "%s\n", text);
    free(tokens);
}

static status_t check_definitions(const user_operator_t *user, fault_t *fault)
{
    static const char *const names[] = {"state_t", "identity", "lift", "combine", "finish"};
    token_t *tokens = tokenize(user->text.chars);
    const char *missing = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !missing; i++) {
        const token_t *token = tokens;
        while (token->kind != TOKEN_END && !token_is(token, names[i]))
            token++;
        missing = token->kind == TOKEN_END ? names[i] : NULL;
    }
    free(tokens);
    return missing
               ? FAIL(fault, STATUS_USAGE,
                      "%s does not define %s; an operator has state_t, identity, lift, combine and finish, "
                      "as 'bench-run new NAME.h' shows",
                      user->op.path, missing)
               : STATUS_OK;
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
    TRY(parse_header(user, source, fault));
    TRY(append_defines(options, &user->text, fault));
    TRY(expand_includes(&user->sources, source, &user->text, fault));
    blank_system_includes(&user->text);
    TRY(check_definitions(user, fault));

    write_kernel_text(user->text.chars, &user->kernel_text);
    op->name = user->name.chars;
    op->kernel_text = user->kernel_text.chars;
    op->digest = hash_bytes(user->text.chars, user->text.length, 0);
    op->rounds = user->tolerance > 0;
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
