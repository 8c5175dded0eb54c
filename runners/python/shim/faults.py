"""Describes an exception to the agent that must fix it."""

from __future__ import annotations

import sys

from . import api, codec, pools
from .refusals import raiser, refusal_of, was_binding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .program import Program

# Well-known packages that are not named as they are imported.
PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "jwt": "pyjwt",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def describe(error: BaseException, program: Program, request: dict[str, Any]) -> bytes:
    chain = causes(error)
    traces = [frames(link, program) for link in chain]
    sections = [f"Traceback (most recent call last):\n{traces[0]}"] if traces[0] else []
    for link, trace in zip(chain[1:], traces[1:]):
        sections.append(f"Caused by {type(link).__name__}: {text_of(link)[:500]}\n{trace}")
    fault = {
        "type": type(error).__name__,
        "message": message_of(error, request),
        "traceback": "".join(sections),
        "refusal": refusal_of(chain, request.get("granted")),
    }
    return codec.write(fault).encode(errors="replace")


def causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    for link in chain:
        context = None if link.__suppress_context__ else link.__context__
        members = link.exceptions if "ExceptionGroup" in str(type(link)) else ()  # type: ignore[attr-defined]
        for cause in (link.__cause__ or context, *members):
            if cause is not None and len(chain) < 8 and not any(cause is seen for seen in chain):
                chain.append(cause)
    return chain


def text_of(error: BaseException) -> str:
    try:
        return "\n".join([str(error), *getattr(error, "__notes__", ())])
    except Exception:
        return "(Its message could not be made.)"


def message_of(error: BaseException, request: dict[str, Any]) -> str:
    text = text_of(error)
    if isinstance(error, SystemExit):
        return f"The tool exited, with {error.code!r}, before it returned a result."
    if isinstance(error, MemoryError):
        return (
            f"The tool asked for more memory than it can have. Its limit is {request['memoryMb']} "
            f'MB. If it needs more, raise "memory_mb" with edit_tool. {text}'
        ).strip()
    if isinstance(error, ImportError):
        # A library rewords the error for a package that only some of its features need.
        for link in causes(error):
            if isinstance(link, ModuleNotFoundError) and link.name:
                return f"{text.rstrip('.')}. {missing_module(link.name)}"
    helper = text.partition("'")[2].partition("'")[0]
    if isinstance(error, NameError) and helper in api.__all__:
        return f"{text}. Add `from toolkiln import {helper}`."
    if isinstance(error, PermissionError) and raiser(error).f_globals is vars(pools):
        return f'{text}. In the sandbox, multiprocessing works only with the start method "fork".'
    if isinstance(error, PermissionError) and "granted" in request and was_binding():
        return f'{text}. Only an "unsandboxed" tool can listen on a port or a socket file.'
    if isinstance(error, getattr(sys.modules.get("subprocess"), "CalledProcessError", ())):
        said = vars(error).get("stderr") or ""
        return (
            f"{text}\n{said.decode(errors='replace') if isinstance(said, bytes) else said}".strip()
        )
    return text


def missing_module(name: str) -> str:
    head = name.partition(".")[0]
    if head == "__project__":
        return "That file was not captured with the tool. Add the tool again from its source_path."
    if head in sys.modules or head in getattr(sys, "stdlib_module_names", ()):
        return "Check its name, and that this version of the package or of Python has it."
    return (
        f'If it is a PyPI package, add it with edit_tool: "dependencies": '
        f'["{PACKAGES.get(head, head)}"], beside any that the tool has. A file of the project can '
        "be imported only by a tool that was added from a source_path."
    )


def frames(error: BaseException, program: Program) -> str:
    """The tool's own frames, and of a library's only the one that raised."""
    places = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        places.append((code.co_filename, trace.tb_lineno, code.co_name))
        trace = trace.tb_next
    shown = [place for place in places if place[0] in program.sources]
    if shown and places[-1] != shown[-1] and not places[-1][0].startswith("<"):
        shown.append(places[-1])
    lines = {path: program.sources.get(path, "").split("\n") for path in {p[0] for p in shown}}
    texts = []
    for path, number, name in shown if len(shown) <= 24 else shown[:12] + shown[-12:]:
        line = "".join(lines[path][(number or 1) - 1 : number]).strip()[:200]
        texts.append(f'  File "{path}", line {number}, in {name}\n' + (line and f"    {line}\n"))
    if len(shown) > 24:
        texts.insert(12, f"  [{len(shown) - 24} more frames]\n")
    return "".join(texts)
