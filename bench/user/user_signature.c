// Finds the kernel in a user's file, and holds its parameters to the contract.
#include "base/base.h"
#include "tokens.h"
#include "user_kernel.h"

#include <stdlib.h>

typedef struct {
    const token_t *first, *end;
} phrase_t;

static bool phrase_has(phrase_t phrase, const char *words)
{
    for (const token_t *token = phrase.first; token < phrase.end; token++)
        if (token_is(token, words))
            return true;
    return false;
}

static bool takes_third_array(const kernel_header_t *header)
{
    return header->schedule == SCHEDULE_SINGLE_LAUNCH || header->primitive != REDUCE;
}

// Adds the place and the right parameters to what the fault says is wrong.
static status_t show_contract(const user_kernel_t *kernel, const token_t *where, fault_t *fault)
{
    const kernel_header_t *header = &kernel->header;
    bool cuda = kernel->backend == BACKEND_CUDA, single = header->schedule == SCHEDULE_SINGLE_LAUNCH;
    const char *space = cuda ? "" : "__global ";
    char third[64] = "";
    if (takes_third_array(header))
        append_text(third, sizeof third, "%s%s, ", space, single ? "uint *scratch" : "value_t *totals");
    return FAIL(
        fault, STATUS_USAGE,
        "%s:%u: %s; a %s %s is declared as %s void %s(%sconst value_t *in, %svalue_t *out, %sulong n)",
        kernel->path, where->line, fault->message, single ? "single-launch" : "per-tile",
        primitive_names[header->primitive], cuda ? "__global__" : "__kernel",
        kernel->entry[0] ? kernel->entry : "name", space, space, third);
}

