#include "sources.h"

#include "base/base.h"
#include "base/files.h"
#include "base/line_reader.h"
#include "problem/tokens.h"
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

status_t add_source(sources_t *sources, const char *path, source_file_t **source, fault_t *fault)
{
    for (size_t i = 0; i < sources->count; i++)
        if (is_same_file((*source = sources->files[i])->path, path))
            return STATUS_OK;
    line_reader_t reader;
    text_t text = {0}, own_path = {0};
    TRY(line_reader_open(&reader, path, fault));
    status_t status = read_lines(&reader, &text, fault);
    line_reader_close(&reader);
    if (status != STATUS_OK) {
        text_free(&text);
        return status;
    }
    text_add(&own_path, path);
    source_file_t *added = *source = allocate_zeroed(1, sizeof *added);
    *added = (source_file_t){own_path.chars, .text = text};
    copy_text(added->path_in_source, sizeof added->path_in_source,
              strlen(path) < sizeof added->path_in_source ? path : basename(path));
    for (char *letter = added->path_in_source; *letter; letter++)
        if (!isprint((unsigned char)*letter) || strchr("\"\\?", *letter))
            *letter = '_';
    sources->files = grow(sources->files, sources->count, &sources->capacity, sizeof(source_file_t *));
    sources->files[sources->count++] = added;
    return STATUS_OK;
}

void sources_free(sources_t *sources)
{
    while (sources->count > 0) {
        source_file_t *source = sources->files[--sources->count];
        free(source->path);
        text_free(&source->text);
        free(source);
    }
    free(sources->files);
    *sources = (sources_t){0};
}

bool locate_source(const sources_t *sources, const source_file_t *naming, const char *name, text_t *path)
{
    for (size_t i = 0; i <= sources->options.folder_count; i++) {
        text_clear(path);
        if (*name != '/' && i == 0)
            text_append(path, naming->path, (size_t)(basename(naming->path) - naming->path));
        else if (*name != '/')
            text_printf(path, "%s/", sources->options.folders[i - 1]);
        text_add(path, name);
        struct stat file;
        if (stat(text_chars(path), &file) == 0 && S_ISREG(file.st_mode))
            return true;
    }
    return false;
}

// Whether an #include starts at this token, and what it names.
static bool names_include(const token_t *token, char name[PATH_MAX])
{
    if (!token_is(token, "#") || !token_is(token + 1, "include") || !strchr("\"<", *token[2].start) ||
        token[2].kind == TOKEN_END)
        return false;
    const char *start = token[2].start + 1;
    copy_text(name, min_u64(PATH_MAX, strcspn(start, "\">\n") + 1), start);
    return true;
}

static bool has_pragma_once(const token_t *token)
{
    while (token->kind != TOKEN_END && !(token_is(token, "pragma") && token_is(token + 1, "once")))
        token++;
    return token->kind != TOKEN_END;
}

// NOLINTBEGIN(misc-no-recursion): includes nest, and none within itself.
static status_t expand_tokens(sources_t *sources, const source_file_t *source, const token_t *token,
                              text_t *text, fault_t *fault)
{
    const char *copied = text_chars(&source->text);
    text_t path = {0};
    status_t status = STATUS_OK;
    for (; token->kind != TOKEN_END && status == STATUS_OK; token++) {
        char name[PATH_MAX];
        source_file_t *included = NULL;
        if (!names_include(token, name) || !locate_source(sources, source, name, &path))
            continue;
        text_printf(text, "%.*s\n", (int)(token->start - copied), copied);
        copied = token[2].start + 1 + strlen(name);
        copied += *copied == '"' || *copied == '>';
        status = add_source(sources, path.chars, &included, fault);
        if (status == STATUS_OK && !included->is_being_expanded)
            status = expand_includes(sources, included, text, fault);
        text_printf(text, "#line %u \"%s\"\n", token[2].line, source->path_in_source);
        while (token[1].kind != TOKEN_END && token[1].start < copied)
            token++;
    }
    text_add(text, copied);
    text_free(&path);
    return status;
}

status_t expand_includes(sources_t *sources, source_file_t *source, text_t *text, fault_t *fault)
{
    if (text->length > 16 * MIB)
        return FAIL(fault, STATUS_USAGE, "%s: the limit on a kernel with its includes is 16 MiB",
                    source->path);
    token_t *tokens = tokenize(text_chars(&source->text));
    bool is_once = has_pragma_once(tokens);
    unsigned long long guard = hash_bytes(text_chars(&source->text), source->text.length, 0);
    if (is_once)
        text_printf(text, "#ifndef SCANBENCH_ONCE_%llx\n#define SCANBENCH_ONCE_%llx\n", guard, guard);
    text_printf(text, "#line 1 \"%s\"\n", source->path_in_source);
    source->is_being_expanded = true;
    status_t status = expand_tokens(sources, source, tokens, text, fault);
    source->is_being_expanded = false;
    text_add(text, is_once ? "#endif\n" : "");
    free(tokens);
    return status;
}
// NOLINTEND(misc-no-recursion)

