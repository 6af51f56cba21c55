// Profiles as a table, as CSV and as a timeline.
#include "base/base.h"
#include "document/document.h"
#include "profile.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 6 };

static void describe_case(const case_profile_t *profile, text_t *out)
{
    const row_t *row = profile->row;
    text_printf(out, "%s on %s (%s): ", row->algorithm, row->device, row->backend);
    describe_task(row, out);
    text_printf(out, ", n=%s", format_size(row->n).chars);
    describe_shape(row, out);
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

static void write_launches(const case_profile_t *profile, text_t *out)
{
    figure_t figures[MAX_FIGURES];
    bool shown[MAX_FIGURES] = {false};
    size_t count = 0;
    for (unsigned launch = 0; launch < profile->timeline.count; launch++) {
        count = list_launch_figures(profile, launch, figures);
        for (size_t i = 0; i < count; i++)
            shown[i] |= !isnan(figures[i].value);
    }
    char alignment[MAX_FIGURES] = "rl";
    text_table_t text_table = {.alignment = alignment};
    table_cells(&text_table, "launch|kernel");
    for (size_t i = 0; i < count; i++) {
        if (shown[i]) {
            append_text(alignment, sizeof alignment, "r");
            heading_cell(&text_table, &figures[i]);
        }
    }
    for (unsigned launch = 0; launch < profile->timeline.count; launch++) {
        table_cell(&text_table, "%u", launch + 1);
        table_cell(&text_table, "%s", profile->timeline.spans[launch].kernel);
        list_launch_figures(profile, launch, figures);
        for (size_t i = 0; i < count; i++)
            if (shown[i])
                figure_cell(&text_table, &figures[i]);
    }
    table_as_text(&text_table, out);
}

static void write_side_by_side(const profile_set_t *set, size_t first, size_t columns, text_t *out)
{
    figure_t figures[MOST_COLUMNS][MAX_FIGURES];
    size_t count = 0;
    char alignment[MOST_COLUMNS + 3] = "ll";
    text_table_t text_table = {.alignment = alignment};
    table_cells(&text_table, "figure|source");
    for (size_t column = 0; column < columns; column++) {
        const case_profile_t *profile = &set->profiles[first + column];
        count = list_figures(profile, set->wanted, figures[column]);
        alignment[2 + column] = 'r';
        table_cell(&text_table, "[%zu] %s", first + column + 1, profile->row->algorithm);
    }
    for (size_t i = 0; i < count; i++) {
        bool known = false;
        for (size_t column = 0; column < columns; column++)
            known |= !isnan(figures[column][i].value);
        if (!known)
            continue;
        heading_cell(&text_table, &figures[0][i]);
        table_cell(&text_table, "%s", figures[0][i].source);
        for (size_t column = 0; column < columns; column++)
            figure_cell(&text_table, &figures[column][i]);
    }
    table_as_text(&text_table, out);
    text_printf(out, "\n");
}

void write_profile_table(const profile_set_t *set, text_t *out)
{
    for (size_t i = 0; i < set->count; i++) {
        text_printf(out, "[%zu] ", i + 1);
        describe_case(&set->profiles[i], out);
        text_printf(out, "\n");
        write_launches(&set->profiles[i], out);
        text_printf(out, "\n");
    }
    for (size_t first = 0; first < set->count; first += MOST_COLUMNS)
        write_side_by_side(set, first, min_u64(MOST_COLUMNS, set->count - first), out);
    for (size_t i = 0; i < set->count; i++) {
        text_t sentences = {0};
        diagnose(&set->profiles[i], &sentences);
        text_printf(out, "[%zu] %s\n", i + 1, set->profiles[i].row->algorithm);
        for (char *rest = sentences.chars; *rest;)
            text_printf(out, "  %s\n", strsep(&rest, "\n"));
        text_free(&sentences);
    }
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
    text_printf(out, ",%s\r\n", row->reverse);
}

void write_profile_csv(const profile_set_t *set, text_t *out)
{
    text_printf(out,
                "profile_schema,device,backend,primitive,algorithm,type,op,n,wg,items,params,launch,kernel,"
                "metric,value,unit,source,shape,axis,segments,reverse\r\n");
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
