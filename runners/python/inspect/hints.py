"""Turns type hints into JSON Schema. The shim converts each argument to its annotated type."""

import ast
import json
from typing import Any

from ..source.syntax import top_level
from .errors import NotInferable, quote

Schema = dict[str, Any]

SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
LISTS = {"list", "List", "Sequence", "MutableSequence", "Iterable", "Collection"}
DICTS = {"dict", "Dict", "Mapping", "MutableMapping"}
WRAPPERS = {"Required", "NotRequired", "ReadOnly", "Final"}
TYPING = ("typing.", "typing_extensions.", "collections.abc.", "builtins.")
TEXTUAL: dict[str, Schema] = {
    "datetime.date": {"type": "string", "format": "date"},
    # The formats of JSON Schema would refuse a time that has no zone.
    "datetime.datetime": {"type": "string", "description": "An ISO 8601 date and time"},
    "datetime.time": {"type": "string", "description": "An ISO 8601 time"},
    "pathlib.Path": {"type": "string"},
    "pathlib.PurePath": {"type": "string"},
    "uuid.UUID": {"type": "string", "format": "uuid"},
    "decimal.Decimal": {"anyOf": [{"type": "string"}, {"type": "number"}]},
}
SETS = {"set", "Set", "frozenset", "FrozenSet"}
BOUNDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "description": "description",
}


def read_literal(node: Any) -> Any:
    try:
        return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))
    except (ValueError, TypeError):
        raise NotInferable(f"{quote(node)} is not a JSON value") from None


def schema_of_value(value: object) -> Schema:
    names = {**SCALARS, "list": "array", "dict": "object", "NoneType": "null"}
    return {"type": names[type(value).__name__]}


