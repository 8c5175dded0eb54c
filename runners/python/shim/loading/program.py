"""Compiles a tool's code once, and runs it in a module of its own."""

from __future__ import annotations

import ast
import json
import os
import sys
from types import ModuleType

from ...source.entry_point import find_definition
from ..internals import register_source
from . import annotated, captured
from .own_call import OwnCall, add_prologue, is_used
from .project import ProjectImporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Runner
    from collections.abc import Awaitable
    from types import CodeType
    from typing import Any

INLINE = "<tool>"


class InlineModule(ModuleType):
    """Hides `__file__` from libraries, such as dotenv, that would look for that file on disk."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__file__":
            raise AttributeError(name)
        return super().__getattribute__(name)


class Program:
    def __init__(self, request: dict[str, Any]) -> None:
        self.path: str = request.get("path", INLINE)
        self.sources: dict[str, str] = {**request.get("files", {}), self.path: request["source"]}
        self.entry_point: str = request["entryPoint"]
        self.style: str = request["callStyle"]
        self.prints_result = self.style in ("script", "command")
        self.project = os.getcwd()
        self.is_on_disk = os.path.isfile(self.path)
        # This maps the file name in a frame back to the path in the project.
        self.paths = {self.filename_of(path): path for path in self.sources}
        self.opening: list[ast.stmt] = []
        self.codes: dict[str, CodeType] = {}
        self.error: Exception | None = None
        self.modules: list[ModuleType] = []
        self.module: ModuleType | None = None
        self.runner: Runner | None = None
        self.is_async = self.uses_entry = self.converts = False
        try:
            self.compile()
        except (SyntaxError, ValueError, RecursionError) as error:
            self.error = error
        if self.is_async:
            __import__("asyncio")
        if self.converts:
            __import__("inspect")
            __import__("typing")
        if captured_files := self.sources.keys() - {self.path}:
            captured.install(self.path, captured_files, self.execute)
        sys.meta_path.append(ProjectImporter(self.project, self.sources.values()))

    def filename_of(self, path: str) -> str:
        return path if path == INLINE else os.path.join(self.project, path)

    def compile(self) -> None:
        trees = {path: ast.parse(source, path) for path, source in self.sources.items()}
        self.opening = trees[self.path].body
        entry, _ = find_definition(self.entry_point, trees, self.path)
        self.on_entry_point(entry)
        if not self.prints_result and isinstance(entry, ast.FunctionDef | ast.AsyncFunctionDef):
            self.is_async = isinstance(entry, ast.AsyncFunctionDef)
            # Counting spares most long sources a walk of their tree.
            is_repeated = self.sources[self.path].count(self.entry_point) > 1
            self.uses_entry = is_repeated and is_used(self.entry_point, self.opening)
            self.converts = annotated.needs_conversion(entry)
            add_prologue(entry)
        for filename, path in self.paths.items():
            self.codes[path] = compile(trees[path], filename, "exec", dont_inherit=True)

    def on_entry_point(self, entry: ast.AST | None) -> None:
        """Lets a program whose call style is not yet known choose one."""

    def prepare(self) -> None:
        """Does the work that needs a process of its own but no arguments, ahead of the call."""
        for filename, path in self.paths.items():
            register_source(filename, self.sources[path])
        if self.is_async:
            self.wait_for(sys.modules["asyncio"].sleep(0))

    def run(self, arguments: str) -> object:
        if self.error:
            raise self.error
        if self.style == "script":
            return self.run_script(arguments)
        values = json.loads(arguments)
        if not self.module:
            with OwnCall(lambda entry: self.call(entry, values)) as own_call:
                self.load("__tool__")
                if self.uses_entry:
                    own_call.wait_for_threads()
            if self.uses_entry:
                own_call.cover_exit_handlers()
            # A module that stopped early, for another reason than an exit, is loaded again.
            self.module = sys.modules["__tool__"] if own_call.is_loaded else None
            if own_call.is_made:
                return own_call.result()
        result = self.call(getattr(self.module, self.entry_point), values)
        return self.wait_for(result) if hasattr(type(result), "__await__") else result

    def run_script(self, arguments: str) -> object:
        sys.argv[1:] = [arguments]
        try:
            self.load("__main__")
        except SystemExit as end:
            if end.code:
                raise
        return None

    def run_as_main(self) -> None:
        if self.error:
            raise self.error
        self.load("__main__")

    def call(self, entry: Any, values: dict[str, Any]) -> Any:
        # Some versions of FastMCP's decorator return an object that holds the function.
        entry = entry if callable(entry) else getattr(entry, "fn", entry)
        if self.style == "object":
            return entry(annotated.convert_whole(entry, values) if self.converts else values)
        given = annotated.convert_each(entry, values) if self.converts else values
        return call_with_keywords(entry, given)

    def load(self, name: str) -> None:
        module = (ModuleType if self.is_on_disk else InlineModule)(name)
        sys.modules[name] = sys.modules["__main__"] = module
        package = captured.package_of(self.path) if len(self.sources) > 1 else ""
        vars(module).update(__package__=package, sys=sys, json=json)
        self.execute(self.path, module)

    def execute(self, path: str, module: ModuleType) -> None:
        self.modules = [*(old for old in self.modules if old.__name__ != module.__name__), module]
        module.__file__ = os.path.join(self.project, path)
        exec(self.codes[path], vars(module))

    def unload(self) -> list[ModuleType]:
        """Gives up the last references to the tool's own modules."""
        modules, self.modules, self.module = self.modules, [], None
        for name in ("__main__", *(module.__name__ for module in modules)):
            sys.modules.pop(name, None)
        return modules

    def wait_for(self, awaitable: Awaitable[object]) -> object:
        import asyncio

        if not self.runner or self.runner.get_loop().is_closed():
            self.runner = asyncio.Runner()
        asyncio.set_event_loop(self.runner.get_loop())
        return self.runner.get_loop().run_until_complete(awaitable)

    def close_event_loop(self) -> None:
        """Cancels the remaining tasks and lets them clean up, as `asyncio.run` does."""
        if self.runner and not self.runner.get_loop().is_closed():
            self.runner.close()


def call_with_keywords(entry: Any, values: dict[str, Any]) -> object:
    """Passes each value by name, or by position where the parameter is positional-only."""
    code = getattr(entry, "__code__", None)
    if not code or not code.co_posonlyargcount:
        return entry(**values)
    positional = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(positional[::-1], (entry.__defaults__ or ())[::-1], strict=False))
    names = positional[: code.co_posonlyargcount]
    given = {**defaults, **values}
    if missing := [name for name in names if name not in given]:
        raise TypeError(f"{code.co_name}() is missing the argument {missing[0]!r}")
    leading = [given[name] for name in names]
    return entry(*leading, **{key: value for key, value in values.items() if key not in names})
