// What Python files and Python's peers need of the command line.
#include "cli.h"

#include "base/base.h"
#include "user/program.h"
#include "user/python.h"
#include <stdlib.h>

// The first selected device of the back end. Returns false if there is none.
static bool find_first(const options_t *options, backend_id_t backend, unsigned *index)
{
    static device_list_t *list;
    fault_t unused; // a later look at the devices will say the same
    if (!list) {
        list = allocate_zeroed(1, sizeof *list);
        if (options->settings.bare)
            list_devices(list);
        if ((!options->settings.bare && discover_devices(list, &unused) != STATUS_OK) ||
            select_devices(options, list, &unused) != STATUS_OK)
            list->count = 0;
    }
    for (size_t i = 0; i < list->count; i++) {
        *index = list->devices[i].index;
        if (list->devices[i].backend == backend)
            return true;
    }
    return false;
}

static void add_options_as_keys(const options_t *options, command_line_t *words)
{
    const axis_t *axes = options->grid.axes;
    text_t listed_types = {0}, listed_ops = {0};
    for (size_t i = 0; i < axes[AXIS_TYPE].count; i++)
        text_printf(&listed_types, " %s", types[axes[AXIS_TYPE].values[i]].name);
    for (size_t i = 0; i < axes[AXIS_OP].count; i++)
        text_printf(&listed_ops, " %s", ops[axes[AXIS_OP].values[i]]->name);
    if (listed_types.length)
        add_argument(words, "types=%s", listed_types.chars);
    if (listed_ops.length)
        add_argument(words, "ops=%s", listed_ops.chars);
    text_free(&listed_types);
    text_free(&listed_ops);
    if (axes[AXIS_PRIMITIVE].count == 1)
        add_argument(words, "primitive=%s", primitive_names[axes[AXIS_PRIMITIVE].values[0]]);
    if (axes[AXIS_OUT_TYPE].count == 1)
        add_argument(words, "out-type=%s", types[axes[AXIS_OUT_TYPE].values[0]].name);
    if (options->shapes.count + options->array_axes.count > 0)
        add_argument(words, "shape=yes");
    if (options->segments.count > 0)
        add_argument(words, "segments=yes");
    if (options->keys.count > 0)
        add_argument(words, "keys=yes");
    if (options->grid.index_types.count > 0)
        add_argument(words, "index-types=i32 i64");
    if (options->inners.count > 0)
        add_argument(words, "inner=yes");
    if (options->pitches.count > 0)
        add_argument(words, "pitch=yes");
    if (options->grid.in_place)
        add_argument(words, "in-place=yes");
    if (options->grid.reverse)
        add_argument(words, "reverse=yes");
}

static void add_example(words_t *words, const char *word)
{
    words->words = grow(words->words, 0, &words->capacity, sizeof(char *));
    words->words[words->count++] = (char *)intern("%s", word);
}

status_t read_python_kernel(options_t *options, user_kernel_t *kernel, const char *word,
                            source_options_t for_sources, fault_t *fault)
{
    TRY(name_user_kernel(kernel, word, fault));
    TRY(add_source(&kernel->sources, kernel->path, &(source_file_t *){NULL}, fault));
    sources_free(&kernel->sources);
    if (enter_python("", fault) != STATUS_OK)
        return FAIL(fault, STATUS_UNAVAILABLE, "%s needs Python: %s", kernel->path, fault->message);
    bool has_cuda = find_first(options, BACKEND_CUDA, &(unsigned){0});
    const char *interprets = getenv("TRITON_INTERPRET");
    bool wants_host = !has_cuda || (interprets && strcmp(interprets, "1") == 0);
    command_line_t words = {0};
    add_argument(&words, "path=%s", kernel->path);
    add_argument(&words, "function=%s", python_function_of(word));
    add_argument(&words, "place=%s", wants_host ? "host" : "card");
    add_argument(&words, "bare=%d", options->settings.bare);
    for (size_t i = 0; i < options->include_folders.count; i++)
        add_argument(&words, "folder%zu=%s", i, options->include_folders.words[i]);
    add_options_as_keys(options, &words);
    TRY(ask_python("describe", 0, &words, fault));

    fault_t reply = *fault;
    char *header = reply.message;
    const char *framework = strsep(&header, " "), *is_fixed = strsep(&header, " "),
               *shape = strsep(&header, " "), *axis = strsep(&header, "\n");
    for_sources.header = header;
    TRY(user_kernel_read(kernel, word, &for_sources, fault));
    kernel->program->framework = intern("%s", framework);
    kernel->has_fixed_shapes = *is_fixed == '1';
    // On the host, any device can keep the arrays for the checks.
    bool is_for_card = strcmp(framework, "cupy") == 0 || (has_word("torch jax", framework) && !wants_host) ||
                       (strcmp(framework, "numpy") == 0 && has_cuda);
    kernel->backend = is_for_card ? BACKEND_CUDA : BACKEND_OPENCL;
    kernel->algorithm.backend = backends[kernel->backend]->name;
    if (*shape && options->shapes.count + options->sizes.count + options->inputs.count == 0)
        add_example(&options->shapes, shape);
    if (*axis && options->shapes.count > 0 && options->array_axes.count == 0)
        add_example(&options->array_axes, axis);
    return STATUS_OK;
}

static status_t try_peer(const options_t *options, const algorithm_t *peer, fault_t *fault)
{
    command_line_t words = {0};
    unsigned card = 0;
    bool has_cuda = find_first(options, BACKEND_CUDA, &card);
    if (!has_cuda && peer->backend)
        return FAIL(fault, STATUS_UNAVAILABLE, "it needs a CUDA device");
    add_argument(&words, "arrays=%s", peer->name);
    if (has_cuda)
        add_argument(&words, "card=%u", card);
    return ask_python("try", 0, &words, fault);
}

status_t find_python_peers(options_t *options, fault_t *fault)
{
    axis_t *named = &options->grid.axes[AXIS_ALGORITHM];
    bool are_offered = options->command == SWEEP && options->preset >= PRESET_SURVEY &&
                       named->count + options->other_algorithms.count == 0 &&
                       enter_python("torch cupy jax", fault) == STATUS_OK;
    for (const algorithm_t *peer = algorithms; peer < algorithms + algorithm_count; peer++) {
        bool is_named = axis_has(named, (uint64_t)(peer - algorithms));
        if (!(peer->traits & IS_PYTHON) || !(is_named || are_offered))
            continue;
        status_t status = enter_python("", fault);
        status = status == STATUS_OK ? try_peer(options, peer, fault) : status;
        if (status != STATUS_OK && is_named)
            return FAIL(fault, STATUS_UNAVAILABLE, "--algorithm %s: %s", peer->name, fault->message);
        if (status == STATUS_OK && !is_named)
            options->python_peers |= UINT64_C(1) << (peer - algorithms);
        else if (status != STATUS_OK && status != STATUS_UNAVAILABLE)
            tell(intern("%s is left out: %.*s", peer->name, (int)strcspn(fault->message, "\n"),
                        fault->message));
    }
    return STATUS_OK;
}
