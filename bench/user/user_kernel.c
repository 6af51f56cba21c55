// Reads a user's file.
#include "user_kernel.h"

#include "algorithms/catalogue.h"
#include "base/base.h"
#include "base/command.h"
#include "base/files.h"
#include "problem/tokens.h"
#include "program.h"
#include <errno.h>
#include <stdlib.h>

static const char *const host_endings[] = {".c", ".cpp", ".cc", ".cxx", ".cu"};

static const char *ending_of(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : "";
}

static bool may_be_program(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(host_endings); i++)
        if (ends_with_any_case(path, host_endings[i]))
            return true;
    return ends_with_any_case(path, ".so") || ends_with_any_case(path, ".py");
}

const char *python_function_of(const char *word)
{
    const char *ending = ending_of(word);
    return ends_with_any_case(word, ".py") ? "" : strncmp(ending, ".py:", 4) == 0 ? ending + 4 : NULL;
}

bool has_users_ending(const char *path)
{
    return ends_with_any_case(path, ".cl") || may_be_program(path);
}

status_t name_user_kernel(user_kernel_t *kernel, const char *path, fault_t *fault)
{
    const char *function = python_function_of(path);
    if (function)
        path = intern("%.*s", (int)(ending_of(path) + strlen(".py") - path), path);
    const char *file = basename(path);
    if (!has_users_ending(file))
        return FAIL(
            fault, STATUS_USAGE,
            "%s: a kernel's file must end in .cl (OpenCL C) or .cu (CUDA), and a program's in .c, .cpp, "
            ".cu, .so or .py",
            path);
    size_t length = strlen(file) - strlen(ending_of(file));
    if (length == 0 || length >= sizeof kernel->name)
        return FAIL(fault, STATUS_USAGE, "%s: a kernel's name must have 1 to %zu bytes", path,
                    sizeof kernel->name - 1);
    copy_text(kernel->name, length + 1, file);
    if (function && *function)
        append_text(kernel->name, sizeof kernel->name, ":%s", function);
    else if (function && find_algorithm(kernel->name)) // the file may be someone else's
        copy_text(kernel->name, sizeof kernel->name, file);
    if (find_algorithm(kernel->name))
        return FAIL(fault, STATUS_USAGE, "%s: %s is the name of a built-in algorithm; give the file another",
                    path, kernel->name);
    kernel->path = path;
    kernel->backend = ends_with_any_case(file, ".cu") ? BACKEND_CUDA : BACKEND_OPENCL;
    return STATUS_OK;
}

// A shared object has no comments, so its header is that of the source beside it, or else the options'.
static status_t find_objects_header(user_kernel_t *kernel, const char **header, fault_t *fault)
{
    text_t bytes = {0}, beside = {0};
    if (!text_add_path(&bytes, kernel->path))
        return FAIL(fault, STATUS_USAGE, "cannot read %s: %s", kernel->path, strerror(errno));
    kernel->digest = hash_bytes(text_chars(&bytes), bytes.length, 0);
    if (memmem(text_chars(&bytes), bytes.length, "libcuda", strlen("libcuda")))
        kernel->backend = BACKEND_CUDA;
    text_free(&bytes);

    *header = kernel->sources.options.header;
    for (size_t i = 0; i < COUNT_OF(host_endings) && kernel->sources.count == 0; i++) {
        source_file_t *source = NULL;
        text_clear(&beside);
        text_printf(&beside, "%.*s%s", (int)(ending_of(kernel->path) - kernel->path), kernel->path,
                    host_endings[i]);
        if (add_source(&kernel->sources, beside.chars, &source, fault) == STATUS_OK &&
            strstr(text_chars(&source->text), "schedule"))
            *header = source->text.chars;
    }
    text_free(&beside);
    if (*header)
        return STATUS_OK;
    return FAIL(
        fault, STATUS_USAGE,
        "%s: a shared object has no header; keep its source beside it as %s.c, .cpp or .cu, or give one "
        "--primitive, with its --type and --op",
        kernel->path, kernel->name);
}

