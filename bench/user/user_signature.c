// Finds the kernel in a user's file, and holds its parameters to the contract.
#include "base/base.h"
#include "device/build_log.h"
#include "problem/tokens.h"
#include "user_kernel.h"

#include <stdlib.h>

typedef struct {
    user_kernel_t *kernel;
    const token_t *tokens, *name; // the latter of the kernel to launch; NULL until it is found
    fault_t *mistakes;
    bool misfits;
} search_t;

// The text has its includes in place, behind #line directives.
static void blame(const search_t *search, const token_t *token, const char *what)
{
    const sources_t *sources = &search->kernel->sources;
    source_place_t place = place_of_line(search->kernel->text.chars, token->line);
    const char *path = intern("%.*s", place.file_length, place.file);
    for (size_t i = 0; i < sources->count; i++) {
        if (strcmp(path, sources->files[i]->path_in_source) == 0) {
            path = sources->files[i]->path;
            break;
        }
    }
    // The text's first line is the directive that names the kernel's own file.
    bool is_first = token == search->tokens;
    add_mistake(search->mistakes, is_first ? search->kernel->path : path, is_first ? 1 : (unsigned)place.line,
                "%s", what);
}

#define BLAME(search, token, ...)           \
    do {                                    \
        fault_t what;                       \
        fault_describe(&what, __VA_ARGS__); \
        blame(search, token, what.message); \
    } while (0)

static bool takes_third_array(const kernel_header_t *header)
{
    return header->schedule == SCHEDULE_SINGLE_LAUNCH || header->primitive != REDUCE;
}

static void show_contract(search_t *search)
{
    const user_kernel_t *kernel = search->kernel;
    const kernel_header_t *header = &kernel->header;
    bool cuda = kernel->backend == BACKEND_CUDA, single = header->schedule == SCHEDULE_SINGLE_LAUNCH;
    const char *space = cuda ? "" : "__global ";
    char third[64] = "", further[128] = "";
    if (takes_third_array(header))
        append_text(third, sizeof third, "%s%s, ", space, single ? "uint *scratch" : "value_t *totals");
    if (header->segments == SAID_YES)
        append_text(further, sizeof further, ", %sconst ulong *offsets, ulong segments", space);
    if (header->shape == SAID_YES)
        append_text(further, sizeof further, ", ulong length, ulong inner");
    if (header->has_local && !cuda)
        append_text(further, sizeof further, ", __local value_t *shared");
    append_text(search->mistakes->message, sizeof search->mistakes->message,
                "; a %s %s is declared as %s void %s(%sconst %s *in, %s%s *out, %sulong n%s)",
                single ? "single-launch" : "per-tile", primitive_names[header->primitive],
                cuda ? "__global__" : "__kernel", kernel->entry[0] ? kernel->entry : "name", space,
                header->converts ? "in_t" : "value_t", space, header->converts ? "out_t" : "value_t", third,
                further);
    search->misfits = true;
}

static void check_elements(const search_t *search, phrase_t parameter)
{
    const listed_t *allowed = &search->kernel->header.types;
    const type_t *spelled = spelled_type(parameter);
    for (unsigned i = 0; spelled && i < allowed->count; i++) {
        const type_t *type = &types[allowed->values[i]];
        if (type->bytes != spelled->bytes ||
            (type->kind == KIND_FLOAT && !is_half(type)) != (spelled->kind == KIND_FLOAT)) {
            BLAME(search, parameter.first,
                  "in has a fixed element type, but the header allows %s: use value_t, or narrow the header "
                  "with "
                  "a line such as '// types: %s'",
                  type->name, spelled->name);
            return;
        }
    }
}

static bool is_local_pointer(const search_t *search, phrase_t parameter)
{
    return search->kernel->backend == BACKEND_OPENCL && phrase_has(parameter, "__local local");
}

