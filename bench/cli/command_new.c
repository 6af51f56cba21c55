#include "cli.h"

#include "algorithms/catalogue.h"
#include "base/embedded.h"
#include <strings.h>
#include <unistd.h>

static status_t save_starter(const options_t *options, starter_t starter, const user_kernel_t *kernel,
                             const char *path, fault_t *fault)
{
    const axis_t *primitives = &options->grid.axes[AXIS_PRIMITIVE];
    text_t text = {0};
    write_starter(starter, kernel, primitives->count ? (primitive_t)primitives->values[0] : SCAN_INCLUSIVE,
                  &text);
    status_t status = save_text(path, &text, options->force, fault);
    text_free(&text);
    return status;
}

static bool wants_triton(const options_t *options)
{
    return options->devices.count == 0 ||
           strncasecmp(options->devices.words[0], "opencl", strlen("opencl")) != 0;
}

static status_t write_files(const options_t *options, const char *path, text_t *kernels, fault_t *fault)
{
    user_kernel_t kernel = {0};
    TRY(name_user_kernel(&kernel, path, fault));
    bool is_opencl_kernel = ends_with_any_case(path, ".cl");
    if (ends_with_any_case(path, ".so") || (is_opencl_kernel && options->wants_program))
        return FAIL(fault, STATUS_USAGE, "%s: a new program's name ends in .c or .cpp for OpenCL, or .cu",
                    path);
    bool is_program = options->wants_program || (kernel.backend == BACKEND_OPENCL && !is_opencl_kernel);
    starter_t starter = is_program ? STARTER_PROGRAM : STARTER_KERNEL;
    if (python_function_of(path))
        starter = wants_triton(options) ? STARTER_TRITON : STARTER_PYOPENCL;
    if (starter == STARTER_PROGRAM && kernel.backend == BACKEND_OPENCL) {
        text_printf(kernels, "%.*s" STARTER_KERNELS_ENDING, (int)(strrchr(path, '.') - path), path);
        if (!options->force && access(kernels->chars, F_OK) == 0)
            return FAIL(fault, STATUS_USAGE, "%s exists; --force replaces it", kernels->chars);
    }
    TRY(save_starter(options, starter, &kernel, path, fault));
    if (kernels->length > 0)
        TRY(save_starter(options, STARTER_PROGRAMS_KERNELS, &kernel, kernels->chars, fault));
    fault_describe(fault, "wrote %s%s%s; check --kernel looks for its faults, and sweep --kernel times it",
                   path, kernels->length ? ", with its kernels in " : "", text_chars(kernels));
    tell(fault->message);
    return STATUS_OK;
}

static status_t write_operator(const options_t *options, const char *path, fault_t *fault)
{
    text_t name = {0}, text = {0};
    text_add(&text, embedded_text("kernels/operators/starter.cl"));
    status_t status = name_user_operator(path, &name, fault);
    if (status == STATUS_OK)
        status = save_text(path, &text, options->force, fault);
    text_free(&name);
    text_free(&text);
    TRY(status);
    fault_describe(fault, "wrote %s; check --op tests it, and sweep --op times it", path);
    tell(fault->message);
    return STATUS_OK;
}

static status_t write_step(const options_t *options, const char *path, fault_t *fault)
{
    const axis_t *chosen = &options->grid.axes[AXIS_ALGORITHM],
                 *primitives = &options->grid.axes[AXIS_PRIMITIVE];
    const algorithm_t *step = NULL;
    fault_describe(fault, "--algorithm: new copies one of");
    for (unsigned i = 0; ladder_step(i); i++) {
        append_text(fault->message, sizeof fault->message, "%s %s", i ? "," : "", ladder_step(i)->name);
        step = axis_has(chosen, (uint64_t)(ladder_step(i) - algorithms)) ? ladder_step(i) : step;
    }
    if (!step || chosen->count + options->other_algorithms.count > 1)
        return STATUS_USAGE;
    if (options->wants_program || !(ends_with_any_case(path, ".cl") || ends_with_any_case(path, ".cu")))
        return FAIL(fault, STATUS_USAGE, "%s: a copy of %s is a kernel, in a .cl or .cu file", path,
                    step->name);
    primitive_t primitive = primitives->count ? (primitive_t)primitives->values[0]
                            : step->scan      ? SCAN_INCLUSIVE
                                              : REDUCE;
    if (!planner_for(step, primitive))
        return FAIL(fault, STATUS_USAGE, "%s has no %s", step->name, primitive_names[primitive]);
    TRY(name_user_kernel(&(user_kernel_t){0}, path, fault));
    text_t text = {0};
    status_t status = write_step_copy(step, primitive, &text, fault);
    if (status == STATUS_OK)
        status = save_text(path, &text, options->force, fault);
    text_free(&text);
    TRY(status);
    tell(intern("wrote %s; sweep --kernel %s --algorithm %s times it beside the original", path, path,
                step->name));
    return STATUS_OK;
}

status_t command_new(options_t *options, fault_t *fault)
{
    if (options->file_count != 1 || options->grid.axes[AXIS_PRIMITIVE].count > 1)
        return FAIL(fault, STATUS_USAGE,
                    "new takes one name and one primitive, as: bench-run new mine --primitive reduce");
    const char *name = options->files[0];
    bool copies_step = options->grid.axes[AXIS_ALGORITHM].count + options->other_algorithms.count > 0;
    if (names_operator_file(name) && !copies_step)
        return write_operator(options, name, fault);
    if (python_function_of(name) && *python_function_of(name))
        return FAIL(fault, STATUS_USAGE, "%s: new takes the name of a file alone", name);
    text_t path = {0}, kernels = {0};
    text_printf(&path, "%s%s", name,
                has_users_ending(name) || names_operator_file(name) ? ""
                : options->wants_program                            ? ".c"
                                                                    : ".cl");
    status_t status = copies_step ? write_step(options, path.chars, fault)
                                  : write_files(options, path.chars, &kernels, fault);
    text_free(&path);
    text_free(&kernels);
    return status;
}