status_t append_defines(const source_options_t *options, text_t *text, fault_t *fault)
{
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        size_t name = strcspn(define, "=");
        if (!is_identifier(define, strcspn(define, "=(")) || strpbrk(define, "\r\n"))
            return FAIL(fault, STATUS_USAGE, "-D: '%.200s' is not NAME or NAME=VALUE, on one line", define);
        text_printf(text, "#undef %.*s\n#define %.*s %s\n", (int)strcspn(define, "=("), define, (int)name,
                    define, define[name] ? define + name + 1 : "1");
    }
    return STATUS_OK;
}

// Whether this is a string that names a file of code. A folder's place, as in "%s/scan.cl", is left off.
static bool names_code(const token_t *token, char name[PATH_MAX])
{
    if (*token->start != '"' || token->length < 2)
        return false;
    const char *start = token->start + 1;
    start += strncmp(start, "%s", 2) == 0 ? 2 : 0;
    copy_text(name, min_u64(PATH_MAX, (size_t)(token->start + token->length - start)), start);
    if (*name == '/' && access(name, F_OK) != 0)
        memmove(name, name + 1, strlen(name));
    const char *ending = strrchr(name, '.');
    return ending && has_word(".cl .clh .clcpp .cu .cuh .h .hpp .inc .ptx .cubin .fatbin .spv .so", ending);
}

uint64_t add_named_sources(sources_t *sources)
{
    uint64_t hash = 0;
    text_t path = {0};
    for (size_t i = 0; i < sources->count; i++) {
        const source_file_t *naming = sources->files[i];
        token_t *tokens = tokenize(text_chars(&naming->text));
        for (const token_t *token = tokens; token->kind != TOKEN_END; token++) {
            char name[PATH_MAX];
            source_file_t *named = NULL;
            fault_t unused;
            if ((names_include(token, name) || names_code(token, name)) &&
                (locate_source(sources, naming, name, &path) ||
                 locate_source(sources, sources->files[0], name, &path)) &&
                add_source(sources, path.chars, &named, &unused) != STATUS_OK)
                hash_file(path.chars, &hash);
        }
        free(tokens);
    }
    text_free(&path);
    return hash;
}

// Runtimes look in the current folder, and a program's own build options tend to name one beside it.
static void add_candidates(sources_t *found, const sources_t *sources, const char *name)
{
    const char *first = sources->files[0]->path;
    text_t path = {0};
    fault_t unused;
    glob_t folders = {0};
    text_printf(&path, "%.*s*/", (int)(basename(first) - first), first);
    glob(path.chars, 0, NULL, &folders);
    for (size_t i = 0; i <= folders.gl_pathc; i++) {
        source_file_t naming = {.path = i == 0 ? (char[]){""} : folders.gl_pathv[i - 1]};
        if (locate_source(sources, &naming, name, &path))
            add_source(found, path.chars, &(source_file_t *){NULL}, &unused);
    }
    globfree(&folders);
    text_free(&path);
}

void digest_unplaced_includes(const sources_t *sources, uint64_t *digest)
{
    sources_t found = {.options = sources->options};
    text_t path = {0};
    char name[PATH_MAX];
    for (size_t i = 0; i < sources->count; i++) {
        const source_file_t *naming = sources->files[i];
        token_t *tokens = tokenize(text_chars(&naming->text));
        bool has_macro = false;
        for (const token_t *token = tokens; token->kind != TOKEN_END; token++) {
            has_macro |=
                token_is(token, "#") && token_is(token + 1, "include") && token[2].kind == TOKEN_WORD;
            if (names_include(token, name) && !locate_source(sources, naming, name, &path))
                add_candidates(&found, sources, name);
        }
        free(tokens);
        for (size_t text = 0; has_macro && text < sources->count + sources->options.define_count; text++) {
            const char *next = text < sources->count ? text_chars(&sources->files[text]->text)
                                                     : sources->options.defines[text - sources->count];
            while ((next = strpbrk(next, "\"<"))) {
                next++;
                copy_text(name, min_u64(PATH_MAX, strcspn(next, "\">\n") + 1), next);
                add_candidates(&found, sources, name);
            }
        }
    }
    *digest ^= add_named_sources(&found);
    for (size_t i = 0; i < found.count; i++)
        *digest = hash_bytes(text_chars(&found.files[i]->text), found.files[i]->text.length, *digest);
    sources_free(&found);
    text_free(&path);
}
