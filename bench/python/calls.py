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
        types = [words["type"], words["out_type"], words.get("offsets_type", "")]
        self.arrays = FRAMEWORKS[words["arrays"]](card, int(words["queue"]), types)
        self.takes_pair = False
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

        x, self.out = view("in", "shape", "type"), view("out", "out_shape", "out_type")
        values: dict[str, Any] = {name: int(words[name]) for name in ("axis", "wg", "items")}
        values.update(dim=values["axis"], reverse=words["reverse"] == "1", op=words["op"], queue=self.arrays.queue)
        if self.arrays.keeps_views:
            values["out"] = self.out
        if "offsets" in words:
            values["offsets"] = view("offsets", "offsets_shape", "offsets_type")
        if "gates" in words:
            values["gates"] = view("gates", "shape", "type")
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
        """Returns the result's buffer and offset, unless it is in the suite's own output."""
        result, words = self.result, self.words
        if self.fills_out or result is self.out or (self.takes_pair and result is None):
            return ""
        if not self.arrays.is_array(result):
            kind = "None" if result is None else f"a {type(result).__module__}.{type(result).__name__}"
            raise Refusal(Status.WRONG, f"returned {kind}, expected an array of {self.arrays.name}")
        if self.arrays.is_elsewhere(result):
            raise Refusal(Status.WRONG, "returned an array on another device than its input's")
        actual, expected = str(result.dtype).rpartition(".")[2], dtype_name(words["out_type"])
        if actual != expected:
            raise Refusal(Status.WRONG, f"returned the type {actual}, expected {expected}")
        shapes = [tuple(result.shape), parse_shape(words["out_shape"])]
        # A reduction may keep its axis.
        kept = {tuple(each for each in shape if each != 1 or words["primitive"] != "reduce") for shape in shapes}
        if len(kept) > 1:
            raise Refusal(Status.WRONG, f"returned the shape {shapes[0]}, expected {shapes[1]}")
        self.result, buffer, offset = self.arrays.locate(result)
        return f"{buffer} {offset}"
