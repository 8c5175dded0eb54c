"""Exchanges lines with the server, as runners/wire.ts describes. Any thread may use this."""

import os
import threading

DESCRIPTOR = 3

call_id = b"-"
writing = threading.Lock()
reading = threading.Lock()
inbox: dict[bytes, list[bytes]] = {}
unfinished: list[bytes] = []


def send(kind: bytes, word: bytes, payload: bytes, descriptor: int = DESCRIPTOR) -> None:
    # The first line end closes a line that a dying process left open.
    data = b"\n%b %b %b\n" % (kind, word, payload)
    with writing:
        sent = os.write(descriptor, data)
        while sent < len(data):
            sent += os.write(descriptor, memoryview(data)[sent:])


def receive(key: bytes, descriptor: int = DESCRIPTOR) -> list[bytes]:
    """Returns the kind, word and payload of the next `call`, or of the answer to a ticket."""
    while key not in inbox:
        # The timeout lets this thread notice that the one which is reading has found its line.
        if reading.acquire(timeout=0.002):
            try:
                if key not in inbox:
                    read(descriptor)
            finally:
                reading.release()
    return inbox.pop(key)


def read(descriptor: int) -> None:
    chunk = os.read(descriptor, 65536 if unfinished else 400)
    if not chunk:
        os._exit(0)
    unfinished.append(chunk)
    if b"\n" not in chunk:
        return
    *lines, rest = b"".join(unfinished).split(b"\n")
    unfinished[:] = [rest] if rest else []
    for line in lines:
        parts = line.split(b" ", 2)
        if len(parts) == 3:
            inbox[parts[0] if parts[0] == b"call" else parts[1]] = parts
