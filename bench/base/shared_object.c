// Only the compiler and the linker know which files they would read today. So every build preprocesses and
// links, and the cache keeps just the step between: a source's object, under its preprocessed text and the
// commands that would compile it.
#include "shared_object.h"

#include "base.h"
#include "cache.h"
#include "files.h"
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    object_recipe_t *recipe;
    command_line_t compiler; // with the flags of every step
    text_t version;
    char work[PATH_MAX / 2]; // a temporary folder
    bool has_unknown_inputs;
} build_t;

// Warnings are off, since they could crowd the first error out of a fault. A dry run prints a compilation's
// commands, and with -pipe or --keep they name no file at random.
static const struct {
    const char *variable, *compiler, *flags, *dry_run;
} languages[] = {
    [LANGUAGE_C] = {"CC", "cc", "-w -O2 -g -fPIC -fvisibility=hidden", "-### -pipe -c"},
    [LANGUAGE_CXX] = {"CXX", "c++", "-w -O2 -g -fPIC -fvisibility=hidden", "-### -pipe -c"},
    [LANGUAGE_CUDA] = {"CUDACXX", "nvcc",
                       "-w -O3 -lineinfo -Xcompiler=-fPIC,-fvisibility=hidden -Wno-deprecated-gpu-targets",
                       "--dryrun --keep -c"},
};

// The log, which may be NULL, gets what the compiler prints. `more` may be NULL too.
static status_t run_compiler(const build_t *build, const char *step, const char *output,
                             const command_line_t *more, text_t *log, fault_t *fault)
{
    command_line_t line = {0};
    text_t unused = {0};
    add_arguments(&line, &build->compiler);
    status_t status = add_shell_words(&line, step, "", fault);
    if (strstr(step, "--keep"))
        add_argument(&line, "--keep-dir=%s", build->work);
    if (output) {
        add_argument(&line, "-o");
        add_argument(&line, "%s/%s", build->work, output);
    }
    if (more)
        add_arguments(&line, more);
    // nvcc hands its arguments on through a shell, in double quotes.
    for (size_t i = 0; i < line.count && build->recipe->language == LANGUAGE_CUDA; i++)
        if (strpbrk(line.words[i], strncmp(line.words[i], "-D", 2) == 0 ? "$`" : "$`\""))
            status = FAIL(fault, STATUS_USAGE,
                          "nvcc would give '%s' to a shell; use a name with no $, ` or \"", line.words[i]);
    if (status == STATUS_OK)
        status = run_command(&line, build->recipe->folder, log ? log : &unused, fault);
    command_line_free(&line);
    text_free(&unused);
    return status;
}

static void blank_work_folder(const build_t *build, const text_t *text)
{
    const char *name = basename(build->work);
    for (char *at = text->chars; at && (at = strstr(at, name));)
        memset(at, 'X', strlen(name));
}

static glob_t find_work_files(const build_t *build, const char *pattern)
{
    glob_t files = {0};
    text_t path = {0};
    for (const char *next = build->work; *next; next++)
        text_printf(&path, strchr("*?[\\", *next) ? "\\%c" : "%c", *next);
    text_printf(&path, "/%s", pattern);
    glob(path.chars, 0, NULL, &files);
    text_free(&path);
    return files;
}

// Leaves .ii files. nvcc's own -E shows one of its passes, so those that its dry run lists are run instead.
static bool preprocess(const build_t *build, const command_line_t *source, const char *dry_run)
{
    fault_t unused;
    text_t script = {0}, log = {0};
    for (const char *line = dry_run; (line = strstr(line, "\n#$ "));) {
        line += strlen("\n#$ ");
        size_t length = strcspn(line, "\n");
        if (memmem(line, length, " -E ", 4) && memmem(line, length, ".ii\"", 4))
            text_printf(&script, "%.*s &&\n", (int)length, line);
    }
    if (script.length == 0)
        return run_compiler(build, "-E", "source.ii", source, NULL, &unused) == STATUS_OK;
    text_add(&script, "true");
    command_line_t shell = {(char *[]){(char[]){"sh"}, (char[]){"-c"}, script.chars, NULL}, 3, 0};
    status_t status = run_command(&shell, build->recipe->folder, &log, &unused);
    text_free(&script);
    text_free(&log);
    return status == STATUS_OK;
}

// The digest has no paths, so that a folder may move. It takes the options of a dry run, and the lines of a
// preprocessed text but for its line markers.
static void digest_options(const char *commands, uint64_t *digest)
{
    for (size_t length; *commands; commands += length + (commands[length] != '\0')) {
        length = strcspn(commands, " \n\"'");
        if (*commands == '-' && !memchr(commands, '/', length))
            *digest = hash_bytes(commands, length, *digest);
    }
}

static void digest_lines(char *text, uint64_t *digest)
{
    for (char *line; (line = strsep(&text, "\n"));)
        if (*line && strncmp(line, "# ", 2) != 0)
            *digest = hash_bytes(line, strlen(line), *digest);
}

