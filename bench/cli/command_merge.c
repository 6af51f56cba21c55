#include "reading.h"

static status_t write_rows(const table_t *table, const char *path, fault_t *fault)
{
    text_t csv = {0};
    csv_append_header(&csv);
    for (size_t i = 0; i < table->count; i++)
        csv_append_row(&csv, &table->rows[i]);
    status_t status = save_text(path, &csv, true, fault);
    text_free(&csv);
    return status;
}

status_t command_merge(options_t *options, fault_t *fault)
{
    if (options->file_count == 0)
        return FAIL(fault, STATUS_USAGE, "merge needs result files: bench-run merge FILES [-o FILE]");
    TRY(check_output(options, fault));
    collection_t collection = {.for_merging = true};
    status_t status = read_files(options, &collection, fault);
    if (status == STATUS_OK)
        status = collection_merge(&collection, fault);
    if (status == STATUS_OK)
        status = apply_filters(options, &collection, fault);
    tell_notes(&collection.notes);
    if (status == STATUS_OK)
        status = write_rows(&collection.table, options->output ? options->output : "-", fault);
    collection_free(&collection);
    return status;
}
