// --help, from the command and option tables.
#include "option_table.h"

enum { HELP_COLUMN = 26, LINE_WIDTH = 80 };

const char usage_examples[] = "  bench-run -o run.csv && bench-run report run.csv -o run.html\n"
                              "  bench-run --algorithm shuffle,tuned --size 2^10..2^24 --wg 128,32x8\n"
                              "  bench-run new mine && bench-run check --kernel mine.cl\n"
                              "  bench-run profile --algorithm local,local-padded\n"
                              "  bench-run compare before.csv after.csv --fail-slower 5%\n";

const char exit_statuses[] = "  0  all is well\n"
                             "  1  a case was wrong, failed or timed out, or compare found a regression\n"
                             "  2  bad usage, or a bad file\n"
                             "  3  no usable device, a missing program, or every case was skipped\n";

static void write_entry(const char *term, const char *help, text_t *out)
{
    append_wrapped(out, intern("  %-*s ", HELP_COLUMN - 3, term), help, LINE_WIDTH);
    text_add(out, "\n");
}

static void write_option(const option_row_t *row, command_id_t command, text_t *out)
{
    char term[64] = "";
    if (row->letter)
        append_text(term, sizeof term, "-%c, ", row->letter);
    append_text(term, sizeof term, "--%s %s", row->name, row->value_name ? row->value_name : "");
    text_t help = {0};
    if (is_filter(row, command))
        text_printf(&help, "keep only the rows of these %ss%s", row->name,
                    row->filter == FILTER_SIZE ? ": 1000, 2^20, or all within 2^10..2^28" : "");
    else
        text_printf(&help, "%s ", row->help);
    if (row->choice && !is_filter(row, command))
        append_choices(row, &help);
    write_entry(term, trim(help.chars), out);
    text_free(&help);
}

static void write_commands(text_t *out)
{
    text_printf(out, "Usage: bench-run [COMMAND] [OPTIONS]\n"
                     "Checks and times scan and reduce kernels on OpenCL and CUDA.\n\nCommands:\n");
    for (const cli_command_t *command = cli_commands; command < cli_commands + COMMAND_COUNT; command++)
        write_entry(intern("%s%s", command->name, command->arguments), command->summary, out);
}

void write_help(command_id_t command, text_t *out)
{
    bool general = command == COMMAND_COUNT;
    if (general)
        write_commands(out);
    else
        text_printf(out, "Usage: bench-run %s%s [OPTIONS]\n  %s\n", cli_commands[command].name,
                    cli_commands[command].arguments, cli_commands[command].summary);
    text_printf(out, "\nOptions (a LIST takes commas):\n");
    for (const option_row_t *row = option_table; row < option_table + option_count; row++)
        if (general || row->commands & 1U << command)
            write_option(row, command, out);
    if (general)
        text_printf(out, "\nExamples:\n%s\nExit status:\n%s", usage_examples, exit_statuses);
}
