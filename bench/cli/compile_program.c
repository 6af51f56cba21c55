// Compiles a user's program into a shared object, or finds it in the cache.
//
// A recipe is a hash of the compiler, its arguments and the program's digest. RECIPE.d lists every file that
// the compiler last read for it, and the object is named after the recipe and what those files now hold.
#include "cli.h"

#include "base/base.h"
#include "base/embedded.h"
#include "diagnose/tools.h"
#include "user/program.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <wordexp.h>

typedef struct {
    const user_kernel_t *kernel;
    bool cuda;
    text_t cache, work; // folders; the latter is this process's own
    command_line_t compiler, flags, link_flags;
    uint64_t recipe;
    text_t log;
} build_t;

// As a shell would split them, but it runs no command.
static status_t add_words(command_line_t *line, const char *words, const char *origin, fault_t *fault)
{
    wordexp_t split;
    if (wordexp(words, &split, WRDE_NOCMD) != 0)
        return FAIL(fault, STATUS_USAGE,
                    "%s: cannot split '%s' into words; it runs no command, and | & ; < > ( ) { } need quotes",
                    origin, words);
    for (size_t i = 0; i < split.we_wordc; i++)
        add_argument(line, "%s", split.we_wordv[i]);
    wordfree(&split);
    return STATUS_OK;
}

static void add_line(command_line_t *line, const command_line_t *more)
{
    for (size_t i = 0; i < more->count; i++)
        add_argument(line, "%s", more->words[i]);
}

// nvcc takes a comma for a list.
static void add_option(build_t *build, const char *option, const char *value)
{
    text_t word = {0};
    for (text_add(&word, option); *value; value++)
        text_printf(&word, build->cuda && *value == ',' ? "\\%c" : "%c", *value);
    add_argument(&build->flags, "%s", word.chars);
    text_free(&word);
}

static status_t choose_flags(build_t *build, const device_list_t *devices, fault_t *fault)
{
    const user_kernel_t *kernel = build->kernel;
    const source_options_t *options = &kernel->sources.options;
    bool is_c = ends_with_any_case(kernel->path, ".c");
    const char *variable = build->cuda ? "CUDACXX" : is_c ? "CC" : "CXX", *chosen = getenv(variable);
    TRY(add_words(&build->compiler, chosen ? chosen : "", variable, fault));
    if (build->compiler.count == 0)
        add_argument(&build->compiler, build->cuda ? "nvcc" : is_c ? "cc" : "c++");
    TRY(add_words(&build->flags,
                  build->cuda
                      ? "-O3 -lineinfo -Xcompiler=-fPIC,-fvisibility=hidden -Wno-deprecated-gpu-targets"
                      : "-O2 -g -fPIC -fvisibility=hidden",
                  "", fault));
    for (const device_facts_t *device = devices->devices; device < devices->devices + devices->count;
         device++)
        if (build->cuda && device->backend == BACKEND_CUDA &&
            (device == devices->devices || device->nvidia_arch != device[-1].nvidia_arch))
            add_argument(&build->flags, "-gencode=arch=compute_%u,code=sm_%u", device->nvidia_arch,
                         device->nvidia_arch);
    for (size_t i = 0; i < options->define_count; i++)
        add_option(build, "-D", options->defines[i]);
    for (size_t i = 0; i < options->folder_count; i++) {
        char folder[PATH_MAX];
        add_option(build, "-I", realpath(options->folders[i], folder) ? folder : options->folders[i]);
    }
    TRY(add_words(&build->flags, kernel->header.compile, kernel->path, fault));
    TRY(add_words(&build->link_flags, kernel->header.link, kernel->path, fault));
    TRY(add_words(&build->link_flags, build->cuda ? "" : "-l:libOpenCL.so.1 -lm", "", fault));
    TRY(add_words(&build->link_flags, "-Xlinker --no-undefined -Xlinker -rpath -Xlinker", "", fault));
    add_argument(&build->link_flags, "%s", kernel->program->folder);
    return STATUS_OK;
}

static status_t run_compiler(build_t *build, command_line_t *line, fault_t *fault)
{
    status_t status = STATUS_OK;
    // nvcc hands its arguments on through a shell, in double quotes.
    for (size_t i = 0; i < line->count && build->cuda; i++)
        if (strpbrk(line->words[i], strncmp(line->words[i], "-D", 2) == 0 ? "$`" : "$`\""))
            status = FAIL(fault, STATUS_USAGE,
                          "nvcc would give '%s' to a shell; use a name with no $, ` or \"", line->words[i]);
    text_clear(&build->log);
    if (status == STATUS_OK)
        status =
            run_tool(line, build->kernel->program->folder, &(patience_t){INFINITY, NULL}, &build->log, fault);
    command_line_free(line);
    if (status == STATUS_UNAVAILABLE)
        return FAIL(fault, status, "%s is a program, which needs a compiler: %s", build->kernel->path,
                    fault->message);
    if (status == STATUS_FAILED) {
        fault_describe(fault, "%s",
                       build->log.length ? build->log.chars : "the compiler failed, and said nothing");
        explain_build_error(build->kernel, fault);
    }
    return status;
}

