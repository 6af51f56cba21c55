"""Finds the compiled parts, and the NVRTC that PyTorch's, CuPy's or JAX's packages bring."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from pathlib import Path

HERE = Path(__file__).parent


def find_nvrtc() -> list[Path]:
    return [file for folder in sys.path for file in sorted(Path(folder).glob("nvidia/*/lib/libnvrtc.so.*"))]


def load_nvrtc() -> None:
    """The library asks for it by name, which finds one that is loaded."""
    for file in find_nvrtc():
        ctypes.CDLL(str(file))


def spare_loader() -> list[Path]:
    """A wheel's own OpenCL loader, if the machine has none. The library links one even for CUDA."""
    try:
        ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        return list(HERE.glob("lib/spare/libOpenCL.so.1"))
    return []


def load_library() -> ctypes.CDLL:
    for file in spare_loader():
        ctypes.CDLL(str(file))
    own = HERE / "lib" / "libscanbench.so.0"
    return ctypes.CDLL(str(own) if own.exists() else own.name)


def bench_run() -> None:
    """The command `bench-run` of a wheel. Python functions run in this interpreter unless the user names another."""
    folders = [os.environ.get("LD_LIBRARY_PATH"), *(str(file.parent) for file in find_nvrtc() + spare_loader())]
    if any(folders):
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    os.environ.setdefault("SCANBENCH_PYTHON", sys.executable)
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, which a new program would inherit
        signal.signal(ignored, signal.SIG_DFL)
    program = HERE / "bin" / "bench-run"
    os.execv(program, [str(program), *sys.argv[1:]])
