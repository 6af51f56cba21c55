"""Turns NumPy's arguments into a task and arrays for the library, and copies what the library cannot take."""

from __future__ import annotations

import functools
import math
import numbers
import operator
import os
import re
from pathlib import Path
from typing import Any, NamedTuple, Union

import numpy

from ._frameworks import Framework, framework_of
from ._library import NO_ARRAY, OPS, TYPES, Task, apply

Op = Union[str, "os.PathLike[str]"]
AxisError = getattr(numpy, "exceptions", numpy).AxisError


class Call(NamedTuple):
    """All that follows from a call's shapes, types and options."""

    task: Task
    shape: tuple[int, ...]  # of the result
    in_type: str  # to which x is converted, if it has another
    out_type: str
    axes: tuple[int, ...]
    order: tuple[int, ...] | None  # in which x's axes must lie, if those to reduce are apart
    n: int
    sizes: tuple[int, int, int]  # length, inner and segments
    is_plain: bool  # a dense x is all that the library needs


def read_axis(axis: Any) -> int:
    if isinstance(axis, bool):
        raise TypeError("an integer is required for the axis, not a bool")
    return operator.index(axis)


def find_axis(axis: Any, ndim: int) -> int:
    index = read_axis(axis)
    if not -ndim <= index < ndim:
        raise AxisError(index, ndim)
    return index % ndim


def find_axes(axis: Any, ndim: int, may_be_several: bool) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(ndim))
    if not (isinstance(axis, tuple) and may_be_several):
        return (find_axis(axis, max(ndim, 1)),)[:ndim]
    axes = tuple(sorted(find_axis(one, ndim) for one in axis))
    if len(set(axes)) < len(axes):
        raise ValueError("duplicate value in 'axis'")
    return axes


def promote(*names: str) -> str:
    """NumPy's common type. It lacks bfloat16, which float32 holds."""
    return str(numpy.result_type(*(name.replace("bfloat16", "float32") for name in names)))


def type_for_out(op: str, given: str, out: str) -> str:
    """NumPy works in a type that holds both x and out, and then converts. Where out's own gives the same, take it."""
    if op in ("argmin", "argmax"):
        if "float" in out:
            raise TypeError(f"{op} gives indices, and out is {out}")
        return "int64"
    if given == out or op not in OPS or op == "affine" or given not in TYPES or out not in TYPES:
        return out
    wraps_alike = "int" in out and "float" not in given
    if op in ("sum", "product") and (wraps_alike or (given, out) == ("float64", "float32")):
        return out
    return promote(given, out)


def choose_types(op: str, given: str, wanted: str | None) -> tuple[str, str]:
    """Returns the types of the library's input and output. `op` is a name, or the text of an operator's file."""
    for name in (given, wanted):
        if name is not None and name not in TYPES:
            raise TypeError(f"scanbench takes booleans, integers and floats of up to 64 bits, not {name}")
    if op not in OPS:
        stated = re.search(r"^//\s*out-type:\s*(bf|f|i|u)(\d+)", op, re.MULTILINE)
        kinds = {"bf": "bfloat", "f": "float", "i": "int", "u": "uint"}
        return given, wanted or (kinds[stated[1]] + stated[2] if stated else given)
    if op in ("argmin", "argmax"):
        if wanted not in (None, "int64"):
            raise TypeError(f"{op} gives int64, not {wanted}")
        return given, "int64"
    if wanted is None:
        widens = op in ("sum", "product") and "float" not in given
        wanted = ("uint64" if given[0] == "u" else "int64") if widens else given
        if op == "logaddexp" and "float" not in given:
            wanted = promote(given, "float16")
    if (op in ("logaddexp", "recurrence") and "float" not in wanted) or (op == "affine" and wanted != "uint64"):
        raise TypeError(f"{op} is not defined for {wanted}; give a dtype for which it is")
    if "float" in given:  # NumPy converts each element before it takes it, and so does the library, where it can
        converts = wanted in ("float32", "float64") and op != "recurrence"  # whose gates may have more digits than x
    else:
        converts = op in ("sum", "product") and wanted != "bool"
    return given if converts and op not in ("min", "max") else wanted, wanted


