"""Answers the calls of a command-line program, whose output and exit status are its reply."""

from __future__ import annotations

import json
import os
import sys

from . import channel
from .calls import CallHandler
from .replies import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .loading.program import Program


class CommandHandler(CallHandler):
    def run(self, program: Program, arguments: str) -> tuple[bytes, bytes]:
        if program is not self.program:
            return super().run(program, arguments)
        if self.parent_pipe is not None:
            # The parent replies if the program ends with `os._exit`, or replaces itself.
            os.write(self.parent_pipe, channel.call_id)
        given = json.loads(arguments)
        sys.argv[1:] = given["args"]
        if given["stdin"]:
            set_input(given["stdin"], os.path.join(self.request["scratch"], ".stdin"))
        try:
            program.run_as_main()
            sys.exit()
        except BaseException as error:
            if os.getpid() != self.pid:
                raise
            return self.describe_end(error)

    def describe_end(self, error: BaseException) -> tuple[bytes, bytes]:
        code = exit_status(error.code) if isinstance(error, SystemExit) else 1
        if code == 0:
            return b"result", b"null"
        from .replies.faults import describe

        cause = error.__context__ if isinstance(error, SystemExit) else error
        fault = json.loads(describe(cause, self.program, self.request)) if cause else {}
        if cause is not error:
            # The program has reported the error itself, but may not know what would mend it.
            fault = {key: fault.get(key) for key in ("refusal", "remedies")}
        return b"error", codec.encode({"code": code, "fault": fault})

    def reply_for_child(self, call_id: bytes, code: int) -> None:
        channel.call_id = call_id
        reply = (b"error", codec.encode({"code": code})) if code else (b"result", b"null")
        self.send(reply, channel.DESCRIPTOR, self.outputs)


def set_input(text: str, path: str) -> None:
    with open(path, "w+b") as file:
        file.write(text.encode())
        file.seek(0)
        os.dup2(file.fileno(), 0)


def exit_status(code: object) -> int:
    """Does with the value of `sys.exit` what Python does."""
    if code is None or isinstance(code, int):
        return (code or 0) % 256
    print(code, file=sys.stderr)
    return 1
