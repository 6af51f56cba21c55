// Profiles as a table, as CSV and as a timeline.
#include "base/base.h"
#include "document/document.h"
#include "profile.h"

#include "results/names.h"
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 8 };

static void describe_case(const case_profile_t *profile, text_t *out)
{
    const row_t *row = profile->row;
    text_printf(out, "%s on %s (%s): %s, n=%s%s", row->algorithm, row->device, row->backend, task_name(row),
                format_size(row->n).chars, shape_words(row));
}

static void figure_cell(text_table_t *text_table, const figure_t *figure)
{
    double value = figure->value;
    if (isnan(value))
        table_cell(text_table, "-");
    else if (strcmp(figure->unit, "bytes") == 0 && value >= 1e6)
        table_cell(text_table, "%s", format_bytes(value).chars);
    else
        table_cell(text_table, "%.*f",
                   strcmp(figure->unit, "x") == 0                             ? 2
                   : value == floor(value) && strcmp(figure->unit, "us") != 0 ? 0
                                                                              : 1,
                   value);
}

static void heading_cell(text_table_t *text_table, const figure_t *figure)
{
    bool has_unit = *figure->unit && strcmp(figure->unit, "x") != 0;
    table_cell(text_table, has_unit ? "%s (%s)" : "%s", figure->metric, figure->unit);
}

// Fills a table with the first `count` of some columns.
typedef void (*fill_table_t)(const void *subject, const size_t *columns, size_t count,
                             text_table_t *text_table);

// Writes as many tables as the columns need to fit the width.
static void write_in_parts(fill_table_t fill, const void *subject, const size_t *columns, size_t count,
                           const char *labels_alignment, text_t *out)
{
    for (size_t taken = min_u64(count, MOST_COLUMNS); count > 0;) {
        char alignment[MOST_COLUMNS + 3];
        snprintf(alignment, sizeof alignment, "%s%.*s", labels_alignment, (int)taken, "rrrrrrrr");
        text_table_t text_table = {.alignment = alignment, .width = output_width()};
        fill(subject, columns, taken, &text_table);
        if (taken > 1 && table_width(&text_table) > text_table.width) {
            text_free(&text_table.cells);
            taken--;
            continue;
        }
        table_as_text(&text_table, out);
        text_add(out, "\n");
        columns += taken;
        count -= taken;
        taken = min_u64(count, MOST_COLUMNS);
    }
}

static void fill_launches(const void *subject, const size_t *columns, size_t count, text_table_t *text_table)
{
    const case_profile_t *profile = subject;
    figure_t figures[MAX_FIGURES];
    table_cells(text_table, "launch|kernel");
    list_launch_figures(profile, 0, figures);
    for (size_t i = 0; i < count; i++)
        heading_cell(text_table, &figures[columns[i]]);
    for (unsigned launch = 0; launch < profile->timeline.count; launch++) {
        table_cell(text_table, "%u", launch + 1);
        table_cell(text_table, "%s", profile->timeline.spans[launch].kernel);
        list_launch_figures(profile, launch, figures);
        for (size_t i = 0; i < count; i++)
            figure_cell(text_table, &figures[columns[i]]);
    }
}

static void write_launches(const case_profile_t *profile, text_t *out)
{
    figure_t figures[MAX_FIGURES];
    bool is_known[MAX_FIGURES] = {false};
    for (unsigned launch = 0; launch < profile->timeline.count; launch++)
        for (size_t i = 0, count = list_launch_figures(profile, launch, figures); i < count; i++)
            is_known[i] |= !isnan(figures[i].value);
    size_t columns[MAX_FIGURES], count = 0;
    for (size_t i = 0; i < MAX_FIGURES; i++)
        if (is_known[i])
            columns[count++] = i;
    write_in_parts(fill_launches, profile, columns, count, "rl", out);
}

static void fill_side_by_side(const void *subject, const size_t *columns, size_t count,
                              text_table_t *text_table)
{
    const profile_set_t *set = subject;
    figure_t figures[MOST_COLUMNS][MAX_FIGURES];
    size_t figure_count = 0;
    table_cells(text_table, "figure|source");
    for (size_t column = 0; column < count; column++) {
        const case_profile_t *profile = &set->profiles[columns[column]];
        figure_count = list_figures(profile, set->wanted, figures[column]);
        table_cell(text_table, "[%zu] %s", columns[column] + 1, profile->row->algorithm);
    }
    for (size_t i = 0; i < figure_count; i++) {
        bool known = false;
        for (size_t column = 0; column < count; column++)
            known |= !isnan(figures[column][i].value);
        if (!known)
            continue;
        heading_cell(text_table, &figures[0][i]);
        table_cell(text_table, "%s", figures[0][i].source);
        for (size_t column = 0; column < count; column++) {
            if (strcmp(figures[0][i].metric, "median_time") == 0)
                table_number(text_table, 1, figures[column][i].value,
                             host_mark(text_table, set->profiles[columns[column]].row));
            else
                figure_cell(text_table, &figures[column][i]);
        }
    }
}

static void write_title(size_t which, const char *title, text_t *out)
{
    char number[24];
    snprintf(number, sizeof number, "[%zu] ", which + 1);
    append_wrapped(out, number, title, output_width());
    text_add(out, "\n");
}

