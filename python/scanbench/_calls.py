"""Turns NumPy's arguments into a task and arrays for the library, and copies what the library cannot take."""

from __future__ import annotations

import functools
import math
import numbers
import operator
import os
import re
from pathlib import Path
from typing import Any, NamedTuple, Optional, Union

import numpy

from ._frameworks import Framework, Shortcut, framework_of
from ._library import OPS, TYPES, Task, bind

Op = Union[str, "os.PathLike[str]"]
Form = Optional[tuple[tuple[int, ...], Any]]  # an array's shape and type, if it is given
AxisError = getattr(numpy, "exceptions", numpy).AxisError


class Bounds(NamedTuple):
    """The offsets or the keys that cut axis 0."""

    layout: str
    length: int
    type_name: str  # to which they are converted, if they have another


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
    bounds: Bounds | None
    shortcut: Shortcut | None  # if the library can take the arrays as they are, once they are dense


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


@functools.lru_cache(maxsize=1024)
def describe(
    framework: Framework, shape: tuple[int, ...], x_dtype: Any, primitive: str, axis: Any, op: str, reverse: bool,
    dtype: Any, keepdims: bool = False, offsets: Form = None, keys: Form = None, gates: Form = None, out: Form = None,
) -> Call:  # fmt: skip
    """Makes every check that needs only shapes and types, so that a call which is like an earlier one makes none."""
    if bool(gates) != (op == "recurrence") and op != "sum":
        raise ValueError("gates are for the op 'recurrence', which needs them")
    op = "recurrence" if gates else op.removesuffix("imum")
    shape, reduces, finds_index = tuple(shape), primitive == "reduce", op in ("argmin", "argmax")
    given, wanted = framework.name(x_dtype), None if dtype is None else framework.name(dtype)
    bounds, finds_runs = read_bounds(framework, shape, offsets, keys), reduces and keys is not None
    if gates:
        check_gates(shape, x_dtype, *gates, dtype is not None)
    if out and finds_runs:
        raise TypeError("a reduction by keys takes no out, since its size is not known before")
    if wanted is None and out:
        wanted = type_for_out(op, given, framework.name(out[1]))
    in_type, out_type = choose_types(op, given, wanted)
    axes = find_axes(axis, len(shape), reduces and not finds_index)
    if bounds and (axis is not None or reduces):
        if axes != (0,) and axis not in (None, -1):  # which are the defaults
            raise ValueError(f"{bounds.layout} cut axis 0, and axis is {axis}")
        axes = (0,)
    others = tuple(i for i in range(len(shape)) if i not in axes)
    are_apart = bool(axes) and axes[-1] - axes[0] >= len(axes)
    n, length = math.prod(shape), math.prod(shape[i] for i in axes)
    inner = 1 if are_apart or not axes else math.prod(shape[axes[-1] + 1 :])
    totals = math.prod(shape[i] for i in others)
    result: tuple[int, ...]
    if bounds:
        segments = count_segments(bounds, length, inner)
        layout, sizes = bounds.layout, (0, 0, segments if bounds.layout == "offsets" else 0)
        result = (segments if reduces else length, *shape[len(axes) :])
    else:
        if reduces and length == 0 and (finds_index or op in ("min", "max")):
            raise ValueError(f"zero-size array to reduction operation {op} which has no identity")
        layout, sizes = ("flat", (0, 0, 0)) if totals == 1 else ("axis", (length, inner, totals))
        result = shape if len(axes) == 1 else (n,)
        if reduces:
            result = tuple(1 if i in axes else size for i, size in enumerate(shape) if keepdims or i not in axes)
    if out and out[0] != result:
        raise ValueError(f"out has the shape {tuple(out[0])}, and the result has {result}")
    task = Task(primitive, in_type, out_type, choose_op(op, out_type), layout, bool(reverse))
    if bounds:
        task = task._replace(inner=inner, index_bytes=numpy.dtype(bounds.type_name).itemsize)
    taken = [((shape, x_dtype), in_type), (offsets or keys, bounds and bounds.type_name), (out, out_type)]
    is_plain = framework.has_streams and not (are_apart or finds_runs or 0 in result)
    is_plain = is_plain and all(framework.name(form[1]) == name for form, name in taken if form)
    is_plain = is_plain and (not gates or (gates == (shape, x_dtype) and shape != ()))  # a number has that shape too
    order = others + axes if are_apart else None
    shortcut = framework.shortcut(bind(task, n, sizes), result, out_type) if is_plain else None
    return Call(task, result, in_type, out_type, axes, order, n, sizes, bounds, shortcut)


