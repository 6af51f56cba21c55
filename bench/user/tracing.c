// Turns TRACE on, by editing the source. OpenCL C 1.2 has no variable that all functions can see, so the
// buffer is handed down as a last parameter, to each function that leads to a TRACE. CUDA has such variables.
#include "base/base.h"
#include "problem/tokens.h"
#include "user_kernel.h"

#include "base/embedded.h"
#include <stdlib.h>

typedef struct {
    const token_t *tokens;
    const plan_t *plan;
    bool cuda;
    text_map_t tracers; // the functions (1) and macros (0) that lead to a TRACE
    text_t *inserts;    // what goes before each token
} editor_t;

static const text_entry_t *find_tracer(const editor_t *editor, const token_t *token)
{
    char name[KERNEL_NAME_SIZE];
    copy_token(name, sizeof name, token);
    return token->kind == TOKEN_WORD ? text_map_find(&editor->tracers, name) : NULL;
}

// The last token of the macro or function that this token names; NULL where it defines none.
static const token_t *end_of_definition(const editor_t *editor, const token_t *name)
{
    if (name->kind != TOKEN_WORD)
        return NULL;
    if (name->directive) {
        const token_t *end = name;
        while (end[1].directive == name->directive)
            end++;
        return name > editor->tokens && token_is(name - 1, "define") ? end : NULL;
    }
    const token_t *closing = token_is(name + 1, "(") ? closing_bracket(name + 1) : NULL;
    return closing && token_is(closing, ")") && token_is(closing + 1, "{") ? closing_bracket(closing + 1)
                                                                           : NULL;
}

// Returns whether it found a new one.
static bool find_more_tracers(editor_t *editor)
{
    bool found = false;
    const token_t *inside_until = editor->tokens;
    for (const token_t *name = editor->tokens; name->kind != TOKEN_END; name++) {
        const token_t *end = name->directive || name >= inside_until ? end_of_definition(editor, name) : NULL;
        if (end && !name->directive)
            inside_until = end;
        for (const token_t *token = name + 1; end && token <= end && !find_tracer(editor, name); token++) {
            if (!find_tracer(editor, token))
                continue;
            char chars[KERNEL_NAME_SIZE];
            copy_token(chars, sizeof chars, name);
            text_map_add(&editor->tracers, chars)->value = !name->directive;
            found = true;
        }
    }
    return found;
}

static text_t *insert_before(const editor_t *editor, const token_t *token)
{
    return &editor->inserts[token - editor->tokens];
}

static void extend_list(const editor_t *editor, const token_t *opening, const char *addition)
{
    const token_t *closing = closing_bracket(opening);
    bool only_void = closing == opening + 2 && token_is(opening + 1, "void");
    if (only_void)
        text_printf(insert_before(editor, opening + 1), "/*");
    text_printf(insert_before(editor, closing), "%s%s",
                only_void                ? "*/"
                : closing == opening + 1 ? ""
                                         : ", ",
                addition);
}

static bool is_launched(const plan_t *plan, const token_t *name)
{
    for (unsigned i = 0; i < plan->step_count; i++)
        if (plan->steps[i].kernel && token_is(name, plan->steps[i].kernel))
            return true;
    return false;
}

static void edit_function(const editor_t *editor, const token_t *name, bool is_declaration)
{
    const text_entry_t *tracer = find_tracer(editor, name);
    bool is_kernel = is_declaration && is_launched(editor->plan, name);
    if (!editor->cuda && (is_kernel || (tracer && tracer->value)))
        extend_list(editor, name + 1,
                    is_declaration ? "__global scanbench_record *scanbench_trace" : "scanbench_trace");
    if (!editor->cuda || !is_kernel)
        return;
    extend_list(editor, name + 1, "scanbench_record *scanbench_records");
    const token_t *closing = closing_bracket(name + 1);
    if (token_is(closing, ")") && token_is(closing + 1, "{"))
        text_printf(insert_before(editor, closing + 2), "scanbench_trace = scanbench_records; ");
}

static void number_site(const editor_t *editor, const token_t *trace, unsigned site, text_t *labels)
{
    const token_t *first = trace + 2, *last = next_comma(first, closing_bracket(trace + 1)) - 1;
    text_printf(insert_before(editor, trace), "SCANBENCH_");
    text_printf(insert_before(editor, first), "%u, ", site);
    for (const token_t *token = first; token <= last; token++) {
        size_t quote = token->kind == TOKEN_QUOTED && token->length >= 2;
        text_append(labels, token->start + quote, token->length - 2 * quote);
    }
    text_printf(labels, "\n");
}

static void plan_edits(const editor_t *editor, text_t *labels)
{
    unsigned sites = 0;
    const token_t *inside_until = editor->tokens;
    for (const token_t *token = editor->tokens + 1; token->kind != TOKEN_END; token++) {
        if (!token_is(token + 1, "(") || token_is(token - 1, "define"))
            continue;
        bool is_declaration = !token->directive && token > inside_until;
        const token_t *end = is_declaration ? end_of_definition(editor, token) : NULL;
        inside_until = end ? end : inside_until;
        if (token_is(token, "TRACE"))
            number_site(editor, token, sites++, labels);
        else
            edit_function(editor, token, is_declaration);
    }
}

void add_tracing(text_t *source, const plan_t *plan, backend_id_t backend, text_t *labels)
{
    token_t *tokens = tokenize(text_chars(source));
    size_t count = 1;
    while (tokens[count - 1].kind != TOKEN_END)
        count++;
    editor_t editor = {tokens, plan, backend == BACKEND_CUDA,
                       .inserts = allocate_zeroed(count, sizeof(text_t))};
    text_map_add(&editor.tracers, "TRACE");
    while (find_more_tracers(&editor)) {
    }
    plan_edits(&editor, labels);

    text_t edited = {0};
    text_printf(&edited, "#define SCANBENCH_MAX_RECORDS %d\n%s", MAX_TRACE_RECORDS,
                embedded_text("kernels/core/trace.cl"));
    const char *copied = text_chars(source);
    for (size_t i = 0; i < count; i++) {
        text_append(&edited, copied, (size_t)(tokens[i].start - copied));
        text_printf(&edited, "%s", text_chars(&editor.inserts[i]));
        text_free(&editor.inserts[i]);
        copied = tokens[i].start;
    }
    text_map_free(&editor.tracers);
    free(editor.inserts);
    free(tokens);
    text_free(source);
    *source = edited;
}
