"""The names that users see: of a study, and of each of its cells."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

import yaml

from wordwood.evaluation.cell_settings import ESTIMATOR, settings_to_name, symbol
from wordwood.evaluation.summary import SummaryRow
from wordwood.files import write_text
from wordwood.names import slug
from wordwood.report.publishing import STUDIES

CELLS = "cells/"
OWNER = "config-file.txt"  # in a study's folder: the path of the config that it was run from


def cell_names(rows: Sequence[SummaryRow], settings: Sequence[str]) -> list[str]:
    """Name each row by its dataset, its method, and the settings that tell it from the others."""
    names = []
    times_used = Counter[str]()
    for row, columns in zip(rows, settings_to_name(rows, [*settings, "replica"]), strict=True):
        parts = [row["method"], *(_setting_in_name(column, row[column]) for column in columns)]
        name = f"{CELLS}{_shell_safe(row['dataset'])}/{'_'.join(parts)}"
        times_used[name] += 1
        names.append(f"{name}+{times_used[name]}" if times_used[name] > 1 else name)
    return names


def cells_named(name: str, known_names: Collection[str]) -> list[str]:
    """List the cells that a name stands for. Without `_replicaN`, it stands for all replicas."""
    if name in known_names:
        return [name]
    replica = re.compile(rf"{re.escape(name)}_replica\d+")
    return [known for known in known_names if replica.fullmatch(known)]


def _setting_in_name(key: str, value: Any) -> str:
    if key == ESTIMATOR:
        return _shell_safe(value)
    if isinstance(value, str | bool):
        return f"{symbol(key)}-{_shell_safe(str(value).lower())}"
    return f"{symbol(key)}{value}"


def _shell_safe(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)


def study_name(config: Mapping[str, Any], file: Path) -> str:
    """Return the config's `study`, or else the name of its file.

    If another study here has that name, the name of the file's folder or a number is added.
    """
    wanted = config.get("study", file.stem)
    folder = Path(os.path.abspath(file)).parent
    prefix = file.stem if folder == Path.cwd() else folder.name
    preferred = [wanted] if prefix == wanted else [wanted, f"{prefix}-{wanted}"]
    for name in preferred:
        if _owner(STUDIES / slug(name)) == _portable_path(file):
            return name
    numbered = (f"{wanted}-{number}" for number in count(2))
    return next(name for name in chain(preferred, numbered) if _is_free(name, config, file))


def claim(study: str, file: Path) -> None:
    """Record which config file this study belongs to."""
    folder = STUDIES / slug(study)
    if _owner(folder) != _portable_path(file):
        write_text(folder / OWNER, json.dumps(_portable_path(file)))


def last_config(study: str) -> dict[str, Any] | None:
    """Return the config of a study's last finished run, if it has one that can be read."""
    with suppress(FileNotFoundError, yaml.YAMLError):
        config = yaml.safe_load((STUDIES / slug(study) / "config.yaml").read_bytes())
        if isinstance(config, dict):
            return config
    return None


def _is_free(study: str, config: Mapping[str, Any], file: Path) -> bool:
    """Tell whether a config may use this name.

    It may take over another file's study if the two share data, and either that file is gone or
    this config names the study itself.
    """
    owner = _owner(STUDIES / slug(study))
    if owner == _portable_path(file):
        return True
    owner_exists = bool(owner and os.path.exists(owner))
    their_config = last_config(study)
    if their_config is None:
        return not owner_exists
    if owner_exists and "study" not in config:
        return False
    ours = _data_sources(config)
    theirs = _data_sources(their_config)
    return ours == theirs or bool(ours & theirs)


def _owner(folder: Path) -> str | None:
    with suppress(FileNotFoundError, ValueError):
        return json.loads((folder / OWNER).read_text())
    return None


def _portable_path(file: Path) -> str:
    """Start from the working directory if the file is in it, so that both can be moved together."""
    path = file.resolve()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _data_sources(config: Mapping[str, Any]) -> set[str]:
    """Return the files and folders that a config learns from, as JSON."""
    entries = [*config.get("datasets", {}).values(), *config.get("detectors", {}).values()]
    sources = [entry.get(key) for entry in entries for key in ("images", "vectors", "positives")]
    return {json.dumps(source, sort_keys=True) for source in sources if source}
