"""Reads a source, without running it."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

SCOPES = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)


def parse(source: str, filename: str) -> Any:
    return compile(source, filename, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)


def full_ast() -> Any:
    """Imported only if need be, since it doubles the time of an inspection."""
    return __import__("ast")


def shown(node: object) -> str:
    return str(full_ast().unparse(node))[:200]


def docstring_of(function: Any) -> str:
    first = None if isinstance(function, _ast.Lambda) else function.body[0]
    text = getattr(first.value, "value", "") if isinstance(first, _ast.Expr) else ""
    return text if isinstance(text, str) else ""


def line_calling(name: str, tree: Any) -> int | None:
    """Where the module calls that function whenever it is loaded."""
    values = [node.value for node in tree.body if isinstance(node, (_ast.Expr, _ast.Assign))]
    for value in values:
        if isinstance(value, _ast.Call):
            if getattr(value.func, "id", None) == name:
                return value.lineno
            values += value.args
    return None


def is_main_guard(node: object) -> bool:
    if not isinstance(node, _ast.If) or not isinstance(node.test, _ast.Compare):
        return False
    sides = [node.test.left, *node.test.comparators]
    words = [getattr(side, "id", None) or getattr(side, "value", None) for side in sides]
    return isinstance(node.test.ops[0], _ast.Eq) and "__name__" in words and "__main__" in words


def statements(node: Any, *, nested: bool, guarded: bool = False) -> Iterator[Any]:
    """In order. `nested` enters functions and classes, and `guarded` the `__main__` block."""
    for field in ("body", "cases", "handlers", "orelse", "finalbody"):
        if field == "body" and not guarded and is_main_guard(node):
            continue
        for child in getattr(node, field, ()):
            yield child
            if nested or not isinstance(child, SCOPES):
                yield from statements(child, nested=nested, guarded=guarded)


def imported(node: object) -> list[str]:
    """The modules that a statement may load. A relative one keeps its dots."""
    if isinstance(node, _ast.Import):
        return [alias.name for alias in node.names]
    if not isinstance(node, _ast.ImportFrom):
        return []
    base = "." * node.level + (node.module or "")
    prefix = f"{base}." if node.module else base
    return [base, *(prefix + alias.name for alias in node.names if alias.name != "*")]