static void check_array(const search_t *search, phrase_t parameter, unsigned position, const char *role)
{
    const token_t *star = parameter.first;
    while (star < parameter.end && !token_is(star, "* ["))
        star++;
    const char *complaint = NULL;
    if (star == parameter.end) // an unknown name may stand for a pointer
        complaint = spelled_type(parameter) || phrase_has(parameter, "value_t in_t out_t")
                        ? "is not a pointer"
                        : NULL;
    else if (is_local_pointer(search, parameter) ||
             (search->kernel->backend == BACKEND_OPENCL && phrase_has(parameter, "__constant constant")))
        complaint = "is not in global memory; a __local pointer may only be the last";
    else if (has_word("out totals", role) && phrase_has((phrase_t){parameter.first, star}, "const"))
        complaint = "is const, but the kernel must write it";
    else if (position < 2 && search->kernel->header.converts && phrase_has(parameter, "value_t"))
        complaint = "points to value_t, which is a total here; use in_t and out_t, with lift and finish";
    else if (position == 0)
        check_elements(search, parameter);
    else if (strcmp(role, "offsets") == 0 && spelled_type(parameter) &&
             spelled_type(parameter)->id != TYPE_U64)
        complaint = "does not point to 64-bit integers";
    if (complaint)
        BLAME(search, parameter.first, "parameter %u, %s, %s", position + 1, role, complaint);
}

static void check_count(const search_t *search, phrase_t parameter, unsigned position, const char *role)
{
    const type_t *type = spelled_type(parameter);
    bool is_n = strcmp(role, "n") == 0, is_narrow = is_n && type && type->id == TYPE_U32;
    if (phrase_has(parameter, "* [ value_t") || (type && type->id != TYPE_U64 && !is_narrow))
        BLAME(search, parameter.first, "parameter %u, %s, is not a %s integer", position + 1, role,
              is_n ? "32-bit or 64-bit" : "64-bit");
    else if (is_narrow)
        search->kernel->largest_n = phrase_has(parameter, "uint unsigned uint32_t") ? UINT32_MAX : INT32_MAX;
}

static unsigned list_roles(const kernel_header_t *header, const char *roles[MAX_ARGUMENTS])
{
    unsigned count = 0;
    roles[count++] = "in";
    roles[count++] = "out";
    if (takes_third_array(header))
        roles[count++] = header->schedule == SCHEDULE_SINGLE_LAUNCH ? "scratch" : "totals";
    roles[count++] = "n";
    if (header->segments == SAID_YES) {
        roles[count++] = "offsets";
        roles[count++] = "segments";
    }
    if (header->shape == SAID_YES) {
        roles[count++] = "length";
        roles[count++] = "inner";
    }
    return count;
}

static void check_parameters(search_t *search)
{
    const user_kernel_t *kernel = search->kernel;
    const token_t *opening = search->name + 1, *end = closing_bracket(opening);
    if (!token_is(end, ")") || phrase_has((phrase_t){opening, end}, "#"))
        return; // only the compiler can make sense of it
    phrase_t parameters[MAX_ARGUMENTS], last = {end, end};
    const char *roles[MAX_ARGUMENTS];
    unsigned wanted = list_roles(&kernel->header, roles), count = 0;
    for (const token_t *first = opening + 1; first < end; first = last.end + 1, count++) {
        last = (phrase_t){first, next_comma(first, end)};
        if (count < wanted)
            parameters[count] = last;
    }
    bool ends_in_local = is_local_pointer(search, last);
    if (ends_in_local && !kernel->header.has_local)
        BLAME(search, last.first,
              "the last parameter is a __local pointer, but the header gives it no size; add a line such as "
              "'// "
              "local: WG_SIZE * sizeof(value_t)'");
    size_t before = strlen(search->mistakes->message);
    if (!ends_in_local && kernel->header.has_local && kernel->backend == BACKEND_OPENCL)
        BLAME(search, search->name, "the header has local, but the last parameter is not a __local pointer");
    if (count != wanted + ends_in_local)
        BLAME(search, search->name, "%s has %u parameters, and needs %u", kernel->entry, count,
              wanted + ends_in_local);
    // With too many or too few, only the first is sure to be what its place says.
    for (unsigned i = 0; i < (count == wanted + ends_in_local ? wanted : count > 0); i++)
        (has_word("n segments length inner", roles[i]) ? check_count : check_array)(search, parameters[i], i,
                                                                                    roles[i]);
    if (strlen(search->mistakes->message) > before)
        show_contract(search);
}

