// The cache has two entries for an object. Under the recipe is a list of the files that the compiler last
// read for it, and under the recipe and what those files now hold is the object.
#include "shared_object.h"

#include "base.h"
#include "cache.h"
#include "files.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const object_recipe_t *recipe;
    command_line_t compiler;
    char work[PATH_MAX / 2]; // a temporary folder
    text_t recipe_key, object_key;
    text_t inputs; // paths, each ending with a NUL
    text_t object;
} build_t;

// Warnings are off, since they could crowd the first error out of a fault.
static const struct {
    const char *variable, *compiler, *flags;
} languages[] = {
    [LANGUAGE_C] = {"CC", "cc", "-w -O2 -g -fPIC -fvisibility=hidden"},
    [LANGUAGE_CXX] = {"CXX", "c++", "-w -O2 -g -fPIC -fvisibility=hidden"},
    [LANGUAGE_CUDA] = {"CUDACXX", "nvcc",
                       "-w -O3 -lineinfo -Xcompiler=-fPIC,-fvisibility=hidden -Wno-deprecated-gpu-targets"},
};

// Frees the line.
static status_t run_compiler(const build_t *build, command_line_t *line, text_t *log, fault_t *fault)
{
    status_t status = STATUS_OK;
    // nvcc hands its arguments on through a shell, in double quotes.
    for (size_t i = 0; i < line->count && build->recipe->language == LANGUAGE_CUDA; i++)
        if (strpbrk(line->words[i], strncmp(line->words[i], "-D", 2) == 0 ? "$`" : "$`\""))
            status = FAIL(fault, STATUS_USAGE,
                          "nvcc would give '%s' to a shell; use a name with no $, ` or \"", line->words[i]);
    if (status == STATUS_OK)
        status = run_command(line, build->recipe->folder, log, fault);
    command_line_free(line);
    return status;
}

static status_t describe_recipe(build_t *build, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    const char *variable = languages[recipe->language].variable, *chosen = getenv(variable);
    TRY(add_shell_words(&build->compiler, chosen ? chosen : "", variable, fault));
    if (build->compiler.count == 0)
        add_argument(&build->compiler, "%s", languages[recipe->language].compiler);
    command_line_t line = {0};
    text_t *key = &build->recipe_key;
    add_arguments(&line, &build->compiler);
    add_argument(&line, "--version");
    status_t status = run_compiler(build, &line, key, fault);
    add_shell_words(&build->compiler, languages[recipe->language].flags, "", fault);
    add_arguments(&build->compiler, &recipe->flags);
    const command_line_t *lines[] = {&build->compiler, &recipe->link_flags};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        for (size_t word = 0; word < lines[i]->count; word++)
            text_printf(key, "%s\n", lines[i]->words[word]);
    text_printf(key, "%s/%s\n%" PRIx64 "\n%s", recipe->folder, recipe->file ? recipe->file : "",
                recipe->digest, recipe->our_text);
    return status;
}

// Moves past one name in a rule for make. False at the end.
static bool take_dependency(const char **rest, text_t *name)
{
    text_clear(name);
    for (const char *next = *rest; *next; *rest = ++next) {
        bool is_escaped =
            (*next == '\\' && next[1] && strchr(" #\n", next[1])) || strncmp(next, "$$", 2) == 0;
        next += is_escaped;
        if (*next != '\n' && (is_escaped || *next != ' '))
            text_append(name, next, 1);
        else if (name->length > 0)
            break;
    }
    return name->length > 0;
}

// Our own file is left out, since the recipe has it.
static void list_inputs(build_t *build, const char *rule)
{
    text_t name = {0};
    text_clear(&build->inputs);
    while (take_dependency(&rule, &name)) {
        if (strstr(name.chars, basename(build->work)))
            continue;
        text_printf(&build->inputs, "%s/", *name.chars == '/' ? "" : build->recipe->folder);
        text_append(&build->inputs, name.chars, name.length + 1);
    }
    text_free(&name);
}

static const char *object_key(build_t *build)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < build->inputs.length; at += strlen(build->inputs.chars + at) + 1)
        hash_file(build->inputs.chars + at, &hash);
    text_clear(&build->object_key);
    text_printf(&build->object_key, "%016" PRIx64 "\n%s", hash, build->recipe_key.chars);
    return build->object_key.chars;
}

