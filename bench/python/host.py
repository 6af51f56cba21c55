"""Loads bench-run into this interpreter as a library, runs its main, and answers its requests.

Its workers are forks of this process, so a framework is imported once for them all. A fork cannot use a device that its
parent has opened, so whatever might open one runs in a fork too.
"""

from __future__ import annotations

import ast
import ctypes
import importlib
import itertools
import os
import signal
import sys
import traceback
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from . import files
from .arrays import FRAMEWORKS
from .calls import Case
from .case import Refusal, Status

REPLY_BYTES = 4096
FOLDER = os.path.dirname(__file__)
cases: dict[int, Case] = {}


def explain(error: BaseException) -> tuple[Status, str]:
    if isinstance(error, Refusal):
        return error.status, str(error)
    report = traceback.TracebackException.from_exception(error)
    ours = (FOLDER, "<frozen", ast.__file__, importlib.__file__)
    report.stack[:] = itertools.dropwhile(lambda frame: frame.filename.startswith(ours), report.stack)
    place = f"{os.path.relpath(report.stack[0].filename)}:{report.stack[0].lineno}: " if report.stack else ""
    summary = f"{place}{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
    if isinstance(error, ImportError) and ModuleNotFoundError in (type(error), type(error.__context__)):
        return Status.UNAVAILABLE, f"{summary} in {sys.executable}; install it, or set SCANBENCH_PYTHON"
    if isinstance(error, MemoryError) or "OutOfMemory" in type(error).__name__:
        return Status.LIMIT, summary
    text = "".join(report.format(chain=False)) if report.stack or isinstance(error, SyntaxError) else ""
    return Status.FAILED, f"{summary[:500]}\n{text if len(text) < 3000 else text[:1500] + chr(10) + text[-1500:]}"


def attempt(work: Callable[[], str | None]) -> tuple[Status, str]:
    try:
        return Status.OK, work() or ""
    except BaseException as error:  # a user's sys.exit too
        return explain(error)


def in_fork(work: Callable[[], str | None]) -> str:
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
        os.dup2(2, 1)
        status, reply = attempt(work)
        os.write(writer, reply.encode(errors="surrogateescape")[: REPLY_BYTES - 1] + b"\0")
        os._exit(status)
    os.close(writer)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.set_blocking(reader, False)  # a compiler's processes may outlive the child
    with open(reader, "rb", buffering=0) as pipe:
        answer = (pipe.read(REPLY_BYTES) or b"").decode(errors="surrogateescape")
    if not answer:
        raise Refusal(Status.FAILED, f"Python ended with status {ending} during an import")
    if ending:
        raise Refusal(Status(ending), answer[:-1])
    return answer[:-1]


def describe(words: dict[str, str]) -> str:
    path, name, place = words.pop("path"), words.pop("function"), words.pop("place")
    is_bare = words.pop("bare") == "1"
    folders = [os.path.abspath(words.pop(key)) for key in list(words) if key.startswith("folder")]
    sys.path[:0] = folders
    framework = files.find_framework(path)
    if place == "host":
        os.environ.setdefault("TRITON_INTERPRET", "1")
    for package in [framework, *files.list_imports(path) & {"triton"}]:
        importlib.import_module(package)
    folders.append(os.path.dirname(os.path.abspath(path)))

    def work() -> str:
        return f"{framework} {files.describe(path, name, words, folders)}"

    return work() if is_bare else in_fork(work)


def try_peer(words: dict[str, str]) -> None:
    FRAMEWORKS[words["arrays"]](int(words["card"]) if "card" in words else None, 0, [])


def serve(verb: bytes, number: int, words: dict[str, str]) -> str | None:
    if verb == b"describe":
        return describe(words)
    if verb == b"try":
        return in_fork(lambda: try_peer(words))
    if verb == b"setup":
        cases[number] = Case(words)
    elif verb == b"teardown":
        arrays = cases.pop(number).arrays
        arrays.release_memory()
    else:
        return getattr(cases[number], verb.decode())()  # type: ignore[no-any-return]
    return None


def answer(verb: bytes, number: int, words: Any, reply: int) -> int:
    given: list[bytes] = list(itertools.takewhile(bool, words)) if words else []
    pairs = [os.fsdecode(word).partition("=") for word in given]
    status, text = attempt(lambda: serve(verb, number, {key: value for key, _, value in pairs}))
    if text:
        data = text.encode(errors="surrogateescape")[: REPLY_BYTES - 1]
        ctypes.memmove(reply, data, len(data) + 1)
    return status


def main() -> None:
    program, *arguments = [os.fsencode(word) for word in sys.argv[1:]]
    sys.argv[1:] = []
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the card
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Globally, so that PyOpenCL's calls pass through bench/device/opencl_interposed.c.
    library = ctypes.CDLL(f"{FOLDER}/bench-run.so", ctypes.RTLD_GLOBAL)
    callback = ctypes.CFUNCTYPE(c_int, c_char_p, c_size_t, POINTER(c_char_p), c_void_p)(answer)
    status = library.scanbench_main(len(arguments), (c_char_p * (len(arguments) + 1))(*arguments), callback, program)
    ctypes.CDLL(None).fflush(None)
    os._exit(status)
