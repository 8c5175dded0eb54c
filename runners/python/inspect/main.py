"""Answers questions about a source. This package is not confined, so it runs none of the source."""

import ast
import json
import sys
from typing import Any

from ..source.layout import module_files, module_stems, search_folders
from ..source.syntax import imported_names
from .errors import InvalidSource
from .packages import list_package_imports
from .signature import read_signature


def main(text: str, _bundle: bytes) -> None:
    request = json.loads(text)
    try:
        answer = inspect(request) if "entryPoint" in request else list_local_imports(request)
    except InvalidSource as error:
        answer = {"failure": str(error), "position": error.position}
    except (RecursionError, MemoryError):
        answer = {"failure": "The source is nested too deeply for Python to read. Simplify it."}
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))


def parse(source: str, path: str | None) -> ast.Module:
    try:
        # Only the compiler finds some errors, such as a stray `return`.
        compile(source, "<tool>", "exec", dont_inherit=True)
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        at = source.find("\0") if "\0" in source else getattr(error, "start", None)
        if at is None and isinstance(error, SyntaxError):
            line, column = error.lineno or 1, max(error.offset or 1, 1)
        else:
            line, column = source.count("\n", 0, at) + 1, (at or 0) - source.rfind("\n", 0, at)
        position = {"line": line, "column": column, "path": path}
        raise InvalidSource(getattr(error, "msg", str(error)), position) from None


def inspect(request: dict[str, Any]) -> dict[str, Any]:
    path = request.get("path")
    tree = parse(request["source"], path)
    trees = {name: parse(source, name) for name, source in request["files"].items()}
    if "sites" in request:
        return {"imports": list_package_imports({**trees, path or "": tree}, request["sites"])}
    for node in () if path else tree.body:
        if isinstance(node, ast.ImportFrom) and node.level:
            raise InvalidSource(
                f"Line {node.lineno} has a relative import, but the tool is not a file. "
                'Add it with "source_path", or put that code in the source.'
            )
    return read_signature({**trees, path or "": tree}, path or "", request)


def list_local_imports(request: dict[str, Any]) -> dict[str, Any]:
    path, tool_path = request["path"], request["entryPath"]
    paths = []
    for node in ast.walk(parse(request["source"], path)):
        for name in imported_names(node):
            stems = module_stems(name, path, tool_path)
            # Only a file beside the tool can take the place of a standard module.
            for stem in stems[:1] if name.partition(".")[0] in sys.stdlib_module_names else stems:
                packages = search_folders(stem)[: None if name[0] == "." else name.count(".")]
                paths += [*module_files(stem), *(f"{package}__init__.py" for package in packages)]
    return {"paths": [found for found in dict.fromkeys(paths) if found != tool_path]}
