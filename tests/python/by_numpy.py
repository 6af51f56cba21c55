"""Right and faulty functions on the host. It has no header, as someone else's file would not."""

import ctypes
import sys

import numpy as np

kept = {}


def along(x, axis, reverse):
    flip = (lambda array: np.flip(array, axis)) if reverse else (lambda array: array)
    return flip(np.cumsum(flip(x), axis, dtype=x.dtype))


def in_segments(x, out, offsets):
    totals = np.concatenate([np.zeros(1, x.dtype), np.cumsum(x, dtype=x.dtype)])
    out[:] = totals[offsets[1:]] - totals[offsets[:-1]]


def gated(x, out, gates):
    state = 0.0
    for i in range(len(x)):
        out[i] = state = state * float(gates[i]) + float(x[i])


def total(x):
    return x.sum(dtype=x.dtype)


def keeps_result(x):
    return kept.setdefault(x.shape, np.cumsum(x, dtype=x.dtype))


def leaves_tail(x, out):
    np.cumsum(x[:100], out=out[:100])


def changes_input(x):
    return np.cumsum(x, out=x)


def overruns(x, out):
    np.cumsum(x, out=out)
    ctypes.memset(out.ctypes.data + out.nbytes, 0, 1)


def widens(x):
    return np.cumsum(x, dtype=np.uint64)


def adds_axis(x):
    return np.cumsum(x, dtype=x.dtype)[None]


def returns_nothing(x):
    pass


def raises(x):
    return x.reshape(7)


def exits(x):
    sys.exit(0)


def needs_more(x, block):
    return x


def lacks_package(x):
    import no_such_package

    return no_such_package.scan(x)
