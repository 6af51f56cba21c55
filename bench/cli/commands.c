#include "cli.h"

const cli_command_t cli_commands[] = {
    [SWEEP] = {"sweep", "", "check, then time, every case of a grid (the default)", command_run},
    [CHECK] = {"check", "", "check every case of a grid, with no timing", command_run},
    [TUNE] = {"tune", "", "find and keep a device's best shapes for tuned", command_tune},
    [PLOT] = {"plot", " FILES -o DIR", "draw bandwidth against size from result files", command_plot},
    [DEVICES] = {"devices", "", "show the devices and their limits", command_devices},
    [LIST] = {"list", "", "show the algorithms and their needs, the types, operators and inputs",
              command_list},
    [SOURCE] = {"source", "", "print the text that a device compiles for one case", command_source},
};
