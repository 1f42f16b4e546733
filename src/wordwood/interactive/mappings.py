"""Writes a config that was given as a mapping to a file, as the workflow reads only files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from wordwood import config as configs
from wordwood.errors import InputError
from wordwood.files import write_text
from wordwood.home import RUN_STATE
from wordwood.interactive.live_estimators import describe, dotted_name, is_estimator, is_function
from wordwood.names import file_name

# If a study's name is taken, the name of its config's folder is put before it.
_FOLDER = RUN_STATE / "python"


def write_mapping(mapping: Mapping[str, Any]) -> Path:
    """Check a config, and write it under its `study`, or else under the names of its datasets."""
    config = _plain(mapping, key="")
    section = config.get("estimator")
    for entry in section if isinstance(section, list) else [section]:
        if isinstance(entry, dict):
            entry.setdefault("folder", ".")  # and not the folder of the file below
    resolved = configs.resolve(config)
    names = [*resolved["datasets"], *resolved.get("detectors", {})]
    path = _FOLDER / f"{file_name(resolved.get('study') or '-'.join(names) or 'study')}.yaml"
    write_text(path, yaml.safe_dump(config, sort_keys=False))
    return path


def _plain(value: Any, key: str) -> Any:
    """Turn paths, NumPy's values, ranges and estimators into what a config file would hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or type(value) in (str, bool, int, float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_estimator(value) and key.partition(".")[0] == "estimator":
        value = describe(value)
    if isinstance(value, Mapping):
        prefix = f"{key}." if key else ""
        return {_plain(name, key): _plain(each, f"{prefix}{name}") for name, each in value.items()}

    is_parameter = key.startswith("estimator.params.")
    if isinstance(value, list | tuple | range):
        members = [_plain(member, key) for member in value]
        is_flat = not any(isinstance(member, dict | list) for member in members)
        # For scikit-learn, a tuple such as (100, 50) is one value, where a list sweeps.
        is_one_value = is_parameter and isinstance(value, tuple) and is_flat
        return repr(tuple(members)) if is_one_value else members
    if isinstance(value, type) and key.startswith("estimator.") and key.endswith(".class"):
        return dotted_name(value)
    if isinstance(value, type) and key == "estimator":
        return {"class": dotted_name(value)}
    if is_function(value) and is_parameter:
        return {"function": dotted_name(value)}
    may_be_class = is_parameter or key == "estimator"
    remedy = "describe it as {'class': …, 'params': {…}}" if may_be_class else "give a plain value"
    raise InputError(f"config: {key} cannot be a {type(value).__name__}; {remedy}")
