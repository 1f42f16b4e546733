"""Plans the robustness study, and that of bias and variance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from wordwood.datasets.plan import Listing, Split
from wordwood.errors import InputError
from wordwood.evaluation.summary import REPLICA
from wordwood.experiments.bias_variance import BiasVariance
from wordwood.experiments.robustness import points_of
from wordwood.experiments.stages import Distort, DrawRobustness
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.methods.training import Cell

_IMAGE_SECONDS = 0.02


def plan_bias_variance(settings: Mapping[str, Any], seed: int) -> Artefact:
    stage = BiasVariance(**settings, seed=seed)
    trees = 3 * len(stage.k) * stage.repeats * stage.trees
    memory = 100 * (stage.repeats * stage.test + stage.trees * stage.train)
    needs = Needs(ALL_CORES, memory, trees * (2e-6 * stage.train + 3e-8 * stage.test))
    return Artefact(stage, "generated", "K", section="bias_variance", needs=needs)


def plan_robustness(
    section: Mapping[str, Any], cells: Sequence[tuple[Split, Cell]]
) -> list[Artefact]:
    """A figures result for each dataset of images."""
    values = defaultdict(set)
    for split, cell in cells:
        for key, value in cell.columns.items():
            values[split.dataset, cell.method, key].add(value)
    # Encoding is the cost, so models that share an encoder share a job.
    jobs: dict[str, dict[Any, list[tuple[str, Artefact]]]] = defaultdict(lambda: defaultdict(list))
    for split, cell in cells:
        if split.test.samples.kind == "images":
            swept = [
                f"{key} {value}"
                for key, value in cell.columns.items()
                if key not in REPLICA and len(values[split.dataset, cell.method, key]) > 1
            ]
            encoder = cell.model.inputs.get("encoder", cell.model)
            label = ", ".join([cell.method, *swept])  # the same for a cell's replicas
            jobs[split.dataset][encoder.path, split.test].append((label, cell.model))
    if not jobs:
        raise InputError("`robustness` needs a dataset of images; add one, or remove the section")
    pages = []
    for dataset, own in jobs.items():
        errors = [_errors(section, [m for _, m in job], test) for (_, test), job in own.items()]
        labels, test = [[label for label, _ in job] for job in own.values()], next(iter(own))[1]
        stage = DrawRobustness(errors=errors, test=test, dataset=dataset, labels=labels)
        pages.append(Artefact(stage, dataset, "robustness"))
    return pages


def _errors(section: Mapping[str, Any], models: list[Artefact], test: Listing) -> Artefact:
    stage = Distort(models=models, test=test, points=points_of(section), images=section["images"])
    seconds = _IMAGE_SECONDS * len(stage.points) * min(stage.images, len(test.samples))
    needs = Needs(ALL_CORES, 500e6 + max(model.needs.bytes for model in models), seconds)
    return Artefact(stage, test.dataset, "errors", section="robustness", needs=needs)
