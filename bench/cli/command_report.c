#include "reading.h"

static status_t report(const options_t *options, collection_t *collection, text_t *page, fault_t *fault)
{
    TRY(check_output(options, fault));
    TRY(read_for_showing(options, collection, fault));
    tell_notes(&collection->notes);
    TRY(write_page(collection, page, fault));
    TRY(save_text(options->output, page, true, fault));
    if (!is_stdout(options->output))
        tell(intern("the report is in %s", options->output));
    return STATUS_OK;
}

status_t command_report(options_t *options, fault_t *fault)
{
    if (options->file_count == 0 || !options->output)
        return FAIL(fault, STATUS_USAGE,
                    "report needs result files and a page to write: bench-run report FILES -o FILE.html");
    collection_t collection = {.takes_profiles = true};
    text_t page = {0};
    status_t status = report(options, &collection, &page, fault);
    text_free(&page);
    collection_free(&collection);
    return status;
}
