"""Moves NumPy's arrays to and from those of the framework that SCANBENCH_FRAMEWORK names."""

import importlib
import os

import numpy as np
import pytest

NAME = os.environ.get("SCANBENCH_FRAMEWORK", "pyopencl")
IS_MUTABLE = NAME != "jax"
IS_THOROUGH = os.environ.get("SCANBENCH_THOROUGH") == "1"
module = importlib.import_module(NAME)
another_task = pytest.mark.skipif(NAME == "pyopencl" and not IS_THOROUGH, reason="PoCL takes seconds to compile each")

if NAME == "pyopencl":
    importlib.import_module("pyopencl.array")
    devices = [device for platform in module.get_platforms() for device in platform.get_devices()]
    queue = module.CommandQueue(module.Context([max(devices, key=lambda one: one.type & module.device_type.GPU)]))
if NAME == "jax":
    module.config.update("jax_enable_x64", True)


def put(values):
    values = np.array(values, order="C")
    if NAME == "pyopencl":
        return module.array.to_device(queue, values)
    if NAME == "torch":
        return module.from_numpy(values).cuda()
    return module.asarray(values) if NAME == "cupy" else module.numpy.asarray(values)


def get(array):
    if NAME == "pyopencl":
        return array.get() if array.size else np.empty(array.shape, array.dtype)
    if NAME == "torch":
        return array.detach().cpu().numpy()
    return array.get() if NAME == "cupy" else np.asarray(array)


def transpose(array, order):
    return array.permute(order) if NAME == "torch" else array.transpose(order)


def assert_same(array, expected):
    """The tests' floats are small integers, so that any order of evaluation gives the same."""
    actual, expected = get(array), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)
