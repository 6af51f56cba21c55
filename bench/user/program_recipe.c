// What the compiler is told for a user's program.
#include "program.h"

#include "base/embedded.h"
#include "base/shared_object.h"
#include <stdlib.h>

// nvcc takes a comma for a list.
static void add_option(object_recipe_t *recipe, const char *option, const char *value)
{
    text_t word = {0};
    for (text_add(&word, option); *value; value++)
        text_printf(&word, recipe->language == LANGUAGE_CUDA && *value == ',' ? "\\%c" : "%c", *value);
    add_argument(&recipe->flags, "%s", word.chars);
    text_free(&word);
}

static status_t choose_flags(object_recipe_t *recipe, const user_kernel_t *kernel, const device_list_t *list,
                             fault_t *fault)
{
    const source_options_t *options = &kernel->sources.options;
    bool cuda = recipe->language == LANGUAGE_CUDA;
    for (const device_facts_t *device = list->devices; device < list->devices + list->count; device++)
        if (cuda && device->backend == BACKEND_CUDA &&
            (device == list->devices || device->nvidia_arch != device[-1].nvidia_arch))
            add_argument(&recipe->flags, "-gencode=arch=compute_%u,code=sm_%u", device->nvidia_arch,
                         device->nvidia_arch);
    for (size_t i = 0; i < options->define_count; i++)
        add_option(recipe, "-D", options->defines[i]);
    for (size_t i = 0; i < options->folder_count; i++) {
        char folder[PATH_MAX];
        add_option(recipe, "-I", realpath(options->folders[i], folder) ? folder : options->folders[i]);
    }
    TRY(add_shell_words(&recipe->flags, kernel->header.compile, kernel->path, fault));
    TRY(add_shell_words(&recipe->link_flags, kernel->header.link, kernel->path, fault));
    add_shell_words(&recipe->link_flags, cuda ? "" : "-l:libOpenCL.so.1 -lm", "", fault);
    add_shell_words(&recipe->link_flags, "-Xlinker -rpath -Xlinker", "", fault);
    add_argument(&recipe->link_flags, "%s", recipe->folder);
    return STATUS_OK;
}

status_t compile_program(user_kernel_t *kernel, const device_list_t *devices,
                         void (*tell)(const char *message), fault_t *fault)
{
    if (ends_with_any_case(kernel->path, ".so") || (kernel->algorithm.traits & IS_PYTHON))
        return STATUS_OK;
    object_recipe_t recipe = {kernel->backend == BACKEND_CUDA          ? LANGUAGE_CUDA
                              : ends_with_any_case(kernel->path, ".c") ? LANGUAGE_C
                                                                       : LANGUAGE_CXX,
                              kernel->program->folder,
                              basename(kernel->path),
                              "scanbench_program.h",
                              embedded_text("include/scanbench_program.h"),
                              .digest = kernel->digest,
                              .tell = tell};
    status_t status = choose_flags(&recipe, kernel, devices, fault);
    if (status == STATUS_OK)
        status = build_shared_object(&recipe, &kernel->program->object, fault);
    kernel->digest = recipe.digest;
    if (status == STATUS_FAILED)
        explain_build_error(kernel, fault);
    if (status == STATUS_UNAVAILABLE)
        fault_describe(fault, "%s is a program, which needs a compiler: %s", kernel->path, fault->message);
    command_line_free(&recipe.flags);
    command_line_free(&recipe.link_flags);
    return status;
}
