// primitive: reduce
// schedule: single-launch
// types: u32
// ops: sum
// wg: 128
// items: 1
//
// Every work-item adds to the one result.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, __global uint *scratch, ulong n)
{
    atomic_add(out, AT(FIRST + ME)); // planted
}
