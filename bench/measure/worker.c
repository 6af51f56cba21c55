#include "worker.h"

#include "base/base.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// The child's whole life: a byte from the parent means that a batch is ready, and a byte back that it is
// done.
static _Noreturn void serve(const worker_t *worker, int socket)
{
    worksheet_t *sheet = worker->sheet;
    measurer_t measurer;
    fault_t fault;
    status_t opened = measurer_open(&measurer, worker->device, worker->settings, &sheet->activity, &fault);
    for (char token = 0; recv(socket, &token, 1, 0) == 1;) {
        if (opened != STATUS_OK)
            settle_rest(sheet->outcomes, sheet->count, opened, &fault);
        else if (!run_batch(&measurer, &sheet->batch, sheet->outcomes, sheet->count))
            _exit(EXIT_SUCCESS);
        send(socket, &token, 1, MSG_NOSIGNAL);
    }
    measurer_close(&measurer);
    _exit(EXIT_SUCCESS);
}

status_t worker_open(worker_t *worker, const device_facts_t *device, const settings_t *settings,
                     size_t max_outcomes, fault_t *fault)
{
    *worker =
        (worker_t){device, settings, .sheet_bytes = sizeof(worksheet_t) + max_outcomes * sizeof(outcome_t)};
    void *shared = NULL;
    TRY(map_shared(worker->sheet_bytes, &shared, fault));
    worker->sheet = shared;
    return STATUS_OK;
}

static status_t start_child(worker_t *worker, fault_t *fault)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(fault, STATUS_FAILED, "cannot start a worker: %s", strerror(errno));
    pid_t child = 0;
    status_t status = fork_child(&child, fault);
    if (status == STATUS_OK && child == 0) {
        close(sockets[0]);
        serve(worker, sockets[1]);
    }
    close(sockets[1]);
    if (status != STATUS_OK) {
        close(sockets[0]);
        return status;
    }
    worker->child = child;
    worker->socket = sockets[0];
    return STATUS_OK;
}

// Closing the socket tells a child that is well to leave.
static void end_child(worker_t *worker, bool by_force, fault_t *how)
{
    if (by_force)
        kill_child(worker->child);
    close(worker->socket);
    reap(worker->child, how);
    worker->child = 0;
}

static bool is_interrupted(const worker_t *worker)
{
    return worker->settings->interrupted && *worker->settings->interrupted;
}

static const char *const stage_words[] = {
    [STAGE_BUILD] = "while compiling",
    [STAGE_SETUP] = "in setup",
    [STAGE_FIRST_LAUNCH] = "in its first launch, where a runtime may still be compiling",
    [STAGE_PYTHON] = "and the further time that Python gets for its imports and its first call",
    [STAGE_LAUNCH] = "in a launch",
    [STAGE_CHECK] = "while its output was checked",
    [STAGE_TEARDOWN] = "in teardown"};

// Returns STATUS_OK when the child has finished the batch. Otherwise the child is gone, and `why` says why.
static status_t watch_child(worker_t *worker, void (*tick)(void *context), void *context, fault_t *why)
{
    enum { POLL_MILLISECONDS = 200 };
    const settings_t *settings = worker->settings;
    activity_t *activity = &worker->sheet->activity;
    char token = 0;
    send(worker->socket, &token, 1, MSG_NOSIGNAL);
    for (;;) {
        if (poll(&(struct pollfd){worker->socket, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0) {
            if (recv(worker->socket, &token, 1, 0) == 1)
                return STATUS_OK;
            end_child(worker, false, why);
            return STATUS_FAILED;
        }
        if (is_interrupted(worker)) {
            end_child(worker, true, why);
            return STATUS_INTERRUPTED;
        }
        outcome_t *busy = activity->outcome;
        stage_t stage = activity->clock.stage;
        if (busy && seconds_now() - activity->clock.since > stage_seconds(stage, settings->timeout_seconds)) {
            end_child(worker, true, why);
            activity->outcome = busy; // it may have moved on in the meantime
            return FAIL(why, STATUS_TIMEOUT, "did not finish within the --timeout of %g s, %s",
                        settings->timeout_seconds, stage_words[stage]);
        }
        if (tick)
            tick(context);
    }
}

static size_t count_unsettled(const worksheet_t *sheet)
{
    size_t unsettled = 0;
    for (size_t i = 0; i < sheet->count; i++)
        unsettled += !sheet->outcomes[i].settled;
    return unsettled;
}

status_t worker_run(worker_t *worker, void (*tick)(void *context), void *context, fault_t *fault)
{
    worksheet_t *sheet = worker->sheet;
    for (size_t unsettled; (unsettled = count_unsettled(sheet)) > 0;) {
        if (is_interrupted(worker))
            return FAIL(fault, STATUS_INTERRUPTED, "interrupted");
        sheet->activity.outcome = NULL;
        if (!worker->child)
            TRY(start_child(worker, fault));
        fault_t why;
        status_t status = watch_child(worker, tick, context, &why);
        if (status != STATUS_OK && is_interrupted(worker)) // the signal may have reached the child too
            return FAIL(fault, STATUS_INTERRUPTED, "interrupted");
        outcome_t *busy = sheet->activity.outcome;
        if (status != STATUS_OK && busy == &sheet->activity.building)
            busy->settled = true;
        else if (status != STATUS_OK && busy && !busy->settled)
            settle(busy, status, &why);
        else if (status != STATUS_OK && count_unsettled(sheet) == unsettled) // no case is to blame
            settle_rest(sheet->outcomes, sheet->count, status, &why);
    }
    return STATUS_OK;
}

void worker_close(worker_t *worker)
{
    fault_t how;
    if (worker->child)
        end_child(worker, false, &how);
    unmap_shared(worker->sheet, worker->sheet_bytes);
}
