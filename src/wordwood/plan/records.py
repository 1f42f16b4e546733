"""Reads back the specs that plans have left under results/."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from wordwood.errors import InputError
from wordwood.plan.artefact import RESULTS
from wordwood.report import studies

# A result's folder, wherever a spec names it: among its inputs or in its settings.
_FOLDER = re.compile(rf'"({RESULTS}/[^/"]+/[^/"]+/[^/"]+-[0-9a-f]{{12}})/')


def features_of(model: Path) -> dict[str, Path]:
    """The features files that a study's model learnt from and was scored on."""
    folder = model.absolute().parent
    if (folder / "spec.json").exists() and len(folder.parents) > 3:
        home = folder.parents[3]
        train = json.loads((folder / "spec.json").read_text())["inputs"].get("train", "")
        for spec in sorted(folder.parents[1].glob("evaluate/*/spec.json")):
            inputs = json.loads(spec.read_text())["inputs"]
            if home / inputs["model"] == model.absolute() and train.endswith("features.h5"):
                return {"train": home / train, "test": home / inputs["test"]}
    raise InputError(
        f"{model}: has no features files; name a model of features from a summary's `model` column"
    )


def kept_runs(earlier: bool) -> dict[str, str]:
    """The run of each study under reports/, by its folder there."""
    receipts = sorted(studies.STUDIES.glob(f"*/{studies.RECEIPT}"))
    if earlier:
        receipts += sorted(studies.STUDIES.glob(f"*/{studies.EARLIER}/*/{studies.RECEIPT}"))
    if (top := studies.REPORTS / studies.RECEIPT).exists():
        receipts.append(top)
    return {str(path.parent): json.loads(path.read_text())["run"] for path in receipts}


def unused_results(runs: Iterable[str]) -> list[Path]:
    """The folders under results/ that none of these runs was made from."""
    folders = [path for path in sorted(RESULTS.glob("*/*/*")) if _is_result(path)]
    reports = [path for path in folders if path.parts[1] == "studies"]
    wanted = set(runs)
    summaries = {path for path in reports if path.name.rpartition("-")[2] in wanted}
    pending = [*summaries, *(path for path in reports if summaries & set(_named_by(path)))]
    used = set()
    while pending:
        if (folder := pending.pop()) not in used:
            used.add(folder)
            pending += _named_by(folder)
    return [folder for folder in folders if folder not in used]


def _is_result(folder: Path) -> bool:
    made_here = (folder / "spec.json").exists() or (folder / "samples.h5").exists()
    return made_here and not folder.is_symlink() and bool(_FOLDER.match(f'"{folder}/'))


def _named_by(folder: Path) -> Iterator[Path]:
    spec = folder / "spec.json"
    return map(Path, _FOLDER.findall(spec.read_text()) if spec.exists() else [])
