"""Scan and reduce the arrays of PyTorch, CuPy, JAX and PyOpenCL, on their own device and stream."""

from __future__ import annotations

import importlib
from typing import Any, TypeVar

from ._calls import Op, describe, find_axis, run
from ._frameworks import framework_of

__all__ = ["cumulative_sum", "reduce", "scan"]

Array = TypeVar("Array")


def scan(
    x: Array, axis: int | None = -1, op: Op = "sum", *, exclusive: bool = False, reverse: bool = False,
    dtype: Any = None, offsets: Any = None, gates: Any = None, out: Array | None = None,
) -> Array:  # fmt: skip
    """Returns the running totals of `x` along an axis, as NumPy's `accumulate` does.

    axis: None flattens `x` first.
    op: "sum", "product", "min", "max", "argmin", "argmax", "logaddexp", "recurrence", "affine", or the path of an
        operator's file. A NaN wins a minimum or a maximum.
    exclusive: leave each element out of its own total, so that the first result is the identity.
    reverse: run from the end.
    dtype: the result's type. By default it is NumPy's choice.
    offsets: integers on the device that rise from 0 to len(x). They cut a vector into segments, each scanned alone.
    gates: the a of the recurrence h[i] = a[i] * h[i - 1] + x[i], as a number or an array that broadcasts to `x`.
    out: the array that gets the result, converted to its type. It may be `x`.
    """
    return run(x, "exclusive" if exclusive else "inclusive", axis, op, reverse, dtype, False, offsets, gates, out)  # type: ignore[no-any-return]


def reduce(
    x: Array, axis: int | tuple[int, ...] | None = None, op: Op = "sum", *, dtype: Any = None, keepdims: bool = False,
    offsets: Any = None, out: Array | None = None,
) -> Array:  # fmt: skip
    """Returns the totals of `x` over some axes, or over all, as NumPy's `sum`, `max` and the like do.

    With `offsets` there is one total for each segment, and that of an empty one is the identity, or -1 for an index.
    `keepdims` leaves each reduced axis with a length of 1. The other arguments are those of `scan`.
    """
    return run(x, "reduce", axis, op, False, dtype, keepdims, offsets, None, out)  # type: ignore[no-any-return]


def cumulative_sum(x: Array, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False) -> Array:
    """Returns running sums as the array API standard defines them. `include_initial` puts a 0 before the first."""
    array: Any = x
    framework = framework_of(array)
    if axis is None and array.ndim > 1:
        raise ValueError(f"x has {array.ndim} dimensions, so axis must be given")
    axis = find_axis(0 if axis is None else axis, max(array.ndim, 1))
    if not include_initial:
        return scan(x, axis, dtype=dtype)
    if not framework.is_mutable:
        return framework.pad(scan(x, axis, dtype=dtype), axis)  # type: ignore[no-any-return]
    call = describe(framework, array.shape, array.dtype, "inclusive", axis, "sum", False, dtype, False, None, None)
    shape = tuple(length + (i == axis) for i, length in enumerate(call.shape))
    result: Any = framework.empty(array, shape, call.out_type)
    before = (slice(None),) * axis
    if 0 not in shape:
        framework.assign(result[(*before, slice(1))], 0)
    if call.n:
        scan(x, axis, dtype=dtype, out=result[(*before, slice(1, None))])
    return result  # type: ignore[no-any-return]


def __getattr__(name: str) -> Any:
    if name == "torch":  # which takes seconds to import
        return importlib.import_module(".torch", __name__)
    raise AttributeError(f"module 'scanbench' has no attribute '{name}'")
