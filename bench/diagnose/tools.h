// Runs one case of `bench-run check --bare` under a tool that watches it.
#ifndef SCANBENCH_TOOLS_H
#define SCANBENCH_TOOLS_H

#include "diagnose.h"
#include "user/user_kernel.h"

// The start of a command line for Oclgrind as a stand-in for the device.
void add_oclgrind(command_line_t *line, const device_facts_t *device);
// Adds one of our plug-ins to that. STATUS_UNAVAILABLE when this build has none.
status_t add_plugin(command_line_t *line, const char *name, fault_t *fault);
// A path by which a child process can open the spool.
void add_spool_path(command_line_t *line, FILE *spool);

// `line` has the tool and its options; this frees it. `log` gets all that the tool and the case print.
// STATUS_UNAVAILABLE when the tool is not installed, STATUS_WRONG when the result under it was, and
// STATUS_FAILED when the case did not run under it.
status_t run_under_tool(command_line_t *line, const replay_t *replay, bool on_own_device,
                        const settings_t *settings, text_t *log, fault_t *fault);
// Replaces `why` with what the tool or the case said, which is of more use than an exit status.
void quote_log(const char *tool, const char *log, fault_t *why);

// What a tool's log reports, with a line for each distinct fault; zero-initialise it.
typedef struct {
    text_t faults;
    text_t uninitialised; // the first use of such a value
    bool reaches_output;  // one was stored there
    bool steers;          // one decided a branch or an address, beyond which the tool does not follow it
    text_t exchanges;     // races between work-groups that fences or atomics may make safe
    bool gave_up;         // the tool met something that it cannot run
} log_findings_t;

void read_oclgrind_log(const char *log, const user_kernel_t *kernel, log_findings_t *found);
void read_compute_sanitizer_log(const char *log, const user_kernel_t *kernel, log_findings_t *found);

#endif
