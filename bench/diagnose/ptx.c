#include "diagnose.h"
#include "measure/child.h"
#include "user/user_kernel.h"

#include <math.h>

typedef struct {
    const device_facts_t *device;
    const plan_t *plan;
    const user_kernel_t *kernel;
    FILE *out;
} ptx_order_t;

static status_t compile_in_child(void *context, fault_t *fault)
{
    const ptx_order_t *order = context;
    text_t source = {0}, ptx = {0};
    status_t status = assemble_source(order->plan, order->device, &source, fault);
    if (status == STATUS_OK)
        status = backends[order->device->backend]->write_ptx(order->device, source.chars, &ptx, fault);
    if (status == STATUS_FAILED)
        explain_build_error(order->kernel, fault);
    fputs(text_chars(&ptx), order->out);
    text_free(&source);
    text_free(&ptx);
    return status;
}

status_t compile_to_ptx(const replay_t *only, const plan_t *plan, text_t *ptx, fault_t *fault)
{
    ptx_order_t order = {only->device, plan, only->c.algorithm->user, NULL};
    TRY(open_spool(&order.out, fault));
    status_t status = run_in_child(compile_in_child, &order, &(patience_t){INFINITY, NULL}, fault);
    drain_spool(order.out, ptx);
    return status;
}
