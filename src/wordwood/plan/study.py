"""From a resolved config to every artefact of the study."""

from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from wordwood.datasets.catalogue import Catalogue
from wordwood.encoding.settings import LOCAL
from wordwood.errors import InputError
from wordwood.features.undescribed import undescribed
from wordwood.plan.artefact import Artefact, Listing, Node, ancestry, short_hash
from wordwood.plan.bias_variance import plan_bias_variance
from wordwood.plan.candidates import Candidate, Learner
from wordwood.plan.cells import Features
from wordwood.plan.datasets import Split, plan_dataset, survey_cache
from wordwood.plan.detectors import plan_detectors
from wordwood.plan.features import DESCRIPTOR_KEYS, plan_features
from wordwood.plan.reports import Reports, Row, evaluate, plan_reports
from wordwood.plan.robustness import plan_robustness
from wordwood.plan.selection import plan_selection
from wordwood.plan.votes import Voters


@dataclass
class Study:
    reports: Reports
    notes: list[str]  # what the user should know before the run
    # Artefacts of which a job picks one while the study runs.
    optional: list[Artefact] = field(default_factory=list)

    def prepare(self) -> None:
        for node in ancestry([*self.reports.nodes, *self.optional]):
            node.prepare()
        self.reports.prepare()


def plan_study(config: dict[str, Any], name: str, memory: float = float("inf")) -> Study:
    """`memory` is the most bytes that one job may use."""
    methods = [key for key in config if find_spec(f"wordwood.plan.methods.{key}")]
    datasets, seed = config.get("datasets", {}), config["seed"]
    if datasets and not methods:
        raise InputError("no method is named: add a section such as `forest: {}` or `svm: {}`")
    if not datasets and not {"detectors", "bias_variance"} & config.keys():
        raise InputError("datasets is missing: name one, such as `mine: {images: FOLDER}`")

    rows: list[Row] = []
    notes: list[str] = []
    optional: list[Artefact] = []
    tests: list[Listing] = []  # of each row
    extras: dict[str, list[Artefact]] = {"selection": [], "figures": []}
    for dataset, settings in datasets.items():
        splits = plan_dataset(dataset, settings, seed)
        most_classes = max(split.columns["classes"] for split in splits)
        contests: list[tuple[Split, list[Candidate]]] = []
        for split in splits:
            notes += [f"{dataset}: {note}" for note in split.notes]
            candidates = _candidates(config, methods, split, memory, notes)
            if not candidates:
                raise InputError(f"datasets.{dataset}: none of the methods applies to it")
            rows += [_row(candidate, split) for candidate in candidates]
            tests += [split.test] * len(candidates)
            if config["select"] and split.columns["classes"] == most_classes:
                contests.append((split, candidates))
        notes += [f"{dataset}: {note}" for note in _undescribed(splits[0].catalogue, candidates)]
        if contests:
            selection, refits = plan_selection(contests, seed)
            extras["selection"].append(selection)
            optional += refits
    if "robustness" in config:
        extras["figures"] += plan_robustness(config["robustness"], rows, tests)
    if "bias_variance" in config:
        extras["figures"].append(plan_bias_variance(config["bias_variance"], seed))
    if "detectors" in config:
        for kind, results in plan_detectors(config["detectors"], seed, notes).items():
            extras.setdefault(kind, []).extend(results)
    reports = plan_reports(config.get("study", name), config, rows, extras)
    return Study(reports, list(dict.fromkeys(notes)), optional)


def _candidates(
    config: dict[str, Any], methods: list[str], split: Split, memory: float, notes: list[str]
) -> list[Candidate]:
    samples, seed = split.train.samples, config["seed"]
    takers: dict[str, list[str]] = {"features": [], "images": []}
    for section in methods:
        method = import_module(f"wordwood.plan.methods.{section}")
        if ("classes" if samples.classes else "number") not in method.TASKS:
            notes.append(f"{split.dataset}: {section} is passed over, as it needs classes")
        elif method.TAKES == "images" and samples.kind != "images":
            notes.append(f"{split.dataset}: {section} is passed over, as it needs images")
        else:
            takers[method.TAKES].append(section)

    def learn(sections: list[str], point: Features | None) -> list[Candidate]:
        shared = split, point, seed, config["class_weight"], memory
        found = [c for name in sections for c in Learner(name, config[name], *shared).candidates()]
        if "vote" in config and point and samples.classes:
            found += Voters("vote", config["vote"], *shared, members=list(found)).candidates()
        return found

    points = []
    if takers["features"]:
        override = config["datasets"][split.dataset].get("features", {})
        points = plan_features(config["features"], override, split.train, split.test, seed)
    on_features = [c for point in points for c in learn(takers["features"], point)]
    return on_features + learn(takers["images"], None)


def _undescribed(catalogue: Catalogue, candidates: list[Candidate]) -> list[str]:
    points = (c.learner.features.settings for c in candidates if c.learner.features)
    sifts = [{key: p[key] for key in DESCRIPTOR_KEYS} for p in points if p["encoding"] in LOCAL]
    distinct = {short_hash(sift): sift for sift in sifts}.values()
    return [note for sift in distinct for note in undescribed(catalogue, sift, survey_cache())]


def _row(candidate: Candidate, split: Split) -> Row:
    cell, test = candidate.cell, split.test.samples
    data: Node = candidate.learner.data(split.test)
    evaluation = evaluate(cell, data, len(test), len(test.classes), split.dataset)
    columns = {
        "dataset": split.dataset,
        "replica": split.replica,
        **split.columns,
        **candidate.columns,
    }
    return Row(columns, cell.model, evaluation, split.table, split.caveat)
