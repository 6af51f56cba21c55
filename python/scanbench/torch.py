"""A scan that PyTorch can differentiate and compile."""

import numbers
import os
from typing import Any, Optional

import torch

from . import scan as plain_scan
from ._calls import Op, describe, read_op
from ._frameworks import start

__all__ = ["scan"]


def _within_segments(x: torch.Tensor, offsets: Optional[torch.Tensor]) -> torch.Tensor:
    """Puts zeros in the lines that belong to no segment."""
    if offsets is None:
        return x
    lines = torch.arange(x.shape[0], device=x.device).view(-1, *[1] * (x.ndim - 1))
    return x.masked_fill((lines < offsets[0].long()) | (lines >= offsets[-1].long()), 0)


def _scan(
    x: torch.Tensor, axis: int, op: str, exclusive: bool, reverse: bool, dtype: Optional[torch.dtype],
    offsets: Optional[torch.Tensor], keys: Optional[torch.Tensor], gates: Optional[torch.Tensor],
) -> torch.Tensor:  # fmt: skip
    # Offsets may leave lines out. Those are zeros, so that they have a value and a gradient.
    out = None if offsets is None else _result_like(x, axis, op, exclusive, reverse, dtype, None, None, gates).zero_()
    with torch.no_grad():
        result = plain_scan(
            x, axis, op, exclusive=exclusive, reverse=reverse, dtype=dtype, offsets=offsets, keys=keys, gates=gates,
            out=out,
        )  # fmt: skip
    return result.contiguous()  # as the compiler is told below


def _result_like(
    x: torch.Tensor, axis: int, op: str, exclusive: bool, reverse: bool, dtype: Any, offsets: Any, keys: Any, gates: Any
) -> torch.Tensor:
    form = None if gates is None else ((), x.dtype)
    call = describe(start("torch"), (1,) * x.ndim, x.dtype, "inclusive", axis, read_op(op), False, dtype, gates=form)
    return x.new_empty(x.shape, dtype=getattr(torch, call.out_type))


def _remember(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    x, ctx.axis, ctx.op, ctx.exclusive, ctx.reverse, _, offsets, keys, gates = inputs
    ctx.x_dtype = x.dtype
    ctx.save_for_backward(None if gates is None or not gates.requires_grad else x, offsets, keys, gates)


def _backward(ctx: Any, grad: torch.Tensor) -> tuple[Any, ...]:
    x, offsets, keys, gates = ctx.saved_tensors
    if gates is None and ctx.op != "sum":
        raise NotImplementedError(f"scanbench has gradients for sums and recurrences, not for {ctx.op}")

    def along(values: torch.Tensor, exclusive: bool, reverse: bool) -> Any:
        return _operator(values, ctx.axis, ctx.op, exclusive, reverse, grad.dtype, offsets, keys, gates)

    # The gradient of h[i] is its own plus a[i + 1] times that of h[i + 1]. An exclusive scan makes that shift, and
    # keeps it within each segment.
    if gates is None or ctx.exclusive:
        by_x = along(grad, ctx.exclusive, not ctx.reverse)
    else:
        by_x = _within_segments(grad, offsets) + along(grad * gates, True, not ctx.reverse)
    by_gates = None if x is None else (by_x * along(x, True, ctx.reverse)).sum_to_size(gates.shape).to(gates.dtype)
    return by_x.to(ctx.x_dtype) if ctx.needs_input_grad[0] else None, *[None] * 7, by_gates


_operator = torch.library.custom_op("scanbench::scan", _scan, mutates_args=())
_operator.register_fake(_result_like)
_operator.register_autograd(_backward, setup_context=_remember)


def scan(
    x: torch.Tensor, axis: Optional[int] = -1, op: Op = "sum", *, exclusive: bool = False, reverse: bool = False,
    dtype: Optional[torch.dtype] = None, offsets: Optional[torch.Tensor] = None, keys: Optional[torch.Tensor] = None,
    gates: Any = None,
) -> torch.Tensor:  # fmt: skip
    """As `scanbench.scan`, with gradients for a sum, and for the values and the gates of a recurrence."""
    if isinstance(gates, numbers.Real):
        gates = x.new_full((), gates, dtype=dtype)
    if axis is None or x.ndim == 0:
        gates = None if gates is None else gates.broadcast_to(x.shape).reshape(-1)
        x, axis = x.reshape(-1), axis or 0
    name = op if isinstance(op, str) else os.fspath(op)
    return _operator(x, axis, name, exclusive, reverse, dtype, offsets, keys, gates)
