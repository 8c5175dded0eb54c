"""Reads the parameters of a function's definition."""

import ast

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def sole_parameter(function: Function) -> ast.arg | None:
    args = function.args
    positional = args.posonlyargs + args.args
    alone = len(positional) == 1 and not (args.vararg or args.kwonlyargs or args.kwarg)
    return positional[0] if alone else None


def named_parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Returns each parameter that has a name of its own, with its default."""
    args = function.args
    positional = args.posonlyargs + args.args
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    return list(zip(positional + args.kwonlyargs, defaults, strict=True))


def docstring_of(function: Function) -> str:
    return "" if isinstance(function, ast.Lambda) else ast.get_docstring(function, False) or ""
