"""Plans a dataset's splits. Its files are surveyed here, so bad data stops a run before any job."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.datasets.catalogue import Catalogue
from wordwood.datasets.demo import PACKAGES, demo_images
from wordwood.datasets.protocol import Trial, trials
from wordwood.datasets.sources import accept, read_catalogue
from wordwood.errors import InputError
from wordwood.plan.artefact import RESULTS, Artefact, Listing, Needs, short_hash
from wordwood.plan.fingerprint import fingerprint, library_version

# No dataset's folder starts with an underscore.
SURVEYS = RESULTS / "_surveys"
DEMOS = RESULTS / "_demo"


@dataclass(frozen=True)
class Split:
    dataset: str
    replica: int
    columns: dict[str, Any]  # for the summary: classes, fold
    train: Listing
    test: Listing
    table: Artefact  # split.csv
    notes: list[str]  # what the user should know about the data
    caveat: str  # and beside its scores
    catalogue: Catalogue  # all the dataset's samples


def plan_dataset(name: str, settings: Mapping[str, Any], seed: int) -> list[Split]:
    """`settings` is one resolved entry of the config's `datasets`."""
    try:
        catalogue = read_catalogue(_with_demo(settings), survey_cache())
        accept(catalogue, skip=settings["unreadable"] == "skip")
        return [_split(name, catalogue, trial) for trial in trials(catalogue, settings, seed)]
    except InputError as fault:
        raise InputError(f"datasets.{name}: {fault}") from None


def survey_cache() -> Path:
    """A folder for each version of the readers, since another may find other values."""
    return SURVEYS / short_hash(
        fingerprint("wordwood.datasets.sources", "wordwood.features.undescribed")
    )


def _with_demo(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    images = settings.get("images")
    if not isinstance(images, Mapping) or images.keys() != {"demo"}:
        return settings
    name = images["demo"]
    made_by = [fingerprint("wordwood.datasets.demo"), library_version(PACKAGES[name])]
    return {**settings, "images": demo_images(name, DEMOS / f"{name}-{short_hash(made_by)}")}


def _split(name: str, catalogue: Catalogue, trial: Trial) -> Split:
    inputs = {
        "train": Listing(name, "train", trial.train),
        "test": Listing(name, "test", trial.test),
    }
    if len(trial.copies):
        inputs["copies"] = Listing(name, "copies", trial.copies)
    notes = catalogue.notes + trial.notes
    count = len(trial.train) + len(trial.test)
    table = Artefact(
        "dataset",
        name,
        "split",
        "split.csv",
        {"notes": notes, "unreadable": catalogue.unreadable}
        | {"partners": trial.partners, "masks": catalogue.masks},
        dict(inputs),
        f"datasets.{name}",
        Needs(bytes=300 * count, seconds=5e-6 * count),
    )
    columns = {"classes": len(trial.train.classes)}
    if trial.fold is not None:
        columns["fold"] = trial.fold
    sides = inputs["train"], inputs["test"]
    return Split(name, trial.replica, columns, *sides, table, notes, trial.caveat, catalogue)
