"""Prints the shim as bytecode, one character a byte, for `boot` to read in place of its source."""

import marshal
import sys


def main(_request: str) -> None:
    compiled = {
        name: marshal.dumps(compile(text, f"<{name}>", "exec", optimize=2))
        for name, text in vars(sys.meta_path[0])["texts"].items()
    }
    sys.stdout.buffer.write(marshal.dumps(compiled).decode("latin-1").encode())
