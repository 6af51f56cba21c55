#include "tools.h"

#include "base/base.h"
#include "measure/child.h"
#include "results/results.h"
#include "user/installation.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void add_oclgrind(command_line_t *line, const device_facts_t *device)
{
    add_argument(line, "oclgrind");
    add_argument(line, "--max-wgsize");
    add_argument(line, "%" PRIu64, device->max_wg);
    add_argument(line, "--local-mem-size");
    add_argument(line, "%" PRIu64, max_u64(1, device->local_bytes)); // it aborts on 0
    add_argument(line, "--compute-units");
    add_argument(line, "%u", device->compute_units);
}

status_t add_plugin(command_line_t *line, const char *name, fault_t *fault)
{
    char path[PATH_MAX];
    if (!find_own_part(intern("scanbench_%s.so", name), path))
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "this bench-run has no Oclgrind plug-in; install liboclgrind-dev, and build again");
    add_argument(line, "--plugins");
    add_argument(line, "%s", path);
    return STATUS_OK;
}

void add_spool_path(command_line_t *line, FILE *spool)
{
    add_argument(line, "/proc/%d/fd/%d", (int)getpid(), fileno(spool));
}

typedef struct {
    const command_line_t *line;
    FILE *log;
} launch_order_t;

static status_t become_tool(void *context, fault_t *fault)
{
    const launch_order_t *order = context;
    return become_command(order->line, fileno(order->log), fault);
}

// The exit status does not tell a wrong result from a case that failed to build, but its row does.
static status_t judge_row(const char *path, fault_t *fault)
{
    table_t table = {0};
    file_report_t report;
    fault_t unused;
    status_t status = STATUS_FAILED;
    if (results_read(path, &table, &report, &unused) == STATUS_OK && table.count == 1 &&
        strcmp(table.rows->status, "wrong") == 0)
        status = FAIL(fault, STATUS_WRONG, "%s", table.rows->reason);
    table_free(&table);
    return status;
}

static status_t run_with_spools(command_line_t *line, const settings_t *settings, stage_t longest,
                                text_t *log, fault_t *fault)
{
    enum { LEAST_SECONDS = 30 }; // a tool is far slower than the device that --timeout is meant for
    patience_t patience = {fmax(stage_seconds(longest, settings->timeout_seconds), LEAST_SECONDS),
                           settings->interrupted};
    launch_order_t order = {line, NULL};
    FILE *row = NULL;
    TRY(open_spool(&row, fault));
    add_argument(line, "--output");
    add_spool_path(line, row);
    status_t status = open_spool(&order.log, fault);
    if (status == STATUS_OK) {
        status = run_in_child(become_tool, &order, &patience, fault);
        drain_spool(order.log, log);
    }
    if (status == STATUS_FAILED)
        status = judge_row(line->words[line->count - 1], fault);
    fclose(row);
    return status;
}

status_t run_under_tool(command_line_t *line, const replay_t *replay, bool on_own_device,
                        const settings_t *settings, text_t *log, fault_t *fault)
{
    char self[PATH_MAX];
    find_own_program(self);
    add_argument(line, "%s", self);
    add_argument(line, "check");
    add_argument(line, "--bare");
    add_argument(line, "--tuning=none");
    add_argument(line, "--device=%s:%u", on_own_device ? backends[replay->device->backend]->name : "opencl",
                 on_own_device ? replay->device->index : 0);
    add_case_options(line, replay);
    status_t status = run_with_spools(line, settings, longest_stage(replay->c.algorithm), log, fault);
    command_line_free(line);
    return status;
}

void quote_log(const char *tool, const char *log, fault_t *why)
{
    static const char *const leads[] = {"did not build: ", "Undefined external function", "FATAL ERROR",
                                        "Error: ", "skipped 1: "};
    for (size_t i = 0; i < sizeof leads / sizeof *leads; i++) {
        const char *said = strstr(log, leads[i]);
        if (said) {
            said += strspn(said, "\n ");
            fault_describe(why, "%.*s", (int)strcspn(said, "\n"), said);
            break;
        }
    }
    fault_describe(why, "under %s: %s", tool, why->message);
}
