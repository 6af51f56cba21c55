// Child processes. Devices are used only in these, so that a crash or a hang cannot take the program along.
#ifndef SCANBENCH_CHILD_H
#define SCANBENCH_CHILD_H

#include "device/device.h"
#include <signal.h>
#include <stdio.h>
#include <sys/types.h>

// Zeroed memory that later children share with this process.
status_t map_shared(size_t bytes, void **memory, fault_t *fault);
void unmap_shared(void *memory, size_t bytes);

// The child dies with its parent, leaves Ctrl-C to it, and keeps a runtime's chatter off standard output.
status_t fork_child(pid_t *child, fault_t *fault);
void kill_child(pid_t child);
// Waits for the child. Returns whether it ended well, and otherwise says how.
bool reap(pid_t child, fault_t *how);
// Whether a text that holds what reap said tells of a signal that the child did not bring on itself.
bool was_killed_from_outside(const char *reason);

// A file with no name, in which a child leaves text for its parent.
status_t open_spool(FILE **spool, fault_t *fault);
// Appends the spool's text, and closes it.
void drain_spool(FILE *spool, text_t *text);

typedef struct {
    double seconds;
    const volatile sig_atomic_t *interrupted; // may be NULL
} patience_t;

// Only its status, its fault, and what it writes to files or shared memory come back.
typedef status_t (*errand_t)(void *context, fault_t *fault);
status_t run_in_child(errand_t errand, void *context, const patience_t *patience, fault_t *fault);

// As list_devices, but in a child, which leaves this process free to fork.
status_t discover_devices(device_list_t *list, fault_t *fault);

#endif
