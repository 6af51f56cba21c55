"""What bench-run says of a case, and how it is answered."""

from __future__ import annotations

from enum import IntEnum


class Status(IntEnum):
    """As status_t in bench/base/fault.h."""

    OK = 0
    USAGE = 1
    UNAVAILABLE = 2
    LIMIT = 3
    WRONG = 4
    FAILED = 5


class Refusal(Exception):
    """Ends a request with this status and message, and no traceback."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


def dtype_name(name: str) -> str:
    """Spells "f32" as "float32"."""
    kind = name.rstrip("0123456789")
    return {"u": "uint", "i": "int", "f": "float", "bf": "bfloat"}[kind] + name[len(kind) :]


def parse_shape(text: str) -> tuple[int, ...]:
    return tuple(int(length) for length in text.split("x") if length)