// Returns whether any of the files reads the call's wg or items.
static bool look_through_sources(user_kernel_t *kernel)
{
    bool takes_shape = false;
    for (size_t i = 0; i < kernel->sources.count; i++) {
        token_t *tokens = tokenize(text_chars(&kernel->sources.files[i]->text));
        for (const token_t *token = tokens; token->kind != TOKEN_END; token++) {
            kernel->has_trace |= !kernel->program && token_is(token, "TRACE");
            kernel->synchronises_groups |=
                token_is(token, "volatile") || strncmp(token->start, "atom", 4) == 0;
            takes_shape |= token_is(token, "> .") && token_is(token + 1, "wg items");
        }
        free(tokens);
    }
    return takes_shape;
}

// They may read the call's shape, or name kernels' files.
static void add_linked_sources(user_kernel_t *kernel)
{
    command_line_t words = {0};
    text_t path = {0};
    fault_t unused;
    add_shell_words(&words, kernel->header.link, "", &unused);
    for (size_t i = 0; i < words.count; i++)
        if (locate_source(&kernel->sources, kernel->sources.files[0], words.words[i], &path))
            add_source(&kernel->sources, path.chars, &(source_file_t *){NULL}, &unused);
    command_line_free(&words);
    text_free(&path);
}

static status_t read_program(user_kernel_t *kernel, fault_t *fault)
{
    kernel->program = allocate_zeroed(1, sizeof *kernel->program);
    char folder[PATH_MAX] = "";
    append_text(folder, sizeof folder, "%.*s.", (int)(basename(kernel->path) - kernel->path), kernel->path);
    if (!realpath(folder, kernel->program->folder))
        return FAIL(fault, STATUS_USAGE, "%s: %s", kernel->path, strerror(errno));
    if (ends_with_any_case(kernel->path, ".so"))
        text_printf(&kernel->program->object, "%s/%s", kernel->program->folder, basename(kernel->path));

    if (kernel->sources.count > 0)
        add_linked_sources(kernel);
    kernel->digest ^= add_named_sources(&kernel->sources);
    return STATUS_OK;
}

static void write_compiled_text(user_kernel_t *kernel)
{
    size_t split = min_u64(kernel->needs_linkage_at, kernel->text.length);
    text_printf(&kernel->compiled, "%.*s%s%s", (int)split, kernel->text.chars,
                split < kernel->text.length ? "extern \"C\" " : "", kernel->text.chars + split);
}

static status_t check_contract(user_kernel_t *kernel, const char *header_text, fault_t *fault)
{
    const kernel_header_t *header = &kernel->header;
    const char *path = kernel->sources.count > 0 ? kernel->sources.files[0]->path : kernel->path;
    fault_t mistakes;
    parse_kernel_header(header_text, path, &kernel->header, &mistakes);
    bool is_program = header->schedule == SCHEDULE_HOST,
         may_be_kernel = !may_be_program(kernel->path) || ends_with_any_case(kernel->path, ".cu");
    bool misfits = may_be_kernel && !header->has_contract;
    if (is_program && !may_be_program(kernel->path)) {
        add_mistake(&mistakes, path, 1, "a program is host code, in a .c or .cpp file that loads this one");
        misfits = true;
    } else if (header->has_contract && !is_program && !may_be_kernel) {
        add_mistake(&mistakes, path, 1, "a %s file is a program, and needs '// schedule: host'",
                    ending_of(kernel->path));
    } else if (header->has_contract && !is_program) {
        TRY(expand_includes(&kernel->sources, kernel->sources.files[0], &kernel->text, fault));
        misfits = !header->step && read_signature(kernel, &mistakes);
    }
    if (misfits && !is_program)
        append_text(
            mistakes.message, sizeof mistakes.message,
            "\ncode with several kernels, or parameters of its own, runs unchanged behind a short program");
    if (misfits)
        append_text(
            mistakes.message, sizeof mistakes.message,
            ": `bench-run new %s` writes one with '// schedule: host', and docs/programs.md explains it",
            kernel->backend == BACKEND_CUDA ? "NAME.cu --program" : "NAME.c");
    return mistakes.message[0] ? FAIL(fault, STATUS_USAGE, "%s", mistakes.message) : STATUS_OK;
}

