"""Checks a config against its schemas and fills in its defaults.

Each top-level key has a JSON Schema file, in the package that reads it. Three keywords are ours:

    sweep: true      one value, a list or {from, to, step}; always resolved to a tuple
    section: NAME    stands for the schema of another top-level key
    partial: true    the defaults below are left to the planner
"""

import difflib
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from wordwood.errors import InputError, about
from wordwood.registry import NAMES

MAX_SWEEP = 1000
_HOMES = {
    "datasets": "datasets",
    "features": "features",
    "detectors": "detection",
    "browser": "report",
}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBERS = {"integer", "number"}
Schema = dict[str, Any]
_PLAIN = re.compile(r"|~|null|<<|true|false|0|-?[1-9]\d{0,17}|-?(0|[1-9]\d{0,5})\.\d{0,2}[1-9]")


@cache
def sections() -> dict[str, Schema]:
    package = Path(__file__).parents[1]
    paths = {
        path.stem: path
        for own in ("config", "experiments")
        for path in package.glob(f"{own}/*.yaml")
    }
    homes = _HOMES | {name: f"methods/{name}" for name in NAMES}
    paths |= {key: package / home / "schema.yaml" for key, home in homes.items()}
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # not every PyYAML has the fast one
    return {key: yaml.load(paths[key].read_bytes(), loader) for key in sorted(paths)}


def grid(
    settings: Mapping[str, Any], keys: Iterable[str] | None = None
) -> Iterator[dict[str, Any]]:
    """Every combination of a section's swept settings, which are tuples; or of just some keys."""
    own = settings if keys is None else {key: settings[key] for key in keys if key in settings}
    axes = [value if isinstance(value, tuple) else (value,) for value in own.values()]
    return (dict(zip(own, point, strict=True)) for point in product(*axes))


class _Loader(yaml.SafeLoader):
    """Leaves text as typed. To plain YAML, the class 007 is 7 and the folder `no` is false."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        keeps_spelling = kind is not yaml.ScalarNode or _PLAIN.fullmatch(value)
        return tag if keeps_spelling else self.DEFAULT_SCALAR_TAG

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(f"`{name}` is on lines {lines[name]} and {line}; keep one")
            lines[name] = line
        return super().construct_mapping(node, deep)


def load(
    paths: Iterable[str | os.PathLike[str]], overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Config files merged in order, then `overrides`, ready for `resolve`.

    The Snakefile passes `workflow.overwrite_configfiles` and `workflow.config_settings.config`,
    since Snakemake's own reading drops a repeated key without a word.
    """
    config: dict[str, Any] = {}
    for path in paths:
        try:
            with open(path, encoding="utf-8") as stream:
                given = yaml.load(stream, _Loader)
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
        except OSError as fault:
            raise InputError(f"{path}: {fault.strerror}") from None
        except (yaml.YAMLError, InputError) as fault:
            raise InputError(f"{path}: {' '.join(str(fault).split())}") from None
        if not isinstance(given, dict):
            raise InputError(f"{path}: a config has `key: value` lines, such as `datasets:`")
        config = _merged(config, given)
    return _merged(config, overrides or {})


def _merged(base: Any, update: Any) -> Any:
    if not isinstance(base, Mapping) or not isinstance(update, Mapping):
        return update
    return {**base, **{key: _merged(base.get(key), value) for key, value in update.items()}}


def resolve(config: Mapping[str, Any], source: str = "config") -> dict[str, Any]:
    """The config with every default, or an InputError that names the faulty key."""
    with about(source):
        return _resolve(config, {"type": "object", "properties": sections()}, "", fill=True)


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
    if "items" in schema and (schema.get("type") == "array" or isinstance(value, list)):
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        value = [_resolve(item, schema["items"], key, fill) for item in items]
        schema = schema | {"items": {}}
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
    types = [types] if isinstance(types, str) else types
    if isinstance(value, str) and "enum" in schema:
        return next((name for name in schema["enum"] if name == value.strip().lower()), value)
    if isinstance(value, str) and "boolean" in types and "string" not in types:
        return _BOOLEANS.get(value.lower(), value)
    if isinstance(value, int | float) and "string" in types and not _NUMBERS & set(types):
        return str(value).lower()
    if isinstance(value, str | float) and _NUMBERS & set(types):
        try:
            number = float(value)
        except ValueError:
            return str(value).lower() if "pattern" in schema else value  # `rest`, `all`
        if not math.isfinite(number):
            return str(value)
        return int(number) if number.is_integer() else number
    return value


def _nearest(typed: Any, valid: Any) -> str:
    names = [str(name) for name in valid]
    close = difflib.get_close_matches(str(typed).lower(), names, n=1, cutoff=0.4)
    return f"; did you mean {close[0]}?" if close else f"; use one of {', '.join(names)}"
