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
            is_alone = len(taken) == 1 and not (args.kwonlyargs or args.defaults or args.kwarg)
            if is_alone and taken[0] not in self.names:
                self.style = "object"
        if entry is None or (self.wants_script and not set(taken) & set(self.names)):
            self.style, self.prints_result = "command", True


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
