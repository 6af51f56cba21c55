// Parses the command line by the option table.
#include "option_table.h"

#include "base/base.h"
#include <assert.h>
#include <getopt.h>
#include <stdlib.h>

enum { FIRST_LONG_CODE = 256 };

// As "1,000,000" or "65,536": digits in groups of three that no one would write as a list.
static bool has_thousands_separators(const char *value, bool counts_elements)
{
    static const char digits[] = "0123456789";
    uint64_t joined = 0;
    bool all_groups = strchr(value, ',') != NULL;
    for (const char *item = value, *next; item; item = next ? next + 1 : NULL) {
        next = strchr(item, ',');
        size_t length = strspn(item, digits);
        if (item > value && length == 3 && *item == '0')
            return true;
        all_groups &=
            length == strcspn(item, ",") && (item > value ? length == 3 : length <= 3 && *item != '0');
        joined = joined * 1000 + strtoull(item, NULL, 10);
    }
    return counts_elements && all_groups && (joined & (joined - 1)) == 0;
}

static status_t apply_row(const option_row_t *row, options_t *options, char *value, fault_t *fault)
{
    bool counts_elements = row->filter == FILTER_SIZE || row->axis == AXIS_OFFSET;
    if (row->is_list && (counts_elements || row->most || row->axis == AXIS_WG) &&
        has_thousands_separators(value, counts_elements))
        return FAIL(fault, STATUS_USAGE,
                    "--%s: '%s' is ambiguous, since commas make a list; write one number with no commas, or "
                    "give --%s once for each",
                    row->name, value, row->name);
    status_t status = STATUS_OK;
    if (!row->is_list)
        status = set_option(row, options, value, fault);
    for (char *item; row->is_list && status == STATUS_OK && (item = strsep(&value, ","));)
        status = set_option(row, options, trim(item), fault);
    return status == STATUS_OK ? status : FAIL(fault, status, "--%s: %s", row->name, fault->message);
}

status_t apply_option(options_t *options, const char *name, char *value, fault_t *fault)
{
    const option_row_t *row = option_table;
    for (; strcmp(row->name, name) != 0; row++)
        assert(row + 1 < option_table + option_count);
    return apply_row(row, options, value, fault);
}

static const option_row_t *row_for_code(int code)
{
    for (size_t i = 0; i < option_count; i++)
        if (code == FIRST_LONG_CODE + (int)i || (code && code == option_table[i].letter))
            return &option_table[i];
    return NULL;
}

static status_t explain_refusal(int code, const char *word, command_id_t command, fault_t *fault)
{
    const option_row_t *row = row_for_code(optopt);
    if (row && code == ':')
        return FAIL(fault, STATUS_USAGE, "--%s needs a value (%s)", row->name, row->value_name);
    if (row)
        return FAIL(fault, STATUS_USAGE, "--%s takes no value", row->name);
    char letter[] = {'-', (char)optopt, '\0'};
    return FAIL(fault, STATUS_USAGE, "unknown option '%s'; 'bench-run %s --help' lists them",
                optopt ? letter : word, cli_commands[command].name);
}

// getopt_long takes any unique prefix, and a later option could make that prefix ambiguous under a script.
static bool is_abbreviated(const option_row_t *row, char **argv)
{
    const char *word = argv[optind - 1 - (optarg && optarg == argv[optind - 1])];
    return strncmp(word, "--", 2) == 0 && strcspn(word + 2, "=") != strlen(row->name);
}

