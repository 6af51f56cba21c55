"""One case of a function: its arguments, its calls, and what it returns."""

from __future__ import annotations

import functools
from typing import Any

from . import files
from .arrays import FRAMEWORKS
from .case import Refusal, Status, dtype_name, parse_shape
from .peers import find_peer


class Case:
    def __init__(self, words: dict[str, str]) -> None:
        self.words = words
        card = int(words["card"]) if "card" in words else None
        types = [words["type"], words["out_type"], words.get("index_type", "")]
        self.arrays = FRAMEWORKS[words["arrays"]](card, int(words["queue"]), types)
        self.takes_pair = False
        self.returns_keys = "keys" in words and words["primitive"] == "reduce"
        self.result: Any = None
        if "path" in words:
            name, self.function = files.find_function(words["path"], words["function"], words["primitive"])
            self.takes_pair = name == "custom_kernel" and files.takes_pair(words["path"])
        else:
            self.function = find_peer(self.arrays.module, words)
        if isinstance(self.function, type):
            model = files.build_model(words["path"], self.function, int(words["axis"]))
            self.function = model.to(getattr(self.arrays, "device", None)).forward
        self.parameters = files.list_parameters(self.function)
        self.bind()

    def bind(self) -> None:
        words = self.words

        def view(name: str, shape: str, type_name: str) -> Any:
            return self.arrays.view(int(words[name]), parse_shape(words[shape]), words[type_name])

        def view_input(name: str) -> Any:
            if "pitch" not in words:
                return view(name, "shape", "type")
            *outer, row = parse_shape(words["shape"])
            padded = self.arrays.view(int(words[name]), (*outer, int(words["pitch"])), words["type"])
            return padded[..., :row]

        x, self.out = view_input("in"), view("out", "out_shape", "out_type")
        values: dict[str, Any] = {name: int(words[name]) for name in ("axis", "wg", "items")}
        values.update(dim=values["axis"], reverse=words["reverse"] == "1", op=words["op"], queue=self.arrays.queue)
        if self.arrays.keeps_views and not self.returns_keys:
            values["out"] = self.out
        values.update({name: view(name, "index_shape", "index_type") for name in ("offsets", "keys") if name in words})
        if "gates" in words:
            values["gates"] = view_input("gates")
        for name, is_required in self.parameters.items():
            if is_required and name not in values:
                raise Refusal(Status.USAGE, f"the function needs '{name}', and this case has only {', '.join(values)}")
        named = {name: values[name] for name in self.parameters if name in values}
        self.fills_out = "out" in named
        self.call = functools.partial(self.function, (x, self.out) if self.takes_pair else x, **named)

    def ready(self) -> None:
        self.result = None  # so that the framework's pool has its memory back for the next
        if not self.arrays.keeps_views:
            self.bind()

    def launch(self) -> None:
        self.result = self.call()
        self.arrays.finish(self.result)

    def collect(self) -> str:
        """Returns the buffer and offset of the result and of any keys, unless it is in the suite's own output."""
        result, words = self.result, self.words
        if self.fills_out or result is self.out or (self.takes_pair and result is None):
            return ""
        shape = parse_shape(words["out_shape"])
        expected = [(result, words["out_type"], shape)]
        if self.returns_keys:
            if not isinstance(result, tuple) or len(result) != 2:
                raise Refusal(Status.WRONG, f"returned {describe(result)}, expected a tuple of keys and values")
            expected = [(result[1], words["out_type"], shape), (result[0], words["index_type"], shape[:1])]
        self.result = [self.locate(*each) for each in expected]
        return " ".join(f"{buffer} {offset}" for _, buffer, offset in self.result)

    def locate(self, result: Any, type_name: str, shape: tuple[int, ...]) -> tuple[Any, int, int]:
        if not self.arrays.is_array(result):
            raise Refusal(Status.WRONG, f"returned {describe(result)}, expected an array of {self.arrays.name}")
        if self.arrays.is_elsewhere(result):
            raise Refusal(Status.WRONG, "returned an array on another device than its input's")
        actual, expected = str(result.dtype).rpartition(".")[2], dtype_name(type_name)
        if actual != expected:
            raise Refusal(Status.WRONG, f"returned the type {actual}, expected {expected}")
        shapes = [tuple(result.shape), shape]
        # A reduction may keep its axis.
        reduces = self.words["primitive"] == "reduce"
        if len({tuple(length for length in each if length != 1 or not reduces) for each in shapes}) > 1:
            raise Refusal(Status.WRONG, f"returned the shape {shapes[0]}, expected {shapes[1]}")
        return self.arrays.locate(result)


def describe(result: object) -> str:
    return "None" if result is None else f"a {type(result).__module__}.{type(result).__name__}"
