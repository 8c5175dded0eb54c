"""Follows the statements that build an argparse parser, without running them."""

import ast
from typing import Any

from ..errors import NotInferable
from ..hints import Hints, Schema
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

Names = dict[str, Any]

BUILDERS = {"add_argument", "add_parser", "add_subparsers"}
GROUPS = {"add_argument_group", "add_mutually_exclusive_group"}
SWITCHES = {"store_true", "store_false", "store_const", "append_const"}
DEEPEST = 8


def read_argparse(tree: ast.Module, hints: Hints) -> Command:
    """Succeeds only if every call that builds a parser was followed, and they build just one."""
    reader = Reader(tree, hints)
    reader.run(tree.body, reader.globals)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and reader.has_new_parser(node):
            reader.run(node.body, dict(reader.globals))
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    builders = {node for node in calls if getattr(node.func, "attr", "") in BUILDERS}
    if len(reader.roots) != 1 or builders - reader.followed:
        raise NotInferable("the parser is built in a way that only running it would show")
    return reader.roots[0]


class Reader:
    def __init__(self, tree: ast.Module, hints: Hints) -> None:
        self.hints = hints
        self.docstring = ast.get_docstring(tree) or ""
        self.functions = {n.name: n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}
        self.takes_other_words = "parse_known_args" in {
            getattr(n, "attr", 0) for n in ast.walk(tree)
        }
        self.globals: Names = {}
        self.roots: list[Command] = []
        self.followed: set[ast.AST] = set()
        self.results: dict[ast.AST, object] = {}
        self.depth = 0

    def is_constructor(self, node: ast.AST) -> bool:
        return self.hints.name_of(getattr(node, "func", None)) == "argparse.ArgumentParser"

    def has_new_parser(self, function: ast.AST) -> bool:
        return any(self.is_constructor(n) and n not in self.followed for n in ast.walk(function))

    def run(self, body: list[Any], names: Names) -> object:
        """Takes every branch. Returns the parser that the statements return, if any."""
        result = None
        for node in body:
            if isinstance(node, ast.Assign | ast.AnnAssign):
                value = self.evaluate(node.value, names)
                for target in getattr(node, "targets", None) or [vars(node)["target"]]:
                    names[ast.unparse(target)] = value
            elif isinstance(node, ast.Expr | ast.Return):
                value = self.evaluate(node.value, names)
                result = result or (value if isinstance(node, ast.Return) else None)
            elif isinstance(node, ast.For):
                for item in getattr(node.iter, "elts", ()):
                    names[ast.unparse(node.target)] = self.evaluate(item, names)
                    self.run(node.body, names)
            elif isinstance(node, ast.If | ast.Try | ast.With):
                result = self.run(node.body + getattr(node, "orelse", []), names) or result
        return result

    def evaluate(self, node: Any, names: Names) -> Any:
        if isinstance(node, ast.Name | ast.Attribute):
            return names.get(ast.unparse(node))
        if not isinstance(node, ast.Call):
            return None
        if self.is_constructor(node):
            self.roots.append(root := self.make_parser(node, names))
            return root
        if isinstance(node.func, ast.Attribute):
            if receiver := self.evaluate(node.func.value, names):
                return self.call_method(receiver, node, names)
        values = [self.evaluate(arg, names) for arg in node.args]
        keywords = {str(key.arg): self.evaluate(key.value, names) for key in node.keywords}
        gets_parser = any([*values, *keywords.values()])
        function = self.functions.get(getattr(node.func, "id", ""))
        if not function or self.depth > DEEPEST:
            if gets_parser:
                raise NotInferable("the parser is passed to code that is not in this file")
            return None
        if gets_parser or function not in self.results:
            given = dict(zip((arg.arg for arg in function.args.args), values, strict=False))
            self.depth += 1
            self.results[function] = self.run(function.body, {**names, **given, **keywords})
            self.depth -= 1
        return self.results[function]

    def make_parser(self, node: ast.Call, names: Names) -> Command:
        self.followed.add(node)
        call = Call(node, self.hints)
        if call.nodes.keys() & {"prefix_chars", "fromfile_prefix_chars"}:
            raise NotInferable("other characters than a dash are special")
        from_docstring = getattr(call.nodes.get("description"), "id", "") == "__doc__"
        parser = Command(
            self.docstring if from_docstring else call.help() or call.get("description")
        )
        parser.takes_other_words = self.takes_other_words
        parents = call.nodes.get("parents")
        for item in getattr(parents, "elts", [None]) if parents else ():
            if not (parent := self.evaluate(item, names)):
                raise NotInferable("a parent parser is not in this file")
            parser.parameters += parent.parameters
            self.roots = [root for root in self.roots if root is not parent]
        return parser

    def call_method(self, parser: Command, node: ast.Call, names: Names) -> Command | None:
        self.followed.add(node)
        method = vars(node.func)["attr"]
        if method == "add_argument":
            if parameter := read_argument(Call(node, self.hints)):
                parser.parameters += [] if parameter in parser.parameters else [parameter]
        elif method == "add_subparsers":
            parser.needs_child = bool(Call(node, self.hints).get("required"))
            return parser
        elif method == "add_parser" and (words := Call(node, self.hints).words()):
            return parser.children.setdefault(words[0], self.make_parser(node, names))
        elif method == "add_parser":
            raise NotInferable("a subcommand has no name")
        return parser if method in GROUPS else None


def read_argument(call: Call) -> Parameter | None:
    words = call.words() or [call.require("dest")]
    action = call.get("action") or call.hints.name_of(call.nodes.get("action"))
    if action in ("help", "version"):
        return None
    is_rest = call.hints.name_of(call.nodes.get("nargs")) == "argparse.REMAINDER"
    if is_rest or not words[0]:
        raise NotInferable("the remaining words are passed on as they are")
    count = call.require("nargs")
    parameter: Parameter = {"name": name_of_flag(words[0]), "form": "value"}
    if words[0].startswith("-"):
        flag = best_flag(words)
        name = name_of_flag(flag) if flag.startswith("--") else call.get("dest") or flag[1:]
        parameter.update(name=name, flag=flag, required=call.get("required") is True)
    else:
        parameter["required"] = count not in ("?", "*")
    schema = value_schema(call)
    if action == "argparse.BooleanOptionalAction":
        parameter.update(form="switch", off=f"--no-{parameter['flag'][2:]}")
        schema = {"type": "boolean"}
    elif action in SWITCHES or count == 0:
        parameter["form"], schema = "switch", {"type": "boolean"}
    elif action == "count":
        parameter["form"], schema = "count", {"type": "integer", "minimum": 0, "maximum": 100}
    elif count not in (None, "?"):
        parameter["form"], schema = "values", list_of(schema, count)
        schema.update({"minItems": 1} if count == "+" else {})
    if action == "append" or (action == "extend" and parameter["form"] == "value"):
        schema = list_of(schema)
    default = call.get("default")
    description = call.help().replace("%(default)s", str(default)).replace("%%", "%")
    shown = None if action in SWITCHES else default
    return {**parameter, "schema": with_notes(schema, description, shown)}


def value_schema(call: Call) -> Schema:
    kind = call.hints.name_of(call.nodes.get("type"))
    schema: Schema = {"type": {"int": "integer", "float": "number"}.get(kind, "string")}
    # Any other function may change a value before argparse looks for it among the choices.
    if "type" not in call.nodes or kind in ("str", "int", "float"):
        if choices := items_of(call.nodes.get("choices"), call.hints):
            schema["enum"] = choices
    return schema
