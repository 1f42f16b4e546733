"""Reads back the specs that plans have left under results/."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordwood.errors import InputError
from wordwood.jobs.artefact import RESULTS, SPEC, flat

_HANDED_OVER = ("export", "detector")


def read_spec(folder: Path) -> dict[str, Any]:
    """Empty for a folder without one, such as a list of samples."""
    return json.loads((folder / SPEC).read_text()) if (folder / SPEC).exists() else {}


def features_of(model: Path) -> dict[str, Path]:
    """The features files that a study's model learnt from and was scored on."""
    folder = model.absolute().parent
    train = read_spec(folder).get("inputs", {}).get("train", "")
    if train.endswith(("features.h5", "picked.h5")) and len(folder.parents) > 3:
        home = folder.parents[3]
        for spec in sorted(folder.parents[1].glob(f"evaluate/*/{SPEC}")):
            inputs = read_spec(spec.parent)["inputs"]
            if home / inputs["model"] == model.absolute():
                return {"train": home / train, "test": home / inputs["test"]}
    raise InputError(
        f"{model}: has no features files; name a model of features from a summary's `model` column"
    )


def listing_of(path: Path) -> Path:
    """Of a features file, or itself. The plan keeps it up to date when a dataset moves."""
    listing = read_spec(path.parent).get("inputs", {}).get("samples")
    return path.parents[4] / listing if listing else path


def unused_results(runs: Iterable[str]) -> list[Path]:
    """The folders under results/ that none of these runs was made from.

    Exported models and detectors are not among them: a run has told the user to use those.
    """
    folders = [path for path in sorted(RESULTS.glob("*/*/*")) if _is_result(path)]
    reports = [path for path in folders if path.parts[1] == "studies"]
    wanted = set(runs)
    summaries = {path for path in reports if path.name.rpartition("-")[2] in wanted}
    pending = [*summaries, *(path for path in reports if summaries & set(_parents(path)))]
    used = set()
    while pending:
        if (folder := pending.pop()) not in used:
            used.add(folder)
            pending += _parents(folder)
    return [own for own in folders if own not in used and own.parts[2] not in _HANDED_OVER]


def _is_result(folder: Path) -> bool:
    made_here = (folder / SPEC).exists() or (folder / "samples.h5").exists()
    return made_here and not folder.is_symlink() and bool(re.search(r"-[0-9a-f]{12}$", folder.name))


def _parents(folder: Path) -> list[Path]:
    return [Path(path).parent for path in flat(read_spec(folder).get("inputs", {}).values())]
