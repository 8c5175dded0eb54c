"""The two ways in which reading a source fails."""

import ast

ASK_FOR_SCHEMA = 'Give the tool an "input_schema"'


class InvalidSource(Exception):
    """The source cannot be a tool. A syntax error has a `position`."""

    def __init__(self, message: str, position: object = None) -> None:
        super().__init__(message)
        self.position = position


class NotInferable(Exception):
    """Part of a signature has no certain schema. The message is a clause that says why."""


def quote(node: ast.AST) -> str:
    return ast.unparse(node)[:200]
