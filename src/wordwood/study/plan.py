"""From a resolved config to every artefact of the study."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordwood import registry
from wordwood.datasets.plan import Split, plan_dataset
from wordwood.detection.plan import plan_detectors
from wordwood.errors import InputError, about
from wordwood.experiments.plan import plan_bias_variance, plan_robustness
from wordwood.features.plan import plan_features, undescribed_notes
from wordwood.jobs.artefact import Artefact
from wordwood.methods.training import Training
from wordwood.study.choosing import Choosing
from wordwood.study.reports import Reports, plan_reports

MAX_MODELS = 50_000


@dataclass
class Study:
    reports: Reports
    waiting: list[Artefact]  # for these to be made, if any, before the plan is whole
    chains: list[list[Artefact]]  # short jobs that one process may run
    notes: list[str]  # what the user should know before the run


def plan_study(config: dict[str, Any], name: str, memory: float = float("inf")) -> Study:
    """`memory` is the most bytes that one job may use."""
    datasets, seed = config["datasets"], config["seed"]
    if datasets and not config.keys() & registry.methods().keys():
        raise InputError("no method is named: add a section such as `forest: {}` or `svm: {}`")
    if not datasets and not {"detectors", "bias_variance"} & config.keys():
        raise InputError("datasets is missing: name one, such as `mine: {images: FOLDER}`")

    if "fusion" in config and not config["select"]:
        raise InputError("fusion needs `select: true`, which chooses its members")
    _refuse_absurd_sweeps(config)

    notes: list[str] = []
    choices, figures, detectors = [], [], []
    for dataset, settings in datasets.items():
        splits, own = plan_dataset(dataset, settings, seed), list[str]()
        by_split = [_trainings(config, split, memory, own) for split in splits]
        points = [training.features for training in by_split[0] if training.features]
        own += undescribed_notes(splits[0].catalogue, points)
        with about(f"datasets.{dataset}"):
            if not any(training.cells for training in by_split[0]):
                raise InputError("none of the methods applies to it")
            choices.append(Choosing(by_split))
        notes += [f"{dataset}: {note}" for note in own + choices[-1].notes]
    rows = [row for own in choices for split in own.rows for point in split for row in point]
    if "robustness" in config:
        kept = [(row.split, row.cell) for row in rows if not row.dropped]
        figures += plan_robustness(config["robustness"], kept) if kept or not rows else []
    if "bias_variance" in config:
        figures.append(plan_bias_variance(config["bias_variance"], seed))
    if "detectors" in config:
        for row, page in plan_detectors(config["detectors"], seed, notes):
            detectors.append(row)
            figures.append(page)
    exports, screens, waiting, chains = (
        [job for own in choices for job in getattr(own, key)]
        for key in ("exports", "screens", "waiting", "chains")
    )
    reports = plan_reports(name, config, rows, exports, screens, detectors, figures)
    return Study(reports, waiting, chains, list(dict.fromkeys(notes)))


def _refuse_absurd_sweeps(config: dict[str, Any]) -> None:
    """By the config alone, as planning a million cells would fill the memory."""

    def points(section: Mapping[str, Any]) -> int:
        return math.prod(len(own) for own in section.values() if isinstance(own, tuple))

    methods = {name: points(config[name]) for name in registry.methods() if name in config}
    total = sum(methods.values()) * sum(
        points(own)
        * own["replicas"]
        * own["split"].get("folds", 1)
        * points(own["split"])
        * points(config["features"] | own["features"])
        for own in config["datasets"].values()
    )
    if total > MAX_MODELS:
        largest = max(methods, key=methods.__getitem__)
        raise InputError(
            f"the sweeps make {total:,} models, and the limit is {MAX_MODELS:,}: `{largest}` has "
            f"{methods[largest]:,} cells for each split and each point of `features`; list fewer "
            "values, or give a range a larger `step`"
        )


def _trainings(
    config: dict[str, Any], split: Split, memory: float, notes: list[str]
) -> list[Training]:
    """One for each point of the `features` sweep, and one for the methods that take images."""
    samples, applying, on_features = split.train.samples, dict(config), False
    notes += split.notes
    for name, method in registry.methods().items():
        lacks = "classes" if not (samples.classes or method.numbers) else ""
        lacks = lacks or "images" * (
            method.takes in ("images", "choices") and samples.kind != "images"
        )
        if name in config and lacks:
            notes.append(f"{name} is passed over, as it needs {lacks}")
            del applying[name]
        on_features |= name in applying and method.takes in ("features", "models")
    given = config["features"] | config["datasets"][split.dataset]["features"]
    points = plan_features(given, split.train, split.test, config["seed"]) if on_features else []
    return [Training(split, split.train, point, applying, memory) for point in (*points, None)]