// False where the object may depend on more than the key has, as when the assembler includes a file.
static bool write_key(const build_t *build, const command_line_t *source, text_t *key, uint64_t *digest)
{
    fault_t unused;
    text_printf(key, "%s\n%s", build->recipe->folder, text_chars(&build->version));
    bool is_whole = run_compiler(build, languages[build->recipe->language].dry_run, "source.o", source, key,
                                 &unused) == STATUS_OK &&
                    preprocess(build, source, key->chars);
    blank_work_folder(build, key);
    digest_options(key->chars, digest);
    glob_t files = find_work_files(build, "*.ii");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        text_t text = {0};
        is_whole &= text_add_path(&text, files.gl_pathv[i]) && !strstr(text_chars(&text), ".incbin") &&
                    !strstr(text_chars(&text), ".include ");
        unlink(files.gl_pathv[i]);
        blank_work_folder(build, &text);
        text_printf(key, "%016" PRIx64 "\n", hash_bytes(text_chars(&text), text.length, 0));
        digest_lines(text.chars, digest);
        text_free(&text);
    }
    is_whole &= files.gl_pathc > 0;
    globfree(&files);
    return is_whole;
}

// A file that is saved during a compilation must not leave its object under the older text.
static void keep_object(const build_t *build, const command_line_t *source, const char *key, const char *path)
{
    text_t now = {0}, object = {0};
    if (write_key(build, source, &now, &(uint64_t){0}) && strcmp(now.chars, key) == 0 &&
        text_add_path(&object, path))
        cache_write(key, object.chars, object.length);
    text_free(&now);
    text_free(&object);
}

// The last of the words is the source. Its object is added to the inputs.
static status_t make_object(build_t *build, const command_line_t *source, command_line_t *inputs,
                            fault_t *fault)
{
    add_argument(inputs, "%s/%zu.o", build->work, inputs->count);
    const char *path = inputs->words[inputs->count - 1];
    text_t key = {0}, object = {0};
    bool is_known = write_key(build, source, &key, &build->recipe->digest);
    build->has_unknown_inputs |= !is_known;
    status_t status = STATUS_OK;
    if (is_known && cache_read(key.chars, &object)) {
        status = save_text(path, &object, true, fault);
    } else {
        fault_describe(fault, "compiling %s", basename(source->words[source->count - 1]));
        if (build->recipe->tell)
            build->recipe->tell(fault->message);
        status = run_compiler(build, "-c", basename(path), source, NULL, fault);
        if (status == STATUS_OK && is_known)
            keep_object(build, source, key.chars, path);
    }
    text_free(&key);
    text_free(&object);
    return status;
}

static bool names_input(const command_line_t *line, size_t i, const char *endings)
{
    const char *ending = strrchr(line->words[i], '.');
    return ending && has_word(endings, ending) && *line->words[i] != '-' &&
           (i == 0 || !has_word("-Xlinker -include -l -L -I", line->words[i - 1]));
}

#define SOURCE_ENDINGS ".c .cc .cpp .cxx .C .cu .S"

// A source among the link's words gets their options too, as it would in one command.
static status_t make_linked_object(build_t *build, const char *file, command_line_t *inputs, fault_t *fault)
{
    const command_line_t *flags = &build->recipe->link_flags;
    command_line_t source = {0};
    for (size_t i = 0; i < flags->count; i++)
        if (!names_input(flags, i, SOURCE_ENDINGS " .s .o .a .so"))
            add_argument(&source, "%s", flags->words[i]);
    add_argument(&source, "%s", file);
    status_t status = make_object(build, &source, inputs, fault);
    command_line_free(&source);
    return status;
}

static status_t make_objects(build_t *build, command_line_t *inputs, fault_t *fault)
{
    const object_recipe_t *recipe = build->recipe;
    const command_line_t *flags = &recipe->link_flags;
    command_line_t source = {0};
    add_argument(&source, "%s/%s", recipe->file ? recipe->folder : build->work,
                 recipe->file ? recipe->file : recipe->our_name);
    status_t status = make_object(build, &source, inputs, fault);
    command_line_free(&source);
    bool leaves_rest = false; // to the link, since -x would take an object for a source
    for (size_t i = 0; i < flags->count && status == STATUS_OK; i++) {
        leaves_rest |= strncmp(flags->words[i], "-x", 2) == 0;
        build->has_unknown_inputs |= leaves_rest || *flags->words[i] == '@';
        if (!leaves_rest && names_input(flags, i, SOURCE_ENDINGS))
            status = make_linked_object(build, flags->words[i], inputs, fault);
        else
            add_argument(inputs, "%s", flags->words[i]);
    }
    return status;
}

