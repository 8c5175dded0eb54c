"""Describes an exception to the agent that must fix it."""

from __future__ import annotations

import sys

from ...source.distributions import PACKAGES
from .. import api
from ..loading.captured import PROJECT
from . import codec
from .refusals import refusal_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..loading.program import Program


def describe(error: BaseException, program: Program, request: dict[str, Any]) -> bytes:
    chain = causes(error)
    traces = [format_frames(link, program) for link in chain]
    sections = [f"Traceback (most recent call last):\n{traces[0]}"] if traces[0] else []
    for link, trace in zip(chain[1:], traces[1:], strict=True):
        sections.append(f"Caused by {type(link).__name__}: {text_of(link)}\n{trace}")
    fault = {
        "type": type(error).__name__,
        "message": message_of(error, request),
        "traceback": "".join(sections),
        "refusal": refusal_of(chain, request.get("granted")),
        "remedies": remedies_for(error, request),
    }
    return codec.write(fault).encode(errors="replace")


def causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    for link in chain:
        context = None if link.__suppress_context__ else link.__context__
        members = link.exceptions if isinstance(link, BaseExceptionGroup) else ()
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
        limit = f"Its limit is {request['memoryMb']} MB."
        return f"The tool asked for more memory than it can have. {limit} {text}".strip()
    if module := missing_module(error):
        return f"{text.rstrip('.')}. {explain_missing(module)}"
    if isinstance(error, NameError) and error.name in api.__all__:
        return f"{text}. Add `from toolkiln import {error.name}`."
    if isinstance(error, getattr(sys.modules.get("subprocess"), "CalledProcessError", ())):
        said = vars(error).get("stderr") or ""
        return (
            f"{text}\n{said.decode(errors='replace') if isinstance(said, bytes) else said}".strip()
        )
    return text


def remedies_for(error: BaseException, request: dict[str, Any]) -> list[object]:
    if isinstance(error, MemoryError):
        return [{"action": "raise_limit", "field": "memory_mb"}]
    module = missing_module(error)
    if module and is_installable(module):
        dependencies = [*request["dependencies"], PACKAGES.get(module, module)]
        return [{"action": "add_dependency", "dependencies": list(dict.fromkeys(dependencies))}]
    return []


def missing_module(error: BaseException) -> str | None:
    """Looks through the causes too, as a library may reword the error for an optional package."""
    chain = causes(error) if isinstance(error, ImportError) else []
    names = (link.name for link in chain if isinstance(link, ModuleNotFoundError))
    return next((name.partition(".")[0] for name in names if name), None)


def is_installable(module: str) -> bool:
    return module not in {PROJECT, *sys.modules, *sys.stdlib_module_names}


def explain_missing(module: str) -> str:
    if module == PROJECT:
        return "That file was not captured with the tool. Add the tool again from its source_path."
    if not is_installable(module):
        return "Check its name, and that this version of the package or of Python has it."
    return (
        'A PyPI package must be in the tool\'s "dependencies". A module of the project is looked '
        "for at its top, in src and in its virtual environment."
    )


def format_frames(error: BaseException, program: Program) -> str:
    """Formats the tool's own frames and, if a library raised the error, that one frame of it."""
    places = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        path = program.paths.get(code.co_filename, code.co_filename)
        places.append((path, trace.tb_lineno, code.co_name))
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
