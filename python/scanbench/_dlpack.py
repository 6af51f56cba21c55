"""Finds an array's memory through DLPack."""

from __future__ import annotations

import ctypes
from typing import Any

# The stream on which the producer must make an array ready.
NO_WAIT, DEFAULT_STREAM = -1, None

DLTensor = ctypes.c_uint64 * 6  # which starts with `data` and ends with `byte_offset`
open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def find_address(x: Any, stream: int | None) -> int:
    """It is good while x lives. The capsule is left unconsumed, so it frees its own tensor."""
    capsule = x.__dlpack__(stream=stream)
    tensor = DLTensor.from_address(open_capsule(capsule, b"dltensor"))
    return int(tensor[0] + tensor[5])
