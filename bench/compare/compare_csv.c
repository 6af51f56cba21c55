// A comparison as CSV: a row for each case of each matchup.
#include "compare.h"

#include "results/columns.h"
#include <math.h>

// The case columns that stand before `status` in a result file open a line, and the others close it. With no
// row, their names.
static void add_case(text_t *csv, const row_t *row, bool opening)
{
    size_t split = (size_t)(find_column("status") - columns);
    for (size_t i = opening ? 0 : split; i < (opening ? split : column_count); i++) {
        if (!(columns[i].role & BY_CASE))
            continue;
        text_add(csv, opening ? "" : ",");
        if (row)
            csv_append_cell(csv, row, &columns[i]);
        else
            text_add(csv, columns[i].name);
        text_add(csv, opening ? "," : "");
    }
}

void comparison_csv_header(text_t *csv)
{
    add_case(csv, NULL, true);
    text_add(csv, "file,status,median_us,gb_per_s,pct_of_ceiling,against,against_status,against_median_us,"
                  "ratio,ratio_low,ratio_high,verdict");
    add_case(csv, NULL, false);
    text_add(csv, ",timer,against_timer\r\n");
}

static void add_text(text_t *csv, const char *cell)
{
    csv_append_text(csv, cell);
    text_add(csv, ",");
}

static void add_number(text_t *csv, double value)
{
    if (isfinite(value))
        text_printf(csv, "%.7g", value);
    text_add(csv, ",");
}

void comparison_csv_row(const matchup_t *matchup, const pair_t *pair, text_t *csv)
{
    const row_t *before = pair->before, *after = pair->after, *row = after ? after : before;
    add_case(csv, row, true);
    bool timed = after && row_has_time(after);
    add_text(csv, matchup->after->path);
    add_text(csv, after ? after->status : "");
    add_number(csv, timed ? after->median_us : NAN);
    add_number(csv, timed && after->bytes > 0 ? row_bandwidth(after) : NAN);
    add_number(csv, timed ? after->pct_of_ceiling : NAN);
    add_text(csv, matchup->before->label);
    add_text(csv, before ? before->status : "");
    add_number(csv, before && row_has_time(before) ? before->median_us : NAN);
    add_number(csv, pair->ratio);
    add_number(csv, pair->low);
    add_number(csv, pair->high);
    text_add(csv, verdict_names[pair->verdict]);
    add_case(csv, row, false);
    text_add(csv, ",");
    add_text(csv, after ? after->timer : "");
    csv_append_text(csv, before ? before->timer : "");
    text_add(csv, "\r\n");
}