def count_segments(bounds: Bounds, lines: int, inner: int) -> int:
    """With keys, the most that there can be."""
    if bounds.layout == "offsets":
        if bounds.length < 1 + (lines > 0):
            raise ValueError(f"m segments need m + 1 offsets, and there are {bounds.length} for {lines} lines")
        return bounds.length - 1
    if bounds.length != lines or (lines and not inner):
        raise ValueError(f"there are {bounds.length} keys, and x has {lines} lines of {inner} elements")
    return lines


def read_op(op: Op) -> str:
    """Returns a built-in operator's name, or the text of a file."""
    if not isinstance(op, (str, os.PathLike)):
        raise TypeError(f"op must be a name, such as 'sum', or the path of an operator's file, not {op!r}")
    if op in OPS:
        return str(op)
    path = Path(op)
    if isinstance(op, str) and not path.suffix and not path.is_file():
        raise ValueError(f"op is {op!r}, which is neither a file nor one of {', '.join(OPS)}")
    return path.read_text(encoding="utf-8-sig", errors="replace") + "\n"


def run(
    x: Any, primitive: str, axis: Any, op: Op, reverse: bool, dtype: Any, keepdims: bool, offsets: Any, keys: Any,
    gates: Any, out: Any,
) -> Any:  # fmt: skip
    framework = framework_of(x)
    if axis is not None and type(axis) is not int:  # the cache of describe would take (0, 1.0) for (0, 1)
        axis = tuple(map(read_axis, axis)) if isinstance(axis, tuple) else read_axis(axis)
    gates_form: Form = None
    if gates is not None:
        is_number = type(gates) is not type(x) and isinstance(gates, numbers.Real)
        gates_form = ((), x.dtype) if is_number else framework.form_beside(x, gates, "gates")
    call = describe(
        framework, x.shape, x.dtype, primitive, axis, op if op in OPS else read_op(op), reverse, dtype, keepdims,
        None if offsets is None else framework.form_beside(x, offsets, "offsets"),
        None if keys is None else framework.form_beside(x, keys, "keys"),
        gates_form,
        None if out is None else framework.form_beside(x, out, "out"),
    )  # fmt: skip
    bounds, shortcut = offsets if keys is None else keys, call.shortcut
    if shortcut:
        try:
            result = shortcut(x, bounds, gates, out)
        except ValueError:  # out may overlap x, which `launch` gets round; any other cause is raised again there
            result = None
        if result is not None:
            return result
    if not framework.is_dense(x) and out is None and gates is None and bounds is None and len(call.axes) == 1:
        result = run_transposed(framework, x, primitive, call.axes[0], op, reverse, dtype, keepdims)
        if result is not None:
            return result
    return framework.run(launch, call, x, bounds, gates, out)


def run_transposed(
    framework: Framework, x: Any, primitive: str, axis: int, op: Op, reverse: bool, dtype: Any, keepdims: bool
) -> Any:
    """Returns None unless x is a transpose of a dense array, which then needs no copy."""
    order = sorted(range(x.ndim), key=lambda i: -framework.strides(x)[i])
    turned = framework.transpose(x, order)
    if not framework.is_dense(turned):
        return None
    result = run(turned, primitive, order.index(axis), op, reverse, dtype, keepdims, None, None, None, None)
    order = [i for i in order if result.ndim == x.ndim or i != axis]
    return framework.transpose(result, [order.index(i) for i in sorted(order)])


