"""libscanbench through ctypes, and the plans that are kept for it."""

from __future__ import annotations

import ctypes
import functools
import itertools
import struct
import threading
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_void_p
from typing import Any, NamedTuple, Optional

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
ARRAYS = struct.Struct("3Q48s4Q32x2Q48s")  # with two stretches that the calls of one kind pack only once
SIX = struct.Struct("6Q")
# Takes a card, a stream, its owner, whether it may be under capture, and x, the offsets or keys, the gates and out.
Bound = Callable[[Optional[int], int, object, bool, int, int, int, int], None]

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
        self.free = library().scanbench_free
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
        self.apply = functools.partial(library().scanbench_apply, c_void_p.from_param(self.handle.value))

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


def find_plan(card: int | None, stream: int, owner: object, task: Task, n: int) -> Plan:
    """Calls that may run side by side must not share scratch memory. So each stream or graph has its own plans."""
    global is_tidy
    key: tuple[Any, ...] = (card, stream, task)
    capture, graph = (0, 0) if card is None else _cuda.find_capture(stream)
    if capture or (card is not None and stream == _cuda.PER_THREAD_STREAM):
        key += (capture, stream == _cuda.PER_THREAD_STREAM and threading.get_ident())
    plan = plans.get(key)
    if plan is None or n > plan.largest or not (is_tidy or capture):
        plan = plan or Plan(card, stream, owner, task, graph)
        with plans_lock:
            plan = plans.setdefault(key, plan)
            plan.largest, plan.last_used = max(plan.largest, n), next(clock)
            surplus, is_tidy = [] if capture else take_surplus(), not capture
        del surplus  # outside the lock, since freeing waits for the device
    return plan


def bind(
    task: Task, n: int, sizes: tuple[int, int, int], starts: Sequence[int] = (0,) * 6, runs: Sequence[int] = (0, 0),
    pitch: int = 0,
) -> Bound:  # fmt: skip
    """Returns a function that queues such calls, given their buffers.

    `runs` are the buffers for the runs' keys and count. `starts` are the offsets into the function's, and into those.
    """
    x_start, index_start, gates_start, out_start, keys_start, count_start = starts
    has_keys = task.layout == "keys"
    offsets_start = 0 if has_keys else index_start
    extents = SIX.pack(n, x_start, out_start, *sizes)
    end = SIX.pack(index_start - offsets_start, runs[0], keys_start, runs[1], count_start, pitch)
    pack, size, legacy = ARRAYS.pack, ARRAYS.size, _cuda.LEGACY_STREAM

    def queue_call(
        card: int | None, stream: int, owner: object, may_be_captured: bool, x: int, index: int, gates: int, out: int
    ) -> None:
        plan = plans.get((card, stream, task))
        if may_be_captured or plan is None or n > plan.largest or not is_tidy:
            plan = find_plan(card, stream, owner, task, n)
        plan.last_used = next(clock)
        arrays = pack(
            size, x, out, extents, 0 if has_keys else index, offsets_start, gates, gates_start,
            0 if card is None else stream or legacy, index if has_keys else 0, end,
        )  # fmt: skip
        with plan.lock:
            status = plan.apply(arrays)
        if status:
            check(status)

    return queue_call
