"""Writes the reference part of docs/config.md from the schemas: `make docs`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from wordwood.config import Schema, sections

PAGE = Path(__file__).with_name("config.md")
MARK = "<!-- Made from the schemas under src/ by `make docs`. -->"
FIRST = ("datasets", "features", "forest", "svm", "ecbnd", "extra_trees", "subwindows", "adaboost")
HEADER = "| Key | Values | Default | Meaning |\n|---|---|---|---|\n"


def code(value: Any) -> str:
    return "`" + yaml.safe_dump([value], default_flow_style=True, width=999).strip()[1:-1] + "`"


def values(schema: Schema) -> str:
    kinds = schema.get("type", [])
    names = {"string": "text", "array": "list", "object": "mapping", "integer": "whole number"}
    words = [names.get(kind, kind) for kind in ([kinds] if isinstance(kinds, str) else kinds)]
    if "pattern" in schema and "text" in words and len(words) > 1:
        words.remove("text")
        words += map(code, schema["pattern"].strip("^$()").split("|"))
    text = ", ".join(map(code, schema["enum"])) if "enum" in schema else ", ".join(words)
    if "maximum" in schema:
        text += f" (at most {schema['maximum']:,})"
    return text + " ↔" * bool(schema.get("sweep"))


def rows(properties: dict[str, Schema], prefix: str = "") -> Iterator[str]:
    for key, schema in properties.items():
        default = code(schema["default"]) if schema.get("default", {}) != {} else ""
        default += "".join(f"; {name} {code(v)}" for name, v in schema.get("defaults", {}).items())
        meaning = " ".join(schema["description"].split()).replace("|", "\\|")
        if "encodings" in schema:
            meaning += f" For {', '.join(schema['encodings'])}."
        yield f"| `{prefix}{key}` | {values(schema)} | {default} | {meaning} |\n"
        yield from rows(schema.get("properties", {}), f"{prefix}{key}.")


def page() -> str:
    every = sections()
    tables = {name: every[name] for name in (*FIRST, *every) if every[name].get("type") == "object"}
    text = PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK
    text += "\n\n## General\n\n" + HEADER
    text += "".join(rows({name: schema for name, schema in every.items() if name not in tables}))
    for name, schema in tables.items():
        keys = schema.get("properties") or schema["additionalProperties"]["properties"]
        text += f"\n## {name}\n\n{schema['description']}\n\n{HEADER}" + "".join(rows(keys))
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
