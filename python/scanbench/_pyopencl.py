"""PyOpenCL's arrays. It copies only dense ones, and has no halves, so copies need a kernel of our own."""

from __future__ import annotations

import functools
import numbers
import threading
from typing import Any

import numpy

from ._frameworks import Framework, Queue

C_TYPES = {
    "bool": "uchar", "int8": "char", "uint8": "uchar", "int16": "short", "uint16": "ushort", "int32": "int",
    "uint32": "uint", "int64": "long", "uint64": "ulong", "float16": "half", "float32": "float", "float64": "double",
}  # fmt: skip


def write_copy(to: str, source: str, ndim: int) -> str:
    """The kernel takes the length of each axis and its two strides in bytes, from the last axis to the first."""
    if to not in C_TYPES or source not in C_TYPES:
        raise TypeError(f"PyOpenCL's arrays cannot be copied from {source} to {to}")
    from_at, to_at = f"(global {C_TYPES[source]} *)(from + f)", f"(global {C_TYPES[to]} *)(to + t)"
    value = f"vload_half(0, {from_at})" if source == "float16" else f"*{from_at}"
    store = f"*{to_at} = {value}{' != 0' * (to == 'bool')}"
    if to == "float16":
        store = f"vstore_half({'(float)' * (source != 'float64')}{value}, 0, {to_at})"
    axes = "".join(f", long n{k}, long t{k}, long f{k}" for k in range(ndim))
    steps = "".join(f"t += i % n{k} * t{k}; f += i % n{k} * f{k}; i /= n{k}; " for k in range(ndim))
    return f"""kernel void copy(global char *to, long t, global char *from, long f{axes})
        {{ long i = get_global_id(0); {steps}{store}; }}"""


class PyOpenCL(Framework):
    has_streams = False  # each array has its events

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.lock = threading.Lock()  # a kernel holds its arguments
        self.build = functools.lru_cache(64)(lambda context, text: module.Program(context, text).build().copy)

    def check(self, x: Any, role: str) -> None:
        if x.queue is None and role == "x":
            raise ValueError("x has no queue; give x.with_queue(queue)")

    def device(self, x: Any) -> Any:
        return x.context

    def is_dense(self, x: Any) -> bool:
        return bool(x.flags.c_contiguous and x.offset % x.dtype.itemsize == 0)

    def unit_stride(self, x: Any) -> int:
        return 0 if x.offset % x.dtype.itemsize else int(x.dtype.itemsize)

    def read(self, x: Any) -> int:
        return int(x.get()[0])

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str) -> Any:
        return self.module.array.empty(like.queue, shape, type_name, allocator=like.allocator)

    def assign(self, to: Any, values: Any, queue: Any = None) -> None:
        queue = queue or to.queue
        if to.size == 0:
            return
        if isinstance(values, numbers.Real):
            values = self.module.array.to_device(queue, numpy.array(values, to.dtype))
        strides = [step * (length > 1) for length, step in zip(values.shape, values.strides)]
        axes = zip(to.shape[::-1], to.strides[::-1], strides[::-1] + [0] * to.ndim)
        sizes = [numpy.int64(number) for axis in axes for number in axis]
        with self.lock:
            kernel = self.build(to.context, write_copy(self.name(to.dtype), self.name(values.dtype), to.ndim))
            event = kernel(
                queue, (to.size,), None, to.base_data, numpy.int64(to.offset), values.base_data,
                numpy.int64(values.offset), *sizes, wait_for=to.events + values.events,
            )  # fmt: skip
        to.add_event(event)

    def deliver(self, out: Any, result: Any) -> None:
        if result is not out:
            self.assign(out, result, result.queue)

    def locate(self, x: Any) -> tuple[int, int]:
        if isinstance(x.base_data, getattr(self.module, "SVMPointer", ())):
            raise TypeError("scanbench takes PyOpenCL's arrays in buffers, not in shared virtual memory")
        return (x.base_data.int_ptr, x.offset // x.dtype.itemsize) if x.size else (0, 0)

    def queue(self, x: Any, *others: Any) -> Queue:
        events = [event for array in (x, *others) if array is not None for event in array.events]
        if events:
            self.module.enqueue_barrier(x.queue, wait_for=events)
        return None, x.queue.int_ptr, x.queue

    def finish(self, result: Any, *inputs: Any) -> None:
        result.add_event(self.module.enqueue_marker(inputs[0].queue))
