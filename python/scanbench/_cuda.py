"""The few calls to NVIDIA's driver that the library leaves to its caller."""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_uint64, c_void_p
from typing import Any

from . import _files

LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
NON_BLOCKING = NO_DESTRUCTOR_SYNC = MOVE_REFERENCE = 1

libc = ctypes.CDLL(None)


@functools.cache
def driver() -> ctypes.CDLL:
    _files.load_nvrtc()
    return ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: Any) -> None:
    status, text = getattr(driver(), name)(*arguments), c_char_p()
    if status:
        driver().cuGetErrorString(status, byref(text))
        raise RuntimeError(f"{name}: {(text.value or b'unknown error').decode()}")


@functools.cache
def primary_context(card: int) -> c_void_p:
    """The one that every framework uses."""
    device, context = c_int(), c_void_p()
    call("cuDeviceGet", byref(device), card)
    call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


@contextlib.contextmanager
def on_card(card: int) -> Iterator[None]:
    call("cuCtxPushCurrent_v2", primary_context(card))
    try:
        yield
    finally:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))


@functools.cache
def side_stream(card: int) -> c_void_p:
    """Plans are prepared on this, so that a call can compile while its own stream is being captured."""
    stream = c_void_p()
    with on_card(card):
        call("cuStreamCreate", byref(stream), NON_BLOCKING)
    return stream


def wait_for_default_stream(card: int) -> None:
    with on_card(card):
        call("cuStreamSynchronize", c_void_p(LEGACY_STREAM))


def find_capture(stream: int) -> tuple[int, int]:
    """Returns a number for the stream's capture and its graph, or zeros. The library reports a bad stream."""
    status, number, graph = c_int(), c_uint64(), c_void_p()
    if stream > LEGACY_STREAM:
        driver().cuStreamGetCaptureInfo_v2(c_void_p(stream), byref(status), byref(number), byref(graph), None, None)
    return (number.value + 1, graph.value or 0) if status.value else (0, 0)


class GraphWatch:
    """Tells when a graph and all its instances are gone.

    CUDA says so on a thread of its own, which must not wait for Python. So it only posts a semaphore.
    """

    def __init__(self, card: int, graph: int) -> None:
        libc.malloc.restype = c_void_p
        self.semaphore: c_void_p | None = c_void_p(libc.malloc(64))
        libc.sem_init(self.semaphore, 0, 0)
        token = c_void_p()
        with on_card(card):
            call("cuUserObjectCreate", byref(token), self.semaphore, libc.sem_post, 1, NO_DESTRUCTOR_SYNC)
            call("cuGraphRetainUserObject", c_void_p(graph), token, 1, MOVE_REFERENCE)
        self.try_wait, self.free = libc.sem_trywait, libc.free  # the module may be gone when Python exits

    def is_alive(self) -> bool:
        if self.semaphore and self.try_wait(self.semaphore) == 0:
            self.free(self.semaphore)
            self.semaphore = None
        return self.semaphore is not None
