#include "survey.h"

#include "base/base.h"
#include "results/columns.h"
#include "standings.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 8, MOST_WORST = 10, MOST_KINDS = 12, MOST_SUBJECTS = 3 };

void add_survey_spreads(const grouping_t *surveys, const grouping_t *models, document_t *document)
{
    for (size_t i = 0; i < min_u64(surveys->count, MOST_DEVICES); i++)
        add_spread(&surveys->groups[i], device_label(surveys->groups[i].rows[0], models), document);
    if (surveys->count > MOST_DEVICES)
        document_paragraph(document, "--device chooses among %zu more devices.",
                           surveys->count - MOST_DEVICES);
}

static void add_option(text_t *command, const char *name, const char *value)
{
    text_printf(command, " %s", name);
    text_append_shell_word(command, value);
}

static void add_file(text_t *command, const char *option, const char *path, const source_options_t *options)
{
    add_option(command, option, path);
    for (size_t i = 0; i < options->define_count; i++)
        add_option(command, "-D", options->defines[i]);
    for (size_t i = 0; i < options->folder_count; i++)
        add_option(command, "-I", options->folders[i]);
}

// A row has only the stem of a user's file, so without the grid its ending is a guess.
static void add_code(text_t *command, const row_t *row, const grid_t *grid)
{
    size_t length = command->length;
    for (size_t i = 0; grid && i < grid->kernel_count; i++)
        if (strcmp(grid->kernels[i].algorithm.name, row->algorithm) == 0)
            add_file(command, "--kernel", grid->kernels[i].path, &grid->kernels[i].sources.options);
    if (command->length == length && row_is_users_kernel(row))
        add_option(command, "--kernel",
                   intern("%s.%s", row->algorithm, strcmp(row->backend, "cuda") ? "cl" : "cu"));
    add_option(command, "--algorithm", row->algorithm);
    length = command->length;
    for (size_t i = 0; grid && i < grid->operator_count; i++)
        if (strcmp(grid->operators[i].op.name, row->op) == 0)
            add_file(command, "--op", grid->operators[i].op.path, &grid->operators[i].sources.options);
    if (command->length == length && strcmp(row->op, "sum") != 0)
        add_option(command, "--op", find_op(row->op) ? row->op : intern("%s.h", row->op));
}

static void add_choices(text_t *command, const row_t *row)
{
    row_t chosen = case_of(row);
    if (*chosen.wg)
        add_option(command, "--wg", chosen.wg);
    if (chosen.items != NO_COUNT)
        text_printf(command, " --items %" PRIu64, chosen.items);
    const char *without = strstr(row->params, WITHOUT_PARAM), *pinned = strstr(row->params, PINNED_PARAM);
    if (pinned)
        add_option(command, "--params", intern("%.*s", (int)(pinned - row->params), row->params));
    without = without ? without + strlen(WITHOUT_PARAM) : "";
    if (*without)
        add_option(command, "--without", intern("%.*s", (int)strcspn(without, " "), without));
}

// Each column that tells tasks apart has an option of its name.
static const char *profile_command(const row_t *row, const grid_t *grid)
{
    text_t command = {0}, cell = {0};
    add_option(&command, "bench-run profile --device", row->backend);
    add_code(&command, row, grid);
    add_choices(&command, row);
    for (const column_t *column = columns; column < columns + column_count; column++) {
        text_clear(&cell);
        append_cell(&cell, row, column);
        const char *usual = column->usual ? column->usual : strcmp(column->name, "cache") ? "" : "cold";
        if (!(column->role & BY_TASK) || cell.length == 0 || strcmp(cell.chars, usual) == 0 ||
            strcmp(column->name, "op") == 0)
            continue;
        text_add(&command, " --");
        for (const char *letter = column->name; *letter; letter++)
            text_append(&command, *letter == '_' ? "-" : letter, 1);
        if (strcmp(usual, "false") != 0)
            text_append_shell_word(&command, cell.chars);
    }
    if (!*row->shape && !*row->input_digest) // a shape or a file sets it
        add_option(&command, "--size", format_size(row->n).chars);
    text_free(&cell);
    return intern_text(&command) + 1;
}

