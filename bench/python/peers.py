"""The frameworks' own calls, as peers."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .case import Refusal, Status, dtype_name

Call = Callable[..., Any]


def by_torch(torch: Any, case: dict[str, str]) -> Call | None:
    op, axis = case["op"], int(case["axis"])
    if "offsets" in case:
        if case["primitive"] != "reduce" or op not in ("sum", "min", "max") or case["type"] != case["out_type"]:
            return None
        return lambda x, offsets: torch.segment_reduce(x, op, offsets=offsets, unsafe=True)
    if case["primitive"] == "reduce":
        names = {"product": "prod", "min": "amin", "max": "amax", "logaddexp": "logsumexp"}
    else:
        names = {"sum": "cumsum", "product": "cumprod", "min": "cummin", "max": "cummax", "logaddexp": "logcumsumexp"}
    function = getattr(torch, names.get(op, op if case["primitive"] == "reduce" else ""), None)
    if function is None:
        return None
    # It has few calls for unsigned types, whose sums and products have the bits of signed ones.
    wraps = op in ("sum", "product")
    as_signed = wraps and case["type"] == case["out_type"] and case["type"][0] == "u"
    given = getattr(torch, dtype_name(case["out_type"]))
    dtype = getattr(torch, dtype_name(case["out_type"].replace("u", "i"))) if as_signed else given
    options = {"dtype": dtype} if wraps else {}
    reverse = case["reverse"] == "1" and case["primitive"] != "reduce"

    def call(x: Any) -> Any:
        x = x.view(dtype) if as_signed else x
        result = function(x.flip(axis) if reverse else x, axis, **options)
        result = result[0] if isinstance(result, tuple) else result
        result = result.flip(axis) if reverse else result
        return result.view(given) if as_signed else result.to(given)

    return call


def by_cupy(cupy: Any, case: dict[str, str]) -> Call | None:
    op, reduces = case["op"], case["primitive"] == "reduce"
    names = {"sum": "cumsum", "product": "cumprod"}
    if reduces:
        names = {"sum": "sum", "product": "prod", "min": "min", "max": "max", "argmin": "argmin", "argmax": "argmax"}
    if op not in names or "offsets" in case or case["reverse"] == "1":
        return None
    # It has faster calls for an array with no axis.
    axis = int(case["axis"]) if "x" in case["shape"] else None
    options = {"dtype": dtype_name(case["out_type"])} if op in ("sum", "product") else {}
    return functools.partial(getattr(cupy, names[op]), axis=axis, **options)


def by_jax(jax: Any, case: dict[str, str]) -> Call | None:
    op, axis, dtype = case["op"], int(case["axis"]), dtype_name(case["out_type"])
    lax, numpy = jax.lax, jax.numpy
    if "offsets" in case:
        return None
    if case["primitive"] == "reduce":
        function = {
            "sum": functools.partial(numpy.sum, dtype=dtype), "product": functools.partial(numpy.prod, dtype=dtype),
            "min": numpy.min, "max": numpy.max, "argmin": numpy.argmin, "argmax": numpy.argmax,
            "logaddexp": jax.nn.logsumexp,
        }.get(op)  # fmt: skip
        return jax.jit(lambda x: function(x, axis).astype(dtype)) if function else None
    scan = {"sum": lax.cumsum, "product": lax.cumprod, "min": lax.cummin, "max": lax.cummax}.get(op)
    scan = lax.cumlogsumexp if op == "logaddexp" else scan
    return jax.jit(lambda x: scan(x.astype(dtype), axis, case["reverse"] == "1")) if scan else None


def find_peer(module: Any, case: dict[str, str]) -> Call:
    name = case["arrays"]
    case = {**case, "op": {"minimum": "min", "maximum": "max"}.get(case["op"], case["op"])}
    call = {"torch": by_torch, "cupy": by_cupy, "jax": by_jax}[name](module, case)
    if call is None or case["primitive"] == "scan-exclusive":
        raise Refusal(Status.LIMIT, f"{name} has no call for this case")
    return lambda x, offsets=None: call(x) if offsets is None else call(x, offsets)
