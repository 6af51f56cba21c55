// What --kernel does to a grid.
#include "cli.h"

#include "base/base.h"
#include "user/program.h"
#include <stdlib.h>
#include <sys/stat.h>

static bool has_kernel_named(const grid_t *grid, const char *name)
{
    for (size_t i = 0; i < grid->kernel_count; i++)
        if (strcmp(grid->kernels[i].name, name) == 0)
            return true;
    return false;
}

static status_t read_kernel(options_t *options, const char *path, const source_options_t *for_sources,
                            fault_t *fault)
{
    grid_t *grid = &options->grid;
    if (grid->kernel_count == MAX_KERNELS)
        return FAIL(fault, STATUS_USAGE, "--kernel: the limit is %d kernels", MAX_KERNELS);
    user_kernel_t *kernel = &grid->kernels[grid->kernel_count++];
    TRY(python_function_of(path) ? read_python_kernel(options, kernel, path, *for_sources, fault)
                                 : user_kernel_read(kernel, path, for_sources, fault));
    for (const user_kernel_t *earlier = grid->kernels; earlier < kernel; earlier++)
        if (strcmp(earlier->name, kernel->name) == 0 && earlier->backend == kernel->backend)
            return FAIL(fault, STATUS_USAGE, "%s and %s would both be named %s in the results; rename one",
                        earlier->path, path, kernel->name);
    const axis_t *primitives = &grid->axes[AXIS_PRIMITIVE];
    if (primitives->count > 0 && !axis_has(primitives, kernel->header.primitive))
        return FAIL(fault, STATUS_USAGE, "%s is a %s, which --primitive leaves out", path,
                    primitive_names[kernel->header.primitive]);
    return STATUS_OK;
}

// What the options say in place of a header; NULL if they are not enough.
static const char *header_from_options(const grid_t *grid, char *header, size_t size)
{
    const axis_t *axes = grid->axes;
    if (axes[AXIS_PRIMITIVE].count != 1)
        return NULL;
    snprintf(header, size, "// schedule: host\n// primitive: %s",
             primitive_names[axes[AXIS_PRIMITIVE].values[0]]);
    for (size_t i = 0; i < axes[AXIS_TYPE].count; i++)
        append_text(header, size, "%s %s", i ? "," : "\n// types:", types[axes[AXIS_TYPE].values[i]].name);
    for (size_t i = 0; i < axes[AXIS_OP].count; i++)
        append_text(header, size, "%s %s", i ? "," : "\n// ops:", ops[axes[AXIS_OP].values[i]]->name);
    if (axes[AXIS_OUT_TYPE].count == 1)
        append_text(header, size, "\n// out-type: %s", types[axes[AXIS_OUT_TYPE].values[0]].name);
    return header;
}

static status_t check_source_options(const options_t *options, fault_t *fault)
{
    if (options->kernels.count + options->operators.count == 0 &&
        options->defines.count + options->include_folders.count > 0)
        return FAIL(fault, STATUS_USAGE, "-D and -I are for a --kernel or an --op file, and there is none");
    for (size_t i = 0; i < options->include_folders.count; i++) {
        struct stat folder;
        if (stat(options->include_folders.words[i], &folder) != 0 || !S_ISDIR(folder.st_mode))
            return FAIL(fault, STATUS_USAGE, "-I: %s is not a folder", options->include_folders.words[i]);
    }
    return STATUS_OK;
}

