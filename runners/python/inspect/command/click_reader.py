"""Reads the decorators of a click program."""

import ast
import re

from ..errors import NotInferable
from ..hints import Hints, Schema, schema_of_value
from .outline import (
    Call,
    Command,
    Parameter,
    best_flag,
    items_of,
    list_of,
    name_of_flag,
    with_notes,
)

ADD_NOTHING = {"pass_context", "pass_obj", "version_option", "help_option"}
TYPES = {
    **dict.fromkeys(["int", "click.INT", "click.IntRange"], "integer"),
    **dict.fromkeys(["float", "click.FLOAT", "click.FloatRange"], "number"),
    **dict.fromkeys(["bool", "click.BOOL"], "boolean"),
}


def read_click(tree: ast.Module, hints: Hints) -> Command:
    commands: dict[str, Command] = {}
    names: dict[str, str] = {}
    roots: list[Command] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for decorator in node.decorator_list:
                dotted = hints.name_of(getattr(decorator, "func", decorator))
                owner, _, kind = dotted.rpartition(".")
                if kind not in ("command", "group"):
                    continue
                call = Call(decorator, hints)
                if "cls" in call.nodes or call.get("chain") or owner not in (*commands, "click"):
                    raise NotInferable("a command is not a plain one of this file")
                command = commands[node.name] = read_command(node, decorator, hints)
                command.needs_child = kind == "group" and not call.get("invoke_without_command")
                names[node.name] = [*call.words(), call.require("name") or default_name(node.name)][
                    0
                ]
                if owner == "click":
                    roots.append(command)
                else:
                    commands[owner].children[names[node.name]] = command
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "add_command":
            group, added = (
                hints.name_of(vars(node.func)["value"]),
                [*map(hints.name_of, node.args), ""][0],
            )
            if group not in commands or added not in commands or len(node.args) > 1:
                raise NotInferable("a command of another file is added")
            commands[group].children[Call(node, hints).require("name") or names[added]] = commands[
                added
            ]
            roots = [root for root in roots if root is not commands[added]]
    if len(roots) != 1:
        raise NotInferable("the file has several programs")
    return roots[0]


def default_name(function: str) -> str:
    return re.sub(r"-(command|cmd|group|grp)$", "", function.lower().replace("_", "-"))


def read_command(
    function: ast.FunctionDef | ast.AsyncFunctionDef, own: ast.expr, hints: Hints
) -> Command:
    call = Call(own, hints)
    command = Command(call.help() or ast.get_docstring(function))
    settings = call.get("context_settings") or {}
    command.takes_other_words = bool(settings.get("allow_extra_args"))
    for decorator in function.decorator_list:
        kind = hints.name_of(getattr(decorator, "func", decorator)).removeprefix("click.")
        if kind in ("option", "argument"):
            command.parameters.append(read_parameter(Call(decorator, hints), kind))
        elif decorator is not own and kind not in ADD_NOTHING:
            raise NotInferable("a decorator may add parameters")
    return command


def read_parameter(call: Call, kind: str) -> Parameter:
    words, count, default = call.words(), call.require("nargs"), call.get("default")
    schema = value_schema(call, default)
    if kind == "option":
        parameter = name_option(words) | {"required": call.get("required") is True}
    else:
        is_needed = not ({"default", "envvar"} & call.nodes.keys()) and count != -1
        required = call.get("required") if "required" in call.nodes else is_needed
        parameter = {
            "name": name_of_flag(words[0]).lower(),
            "form": "value",
            "required": bool(required),
        }
    if call.require("is_flag") or "flag_value" in call.nodes or "off" in parameter:
        parameter["form"], schema = "switch", {"type": "boolean"}
    elif call.require("count"):
        parameter["form"], schema = "count", {"type": "integer", "minimum": 0, "maximum": 100}
    elif count not in (None, 1) or isinstance(call.nodes.get("type"), ast.Tuple):
        parameter["form"], schema = "values", list_of(schema, count)
    if call.require("multiple"):
        schema = list_of(schema)
    return {**parameter, "schema": with_notes(schema, call.help(), default)}


def name_option(declarations: list[str]) -> Parameter:
    """Reads declarations such as `-s`, `--shout/--no-shout` and `name`."""
    pairs = [[part.strip() for part in word.split("/")] for word in declarations]
    flags = [pair[0] for pair in pairs if pair[0].startswith("-")]
    if not flags:
        raise NotInferable("an option has no dash")
    flag, offs = best_flag(flags), [pair[1] for pair in pairs if len(pair) > 1]
    off = {"off": best_flag(offs)} if offs else {}
    return {"name": name_of_flag(flag), "form": "value", "flag": flag, **off}


def value_schema(call: Call, default: object) -> Schema:
    node = call.nodes.get("type")
    if node is None:
        return schema_of_value(default) if type(default) in (int, float) else {"type": "string"}
    kind = call.hints.name_of(getattr(node, "func", node))
    if kind == "click.Choice" and (choices := items_of(vars(node)["args"][0], call.hints)):
        return {"type": "string", "enum": [str(choice) for choice in choices]}
    return {"type": TYPES.get(kind, "string")}