void write_profile_table(const profile_set_t *set, text_t *out)
{
    size_t *columns = allocate_zeroed(set->count, sizeof *columns);
    text_t words = {0};
    for (size_t i = 0; i < set->count; i++) {
        text_clear(&words);
        describe_case(&set->profiles[i], &words);
        write_title(columns[i] = i, words.chars, out);
        text_clear(&words);
        diagnose(&set->profiles[i], &words);
        for (char *rest = words.chars; *rest; text_add(out, "\n"))
            append_wrapped(out, "  - ", strsep(&rest, "\n"), output_width());
        text_add(out, "\n");
    }
    for (size_t i = 0; i < set->count; i++) {
        write_title(i, intern("The launches of %s", set->profiles[i].row->algorithm), out);
        write_launches(&set->profiles[i], out);
    }
    write_in_parts(fill_side_by_side, set, columns, set->count, "ll", out);
    text_free(&words);
    free(columns);
}

// Launch 0 is the whole case.
static void append_row(const case_profile_t *profile, unsigned launch, const figure_t *figure,
                       const char *words, text_t *out)
{
    const row_t *row = profile->row;
    const char *names[] = {row->device, row->backend, row->primitive, row->algorithm, row->type, row->op};
    text_printf(out, "%d,", PROFILE_SCHEMA);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        csv_append_text(out, names[i]);
        text_printf(out, ",");
    }
    text_printf(out, "%" PRIu64 ",%s,", row->n, row->wg);
    text_printf(out, row->items == NO_COUNT ? "," : "%" PRIu64 ",", row->items);
    csv_append_text(out, row->params);
    text_printf(out, launch ? ",%u," : ",,", launch);
    csv_append_text(out, launch ? profile->timeline.spans[launch - 1].kernel : "");
    text_printf(out, ",");
    csv_append_text(out, figure->metric);
    text_printf(out, ",");
    if (words)
        csv_append_text(out, words);
    else
        text_printf(out, figure->value == floor(figure->value) ? "%.0f" : "%.7g", figure->value);
    text_printf(out, ",%s,%s,", figure->unit, figure->source);
    csv_append_text(out, row->shape);
    text_printf(out, row->axis == NO_COUNT ? ",," : ",%" PRIu64 ",", row->axis);
    csv_append_text(out, row->segments);
    text_printf(out, ",%s,%s,", row->reverse, row->out_type);
    csv_append_text(out, row->gates);
    text_add(out, ",");
    csv_append_text(out, row->keys);
    text_printf(out, ",%s,", row->index_type);
    text_printf(out, row->inner == NO_COUNT ? "," : "%" PRIu64 ",", row->inner);
    if (row->pitch != NO_COUNT)
        text_printf(out, "%" PRIu64, row->pitch);
    text_add(out, "\r\n");
}

void write_profile_csv(const profile_set_t *set, text_t *out)
{
    text_printf(out,
                "profile_schema,device,backend,primitive,algorithm,type,op,n,wg,items,params,launch,kernel,"
                "metric,value,unit,source,shape,axis,segments,reverse,out_type,gates,keys,index_type,inner,"
                "pitch\r\n");
    for (const case_profile_t *profile = set->profiles; profile < set->profiles + set->count; profile++) {
        figure_t figures[MAX_FIGURES];
        for (unsigned launch = 0; launch <= profile->timeline.count; launch++) {
            size_t count = launch ? list_launch_figures(profile, launch - 1, figures)
                                  : list_figures(profile, set->wanted, figures);
            for (size_t i = 0; i < count; i++)
                if (isfinite(figures[i].value))
                    append_row(profile, launch, &figures[i], NULL, out);
        }
        text_t sentences = {0};
        diagnose(profile, &sentences);
        for (char *rest = sentences.chars; *rest;)
            append_row(profile, 0, &(figure_t){"diagnosis", "", "derived", 0}, strsep(&rest, "\n"), out);
        text_free(&sentences);
    }
}

static json_t *launch_event(const case_profile_t *profile, int track, unsigned launch)
{
    figure_t figures[MAX_FIGURES];
    json_t *details = json_object();
    for (size_t i = 0, count = list_launch_figures(profile, launch, figures); i < count; i++)
        if (isfinite(figures[i].value))
            json_object_set_new(details, figures[i].metric, json_real(figures[i].value));
    const span_t *span = &profile->timeline.spans[launch];
    return json_pack("{ss ss ss si si sf sf so}", "name", span->kernel, "cat", "kernel", "ph", "X", "pid", 1,
                     "tid", track, "ts", span->start_us, "dur", span->microseconds, "args", details);
}

// A track for each case, all from time 0, so that they can be read against each other.
void write_profile_trace(const profile_set_t *set, text_t *out)
{
    json_t *events = json_array();
    for (size_t i = 0; i < set->count; i++) {
        const case_profile_t *profile = &set->profiles[i];
        int track = (int)i + 2; // a thread with its process's number would lend it its name
        text_t name = {0};
        describe_case(profile, &name);
        json_array_append_new(events, json_pack("{ss ss si si s{ss}}", "name", "thread_name", "ph", "M",
                                                "pid", 1, "tid", track, "args", "name", name.chars));
        text_free(&name);
        for (unsigned launch = 0; launch < profile->timeline.count; launch++)
            json_array_append_new(events, launch_event(profile, track, launch));
    }
    json_t *trace = json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ns");
    char *json = json_dumps(trace, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    text_printf(out, "%s\n", json ? json : "{}");
    free(json);
    json_decref(trace);
}
