"""Each framework's view of the suite's memory, and of what a function returns. Nothing here copies."""

from __future__ import annotations

import ctypes
import importlib
import math
from ctypes import c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

from .case import Refusal, Status, dtype_name

libc = ctypes.CDLL(None)
libc.malloc.restype = c_void_p
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
CAPSULE_NAME = b"dltensor"  # which must outlive each capsule


class ManagedTensor(ctypes.Structure):
    """DLPack's DLManagedTensor, and then room for its shape."""

    _fields_ = (
        ("data", c_void_p), ("device", c_int32 * 2), ("ndim", c_int32),
        ("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16),
        ("shape", c_void_p), ("strides", c_void_p), ("byte_offset", c_uint64),
        ("context", c_void_p), ("deleter", c_void_p), ("lengths", c_int64 * 32),
    )  # fmt: skip


class Borrowed:
    """The suite's memory, for from_dlpack. The suite itself orders all streams round a call."""

    def __init__(self, address: int, shape: tuple[int, ...], type_name: str, card: int | None) -> None:
        self.address, self.shape, self.type_name = address, shape, type_name
        self.device = (1, 0) if card is None else (2, card)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device

    def __dlpack__(self, **_: object) -> object:
        memory = libc.malloc(ctypes.sizeof(ManagedTensor))
        kind = self.type_name.rstrip("0123456789")
        code, bits = {"i": 0, "u": 1, "f": 2, "bf": 4}[kind], int(self.type_name[len(kind) :])
        ManagedTensor.from_address(memory).__init__(  # type: ignore[misc]
            self.address, self.device, len(self.shape), code, bits, 1, memory + ManagedTensor.lengths.offset,
            None, 0, None, ctypes.cast(libc.free, c_void_p), self.shape,
        )  # fmt: skip
        return new_capsule(memory, CAPSULE_NAME, None)


def numpy_dtype(type_name: str) -> Any:
    try:
        return importlib.import_module("ml_dtypes").bfloat16 if type_name == "bf16" else dtype_name(type_name)
    except ImportError:
        raise Refusal(Status.LIMIT, "these arrays need the package ml_dtypes for bf16") from None


class Arrays:
    """NumPy's, on the host. The other frameworks change what differs."""

    name = "numpy"
    keeps_views = True  # from one call to the next

    def __init__(self, card: int | None, queue: int, types: list[str]) -> None:
        self.module: Any = importlib.import_module(self.name)
        self.card = card  # CUDA's number for it
        self.queue: Any = queue
        self.start(types)

    def start(self, types: list[str]) -> None:
        pass

    def view(self, address: int, shape: tuple[int, ...], type_name: str) -> Any:
        dtype = self.module.dtype(numpy_dtype(type_name))
        memory = (c_uint8 * (math.prod(shape) * dtype.itemsize)).from_address(address)
        return self.module.frombuffer(memory, dtype).reshape(shape)

    def is_array(self, result: object) -> bool:
        return isinstance(result, (self.module.ndarray, self.module.generic))

    def finish(self, result: Any) -> None:
        """Ends the timed call, where a framework may still have work to queue."""

    def is_elsewhere(self, result: Any) -> bool:
        return False

    def locate(self, result: Any) -> tuple[Any, int, int]:
        """Returns an array in C order that must be kept, its buffer, and its offset in that."""
        result = self.module.ascontiguousarray(result)
        return result, result.ctypes.data, 0

    def release_memory(self) -> None:
        pass


class Torch(Arrays):
    name = "torch"

    def start(self, types: list[str]) -> None:
        self.module.set_grad_enabled(False)
        self.device = self.module.device("cpu" if self.card is None else f"cuda:{self.card}")
        if self.card is not None and not self.module.cuda.is_available():
            raise Refusal(Status.UNAVAILABLE, "this torch cannot use the card; --device opencl runs it on the host")
        if self.card is not None:
            self.module.cuda.set_device(self.card)

    def view(self, address: int, shape: tuple[int, ...], type_name: str) -> Any:
        return self.module.from_dlpack(Borrowed(address, shape, type_name, self.card))

    def is_array(self, result: object) -> bool:
        return type(result) is self.module.Tensor  # a subclass could put its work off until it is read

    def is_elsewhere(self, result: Any) -> bool:
        return bool(result.device != self.device)

    def locate(self, result: Any) -> tuple[Any, int, int]:
        result = result.contiguous()
        if self.card is not None:
            self.module.cuda.synchronize()
        return result, result.data_ptr(), 0

    def release_memory(self) -> None:
        if self.card is not None and self.module.cuda.memory_reserved() > 1 << 30:
            self.module.cuda.empty_cache()


class CuPy(Arrays):
    name = "cupy"

    def start(self, types: list[str]) -> None:
        self.module.cuda.Device(self.card).use()

    def view(self, address: int, shape: tuple[int, ...], type_name: str) -> Any:
        cuda, dtype = self.module.cuda, self.module.dtype(numpy_dtype(type_name))
        memory = cuda.UnownedMemory(address, math.prod(shape) * dtype.itemsize, None, self.card)
        return self.module.ndarray(shape, dtype, cuda.MemoryPointer(memory, 0))

    def is_array(self, result: object) -> bool:
        return type(result) is self.module.ndarray

    def is_elsewhere(self, result: Any) -> bool:
        return bool(result.device.id != self.card)

    def locate(self, result: Any) -> tuple[Any, int, int]:
        result = self.module.ascontiguousarray(result)
        self.module.cuda.Device().synchronize()
        return result, result.data.ptr, 0

    def release_memory(self) -> None:
        if self.module.get_default_memory_pool().free_bytes() > 1 << 30:
            self.module.get_default_memory_pool().free_all_blocks()


class Jax(Arrays):
    name = "jax"
    keeps_views = False  # it takes an array's values never to change

    def start(self, types: list[str]) -> None:
        self.has_wide_types = any(name.endswith("64") for name in types)
        try:
            self.device = self.module.devices("cpu" if self.card is None else "cuda")[self.card or 0]
        except RuntimeError as error:
            raise Refusal(Status.UNAVAILABLE, f"jax cannot use the device: {error}") from None

    def view(self, address: int, shape: tuple[int, ...], type_name: str) -> Any:
        self.module.config.update("jax_enable_x64", self.has_wide_types)
        self.module.config.update("jax_default_device", self.device)
        if address % 16 and self.card is not None:
            raise Refusal(Status.LIMIT, "jax takes no array at this offset")
        return self.module.dlpack.from_dlpack(Borrowed(address, shape, type_name, self.card))

    def is_array(self, result: object) -> bool:
        return isinstance(result, self.module.Array)

    def finish(self, result: Any) -> None:
        if self.card is None:
            self.module.block_until_ready(result)
        elif self.is_array(result) and not self.is_elsewhere(result):
            result.__dlpack__(stream=self.queue)  # returns once the work is queued, whichever thread queues it

    def is_elsewhere(self, result: Any) -> bool:
        return bool(result.devices() != {self.device})

    def locate(self, result: Any) -> tuple[Any, int, int]:
        return result, result.block_until_ready().unsafe_buffer_pointer(), 0


class PyOpenCL(Arrays):
    name = "pyopencl"

    def start(self, types: list[str]) -> None:
        self.array = importlib.import_module("pyopencl.array").Array
        self.queue = self.module.CommandQueue.from_int_ptr(self.queue)

    def view(self, address: int, shape: tuple[int, ...], type_name: str) -> Any:
        return self.array(self.queue, shape, numpy_dtype(type_name), data=self.module.Buffer.from_int_ptr(address))

    def is_array(self, result: object) -> bool:
        return type(result) is self.array

    def is_elsewhere(self, result: Any) -> bool:
        return bool(result.context != self.queue.context)

    def locate(self, result: Any) -> tuple[Any, int, int]:
        if not result.flags.c_contiguous:
            raise Refusal(Status.WRONG, "returned an array that is not in C order")
        return result, result.base_data.int_ptr if result.size else 0, result.offset


# In the order in which a file's imports are searched.
FRAMEWORKS: dict[str, type[Arrays]] = {kind.name: kind for kind in (Torch, CuPy, Jax, PyOpenCL, Arrays)}