static status_t find_recipe(build_t *build, fault_t *fault)
{
    command_line_t line = {0};
    add_line(&line, &build->compiler);
    add_argument(&line, "--version");
    TRY(run_compiler(build, &line, fault));
    const command_line_t *lines[] = {&build->compiler, &build->flags, &build->link_flags};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        for (size_t word = 0; word < lines[i]->count; word++)
            text_printf(&build->log, "%s\n", lines[i]->words[word]);
    text_printf(&build->log, "%s\n%s", basename(build->kernel->path),
                embedded_text("include/scanbench_program.h"));
    build->recipe = hash_bytes(build->log.chars, build->log.length, build->kernel->digest);
    return STATUS_OK;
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

// Sets the program's object from a list of dependencies. Ours is left out of it, since the recipe has that.
static bool name_object(build_t *build, const char *list)
{
    text_t rule = {0}, name = {0}, path = {0};
    int descriptor = open(list, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    text_add_file(&rule, descriptor);
    close(descriptor);
    uint64_t hash = build->recipe;
    user_program_t *program = build->kernel->program;
    for (const char *rest = text_chars(&rule); take_dependency(&rest, &name);) {
        text_clear(&path);
        text_printf(&path, "%s/%s", *name.chars == '/' ? "" : program->folder, name.chars);
        if (!strstr(path.chars, build->cache.chars))
            hash_file(path.chars, &hash);
    }
    text_clear(&program->object);
    text_printf(&program->object, "%s/%016" PRIx64 ".so", build->cache.chars, hash);
    text_free(&rule);
    text_free(&name);
    text_free(&path);
    return true;
}

typedef enum { HEADER, CODE, LIST_FILE, LINKED, WORK_FILES } work_file_t;

static status_t compile_and_link(build_t *build, char files[WORK_FILES][PATH_MAX], const char *list,
                                 fault_t *fault)
{
    text_t header = {0};
    text_add(&header, embedded_text("include/scanbench_program.h"));
    status_t status = save_text(files[HEADER], &header, true, fault);
    text_free(&header);
    TRY(status);
    for (int links = 0; links < 2; links++) {
        command_line_t line = {0};
        add_line(&line, &build->compiler);
        add_argument(&line, "-I%s", build->work.chars);
        add_line(&line, &build->flags);
        add_words(&line, links ? "-shared -o" : "-c -MD -MF", "", fault);
        add_argument(&line, "%s", files[links ? LINKED : LIST_FILE]);
        if (!links)
            add_argument(&line, "-o");
        add_argument(&line, "%s", files[CODE]);
        if (links)
            add_line(&line, &build->link_flags);
        else
            add_argument(&line, "%s/%s", build->kernel->program->folder, basename(build->kernel->path));
        TRY(run_compiler(build, &line, fault));
    }
    // Whole files take their places in one step, since other runs may share the cache.
    if (!name_object(build, files[LIST_FILE]) ||
        rename(files[LINKED], build->kernel->program->object.chars) != 0 ||
        rename(files[LIST_FILE], list) != 0)
        return FAIL(fault, STATUS_USAGE, "cannot keep the compiled program in %s: %s", build->cache.chars,
                    strerror(errno));
    return STATUS_OK;
}

static status_t find_cache(text_t *cache, fault_t *fault)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_chosen = chosen && *chosen == '/';
    if (!has_chosen && !(home && *home == '/'))
        return FAIL(fault, STATUS_USAGE, "compiled programs need a folder; set HOME or XDG_CACHE_HOME");
    text_printf(cache, has_chosen ? "%s/scanbench/programs" : "%s/.cache/scanbench/programs",
                has_chosen ? chosen : home);
    if (make_folders(cache->chars, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "%s; XDG_CACHE_HOME may name another folder for compiled programs",
                    fault->message);
    return STATUS_OK;
}

static status_t find_or_compile(build_t *build, const device_list_t *devices, fault_t *fault)
{
    static const char *const names[WORK_FILES] = {"scanbench_program.h", "program.o", "program.d",
                                                  "program.so"};
    TRY(find_cache(&build->cache, fault));
    TRY(choose_flags(build, devices, fault));
    TRY(find_recipe(build, fault));
    char list[PATH_MAX], files[WORK_FILES][PATH_MAX];
    snprintf(list, sizeof list, "%s/%016" PRIx64 ".d", build->cache.chars, build->recipe);
    if (name_object(build, list) && access(build->kernel->program->object.chars, R_OK) == 0)
        return STATUS_OK;

    text_printf(&build->work, "%s/work-XXXXXX", build->cache.chars);
    if (!mkdtemp(build->work.chars))
        return FAIL(fault, STATUS_USAGE,
                    "cannot write in %s: %s; XDG_CACHE_HOME may name another folder for compiled programs",
                    build->cache.chars, strerror(errno));
    for (work_file_t file = 0; file < WORK_FILES; file++)
        snprintf(files[file], PATH_MAX, "%s/%s", build->work.chars, names[file]);
    fault_describe(fault, "compiling %s", build->kernel->path);
    tell(fault->message);
    status_t status = compile_and_link(build, files, list, fault);
    for (work_file_t file = 0; file < WORK_FILES; file++)
        unlink(files[file]);
    rmdir(build->work.chars);
    return status;
}

status_t compile_program(const user_kernel_t *kernel, const device_list_t *devices, fault_t *fault)
{
    if (ends_with_any_case(kernel->path, ".so"))
        return STATUS_OK;
    build_t build = {kernel, .cuda = kernel->backend == BACKEND_CUDA};
    status_t status = find_or_compile(&build, devices, fault);
    text_free(&build.cache);
    text_free(&build.work);
    text_free(&build.log);
    command_line_free(&build.compiler);
    command_line_free(&build.flags);
    command_line_free(&build.link_flags);
    return status;
}
