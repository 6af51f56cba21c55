#include "cli.h"

const cli_command_t cli_commands[] = {
    [SWEEP] = {"sweep", "", "check, then time, every case of a grid (the default)"},
    [CHECK] = {"check", "", "check every case of a grid, with no timing"},
    [PROFILE] = {"profile", "", "say where a case's time goes, and why"},
    [NEW] = {"new", " NAME", "write a kernel, a program, a Python function or an operator to start from"},
    [TUNE] = {"tune", "", "find and keep a device's best shapes for tuned"},
    [COMPARE] = {"compare", " FILES", "set devices side by side, or judge a run against an earlier one"},
    [PLOT] = {"plot", " FILES -o DIR", "draw result files through gnuplot"},
    [REPORT] = {"report", " FILES -o FILE", "write result files as one self-contained web page"},
    [MERGE] = {"merge", " FILES", "join result files, shards and nvbench's output as one result file"},
    [DEVICES] = {"devices", "", "show the devices and their limits"},
    [LIST] = {"list", "", "show the algorithms and their needs, the types, operators and inputs"},
    [SOURCE] = {"source", "", "print the text that a device compiles for one case"},
};
