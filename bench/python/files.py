"""Finds the function in a user's file, and completes the file's header from what the function takes."""

from __future__ import annotations

import ast
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import re
import sys
import tokenize
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from .arrays import FRAMEWORKS
from .case import Refusal, Status


def read_source(path: str) -> str:
    with tokenize.open(path) as file:
        return file.read()


def read_header(path: str) -> tuple[list[str], dict[str, str]]:
    """Returns the opening comments as C has them, and what looks like keys in them."""
    opening = re.match(r"(?:[ \t]*(?:#.*)?\n)*", read_source(path))
    lines = [re.sub(r"^\s*#+", "//", line) for line in (opening[0] if opening else "").splitlines()]
    matches = (re.fullmatch(r"//\s*([a-z-]+)\s*:\s*(.*?)\s*", line) for line in lines)
    return lines, {match[1]: match[2] for match in matches if match}


def list_imports(path: str) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(ast.parse(read_source(path), path)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}


def find_framework(path: str) -> str:
    imports = {"torch" if name == "triton" else name for name in list_imports(path)}
    name = read_header(path)[1].get("arrays") or next((name for name in FRAMEWORKS if name in imports), "")
    if name not in FRAMEWORKS:
        problem = f"arrays has '{name}'" if name else "it imports no framework"
        raise Refusal(Status.USAGE, f"{path}: {problem}; write '# arrays: NAME' with one of {', '.join(FRAMEWORKS)}")
    return name


@functools.cache
def load(path: str) -> ModuleType:
    file = Path(path).absolute()
    root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    sys.path.insert(0, str(root))
    if "task" in list_imports(path) - set(sys.modules) and not importlib.util.find_spec(
        "task"
    ):  # GPU MODE's, for annotations
        sys.modules["task"] = ModuleType("task")
        vars(sys.modules["task"]).update(input_t=Any, output_t=Any)
    name = ".".join(file.relative_to(root).with_suffix("").parts)
    if root != file.parent:
        return importlib.import_module(name)
    # From its source, since cached bytecode can miss an edit. Two files may have one name.
    module = ModuleType(name + "_" * (name in sys.modules))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(read_source(path), str(file), "exec", dont_inherit=True), vars(module))
    return module


def find_function(path: str, name: str, primitive: str) -> tuple[str, Any]:
    names = vars(load(path))
    public = [
        key
        for key, value in names.items()
        if key[0] != "_" and callable(value) and getattr(value, "__module__", None) == names["__name__"]
        if not isinstance(value, type) and not type(value).__module__.startswith("triton")
    ]
    plain = ["reduce", "scan"] if primitive == "reduce" else ["scan", "reduce"]
    usual = [key for key in plain if getattr(names.get(key), "__module__", None) not in ("functools", "_functools")]
    wanted = [name] if name else ["custom_kernel", "ModelNew", "Model", *usual, *public[: len(public) == 1]]
    for key in wanted:
        if callable(names.get(key)):
            return key, names[key]
    problem = f"has no function {name}" if name else "does not say which function to call"
    raise Refusal(Status.USAGE, f"{path} {problem}; give {path}:NAME. Its own are: {', '.join(public) or 'none'}")


def list_parameters(function: Callable[..., Any]) -> dict[str, bool]:
    """Whether each after the input is required."""
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return {each.name: each.default is each.empty for each in parameters if "VAR_" not in each.kind.name}


def takes_pair(path: str) -> bool:
    """Whether a custom_kernel takes its parameter apart, as the input and the output."""
    for node in ast.walk(ast.parse(read_source(path))):
        if isinstance(node, ast.FunctionDef) and node.name.endswith("custom_kernel") and node.args.args:
            data = node.args.args[0].arg
            return bool(re.search(rf"\w, \w+\)? = {data}$|\b{data}\[1\]|\*{data}\)", ast.unparse(node), re.MULTILINE))
    return False