def choose_op(op: str, out_type: str) -> str:
    if out_type == "bool":  # which the library takes as uint8, whose minimum has the identity 255
        return {"sum": "max", "min": "product"}.get(op, op)
    return {"min": "minimum", "max": "maximum"}.get(op, op) if "float" in out_type else op


@functools.lru_cache(maxsize=1024, typed=True)
def describe(
    framework: Framework, shape: tuple[int, ...], x_dtype: Any, primitive: str, axis: Any, op: str, reverse: bool,
    dtype: Any, keepdims: bool, segments: int | None, out_dtype: Any,
) -> Call:  # fmt: skip
    shape, reduces, finds_index = tuple(shape), primitive == "reduce", op in ("argmin", "argmax")
    given, wanted = framework.name(x_dtype), None if dtype is None else framework.name(dtype)
    if wanted is None and out_dtype is not None:
        wanted = type_for_out(op, given, framework.name(out_dtype))
    in_type, out_type = choose_types(op, given, wanted)
    axes = find_axes(axis, len(shape), reduces and not finds_index)
    others = tuple(i for i in range(len(shape)) if i not in axes)
    are_apart = bool(axes) and axes[-1] - axes[0] >= len(axes)
    n, length = math.prod(shape), math.prod(shape[i] for i in axes)
    inner = 1 if are_apart or not axes else math.prod(shape[axes[-1] + 1 :])
    totals = math.prod(shape[i] for i in others)
    result: tuple[int, ...]
    if segments is not None:
        if len(shape) != 1 or not axes:
            raise NotImplementedError(f"offsets can only cut a vector, and x has the shape {shape}")
        layout, sizes, result = "offsets", (0, 0, segments), (segments,) if reduces else shape
    else:
        if reduces and length == 0 and (finds_index or op in ("min", "max")):
            raise ValueError(f"zero-size array to reduction operation {op} which has no identity")
        layout, sizes = ("flat", (0, 0, 0)) if totals == 1 else ("axis", (length, inner, totals))
        result = shape if len(axes) == 1 else (n,)
        if reduces:
            result = tuple(1 if i in axes else size for i, size in enumerate(shape) if keepdims or i not in axes)
    task = Task(primitive, in_type, out_type, choose_op(op, out_type), layout, bool(reverse))
    is_plain = framework.has_streams and in_type == given and segments is None and op != "recurrence"
    is_plain = is_plain and not are_apart and 0 not in result
    return Call(task, result, in_type, out_type, axes, others + axes if are_apart else None, n, sizes, is_plain)


def read_op(op: Op, has_gates: bool) -> str:
    """Returns a built-in operator's name, or the text of a file."""
    if not isinstance(op, (str, os.PathLike)):
        raise TypeError(f"op must be a name, such as 'sum', or the path of an operator's file, not {op!r}")
    if has_gates != (op == "recurrence") and op != "sum":
        raise ValueError("gates are for the op 'recurrence', which needs them")
    if has_gates or op in OPS:
        return "recurrence" if has_gates else str(op).removesuffix("imum")
    path = Path(op)
    if isinstance(op, str) and not path.suffix and not path.is_file():
        raise ValueError(f"op is {op!r}, which is neither a file nor one of {', '.join(OPS)}")
    return path.read_text(encoding="utf-8-sig", errors="replace") + "\n"


