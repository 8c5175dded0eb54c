"""Finds the entry point, and decides how it takes its arguments."""

from __future__ import annotations

import _ast

from .analysis import Unfit
from .syntax import SCOPES, docstring_of, full_ast, imported, is_main_guard, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.Lambda)
CONTEXT = ("context", "ctx")
ASK = 'Give the tool an "input_schema"'


def read_signature(tree: Any, files: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    name, schema, style = request["entryPoint"], request.get("schema"), request.get("callStyle")
    entry, home = find(name, tree, request.get("path") or "", files, request.get("path") or "")
    may_be_script = entry is None or (request["diy"] and name == "main")
    if style == "script" or (not style and may_be_script and is_script(tree, request["source"])):
        if schema is None:
            raise Unfit(f"A script that reads sys.argv has no signature to read. {ASK}.")
        return {"callStyle": "script"}
    if entry is None:
        functions = [node.name for node in tree.body if isinstance(node, FUNCTIONS[:2])]
        others = f' It defines {", ".join(functions[:10])}: set "entry_point" to use one.'
        raise Unfit(
            f"The source has no top-level function named {name}. Add `def {name}(...):`."
            + (others if functions else "")
        )
    style = style or ("keywords" if request["diy"] else None)
    if not isinstance(entry, FUNCTIONS):
        if schema is None or not style:
            raise Unfit(
                f"{name} is not a plain `def`, so its parameters cannot be read without running "
                f'it. Wrap it in one. Or: {ASK} and a "call_style", "object" or "keywords".'
            )
        return {"callStyle": style}
    refuse_context(name, entry, schema or {})
    if schema is None:
        from .inference import infer

        style, inferred = infer(name, entry, home, style)
        check(name, entry, style, inferred)
        return {"callStyle": style, "schema": inferred}
    only = sole_parameter(entry.args)
    properties = schema.get("properties")
    named = only and isinstance(properties, dict) and only.arg in properties
    style = style or ("object" if only and (only.arg == "arguments" or not named) else "keywords")
    # A decorator may take other parameters than the function that it wraps.
    if not getattr(entry, "decorator_list", None):
        check(name, entry, style, schema)
    return {"callStyle": style}


def find(
    name: str, tree: Any, path: str, files: dict[str, Any], entry_path: str, hops: int = 0
) -> tuple[Any, Any]:
    """What is last bound to `name`, through aliases and local imports, and its module."""
    bound: dict[str, tuple[Any, Any]] = {}
    for node in statements(tree, nested=False):
        if isinstance(node, SCOPES):
            bound[node.name] = node, tree
        elif isinstance(node, (_ast.Assign, _ast.AnnAssign)) and node.value:
            value = bound.get(getattr(node.value, "id", ""), (node.value, tree))
            for target in getattr(node, "targets", None) or [vars(node)["target"]]:
                bound[getattr(target, "id", "")] = value
        elif isinstance(node, _ast.ImportFrom):
            for alias in node.names:
                bound[alias.asname or alias.name] = node, alias.name
    found = bound.get(name) or bound.get("*") or (None, tree)
    node, original = found
    if not isinstance(node, _ast.ImportFrom):
        return (None, tree) if isinstance(node, _ast.Constant) else found
    from .layout import files_of, stems

    places = (p for stem in stems(imported(node)[0], path, entry_path) for p in files_of(stem))
    place = next((place for place in places if place in files), None)
    if place and hops < 10:
        original = name if original == "*" else original
        return find(original, files[place], place, files, entry_path, hops + 1)
    return node, tree


def is_script(tree: Any, source: str) -> bool:
    """It reads JSON from its command line, and has a `__main__` block."""
    if "argv" not in source or not any(map(is_main_guard, tree.body)):
        return False
    names = {getattr(node, "attr", getattr(node, "id", None)) for node in full_ast().walk(tree)}
    return {"argv", "loads"} <= names


def sole_parameter(args: Any) -> Any:
    positional = args.posonlyargs + args.args
    alone = len(positional) == 1 and not (args.vararg or args.kwonlyargs or args.kwarg)
    return positional[0] if alone else None


def parameters(args: Any) -> list[tuple[Any, Any]]:
    """Each named parameter, with its default or None."""
    positional = args.posonlyargs + args.args
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    return list(zip(positional + args.kwonlyargs, defaults + args.kw_defaults))


def refuse_context(name: str, entry: Any, schema: dict[str, Any]) -> None:
    """JavaScript's signature, which no call would fit."""
    needed = [item for item, default in parameters(entry.args) if default is None]
    if len(needed) < 2 or getattr(entry, "decorator_list", None):
        return
    first, last = needed[0].arg, needed[-1].arg
    whole = len(needed) == 2 and first in ("args", "arguments", "event", "params")
    # Without a schema, only a hint or the docstring could make it an argument.
    untyped = not (schema or needed[-1].annotation or last in docstring_of(entry))
    if (whole or untyped) and last in CONTEXT and last not in (schema.get("properties") or ()):
        raise Unfit(
            f"In Python, {name} gets no `{last}`. Remove that parameter, and use `from toolkiln "
            'import progress, call, image`. If it is an argument, list it in the "input_schema".'
        )


def check(name: str, entry: Any, style: str, schema: dict[str, Any]) -> None:
    """Refuses a signature that no valid arguments could fit."""
    args = entry.args
    taken = [parameter.arg for parameter, _ in parameters(args)]
    needed = [parameter.arg for parameter, default in parameters(args) if default is None]
    shown = f"{name}({', '.join(taken)})"
    if style == "object":
        first = [parameter.arg for parameter in args.posonlyargs + args.args][:1]
        if not (first or args.vararg) or set(needed) - set(first):
            raise Unfit(
                f'With the "call_style" "object", {shown} must take exactly one argument. '
                'Change its parameters, or set "call_style" to "keywords".'
            )
        return
    required = schema.get("required")
    for key in required if isinstance(required, list) and not args.kwarg else ():
        if key not in taken:
            raise Unfit(
                f'The schema requires "{key}", but {shown} gets its arguments as keywords and has '
                f"no such parameter. Add it, or take the whole object: `def {name}(args):` with "
                'the "call_style" "object".'
            )
    closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    for key in needed if closed else ():
        if key not in (schema.get("properties") or ()):
            raise Unfit(
                f'{shown} needs "{key}", which the schema does not allow. Add it to the '
                "schema's properties, or give the parameter a default."
            )
