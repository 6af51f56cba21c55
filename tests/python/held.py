"""Right and faulty functions for keys, slices and rows with gaps."""

import numpy as np


def by_key(x, keys):
    heads = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return keys[heads], np.add.reduceat(x, heads, dtype=x.dtype)


def without_keys(x, keys):
    return by_key(x, keys)[1]


def in_segments(x, out, offsets):
    for begin, end in zip(offsets, offsets[1:]):
        np.cumsum(x[begin:end], axis=0, out=out[begin:end])


def zeroes_the_rest(x, out, offsets):
    out[:] = 0
    in_segments(x, out, offsets)


def along(x, axis):
    return np.cumsum(x, axis, dtype=x.dtype)


def ignores_gaps(x, axis):
    return along(np.lib.stride_tricks.as_strided(x, strides=np.empty_like(x).strides), axis)
