# The Python module as functions for bench-run to check and time, on PyTorch's tensors.
# arrays: torch
import scanbench


def scan(x, out, axis, op, reverse, gates=None):
    scanbench.scan(x, axis, op, reverse=reverse, dtype=out.dtype, gates=gates, out=out)


def reduce(x, out, axis, op):
    scanbench.reduce(x, axis, op, dtype=out.dtype, keepdims=x.ndim == out.ndim, out=out)
