"""Tells whether a source is a command-line program, and reads its parser."""

import ast
from typing import Any

from ...source.syntax import DEFINITIONS, is_main_guard, top_level
from ..classes import ClassHints
from ..errors import NotInferable
from ..hints import Hints
from ..parameters import Function, named_parameters
from .argparse_reader import read_argparse
from .click_reader import read_click
from .typer_reader import read_typer

READERS = {"argparse": read_argparse, "typer": read_typer, "click": read_click}
STDIN = {"sys.stdin", "input", "fileinput.input", "argparse.FileType", "click.File"}
STDIN |= {"click.get_text_stream", "click.open_file", "click.confirm", "click.prompt"}
STDIN |= {"typer.FileText", "typer.confirm", "typer.prompt"}
PARSERS = ("argparse.", "optparse.", "getopt.", "click.", "typer.", "docopt.", "fire.")
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.ClassDef, Function)


def read_parser(tree: ast.Module) -> dict[str, Any] | None:
    hints = ClassHints(tree)
    used = {hints.name_of(node) for node in ast.walk(tree)}
    for library, read in READERS.items():
        if any(name.startswith(f"{library}.") for name in used):
            try:
                outline = read(tree, hints).outline(library.replace("typer", "click"))
            except (NotInferable, LookupError, TypeError):
                # The last two come from a call that the library itself would not accept.
                continue
            return {**outline, "readsStdin": bool(used & STDIN)}
    return None


def does_work(tree: ast.Module) -> bool:
    """Tells whether running the file would do more than declare things."""
    return any(
        not isinstance(node, DECLARATIONS)
        and not isinstance(getattr(node, "value", 0), ast.Constant)
        for node in tree.body
    )


def runs_itself(tree: ast.Module) -> bool:
    """Tells a script from a module that does some work as it loads, such as changing `sys.path`."""
    own = {"print", *(node.name for node in tree.body if isinstance(node, DEFINITIONS))}
    statements = [node for node in tree.body if not isinstance(node, DEFINITIONS)]
    calls = (node.value for node in top_level(tree) if isinstance(node, ast.Expr))
    return (
        any(map(is_main_guard, statements))
        or reads_command_line(statements, Hints(tree))
        or any(getattr(getattr(call, "func", None), "id", "") in own for call in calls)
        or (own == {"print"} and does_work(tree))
    )


def reads_command_line(nodes: list[ast.stmt], hints: Hints) -> bool:
    names = (hints.name_of(node) for statement in nodes for node in ast.walk(statement))
    return any(name in ("sys.argv", "sys.stdin") or name.startswith(PARSERS) for name in names)


def is_program_main(entry: ast.AST, tree: ast.Module) -> bool:
    """Tells whether `main` gets its input from the command line, and not from its parameters.

    A function tool often has a `__main__` block too, which passes the command line to it.
    """
    if not isinstance(entry, ast.FunctionDef | ast.AsyncFunctionDef) or not does_work(tree):
        return False
    hints = Hints(tree)
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    if any(hints.name_of(call.func) == "typer.run" for call in calls):
        return not returns_value(entry)
    if any(hints.name_of(getattr(d, "func", d)).endswith(".command") for d in entry.decorator_list):
        return True
    parameters = named_parameters(entry)
    if not parameters and not returns_value(entry):
        return reads_command_line(tree.body, hints)
    if len(parameters) == 1 and takes_words(*parameters[0]):
        return reads_command_line(tree.body, hints)
    return not parameters and reads_command_line(reached_from(entry, tree), hints)


def takes_words(parameter: ast.arg, default: ast.expr | None) -> bool:
    is_optional = isinstance(default, ast.Constant) and default.value is None
    return parameter.arg == "argv" or (parameter.arg == "args" and is_optional)


def reached_from(entry: ast.stmt, tree: ast.Module) -> list[ast.stmt]:
    """Returns the statements that may run if the module is imported and `entry` is called."""
    unreached = {node.name: node for node in tree.body if isinstance(node, DEFINITIONS)}
    loading = (n for n in tree.body if not isinstance(n, DEFINITIONS) and not is_main_guard(n))
    reached = [entry, *loading]
    for statement in reached:
        names = (getattr(node, "id", "") for node in ast.walk(statement))
        reached.extend(unreached.pop(name) for name in names if name in unreached)
    return reached


def returns_value(function: ast.AST) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
