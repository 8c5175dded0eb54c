"""Reads the signatures of a typer program."""

import ast
from typing import Any

from ..errors import NotInferable
from ..hints import Hints, Schema
from ..parameters import named_parameters
from .click_reader import name_option
from .outline import Call, Command, Parameter, evaluate, with_notes

MARKERS = ("typer.Option", "typer.Argument")


def read_typer(tree: ast.Module, hints: Hints) -> Command:
    functions = {n.name: n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in calls:
        if hints.name_of(node.func) == "typer.run" and hints.name_of(node.args[0]) in functions:
            return read_function(functions[hints.name_of(node.args[0])], "", hints)
    apps = {
        name: Command(Call(node, hints).help())
        for name, node in hints.bound.items()
        if hints.name_of(getattr(node, "func", None)) == "typer.Typer"
    }
    roots, groups, followed = dict(apps), set(), set()
    for function in functions.values():
        for decorator in function.decorator_list:
            owner, _, kind = hints.name_of(getattr(decorator, "func", None)).rpartition(".")
            if owner not in apps:
                continue
            followed.add(decorator)
            call = Call(decorator, hints)
            command = read_function(function, call.help(), hints)
            if kind == "callback":
                groups.add(owner)
                apps[owner].parameters = command.parameters
                apps[owner].summary = apps[owner].summary or command.summary
            else:
                name = call.require("name") or function.name.lower().replace("_", "-")
                apps[owner].children[[*call.words(), name][0]] = command
    for node in calls:
        owner, _, kind = hints.name_of(node.func).rpartition(".")
        if owner in apps and kind == "add_typer":
            name, added = Call(node, hints).require("name"), hints.name_of(node.args[0])
            if not name or added not in roots:
                raise NotInferable("the commands of another file are added")
            apps[owner].children[name] = roots.pop(added)
            groups.add(owner)
        elif owner in apps and kind in ("command", "callback") and node not in followed:
            raise NotInferable("a command is added without a decorator")
    if len(roots) != 1:
        raise NotInferable("the file has several programs")
    for app in apps.values():
        app.needs_child = not any(
            "invoke_without_command" in Call(n, hints).nodes for n in followed
        )
    [(name, root)] = roots.items()
    # typer makes a sole command the program itself.
    is_sole = len(root.children) == 1 and name not in groups
    return root.children.popitem()[1] if is_sole else root


def read_function(function: ast.FunctionDef, summary: str, hints: Hints) -> Command:
    command = Command(summary or ast.get_docstring(function))
    for parameter, default in named_parameters(function):
        if hints.name_of(parameter.annotation) != "typer.Context":
            command.parameters.append(read_parameter(parameter, default, hints))
    return command


def read_parameter(parameter: ast.arg, default: Any, hints: Hints) -> Parameter:
    hint: Any = hints.resolve(hints.unquote(parameter.annotation))
    notes = []
    if isinstance(hint, ast.Subscript) and hints.name_of(hint.value) == "Annotated":
        hint, *notes = vars(hint.slice)["elts"]
    markers = [n for n in [*notes, default] if hints.name_of(getattr(n, "func", None)) in MARKERS]
    call = Call(markers[0] if markers else ast.Constant(None), hints)
    if default in markers:
        default = call.args[0] if call.args else call.nodes.get("default")
        call.args = call.args[1:]
    is_needed = default is None or getattr(default, "value", None) is ...
    required = is_needed and not call.nodes.keys() & {"default_factory", "envvar"}
    value = evaluate(default, hints)
    schema = with_notes(value_schema(hint, value, hints), call.help(), value)
    is_option = hints.name_of(markers[0].func) == "typer.Option" if markers else not is_needed
    if not is_option:
        return {"name": parameter.arg, "form": "value", "required": required, "schema": schema}
    dashed = parameter.arg.lower().replace("_", "-")
    is_switch = schema.get("type") == "boolean"
    found = name_option(
        call.words() or [f"--{dashed}/--no-{dashed}" if is_switch else f"--{dashed}"]
    )
    form = "values" if "maxItems" in schema else "count" if call.require("count") else "value"
    found.update(name=parameter.arg, form="switch" if is_switch else form)
    return {**found, "required": required, "schema": schema}


def value_schema(hint: Any, default: object, hints: Hints) -> Schema:
    """typer converts every word itself, so a type that JSON lacks is given as text."""
    try:
        schema = hints.schema(hint or ast.Name(type(default).__name__))
    except NotInferable:
        return {"type": "string"}
    kinds = [one for one in schema.get("anyOf", [schema]) if one != {"type": "null"}]
    # typer's dates have no time zone, which JSON Schema's format requires.
    return {k: v for k, v in kinds[0].items() if k != "format"} or {"type": "string"}