def read_bounds(framework: Framework, x_shape: tuple[int, ...], offsets: Form, keys: Form) -> Bounds | None:
    if offsets and keys:
        raise TypeError("give offsets or keys, not both")
    role, form = "keys" if keys else "offsets", keys or offsets
    if form is None:
        return None
    shape, name = tuple(form[0]), framework.name(form[1])
    if "int" not in name and (role, name) != ("keys", "bool"):
        raise TypeError(f"{role} must be integers, not {name}")
    if len(shape) != 1 or not x_shape:
        raise ValueError(f"{role} must be a vector, for axis 0 of x; the shapes are {shape} and {x_shape}")
    return Bounds(role, int(shape[0]), name if name.endswith(("32", "64")) else "int32")


def check_gates(x_shape: tuple[int, ...], x_dtype: Any, shape: tuple[int, ...], dtype: Any, has_dtype: bool) -> None:
    if dtype != x_dtype and not has_dtype:
        raise TypeError(f"x is {x_dtype} and gates is {dtype}; give the dtype to which both are converted")
    if numpy.broadcast_shapes(shape, x_shape) != x_shape:
        raise ValueError(f"gates of the shape {tuple(shape)} do not broadcast to {x_shape}")


def find_pitch(framework: Framework, call: Call, x: Any) -> int:
    """Returns 0 unless the library can take x as it is, with gaps between its rows."""
    length, inner, _ = call.sizes
    if call.task.layout != "axis" or call.order or framework.name(x.dtype) != call.in_type:
        return 0
    return framework.pitch(x) if x.shape[-1] == (inner if inner > 1 else length) else 0


def launch(framework: Framework, call: Call, x: Any, bounds: Any, gates: Any, out: Any) -> Any:
    """`bounds` is the offsets or the keys."""
    task = call.task
    finds_runs = task.layout == "keys" and task.primitive == "reduce"
    if 0 in call.shape:
        result = framework.empty(x, call.shape, call.out_type) if out is None else out
        return (framework.empty(x, (0,), framework.name(bounds.dtype)), result) if finds_runs else result
    pitch = find_pitch(framework, call, x) if gates is None else 0
    if gates is not None:
        gates = framework.dense(x, gates, call.in_type, x.shape)
    index, runs = None, []
    if call.bounds:
        index = framework.dense(x, bounds, call.bounds.type_name)
        if finds_runs:
            runs = [framework.empty(x, call.shape[:1], call.bounds.type_name), framework.empty(x, (1,), "int64")]
    if pitch:
        task = task._replace(has_pitch=True)
    else:
        x = framework.dense(x, x if call.order is None else framework.transpose(x, call.order), call.in_type)
    is_direct = out is not None and framework.is_ready(out, call.out_type)
    if out is not None and not is_direct and task.layout == "offsets":  # which may leave some of it as it is
        result = framework.copy(x, out, call.out_type, call.shape)
    else:
        result = out if is_direct else framework.empty(x, call.shape, call.out_type)

    def queue_call(to: Any) -> None:
        arrays = (x, index, gates, to, *(runs or [None, None]))
        buffers, starts = zip(*((0, 0) if array is None else framework.locate(array) for array in arrays))
        bound = bind(task, call.n, call.sizes, starts, buffers[4:], pitch)
        bound(*framework.queue(*arrays), True, *buffers[:4])

    try:
        queue_call(result)
    except ValueError:  # the library queues nothing where out overlaps an input in a way that it cannot take
        if not is_direct:
            raise
        result = framework.copy(x, out, call.out_type, call.shape)
        queue_call(result)
    framework.finish(result, x, index, gates)
    if finds_runs:
        count = framework.read(runs[1])
        run_keys = framework.dense(x, framework.take_first(runs[0], count), framework.name(bounds.dtype))
        return run_keys, framework.take_first(result, count)
    if out is None:
        return result
    framework.deliver(out, result)
    return out
