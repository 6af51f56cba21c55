#include "builds.h"

#include "base/base.h"
#include <setjmp.h>
#include <stdatomic.h>

typedef struct {
    const backend_t *backend;
    device_t *device;
    build_t *builds;
    size_t count;
    atomic_size_t next;
} build_list_t;

static _Thread_local jmp_buf way_out;

static _Noreturn void jump_out(void)
{
    longjmp(way_out, 1);
}

static status_t build_one(const build_list_t *list, build_t *build)
{
    if (setjmp(way_out))
        return FAIL(&build->fault, STATUS_LIMIT, "the host is out of memory");
    return list->backend->build(list->device, build->source, &build->program, &build->fault);
}

// Builds differ much in length, so each thread takes the next that is left, and not a range.
static void take_builds(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part, (void)begin, (void)end;
    build_list_t *list = context;
    void (*callers_handler)(void) = on_no_memory;
    on_no_memory = jump_out;
    for (size_t i; (i = list->next++) < list->count;) {
        build_t *build = &list->builds[i];
        build->program = NULL;
        build->status = list->backend->enter(list->device, &build->fault);
        if (build->status == STATUS_OK) {
            build->status = build_one(list, build);
            list->backend->leave(list->device);
        }
    }
    on_no_memory = callers_handler;
}

void build_programs(const backend_t *backend, device_t *device, build_t *builds, size_t count)
{
    parallel_for(count, 1, take_builds, &(build_list_t){backend, device, builds, count, 0});
}
