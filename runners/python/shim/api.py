"""The module that a tool imports as `toolkiln`."""

from __future__ import annotations

import json
import os

from . import channel
from .replies import codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["ToolError", "call", "image", "progress"]

SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}


class ToolError(Exception):
    """Another tool failed. `type` is the type of its error."""

    def __init__(self, fault: dict[str, Any]) -> None:
        super().__init__(fault["message"])
        self.type = fault["type"]
        self.refusal = fault.get("refusal")


def progress(done: float, total: float | None = None, message: str | None = None) -> None:
    """Tells the client how far the call has come."""
    step = {"done": done, "total": total, "message": message}
    channel.send(b"progress", channel.call_id, codec.encode(step, "progress"))


def call(name: str, arguments: dict[str, Any] | None = None) -> Any:
    """Calls a tool that this one declares in `permissions.tools`, and waits for its result."""
    ticket = os.urandom(8).hex()
    request = {"ticket": ticket, "name": name, "arguments": {} if arguments is None else arguments}
    channel.send(b"call", channel.call_id, codec.encode(request, "call"))
    kind, _, payload = channel.receive(ticket.encode())
    value = json.loads(payload)
    if kind == b"error":
        raise ToolError(value)
    return value


def image(picture: Any, mime_type: str | None = None) -> dict[str, Any]:
    """Returns a result that shows bytes, a file, a Pillow image or a matplotlib figure."""
    from binascii import b2a_base64

    data = picture_bytes(picture)
    block = {
        "type": "image",
        "data": b2a_base64(data, newline=False).decode(),
        "mimeType": mime_type or f"image/{picture_format(data)}",
    }
    return {"$content": [block]}


def picture_bytes(picture: Any) -> bytes:
    from io import BytesIO

    if isinstance(picture, (bytes, bytearray, memoryview)):
        return bytes(picture)
    if isinstance(picture, (str, os.PathLike)):
        with open(picture, "rb") as file:
            return file.read()
    if isinstance(picture, BytesIO):
        return picture.getvalue()
    buffer = BytesIO()
    figure = picture if hasattr(picture, "savefig") else getattr(picture, "figure", None)
    if figure is not None and hasattr(figure, "savefig"):
        figure.savefig(buffer, format="png")
    elif hasattr(picture, "getbands"):
        fits = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
        (picture if fits else picture.convert("RGB")).save(buffer, format="PNG")
    else:
        raise TypeError(
            "image() takes bytes, a path, a Pillow image or a matplotlib figure, "
            f"not {type(picture).__name__}."
        )
    return buffer.getvalue()


def picture_format(data: bytes) -> str:
    if data[8:12] == b"WEBP":
        return "webp"
    for signature, name in SIGNATURES.items():
        if data.startswith(signature):
            return name
    raise ValueError("The picture is not PNG, JPEG, GIF or WebP. Convert it, or pass mime_type.")
