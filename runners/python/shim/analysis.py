"""Answers questions about a source. It runs outside the sandbox, so it runs none of it."""

from __future__ import annotations

import sys

from . import codec
from .syntax import imported, line_calling, parse, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Unfit(Exception):
    """The source cannot be a tool. `place` is that of a syntax error."""

    def __init__(self, message: str, place: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.place = place


def main(text: str) -> None:
    request = codec.decode(text)
    try:
        answer = inspect(request) if "entryPoint" in request else local_imports(request)
    except Unfit as error:
        answer = {"failure": str(error), "place": error.place}
    except (RecursionError, MemoryError):
        answer = {"failure": "The source is nested too deeply for Python to read. Simplify it."}
    sys.stdout.buffer.write(codec.write(answer).encode(errors="replace"))


def checked(source: str, path: str | None) -> Any:
    try:
        # Some errors, such as a stray `return`, are found only after parsing.
        compile(source, "<tool>", "exec", dont_inherit=True)
        return parse(source, "<tool>")
    except (SyntaxError, ValueError) as error:
        at = source.find("\0") if "\0" in source else getattr(error, "start", None)
        if at is None and isinstance(error, SyntaxError):
            line, column = error.lineno or 1, max(error.offset or 1, 1)
        else:
            line, column = source.count("\n", 0, at) + 1, (at or 0) - source.rfind("\n", 0, at)
        place = {"line": line, "column": column, "path": path}
        raise Unfit(getattr(error, "msg", str(error)), place) from None


def inspect(request: dict[str, Any]) -> dict[str, Any]:
    from .signature import read_signature

    path = request.get("path")
    tree = checked(request["source"], path)
    files = {name: checked(source, name) for name, source in request["files"].items()}
    for node in () if path else tree.body:
        if any(name.startswith(".") for name in imported(node)):
            raise Unfit(
                f"Line {node.lineno} has a relative import, but the tool is not a file. "
                'Add it with "source_path", or put that code in the source.'
            )
    found = read_signature(tree, files, request)
    line = found["callStyle"] != "script" and line_calling(request["entryPoint"], tree)
    return {**found, "calledAt": line} if line else found


def local_imports(request: dict[str, Any]) -> dict[str, Any]:
    from .layout import files_of, roots, stems

    path, entry_path = request["path"], request["entryPath"]
    standard = getattr(sys, "stdlib_module_names", sys.builtin_module_names)
    paths = []
    for node in statements(checked(request["source"], path), nested=True, guarded=True):
        for name in imported(node):
            found = stems(name, path, entry_path)
            # Only a file beside the tool can take the place of a standard module.
            for stem in found[:1] if name.partition(".")[0] in standard else found:
                packages = roots(stem)[: None if name[0] == "." else name.count(".")]
                paths += [*files_of(stem), *(f"{package}__init__.py" for package in packages)]
    return {"paths": [found for found in dict.fromkeys(paths) if found != entry_path]}
