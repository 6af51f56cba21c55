// A kernel from a user's file, which becomes an algorithm like any other. docs/kernels.md has the contract.
#ifndef SCANBENCH_USER_KERNEL_H
#define SCANBENCH_USER_KERNEL_H

#include "plan/plan.h"

typedef enum { SCHEDULE_PER_TILE, SCHEDULE_SINGLE_LAUNCH } schedule_t;

enum { MAX_LISTED = 32 };

// With a count of 0, the header allows any value.
typedef struct {
    unsigned values[MAX_LISTED];
    unsigned count;
} listed_t;

bool listed_allows(const listed_t *list, unsigned value);

// What the file's opening comment says.
typedef struct {
    primitive_t primitive;
    schedule_t schedule;
    listed_t types, ops; // table indices; never empty
    listed_t wg, items;
    uint64_t scratch_in_all, scratch_per_group;
} kernel_header_t;

status_t parse_kernel_header(const char *text, const char *path, kernel_header_t *header, fault_t *fault);

enum { KERNEL_NAME_SIZE = 128 };

struct user_kernel {
    algorithm_t algorithm;
    kernel_header_t header;
    backend_id_t backend;
    const char *path;
    char path_in_source[256];     // as compilers are told it, with nothing that they could trip on
    char name[KERNEL_NAME_SIZE];  // the file's stem
    char entry[KERNEL_NAME_SIZE]; // the kernel function's
    text_t text, compiled;        // as it was written, and as compilers get it
    size_t needs_linkage_at;      // where extern "C" must go in the text; SIZE_MAX for nowhere
    bool has_trace;
    bool
        synchronises_groups; // it has atomics or volatile accesses, as it needs to pass values between groups
};

// Sets the back end and the name that the path stands for.
status_t name_user_kernel(user_kernel_t *kernel, const char *path, fault_t *fault);
// Keeps a pointer to the path. After a failure the kernel must still be freed.
status_t user_kernel_read(user_kernel_t *kernel, const char *path, fault_t *fault);
void user_kernel_free(user_kernel_t *kernel);
// Fills in what the text says of the kernel function, and checks its parameters against the header.
status_t read_signature(user_kernel_t *kernel, fault_t *fault);
PLANNER(plan_user);

// A correct kernel to start from.
void write_starter_kernel(primitive_t primitive, backend_id_t backend, text_t *text);

// Puts the first error's file, line and column ahead of the compiler's log, which the fault holds.
// `kernel` may be NULL.
void explain_build_error(const user_kernel_t *kernel, fault_t *fault);

// What kernels/lib/trace.cl writes. The buffer starts with one record, whose `group` counts the rest.
typedef struct {
    uint64_t group, bits;
    uint32_t site, work_item;
    uint32_t kind, bytes; // a kind_t, and the width of the value as the kernel had it
} trace_record_t;

enum { MAX_TRACE_RECORDS = 1 << 20 };

// Turns on each TRACE of an assembled source, and gives each of the plan's kernels a last parameter, a
// pointer to the buffer. `labels` gets a line for each site.
void add_tracing(text_t *source, const plan_t *plan, backend_id_t backend, text_t *labels);

#endif
