"""What differs between the frameworks' arrays. A framework is imported only by its user."""

from __future__ import annotations

import functools
import importlib
import math
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from . import _cuda, _dlpack
from ._library import Bound

Queue = tuple[Any, int, object]  # a card (None for OpenCL), a stream and its owner
# Takes x, and offsets or keys, gates and out, or Nones. Returns the result, or None if the arrays do not suit it.
Shortcut = Callable[[Any, Any, Any, Any], Any]


class Framework:
    """Arrays that behave as NumPy's do. `like` is an array whose device is meant."""

    is_mutable = True
    has_streams = True  # which order all its work, so that a call needs no more than to be queued
    dlpack_stream: int | None = _dlpack.NO_WAIT

    def __init__(self, module: Any) -> None:
        self.module = module
        self.name = functools.cache(self.find_name)

    def find_name(self, dtype: Any) -> str:
        found = numpy.dtype(dtype)
        return str(found.name if found.isnative else found)

    def device(self, x: Any) -> Any:
        return x.device

    def form_beside(self, x: Any, other: Any, role: str) -> tuple[tuple[int, ...], Any]:
        """Returns the shape and type of another argument, which must be an array on x's device."""
        if framework_of(other, role) is not self:
            raise TypeError(f"{role} is a {name_type(other)}, and x is a {name_type(x)}")
        if self.device(other) != self.device(x):
            raise ValueError(f"{role} is on {self.device(other)}, and x is on {self.device(x)}")
        if role == "out" and not self.is_mutable:
            raise TypeError(f"out is a {name_type(other)}, which cannot be changed")
        return other.shape, other.dtype

    def check(self, x: Any, role: str) -> None:
        """Refuses an array of this framework that the library cannot reach."""

    def is_dense(self, x: Any) -> bool:
        return x.flags.c_contiguous  # type: ignore[no-any-return]

    def is_ready(self, x: Any, type_name: str) -> bool:
        return self.is_dense(x) and self.name(x.dtype) == type_name

    def strides(self, x: Any) -> Sequence[int]:
        return x.strides  # type: ignore[no-any-return]

    def unit_stride(self, x: Any) -> int:
        """That of neighbouring elements; 0 if the library cannot take the array's memory as it is."""
        return int(x.dtype.itemsize)

    def pitch(self, x: Any) -> int:
        """Returns the elements from one row to the next, if gaps between the rows are all that x has; else 0."""
        strides, unit = self.strides(x), self.unit_stride(x)
        if not unit or x.ndim < 2 or strides[-1] != unit or strides[-2] % unit or strides[-2] <= x.shape[-1] * unit:
            return 0
        is_even = all(strides[i] == strides[i + 1] * x.shape[i + 1] for i in range(x.ndim - 2))
        return strides[-2] // unit if is_even else 0

    def take_first(self, x: Any, count: int) -> Any:
        """A copy, so that the rest can be freed."""
        return x[:count].copy()

    def read(self, x: Any) -> int:
        """Waits for an array's only element."""
        return int(x.item())

    def transpose(self, x: Any, order: Sequence[int]) -> Any:
        return x.transpose(tuple(order))

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str) -> Any:
        raise NotImplementedError

    def assign(self, to: Any, values: Any) -> None:
        """Copies a number or an array, which it converts and broadcasts."""
        raise NotImplementedError

    def dense(self, like: Any, values: Any, type_name: str, shape: tuple[int, ...] | None = None) -> Any:
        """Returns an array or a number in C order and of this type and shape, with a copy only if that takes one."""
        has_shape = shape is None or (not isinstance(values, numbers.Real) and values.shape == shape)
        if has_shape and self.is_ready(values, type_name):
            return values
        return self.copy(like, values, type_name, values.shape if shape is None else shape)

    def copy(self, like: Any, values: Any, type_name: str, shape: tuple[int, ...]) -> Any:
        result = self.empty(like, shape, type_name)
        self.assign(result, values)
        return result

    def deliver(self, out: Any, result: Any) -> None:
        if result is not out:
            self.assign(out, result)

    def shortcut(self, bound: Bound, shape: tuple[int, ...], type_name: str) -> Shortcut:
        """For the calls of one kind that need no more than to be queued."""

        def queue_call(x: Any, index: Any, gates: Any, out: Any) -> Any:
            if not all(array is None or self.is_dense(array) for array in (x, index, gates, out)):
                return None
            out = self.empty(x, shape, type_name) if out is None else out
            buffers = [0 if array is None else self.locate(array)[0] for array in (x, index, gates, out)]
            card, stream, owner = self.queue(x)
            bound(card, stream, owner, stream > _cuda.LEGACY_STREAM, *buffers)
            return out

        return queue_call

    def run(self, launch: Callable[..., Any], call: Any, x: Any, bounds: Any, gates: Any, out: Any) -> Any:
        return launch(self, call, x, bounds, gates, out)

    def locate(self, x: Any) -> tuple[int, int]:
        """Returns a buffer, and an offset in elements."""
        return (_dlpack.find_address(x, self.dlpack_stream) if x.size else 0), 0

    def queue(self, x: Any, *others: Any) -> Queue:
        """Returns the stream on which these arrays, or Nones, are ready."""
        raise NotImplementedError

    def finish(self, result: Any, *inputs: Any) -> None:
        """Tells the framework of a call that has been queued."""

    def pad(self, x: Any, axis: int) -> Any:
        """Puts a 0 before each line, where arrays are not mutable."""
        raise NotImplementedError


