// The recipe's hash covers the compiler and its arguments. HASH.d lists every file that the compiler last
// read for that recipe, and the object is named after the recipe and what those files now hold.
#include "shared_object.h"

#include "base.h"
#include "files.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const object_recipe_t *recipe;
    command_line_t compiler;
    text_t cache, work; // folders; the latter is this process's own
    uint64_t hash;
    text_t *object;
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

static status_t hash_recipe(build_t *build, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    const char *variable = languages[recipe->language].variable, *chosen = getenv(variable);
    TRY(add_shell_words(&build->compiler, chosen ? chosen : "", variable, fault));
    if (build->compiler.count == 0)
        add_argument(&build->compiler, "%s", languages[recipe->language].compiler);
    command_line_t line = {0};
    text_t all = {0};
    add_arguments(&line, &build->compiler);
    add_argument(&line, "--version");
    status_t status = run_compiler(build, &line, &all, fault);
    add_shell_words(&build->compiler, languages[recipe->language].flags, "", fault);
    add_arguments(&build->compiler, &recipe->flags);
    const command_line_t *lines[] = {&build->compiler, &recipe->link_flags};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        for (size_t word = 0; word < lines[i]->count; word++)
            text_printf(&all, "%s\n", lines[i]->words[word]);
    text_printf(&all, "%s/%s\n%s", recipe->folder, recipe->file ? recipe->file : "", recipe->our_text);
    build->hash = hash_bytes(all.chars, all.length, recipe->digest);
    text_free(&all);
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

// Our own file is left out, since the recipe has it. False if there is no such list.
static bool name_object(const build_t *build, const char *list)
{
    text_t rule = {0}, name = {0}, path = {0};
    bool has_list = text_add_path(&rule, list);
    uint64_t hash = build->hash;
    for (const char *rest = text_chars(&rule); take_dependency(&rest, &name);) {
        text_clear(&path);
        text_printf(&path, "%s/%s", *name.chars == '/' ? "" : build->recipe->folder, name.chars);
        if (!strstr(path.chars, build->cache.chars))
            hash_file(path.chars, &hash);
    }
    text_clear(build->object);
    text_printf(build->object, "%s/%016" PRIx64 ".so", build->cache.chars, hash);
    text_free(&rule);
    text_free(&name);
    text_free(&path);
    return has_list;
}

typedef enum { OURS, CODE, LIST, LINKED, WORK_FILES } work_file_t;

static status_t run_step(const build_t *build, char files[WORK_FILES][PATH_MAX], bool links, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    command_line_t line = {0};
    add_arguments(&line, &build->compiler);
    add_argument(&line, "-I%s", build->work.chars);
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

static status_t compile_and_link(const build_t *build, char files[WORK_FILES][PATH_MAX], const char *list,
                                 fault_t *fault)
{
    text_t ours = {0};
    text_add(&ours, build->recipe->our_text);
    status_t status = save_text(files[OURS], &ours, true, fault);
    text_free(&ours);
    TRY(status);
    TRY(run_step(build, files, false, fault));
    TRY(run_step(build, files, true, fault));
    // Whole files take their places in one step, since other runs may share the cache.
    if (!name_object(build, files[LIST]) || rename(files[LINKED], build->object->chars) != 0 ||
        rename(files[LIST], list) != 0)
        return FAIL(fault, STATUS_USAGE, "cannot keep the compiled code in %s: %s", build->cache.chars,
                    strerror(errno));
    return STATUS_OK;
}

static status_t find_cache(text_t *cache, fault_t *fault)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_chosen = chosen && *chosen == '/';
    if (!has_chosen && !(home && *home == '/'))
        return FAIL(fault, STATUS_USAGE, "compiled code needs a folder; set HOME or XDG_CACHE_HOME");
    text_printf(cache, has_chosen ? "%s/scanbench/compiled" : "%s/.cache/scanbench/compiled",
                has_chosen ? chosen : home);
    if (make_folders(cache->chars, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "%s; XDG_CACHE_HOME may name another folder for compiled code",
                    fault->message);
    return STATUS_OK;
}

static status_t find_or_compile(build_t *build, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    const char *const names[WORK_FILES] = {recipe->our_name, "code.o", "code.d", "code.so"};
    TRY(find_cache(&build->cache, fault));
    TRY(hash_recipe(build, fault));
    char list[PATH_MAX], files[WORK_FILES][PATH_MAX];
    snprintf(list, sizeof list, "%s/%016" PRIx64 ".d", build->cache.chars, build->hash);
    if (name_object(build, list) && access(build->object->chars, R_OK) == 0)
        return STATUS_OK;

    text_printf(&build->work, "%s/work-XXXXXX", build->cache.chars);
    if (!mkdtemp(build->work.chars))
        return FAIL(fault, STATUS_USAGE,
                    "cannot write in %s: %s; XDG_CACHE_HOME may name another folder for compiled code",
                    build->cache.chars, strerror(errno));
    for (work_file_t file = 0; file < WORK_FILES; file++)
        snprintf(files[file], PATH_MAX, "%s/%s", build->work.chars, names[file]);
    fault_describe(fault, "compiling %s", recipe->file ? recipe->file : recipe->our_name);
    if (recipe->tell)
        recipe->tell(fault->message);
    status_t status = compile_and_link(build, files, list, fault);
    for (work_file_t file = 0; file < WORK_FILES; file++)
        unlink(files[file]);
    rmdir(build->work.chars);
    return status;
}

status_t build_shared_object(const object_recipe_t *recipe, text_t *object, fault_t *fault)
{
    build_t build = {recipe, .object = object};
    status_t status = find_or_compile(&build, fault);
    text_free(&build.cache);
    text_free(&build.work);
    command_line_free(&build.compiler);
    return status;
}
