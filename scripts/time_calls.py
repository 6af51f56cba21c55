#!/usr/bin/env python3
"""Prints as CSV what calls of the installed module cost the host, beside PyTorch's own: time_calls.py"""

import csv
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import scanbench
import torch

ROUNDS, CALLS = 40, 200  # so few in a round that the stream's queue never fills


def make_calls() -> dict[str, Callable[[], object]]:
    x, gates, out = (torch.rand(4096, device="cuda") for _ in range(3))
    matrix, matrix_out = x.view(64, 64), out.view(64, 64)
    offsets, keys = torch.arange(0, 4097, 64, device="cuda"), torch.arange(4096, device="cuda") // 7
    return {
        "scan": lambda: scanbench.scan(x),
        "scan with out": lambda: scanbench.scan(x, out=out),
        "scan of columns": lambda: scanbench.scan(matrix, 0),
        "scan of columns with out": lambda: scanbench.scan(matrix, 0, out=matrix_out),
        "scan with gates": lambda: scanbench.scan(x, gates=gates),
        "scan with offsets": lambda: scanbench.scan(x, offsets=offsets),
        "scan with keys": lambda: scanbench.scan(x, keys=keys),
        "reduce": lambda: scanbench.reduce(x),
        "reduce with offsets": lambda: scanbench.reduce(x, offsets=offsets),
        "torch.cumsum": lambda: torch.cumsum(x, 0),
        "torch.sum": lambda: torch.sum(x),
    }


def time_each(call: Callable[[], object], count: int) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(count):
        call()
    return 1e6 * (time.perf_counter() - began) / count


def measure(cache: str) -> None:
    calls, writer, card = make_calls(), csv.writer(sys.stdout, lineterminator="\n"), torch.cuda.get_device_name()
    for name, stream in (("default", torch.cuda.default_stream()), ("side", torch.cuda.Stream())):
        with torch.cuda.stream(stream):
            firsts = {label: time_each(call, 1) for label, call in calls.items()}
            times: dict[str, list[float]] = {label: [] for label in calls}
            for _, label in itertools.product(range(ROUNDS), calls):  # in turns, so that a drift affects all alike
                times[label].append(time_each(calls[label], CALLS))
        for label in calls:
            writer.writerow([card, cache, name, label, round(firsts[label]), round(statistics.median(times[label]), 2)])


def main() -> None:
    if sys.argv[1:]:
        return measure(sys.argv[1])
    print("device,cache,stream,call,first_us,median_us", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for cache in ("empty", "full"):  # a process for each, since one keeps its plans
            subprocess.run([sys.executable, __file__, cache], env={**os.environ, "XDG_CACHE_HOME": folder}, check=True)


if __name__ == "__main__":
    main()
