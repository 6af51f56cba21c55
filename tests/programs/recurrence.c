// primitive: scan-inclusive
// schedule: host
// types: f32
// ops: recurrence
// shape: yes
// reverse: yes
// size-min: 1
#include <scanbench_program.h>

int scanbench_setup(scanbench_call *call)
{
    return scanbench_build(call, "recurrence.cl", "-DREVERSE=%d", call->reverse);
}

int scanbench_launch(scanbench_call *call)
{
    return scanbench_run(call, "walk", call->n / call->length, 1, call->in, call->gates, call->out, call->length,
                         call->inner);
}