class Torch(Framework):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.mark_changed = module.autograd.graph.increment_version  # a backward pass may need the old values

    def find_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.") if isinstance(dtype, self.module.dtype) else super().find_name(dtype)

    def check(self, x: Any, role: str) -> None:
        if not x.is_cuda:
            raise TypeError(f"{role} is a torch.Tensor on {'the host' if x.is_cpu else x.device}, not on a CUDA card")
        if x.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError(f"{role} requires a gradient; call scanbench.torch.scan, or detach it")

    def form_beside(self, x: Any, other: Any, role: str) -> tuple[tuple[int, ...], Any]:
        if type(other) is type(x) and other.device == x.device and not other.requires_grad:  # the usual, and quicker
            return other.shape, other.dtype
        return super().form_beside(x, other, role)

    def is_dense(self, x: Any) -> bool:
        return x.is_contiguous() and not x.is_neg()

    def strides(self, x: Any) -> Sequence[int]:
        return x.stride()  # type: ignore[no-any-return]

    def unit_stride(self, x: Any) -> int:
        return 0 if x.is_neg() else 1

    def take_first(self, x: Any, count: int) -> Any:
        return x[:count].clone()

    def transpose(self, x: Any, order: Sequence[int]) -> Any:
        return x.permute(order)

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str) -> Any:
        return like.new_empty(shape, dtype=getattr(self.module, type_name))

    def shortcut(self, bound: Bound, shape: tuple[int, ...], type_name: str) -> Shortcut:
        """Each call of a function shows in a loop of small scans, so this one makes few."""
        inner, dtype = self.module._C, getattr(self.module, type_name)
        current_card, current_stream = inner._cuda_getDevice, inner._cuda_getCurrentRawStream
        allocate = inner._dynamo.guards._empty_strided_cuda  # as compiled code does, in half the time
        strides = tuple(math.prod(shape[i + 1 :]) for i in range(len(shape)))
        mark_changed, is_captured = self.mark_changed, inner._cuda_isCurrentStreamCapturing

        def queue_call(x: Any, index: Any, gates: Any, out: Any) -> Any:
            card = x.get_device()
            if (
                not x.is_contiguous() or x.is_neg() or card != current_card()
                or (index is not None and (not index.is_contiguous() or index.is_neg()))
                or (gates is not None and (not gates.is_contiguous() or gates.is_neg()))
                or (out is not None and (not out.is_contiguous() or out.is_neg()))
            ):  # fmt: skip
                return None
            result = allocate(shape, strides, dtype) if out is None else out
            stream = current_stream(card)
            bound(
                card, stream, None, stream != 0 and is_captured(), x.data_ptr(),
                0 if index is None else index.data_ptr(), 0 if gates is None else gates.data_ptr(), result.data_ptr(),
            )  # fmt: skip
            if out is not None:
                mark_changed(out)
            return result

        return queue_call

    def assign(self, to: Any, values: Any) -> None:
        (to.fill_ if isinstance(values, numbers.Real) else to.copy_)(values)

    def deliver(self, out: Any, result: Any) -> None:
        super().deliver(out, result)
        self.mark_changed(out)

    def locate(self, x: Any) -> tuple[int, int]:
        return x.data_ptr(), 0  # what DLPack would give, some microseconds sooner

    def queue(self, x: Any, *others: Any) -> Queue:
        card = x.get_device()
        return card, self.module._C._cuda_getCurrentRawStream(card), None  # the public call takes microseconds


