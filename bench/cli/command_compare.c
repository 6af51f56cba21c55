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

// Filters may choose among devices, and so among files. A run that they empty is an error.
static status_t drop_emptied_files(collection_t *collection, bool of_runs, fault_t *fault)
{
    size_t kept = 0;
    for (size_t i = 0; i < collection->source_count; i++) {
        const source_t *source = &collection->sources[i];
        if (source->first < source->end) {
            collection->sources[kept++] = *source;
            continue;
        }
        fault_describe(fault, "no row of %s passes the filters", source->path);
        if (of_runs)
            return STATUS_USAGE;
        tell(fault->message);
    }
    collection->source_count = kept;
    return STATUS_OK;
}

static status_t choose_rows(const options_t *options, collection_t *collection, bool *of_runs, fault_t *fault)
{
    TRY(read_files(options, collection, fault));
    tell_notes(&collection->notes);
    for (size_t i = 0; i < collection->source_count; i++)
        if (collection->sources[i].first == collection->sources[i].end)
            return FAIL(fault, STATUS_USAGE, "nothing to compare: %s has no rows",
                        collection->sources[i].path);
    *of_runs = options->mode == MODE_AUTO ? files_name_same_devices(collection) : options->mode == MODE_RUNS;
    collection_derive(collection);
    TRY(apply_filters(options, collection, fault));
    return drop_emptied_files(collection, *of_runs, fault);
}

static status_t compare(const options_t *options, collection_t *collection, file_comparison_t *comparison,
                        fault_t *fault)
{
    gate_t gate = {options->fail_slower, options->fail_missing, options->allow_unclear};
    TRY(choose_rows(options, collection, &comparison->of_runs, fault));
    if (!comparison->of_runs && options->mode == MODE_AUTO && gate_is_set(gate))
        tell("the files name different devices, so the gate judges one device against another");
    TRY(comparison_make(comparison, collection, fault));
    if (options->format == FORMAT_CSV) {
        tell_notes(&comparison->notes);
        TRY(print_csv(comparison, fault));
    } else {
        document_t document = {.style = options->format == FORMAT_MARKDOWN ? STYLE_MARKDOWN : STYLE_PLAIN};
        document.width = document.style == STYLE_PLAIN ? output_width() : 0;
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
