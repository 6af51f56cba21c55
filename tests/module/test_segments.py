"""Offsets, keys and rows with gaps, against a loop over the segments."""

import itertools

import numpy as np
import pytest
import scanbench
from arrays import IS_MUTABLE, another_task, assert_same, put
from hypothesis import given, settings
from hypothesis import strategies as st

seeded = settings(max_examples=12, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("dtype", [pytest.param("int16", marks=another_task), "int64"])
def test_offsets(dtype):
    values, offsets = put(np.arange(1, 6)), put(np.array([0, 2, 2, 5], dtype))
    assert_same(scanbench.scan(values, offsets=offsets), [1, 3, 3, 7, 12])
    assert_same(scanbench.reduce(values, offsets=offsets), [3, 0, 12])


@another_task
def test_offsets_of_a_slice():
    values, offsets = put(np.arange(1, 7)), put(np.int32([1, 3, 3, 5]))
    assert_same(scanbench.reduce(values, offsets=offsets), [5, 0, 9])
    for dtype in ["int64", "float64"] if IS_MUTABLE else []:
        out = put(np.full(6, -1, dtype))
        assert_same(
            scanbench.scan(values, offsets=offsets, dtype="int64", out=out), np.array([-1, 2, 5, 4, 9, -1], dtype)
        )


@pytest.mark.parametrize("dtype", ["uint8", "int64"])
@another_task
def test_keys(dtype):
    values, keys = put(np.arange(1, 6)), put(np.array([7, 7, 2, 7, 7], dtype))
    assert_same(scanbench.scan(values, keys=keys), [1, 3, 3, 4, 9])
    run_keys, totals = scanbench.reduce(values, keys=keys)
    assert_same(run_keys, np.array([7, 2, 7], dtype))
    assert_same(totals, [3, 3, 9])


@another_task
@seeded
@given(st.lists(st.integers(0, 9), min_size=1, max_size=30))
def test_segments_of_vectors(lengths):
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    values = np.arange(offsets[-1] * 6).reshape(-1, 2, 3) % 11
    pieces = [values[begin:end] for begin, end in itertools.pairwise(offsets)]
    keys = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    totals = np.stack([piece.sum(0) for piece in pieces])
    assert_same(scanbench.scan(put(values), offsets=put(offsets)), np.concatenate([each.cumsum(0) for each in pieces]))
    assert_same(scanbench.reduce(put(values), offsets=put(offsets)), totals)
    run_keys, by_key = scanbench.reduce(put(values), keys=put(keys))
    assert_same(run_keys, np.unique(keys))
    assert_same(by_key, totals[np.unique(keys)])


@pytest.mark.parametrize("axis", [0, 1, 2])
@another_task
def test_rows_with_gaps(axis):
    values = np.arange(4 * 5 * 9).reshape(4, 5, 9)
    assert_same(scanbench.scan(put(values)[..., 1:7], axis), values[..., 1:7].cumsum(axis))


@pytest.mark.parametrize("role", ["offsets", "keys", "gates", "out"])
@another_task
def test_an_argument_with_gaps_after_a_dense_one_of_its_shape(role):
    if role == "out" and not IS_MUTABLE:
        pytest.skip("its arrays cannot be changed")
    values, expected = {
        "offsets": (np.int64([0, 1, 4]), [1, 2, 5, 9]),
        "keys": (np.int64([5, 5, 6, 6]), [1, 3, 3, 7]),
        "gates": (np.float32([9, 2, 0, 1]), [1, 4, 3, 7]),
        "out": (np.float32([0, 0, 0, 0]), [1, 3, 6, 10]),
    }[role]
    for array in (put(values), put(np.repeat(values, 2))[::2]):
        result = scanbench.scan(put(np.float32([1, 2, 3, 4])), **{role: array})
        dense = scanbench.scan(result[:, None], 1)  # PyOpenCL cannot read an array with gaps
        assert_same(dense, np.float32(expected)[:, None])