// The name of the function that the qualifier belongs to; NULL when there is none.
static const token_t *function_name(const token_t *qualifier)
{
    for (const token_t *token = qualifier; token->kind != TOKEN_END && !token_is(token, "; { }"); token++) {
        if (!token_is(token + 1, "("))
            continue;
        if (strncmp(token->start, "__", 2) != 0) // as __attribute__ and __launch_bounds__ start
            return token;
        token = closing_bracket(token + 1) - 1;
    }
    return NULL;
}

// A C++ name would be mangled, and the host could not ask for it.
static void note_linkage(search_t *search)
{
    const token_t *first = search->name;
    while (first > search->tokens && !first[-1].directive && !token_is(first - 1, "; { }"))
        first--;
    if (phrase_has((phrase_t){first, search->name}, "template static")) {
        BLAME(search, search->name, "the kernel can be neither a template nor static");
        search->misfits = true;
    } else if (!phrase_has((phrase_t){first, search->name}, "extern")) {
        search->kernel->needs_linkage_at = (size_t)(first->start - search->kernel->text.chars);
    }
}

// Lists the names of all kernels. Returns the first `extern __shared__` outside the others' bodies, or NULL.
static const token_t *find_kernel(search_t *search, text_t *names, const token_t **second)
{
    user_kernel_t *kernel = search->kernel;
    const char *wanted = kernel->header.kernel,
               *qualifiers = kernel->backend == BACKEND_CUDA ? "__global__" : "__kernel kernel";
    const token_t *dynamic = NULL, *other_until = search->tokens;
    for (const token_t *token = search->tokens; token->kind != TOKEN_END; token++) {
        if (!dynamic && token > other_until && token_is(token, "__shared__"))
            for (const token_t *word = token + 1; word > search->tokens && !token_is(word, "; { }"); word--)
                dynamic = token_is(word, "extern") ? word : dynamic;
        const token_t *name = !token->directive && token_is(token, qualifiers) ? function_name(token) : NULL;
        if (!name || token_is(name, kernel->entry))
            continue;
        text_printf(names, "%s%.*s", names->length ? ", " : "", (int)name->length, name->start);
        if (!search->name && (!*wanted || token_is(name, wanted))) {
            search->name = name;
            copy_token(kernel->entry, sizeof kernel->entry, name);
            continue;
        }
        *second = *second ? *second : name;
        const token_t *closing = closing_bracket(name + 1);
        if (token_is(closing, ")") && token_is(closing + 1, "{"))
            other_until = closing_bracket(closing + 1);
    }
    return dynamic;
}

bool read_signature(user_kernel_t *kernel, fault_t *mistakes)
{
    token_t *tokens = tokenize(text_chars(&kernel->text));
    search_t search = {kernel, tokens, .mistakes = mistakes};
    bool cuda = kernel->backend == BACKEND_CUDA;
    const char *wanted = kernel->header.kernel;
    text_t names = {0};
    const token_t *second = NULL, *dynamic = find_kernel(&search, &names, &second);
    if (!search.name && second) {
        BLAME(&search, tokens, "there is no kernel named %s; the file has %s", wanted, names.chars);
    } else if (!search.name) {
        BLAME(&search, tokens, "there is no %s function (a .cl file is OpenCL C, and a .cu file CUDA)",
              cuda ? "__global__" : "__kernel");
        show_contract(&search);
    } else if (second && !*wanted) {
        BLAME(&search, second, "a file holds one kernel, unless '// kernel: NAME' picks one of %s",
              names.chars);
        search.misfits = true;
    } else {
        check_parameters(&search);
        if (cuda)
            note_linkage(&search);
    }
    if (dynamic && !kernel->header.has_local)
        BLAME(&search, dynamic,
              "this is extern __shared__, but the header gives it no size; add a line such as '// local: "
              "WG_SIZE * "
              "sizeof(value_t)'");
    text_free(&names);
    free(tokens);
    return search.misfits;
}
