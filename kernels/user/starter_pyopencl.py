# primitive: scan-inclusive
# types: u32, f32
# size-min: 1
#
# Sums with PyOpenCL. `bench-run check --kernel FILE.py` looks for faults, and docs/python.md has the contract.
import functools

import pyopencl as cl
from pyopencl.array import Array

SOURCE = """
// Each work-item has one chunk of the array.
__kernel void total_chunks(__global const T *x, __global T *totals, ulong N, ulong chunk)
{
    T item = 0;
    for (ulong i = get_global_id(0) * chunk; i < min(N, (get_global_id(0) + 1) * chunk); i++)
        item += x[i];
    totals[get_global_id(0)] = item;
}

__kernel void scan_chunks(__global const T *x, __global T *out, __global const T *totals, ulong N, ulong chunk)
{
    T carry = 0, sum = 0;
    for (size_t earlier = 0; earlier < get_global_id(0); earlier++)
        carry += totals[earlier];
    for (ulong i = get_global_id(0) * chunk; i < min(N, (get_global_id(0) + 1) * chunk); i++) {
        T prev_item = carry + sum;
        sum += x[i];
        T item = carry + sum;
        out[i] = item;
    }
}
"""
WG, MOST_GROUPS = 64, 64


@functools.cache
def prepare(context: cl.Context, c_type: str) -> tuple[cl.Kernel, cl.Kernel, cl.Buffer]:
    program = cl.Program(context, SOURCE).build([f"-DT={c_type}"])
    return program.total_chunks, program.scan_chunks, cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * WG * MOST_GROUPS)


def scan(x: Array, out: Array, queue: cl.CommandQueue) -> None:
    total_chunks, scan_chunks, totals = prepare(queue.context, "float" if x.dtype.kind == "f" else "uint")
    chunks = WG * min(MOST_GROUPS, x.size // WG**2 + 1)
    n, chunk = cl.cltypes.ulong(x.size), cl.cltypes.ulong(-(-x.size // chunks))
    total_chunks(queue, (chunks,), (WG,), x.data, totals, n, chunk)
    scan_chunks(queue, (chunks,), (WG,), x.data, out.data, totals, n, chunk)