def run(
    x: Any, primitive: str, axis: Any, op: Op, reverse: bool, dtype: Any, keepdims: bool, offsets: Any, gates: Any,
    out: Any,
) -> Any:  # fmt: skip
    framework = framework_of(x)
    name = op if gates is None and op == "sum" else read_op(op, gates is not None)
    if axis is not None and type(axis) is not int:  # the cache of describe would take (0, 1.0) for (0, 1)
        axis = tuple(map(read_axis, axis)) if isinstance(axis, tuple) else read_axis(axis)
    segments = None if offsets is None else count_segments(framework, x, offsets)
    if out is not None:
        framework.check_beside(x, out, "out")
    call = describe(
        framework, x.shape, x.dtype, primitive, axis, name, reverse, dtype, keepdims, segments,
        None if out is None else out.dtype,
    )  # fmt: skip
    if call.is_plain and out is None and framework.is_dense(x):  # the usual call, where each microsecond shows
        result, locate = framework.empty(x, call.shape, call.out_type), framework.locate
        apply(framework.queue(x), call.task, call.n, call.sizes, locate(x), locate(result), NO_ARRAY, NO_ARRAY)
        return result
    if out is not None and tuple(out.shape) != call.shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, and the result has {call.shape}")
    if not framework.is_dense(x) and out is None and gates is None and len(call.axes) == 1:
        order = sorted(range(x.ndim), key=lambda i: -framework.strides(x)[i])
        turned = framework.transpose(x, order)
        if framework.is_dense(turned):  # as a transpose is, which then needs no copy
            result = run(turned, primitive, order.index(call.axes[0]), op, reverse, dtype, keepdims, None, None, None)
            order = [i for i in order if result.ndim == x.ndim or i != call.axes[0]]
            return framework.transpose(result, [order.index(i) for i in sorted(order)])
    if gates is not None and not isinstance(gates, numbers.Real):
        check_gates(framework, x, gates, dtype is not None)
    return framework.run(launch, call, x, offsets, gates, out)


def count_segments(framework: Framework, x: Any, offsets: Any) -> int:
    framework.check_beside(x, offsets, "offsets")
    if "int" not in framework.name(offsets.dtype):
        raise TypeError(f"offsets must be integers, not {framework.name(offsets.dtype)}")
    if offsets.ndim != 1 or offsets.shape[0] < 1 + (0 not in x.shape):
        raise ValueError(f"offsets must be a vector that runs from 0 to len(x), and has the shape {offsets.shape}")
    return int(offsets.shape[0] - 1)


def check_gates(framework: Framework, x: Any, gates: Any, has_dtype: bool) -> None:
    framework.check_beside(x, gates, "gates")
    if gates.dtype != x.dtype and not has_dtype:
        raise TypeError(f"x is {x.dtype} and gates is {gates.dtype}; give the dtype to which both are converted")
    if gates.shape != x.shape and numpy.broadcast_shapes(gates.shape, x.shape) != x.shape:
        raise ValueError(f"gates of the shape {tuple(gates.shape)} do not broadcast to {tuple(x.shape)}")


def launch(framework: Framework, call: Call, x: Any, offsets: Any, gates: Any, out: Any) -> Any:
    if 0 in call.shape:
        return framework.empty(x, call.shape, call.out_type) if out is None else out
    if gates is not None:
        gates = framework.dense(x, gates, call.in_type, x.shape)
    if offsets is not None:
        offsets = framework.dense(x, offsets, "uint64" if framework.name(offsets.dtype) == "uint64" else "int64")
    x = framework.dense(x, x if call.order is None else framework.transpose(x, call.order), call.in_type)
    is_direct = out is not None and framework.is_ready(out, call.out_type)
    result = out if is_direct else framework.empty(x, call.shape, call.out_type)
    locate = framework.locate
    try:
        apply(
            framework.queue(x, offsets, gates, result), call.task, call.n, call.sizes, locate(x), locate(result),
            NO_ARRAY if offsets is None else locate(offsets), NO_ARRAY if gates is None else locate(gates),
        )  # fmt: skip
    except ValueError:  # the library queues nothing where out overlaps an input in a way that it cannot take
        if not is_direct:
            raise
        result = launch(framework, call._replace(order=None), x, offsets, gates, None)
    framework.finish(result, x, offsets, gates)
    if out is None:
        return result
    framework.deliver(out, result)
    return out
