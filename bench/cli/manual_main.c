// Run by the build: writes the man page and the bash completion from the command and option tables.
#include "option_table.h"

#include <stdlib.h>

static void append_roff(text_t *out, const char *text)
{
    for (text_printf(out, "\\&"); *text; text++)
        text_printf(out,
                    *text == '-'    ? "\\-"
                    : *text == '\'' ? "\\(aq"
                    : *text == '^'  ? "\\(ha"
                                    : "%c",
                    *text);
}

static void write_man_option(const option_row_t *row, text_t *out)
{
    text_t help = {0};
    text_printf(&help, "%s%s", row->help, *row->help && row->choice ? " " : "");
    if (row->choice)
        append_choices(row, &help);
    text_printf(out, ".TP\n\\fB");
    append_roff(out, row->letter ? intern("-%c, --%s", row->letter, row->name) : intern("--%s", row->name));
    text_printf(out, "\\fR \\fI%s\\fR\n", row->value_name ? row->value_name : "");
    append_roff(out, help.chars);
    text_printf(out, "\n.br\nFor:");
    for (unsigned command = 0; command < COMMAND_COUNT; command++)
        if (row->commands & 1U << command)
            text_printf(out, "%s %s", row->commands % (1U << command) ? "," : "", cli_commands[command].name);
    text_printf(out, "\n");
    text_free(&help);
}

static void write_man_page(text_t *out)
{
    text_printf(
        out,
        ".TH BENCH-RUN 1 \"\" \"scanbench %s\"\n.SH NAME\nbench-run \\- check and time scan and reduce "
        "kernels on OpenCL and CUDA\n.SH SYNOPSIS\n\\fBbench\\-run\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]\n"
        ".SH COMMANDS\n",
        SCANBENCH_VERSION);
    for (const cli_command_t *command = cli_commands; command < cli_commands + COMMAND_COUNT; command++) {
        text_printf(out, ".TP\n\\fB%s\\fR", command->name);
        append_roff(out, command->arguments);
        text_printf(out, "\n");
        append_roff(out, command->summary);
        text_printf(out, "\n");
    }
    text_printf(out, ".SH OPTIONS\nA \\fILIST\\fR takes commas.\n");
    for (const option_row_t *row = option_table; row < option_table + option_count; row++)
        write_man_option(row, out);
    text_printf(out, ".SH EXAMPLES\n.nf\n");
    append_roff(out, usage_examples);
    text_printf(out,
                ".fi\n.SH EXIT STATUS\n%s.SH SEE ALSO\nThe manual, in \\fIshare/doc/scanbench\\fR under the "
                "installation's prefix.\n",
                exit_statuses);
}

static void write_value_completion(const option_row_t *row, text_t *out)
{
    text_printf(out, "    --%s", row->name);
    if (row->letter)
        text_printf(out, " | -%c", row->letter);
    if (!row->choice) {
        bool names_file = has_word("FILE PATH", row->value_name) || strcmp(row->name, "input") == 0;
        text_printf(out, ") %sreturn ;;\n", names_file ? "" : "compopt +o default 2>/dev/null; ");
        return;
    }
    text_printf(out, ") words='");
    for (size_t i = 0; row->choice(i); i++)
        text_printf(out, "%s%s", i ? " " : "", row->choice(i));
    text_printf(out, "' ;;\n");
}

static void write_completion(text_t *out)
{
    text_printf(
        out,
        "# shellcheck shell=bash\n_bench_run() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' listed=''\n"
        "    COMPREPLY=()\n"
        "    [[ $word != = ]] || word=''\n"
        "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n    case $before in\n");
    for (const option_row_t *row = option_table; row < option_table + option_count; row++)
        if (row->value_name)
            write_value_completion(row, out);
    text_printf(out,
                "    esac\n    if [[ -z $words && $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    for (unsigned command = COMMAND_COUNT; command-- > 0;) {
        text_printf(out, "        %s) words='", command == SWEEP ? "*" : cli_commands[command].name);
        for (const option_row_t *row = option_table; row < option_table + option_count; row++)
            if (row->commands & 1U << command)
                text_printf(out, " --%s", row->name);
        text_printf(out, "' ;;\n");
    }
    text_printf(out, "        esac\n    elif ((COMP_CWORD == 1)); then\n        words='");
    for (unsigned command = 0; command < COMMAND_COUNT; command++)
        text_printf(out, " %s", cli_commands[command].name);
    text_printf(out,
                "'\n    fi\n"
                "    [[ $word != *,* ]] || listed=${word%%,*},\n"
                "    mapfile -t COMPREPLY < <(compgen -P \"$listed\" -W \"$words\" -- \"${word##*,}\")\n}\n"
                "complete -o default -F _bench_run bench-run\n");
}

int main(int argc, char **argv)
{
    fault_t fault = {"give the paths of the man page and of the completion"};
    text_t page = {0}, completion = {0};
    write_man_page(&page);
    write_completion(&completion);
    bool written = argc == 3 && save_text(argv[1], &page, true, &fault) == STATUS_OK &&
                   save_text(argv[2], &completion, true, &fault) == STATUS_OK;
    if (!written)
        tell(fault.message);
    text_free(&page);
    text_free(&completion);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
