"""Converts arguments from JSON to the types that the entry point's annotations name."""

from __future__ import annotations

import ast
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JSON_NAMES = {"str", "int", "float", "bool", "list", "dict", "List", "Dict", "Any", "Optional"}
JSON_TYPES = (str, int, float, bool, list, dict, type(None))


def needs_conversion(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Most signatures name only JSON's own types, and are spared the import of `typing`."""
    parameters = (node for node in ast.walk(function.args) if isinstance(node, ast.arg))
    defaults = [*function.args.defaults, *function.args.kw_defaults]
    return any(isinstance(default, ast.Call) for default in defaults) or any(
        getattr(node, "id", "str") not in JSON_NAMES or isinstance(getattr(node, "value", 0), str)
        for parameter in parameters
        if parameter.annotation
        for node in ast.walk(parameter.annotation)
    )


def convert_whole(function: Any, values: dict[str, Any]) -> Any:
    import inspect

    name = next(iter(inspect.signature(function).parameters), "") if is_readable(function) else ""
    return convert(values, hints_of(function).get(name), "arguments")


def convert_each(function: Any, values: dict[str, Any]) -> dict[str, Any]:
    import inspect

    hints = hints_of(function)
    converted = {name: convert(value, hints.get(name), name) for name, value in values.items()}
    parameters = inspect.signature(function).parameters if is_readable(function) else {}
    for name, parameter in parameters.items():
        # FastMCP lets pydantic's `Field` stand in for a default.
        if name not in values and type(parameter.default).__name__ == "FieldInfo":
            converted[name] = parameter.default.get_default(call_default_factory=True)
    return converted


def is_readable(function: Any) -> bool:
    """Since Python 3.14, reading an annotation fails if it names what only a checker imports."""
    try:
        return function.__annotations__ is not None
    except (NameError, AttributeError):
        return False


def hints_of(owner: Any) -> dict[str, Any]:
    """Evaluates each annotation by itself, so that one which fails leaves the others usable."""
    import inspect

    hints = {}
    for one in reversed(getattr(owner, "__mro__", [inspect.unwrap(owner)])):
        module = sys.modules.get(getattr(one, "__module__", ""))
        names = getattr(one, "__globals__", None) or getattr(module, "__dict__", {})
        if sys.version_info >= (3, 14):
            import annotationlib

            written = annotationlib.get_annotations(one, format=annotationlib.Format.FORWARDREF)
        else:
            written = inspect.get_annotations(one)
        hints.update({name: evaluate(hint, names) for name, hint in written.items()})
    return hints


def evaluate(hint: Any, names: dict[str, Any]) -> Any:
    import typing
    from types import SimpleNamespace

    try:
        return typing.get_type_hints(SimpleNamespace(__annotations__={"": hint}), names)[""]
    except Exception:
        return None


def convert(value: Any, hint: Any, place: str) -> Any:
    import typing
    from collections.abc import Iterable, Mapping
    from types import UnionType

    # These two attributes are those of a `type` statement and of a `NewType`.
    hint = getattr(hint, "__value__", None) or getattr(hint, "__supertype__", hint)
    kind, members = typing.get_origin(hint) or hint, typing.get_args(hint)
    if value is None or kind in (None, typing.Any, object):
        return value
    if kind in (typing.Union, UnionType):
        return convert_union(value, members, place)
    if not isinstance(kind, type):
        return value
    if (
        isinstance(value, list)
        and issubclass(kind, Iterable)
        and not issubclass(kind, str | Mapping)
    ):
        is_fixed = kind is tuple and len(members) == len(value) and ... not in members
        kinds = members if is_fixed else [[*members, None][0]] * len(value)
        items = [
            convert(v, k, f"{place}[{i}]")
            for i, (v, k) in enumerate(zip(value, kinds, strict=True))
        ]
        return kind(items) if kind in (tuple, set, frozenset) else items
    if isinstance(value, dict) and issubclass(kind, Mapping):
        fields = hints_of(kind) if typing.is_typeddict(kind) else {}
        keys, rest = members if len(members) == 2 else (None, None)
        return {
            convert(key, keys, place): convert(item, fields.get(key, rest), f"{place}.{key}")
            for key, item in value.items()
        }
    return value if kind in JSON_TYPES else construct(value, kind, place)


def convert_union(value: Any, members: tuple[Any, ...], place: str) -> Any:
    """A value that is already of one of the types stays as it is."""
    if type(value) in members:
        return value
    errors = []
    for member in members:
        try:
            converted = convert(value, member, place)
        except ValueError as error:
            errors.append(error)
            continue
        if converted is not value:
            return converted
    if len(errors) >= len([member for member in members if member is not type(None)]):
        raise errors[0]
    return value


def construct(value: Any, kind: Any, place: str) -> Any:
    """Returns the value itself if the type is not one that JSON stands for."""
    if isinstance(value, dict) and (
        hasattr(kind, "__dataclass_fields__") or hasattr(kind, "_fields")
    ):
        hints = hints_of(kind)
        value = {
            key: convert(item, hints.get(key), f"{place}.{key}") for key, item in value.items()
        }
        return kind(**value)
    make = find_constructor(kind)
    try:
        return make(value) if make else value
    except (ValueError, TypeError, ArithmeticError) as error:
        raise ValueError(f"The argument {place} is not a valid {kind.__name__}: {error}") from None


def find_constructor(kind: Any) -> Any:
    def is_a(module: str, *names: str) -> bool:
        return any(issubclass(kind, getattr(sys.modules.get(module), n, ())) for n in names)

    if is_a("pydantic.main", "BaseModel"):
        return kind.model_validate
    if is_a("datetime", "date", "time"):
        return kind.fromisoformat
    if is_a("decimal", "Decimal"):
        return lambda value: kind(str(value))
    return (
        kind
        if is_a("enum", "Enum") or is_a("pathlib", "PurePath") or is_a("uuid", "UUID")
        else None
    )
