// Runs one case of `bench-run check --bare` under a tool that watches it.
#ifndef SCANBENCH_TOOLS_H
#define SCANBENCH_TOOLS_H

#include "measure/batch.h"
#include <limits.h>

void find_own_program(char path[PATH_MAX]);

// The start of a command line for Oclgrind as a stand-in for the device.
void add_oclgrind(command_line_t *line, const device_facts_t *device);

// `line` has the tool and its options; this frees it. `log` gets all that the tool and the case print.
// STATUS_UNAVAILABLE when the tool is not installed, and STATUS_FAILED when the case did not pass under it.
status_t run_under_tool(command_line_t *line, const specimen_t *specimen, bool on_own_device,
                        const settings_t *settings, text_t *log, fault_t *fault);
// Replaces `why` with what the tool or the case said, which is of more use than an exit status.
void quote_log(const char *tool, const char *log, fault_t *why);

// Runs the entries that are due for it under their device's sanitizer, and settles those that it faults.
status_t sanitize_batch(const sweep_t *sweep, const device_facts_t *device, const batch_t *batch,
                        entry_t *entries, size_t count, fault_t *fault);

// These append a line for each distinct fault in the log. `excused` counts the races that were let pass.
void read_oclgrind_log(const char *log, const user_kernel_t *kernel, text_t *findings, unsigned *excused);
void read_compute_sanitizer_log(const char *log, const user_kernel_t *kernel, text_t *findings);

#endif
