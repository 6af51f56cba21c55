#include "reading.h"

#include <sys/stat.h>

status_t read_files(const options_t *options, collection_t *collection, fault_t *fault)
{
    for (size_t i = 0; i < options->assumed.count; i++)
        if (assume(&collection->assumed, options->assumed.words[i], fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "--as: %s", fault->message);
    for (size_t i = 0; i < options->file_count; i++)
        TRY(collection_read(collection, strcmp(options->files[i], "-") ? options->files[i] : "/dev/stdin",
                            fault));
    return STATUS_OK;
}

status_t read_for_showing(const options_t *options, collection_t *collection, fault_t *fault)
{
    TRY(read_files(options, collection, fault));
    collection_derive(collection);
    TRY(apply_filters(options, collection, fault));
    collection_part_runs(collection);
    return STATUS_OK;
}

void tell_notes(const text_t *notes)
{
    text_t copy = {0};
    text_add(&copy, text_chars(notes));
    for (char *rest = copy.chars, *line; (line = strsep(&rest, "\n"));)
        tell(line);
    text_free(&copy);
}

status_t protect_inputs(const options_t *options, const char *path, fault_t *fault)
{
    struct stat output, input;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return STATUS_OK;
    for (size_t i = 0; i < options->file_count; i++)
        if (stat(options->files[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return FAIL(fault, STATUS_USAGE, "%s is one of the files to read; write to another", path);
    return STATUS_OK;
}

status_t check_output(const options_t *options, fault_t *fault)
{
    const char *path = options->output;
    if (!path || is_stdout(path))
        return STATUS_OK;
    TRY(protect_inputs(options, path, fault));
    struct stat about;
    if (!options->force && stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0)
        return FAIL(fault, STATUS_USAGE, "%s exists; choose another name, or give --force to replace it",
                    path);
    return STATUS_OK;
}
