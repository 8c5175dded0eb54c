"""Answers calls that each bring their own program. Only the child that runs one ever sees it."""

from __future__ import annotations

import ast
import json
import os
import sys

from .calls import CallHandler
from .command import CommandHandler
from .loading.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WHOLE_NAMES = ("args", "arguments", "params", "event")
REHEARSAL = {
    "source": "import sys\ndef main(a: int = 1):\n return {'a': [a + 1, f'{a}']}",
    "entryPoint": "main",
    "names": [],
    "wantsScript": False,
}


class SentProgram(Program):
    """A program that was never inspected, so its call style follows from its `main`."""

    def __init__(self, sent: dict[str, Any]) -> None:
        self.names: list[str] = sent["names"]
        self.wants_script: bool = sent["wantsScript"]
        super().__init__({**sent, "callStyle": "keywords"})

    def on_entry_point(self, entry: ast.AST | None) -> None:
        taken: list[str] = []
        if isinstance(entry, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            args = entry.args
            taken = [one.arg for one in args.posonlyargs + args.args + args.kwonlyargs]
            if self.takes_all_as_one(args):
                self.style = "object"
        if entry is None or (self.wants_script and not set(taken) & set(self.names)):
            self.style, self.prints_result = "command", True

    def takes_all_as_one(self, args: ast.arguments) -> bool:
        """If this is in doubt, the call fails with a TypeError that names the parameter."""
        positional = args.posonlyargs + args.args
        if len(positional) != 1 or args.kwonlyargs or args.kwarg or args.defaults:
            return False
        [only] = positional
        if only.arg in self.names:
            return False
        hint = getattr(only.annotation, "value", only.annotation)
        return only.arg in WHOLE_NAMES or getattr(hint, "id", None) in ("dict", "Dict")


class RunHandler(CommandHandler):
    def rehearse(self) -> None:
        super().rehearse()
        SentProgram(REHEARSAL)

    def run(self, program: Program, arguments: str) -> tuple[bytes, bytes]:
        if program is not self.program:
            return super().run(program, arguments)
        sent = json.loads(arguments)
        program = self.program = SentProgram(sent)
        program.prepare()
        sys.argv[:] = [program.path]
        if program.prints_result:
            if problem := sent["command"].get("problem"):
                return b"error", b"=" + json.dumps({"type": "Error", "message": problem}).encode()
            return super().run(program, json.dumps(sent["command"]))
        # What a function prints is its logs, which the server reads from standard error.
        os.dup2(2, 1)
        kind, payload = CallHandler.run(self, program, sent["arguments"])
        return kind, b"=" + payload
