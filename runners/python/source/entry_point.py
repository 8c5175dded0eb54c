"""Finds the definition of a tool's entry point."""

import ast

from .layout import module_files, module_stems
from .syntax import DEFINITIONS, imported_names, top_level

MOST_IMPORTS_FOLLOWED = 10


def find_definition(
    name: str, trees: dict[str, ast.Module], tool_path: str
) -> tuple[ast.AST | None, str]:
    """Returns what is last bound to `name` and its file, following aliases and local imports."""
    path = tool_path
    for _ in range(MOST_IMPORTS_FOLLOWED):
        bindings = read_bindings(trees[path])
        node, original = bindings.get(name) or bindings.get("*") or (None, name)
        if not isinstance(node, ast.ImportFrom):
            return None if isinstance(node, ast.Constant) else node, path
        stems = module_stems(imported_names(node)[0], path, tool_path)
        files = (file for stem in stems for file in module_files(stem))
        found = next((file for file in files if file in trees and file != tool_path), None)
        if not found:
            break
        name, path = name if original == "*" else original, found
    return node, path


def read_bindings(tree: ast.Module) -> dict[str, tuple[ast.AST, str]]:
    """Maps each top-level name to its last value. An import comes with the name it asked for."""
    bindings: dict[str, tuple[ast.AST, str]] = {}
    for node in top_level(tree):
        if isinstance(node, DEFINITIONS):
            bindings[node.name] = node, ""
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            value = bindings.get(getattr(node.value, "id", ""), (node.value, ""))
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                bindings[getattr(target, "id", "")] = value
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                bindings[alias.asname or alias.name] = node, alias.name
    return bindings
