"""The parts of a command line, in the form that runners/command/schema.ts reads."""

import ast
from typing import Any

from ..errors import NotInferable
from ..hints import Hints, Schema, read_literal, schema_of_value

Parameter = dict[str, Any]


class Command:
    """A program, or one of its subcommands."""

    def __init__(self, summary: object = "") -> None:
        self.summary = summary.strip().split("\n\n")[0] if isinstance(summary, str) else ""
        self.parameters: list[Parameter] = []
        self.children: dict[str, Command] = {}
        self.needs_child = False
        self.takes_other_words = False

    def outline(self, parser: str) -> dict[str, Any]:
        nodes = self.descendants("")
        return {
            "parser": parser,
            "description": " ".join(self.summary.split()),
            "parameters": [
                {**parameter, "of": path} if path else parameter
                for path, node in nodes
                for parameter in node.parameters
            ],
            "commands": {
                path: " ".join(node.summary.split())
                for path, node in nodes[1:]
                if not (node.children and node.needs_child)
            },
            "commandRequired": self.needs_child,
            "takesOtherWords": any(node.takes_other_words for _, node in nodes),
        }

    def descendants(self, path: str) -> "list[tuple[str, Command]]":
        below = (node.descendants(f"{path} {name}".strip()) for name, node in self.children.items())
        return [(path, self), *(pair for pairs in below for pair in pairs)]


class Call:
    """The arguments of a call in the source. A value that only running could tell is None."""

    def __init__(self, node: ast.expr, hints: Hints) -> None:
        self.hints = hints
        self.args: list[ast.expr] = getattr(node, "args", [])
        self.nodes = {keyword.arg: keyword.value for keyword in getattr(node, "keywords", [])}
        if None in self.nodes or any(isinstance(arg, ast.Starred) for arg in self.args):
            raise NotInferable("the arguments of a call are unpacked")

    def get(self, name: str) -> Any:
        return evaluate(self.nodes.get(name), self.hints)

    def require(self, name: str) -> Any:
        """Reads an argument that decides the form of the command line, and so must be certain."""
        return read_literal(self.hints.resolve(self.nodes[name])) if name in self.nodes else None

    def words(self) -> list[str]:
        words = [evaluate(arg, self.hints) for arg in self.args]
        if not all(isinstance(word, str) for word in words):
            raise NotInferable("a name is computed")
        return words

    def help(self) -> str:
        node = self.hints.resolve(self.nodes.get("help"))
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        values = (
            evaluate(getattr(p, "value", p) if hasattr(p, "conversion") else p, self.hints)
            for p in parts
        )
        return "".join("…" if value is None else str(value) for value in values).strip("…")


def evaluate(node: Any, hints: Hints) -> Any:
    """Reads a literal, a module's constant, or the keys or sorted items of one."""
    node = hints.resolve(node or ast.Constant(None))
    if isinstance(node, ast.Call) and not node.keywords:
        name = hints.name_of(node.func)
        if name in ("list", "tuple", "sorted") and len(node.args) == 1:
            return items_of(node.args[0], hints)
    try:
        return read_literal(node)
    except NotInferable:
        return None


def items_of(node: Any, hints: Hints) -> list[Any] | None:
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "keys":
        node = vars(node.func)["value"]
    if isinstance(node, ast.Name) and node.id in hints.changed:
        return None
    node = hints.resolve(node)
    if isinstance(node, ast.Dict | ast.Set):
        items = [
            evaluate(key, hints)
            for key in getattr(node, "keys", None) or vars(node).get("elts", [])
        ]
        return None if None in items else items
    value = evaluate(node, hints)
    return value if isinstance(value, list) else None


def name_of_flag(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def best_flag(flags: list[str]) -> str:
    return next((flag for flag in flags if flag.startswith("--")), flags[0])


def list_of(items: Schema, count: object = None) -> Schema:
    size = {"minItems": count, "maxItems": count} if isinstance(count, int) and count > 0 else {}
    return {"type": "array", "items": items, **size}


def with_notes(schema: Schema, description: str, default: object) -> Schema:
    kind = schema_of_value(default)["type"]
    fits = schema.get("type") == kind or (schema.get("type"), kind) == ("number", "integer")
    notes = {"default": default} if fits and default is not False else {}
    return {**schema, **notes, **({"description": description} if description else {})}
