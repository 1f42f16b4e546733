"""From a resolved config to every artefact of the study."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from wordwood import registry
from wordwood.datasets.plan import Listing, Split, plan_dataset
from wordwood.detection.plan import plan_detectors
from wordwood.errors import InputError, about
from wordwood.evaluation.scoring import CHUNK_VALUES
from wordwood.evaluation.stages import Evaluate
from wordwood.experiments.plan import plan_bias_variance, plan_robustness
from wordwood.features.plan import plan_features, undescribed_notes
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.methods.training import Cell, Training
from wordwood.names import slug
from wordwood.study.reports import Reports, plan_reports
from wordwood.study.selection import Export, Select

_THREADED_SECONDS = 2  # shorter jobs do better side by side
MAX_MODELS = 50_000


@dataclass
class Study:
    reports: Reports
    cells: dict[str, Artefact]  # each one's evaluation, by its name
    notes: list[str]  # what the user should know before the run


def plan_study(config: dict[str, Any], name: str, memory: float = float("inf")) -> Study:
    """`memory` is the most bytes that one job may use."""
    datasets, seed = config["datasets"], config["seed"]
    if datasets and not config.keys() & registry.methods().keys():
        raise InputError("no method is named: add a section such as `forest: {}` or `svm: {}`")
    if not datasets and not {"detectors", "bias_variance"} & config.keys():
        raise InputError("datasets is missing: name one, such as `mine: {images: FOLDER}`")

    _refuse_absurd_sweeps(config)

    evaluated: list[tuple[Split, Cell, Artefact]] = []
    notes: list[str] = []
    selections, figures, detectors = [], [], []
    for dataset, settings in datasets.items():
        splits, own = plan_dataset(dataset, settings, seed), list[str]()
        by_split = [_trainings(config, split, memory, own) for split in splits]
        own += undescribed_notes(
            splits[0].catalogue, [t.features for t in by_split[0] if t.features]
        )
        notes += [f"{dataset}: {note}" for note in own]
        with about(f"datasets.{dataset}"):
            if not any(training.cells for training in by_split[0]):
                raise InputError("none of the methods applies to it")
            for training in (training for trainings in by_split for training in trainings):
                evaluated += _evaluated(training)
            selections += [_selection(by_split)] if config["select"] else []
    if "robustness" in config:
        figures += plan_robustness(config["robustness"], [own[:2] for own in evaluated])
    if "bias_variance" in config:
        figures.append(plan_bias_variance(config["bias_variance"], seed))
    if "detectors" in config:
        for row, page in plan_detectors(config["detectors"], seed, notes):
            detectors.append(row)
            figures.append(page)
    reports = plan_reports(name, config, evaluated, selections, detectors, figures)
    by_path = {str(evaluation): evaluation for _, _, evaluation in evaluated}
    cells = {row["cell"]: by_path[row["evaluation"]] for row in reports.summary.settings["rows"]}
    return Study(reports, cells, list(dict.fromkeys(notes)))


def _refuse_absurd_sweeps(config: dict[str, Any]) -> None:
    """By the config alone, as planning a million cells would fill the memory."""

    def points(section: Mapping[str, Any]) -> int:
        return math.prod(len(own) for own in section.values() if isinstance(own, tuple))

    methods = {name: points(config[name]) for name in registry.methods() if name in config}
    total = sum(methods.values()) * sum(
        points(own)
        * own["replicas"]
        * own["split"].get("folds", 1)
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
        lacks = lacks or "images" * (method.takes == "images" and samples.kind != "images")
        if name in config and lacks:
            notes.append(f"{name} is passed over, as it needs {lacks}")
            del applying[name]
        on_features |= name in applying and method.takes != "images"
    given = config["features"] | config["datasets"][split.dataset]["features"]
    points = plan_features(given, split.train, split.test, config["seed"]) if on_features else []
    return [Training(split, split.train, point, applying, memory) for point in (*points, None)]


def _evaluated(training: Training) -> list[tuple[Split, Cell, Artefact]]:
    """Each cell, with all its columns of the summary, and its evaluation on the test set."""
    split, browser = training.split, training.config["browser"]
    maps = 0 if training.features or not browser["build"] else browser["vote_maps"]
    found = []
    for cell in training.cells:
        columns = {"dataset": split.dataset, **split.columns, "method": cell.method}
        columns |= (training.features.columns if training.features else {}) | cell.columns
        evaluation = _evaluation(cell, training, split.test, maps)
        found.append((split, replace(cell, columns=columns), evaluation))
    return found


def _evaluation(cell: Cell, training: Training, test: Listing, vote_maps: int = 0) -> Artefact:
    n_test = len(test.samples)
    scores = n_test * max(1, len(test.samples.classes))
    seconds = n_test * cell.scoring.seconds + 3e-8 * scores
    # A chunk of features (raw and normalised), and a few copies of its scores.
    memory = cell.scoring.bytes + 8 * CHUNK_VALUES + 20 * min(scores, CHUNK_VALUES) + 600 * n_test
    needs = Needs(ALL_CORES if seconds > _THREADED_SECONDS else 1, memory, seconds)
    stage = Evaluate(model=cell.model, test=training.data(test), vote_maps=vote_maps)
    return Artefact(stage, test.dataset, f"{cell.method}_{cell.model.name}", needs=needs)


def _selection(by_split: list[list[Training]]) -> Artefact:
    """Among the splits with the most classes. The refit has the samples of the first."""
    most = max(len(own[0].samples.classes) for own in by_split)
    by_split = [own for own in by_split if len(own[0].samples.classes) == most]
    inner = (training.inner for own in by_split for training in own)
    held_out = [_evaluation(cell, fit, held) for fit, held in inner for cell in fit.cells]
    metric, split = "balanced_accuracy" if most else "r2", by_split[0][0].split
    choosing = Select(evaluations=held_out, splits=len(by_split), metric=metric)
    everything = Listing(split.dataset, "all", split.train.samples + split.test.samples)
    refits = [cell for training in by_split[0] for cell in training.refit(everything).cells]
    stage = Export(
        choice=Artefact(choosing, split.dataset, "best"),
        refits=[cell.model for cell in refits],
        models=[
            [str(cell.model) for training in own for cell in training.cells] for own in by_split
        ],
        dataset=split.dataset,
        file=f"{slug(split.dataset)}.h5",
    )
    needs = max((cell.scoring for cell in refits), key=lambda needs: needs.bytes)
    return Artefact(stage, split.dataset, "best", needs=needs)
