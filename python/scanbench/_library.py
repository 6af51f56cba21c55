"""libscanbench through ctypes, and the plans that are kept for it."""

from __future__ import annotations

import ctypes
import functools
import itertools
import struct
import threading
from ctypes import byref, c_char_p, c_void_p
from typing import Any, NamedTuple

from . import _cuda, _files

# The numbers and the two structs of scanbench.h.
PRIMITIVES = ("reduce", "inclusive", "exclusive")
LAYOUTS = ("flat", "axis", "offsets", "keys")
OPS = ("sum", "min", "max", "affine", "product", "argmin", "argmax", "logaddexp", "recurrence", "minimum", "maximum")
TYPES = {
    "uint8": 0, "uint16": 1, "int32": 2, "uint32": 3, "int64": 4, "uint64": 5, "float32": 6, "float64": 7,
    "int8": 8, "int16": 9, "float16": 10, "bfloat16": 11, "bool": 0,
}  # fmt: skip
TASK = struct.Struct("N6iQP4Q")
EXTENTS = struct.Struct("10Q32x")  # the middle of scanbench_arrays, which the usual call packs only once
ARRAYS = struct.Struct(f"3Q{EXTENTS.size}sQ")
KEYS_AND_PITCH = struct.Struct("7Q")  # its end, which most calls leave off
NO_ARRAY = (0, 0)

# A plan's scratch memory is a small share of its largest input, so the elements bound the memory.
MOST_PLANS, MOST_ELEMENTS = 64, 1 << 33


class Task(NamedTuple):
    primitive: str
    in_type: str
    out_type: str
    op: str  # a name, or the text of a file
    layout: str
    reverse: bool
    inner: int = 0
    index_bytes: int = 0
    has_pitch: bool = False


@functools.cache
def library() -> ctypes.CDLL:
    loaded = _files.load_library()
    loaded.scanbench_error.restype = c_char_p
    return loaded


def check(status: int) -> None:
    if status:
        raise (ValueError if status == 1 else RuntimeError)(library().scanbench_error().decode(errors="replace"))


class Plan:
    """Is freed once neither the cache nor a call holds it."""

    def __init__(self, card: int | None, queue: int, owner: object, task: Task, graph: int) -> None:
        self.handle = c_void_p()
        self.apply, self.free = library().scanbench_apply, library().scanbench_free
        self.graph = _cuda.GraphWatch(card, graph) if card is not None and graph else None
        self.owner = owner  # of the stream, whose number no other stream may take meanwhile
        self.lock, self.largest, self.last_used = threading.Lock(), 0, 0
        text = None if task.op in OPS else ctypes.create_string_buffer(task.op.encode())
        fields = TASK.pack(
            TASK.size, PRIMITIVES.index(task.primitive), TYPES[task.in_type], TYPES[task.out_type],
            0 if text else OPS.index(task.op), LAYOUTS.index(task.layout), task.reverse, 1 << 46,
            ctypes.addressof(text) if text else 0, task.inner, 1, task.index_bytes, task.has_pitch,
        )  # fmt: skip
        if card is None:
            check(library().scanbench_prepare_opencl(c_void_p(queue), fields, byref(self.handle)))
        else:
            check(library().scanbench_prepare_cuda(_cuda.side_stream(card), fields, byref(self.handle)))

    def __del__(self) -> None:
        if self.handle and not (self.graph and self.graph.is_alive()):
            self.free(self.handle)


plans: dict[tuple[Any, ...], Plan] = {}
plans_lock = threading.Lock()  # for changes
clock = itertools.count()
is_tidy = True  # no plan is freed during a capture, so the next plain call catches up


def take_surplus() -> list[Plan]:
    """Takes the plans of dead graphs out of the cache, and the oldest others until it is within its bounds."""
    surplus, count, elements = [], 0, 0
    for key, plan in sorted(plans.items(), key=lambda item: -item[1].last_used):
        if plan.graph:
            stays = plan.graph.is_alive()
        else:
            count, elements = count + 1, elements + plan.largest
            stays = count <= MOST_PLANS and (count == 1 or elements <= MOST_ELEMENTS)
        if not stays:
            surplus.append(plans.pop(key))
    return surplus


def pack_extents(
    n: int, sizes: tuple[int, int, int], x_offset: int = 0, out_offset: int = 0, offsets: tuple[int, int] = NO_ARRAY,
    gates: tuple[int, int] = NO_ARRAY,
) -> bytes:  # fmt: skip
    """An array is a buffer and an offset."""
    return EXTENTS.pack(n, x_offset, out_offset, *sizes, *offsets, *gates)


def apply(
    queue: tuple[int | None, int, object], task: Task, n: int, x: int, out: int, extents: bytes, rest: bytes = b""
) -> None:
    """Queues a call. `queue` is a card (None for OpenCL), a handle and its owner.

    Calls that may run side by side must not share scratch memory. So each stream has its own plans, as has each graph.
    """
    global is_tidy
    card, handle, owner = queue
    stream = capture = graph = thread = 0
    if card is not None:
        stream = handle or _cuda.LEGACY_STREAM
        if stream != _cuda.LEGACY_STREAM:
            capture, graph = _cuda.find_capture(card, stream)
            thread = threading.get_ident() if stream == _cuda.PER_THREAD_STREAM else 0
    key = (card, handle, thread, capture, task)
    plan = plans.get(key)
    if plan is None or n > plan.largest or not (is_tidy or capture):
        plan = plan or Plan(card, handle, owner, task, graph)
        with plans_lock:
            plan = plans.setdefault(key, plan)
            plan.largest, plan.last_used = max(plan.largest, n), next(clock)
            surplus, is_tidy = [] if capture else take_surplus(), not capture
        del surplus  # outside the lock, since freeing waits for the device
    plan.last_used = next(clock)
    arrays = ARRAYS.pack(ARRAYS.size + len(rest), x, out, extents, stream) + rest
    with plan.lock:
        status = plan.apply(plan.handle, arrays)
    if status:
        check(status)
