// Reads a user's kernel file, and writes one to start from.
#include "user_kernel.h"

#include "algorithms/catalogue.h"
#include "base/base.h"
#include "base/embedded.h"
#include "base/line_reader.h"
#include <ctype.h>

status_t name_user_kernel(user_kernel_t *kernel, const char *path, fault_t *fault)
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    if (!ends_with_any_case(file, ".cl") && !ends_with_any_case(file, ".cu"))
        return FAIL(fault, STATUS_USAGE, "%s: a kernel's file must end in .cl (OpenCL C) or .cu (CUDA)",
                    path);
    size_t length = strlen(file) - strlen(".cl");
    if (length == 0 || length >= sizeof kernel->name)
        return FAIL(fault, STATUS_USAGE, "%s: a kernel's name must have 1 to %zu bytes", path,
                    sizeof kernel->name - 1);
    copy_text(kernel->name, length + 1, file);
    if (find_algorithm(kernel->name))
        return FAIL(fault, STATUS_USAGE, "%s: %s is the name of a built-in algorithm; give the file another",
                    path, kernel->name);
    kernel->path = path;
    copy_text(kernel->path_in_source, sizeof kernel->path_in_source,
              strlen(path) < sizeof kernel->path_in_source ? path : file);
    for (char *letter = kernel->path_in_source; *letter; letter++)
        if (!isprint((unsigned char)*letter) || strchr("\"\\?", *letter))
            *letter = '_';
    kernel->backend = ends_with_any_case(file, ".cu") ? BACKEND_CUDA : BACKEND_OPENCL;
    return STATUS_OK;
}

static status_t read_lines(line_reader_t *reader, text_t *text, fault_t *fault)
{
    for (;;) {
        TRY(line_reader_next(reader, fault));
        if (!reader->line)
            return STATUS_OK;
        text_printf(text, "%s\n", reader->line);
        if (text->length > 4 * MIB)
            return FAIL(fault, STATUS_USAGE, "%s: the limit on a kernel's file is 4 MiB", reader->path);
    }
}

status_t user_kernel_read(user_kernel_t *kernel, const char *path, fault_t *fault)
{
    *kernel = (user_kernel_t){0};
    line_reader_t reader;
    TRY(name_user_kernel(kernel, path, fault));
    TRY(line_reader_open(&reader, path, fault));
    status_t status = read_lines(&reader, &kernel->text, fault);
    line_reader_close(&reader);
    TRY(status);
    TRY(parse_kernel_header(text_chars(&kernel->text), path, &kernel->header, fault));
    bool reduces = kernel->header.primitive == REDUCE;
    kernel->algorithm = (algorithm_t){kernel->name,
                                      reduces ? plan_user : NULL,
                                      reduces ? NULL : plan_user,
                                      TAKES_SHAPE,
                                      .backend = backends[kernel->backend]->name,
                                      .user = kernel};
    TRY(read_signature(kernel, fault));
    // The #line makes compilers and sanitizers speak of the user's own file.
    size_t split = min_u64(kernel->needs_linkage_at, kernel->text.length);
    text_printf(&kernel->compiled, "#line 1 \"%s\"\n%.*s%s%s", kernel->path_in_source, (int)split,
                kernel->text.chars, split < kernel->text.length ? "extern \"C\" " : "",
                kernel->text.chars + split);
    return STATUS_OK;
}

void user_kernel_free(user_kernel_t *kernel)
{
    text_free(&kernel->text);
    text_free(&kernel->compiled);
}

void write_starter_kernel(primitive_t primitive, backend_id_t backend, text_t *text)
{
    bool cuda = backend == BACKEND_CUDA, exclusive = primitive == SCAN_EXCLUSIVE;
    const struct {
        bool applies;
        const char *written, *wanted;
    } changes[] = {
        {cuda, "__kernel", "__global__"},
        {cuda, "__global ", ""},
        {cuda, "__local", "__shared__"},
        {cuda, "get_local_id(0)", "threadIdx.x"},
        {cuda, "get_group_id(0)", "blockIdx.x"},
        {cuda, "barrier(CLK_LOCAL_MEM_FENCE)", "__syncthreads()"},
        {cuda, "FILE.cl", "FILE.cu"},
        {exclusive, "scan-inclusive", "scan-exclusive"},
        {exclusive, "] = after;", "] = before;"},
    };
    const char *rest = embedded_text(primitive == REDUCE ? "kernels/user/starter_reduce.cl"
                                                         : "kernels/user/starter_scan.cl");
    while (*rest) {
        size_t i = 0;
        while (i < COUNT_OF(changes) &&
               !(changes[i].applies && strncmp(rest, changes[i].written, strlen(changes[i].written)) == 0))
            i++;
        if (i == COUNT_OF(changes)) {
            text_append(text, rest++, 1);
        } else {
            text_printf(text, "%s", changes[i].wanted);
            rest += strlen(changes[i].written);
        }
    }
}