class CuPy(Framework):
    def empty(self, like: Any, shape: tuple[int, ...], type_name: str) -> Any:
        with like.device:
            return self.module.empty(shape, type_name)

    def assign(self, to: Any, values: Any) -> None:
        with to.device:
            to[...] = values

    def queue(self, x: Any, *others: Any) -> Queue:
        stream = self.module.cuda.get_current_stream(x.device.id)
        return x.device.id, stream.ptr, stream


class Jax(Framework):
    """It shows no stream, and may reuse an array's memory once Python drops that. So a call waits, before and after."""

    is_mutable = has_streams = False
    dlpack_stream = _dlpack.DEFAULT_STREAM

    def check(self, x: Any, role: str) -> None:
        if isinstance(x, self.module.core.Tracer):
            raise TypeError(f"{role} is being traced by JAX; call scanbench outside jit, grad and vmap")
        if len(x.devices()) > 1:
            raise ValueError(f"{role} is spread over several devices")
        if self.device(x).platform not in ("gpu", "cuda"):
            raise TypeError(f"{role} is a jax.Array on {self.device(x)}, which is the host or no CUDA card")

    def device(self, x: Any) -> Any:
        return next(iter(x.devices()))

    def is_dense(self, x: Any) -> bool:
        layout = x.format.layout
        return layout is None or tuple(layout.major_to_minor) == tuple(range(x.ndim))

    def strides(self, x: Any) -> Sequence[int]:
        return range(x.ndim, 0, -1)  # its transposes are copies, so no other order is worth a try

    def unit_stride(self, x: Any) -> int:
        return 0

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str) -> Any:
        return self.module.numpy.zeros(shape, type_name)

    def copy(self, like: Any, values: Any, type_name: str, shape: tuple[int, ...]) -> Any:
        jnp = self.module.numpy
        return jnp.broadcast_to(jnp.asarray(values).astype(type_name), shape).reshape(-1)

    def pad(self, x: Any, axis: int) -> Any:
        return self.module.numpy.pad(x, [(int(i == axis), 0) for i in range(x.ndim)])

    def run(self, launch: Callable[..., Any], call: Any, x: Any, bounds: Any, gates: Any, out: Any) -> Any:
        jax = self.module
        with jax.enable_x64(True), jax.default_device(self.device(x)), jax.ensure_compile_time_eval():
            result = launch(self, call, x, bounds, gates, out)
            result = jax.device_put(result, self.device(x)) if x.committed else result
        return tuple(map(self.as_usual, result)) if isinstance(result, tuple) else self.as_usual(result)

    def as_usual(self, result: Any) -> Any:
        usual = self.module.dtypes.canonicalize_dtype(result.dtype)  # of 32 bits, unless the user has asked for 64
        with self.module.enable_x64(True):
            return result if usual == result.dtype else result.astype(usual)

    def queue(self, x: Any, *others: Any) -> Queue:
        return self.device(x).local_hardware_id, 0, None

    def finish(self, result: Any, *inputs: Any) -> None:
        _cuda.wait_for_default_stream(self.device(result).local_hardware_id)


def name_type(x: object) -> str:
    return f"{type(x).__module__}.{type(x).__name__}".removeprefix("builtins.")


@functools.cache
def start(package: str) -> Framework:
    if package == "pyopencl.array":
        return importlib.import_module("._pyopencl", __package__).PyOpenCL(sys.modules["pyopencl"])  # type: ignore[no-any-return]
    return {"torch": Torch, "cupy": CuPy, "jax": Jax}[package](sys.modules[package])


by_type: dict[type, Framework] = {}


def framework_of(x: Any, role: str = "x") -> Framework:
    framework = by_type.get(type(x))
    if framework is None:
        for package, kind in (("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array"), ("pyopencl.array", "Array")):
            if isinstance(x, getattr(sys.modules.get(package), kind, ())):
                framework = by_type[type(x)] = start(package)
                break
        else:
            place = ", which is on the host" if isinstance(x, (numpy.ndarray, list, tuple, numbers.Number)) else ""
            raise TypeError(f"{role} is a {name_type(x)}{place}; give an array of PyTorch, CuPy, JAX or PyOpenCL")
    framework.check(x, role)
    return framework
