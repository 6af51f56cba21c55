"""The module's results against NumPy's."""

import os
from pathlib import Path

import numpy as np
import pytest
import scanbench
from arrays import IS_MUTABLE, IS_THOROUGH, NAME, another_task, assert_same, get, put, transpose
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

ALL_TASKS = os.environ.get("SCANBENCH_ALL_TASKS") == "1"  # which takes far longer than a test may
UFUNCS = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum}
TYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
# Each task and each kind of shape compiles, so the quick form draws from few tasks.
TASKS = [("sum", "int16"), ("max", "float32")] + [(op, name) for op in UFUNCS for name in TYPES if ALL_TASKS]
IS_LONG = ALL_TASKS or (NAME != "pyopencl" and IS_THOROUGH)
# JAX compiles its own kernels for each shape, too.
drawn = settings(
    max_examples=1000 if IS_LONG else 6 if NAME == "jax" else 30, derandomize=True, database=None, deadline=None,
    suppress_health_check=list(HealthCheck), phases=[Phase.generate],
)  # fmt: skip


@st.composite
def calls(draw):
    """An operator, and the same view of an array in NumPy and on the device."""
    op, dtype = draw(st.sampled_from(TASKS))
    shape = draw(st.lists(st.sampled_from([3, 1, 2, 0, 3, 2, 70] if ALL_TASKS else [3, 1, 2, 0, 3]), max_size=3))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    values = (random.choice([-1, 1], shape) if op == "product" else random.integers(-99, 99, shape)).astype(dtype)
    values = np.where(random.random(shape) < 0.1, np.nan, values).astype(dtype) if "float" in dtype else values
    host, device = np.asarray(values), put(values)
    if host.size and shape:
        cut = tuple(draw(st.sampled_from([slice(None), slice(None), slice(None, None, 2)])) for _ in shape)
        cut = (slice(1, None), *cut[1:]) if shape[0] > 1 and draw(st.booleans()) else cut
        order = tuple(draw(st.permutations(range(len(shape)))))
        host, device = host[cut].transpose(order), transpose(device[cut], order)
    return op, host, device


def assert_agree(ours, numpys):
    try:
        expected = numpys()
    except (ValueError, TypeError) as error:
        with pytest.raises(type(error)):
            ours()
    else:
        assert_same(ours(), expected)


@drawn
@given(calls(), st.sampled_from([-1, 0, 1, -2, 2, None]), st.booleans())
def test_drawn_scans(call, axis, reverse):
    op, host, device = call
    reverse = reverse and (op == "sum" or ALL_TASKS)

    def numpys():
        lines, along = (host.ravel(), 0) if axis is None else (np.atleast_1d(host), axis)
        flip = (lambda a: np.flip(a, along)) if reverse else (lambda a: a)
        return flip(UFUNCS[op].accumulate(flip(lines), along))

    assert_agree(lambda: scanbench.scan(device, axis, op, reverse=reverse), numpys)


@drawn
@given(calls(), st.sampled_from([None, -1, 0, 1, -3, (0, 1), (2, 0), (), (0, 0)]), st.booleans())
def test_drawn_reductions(call, axis, keepdims):
    op, host, device = call
    assert_agree(
        lambda: scanbench.reduce(device, axis, op, keepdims=keepdims),
        lambda: UFUNCS[op].reduce(host, axis, keepdims=keepdims),
    )


def test_a_large_array_and_its_type():
    values = np.random.default_rng(1).integers(-30000, 30000, 3_000_001).astype(np.int16)
    result = scanbench.scan(put(values))
    assert type(result) is type(put(values))
    assert_same(result, np.cumsum(values))


@another_task
def test_booleans():
    flags = np.array([True, True, False, True])
    assert_same(scanbench.scan(put(flags), exclusive=True), [0, 1, 2, 2])
    assert_same(scanbench.scan(put(flags), op="min"), [True, True, False, False])
    assert_same(scanbench.scan(put([256, 2, 0]), op="product", dtype=bool), [True, True, False])
    for op, expected in (("product", True), ("sum", False)):
        total = scanbench.reduce(put(flags[:0]), op=op, dtype=bool)
        assert get(total).view(np.uint8) == expected
    assert get(scanbench.scan(put(flags), op="min", exclusive=True)).view(np.uint8).tolist() == [1, 1, 1, 0]


@another_task
def test_elements_are_converted_first():
    assert_same(scanbench.scan(put([0.9, 1.9, 2.9]), dtype="int64"), [0, 1, 3])
    assert_same(scanbench.scan(put([0.5, 1.5]), dtype="float16"), np.float16([0.5, 2]))


@another_task
def test_indices():
    values = np.float32([[1, 7, 7], [2, np.nan, np.nan]])
    assert_same(scanbench.reduce(put(values), 1, "argmax"), [1, 1])
    assert_same(scanbench.reduce(transpose(put(values), (1, 0)), op="argmax"), np.argmax(values.T))


