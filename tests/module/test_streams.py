"""Streams, queues, threads and graphs, and the plans that are kept for them."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scanbench
from arrays import NAME, assert_same, module, put
from scanbench import _library

has_streams = pytest.mark.skipif(NAME not in ("torch", "cupy"), reason="for PyTorch and CuPy")
VALUES = np.random.default_rng(2).integers(0, 99, 3_000_001).astype(np.int16)


def on_new_stream():
    if NAME == "torch":
        return module.cuda.stream(module.cuda.Stream())
    return module.cuda.Stream(non_blocking=True)


def wait():
    module.cuda.synchronize() if NAME == "torch" else module.cuda.Device().synchronize()


def capture(function, stream=None):
    """Returns what replays the graph, and the function's result."""
    if NAME == "torch":
        graph = module.cuda.CUDAGraph()
        with module.cuda.graph(graph, stream=stream):
            result = function()
        return graph.replay, result
    with stream or module.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        try:
            result = function()
        finally:
            graph = stream.end_capture()
    return graph.launch, result


def test_threads_share_a_stream():
    def work(seed):
        x = put(VALUES + seed)
        for result in [scanbench.scan(x) for _ in range(3)]:
            assert_same(result, np.cumsum(VALUES + seed))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_plans_are_bounded(monkeypatch):
    x, large = put(VALUES[:3]), put(VALUES)
    _library.plans.clear()
    monkeypatch.setattr(_library, "MOST_PLANS", 2)
    results = [scanbench.scan(x), scanbench.reduce(x), scanbench.scan(x, reverse=True)]
    assert len(_library.plans) == 2
    monkeypatch.setattr(_library, "MOST_ELEMENTS", 1000)
    results.append(scanbench.scan(large))
    assert len(_library.plans) == 1
    assert_same(results[0], np.cumsum(VALUES[:3]))
    assert_same(results[3], np.cumsum(VALUES))


def test_a_transpose_is_not_copied(monkeypatch):
    x = put(VALUES[:6].reshape(2, 3)).T
    monkeypatch.setattr(type(scanbench.framework_of(x)), "copy", None)
    assert_same(scanbench.scan(x), np.cumsum(VALUES[:6].reshape(2, 3).T, -1))


def on_each_device():
    """A CPU's cores stand in for devices, so that a machine with no GPU has several."""
    if NAME == "pyopencl":
        devices = [device for platform in module.get_platforms() for device in platform.get_devices()]
        equally = module.device_partition_property.EQUALLY
        if len(devices) == 1 and equally in devices[0].partition_properties:
            devices = devices[0].create_sub_devices([equally, 1])[:2]
        return [module.array.to_device(module.CommandQueue(module.Context([one])), VALUES) for one in devices]
    if NAME == "torch":
        return [put(VALUES).cuda(card) for card in range(module.cuda.device_count())]
    if NAME == "jax":
        return [module.device_put(VALUES, device) for device in module.devices()]
    arrays = []
    for card in range(module.cuda.runtime.getDeviceCount()):
        with module.cuda.Device(card):
            arrays.append(put(VALUES))
    return arrays


def test_a_result_is_on_the_device_of_its_input():
    for x in on_each_device() * 2:
        result = scanbench.scan(x)
        assert result.context == x.context if NAME == "pyopencl" else result.device == x.device
        assert_same(result, np.cumsum(VALUES))


@pytest.mark.skipif(NAME != "pyopencl", reason="for PyOpenCL")
def test_a_call_waits_for_an_array_from_another_queue():
    x = put(np.zeros_like(VALUES))
    other, held = module.CommandQueue(x.context), module.UserEvent(x.context)
    x.add_event(module.enqueue_copy(other, x.data, VALUES, wait_for=[held], is_blocking=False))
    other.flush()
    try:
        result = scanbench.scan(x)
    finally:
        held.set_status(module.command_execution_status.COMPLETE)
    assert_same(result.with_queue(other), np.cumsum(VALUES))


@has_streams
def test_calls_follow_the_work_on_each_thread_s_own_stream():
    def work(step):
        with on_new_stream():
            x = put(VALUES)
            scanbench.scan(x)
            for _ in range(200):
                x += step
            assert_same(scanbench.scan(x), np.cumsum(VALUES + 200 * step))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 5)))


@has_streams
def test_graphs_run_side_by_side_and_outlive_the_cache_s_bounds(monkeypatch):
    inputs = [put(VALUES), put(VALUES)]
    scanbench.scan(inputs[0])
    wait()
    graphs = [capture(lambda x=x: (scanbench.scan(x), scanbench.reduce(x))) for x in inputs]
    monkeypatch.setattr(_library, "MOST_PLANS", 0)
    scanbench.scan(put([1]), reverse=True)
    assert len(_library.plans) == 4
    streams = [on_new_stream() for _ in graphs]
    for turn in range(1, 4):
        inputs[0] += 1
        inputs[1] += 2
        wait()
        for stream, (replay, _) in zip(streams * 10, graphs * 10):
            with stream:
                replay()
        wait()
        for step, (_, (sums, total)) in enumerate(graphs, 1):
            assert_same(sums, np.cumsum(VALUES + turn * step))
            assert_same(total, np.sum(VALUES + turn * step))


@has_streams
def test_a_graph_does_not_take_the_plan_of_its_stream_s_plain_calls():
    x, stream = put(VALUES), module.cuda.Stream()
    wait()
    with module.cuda.stream(stream) if NAME == "torch" else stream:
        scanbench.scan(x)
    before = set(_library.plans)
    replay, result = capture(lambda: scanbench.scan(x), stream)
    assert len(set(_library.plans) - before) == 1
    replay()
    wait()
    assert_same(result, np.cumsum(VALUES))


@has_streams
def test_a_graph_whose_calls_grow():
    inputs = [put(VALUES[:n]) for n in (100_001, 400_001, len(VALUES))]
    replay, results = capture(lambda: [scanbench.scan(x) for x in inputs])
    for turn in range(1, 4):
        for x in inputs:
            x += 1
        wait()
        replay()
        wait()
        for result in results:
            assert_same(result, np.cumsum(VALUES[: len(result)] + turn))


@has_streams
def test_a_dead_graph_s_plan_is_freed():
    x = put(VALUES)
    before = set(_library.plans)
    graph = capture(lambda: scanbench.scan(x))
    (key,) = set(_library.plans) - before
    assert _library.plans[key].graph.is_alive()
    del graph
    gc.collect()
    deadline = time.monotonic() + 10  # CUDA reports it from a thread of its own
    while key in _library.plans and time.monotonic() < deadline:
        wait()
        _library.take_surplus()
    assert key not in _library.plans


def test_repeated_calls_agree():
    x = put(np.ones(1024, np.float32))
    results = [scanbench.scan(x) for _ in range(100 if NAME == "jax" else 500)]
    assert_same(results[-1], np.arange(1, 1025, dtype=np.float32))