typedef enum { OURS, CODE, LIST, LINKED, WORK_FILES } work_file_t;

static status_t run_step(const build_t *build, char files[WORK_FILES][PATH_MAX], bool links, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    command_line_t line = {0};
    add_arguments(&line, &build->compiler);
    add_argument(&line, "-I%s", build->work);
    add_shell_words(&line, links ? "-shared -Xlinker --no-undefined -o" : "-c -MD -MF", "", fault);
    add_argument(&line, "%s", files[links ? LINKED : LIST]);
    if (!links)
        add_argument(&line, "-o");
    add_argument(&line, "%s", files[CODE]);
    if (links)
        add_arguments(&line, &recipe->link_flags);
    else if (recipe->file)
        add_argument(&line, "%s/%s", recipe->folder, recipe->file);
    else
        add_argument(&line, "%s", files[OURS]);
    text_t log = {0};
    status_t status = run_compiler(build, &line, &log, fault);
    text_free(&log);
    return status;
}

static status_t compile_and_keep(build_t *build, char files[WORK_FILES][PATH_MAX], fault_t *fault)
{
    text_t ours = {0}, rule = {0};
    text_add(&ours, build->recipe->our_text);
    status_t status = save_text(files[OURS], &ours, true, fault);
    text_free(&ours);
    TRY(status);
    TRY(run_step(build, files, false, fault));
    TRY(run_step(build, files, true, fault));
    if (!text_add_path(&build->object, files[LINKED]))
        return FAIL(fault, STATUS_FAILED, "cannot read what the compiler made: %s", strerror(errno));
    if (text_add_path(&rule, files[LIST])) {
        list_inputs(build, text_chars(&rule));
        cache_write(object_key(build), build->object.chars, build->object.length);
        cache_write(build->recipe_key.chars, text_chars(&build->inputs), build->inputs.length);
    }
    text_free(&rule);
    return STATUS_OK;
}

static status_t find_or_compile(build_t *build, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    TRY(describe_recipe(build, fault));
    if (cache_read(build->recipe_key.chars, &build->inputs) && cache_read(object_key(build), &build->object))
        return STATUS_OK;

    const char *const names[WORK_FILES] = {recipe->our_name, "code.o", "code.d", "code.so"};
    const char *chosen = getenv("TMPDIR"), *temporary = chosen && *chosen == '/' ? chosen : P_tmpdir;
    char files[WORK_FILES][PATH_MAX];
    snprintf(build->work, sizeof build->work, "%s/scanbench-XXXXXX", temporary);
    if (!mkdtemp(build->work))
        return FAIL(fault, STATUS_USAGE, "cannot compile in %s: %s; TMPDIR may name another folder",
                    temporary, strerror(errno));
    for (work_file_t file = 0; file < WORK_FILES; file++)
        snprintf(files[file], PATH_MAX, "%s/%s", build->work, names[file]);
    fault_describe(fault, "compiling %s", recipe->file ? recipe->file : recipe->our_name);
    if (recipe->tell)
        recipe->tell(fault->message);
    status_t status = compile_and_keep(build, files, fault);
    for (work_file_t file = 0; file < WORK_FILES; file++)
        unlink(files[file]);
    rmdir(build->work);
    return status;
}

// The loader gives the same instance for the same name, so the file is never closed.
status_t hold_shared_object(const char *name, const text_t *bytes, text_t *path, fault_t *fault)
{
    file_t file = {name, memfd_create(basename(name), MFD_CLOEXEC)};
    if (file.descriptor < 0)
        return FAIL(fault, STATUS_FAILED, "cannot hold %s in memory: %s", name, strerror(errno));
    text_clear(path);
    text_printf(path, "/proc/self/fd/%d", file.descriptor);
    return file_append(&file, bytes, fault);
}

status_t build_shared_object(const object_recipe_t *recipe, text_t *object, fault_t *fault)
{
    build_t build = {.recipe = recipe};
    status_t status = find_or_compile(&build, fault);
    if (status == STATUS_OK)
        status =
            hold_shared_object(recipe->file ? recipe->file : recipe->our_name, &build.object, object, fault);
    text_free(&build.recipe_key);
    text_free(&build.object_key);
    text_free(&build.inputs);
    text_free(&build.object);
    command_line_free(&build.compiler);
    return status;
}
