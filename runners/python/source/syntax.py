"""Reads a source without running it. Inspection and the shim both use this package."""

from __future__ import annotations

import ast

# Importing `typing` would add milliseconds to each start, so the shim names types only for mypy.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_main_guard(node: ast.AST) -> bool:
    if not isinstance(node, ast.If) or not isinstance(node.test, ast.Compare):
        return False
    sides = [node.test.left, *node.test.comparators]
    words = [getattr(side, "id", None) or getattr(side, "value", None) for side in sides]
    return isinstance(node.test.ops[0], ast.Eq) and "__name__" in words and "__main__" in words


def top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Yields, in order, the statements that an import of the module may run."""
    for field in ("body", "cases", "handlers", "orelse", "finalbody"):
        if field == "body" and is_main_guard(node):
            continue
        for child in getattr(node, field, ()):
            yield child
            if not isinstance(child, DEFINITIONS):
                yield from top_level(child)


def imported_names(node: ast.AST) -> list[str]:
    """Returns the modules that a statement may load. A relative name keeps its dots."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if not isinstance(node, ast.ImportFrom):
        return []
    base = "." * node.level + (node.module or "")
    prefix = f"{base}." if node.module else base
    return [base, *(prefix + alias.name for alias in node.names if alias.name != "*")]
