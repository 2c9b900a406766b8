"""JSON Schemas, from the shapes and dataclasses that check the files when they are loaded.

They refuse every unknown key, where loading lets some through, since an editor should point out
what `gc lint` would.
"""

import inspect
from dataclasses import fields
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from gascity.city import keys
from gascity.city.names import NameRule
from gascity.city.orders import keys as orders
from gascity.city.shapes import Array, ByName, Scalar, Shape, Table, Text
from gascity.formula.convoys import Convoy
from gascity.formula.schema import Draft, DrainSpec, VarSpec
from tools.meanings import meanings

Schema = dict[str, Any]

_DRAFT = "http://json-schema.org/draft-07/schema#"
_IGNORED = {"description": "A key of the Go Gas City, with no effect here.", "deprecated": True}
_SAMPLES = {"string": "text", "integer": 1, "number": 1.5, "boolean": True, "object": {}}
_TYPES = {str: "string", int: "integer", bool: "boolean"}

_AGENT = ("config.md#Agents", "agents.md#Pools")
_KEY_SECTIONS = {
    **dict.fromkeys(("agent", "agent_defaults", "overrides"), _AGENT),
    "providers": ("providers.md#Declaring one",),
    "order": ("orders.md#Keys",),
}
"""Where the manual explains the keys of a table, by the key that holds the table."""
_CLASS_SECTIONS: dict[type, str] = {
    Convoy: "formulas.md#Files and layers",
    VarSpec: "formulas.md#Variables",
    Draft: "formulas.md#Steps",
    DrainSpec: "formulas.md#Fanning out",
}
_REQUIRED: dict[type, list[str]] = {Convoy: ["formula"], Draft: ["id"]}


def every() -> dict[str, Schema]:
    # The catalog checks `[orders]` later than the rest of city.toml, one override at a time.
    settings = Table(orders.SETTINGS.keys | {"overrides": Array(orders.OVERRIDE)})
    city = Table(
        keys.CITY_FILE.keys | {"orders": settings}, ignored=" ".join(keys.CITY_FILE.ignored)
    )
    return {
        "formula": _Builder().of_class(Convoy, "A formula"),  # A convoy has every other's keys too.
        "order": _Builder().of_table(orders.ORDER_FILE, "An order", ""),
        "city": _Builder().of_table(city, "city.toml", ""),
        "pack": _Builder().of_table(keys.PACK_FILE, "pack.toml", ""),
        "agent": _Builder().of_table(keys.AGENT_FILE, "agent.toml", "agent"),
    }


class _Builder:
    """Makes one file's schema, in which each table is defined once."""

    def __init__(self) -> None:
        self._definitions: Schema = {}
        self._names: dict[Table, str] = {}

    def of_table(self, table: Table, title: str, key: str) -> Schema:
        return self._file(title, self._table(table, key))

    def of_class(self, cls: type, title: str) -> Schema:
        return self._file(title, self._class(cls))

    def _file(self, title: str, root: Schema) -> Schema:
        shared = {"definitions": self._definitions} if self._definitions else {}
        return {"$schema": _DRAFT, "title": f"Gas City: {title}", **root, **shared}

    def _shape(self, shape: Shape, path: str) -> Schema:
        if isinstance(shape, Scalar):
            return _scalar(shape)
        if isinstance(shape, Text):
            return _text(shape)
        if isinstance(shape, Array):
            return {"type": "array", "items": self._shape(shape.item, path)}
        if isinstance(shape, ByName):
            names = {"propertyNames": _named(shape.rule)} if shape.rule else {}
            item = self._shape(shape.item, path)
            return {"type": "object", **names, "additionalProperties": item}
        assert isinstance(shape, Table), shape
        if shape not in self._names:
            self._names[shape] = path
            self._definitions[path] = self._table(shape, path)
        return {"$ref": f"#/definitions/{self._names[shape]}"}

    def _table(self, table: Table, path: str) -> Schema:
        properties = {
            key: self._shape(shape, f"{path}.{key}".lstrip("."))
            for key, shape in table.keys.items()
        }
        sections = () if path == "orders.overrides" else _KEY_SECTIONS.get(path.split(".")[-1], ())
        ignored = dict.fromkeys(table.ignored, _IGNORED)
        return _object(properties | ignored, table.required, meanings(*sections))

    def _hint(self, hint: Any) -> Schema:
        origin, inner = get_origin(hint), get_args(hint)
        if hint is Any:
            return {}
        if origin in (Union, UnionType):  # With None, which is a key that is left out.
            return self._hint(inner[0])
        if origin is Annotated:
            return {"type": ["string", "number", "boolean"]}
        if origin is tuple:
            return {"type": "array", "items": self._hint(inner[0])}
        if origin is dict:
            return {"type": "object", "additionalProperties": self._hint(inner[1])}
        if hint in _TYPES:
            return {"type": _TYPES[hint]}
        name = "Step" if hint is Draft else hint.__name__
        if name not in self._definitions:
            self._definitions[name] = {}  # Steps hold steps.
            self._definitions[name] = self._class(hint)
        reference = {"$ref": f"#/definitions/{name}"}
        if hint is VarSpec:  # Its default alone will do.
            return {"anyOf": [reference, self._definitions[name]["properties"]["default"]]}
        return reference

    def _class(self, cls: Any) -> Schema:
        hints = get_type_hints(cls, include_extras=True)
        properties = {f.name.rstrip("_"): self._hint(hints[f.name]) for f in fields(cls) if f.init}
        said = meanings(_CLASS_SECTIONS[cls]) if cls in _CLASS_SECTIONS else {}
        return _object(properties, _REQUIRED.get(cls, []), said)


def _object(properties: Schema, required: list[str], said: dict[str, str]) -> Schema:
    described = {
        key: schema | {"description": said[key]} if key in said else schema
        for key, schema in properties.items()
    }
    needed = {"required": required} if required else {}
    return {"type": "object", "properties": described, **needed, "additionalProperties": False}


def _scalar(shape: Scalar) -> Schema:
    """A scalar is only a predicate, so it is asked what it takes."""
    types = [name for name, sample in _SAMPLES.items() if shape.accepts(sample)]
    if "number" in types:
        types.remove("integer")
    schema: Schema = {"type": types if types[1:] else types[0]}
    if shape.accepts(1) and not shape.accepts(100):
        return {"enum": [number for number in range(100) if shape.accepts(number)]}
    return schema | {"minimum": 0} if shape.accepts(1) and not shape.accepts(-1) else schema


def _text(shape: Text) -> Schema:
    if isinstance(rule := getattr(shape.fault, "__self__", None), NameRule):
        return {"type": "string", **_named(rule)}
    made_with = inspect.getclosurevars(shape.fault).nonlocals
    if "allowed" in made_with:
        return {"enum": list(made_with["allowed"])}
    if "variable" in made_with:
        return {"not": {}, "description": f"Refused: {shape.fault('')}"}
    if "duration" in shape.fault("text"):
        return {"type": "string", "description": "A duration, such as 30s, 5m or 1h30m"}
    return {"type": "string"}


def _named(rule: NameRule) -> Schema:
    return {"pattern": f"^(?:{rule.pattern})$"}
