#include "child.h"

#include "base/base.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

status_t map_shared(size_t bytes, void **memory, fault_t *fault)
{
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (*memory == MAP_FAILED)
        return FAIL(fault, STATUS_FAILED, "cannot map %zu bytes for a worker: %s", bytes, strerror(errno));
    return STATUS_OK;
}

void unmap_shared(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

status_t open_spool(FILE **spool, fault_t *fault)
{
    int descriptor = memfd_create("scanbench", 0);
    *spool = descriptor < 0 ? NULL : fdopen(descriptor, "a+");
    return *spool ? STATUS_OK
                  : FAIL(fault, STATUS_FAILED, "cannot make a file in memory: %s", strerror(errno));
}

void drain_spool(FILE *spool, text_t *text)
{
    text_add_file(text, fileno(spool));
    fclose(spool);
}

status_t fork_child(pid_t *child, fault_t *fault)
{
    pid_t parent = getpid();
    fflush(NULL);
    *child = fork();
    if (*child < 0)
        return FAIL(fault, STATUS_FAILED, "cannot start a worker: %s", strerror(errno));
    if (*child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(EXIT_FAILURE);
        setpgid(0, 0);
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        signal(SIGTTOU, SIG_IGN); // it is now in the background, but may still write to the terminal
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    return STATUS_OK;
}

// Result files hold these words, and --resume reads them there.
static const char killed_by[] = "the worker process was killed by signal ";

bool reap(pid_t child, fault_t *how)
{
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(ending))
        fault_describe(how, "%s%d (%s)", killed_by, WTERMSIG(ending), strsignal(WTERMSIG(ending)));
    else
        fault_describe(how, "the worker process exited with status %d", WEXITSTATUS(ending));
    return WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
}

bool was_killed_from_outside(const char *reason)
{
    const char *words = strstr(reason, killed_by);
    long number = words ? strtol(words + strlen(killed_by), NULL, 10) : 0;
    return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP ||
           number == SIGQUIT || number == SIGUSR1 || number == SIGUSR2 || number == SIGXCPU;
}

// Killing the group takes a compiler's processes too.
void kill_child(pid_t child)
{
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
}

static status_t await_child(pid_t child, const patience_t *patience, fault_t *fault)
{
    enum { POLL_MICROSECONDS = 2000 };
    status_t status = STATUS_OK;
    for (double start = seconds_now(); status == STATUS_OK; usleep(POLL_MICROSECONDS)) {
        siginfo_t ending = {0};
        if (waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid == child)
            break;
        if (patience->interrupted && *patience->interrupted)
            status = FAIL(fault, STATUS_INTERRUPTED, "interrupted");
        else if (seconds_now() - start > patience->seconds)
            status = FAIL(fault, STATUS_TIMEOUT, "did not finish within %g s", patience->seconds);
    }
    kill_child(child);
    fault_t how;
    bool ended_well = reap(child, &how);
    return status != STATUS_OK || ended_well ? status : FAIL(fault, STATUS_FAILED, "%s", how.message);
}

status_t run_in_child(errand_t errand, void *context, const patience_t *patience, fault_t *fault)
{
    struct {
        status_t status;
        fault_t fault;
    } *outcome = NULL;
    void *shared = NULL;
    pid_t child = 0;
    TRY(map_shared(sizeof *outcome, &shared, fault));
    outcome = shared;
    status_t status = fork_child(&child, fault);
    if (status == STATUS_OK && child == 0) {
        outcome->status = errand(context, &outcome->fault);
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    if (status == STATUS_OK)
        status = await_child(child, patience, fault);
    if (status == STATUS_OK && outcome->status != STATUS_OK)
        status = FAIL(fault, outcome->status, "%s", outcome->fault.message);
    unmap_shared(shared, sizeof *outcome);
    return status;
}

// NOLINTNEXTLINE(readability-non-const-parameter): every errand has the same type.
static status_t list_into(void *list, fault_t *fault)
{
    (void)fault;
    list_devices(list);
    return STATUS_OK;
}

status_t discover_devices(device_list_t *list, fault_t *fault)
{
    void *shared = NULL;
    TRY(map_shared(sizeof *list, &shared, fault));
    status_t status = run_in_child(list_into, shared, &(patience_t){INFINITY, NULL}, fault);
    memcpy(list, shared, sizeof *list);
    unmap_shared(shared, sizeof *list);
    if (status != STATUS_OK)
        return FAIL(fault, STATUS_UNAVAILABLE, "a runtime failed while listing its devices: %s",
                    fault->message);
    return STATUS_OK;
}