// The trace has a path on each line, to which some linkers add "(member)".
static void digest_linked_files(const build_t *build, char *trace)
{
    text_t path = {0};
    for (char *line; (line = strsep(&trace, "\n"));) {
        if (ends_with_any_case(line, ")") && strrchr(line, '('))
            *strrchr(line, '(') = '\0';
        text_clear(&path);
        text_printf(&path, "%s/%s", *line == '/' ? "" : build->recipe->folder, line);
        if (!strstr(line, basename(build->work)) && access(path.chars, F_OK) == 0)
            hash_file(path.chars, &build->recipe->digest);
    }
    text_free(&path);
}

static status_t link_objects(build_t *build, const command_line_t *inputs, text_t *bytes, fault_t *fault)
{
#define LINK "-shared -Xlinker --no-undefined"
    text_t trace = {0};
    status_t status = run_compiler(build, LINK " -Xlinker --trace", "code.so", inputs, &trace, fault);
    digest_linked_files(build, trace.chars);
    text_free(&trace);
    if (status != STATUS_OK) { // once more, for a log that has only the errors
        TRY(run_compiler(build, LINK, "code.so", inputs, NULL, fault));
        build->has_unknown_inputs = true;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/code.so", build->work);
    if (!text_add_path(bytes, path))
        return FAIL(fault, STATUS_FAILED, "cannot read what the compiler made: %s", strerror(errno));
    if (build->has_unknown_inputs)
        build->recipe->digest = hash_bytes(bytes->chars, bytes->length, build->recipe->digest);
    return STATUS_OK;
}

static status_t choose_compiler(build_t *build, fault_t *fault)
{
    object_recipe_t *recipe = build->recipe;
    const char *variable = languages[recipe->language].variable, *chosen = getenv(variable);
    TRY(add_shell_words(&build->compiler, chosen ? chosen : "", variable, fault));
    if (build->compiler.count == 0)
        add_argument(&build->compiler, "%s", languages[recipe->language].compiler);
    TRY(run_compiler(build, "--version", NULL, NULL, &build->version, fault));
    recipe->digest = hash_bytes(build->version.chars, build->version.length, recipe->digest);
    add_shell_words(&build->compiler, languages[recipe->language].flags, "", fault);
    add_arguments(&build->compiler, &recipe->flags);
    add_argument(&build->compiler, "-I%s", build->work);
    return STATUS_OK;
}

static status_t build_in_work_folder(build_t *build, text_t *bytes, fault_t *fault)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", build->work, build->recipe->our_name);
    const char *ours = build->recipe->our_text;
    TRY(save_text(path, &(text_t){(char *)ours, strlen(ours), 0}, true, fault));
    TRY(choose_compiler(build, fault));
    command_line_t inputs = {0};
    status_t status = make_objects(build, &inputs, fault);
    if (status == STATUS_OK)
        status = link_objects(build, &inputs, bytes, fault);
    command_line_free(&inputs);
    return status;
}

static status_t build_bytes(object_recipe_t *recipe, text_t *bytes, fault_t *fault)
{
    build_t build = {.recipe = recipe};
    const char *chosen = getenv("TMPDIR"), *temporary = chosen && *chosen == '/' ? chosen : P_tmpdir;
    snprintf(build.work, sizeof build.work, "%s/scanbench-XXXXXX", temporary);
    if (!mkdtemp(build.work))
        return FAIL(fault, STATUS_USAGE, "cannot compile in %s: %s; TMPDIR may name another folder",
                    temporary, strerror(errno));
    status_t status = build_in_work_folder(&build, bytes, fault);
    glob_t files = find_work_files(&build, "*");
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    rmdir(build.work);
    text_free(&build.version);
    command_line_free(&build.compiler);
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

static const char *variable_for(const object_recipe_t *recipe)
{
    const char *place = intern("%s/%s", recipe->folder, recipe->file ? recipe->file : "");
    uint64_t hash =
        hash_bytes(recipe->our_text, strlen(recipe->our_text), hash_bytes(place, strlen(place), 0));
    for (size_t i = 0; i < recipe->flags.count; i++)
        hash = hash_bytes(recipe->flags.words[i], strlen(recipe->flags.words[i]), hash);
    return intern("SCANBENCH_OBJECT_%016" PRIX64, hash);
}

// A check starts this program many times under a sanitizer, and the environment leads those to its object.
status_t build_shared_object(object_recipe_t *recipe, text_t *object, fault_t *fault)
{
    const char *variable = variable_for(recipe), *inherited = getenv(variable);
    text_t bytes = {0};
    status_t status =
        inherited && text_add_path(&bytes, inherited) ? STATUS_OK : build_bytes(recipe, &bytes, fault);
    if (status == STATUS_OK)
        status = hold_shared_object(recipe->file ? recipe->file : recipe->our_name, &bytes, object, fault);
    if (status == STATUS_OK)
        setenv(variable, intern("/proc/%d/fd/%s", (int)getpid(), basename(object->chars)), true);
    text_free(&bytes);
    return status;
}
