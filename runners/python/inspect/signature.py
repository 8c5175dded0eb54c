"""Finds the entry point, and decides how it takes its arguments."""

import ast
from typing import Any

from ..source.entry_point import find_definition
from ..source.syntax import DEFINITIONS, is_main_guard, top_level
from .command.program import (
    does_work,
    is_program_main,
    read_parser,
    reads_command_line,
    runs_itself,
)
from .errors import ASK_FOR_SCHEMA, InvalidSource
from .hints import Hints
from .inference import infer_schema
from .parameters import Function, docstring_of, named_parameters, sole_parameter


def read_signature(
    trees: dict[str, ast.Module], path: str, request: dict[str, Any]
) -> dict[str, Any]:
    """A source is taken for a command only if it would not work as a function."""
    tree, style = trees[path], request.get("callStyle")
    is_open = (
        not (style or request["diy"] or request.get("schema")) and request["entryPoint"] == "main"
    )
    entry, _ = find_definition("main", trees, path)
    if style != "command" and not (is_open and entry and is_program_main(entry, tree)):
        try:
            return read_function(trees, path, request)
        except InvalidSource:
            is_program = does_work(tree) and not defines_mcp_tools(tree)
            has_input = entry is None or reads_command_line(tree.body, Hints(tree))
            if not (is_open and is_program and has_input):
                raise
    return {
        "callStyle": "command",
        "outline": read_parser(tree),
        "isLibrary": not runs_itself(tree),
    }


def defines_mcp_tools(tree: ast.Module) -> bool:
    decorators = (one for node in tree.body for one in getattr(node, "decorator_list", ()))
    return any(map(Hints(tree).is_mcp_decorator, decorators))


def read_function(
    trees: dict[str, ast.Module], path: str, request: dict[str, Any]
) -> dict[str, Any]:
    name, schema, style = request["entryPoint"], request.get("schema"), request.get("callStyle")
    tree = trees[path]
    entry, defined_in = find_definition(name, trees, path)
    may_be_script = entry is None or (request["diy"] and name == "main")
    if style == "script" or (not style and may_be_script and is_script(tree)):
        if schema is None:
            raise InvalidSource(
                f"A script that reads sys.argv has no signature to read. {ASK_FOR_SCHEMA}."
            )
        return {"callStyle": "script"}
    if entry is None:
        functions = [node.name for node in tree.body if isinstance(node, DEFINITIONS[:2])]
        others = f' It defines {", ".join(functions[:10])}: set "entry_point" to use one.'
        raise InvalidSource(
            f"The source has no top-level function named {name}. Add `def {name}(...):`."
            + (others if functions else "")
        )
    style = style or ("keywords" if request["diy"] else None)
    if not isinstance(entry, DEFINITIONS[:2]):
        refuse_own_call(name, tree)
    if not isinstance(entry, Function):
        if schema is None or not style:
            raise InvalidSource(
                f"{name} is not a plain `def`, so its parameters cannot be read without running "
                f'it. Wrap it in one. Or: {ASK_FOR_SCHEMA} and a "call_style", "object" or '
                '"keywords".'
            )
        return {"callStyle": style}
    refuse_context(name, entry, schema or {})
    if schema is None:
        style, inferred = infer_schema(name, entry, trees[defined_in], style)
        check_fit(name, entry, style, inferred)
        return {"callStyle": style, "schema": inferred}
    only = sole_parameter(entry)
    properties = schema.get("properties")
    named = only and isinstance(properties, dict) and only.arg in properties
    style = style or ("object" if only and (only.arg == "arguments" or not named) else "keywords")
    # A decorator may take other parameters than the function that it wraps.
    if not getattr(entry, "decorator_list", None):
        check_fit(name, entry, style, schema)
    return {"callStyle": style}


def is_script(tree: ast.Module) -> bool:
    """Tells whether the source has a `__main__` block and reads JSON from its command line."""
    names = {getattr(node, "attr", getattr(node, "id", None)) for node in ast.walk(tree)}
    return any(map(is_main_guard, tree.body)) and {"argv", "loads"} <= names


def refuse_own_call(name: str, tree: ast.Module) -> None:
    """The shim merges a source's own call with the real one, but only for a `def`."""
    simple = (node for node in top_level(tree) if not hasattr(node, "body"))
    for node in (part for statement in simple for part in ast.walk(statement)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == name:
            raise InvalidSource(
                f"Line {node.lineno} calls {name}, which toolkiln calls too, so each call would "
                'run it twice. Remove that line, or put it under `if __name__ == "__main__":`.'
            )


def refuse_context(name: str, entry: Function, schema: dict[str, Any]) -> None:
    """Refuses `main(args, context)`, which is JavaScript's signature and would fit no call."""
    needed = [item for item, default in named_parameters(entry) if default is None]
    if len(needed) < 2 or getattr(entry, "decorator_list", None):
        return
    first, last = needed[0].arg, needed[-1].arg
    whole = len(needed) == 2 and first in ("args", "arguments", "event", "params")
    # Without a schema, only a hint or the docstring could make it an argument.
    untyped = not (schema or needed[-1].annotation or last in docstring_of(entry))
    if (
        (whole or untyped)
        and last in ("context", "ctx")
        and last not in (schema.get("properties") or ())
    ):
        raise InvalidSource(
            f"In Python, {name} gets no `{last}`. Remove that parameter, and use `from toolkiln "
            'import progress, call, image`. If it is an argument, list it in the "input_schema".'
        )


def check_fit(name: str, entry: Function, style: str, schema: dict[str, Any]) -> None:
    """Refuses a signature that no valid arguments could fit."""
    args = entry.args
    taken = [parameter.arg for parameter, _ in named_parameters(entry)]
    needed = [parameter.arg for parameter, default in named_parameters(entry) if default is None]
    signature = f"{name}({', '.join(taken)})"
    if style == "object":
        first = [parameter.arg for parameter in args.posonlyargs + args.args][:1]
        if not (first or args.vararg) or set(needed) - set(first):
            raise InvalidSource(
                f'With the "call_style" "object", {signature} must take exactly one argument. '
                'Change its parameters, or set "call_style" to "keywords".'
            )
        return
    required = schema.get("required")
    for key in required if isinstance(required, list) and not args.kwarg else ():
        if key not in taken:
            raise InvalidSource(
                f'The schema requires "{key}", but {signature} gets its arguments as keywords and '
                f"has no such parameter. Add it, or take the whole object: `def {name}(args):` "
                'with the "call_style" "object".'
            )
    closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    for key in needed if closed else ():
        if key not in (schema.get("properties") or ()):
            raise InvalidSource(
                f'{signature} needs "{key}", which the schema does not allow. Add it to the '
                "schema's properties, or give the parameter a default."
            )