status_t read_kernels(options_t *options, fault_t *fault)
{
    grid_t *grid = &options->grid;
    char header[FLAGS_SIZE];
    source_options_t for_sources = {options->defines.words, options->include_folders.words,
                                    options->defines.count, options->include_folders.count,
                                    header_from_options(grid, header, sizeof header)};
    TRY(check_source_options(options, fault));
    for (size_t i = 0; i < options->kernels.count; i++)
        TRY(read_kernel(options, options->kernels.words[i], &for_sources, fault));
    for (size_t i = 0; i < options->other_algorithms.count; i++) {
        const char *name = options->other_algorithms.words[i];
        if (has_kernel_named(grid, name))
            continue;
        fault_describe(fault, "--algorithm: '%.200s' is not one of", name);
        for (size_t known = 0; known < algorithm_count; known++)
            append_text(fault->message, sizeof fault->message, "%s %s", known ? "," : "",
                        algorithms[known].name);
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

// A shape that a header lists is worth a row. Of types and operators, the usual ones are enough.
static void fit_axis(const axis_t *usual, axis_id_t id, const listed_t *allowed, bool one_case,
                     axis_t *fitted)
{
    bool lists_shapes = (id == AXIS_WG || id == AXIS_ITEMS) && !one_case;
    size_t kept = 0;
    for (size_t i = 0; i < usual->count; i++) {
        if (listed_allows(allowed, (uint32_t)usual->values[i])) {
            axis_add(fitted, usual->values[i]);
            kept++;
        }
    }
    for (unsigned i = 0; i < allowed->count && (lists_shapes || kept++ == 0); i++)
        axis_add(fitted,
                 id == AXIS_WG ? shape_to_number((shape_t){allowed->values[i], 1}) : allowed->values[i]);
}

// Where the header allows none of the usual sizes in the first shape, the nearest that it does stand in.
static void fit_sizes(grid_t *grid, const user_kernel_t *kernel)
{
    axis_t *usual = &grid->axes[AXIS_SIZE], fitted = {0};
    case_t c = {&kernel->algorithm, .problem.in = &types[grid->axes[AXIS_TYPE].values[0]],
                .wg = {(uint32_t)grid->axes[AXIS_WG].values[0], 1},
                .items = (unsigned)grid->axes[AXIS_ITEMS].values[0]};
    bool allows_some = false;
    for (size_t i = 0; i < usual->count; i++) {
        axis_add(&fitted, size_at_most(sizes_for(&c), usual->values[i]));
        allows_some |= axis_has(&fitted, usual->values[i]);
    }
    free(allows_some ? fitted.values : usual->values);
    *usual = allows_some ? *usual : fitted;
}

// Once one header has an out-type, the others' usual outputs must be listed too.
static void fit_outputs(grid_t *grid)
{
    const axis_t *inputs = &grid->axes[AXIS_TYPE], *listed_ops = &grid->axes[AXIS_OP];
    bool is_needed = false;
    for (size_t i = 0; i < grid->kernel_count; i++)
        is_needed |= grid->kernels[i].header.out_type != NULL;
    for (size_t i = 0; is_needed && i < grid->kernel_count; i++) {
        for (size_t pair = 0; pair < inputs->count * listed_ops->count; pair++) {
            problem_t problem = {.in = &types[inputs->values[pair % inputs->count]],
                                 .op = ops[listed_ops->values[pair / inputs->count]]};
            axis_add(&grid->axes[AXIS_OUT_TYPE], header_output(&grid->kernels[i].header, &problem)->id);
        }
    }
}

void fit_grid_to_kernels(grid_t *grid, bool one_case)
{
    static const axis_id_t axes[] = {AXIS_PRIMITIVE, AXIS_TYPE, AXIS_OP, AXIS_WG, AXIS_ITEMS};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        if (grid->chosen[axes[i]])
            continue;
        axis_t fitted = {0};
        for (const user_kernel_t *kernel = grid->kernels; kernel < grid->kernels + grid->kernel_count;
             kernel++) {
            const kernel_header_t *header = &kernel->header;
            const listed_t *lists[] = {&(listed_t){{header->primitive}, 1}, &header->types, &header->ops,
                                       &header->wg, &header->items};
            fit_axis(&grid->axes[axes[i]], axes[i], lists[i], one_case, &fitted);
        }
        free(grid->axes[axes[i]].values);
        grid->axes[axes[i]] = fitted;
    }
    if (!grid->chosen[AXIS_OUT_TYPE])
        fit_outputs(grid);
    if (!grid->chosen[AXIS_SIZE] && grid->kernel_count == 1)
        fit_sizes(grid, grid->kernels);
}
