"""Lists the imports of a tool that only an installed package can satisfy."""

import ast
import sys
from importlib.machinery import PathFinder
from typing import Any

from ..source.distributions import PACKAGES
from ..source.syntax import imported_names


def list_package_imports(trees: dict[str, ast.Module], sites: list[str]) -> list[dict[str, Any]]:
    local = {name.removesuffix(".py") for path in trees for name in path.split("/")}
    names = {name.partition(".")[0] for tree in trees.values() for name in needed_imports(tree)}
    names -= {*local, *sys.stdlib_module_names, "", "toolkiln"}
    return [
        {
            "module": name,
            "name": PACKAGES.get(name, name),
            "installed": PathFinder.find_spec(name, sites) is not None,
        }
        for name in sorted(names)
    ]


def needed_imports(node: ast.AST) -> list[str]:
    """Leaves out an import whose failure the source gets past, and one for type checkers."""
    children: list[Any] = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Try) and any(map(recovers_from_import, node.handlers)):
        children = [*node.orelse, *node.finalbody]
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        children = node.orelse
    return [*imported_names(node), *(name for child in children for name in needed_imports(child))]


def recovers_from_import(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "ImportError"
    gives_up = any(
        isinstance(node, ast.Raise | ast.Return)
        or (isinstance(node, ast.Call) and ast.unparse(node.func).endswith("exit"))
        for node in ast.walk(handler)
    )
    return ("ImportError" in caught or "ModuleNotFoundError" in caught) and not gives_up
