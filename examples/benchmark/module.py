# The Python module as a function for bench-run to check and time, on PyTorch's tensors.
# primitive: scan-inclusive
# arrays: torch
import scanbench


def scan(x, out, axis, reverse):
    scanbench.scan(x, axis, reverse=reverse, dtype=out.dtype, out=out)
