"""Converts values that have one obvious JSON form, and says where any other value lies."""

from __future__ import annotations

import builtins
import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

DEEPEST = 300
# Python 3.15 added `frozendict`, which is not a subclass of `dict`.
DICTS = (dict, getattr(builtins, "frozendict", dict))

# These types are converted with `str`.
TEXTUAL = [
    ("pathlib", "PurePath"),
    ("uuid", "UUID"),
    ("decimal", "Decimal"),
    ("numpy", "dtype"),
    ("pandas", "Period", "Interval"),
    ("pandas.api.extensions", "ExtensionDtype"),
]

ADVICE = {
    "bytes": "Decode it, or for a picture return image(value), from toolkiln.",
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


def write(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def convert(value: object, name: str) -> object:
    return Converter(name).visit(value)


class Converter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.steps: list[str | int] = []
        self.ancestors: set[int] = set()

    def visit(self, value: Any) -> object:
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, str):
            return self.check_text(value, "a string")
        if isinstance(value, float):
            if value - value != 0:
                self.fail("is NaN" if value != value else "is infinity", advise_on_gap())
            return value
        if id(value) in self.ancestors:
            self.fail("is a cycle", "Leave out the reference to the value that holds it.")
        if len(self.ancestors) > DEEPEST:
            del self.steps[10:]
            self.fail(f"is nested more than {DEEPEST} levels deep", "Flatten it.")
        self.ancestors.add(id(value))
        if isinstance(value, (*DICTS, list, tuple)):
            result = self.visit_members(value)
        else:
            result = self.visit(self.simplify(value))
        self.ancestors.remove(id(value))
        return result

    def visit_members(self, value: Any) -> object:
        keyed = isinstance(value, DICTS)
        result: dict[str | int, object] = {}
        for key, item in value.items() if keyed else enumerate(value):
            step = self.visit_key(key) if keyed else key
            if step in result:
                self.fail(f"has two keys that both become {write(step)}", "Use string keys.")
            self.steps.append(step)
            result[step] = self.visit(item)
            self.steps.pop()
        return result if keyed else list(result.values())

    def visit_key(self, key: object) -> str:
        if isinstance(key, str):
            return self.check_text(key, f"an object with the key {key!a}")
        try:
            scalar = convert(key, "key")
        except NotJson:
            scalar = []
        if isinstance(scalar, (dict, list)):
            self.fail(f"has the {type(key).__name__} key {key!a}", "Use string keys.")
        return scalar if isinstance(scalar, str) else write(scalar)

    def check_text(self, text: str, what: str) -> str:
        try:
            text.encode()
        except UnicodeEncodeError:
            self.fail(f"is {what} with a lone surrogate", "Decode with errors='replace'.")
        return text

    def simplify(self, value: Any) -> object:
        kind = type(value).__name__
        if is_a(value, "numpy", "generic", "ndarray") and value.dtype.kind in "biufUO":
            return value.tolist()
        if is_a(value, "pandas", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray"):
            return value.tolist()
        # pandas' NaT would pass for a datetime.
        if kind in ("NaTType", "NAType"):
            self.fail(f"is {kind.removesuffix('Type')}", advise_on_gap())
        if is_a(value, "datetime", "date", "time"):
            return value.isoformat()
        if isinstance(value, set | frozenset):
            # A set's own order changes from one process to the next.
            items = [self.visit(item) for item in value]
            return sorted(
                items, key=lambda v: (0, v) if isinstance(v, int | float) else (1, write(v))
            )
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
            f".{step}" if str(step).isidentifier() else f"[{write(step)}]" for step in self.steps
        )
        raise NotJson(f"{self.name}{place} {problem}, which JSON cannot hold. {advice}")


def advise_on_gap() -> str:
    table = " For a table: df.astype(object).where(df.notna(), None)."
    return "Use None or a string." + (table if "pandas" in sys.modules else "")


def is_a(value: object, module: str, *names: str) -> bool:
    """Tests a type without importing its module, which has no instances unless it is loaded."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)
