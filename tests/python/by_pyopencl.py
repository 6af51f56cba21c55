# primitive: scan-inclusive
# types: u32
# arrays: pyopencl
# size-min: 1
# size-max: 256
# in-place: no
import functools

import numpy as np
import pyopencl as cl

SOURCE = """
__kernel void scan_tile(__global const uint *x, __global uint *out, uint n, uint waits)
{
    __local uint tile[256];
    uint i = get_local_id(0), sum = 0;
    tile[i] = i < n ? x[i] : 0;
    if (waits)
        barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k <= i; k++)
        sum += tile[k];
    if (i < n)
        out[i] = sum;
}
"""


@functools.cache
def build(context):
    return cl.Program(context, SOURCE).build().scan_tile


def returns(x, queue, waits=1):
    result = x.copy()
    build(queue.context)(queue, (256,), (256,), x.data, result.data, np.uint32(x.size), np.uint32(waits))
    return result


def races(x, queue):
    return returns(x, queue, 0)


def returns_to_host(x, queue):
    return returns(x, queue).get()
