#include "reading.h"

#include "base/base.h"
#include "compare/compare.h"

static status_t print_csv(const file_comparison_t *comparison, fault_t *fault)
{
    text_t csv = {0};
    comparison_csv_header(&csv);
    for (size_t i = 0; i < comparison->matchup_count; i++) {
        const matchup_t *matchup = &comparison->matchups[i];
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
            comparison_csv_row(matchup, pair, &csv);
            if (csv.length > MIB)
                TRY(print_text(&csv, fault));
        }
    }
    return print_text(&csv, fault);
}

static status_t compare(const options_t *options, collection_t *collection, file_comparison_t *comparison,
                        fault_t *fault)
{
    gate_t gate = {options->fail_slower, options->fail_missing};
    TRY(read_files(options, collection, fault));
    tell_notes(&collection->notes);
    comparison->of_runs =
        options->mode == MODE_AUTO ? files_name_same_devices(collection) : options->mode == MODE_RUNS;
    if (!comparison->of_runs)
        collection_derive(collection);
    if (!comparison->of_runs && options->mode == MODE_AUTO && gate_is_set(gate))
        tell("the files name different devices, so the gate judges one device against another");
    TRY(comparison_make(comparison, collection, fault));
    if (options->format == FORMAT_CSV) {
        tell_notes(&comparison->notes);
        TRY(print_csv(comparison, fault));
    } else {
        document_t document = {.style = options->format == FORMAT_MARKDOWN ? STYLE_MARKDOWN : STYLE_PLAIN};
        comparison_describe(comparison, options->all_cases, &document);
        TRY(print_text(&document.text, fault));
    }
    TRY(comparison_judge(comparison, gate, fault));
    if (gate_is_set(gate))
        tell(fault->message);
    return STATUS_OK;
}

status_t command_compare(options_t *options, fault_t *fault)
{
    if (options->file_count == 0)
        return FAIL(fault, STATUS_USAGE, "compare needs result files: bench-run compare A.csv B.csv");
    collection_t collection = {0};
    file_comparison_t comparison = {.margin = options->margin};
    status_t status = compare(options, &collection, &comparison, fault);
    comparison_free(&comparison);
    collection_free(&collection);
    return status;
}