def build_model(path: str, model: Any, axis: int) -> Any:
    """As KernelBench does, but along the case's axis where that is all that the class takes."""
    if list(inspect.signature(model).parameters) in (["dim"], ["axis"]):
        return model(axis)
    return model(*getattr(load(path), "get_init_inputs", list)())


def find_example(path: str) -> dict[str, str]:
    """The shape, axis and type of KernelBench's input, which is not allocated."""
    module = load(path)
    if not hasattr(module, "get_inputs") or "torch" not in sys.modules:
        return {}
    with sys.modules["torch"].device("meta"):
        example = module.get_inputs()[0]
    axes = [value for value in getattr(module, "get_init_inputs", list)() if isinstance(value, int)]
    kind, bits = re.findall(r"torch\.(bf|.)\D*(\d*)", str(example.dtype))[0]
    return {"shape": "x".join(map(str, example.shape)), "axis": str([*axes, -1][0]), "types": kind + bits}


def digest_modules(folders: list[str]) -> str:
    """Of the modules that were imported from the user's own folders."""
    digest = hashlib.sha256()
    for _, module in sorted(sys.modules.items()):
        file = Path(inspect.getattr_static(module, "__file__", None) or "")
        if "-packages" not in str(file) and any(file.is_relative_to(folder) for folder in folders):
            with contextlib.suppress(OSError):
                digest.update(file.read_bytes())
    return digest.hexdigest()


def describe(path: str, name: str, options: dict[str, str], folders: list[str]) -> str:
    """Returns whether only the given shapes suit it, any example's shape and axis, and then the header's lines."""
    lines, keys = read_header(path)
    name, function = find_function(path, name, keys.get("primitive", options.get("primitive", "")))
    is_model = isinstance(function, type)
    parameters = list_parameters(function if not is_model else functools.partial(function.forward, None))
    example = find_example(path) if is_model else {}
    usual = {"schedule": "host", "types": example.get("types", "f32")}
    if name in ("scan", "reduce"):
        usual["primitive"] = "reduce" if name == "reduce" else "scan-inclusive"
    if parameters.get("gates"):
        usual["ops"] = "recurrence"
    if "reverse" in parameters:
        usual["reverse"] = "yes"
    takes_axis = bool({"axis", "dim"} & {*parameters, *(inspect.signature(function).parameters if is_model else ())})
    is_fixed = bool(example) or ("shape" in options and (is_model or not (takes_axis or "offsets" in parameters)))
    wants_segments = options.pop("segments", "") and "offsets" in parameters
    wants_keys = options.pop("keys", "") and "keys" in parameters
    if wants_keys or keys.get("keys") == "yes" or (parameters.get("keys") and "segments" not in keys):
        usual["keys"] = "yes"
        options.pop("shape", None)
    elif parameters.get("offsets") or wants_segments or keys.get("segments") == "yes":
        usual["segments"] = "yes"
        options.pop("shape", None)
    elif example or takes_axis:
        usual["shape"] = "yes"
    if "shape" not in {**usual, **options}:
        options.pop("pitch", None)
    if not {"segments", "keys"} & {*usual}:
        options.pop("inner", None)
    if "primitive" not in keys:  # then the file was not written for these rules
        usual.update({"size-min": "1", "in-place": "no"})
    added = {key: value for key, value in {**usual, **options}.items() if key not in keys}
    if "primitive" not in {**keys, **added}:
        raise Refusal(Status.USAGE, f"{path}: say what {name} computes, with one --primitive or '# primitive: NAME'")
    if "arrays" in keys and "schedule" in added:  # in its place, so that the keys stay together
        del added["schedule"]
    lines = [re.sub(r"^//\s*arrays\s*:.*", "//" if "schedule" in keys else "// schedule: host", line) for line in lines]
    # A header has few lines that count, and a reply has little room.
    lines = [line[:200] if re.match(r"//\s*\S+\s*:", line) else "" for line in lines]
    lines += ["", *(f"// {key}: {value}" for key, value in added.items()), "", f"// {digest_modules(folders)}"]
    return "\n".join([f"{is_fixed:d} {example.get('shape', '')} {example.get('axis', '')}", *lines])
