// Profiles side by side: their diagnoses, their figures and their launches.
#include "page.h"

#include "base/base.h"
#include "plot/gnuplot.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE_BY_SIDE = 4, MOST_PROFILES = 48 };

// A line of the table: one figure, from each profile that has it.
typedef struct {
    const metric_t *example, *metrics[SIDE_BY_SIDE];
    size_t order;
} figure_t;

static bool needs_label(const metric_t *diagnosis)
{
    return strcmp(diagnosis->source, "simulated") == 0 && !strstr(diagnosis->sentence, "simulated");
}

// With the picture of its launches beside it. The letter names its column in the table of figures.
static status_t add_diagnosis(const profile_t *profile, int letter, document_t *page, fault_t *fault)
{
    text_add(&page->text, "<div class=\"opening\">\n");
    gallery_t gallery = {0};
    add_launch_picture(&gallery, profile);
    status_t status = gallery.count ? add_picture(gallery.pictures, FULL_WIDTH, page, fault) : STATUS_OK;
    const row_t *row = &profile->subject;
    document_heading(page, 3, "%c: %s, on %s (%s), from %s", letter, profile_name(profile), row->device,
                     row->backend, row->path);
    text_t lines = {0};
    for (const metric_t *metric = profile->metrics; metric < profile->metrics + profile->count; metric++)
        if (metric->sentence)
            add_note(&lines, "%s%s", metric->sentence, needs_label(metric) ? " (simulated)" : "");
    document_list(page, &lines);
    text_add(&page->text, "</div>\n");
    text_free(&lines);
    gallery_free(&gallery);
    return status;
}

static figure_t *gather_figures(const profile_t *profiles, size_t count, size_t *figure_count)
{
    figure_t *figures = allocate_zeroed(1, sizeof *figures);
    size_t capacity = 1;
    text_map_t numbers = {0};
    text_t key = {0};
    for (size_t i = 0; i < count; i++) {
        for (const metric_t *metric = profiles[i].metrics; metric < profiles[i].metrics + profiles[i].count;
             metric++) {
            if (metric->sentence)
                continue;
            text_clear(&key);
            text_printf(&key, "%" PRIu64 "\n%s\n%s\n%s", metric->launch, metric->name, metric->unit,
                        metric->source);
            text_entry_t *entry = text_map_add(&numbers, key.chars);
            // A launch's number names its kernel, but a figure of the whole case may be given for several.
            if (entry->value == 0 || figures[entry->value - 1].metrics[i]) {
                figures = grow(figures, *figure_count, &capacity, sizeof *figures);
                figures[*figure_count] = (figure_t){.example = metric, .order = *figure_count};
                entry->value = ++*figure_count;
            }
            figures[entry->value - 1].metrics[i] = metric;
        }
    }
    text_map_free(&numbers);
    text_free(&key);
    return figures;
}

// The whole case, then launch by launch.
static int compare_figures(const void *a, const void *b)
{
    const figure_t *x = a, *y = b;
    uint64_t x_place = x->example->launch + 1, y_place = y->example->launch + 1; // NO_COUNT wraps to 0
    return x_place != y_place ? (x_place > y_place) - (x_place < y_place)
                              : (x->order > y->order) - (x->order < y->order);
}

static void figure_row(const figure_t *figure, size_t count, text_table_t *text_table)
{
    const metric_t *example = figure->example;
    if (example->launch != NO_COUNT)
        table_cell(text_table, "%" PRIu64, example->launch);
    table_cell(text_table, "%s", example->name);
    table_cell(text_table, "%s", example->unit);
    table_cell(text_table, "%s", example->source);
    for (size_t i = 0; i < count; i++) {
        const metric_t *metric = figure->metrics[i];
        if (!metric || isnan(metric->value))
            table_cell(text_table, "-");
        else
            table_cell(text_table,
                       fabs(metric->value) >= 1e4 && fabs(metric->value) < 1e18 ? "%s%s%.0f" : "%s%s%.4g",
                       metric->kernel, *metric->kernel ? ": " : "", metric->value);
    }
}

static void add_figures(const figure_t *figures, size_t figure_count, size_t count, document_t *page)
{
    if (figure_count == 0)
        return;
    bool by_launch = figures[0].example->launch != NO_COUNT;
    char alignment[SIDE_BY_SIDE + 5] = "llll";
    memset(alignment + 4, 'r', count);
    text_table_t text_table = {.alignment = alignment + !by_launch};
    table_cells(&text_table, by_launch ? "launch|figure|unit|source" : "figure|unit|source");
    for (size_t i = 0; i < count; i++)
        table_cell(&text_table, "%c", (int)('A' + i));
    for (size_t i = 0; i < figure_count; i++)
        figure_row(&figures[i], count, &text_table);
    if (by_launch)
        open_fold(page, "Launch by launch", figure_count <= 20);
    document_table(page, &text_table);
    text_add(&page->text, by_launch ? "</details>\n" : "");
}

static status_t add_side_by_side(const profile_t *profiles, size_t count, document_t *page, fault_t *fault)
{
    for (size_t i = 0; i < count; i++)
        TRY(add_diagnosis(&profiles[i], (int)('A' + i), page, fault));
    size_t figure_count = 0, of_case = 0;
    figure_t *figures = gather_figures(profiles, count, &figure_count);
    qsort(figures, figure_count, sizeof *figures, compare_figures);
    while (of_case < figure_count && figures[of_case].example->launch == NO_COUNT)
        of_case++;
    add_figures(figures, of_case, count, page);
    add_figures(figures + of_case, figure_count - of_case, count, page);
    free(figures);
    return STATUS_OK;
}

status_t add_profiles(const collection_t *collection, document_t *page, fault_t *fault)
{
    size_t count = min_u64(collection->profile_count, MOST_PROFILES);
    text_add(&page->text, "<section id=\"profiles\">\n");
    document_heading(page, 2, "Profiles");
    document_paragraph(page, "Each figure has its source. A simulated one comes from a model of a device, "
                             "and was not measured on this one.");
    for (size_t first = 0; first < count; first += SIDE_BY_SIDE)
        TRY(add_side_by_side(collection->profiles + first, min_u64(SIDE_BY_SIDE, count - first), page,
                             fault));
    if (count < collection->profile_count)
        document_paragraph(page,
                           "%zu more profiles do not fit on this page; --algorithm and --size choose them.",
                           collection->profile_count - count);
    text_add(&page->text, "</section>\n");
    return STATUS_OK;
}