static status_t take_options(int argc, char **argv, const struct option *known, options_t *options,
                             fault_t *fault)
{
    const cli_command_t *command = &cli_commands[options->command];
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":ho:D:I:", known, NULL)) != -1;) {
        const option_row_t *row = row_for_code(code);
        if (!row)
            return explain_refusal(code, argv[optind - 1], options->command, fault);
        if (code >= FIRST_LONG_CODE && is_abbreviated(row, argv))
            return FAIL(fault, STATUS_USAGE, "options are not abbreviated; did you mean --%s?", row->name);
        if (!(row->commands & 1U << options->command))
            return FAIL(fault, STATUS_USAGE, "%s does not take --%s; 'bench-run %s --help' lists its options",
                        command->name, row->name, command->name);
        TRY(apply_row(row, options, optarg, fault));
    }
    if (options->format == FORMAT_MARKDOWN && options->command != COMPARE)
        return FAIL(fault, STATUS_USAGE, "--format: only compare writes markdown; %s takes table or csv",
                    command->name);
    options->files = argv + optind;
    options->file_count = (size_t)(argc - optind);
    if (options->file_count > 0 && !*command->arguments)
        return FAIL(fault, STATUS_USAGE,
                    "unexpected '%s': the command comes first, and lists take commas with no spaces",
                    argv[optind]);
    return STATUS_OK;
}

static status_t take_command(const char *word, options_t *options, fault_t *fault)
{
    options->wants_help = strcmp(word, "help") == 0;
    if (options->wants_help)
        return STATUS_OK;
    fault_describe(fault, "unknown command '%.200s'; the commands are", word);
    for (options->command = 0; options->command < COMMAND_COUNT; options->command++) {
        const char *name = cli_commands[options->command].name;
        if (strcmp(word, name) == 0)
            return STATUS_OK;
        append_text(fault->message, sizeof fault->message, "%s %s", options->command ? "," : "", name);
    }
    return STATUS_USAGE;
}

status_t parse_options(int argc, char **argv, options_t *options, fault_t *fault)
{
    *options = (options_t){
        .command = SWEEP,
        .steps = 1,
        .draws = NO_COUNT,
        .out_offset = NO_COUNT,
        .budget_seconds = 300,
        .fail_slower = -1,
        .margin = 0.02,
        .profile.warp = 32,
        .max_wg = UINT64_MAX,
        .local_bytes = UINT64_MAX,
        .settings = {.seed = 1, .precision = 0.01},
    };
    if (argc > 1 && argv[1][0] != '-') {
        TRY(take_command(argv[1], options, fault));
        argc--;
        argv++;
    }
    options->settings.timed = options->command != CHECK;
    options->settings.repeats = options->command == CHECK;

    struct option *known = allocate_zeroed(option_count + 1, sizeof *known);
    for (size_t i = 0; i < option_count; i++)
        known[i] = (struct option){option_table[i].name,
                                   option_table[i].value_name ? required_argument : no_argument, NULL,
                                   FIRST_LONG_CODE + (int)i};
    status_t status = take_options(argc, argv, known, options, fault);
    free(known);
    // A kernel's edge cases are small, and one that never ends must not use up its minute.
    if (options->settings.timeout_seconds == 0)
        options->settings.timeout_seconds = options->command == CHECK && options->kernels.count > 0 ? 15 : 60;
    if (options->settings.sample_seconds == 0) // a survey's spread is far wider than any interval
        options->settings.sample_seconds = options->preset == PRESET_SURVEY ? 0.015 : 0.04;
    if (status != STATUS_OK || options->wants_help)
        return status;
    TRY(read_operators(options, fault));
    return read_kernels(options, fault);
}

void options_free(options_t *options)
{
    grid_free(&options->grid);
    free(options->devices.words);
    free(options->sizes.words);
    free(options->shapes.words);
    free(options->array_axes.words);
    free(options->segments.words);
    free(options->keys.words);
    free(options->inners.values);
    free(options->pitches.values);
    free(options->inputs.words);
    free(options->kernels.words);
    free(options->operators.words);
    free(options->defines.words);
    free(options->include_folders.words);
    free(options->metrics.words);
    free(options->other_algorithms.words);
    free(options->assumed.words);
    free(options->plots.words);
    for (size_t i = 0; i < FILTER_COUNT; i++)
        free(options->filters[i].words);
}
