"""Checks a config against workflow/schemas and fills in its defaults.

Each top-level key has a JSON Schema file. Three keywords are ours:

    sweep: true      one value, a list or {from, to, step}; always resolved to a tuple
    section: NAME    stands for the schema of another top-level key
    partial: true    the defaults below are left to the planner
"""

import difflib
import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from wordwood.errors import InputError
from wordwood.home import HOME

MAX_SWEEP = 1000
Schema = dict[str, Any]


@cache
def sections() -> dict[str, Schema]:
    paths = sorted((HOME / "workflow" / "schemas").glob("*.yaml"))
    return {path.stem: yaml.safe_load(path.read_text(encoding="utf-8")) for path in paths}


def resolve(config: Mapping[str, Any], source: str = "config") -> dict[str, Any]:
    """The config with every default, or an InputError that names the faulty key."""
    try:
        return _resolve(config, {"type": "object", "properties": sections()}, "", fill=True)
    except InputError as fault:
        raise InputError(f"{source}: {fault}") from None


def _resolve(value: Any, schema: Schema, key: str, fill: bool) -> Any:
    if "section" in schema:
        schema = sections()[schema["section"]] | schema
    if schema.get("sweep"):
        single = schema | {"sweep": False}
        return tuple(dict.fromkeys(_resolve(v, single, key, fill) for v in _points(value, key)))
    if value is None and schema.get("type") == "object":
        value = {}
    if isinstance(value, Mapping) and {"properties", "additionalProperties"} & schema.keys():
        return _resolve_mapping(value, schema, key, fill and not schema.get("partial"))
    value = _as_meant(value, schema)
    if fault := best_match(Draft202012Validator(schema).iter_errors(value)):
        hint = _nearest(value, schema["enum"]) if "enum" in schema else ""
        raise InputError(f"bad value for {key}: {fault.message}{hint}")
    return value


def _resolve_mapping(given: Mapping, schema: Schema, key: str, fill: bool) -> dict[str, Any]:
    known, others = schema.get("properties", {}), schema.get("additionalProperties")
    prefix = f"{key}." if key else ""
    resolved = {}
    for name, value in given.items():
        if name not in known and not others:
            raise InputError(f"unknown key {prefix}{name}{_nearest(name, known)}")
        resolved[str(name)] = _resolve(value, known.get(name, others), f"{prefix}{name}", fill)
    for name in schema.get("required", []):
        if name not in resolved:
            raise InputError(f"{prefix}{name} is missing")
    for name, child in known.items():
        if fill and name not in resolved and "default" in child:
            resolved[name] = _resolve(child["default"], child, f"{prefix}{name}", fill)
    return resolved


def _points(value: Any, key: str) -> list[Any]:
    if isinstance(value, Mapping):
        number = {"type": "number"}
        step = number | {"exclusiveMinimum": 0, "default": 1}
        span = {"properties": {"from": number, "to": number, "step": step}}
        ends = _resolve_mapping(value, span | {"required": ["from", "to"]}, key, fill=True)
        count = math.floor(min((ends["to"] - ends["from"]) / ends["step"], MAX_SWEEP) + 1e-9) + 1
        value = [round(ends["from"] + index * ends["step"], 12) for index in range(count)]
    points = list(value) if isinstance(value, list | tuple) else [value]
    if not 1 <= len(points) <= MAX_SWEEP:
        raise InputError(f"bad value for {key}: a sweep has from 1 to {MAX_SWEEP} values")
    return points


def _as_meant(value: Any, schema: Schema) -> Any:
    """Give equal values one spelling: YAML reads 1e-3 as text, and `--config` gives only text."""
    types = schema.get("type", [])
    if isinstance(value, str) and "enum" in schema:
        return next((name for name in schema["enum"] if name == value.strip().lower()), value)
    if isinstance(value, str) and "boolean" in types and "string" not in types:
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, str | float) and ("integer" in types or "number" in types):
        try:
            number = float(value)
        except ValueError:
            return value
        if not math.isfinite(number):
            return str(value)
        return int(number) if number.is_integer() else number
    return value


def _nearest(typed: Any, valid: Any) -> str:
    names = [str(name) for name in valid]
    close = difflib.get_close_matches(str(typed).lower(), names, n=1, cutoff=0.4)
    return f"; did you mean {close[0]}?" if close else f"; use one of {', '.join(names)}"
