#include "cli.h"

#include "user/python.h"
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static status_t (*const handlers[COMMAND_COUNT])(options_t *options, fault_t *fault) = {
    [SWEEP] = command_run,       [CHECK] = command_run,     [PROFILE] = command_profile,
    [NEW] = command_new,         [TUNE] = command_tune,     [COMPARE] = command_compare,
    [PLOT] = command_plot,       [REPORT] = command_report, [MERGE] = command_merge,
    [DEVICES] = command_devices, [LIST] = command_list,     [SOURCE] = command_source,
};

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

// Whether standard output gets only a summary of work whose results are kept elsewhere.
static bool prints_only_a_summary(const options_t *options)
{
    return (options->command == SWEEP || options->command == CHECK || options->command == TUNE ||
            (options->command == PROFILE && options->output)) &&
           options->format == FORMAT_TABLE && !is_stdout(options->output) &&
           !is_stdout(options->settings.values_path);
}

// The next file or socket would take the number of a closed stream, and get what is meant for that stream.
// Results that are written to a closed standard output must still fail, so there its stand-in is read-only.
static void fill_closed_streams(const options_t *options)
{
    const int modes[] = {O_RDONLY, prints_only_a_summary(options) ? O_WRONLY : O_RDONLY, O_WRONLY};
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", modes[stream]) != stream)
            exit(exit_status(STATUS_USAGE));
}

static status_t dispatch(options_t *options, bool names_command, fault_t *fault)
{
    text_t text = {0};
    if (options->wants_help)
        write_help(names_command ? options->command : COMMAND_COUNT, &text);
    else if (options->wants_version)
        text_printf(&text, "bench-run (scanbench) %s\n", SCANBENCH_VERSION);
    else
        return handlers[options->command](options, fault);
    return print_text(&text, fault);
}

// bench/python/host.py calls this.
int scanbench_main(int argc, char **argv, python_t python, const char *program);

int scanbench_main(int argc, char **argv, python_t python, const char *program)
{
    note_how_started(argc, argv, python, program);
    // A file that reaches its size limit is then an error like a full disk, not a sudden death.
    signal(SIGXFSZ, SIG_IGN);
    static options_t options;
    fault_t fault = {""};
    bool names_command = argc > 1 && argv[1][0] != '-' && strcmp(argv[1], "help") != 0;
    status_t status = parse_options(argc, argv, &options, &fault); // which leaves no file open
    fill_closed_streams(&options);
    if (status == STATUS_OK)
        status = dispatch(&options, names_command, &fault);
    if (status != STATUS_OK)
        tell(fault.message);
    options_free(&options);
    return exit_status(status);
}

int main(int argc, char **argv)
{
    return scanbench_main(argc, argv, NULL, NULL);
}
