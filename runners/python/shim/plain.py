"""The slow way to JSON: converts what has one obvious form, and says where the rest lies."""

from __future__ import annotations

import sys

from .codec import write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

DEEPEST = 300

# Their text is their value.
TEXTUAL = [
    ("pathlib", "PurePath"),
    ("uuid", "UUID"),
    ("numpy", "dtype"),
    ("pandas", "Period", "Interval"),
    ("pandas.api.extensions", "ExtensionDtype"),
]

ADVICE = {
    "set": "Return sorted(value) or list(value).",
    "frozenset": "Return sorted(value) or list(value).",
    "bytes": "Decode it, or for a picture return image(value), from toolkiln.",
    "Decimal": "Return str(value) or float(value).",
    "DataFrame": 'Return value.to_dict("records").',
    "Series": "Return value.to_dict() or value.tolist().",
    "Row": "Use dict(value).",
    "timedelta": "Use value.total_seconds() or str(value).",
    "Timedelta": "Use value.total_seconds() or str(value).",
    "Figure": "Return image(value), from toolkiln.",
    "coroutine": "Await it.",
}


class NotJson(ValueError):
    pass


def plain(value: object, name: str) -> object:
    return Walk(name).visit(value)


class Walk:
    def __init__(self, name: str) -> None:
        self.name = name
        self.steps: list[str | int] = []
        self.open: set[int] = set()

    def visit(self, value: Any) -> object:
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, str):
            return self.text(value, "a string")
        if isinstance(value, float):
            if value - value != 0:
                self.fail("is NaN" if value != value else "is infinity", instead_of_gap())
            return value
        if id(value) in self.open:
            self.fail("is a cycle", "Leave out the reference to the value that holds it.")
        if len(self.open) > DEEPEST:
            del self.steps[10:]
            self.fail(f"is nested more than {DEEPEST} levels deep", "Flatten it.")
        self.open.add(id(value))
        if isinstance(value, (dict, list, tuple)):
            result = self.members(value)
        else:
            result = self.visit(self.converted(value))
        self.open.remove(id(value))
        return result

    def members(self, value: Any) -> object:
        keyed = isinstance(value, dict)
        result: dict[str | int, object] = {}
        for key, item in value.items() if keyed else enumerate(value):
            step = self.key(key) if keyed else key
            if step in result:
                self.fail(f"has two keys that both become {write(step)}", "Use string keys.")
            self.steps.append(step)
            result[step] = self.visit(item)
            self.steps.pop()
        return result if keyed else list(result.values())

    def key(self, key: object) -> str:
        if isinstance(key, str):
            return self.text(key, f"an object with the key {key[:40]!a}")
        try:
            scalar = plain(key, "key")
        except NotJson:
            scalar = []
        if isinstance(scalar, (dict, list)):
            self.fail(f"has the {type(key).__name__} key {key!a:.40}", "Use string keys.")
        return scalar if isinstance(scalar, str) else write(scalar)

    def text(self, text: str, what: str) -> str:
        try:
            text.encode()
        except UnicodeEncodeError:
            self.fail(f"is {what} with a lone surrogate", "Decode with errors='replace'.")
        return text

    def converted(self, value: Any) -> object:
        kind = type(value).__name__
        if is_a(value, "numpy", "generic", "ndarray") and value.dtype.kind in "biufUO":
            return value.tolist()
        if is_a(value, "pandas", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray"):
            return value.tolist()
        # pandas' NaT would pass for a datetime.
        if kind in ("NaTType", "NAType"):
            self.fail(f"is {kind.removesuffix('Type')}", instead_of_gap())
        if is_a(value, "datetime", "date", "time"):
            return value.isoformat()
        if is_a(value, "enum", "Enum"):
            return value.value
        if any(is_a(value, *name) for name in TEXTUAL):
            return str(value)
        if is_a(value, "pydantic.main", "BaseModel") and hasattr(value, "model_dump"):
            return value.model_dump()
        if hasattr(type(value), "__dataclass_fields__"):
            fields = sys.modules["dataclasses"].fields(value)
            return {field.name: getattr(value, field.name) for field in fields}
        usual = "Use list(value)." if hasattr(value, "__iter__") else "Use a dict, list or string."
        return self.fail(f"is of type {kind}", ADVICE.get(kind, usual))

    def fail(self, problem: str, advice: str) -> NoReturn:
        place = "".join(
            f".{step}" if str(step).isidentifier() else f"[{write(step)[:80]}]"
            for step in self.steps
        )
        raise NotJson(f"{self.name}{place} {problem}, which JSON cannot hold. {advice}")


def instead_of_gap() -> str:
    table = " For a table: df.astype(object).where(df.notna(), None)."
    return "Use None or a string." + (table if "pandas" in sys.modules else "")


def is_a(value: object, module: str, *names: str) -> bool:
    """A module that was never imported has no instances."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)
