// primitive: reduce
// schedule: host
// keys: yes
// index-types: i32, i64
// inner: yes
// size-min: 1
// size-max: 2^14
//
// One work-item walks each column, which on a GPU takes seconds for a large array.
#include <scanbench_program.h>

int scanbench_setup(scanbench_call *call)
{
    return scanbench_build(call, "by-key.cl", "-DKEY=%s", call->index_bytes == 4 ? "uint" : "ulong");
}

int scanbench_launch(scanbench_call *call)
{
    return scanbench_run(call, "walk", call->inner, 1, call->in, call->keys, call->out, call->run_keys,
                         call->run_count, call->n / call->inner, call->inner);
}
