// A comparison as CSV: a row for each case of each matchup.
#include "results/cases.h"

#include "compare.h"
#include <math.h>
#include <string.h>

void comparison_csv_header(text_t *csv)
{
    for (const char *next = CASE_COLUMNS; *next; next++)
        text_append(csv, *next == ' ' ? "," : next, 1);
    text_add(csv, ",file,status,median_us,gb_per_s,pct_of_ceiling,against,against_status,against_median_us,"
                  "ratio,ratio_low,ratio_high,verdict\r\n");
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
    for (const column_t *column = find_column("device", 6); column <= find_column("cache", 5); column++) {
        csv_append_cell(csv, row, column);
        text_add(csv, ",");
    }
    bool timed = after && row_has_time(after);
    add_text(csv, matchup->after->path);
    add_text(csv, after ? after->status : "");
    add_number(csv, timed ? after->median_us : NAN);
    add_number(csv, timed && after->bytes > 0 ? row_bandwidth(after) : NAN);
    add_number(csv, timed ? after->pct_of_ceiling : NAN);
    add_text(csv, matchup->before->label.chars);
    add_text(csv, before ? before->status : "");
    add_number(csv, before && row_has_time(before) ? before->median_us : NAN);
    add_number(csv, pair->ratio);
    add_number(csv, pair->low);
    add_number(csv, pair->high);
    text_add(csv, verdict_names[pair->verdict]);
    text_add(csv, "\r\n");
}