class Hints:
    """Reads the hints of one module, with the imports and aliases that it has at its top level."""

    def __init__(self, tree: ast.Module) -> None:
        self.imports: dict[str, str] = {}
        self.bound: dict[str, Any] = {}
        # A constant that the source may add to, as in `FORMATS[name] = …`, is not certain.
        self.changed = {
            getattr(node.value, "id", "")
            for node in ast.walk(tree)
            if (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
            or (
                isinstance(node, ast.Attribute)
                and node.attr in ("append", "extend", "update", "add")
            )
        }
        self.expanding: set[str] = set()
        self.recursive: set[str] = set()
        self.definitions: dict[str, Schema] = {}
        node: Any
        for node in top_level(tree):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports.update({a.asname or a.name: prefix + a.name for a in node.names})
            elif isinstance(node, ast.ClassDef):
                self.bound[node.name] = node
            elif type(node).__name__ in ("Assign", "AnnAssign", "AugAssign", "TypeAlias"):
                target = getattr(node, "target", None) or getattr(node, "name", None)
                name = getattr(target or node.targets[0], "id", "")
                # Which of two assignments holds is known only by running them.
                self.bound[name] = None if name in self.bound else node.value

    def name_of(self, node: Any) -> str:
        """Returns a dotted name as it was imported, less the module if it is a standard type."""
        rest = ""
        while isinstance(node, ast.Attribute):
            node, rest = node.value, f".{node.attr}{rest}"
        if not isinstance(node, ast.Name):
            return ""
        name = self.imports.get(node.id, node.id) + rest
        return name.rpartition(".")[2] if name.startswith(TYPING) else name

    def resolve(self, node: Any) -> Any:
        return self.bound.get(getattr(node, "id", "")) or node

    def is_mcp_decorator(self, node: Any) -> bool:
        """Tells whether this is `@mcp.tool` of a FastMCP server, which keeps the parameters."""
        owner, _, method = self.name_of(getattr(node, "func", node)).rpartition(".")
        maker = self.name_of(getattr(self.bound.get(owner), "func", None))
        return method == "tool" and maker.startswith(("mcp.", "fastmcp."))

    def unquote(self, node: Any) -> Any:
        if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
            return node
        try:
            return ast.parse(f"({node.value})", mode="eval").body
        except (SyntaxError, ValueError):
            raise NotInferable(f"{node.value!r} is not a type") from None

    def is_typed_dict(self, node: Any) -> bool:
        node = self.resolve(self.unquote(node))
        if isinstance(node, ast.Call):
            return self.name_of(node.func) == "TypedDict"
        bases = getattr(node, "bases", ())
        return any(self.name_of(base) == "TypedDict" or self.is_typed_dict(base) for base in bases)

    def schema(self, node: Any) -> Schema:
        node = self.unquote(node)
        if isinstance(node, ast.Constant) and node.value is None:
            return {"type": "null"}
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            return self.union([self.schema(node.left), self.schema(node.right)])
        if isinstance(node, ast.Name) and node.id in self.bound:
            return self.expand_alias(node)
        if isinstance(node, ast.Call) and self.name_of(node.func) == "NewType" and node.args:
            return self.schema(node.args[-1])
        if not isinstance(node, ast.Subscript):
            return self.generic(node, self.name_of(node), [])
        members = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return self.generic(node, self.name_of(node.value), members)

    def generic(self, node: Any, name: str, members: list[Any]) -> Schema:
        if name in SCALARS:
            return {"type": SCALARS[name]}
        if name in TEXTUAL:
            return dict(TEXTUAL[name])
        if name in SETS:
            return {**self.generic(node, "list", members), "uniqueItems": True}
        if name in ("Any", "object"):
            return {}
        if name in LISTS and len(members) <= 1:
            return {"type": "array", "items": self.schema(members[0]) if members else {}}
        if name in DICTS and not members:
            return {"type": "object"}
        if name in DICTS and len(members) == 2:
            keys, values = map(self.schema, members)
            if keys.get("type", "string") != "string" or "anyOf" in keys:
                raise NotInferable(f"{quote(node)} has keys that are not strings, as JSON's are")
            rules = {"propertyNames": "enum" in keys and keys, "additionalProperties": values}
            return {"type": "object", **{key: rule for key, rule in rules.items() if rule}}
        if name in ("tuple", "Tuple"):
            if not members or getattr(members[-1], "value", None) is ...:
                return self.generic(node, "list", members[:1])
            items, size = list(map(self.schema, members)), len(members)
            shape = {"items": items[0]} if items.count(items[0]) == size else {"prefixItems": items}
            return {"type": "array", **shape, "minItems": size, "maxItems": size}
        if name in ("Optional", "Union") and members:
            null = [{"type": "null"}] if name == "Optional" else []
            return self.union([*map(self.schema, members), *null])
        if name == "Literal" and members:
            values_of = [read_literal(member) for member in members]
            return {**self.union(list(map(schema_of_value, values_of))), "enum": values_of}
        if name == "Annotated" and members:
            notes = [pair for note in members[1:] for pair in self.read_annotation(note).items()]
            return {**self.schema(members[0]), **dict(notes)}
        if name in WRAPPERS and members:
            return self.schema(members[0])
        raise NotInferable(f"{quote(node)} is not a type that arrives as JSON")

    def read_annotation(self, node: Any) -> Schema:
        name = self.name_of(getattr(node, "func", None))
        if name == "Doc" and node.args:
            return self.read_annotation(node.args[0])
        if name == "pydantic.Field":
            return {BOUNDS[k.arg]: read_literal(k.value) for k in node.keywords if k.arg in BOUNDS}
        text = getattr(node, "value", None)
        return {"description": text} if isinstance(text, str) else {}

    def union(self, schemas: list[Schema]) -> Schema:
        flat = [
            one
            for schema in schemas
            for one in (schema["anyOf"] if [*schema] == ["anyOf"] else [schema])
        ]
        distinct = [schema for index, schema in enumerate(flat) if schema not in flat[:index]]
        if {} in distinct:
            return {}
        if len(distinct) == 1:
            return distinct[0]
        # A description belongs to the parameter, not to one of its types.
        notes = {key: s[key] for s in distinct for key in s if key == "description"}
        return {"anyOf": distinct, **notes}

    def expand_alias(self, node: ast.Name) -> Schema:
        name, value = node.id, self.bound[node.id]
        reference = {"$ref": f"#/$defs/{name}"}
        if name in self.expanding or name in self.recursive:
            self.recursive.add(name)
            return reference
        if name not in self.definitions:
            if value is None:
                raise NotInferable(f"{name} is assigned more than once")
            self.expanding.add(name)
            if self.is_typed_dict(node):
                self.definitions[name] = self.typed_dict(value)
            else:
                is_class = isinstance(value, ast.ClassDef)
                self.definitions[name] = (
                    self.class_schema(value) if is_class else self.schema(value)
                )
            self.expanding.remove(name)
            # Types that each use the last one twice would double in size at every step.
            if len(json.dumps(self.definitions[name])) > 20_000:
                self.recursive.add(name)
        return reference if name in self.recursive else self.definitions[name]

    def class_schema(self, node: ast.ClassDef) -> Schema:
        raise NotInferable(f"{node.name} is not a type that JSON can be converted to")

    def typed_dict(self, node: Any) -> Schema:
        properties: Schema = {}
        required: list[str] = []
        for base in getattr(node, "bases", ()):
            if self.name_of(base) != "TypedDict":
                inherited = (
                    self.typed_dict(self.resolve(base)) if self.is_typed_dict(base) else None
                )
                if inherited is None:
                    raise NotInferable(f"the fields of {quote(base)} are not in this file")
                properties.update(inherited["properties"])
                required += inherited.get("required", [])
        options = {option.arg: option.value for option in node.keywords}
        total = "total" not in options or read_literal(options["total"])
        for key, hint in fields_of(node):
            properties[key] = self.schema(hint)
            if self.is_required(hint, total) and key not in required:
                required.append(key)
        schema: Schema = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        if "extra_items" in options:
            schema["additionalProperties"] = self.schema(options["extra_items"])
        elif "closed" in options and read_literal(options["closed"]):
            schema["additionalProperties"] = False
        return schema

    def is_required(self, hint: Any, total: bool) -> bool:
        hint = self.unquote(hint)
        name = self.name_of(hint.value) if isinstance(hint, ast.Subscript) else ""
        if name in ("Annotated", "ReadOnly"):
            return self.is_required(getattr(hint.slice, "elts", [hint.slice])[0], total)
        return name == "Required" or (total and name != "NotRequired")

    def inline(self, schema: Schema) -> Schema:
        return self.definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def with_definitions(self, schema: Schema) -> Schema:
        used = {name: self.definitions[name] for name in sorted(self.recursive)}
        return {**schema, "$defs": used} if used else schema


def fields_of(node: Any) -> list[tuple[str, Any]]:
    if isinstance(node, ast.ClassDef):
        return [
            (vars(s.target)["id"], s.annotation) for s in node.body if isinstance(s, ast.AnnAssign)
        ]
    if len(node.args) != 2 or not isinstance(node.args[1], ast.Dict) or None in node.args[1].keys:
        raise NotInferable(f"the fields of {quote(node)} are not written out")
    return [
        (read_literal(key), hint)
        for key, hint in zip(node.args[1].keys, node.args[1].values, strict=True)
    ]