// The width and kind that the parameter's own words give its elements; NULL when they say nothing sure.
static const type_t *spelled_type(phrase_t parameter)
{
    static const struct {
        const char *words;
        type_id_t type;
    } spellings[] = {{"float", TYPE_F32},
                     {"double", TYPE_F64},
                     {"char uchar uint8_t", TYPE_U8},
                     {"short ushort uint16_t", TYPE_U16},
                     {"long ulong size_t int64_t uint64_t", TYPE_U64},
                     {"int uint unsigned int32_t uint32_t", TYPE_U32}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (phrase_has(parameter, spellings[i].words))
            return &types[spellings[i].type];
    return NULL;
}

static status_t check_elements(const user_kernel_t *kernel, phrase_t parameter, const char *role,
                               fault_t *fault)
{
    const type_t *spelled = spelled_type(parameter);
    for (unsigned i = 0; spelled && i < kernel->header.types.count; i++) {
        const type_t *type = &types[kernel->header.types.values[i]];
        if (type->bytes != spelled->bytes || (type->kind == KIND_FLOAT) != (spelled->kind == KIND_FLOAT))
            return FAIL(fault, STATUS_USAGE,
                        "%s has a fixed element type, but the header allows %s: use value_t, or narrow the "
                        "header with a line such as '// types: %s'",
                        role, type->name, spelled->name);
    }
    return STATUS_OK;
}

static status_t check_array(const user_kernel_t *kernel, phrase_t parameter, unsigned position,
                            fault_t *fault)
{
    bool is_scratch = position == 2 && kernel->header.schedule == SCHEDULE_SINGLE_LAUNCH;
    const char *role = is_scratch ? "scratch" : (const char *[]){"in", "out", "totals"}[position];
    const token_t *star = parameter.first;
    while (star < parameter.end && !token_is(star, "* ["))
        star++;
    if (star == parameter.end) { // an unknown name may stand for a pointer
        bool is_number = spelled_type(parameter) || phrase_has(parameter, "value_t");
        return is_number ? FAIL(fault, STATUS_USAGE, "parameter %u, %s, is not a pointer", position + 1, role)
                         : STATUS_OK;
    }
    if (kernel->backend == BACKEND_OPENCL && phrase_has(parameter, "__local local __constant constant"))
        return FAIL(fault, STATUS_USAGE,
                    "parameter %u, %s, is not in global memory; declare local arrays in the kernel's body",
                    position + 1, role);
    if (position > 0 && !is_scratch && phrase_has((phrase_t){parameter.first, star}, "const"))
        return FAIL(fault, STATUS_USAGE, "parameter %u, %s, is const, but the kernel must write it",
                    position + 1, role);
    return position == 0 ? check_elements(kernel, parameter, role, fault) : STATUS_OK;
}

static status_t check_parameters(const user_kernel_t *kernel, const token_t *opening, fault_t *fault)
{
    phrase_t parameters[4];
    unsigned wanted = takes_third_array(&kernel->header) ? 4 : 3, count = 0;
    const token_t *end = closing_bracket(opening);
    if (!token_is(end, ")") || phrase_has((phrase_t){opening, end}, "#"))
        return STATUS_OK; // only the compiler can make sense of it
    for (const token_t *first = opening + 1; first < end; first = next_comma(first, end) + 1, count++)
        if (count < wanted)
            parameters[count] = (phrase_t){first, next_comma(first, end)};
    if (count != wanted)
        return FAIL(fault, STATUS_USAGE, "%s has %u parameters, and needs %u", kernel->entry, count, wanted);
    for (unsigned i = 0; i + 1 < count; i++)
        TRY(check_array(kernel, parameters[i], i, fault));
    const type_t *n_type = spelled_type(parameters[count - 1]);
    if (phrase_has(parameters[count - 1], "* [ value_t") || (n_type && n_type->id != TYPE_U64))
        return FAIL(fault, STATUS_USAGE, "the last parameter, n, is not a 64-bit integer");
    return STATUS_OK;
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
static status_t note_linkage(user_kernel_t *kernel, const token_t *tokens, const token_t *name,
                             fault_t *fault)
{
    const token_t *first = name;
    while (first > tokens && !first[-1].directive && !token_is(first - 1, "; { }"))
        first--;
    if (phrase_has((phrase_t){first, name}, "template static"))
        return FAIL(fault, STATUS_USAGE, "the kernel can be neither a template nor static");
    if (!phrase_has((phrase_t){first, name}, "extern"))
        kernel->needs_linkage_at = (size_t)(first->start - kernel->text.chars);
    return STATUS_OK;
}

static status_t find_kernel(user_kernel_t *kernel, const token_t *tokens, fault_t *fault)
{
    bool cuda = kernel->backend == BACKEND_CUDA;
    for (const token_t *token = tokens; token->kind != TOKEN_END; token++) {
        kernel->has_trace |= token_is(token, "TRACE");
        kernel->synchronises_groups |= token_is(token, "volatile") || strncmp(token->start, "atom", 4) == 0;
        bool qualifies = !token->directive && token_is(token, cuda ? "__global__" : "__kernel kernel");
        const token_t *name = qualifies ? function_name(token) : NULL;
        if (!name || token_is(name, kernel->entry))
            continue;
        if (kernel->entry[0])
            return FAIL(fault, STATUS_USAGE,
                        "%s:%u: a file holds one kernel, and this is a second beside %s; move it to its own "
                        "file, or make it a plain function",
                        kernel->path, name->line, kernel->entry);
        copy_text(kernel->entry, min_u64(sizeof kernel->entry, name->length + 1), name->start);
        if (check_parameters(kernel, name + 1, fault) != STATUS_OK ||
            (cuda && note_linkage(kernel, tokens, name, fault) != STATUS_OK))
            return show_contract(kernel, name, fault);
    }
    if (kernel->entry[0])
        return STATUS_OK;
    fault_describe(fault, "there is no %s function (a .cl file is OpenCL C, and a .cu file CUDA)",
                   cuda ? "__global__" : "__kernel");
    return show_contract(kernel, tokens, fault);
}

status_t read_signature(user_kernel_t *kernel, fault_t *fault)
{
    token_t *tokens = tokenize(text_chars(&kernel->text));
    kernel->needs_linkage_at = SIZE_MAX;
    status_t status = find_kernel(kernel, tokens, fault);
    free(tokens);
    return status;
}
