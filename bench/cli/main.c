#include "cli.h"

#include <stdlib.h>

static int exit_status(status_t status)
{
    switch (status) {
    case STATUS_OK:
        return 0;
    case STATUS_USAGE:
        return 2;
    case STATUS_UNAVAILABLE:
    case STATUS_LIMIT:
        return 3;
    case STATUS_INTERRUPTED:
        return 128 + SIGINT;
    default:
        return 1;
    }
}

static status_t dispatch(options_t *options, bool names_command, fault_t *fault)
{
    text_t text = {0};
    if (options->wants_help)
        write_help(names_command ? options->command : COMMAND_COUNT, &text);
    else if (options->wants_version)
        text_printf(&text, "bench-run (scanbench) %s\n", SCANBENCH_VERSION);
    else
        return cli_commands[options->command].run(options, fault);
    return print_text(&text, fault);
}

int main(int argc, char **argv)
{
    // A file that reaches its size limit is then an error like a full disk, not a sudden death.
    signal(SIGXFSZ, SIG_IGN);
    static options_t options;
    fault_t fault = {""};
    bool names_command = argc > 1 && argv[1][0] != '-' && strcmp(argv[1], "help") != 0;
    status_t status = parse_options(argc, argv, &options, &fault);
    if (status == STATUS_OK)
        status = dispatch(&options, names_command, &fault);
    if (status != STATUS_OK)
        tell(fault.message);
    options_free(&options);
    return exit_status(status);
}