static void make_algorithm(user_kernel_t *kernel, unsigned traits)
{
    const kernel_header_t *header = &kernel->header;
    bool reduces = header->primitive == REDUCE;
    if (header->wg.count + header->items.count > 0)
        traits |= TAKES_SHAPE;
    if (header->segments == SAID_YES || header->shape == SAID_YES || header->reverse == SAID_YES)
        traits |= TAKES_SEGMENTS;
    kernel->algorithm =
        (algorithm_t){kernel->name,
                      reduces ? plan_user : NULL,
                      reduces ? NULL : plan_user,
                      traits | TAKES_GATES | KNOWS_ITS_TYPES | (header->step ? header->step->traits : 0U),
                      .backend = backends[kernel->backend]->name,
                      .user = kernel};
}

// Python has put the header together, with a digest of the user's modules in it.
static status_t read_python(user_kernel_t *kernel, const char *function, fault_t *fault)
{
    const char *header = kernel->sources.options.header;
    TRY(check_contract(kernel, header, fault));
    TRY(add_source(&kernel->sources, kernel->path, &(source_file_t *){NULL}, fault));
    TRY(read_program(kernel, fault));
    kernel->program->function = function;
    const char *modules = strrchr(header, '\n');
    kernel->digest = hash_bytes(modules, strlen(modules), 0);
    for (size_t i = 0; i < kernel->sources.count; i++) {
        const text_t *text = &kernel->sources.files[i]->text;
        kernel->digest = hash_bytes(text_chars(text), text->length, kernel->digest);
    }
    make_algorithm(kernel, IS_PYTHON);
    return STATUS_OK;
}

status_t user_kernel_read(user_kernel_t *kernel, const char *path, const source_options_t *options,
                          fault_t *fault)
{
    *kernel =
        (user_kernel_t){.sources.options = *options, .largest_n = INT64_MAX, .needs_linkage_at = SIZE_MAX};
    const char *header_text = NULL;
    source_file_t *source = NULL;
    TRY(name_user_kernel(kernel, path, fault));
    if (python_function_of(path))
        return read_python(kernel, python_function_of(path), fault);
    TRY(ends_with_any_case(path, ".so") ? find_objects_header(kernel, &header_text, fault)
                                        : add_source(&kernel->sources, path, &source, fault));
    TRY(check_contract(kernel, source ? text_chars(&source->text) : header_text, fault));
    if (kernel->header.step)
        text_add(&kernel->compiled, "#include \"" LADDER_PRELUDE "\"\n");
    TRY(append_defines(options, &kernel->compiled, fault));

    const kernel_header_t *header = &kernel->header;
    if (header->schedule == SCHEDULE_HOST)
        TRY(read_program(kernel, fault));
    for (size_t i = 0; i < kernel->sources.count; i++) {
        const text_t *text = &kernel->sources.files[i]->text;
        kernel->digest = hash_bytes(text_chars(text), text->length, kernel->digest);
    }
    if (options->define_count > 0)
        kernel->digest = hash_bytes(kernel->compiled.chars, kernel->compiled.length, kernel->digest);
    if (!kernel->program)
        write_compiled_text(kernel);
    digest_unplaced_includes(&kernel->sources, &kernel->digest);

    make_algorithm(kernel, look_through_sources(kernel) || !kernel->program || !source ? TAKES_SHAPE : 0);
    return STATUS_OK;
}

void user_kernel_free(user_kernel_t *kernel)
{
    sources_free(&kernel->sources);
    text_free(&kernel->text);
    text_free(&kernel->compiled);
    if (kernel->program) {
        text_free(&kernel->program->object);
        free(kernel->program->copies);
    }
    free(kernel->program);
    kernel->program = NULL;
}
