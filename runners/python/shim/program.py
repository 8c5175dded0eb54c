"""A tool's code: compiled once, and run in a module of its own."""

from __future__ import annotations

import os
import sys

from . import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from types import CodeType, ModuleType
    from typing import Any


class Program:
    def __init__(self, request: dict[str, Any]) -> None:
        self.path: str = request.get("path", "<tool>")
        self.files: dict[str, str] = request.get("files", {})
        self.sources: dict[str, str] = {**self.files, self.path: request["source"]}
        self.entry_point: str = request["entryPoint"]
        self.style: str = request["callStyle"]
        self.project = os.getcwd()
        self.package = ""
        self.codes: dict[str, CodeType] = {}
        self.module: ModuleType | None = None
        self.loop: AbstractEventLoop | None = None
        self.is_async = "async def" in request["source"]
        self.uses_json = any("json" in source for source in self.sources.values())

    def compile(self, path: str) -> CodeType:
        if path not in self.codes:
            self.codes[path] = compile(self.sources[path], path, "exec", dont_inherit=True)
        return self.codes[path]

    def share_lines(self) -> None:
        """Lets `inspect` and `traceback` find the source, which is in no file."""
        if "linecache" in sys.modules:
            for path, source in self.sources.items():
                lines = source.replace("\r\n", "\n").split("\n")
                entry = (len(source), None, [f"{line}\n" for line in lines], path)
                sys.modules["linecache"].cache[path] = entry

    def execute(self, path: str, module: ModuleType) -> None:
        module.__file__ = f"{self.project}{os.sep}{path}"
        exec(self.compile(path), vars(module))

    def load(self, name: str) -> ModuleType:
        module = sys.modules[name] = type(sys)(name)
        vars(module).update(__package__=self.package, sys=sys)
        if self.uses_json:
            vars(module)["json"] = __import__("json")
        self.execute(self.path, module)
        return module

    def event_loop(self) -> AbstractEventLoop:
        import asyncio

        if self.loop is None or self.loop.is_closed():
            self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        return self.loop

    def run(self, arguments: str) -> object:
        if self.style == "script":
            return self.run_script(arguments)
        self.module = self.module or self.load("__tool__")
        entry = getattr(self.module, self.entry_point)
        values = codec.decode(arguments)
        result: Any = entry(values) if self.style == "object" else with_keywords(entry, values)
        if hasattr(type(result), "__await__"):
            return self.event_loop().run_until_complete(result)
        return result

    def run_script(self, arguments: str) -> object:
        sys.argv[1:] = [arguments]
        try:
            self.load("__main__")
        except SystemExit as end:
            if end.code:
                raise
        return None


def with_keywords(entry: Any, values: dict[str, Any]) -> object:
    code = getattr(entry, "__code__", None)
    if not code or not code.co_posonlyargcount:
        return entry(**values)
    defaults = dict(
        zip(code.co_varnames[: code.co_argcount][::-1], (entry.__defaults__ or ())[::-1])
    )
    names = code.co_varnames[: code.co_posonlyargcount]
    given = {**defaults, **values}
    if missing := [name for name in names if name not in given]:
        raise TypeError(f"{code.co_name}() is missing the argument {missing[0]!r}")
    leading = [given[name] for name in names]
    return entry(*leading, **{key: value for key, value in values.items() if key not in names})
