"""Scan and reduce the arrays of PyTorch, CuPy, JAX and PyOpenCL, on their own device and stream."""

from __future__ import annotations

import importlib
from typing import Any, TypeVar, Union, overload

from ._calls import Op, describe, find_axis, run
from ._frameworks import framework_of

__all__ = ["cumulative_sum", "reduce", "scan"]

Array = TypeVar("Array")
Axes = Union[int, tuple[int, ...], None]


def scan(
    x: Array, axis: int | None = -1, op: Op = "sum", *, exclusive: bool = False, reverse: bool = False,
    dtype: Any = None, offsets: Any = None, keys: Any = None, gates: Any = None, out: Array | None = None,
) -> Array:  # fmt: skip
    """Returns the running totals of `x` along an axis, as NumPy's `accumulate` does.

    axis: None flattens `x` first.
    op: "sum", "product", "min", "max", "argmin", "argmax", "logaddexp", "recurrence", "affine", or the path of an
        operator's file. A NaN wins a minimum or a maximum.
    exclusive: leave each element out of its own total, so that the first result is the identity.
    reverse: run from the end.
    dtype: the result's type. By default it is NumPy's choice.
    offsets: integers on the device that never fall, and cut axis 0 into segments, each scanned alone. Any lines before
        the first offset or after the last are not written, as with NumPy's `where`.
    keys: in place of offsets, an integer on the device for each line of axis 0. A segment is a run of equal keys.
    gates: the a of the recurrence h[i] = a[i] * h[i - 1] + x[i], as a number or an array that broadcasts to `x`.
    out: the array that gets the result, converted to its type. It may be `x`.
    """
    primitive = "exclusive" if exclusive else "inclusive"
    return run(x, primitive, axis, op, reverse, dtype, False, offsets, keys, gates, out)  # type: ignore[no-any-return]


@overload
def reduce(
    x: Array, axis: Axes = None, op: Op = "sum", *, dtype: Any = None, keepdims: bool = False, offsets: Any = None,
    keys: None = None, out: Array | None = None,
) -> Array: ...  # fmt: skip
@overload
def reduce(
    x: Array, axis: Axes = None, op: Op = "sum", *, dtype: Any = None, keepdims: bool = False, keys: Array
) -> tuple[Array, Array]: ...
def reduce(
    x: Any, axis: Axes = None, op: Op = "sum", *, dtype: Any = None, keepdims: bool = False, offsets: Any = None,
    keys: Any = None, out: Any = None,
) -> Any:  # fmt: skip
    """Returns the totals of `x` over some axes, or over all, as NumPy's `sum`, `max` and the like do.

    With `offsets` there is one total for each segment, and that of an empty one is the identity, or -1 for an index.
    With `keys` it returns each run's key and its total, and waits for the device to tell how many there are.
    `keepdims` leaves each reduced axis with a length of 1. The other arguments are those of `scan`.
    """
    return run(x, "reduce", axis, op, False, dtype, keepdims, offsets, keys, None, out)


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
    call = describe(framework, array.shape, array.dtype, "inclusive", axis, "sum", False, dtype)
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
