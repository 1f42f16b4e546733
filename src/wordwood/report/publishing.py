"""Copies a run's summary files to reports/, and finds the runs that are there.

Three kinds of folder hold a run:

    reports/                            a copy of the run that finished last, of any study
    reports/studies/NAME/               the latest run of each study
    reports/studies/NAME/earlier/RUN/   each of its earlier runs

A run is known by its id, which is a hash of its settings, data and code.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordwood.files import copy, write_text
from wordwood.names import file_name

REPORTS = Path("reports")
STUDIES = REPORTS / "studies"
MODELS = Path("models")
EARLIER = "earlier"
INDEX = REPORTS / "index.html"
RECEIPT = "run.json"


class Receipt(NamedTuple):
    """Says which run a folder holds. It is written last, so a folder that has one is complete."""

    run: str | None  # None if the folder has no receipt that can be read
    files: list[str]
    sizes: list[int] | None = None  # in bytes; the receipts of old releases have none


def read_receipt(folder: Path) -> Receipt:
    """Read a folder's receipt. One that is missing or damaged names no run and no files."""
    with suppress(FileNotFoundError, ValueError):
        stored = json.loads((folder / RECEIPT).read_text())
        if isinstance(stored, dict) and {"run", "files"} <= stored.keys():
            return Receipt(stored["run"], stored["files"], stored.get("sizes"))
    return Receipt(None, [])


def run_in(folder: Path) -> str | None:
    """Return the id of the run that a folder holds, or None if any of its files is missing."""
    receipt = read_receipt(folder)
    is_complete = all((folder / name).exists() for name in receipt.files)
    return receipt.run if is_complete else None


def holds_run(folder: Path, run: str) -> bool:
    """Tell whether a folder holds this run, with each file as long as it was written."""
    if run_in(folder) != run:
        return False
    receipt = read_receipt(folder)
    return _sizes(folder, receipt.files) == receipt.sizes


def run_folders(parent: Path) -> list[Path]:
    """List the folders in `parent` that hold a complete run."""
    folders = [receipt.parent for receipt in sorted(parent.glob(f"*/{RECEIPT}"))]
    return [folder for folder in folders if run_in(folder)]


def published_runs(earlier: bool) -> dict[str, str]:
    """Return the id of each study's latest run, and if asked of its earlier runs, by folder."""
    receipts = sorted(STUDIES.glob(f"*/{RECEIPT}"))
    if earlier:
        receipts += sorted(STUDIES.glob(f"*/{EARLIER}/*/{RECEIPT}"))
    receipts += REPORTS.glob(RECEIPT)
    runs = {str(receipt.parent): read_receipt(receipt.parent).run for receipt in receipts}
    return {folder: run for folder, run in runs.items() if run is not None}


def model_path(study: str, dataset: str) -> Path:
    """Return the path that a dataset's selected model is exported to."""
    return MODELS / file_name(study) / f"{file_name(dataset)}.h5"


def inventory() -> str:
    """List the published runs and the main parts of the browser, one to a line."""
    lines = [f"{REPORTS} {run_in(REPORTS)}\n"]  # The index leads with that run's study.
    for study in run_folders(STUDIES):
        for folder in [study, *run_folders(study / EARLIER)]:
            lines.append(f"{folder} {run_in(folder)}\n")
    browser_parts = [*REPORTS.glob(INDEX.name), *sorted(REPORTS.glob("browser/*/[!.]*"))]
    lines += [f"{path}\n" for path in browser_parts]
    return "".join(lines)


def publish(source: Path, study_folder: Path, run: str) -> None:
    """Copy the files in `source` to a study's folder and to reports/, as those of `run`.

    If the study's folder held another run, that one is first saved among its earlier runs.
    """
    previous = read_receipt(study_folder)
    if previous.run is not None and previous.run != run:
        surviving = [name for name in previous.files if (study_folder / name).exists()]
        _replace_run(study_folder / EARLIER / previous.run, study_folder, surviving, previous.run)
    names = sorted(path.name for path in source.iterdir())
    _replace_run(study_folder, source, names, run)
    _replace_run(REPORTS, source, names, run)


def _replace_run(folder: Path, source: Path, names: list[str], run: str) -> None:
    """Delete the run that `folder` holds, and copy the named files of `source` there."""
    for name in [RECEIPT, *read_receipt(folder).files]:
        # Only the last part of a name counts, so that an edited receipt deletes nothing elsewhere.
        (folder / Path(name).name).unlink(missing_ok=True)
    for name in names:
        copy(source / name, folder / name)
    receipt = Receipt(run, names, _sizes(folder, names))
    write_text(folder / RECEIPT, json.dumps(receipt._asdict(), indent=1))


def _sizes(folder: Path, names: list[str]) -> list[int]:
    return [(folder / name).stat().st_size for name in names]