@another_task
def test_logaddexp():
    values = np.float32([1000, 1000, -np.inf, 1001])
    actual = get(scanbench.scan(put(values), op="logaddexp"))
    np.testing.assert_allclose(actual, np.logaddexp.accumulate(values), rtol=1e-6)
    integers = np.int16([3, -1, 4])
    actual, expected = get(scanbench.scan(put(integers), op="logaddexp")), np.logaddexp.accumulate(integers)
    assert actual.dtype == expected.dtype
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


@another_task
def test_gates():
    values = put(np.float32([[1, 2, 4], [8, 8, 8]]))
    assert_same(scanbench.scan(values, gates=0.5), np.float32([[1, 2.5, 5.25], [8, 12, 14]]))
    each_row = put(np.float32([[2], [0]]))
    assert_same(scanbench.scan(values, op="recurrence", gates=each_row), np.float32([[1, 4, 12], [8, 8, 8]]))
    assert_same(scanbench.scan(put(np.float32(3)), gates=np.float32(0.5)), np.float32([3]))


@another_task
def test_an_operator_from_a_file(tmp_path):
    text = (Path(__file__).parent / "count_rises.h").read_text()
    saved = tmp_path / "as saved on Windows.h"
    saved.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert_same(scanbench.scan(put(np.float32([5, 1, 4, 6, 2])), op=saved), np.int32([0, 0, 1, 2, 2]))
    saved.write_text(text.replace("state.rises;", "state.falls;"))
    with pytest.raises(ValueError, match="falls"):
        scanbench.scan(put(np.float32([5])), op=str(saved))


@another_task
def test_cumulative_sum():
    values = np.arange(6, dtype=np.int16).reshape(2, 3)
    assert_same(scanbench.cumulative_sum(put(values), axis=0), [[0, 1, 2], [3, 5, 7]])
    assert_same(scanbench.cumulative_sum(put(values), axis=-1, include_initial=True), [[0, 0, 1, 3], [0, 3, 7, 12]])
    assert_same(scanbench.cumulative_sum(put(np.int16(4)), include_initial=True), [0, 4])
    assert_same(scanbench.cumulative_sum(put([0.75, 1.75]), dtype="int64", include_initial=True), [0, 0, 1])
    assert_same(scanbench.cumulative_sum(put(values[0, :0]), include_initial=True), [0])


@pytest.mark.skipif(not IS_MUTABLE, reason="its arrays cannot be changed")
def test_out():
    x = put(np.arange(1, 7))
    assert scanbench.scan(x, out=x) is x
    assert_same(x, [1, 3, 6, 10, 15, 21])
    scanbench.scan(x[:3], out=x[1:4])
    assert_same(x, [1, 1, 4, 10, 15, 21])
    scanbench.scan(x[:3], out=x[::2])
    assert_same(x, [1, 1, 2, 10, 6, 21])


@pytest.mark.skipif(not IS_MUTABLE, reason="its arrays cannot be changed")
@pytest.mark.parametrize(
    ("values", "out_type"), [([0.75, 0.75], "int64"), ([2**30 + 1, -(2**30)], "float32"), ([1, -1], "bool")]
)
@another_task
def test_totals_are_converted_to_out_last(values, out_type):
    out = np.zeros(2, out_type)
    assert_same(scanbench.scan(put(values), out=put(out)), np.cumsum(values, out=out))


@pytest.mark.skipif(NAME != "torch", reason="for PyTorch")
def test_a_backward_pass_notices_that_out_has_changed():
    weights, out = put([1.0, 2.0]).requires_grad_(), put([3.0, 4.0])
    loss = (weights * out).sum()
    scanbench.scan(put([5.0, 6.0]), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_axis_may_be_an_array():
    assert_same(scanbench.scan(put([1, 2]), np.array(0)), [1, 3])


@pytest.mark.skipif(NAME == "torch", reason="it has no negative strides")
def test_negative_strides():
    assert_same(scanbench.scan(put([1, 2, 3])[::-1]), [3, 5, 6])


@pytest.mark.skipif(NAME != "torch", reason="for PyTorch")
def test_bfloat16():
    import torch

    total = scanbench.reduce(torch.ones(4096, dtype=torch.bfloat16, device="cuda"))
    assert (total.dtype, total.item()) == (torch.bfloat16, 4096)


@pytest.mark.skipif(NAME != "jax", reason="for JAX")
def test_jax_keeps_to_32_bits_unless_asked():
    import jax

    with jax.enable_x64(False):
        assert_same(scanbench.scan(put(np.int16([1, 2]))), np.int32([1, 3]))
        assert_same(scanbench.reduce(put(np.float32([1, 3, 2])), op="argmax"), np.int32(1))
