"""Turns enums, dataclasses and pydantic models into JSON Schema."""

import ast
from typing import Any

from .errors import NotInferable, quote
from .hints import Hints, Schema, read_literal, schema_of_value

ENUMS = {"enum.Enum", "enum.IntEnum", "enum.StrEnum"}
RECORDS = {"dataclasses.dataclass", "pydantic.dataclasses.dataclass"}
RECORDS |= {"pydantic.BaseModel", "NamedTuple"}
FIELDS = ("pydantic.Field", "dataclasses.field")


class ClassHints(Hints):
    def class_schema(self, node: ast.ClassDef) -> Schema:
        lineage = self.lineage(node)
        marks = {
            self.name_of(getattr(mark, "func", mark))
            for one in lineage
            for mark in one.bases + one.decorator_list
        }
        if marks & ENUMS:
            values = list(self.members(node).values())
            return {**self.union(list(map(schema_of_value, values))), "enum": values}
        if not marks & RECORDS:
            return super().class_schema(node)
        if unknown := marks - RECORDS - {one.name for one in lineage}:
            raise NotInferable(f"the fields of {min(unknown)} are not in this file")
        fields = dict(filter(None, (self.read_field(s) for one in lineage for s in one.body)))
        schema = {"type": "object", "properties": {key: field[0] for key, field in fields.items()}}
        required = [key for key, field in fields.items() if field[1]]
        closed = {} if "pydantic.BaseModel" in marks else {"additionalProperties": False}
        return {**schema, **({"required": required} if required else {}), **closed}

    def lineage(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """Returns the class's ancestors in this file, and then the class."""
        bases = [base for base in map(self.resolve, node.bases) if isinstance(base, ast.ClassDef)]
        earlier = (base for base in bases if base.lineno < node.lineno)
        return [*(one for base in earlier for one in self.lineage(base)), node]

    def members(self, node: ast.ClassDef) -> dict[str, Any]:
        members: dict[str, Any] = {}
        is_textual = "enum.StrEnum" in map(self.name_of, node.bases)
        for statement in node.body:
            name = getattr(getattr(statement, "targets", [None])[0], "id", "_")
            if name.startswith("_"):
                continue
            value = vars(statement)["value"]
            if self.name_of(getattr(value, "func", None)) != "enum.auto":
                members[name] = read_literal(value)
            elif is_textual:
                members[name] = name.lower()
            else:
                last = max((one for one in members.values() if isinstance(one, int)), default=0)
                members[name] = (
                    str(last + 1) if "str" in map(self.name_of, node.bases) else last + 1
                )
        return members

    def read_field(self, node: ast.stmt) -> tuple[str, tuple[Schema, bool]] | None:
        if not isinstance(node, ast.AnnAssign):
            return None
        name, options = vars(node.target)["id"], self.options_of(node.value)
        is_shared = self.name_of(getattr(node.annotation, "value", node.annotation)) == "ClassVar"
        if is_shared or ("init" in options and not read_literal(options["init"])):
            return None
        key = read_literal(options["alias"]) if "alias" in options else name
        return key, self.field(node.annotation, node.value)

    def options_of(self, default: Any) -> dict[Any, ast.expr]:
        """Returns the arguments of a default such as `Field(3, description="…")`."""
        if self.name_of(getattr(default, "func", None)) not in FIELDS:
            return {}
        options = {keyword.arg: keyword.value for keyword in default.keywords}
        return {"default": [*default.args, ast.Constant(...)][0], **options}

    def field(self, hint: ast.expr | None, default: Any) -> tuple[Schema, bool]:
        """Returns the schema of a parameter or a field, and whether it is required."""
        notes = self.read_annotation(default) if (options := self.options_of(default)) else {}
        default = options.get("default", default)
        if self.name_of(getattr(default, "func", None)).endswith(("Field", "Option", "Argument")):
            raise NotInferable(f"its default is {quote(default)}, not a value")
        has_none = default is None or getattr(default, "value", None) is ...
        try:
            values = [] if has_none else [self.read_default(default)]
        except NotInferable:
            values = []
        if hint:
            schema = self.schema(hint)
        else:
            schema = schema_of_value(values[0]) if values and values[0] is not None else {}
        if values == [None]:
            schema = self.union([schema, {"type": "null"}])
        notes.update({"default": values[0]} if values else {})
        return {**schema, **notes}, has_none and "default_factory" not in options

    def read_default(self, node: ast.expr) -> Any:
        owner = self.resolve(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(owner, ast.ClassDef) and vars(node)["attr"] in self.members(owner):
            return self.members(owner)[vars(node)["attr"]]
        return read_literal(self.resolve(node))
