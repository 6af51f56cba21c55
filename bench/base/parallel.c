#include "base.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    range_task_t task;
    void *context;
    uint64_t begin, end;
    pthread_t thread;
    unsigned number;
    bool on_thread;
} part_t;

static void *run_part(void *argument)
{
    const part_t *part = argument;
    part->task(part->context, part->number, part->begin, part->end);
    return NULL;
}

size_t usable_threads(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? min_u64((uint64_t)CPU_COUNT(&allowed), MAX_THREADS)
               : 1;
}

// Threads live for one call, so none is left spinning while a CPU device is timed.
void parallel_for(uint64_t count, uint64_t grain, range_task_t task, void *context)
{
    if (count < 2 * grain) {
        task(context, 0, 0, count);
        return;
    }
    part_t parts[MAX_THREADS];
    unsigned part_count = (unsigned)min_u64(usable_threads(), count / grain);
    for (unsigned i = 0; i < part_count; i++) {
        part_t *part = &parts[i];
        *part = (part_t){.task = task, .context = context, .number = i};
        part->begin = count * i / part_count;
        part->end = count * (i + 1) / part_count;
        part->on_thread = i + 1 < part_count && pthread_create(&part->thread, NULL, run_part, part) == 0;
        if (!part->on_thread)
            run_part(part);
    }
    for (unsigned i = 0; i < part_count; i++)
        if (parts[i].on_thread)
            pthread_join(parts[i].thread, NULL);
}

typedef struct {
    char *to;
    const char *from;
} copy_job_t;

static void copy_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const copy_job_t *job = context;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

void parallel_copy(void *to, const void *from, uint64_t bytes)
{
    parallel_for(bytes, MIB, copy_range, &(copy_job_t){to, from});
}
