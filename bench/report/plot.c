// Bandwidth against size: one picture for each contest, with each algorithm's best shape at each size.
#include "gnuplot.h"

#include "scanbench/base.h"
#include "scanbench/embedded.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define CEILING_COLUMNS "device device_id backend algorithm type offset input cache"
#define CARD_COLUMNS "device_id algorithm primitive type op in_place offset input cache"

typedef struct {
    grouping_t contests, ceilings;
    grouping_t references; // so that CUB stands beside the same card's OpenCL kernels
    text_map_t names;
} sorted_rows_t;

static void add_rows(grouping_t *curves, const group_t *group)
{
    for (size_t i = 0; group && i < group->count; i++)
        grouping_add(curves, group->rows[i], "algorithm");
}

static grouping_t gather_curves(const sorted_rows_t *sorted, const group_t *contest)
{
    grouping_t curves = {0};
    row_t other = *contest->rows[0];
    other.algorithm = ceiling_name(&other);
    add_rows(&curves, grouping_find(&sorted->ceilings, &other, CEILING_COLUMNS));
    other.algorithm = "cub";
    add_rows(&curves, grouping_find(&sorted->references, &other, CARD_COLUMNS));
    add_rows(&curves, contest);
    for (size_t i = 0; i < curves.count; i++)
        keep_fastest_by_size(&curves.groups[i]);
    return curves;
}

static void set_text(text_t *script, const char *variable, const char *value)
{
    text_printf(script, "%s = ", variable);
    gnuplot_quote(script, value);
    text_printf(script, "\n");
}

static void write_curves(const grouping_t *curves, text_t *script)
{
    uint64_t smallest = UINT64_MAX, largest = 0;
    text_printf(script, "curves = %zu\narray algorithms[curves]\n", curves->count);
    for (size_t i = 0; i < curves->count; i++) {
        text_printf(script, "algorithms[%zu]", i + 1);
        set_text(script, "", curves->groups[i].rows[0]->algorithm);
    }
    text_printf(script, "$bandwidth << END\n");
    for (const group_t *curve = curves->groups; curve < curves->groups + curves->count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            const row_t *row = curve->rows[i];
            text_printf(script, "%" PRIu64 " %.6g\n", row->n, (double)row->bytes / row->median_us * 1e-3);
            smallest = min_u64(smallest, row->n);
            largest = max_u64(largest, row->n);
        }
        text_printf(script, "\n\n");
    }
    text_printf(script, "END\nsmallest = %" PRIu64 ".0\nlargest = %" PRIu64 ".0\n\n", smallest, largest);
}

// A name of lower-case letters, digits and dashes that no other picture of this run has.
static void choose_name(text_map_t *names, const row_t *row, const char *contest, text_t *name)
{
    text_t words = {0};
    text_printf(&words, "bandwidth %.50s %.10s %.120s", row->device, row->backend, contest);
    for (const unsigned char *next = (const unsigned char *)words.chars; *next; next++)
        if (isalnum(*next) || (next[1] && isalnum(next[1])))
            text_printf(name, "%c", isalnum(*next) ? tolower(*next) : '-');
    text_free(&words);
    size_t uses = ++text_map_add(names, text_chars(name))->value;
    if (uses > 1)
        text_printf(name, "--%zu", uses);
}

static status_t plot_contest(sorted_rows_t *sorted, const group_t *contest, const char *folder, text_t *paths,
                             fault_t *fault)
{
    const row_t *first = contest->rows[0];
    text_t description = {0}, name = {0}, script = {0};
    describe_contest(first, &description);
    choose_name(&sorted->names, first, description.chars, &name);
    set_text(&script, "name", text_chars(&name));
    set_text(&script, "device", first->device);
    set_text(&script, "backend", first->backend);
    set_text(&script, "contest", description.chars);
    grouping_t curves = gather_curves(sorted, contest);
    write_curves(&curves, &script);
    text_printf(&script, "%s", embedded_text("plots/bandwidth.gp"));

    status_t status = gnuplot_run(folder, text_chars(&name), &script, fault);
    if (status == STATUS_OK) {
        text_append_printable(paths, folder);
        text_printf(paths, "/%s.png\n", text_chars(&name));
    }
    grouping_free(&curves);
    text_free(&description);
    text_free(&name);
    text_free(&script);
    return status;
}

status_t plot_bandwidth(const table_t *table, const char *folder, text_t *paths, fault_t *fault)
{
    sorted_rows_t sorted = {0};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (!row_has_time(row) || row->n == 0)
            continue;
        if (row_is_baseline(row))
            grouping_add(&sorted.ceilings, row, CEILING_COLUMNS);
        else
            grouping_add(&sorted.contests, row, CONTEST_COLUMNS);
        if (strcmp(row->algorithm, "cub") == 0 && *row->device_id)
            grouping_add(&sorted.references, row, CARD_COLUMNS);
    }
    status_t status = sorted.contests.count > 0
                          ? make_folders(folder, fault)
                          : FAIL(fault, STATUS_USAGE,
                                 "nothing to plot: no scan or reduce row has a time (check measures none)");
    for (size_t i = 0; i < sorted.contests.count && status == STATUS_OK; i++)
        status = plot_contest(&sorted, &sorted.contests.groups[i], folder, paths, fault);
    grouping_free(&sorted.contests);
    grouping_free(&sorted.ceilings);
    grouping_free(&sorted.references);
    text_map_free(&sorted.names);
    return status;
}