// The user's own code if there is any, else `tuned`, else the other algorithms, and last the references.
static int interest_in(const row_t *row)
{
    return row_is_users_kernel(row) ? 3 : strcmp(row->algorithm, "tuned") == 0 ? 2 : !row_is_reference(row);
}

// The curves that the answer is about: each of the most interesting algorithms, on the first device that has
// it.
static size_t choose_subjects(const grouping_t *curves, const group_t *subjects[MOST_SUBJECTS])
{
    size_t count = 0;
    for (const group_t *curve = curves->groups; curve < curves->groups + curves->count; curve++) {
        int gain = count ? interest_in(curve->rows[0]) - interest_in(subjects[0]->rows[0]) : 0;
        count = gain > 0 ? 0 : count;
        size_t place = 0;
        while (place < count && !rows_match(subjects[place]->rows[0], curve->rows[0], BY_ALGORITHM))
            place++;
        if (gain >= 0 && place == count && count < MOST_SUBJECTS)
            subjects[count++] = curve;
    }
    return count;
}

static bool is_behind_reference(const row_t *row)
{
    return row->speedup_vs_reference < 0.95;
}

static bool has_reference(const row_t *row)
{
    return *row->reference && !row_is_reference(row);
}

static void describe_subject(const group_t *curve, const char *device, size_t most_kinds,
                             document_t *document)
{
    const char *name = curve->rows[0]->algorithm;
    text_t lines = {0};
    name_slow_kinds(curve, most_kinds, &lines);
    if (lines.length == 0)
        add_note(&lines, "no kind of problem stands out among its %zu cases", curve->count);
    if (count_rows(curve, has_reference) > 0)
        add_note(&lines, "it is over 5%% behind the reference in %zu of %zu cases",
                 count_rows(curve, is_behind_reference), count_rows(curve, has_reference));
    if (count_rows(curve, is_host_bound) > 0)
        add_note(&lines, "the host spends longer on a launch than the device's time in %zu of %zu cases",
                 count_rows(curve, is_host_bound), curve->count);
    document_heading(document, 3, "What the slow cases of %s have in common%s", name, device);
    document_list(document, &lines);
    text_free(&lines);
}

static void list_worst(group_t *rows, const grid_t *grid, document_t *document)
{
    qsort(rows->rows, rows->count, sizeof(const row_t *), compare_shares);
    text_table_t text_table = {.alignment = "rl"};
    table_cells(&text_table, "share|command");
    for (size_t i = 0; i < min_u64(rows->count, MOST_WORST); i++) {
        table_cell(&text_table, "%.*f%%%s", rows->rows[i]->pct_of_ceiling < 1, rows->rows[i]->pct_of_ceiling,
                   host_mark(&text_table, rows->rows[i]));
        table_cell(&text_table, "%s", profile_command(rows->rows[i], grid));
    }
    document_heading(document, 3, "The worst cases, and how to profile each");
    size_t width = document->width;
    document->width = 0; // a command must stay whole
    document_table(document, &text_table);
    document->width = width;
}

void add_survey_cases(const grouping_t *surveys, const grouping_t *models, const grid_t *grid,
                      document_t *document)
{
    group_t all = {0}, worst = {0};
    const group_t *end = surveys->groups + surveys->count;
    for (const group_t *survey = surveys->groups; survey < end; survey++)
        for (size_t i = 0; i < survey->count && rows_match(survey->rows[0], end[-1].rows[0], BY_RUN); i++)
            group_add(&all, survey->rows[i]);
    grouping_t curves = group_shares(&all);
    const group_t *subjects[MOST_SUBJECTS];
    size_t count = choose_subjects(&curves, subjects);
    for (size_t i = 0; i < count; i++) {
        const char *device =
            surveys->count > 1 ? intern(", on %s", device_label(subjects[i]->rows[0], models)) : "";
        describe_subject(subjects[i], device, MOST_KINDS / count, document);
        for (size_t k = 0; k < subjects[i]->count; k++)
            group_add(&worst, subjects[i]->rows[k]);
    }
    if (worst.count > 0)
        list_worst(&worst, grid, document);
    grouping_free(&curves);
    free(all.rows);
    free(worst.rows);
}
