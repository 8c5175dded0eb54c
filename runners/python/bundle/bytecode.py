"""Prints the bundle as bytecode, one character for each byte, for `boot` to read next time."""

import marshal
import sys


def main(_request: str, bundle: bytes) -> None:
    parts = bundle.decode().split("\0")
    compiled = {
        name: marshal.dumps(compile(source, f"<{name}>", "exec", optimize=2))
        for name, source in zip(parts[::2], parts[1::2], strict=True)
    }
    sys.stdout.buffer.write(marshal.dumps(compiled).decode("latin-1").encode())
