#include "operator_text.h"

#include "base/base.h"
#include "tokens.h"
#include <stdlib.h>
#include <strings.h>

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

static status_t parse_types(op_t *op, char *list, fault_t *fault)
{
    op->refused_types = ~0U;
    op->usual_type = NULL;
    char *rest = NULL;
    for (char *word = strtok_r(list, ", \t", &rest); word; word = strtok_r(NULL, ", \t", &rest)) {
        const type_t *type = NULL;
        TRY(parse_type(word, &type, fault));
        op->refused_types &= ~(1U << type->id);
        op->usual_type = op->usual_type ? op->usual_type : type;
    }
    return op->usual_type ? STATUS_OK : FAIL(fault, STATUS_USAGE, "types lists none");
}

// Any other comment is a remark.
static status_t parse_comment(op_t *op, double *tolerance, char *value, fault_t *fault)
{
    const char *key = trim(strsep(&value, ":"));
    if (!value)
        return STATUS_OK;
    value = trim(value);
    if (strcasecmp(key, "commutative") == 0) {
        op->commutative = strcasecmp(value, "yes") == 0;
        if (!op->commutative && strcasecmp(value, "no") != 0)
            return FAIL(fault, STATUS_USAGE, "commutative is '%.100s'; write yes or no", value);
    } else if (strcasecmp(key, "tolerance") == 0) {
        if (!parse_real(value, tolerance) || !(*tolerance >= 0 && *tolerance < 1))
            return FAIL(fault, STATUS_USAGE,
                        "tolerance is '%.100s'; write a number from 0 to below 1, as 1e-5", value);
    } else if (strcasecmp(key, "types") == 0) {
        return parse_types(op, value, fault);
    } else if (strcasecmp(key, "out-type") == 0) {
        return parse_type(value, &op->usual_output, fault);
    }
    return STATUS_OK;
}

status_t parse_operator_header(op_t *op, const char *text, double *tolerance, fault_t *fault)
{
    text_t copy = {0};
    text_printf(&copy, "%s\n", text);
    status_t status = STATUS_OK;
    unsigned number = 0;
    for (char *rest = copy.chars, *line; status == STATUS_OK && (line = strsep(&rest, "\n")); number++)
        if (strncmp(line, "//", 2) == 0)
            status = parse_comment(op, tolerance, line + 2, fault);
    text_free(&copy);
    op->rounds = *tolerance > 0;
    return status == STATUS_OK ? status : FAIL(fault, status, "%s:%u: %s", op->path, number, fault->message);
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

static status_t check_definitions(const op_t *op, const char *text, fault_t *fault)
{
    static const char *const names[] = {"state_t", "identity", "lift", "combine", "finish"};
    token_t *tokens = tokenize(text);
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
                      op->path, missing)
               : STATUS_OK;
}

status_t adapt_operator_text(op_t *op, text_t *text, text_t *kernel_text, fault_t *fault)
{
    blank_system_includes(text);
    TRY(check_definitions(op, text->chars, fault));
    write_kernel_text(text->chars, kernel_text);
    op->kernel_text = kernel_text->chars;
    op->digest = hash_bytes(text->chars, text->length, 0);
    return STATUS_OK;
}
