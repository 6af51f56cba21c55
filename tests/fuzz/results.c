// Result files, nvbench's CSV and profiles, and all that is made from them short of running gnuplot.
#include "support.h"

#include "compare/compare.h"
#include "report/report.h"
#include <math.h>
#include <string.h>

static fault_t fault;

static void require_plain(const text_t *text)
{
    for (size_t i = 0; i < text->length; i++)
        REQUIRE((unsigned char)text->chars[i] >= ' ' || text->chars[i] == '\n');
}

static void require_verdicts(const file_comparison_t *comparison)
{
    for (size_t i = 0; i < comparison->matchup_count; i++) {
        const matchup_t *matchup = &comparison->matchups[i];
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
            REQUIRE(isnan(pair->ratio) ||
                    (pair->low <= pair->ratio * 1.000001 && pair->ratio <= pair->high * 1.000001));
            // The runs are one file, twice.
            REQUIRE(!comparison->of_runs || pair->verdict == VERDICT_SAME ||
                    pair->verdict == VERDICT_UNCLEAR);
        }
    }
}

static void compare(const collection_t *collection, bool of_runs, style_t style)
{
    file_comparison_t comparison = {.of_runs = of_runs, .margin = 0.02};
    if (collection->table.count > 0 && comparison_make(&comparison, collection, &fault) == STATUS_OK) {
        require_verdicts(&comparison);
        document_t document = {.style = style, .width = 60};
        comparison_describe(&comparison, of_runs, &document);
        require_plain(&document.text);
        REQUIRE(style == STYLE_PLAIN || !strchr(document.text.chars, '<'));
        text_free(&document.text);
    }
    comparison_free(&comparison);
}

static void plot(const collection_t *collection)
{
    series_set_t set = gather_series(&collection->table);
    file_comparison_t comparison;
    gallery_t gallery = {&set, find_comparison(&comparison, collection) ? &comparison : NULL,
                         .most_series = 8, .most_points = 4};
    for (plot_kind_t kind = 0; kind < PLOT_KINDS; kind++)
        gallery_add(&gallery, collection, kind);
    for (size_t i = 0; i < gallery.count; i++) {
        require_plain(&gallery.pictures[i].data);
        REQUIRE(!strpbrk(gallery.pictures[i].data.chars, "`@;!"));
    }
    gallery_free(&gallery);
    comparison_free(&comparison);
    series_set_free(&set);
    text_t summary = {0};
    summarise_winners(&collection->table, &summary);
    summarise_survey(&collection->table, NULL, &summary);
    require_plain(&summary);
    text_free(&summary);
}

static void write_rows(const table_t *table, text_t *csv)
{
    csv_append_header(csv);
    for (size_t i = 0; i < table->count; i++)
        csv_append_row(csv, &table->rows[i]);
}

// Whatever merge writes is read again as the same rows.
static void merge(collection_t *collection)
{
    if (collection_merge(collection, &fault) != STATUS_OK)
        return;
    text_t first = {0}, second = {0};
    table_t table = {0};
    file_report_t report;
    write_rows(&collection->table, &first);
    require(results_read(as_file(first.chars, first.length), &table, &report, &fault) == STATUS_OK,
            fault.message);
    write_rows(&table, &second);
    REQUIRE(strcmp(first.chars, second.chars) == 0);
    table_free(&table);
    text_free(&first);
    text_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = as_file(data, size);
    collection_t collection = {.takes_profiles = true};
    if (collection_read(&collection, path, &fault) == STATUS_OK) {
        collection_derive(&collection);
        plot(&collection);
        compare(&collection, false, STYLE_MARKDOWN);
        REQUIRE(collection_read(&collection, path, &fault) == STATUS_OK);
        compare(&collection, true, STYLE_PLAIN);
        merge(&collection);
        collection_part_runs(&collection);
    } else {
        REQUIRE(strstr(fault.message, path) != NULL);
    }
    collection_free(&collection);
    return 0;
}
