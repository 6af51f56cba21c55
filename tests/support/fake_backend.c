#include "fake_backend.h"

#include <string.h>

fake_t fake;

double fake_clock(void)
{
    return fake.now_us * 1e-6;
}

static status_t enter(device_t *device, fault_t *fault)
{
    (void)device, (void)fault;
    return STATUS_OK;
}

static void leave(device_t *device)
{
    (void)device;
}

static status_t allocate(device_t *device, uint64_t bytes, buffer_t **buffer, fault_t *fault)
{
    (void)device, (void)bytes, (void)fault;
    *buffer = (buffer_t *)&fake;
    return STATUS_OK;
}

static void release(device_t *device, buffer_t *buffer)
{
    (void)device, (void)buffer;
}

static status_t fill(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault)
{
    (void)device, (void)to, (void)byte, (void)bytes, (void)fault;
    fake.fills++;
    return STATUS_OK;
}

// A program is its text. Several threads may build at once.
static status_t build(device_t *device, const char *source, program_t **program, fault_t *fault)
{
    (void)device, (void)fault;
    *program = (program_t *)source;
    __atomic_fetch_add(&fake.builds, 1, __ATOMIC_RELAXED);
    return STATUS_OK;
}

// A kernel that is not in the text, or that a #define leaves out, would otherwise fail only on a device.
static status_t find_kernel(program_t *program, const char *name, kernel_t **kernel, fault_t *fault)
{
    const char *source = (const char *)program;
    *kernel = (kernel_t *)strstr(source, name);
    bool is_left_out = strcmp(name, "post_totals") == 0 && !strstr(source, "#define TOTALS_FIRST 1");
    return *kernel && !is_left_out ? STATUS_OK : FAIL(fault, STATUS_FAILED, "there is no %s", name);
}

static uint64_t work_group_limit(device_t *device, kernel_t *kernel)
{
    (void)device, (void)kernel;
    return fake.work_group_limit;
}

static void release_program(program_t *program)
{
    (void)program;
}

static status_t enqueue(device_t *device, const command_t *command, fault_t *fault)
{
    (void)device, (void)command, (void)fault;
    fake.launches++;
    return STATUS_OK;
}

static status_t finish(device_t *device, fault_t *fault)
{
    (void)device, (void)fault;
    fake.now_us++;
    return STATUS_OK;
}

static status_t time_commands(device_t *device, const command_t *hold, const command_t *commands,
                              size_t count, timing_t *timing, fault_t *fault)
{
    (void)device, (void)fault;
    double microseconds = 1 + (double)(count * commands[0].arguments[1].offset) * 1e-3;
    fake.now_us += fake.wait_us + microseconds;
    timing->microseconds = microseconds * fake.timer_factor;
    timing->held = (double)hold->arguments[1].offset * 1e-3 >= fake.hold_needed_us;
    return STATUS_OK;
}

const backend_t fake_backend = {.enter = enter,
                                .leave = leave,
                                .allocate = allocate,
                                .release = release,
                                .fill = fill,
                                .build = build,
                                .find_kernel = find_kernel,
                                .work_group_limit = work_group_limit,
                                .release_program = release_program,
                                .enqueue = enqueue,
                                .finish = finish,
                                .time = time_commands};
