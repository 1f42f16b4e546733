"""Plans the robustness study: error against rotation, scale and occlusion."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from wordwood.errors import InputError
from wordwood.evaluation.summary import REPLICA
from wordwood.plan.artefact import ALL_CORES, Artefact, Listing, Needs
from wordwood.plan.reports import Row

Model = tuple[str, Artefact, Listing]  # a label, the model and its test samples
_IMAGE_SECONDS = 0.02


def plan_robustness(
    section: Mapping[str, Any], rows: Sequence[Row], tests: Sequence[Listing]
) -> list[Artefact]:
    """A figures result for each dataset of images. `tests` holds each row's test samples."""
    values = defaultdict(set)
    for row in rows:
        for key, value in row.columns.items():
            values[row.columns["dataset"], row.columns["method"], key].add(value)
    # Encoding is the cost, so models that share an encoder share a job.
    groups: dict[str, dict[Any, list[Model]]] = defaultdict(lambda: defaultdict(list))
    for row, test in zip(rows, tests, strict=True):
        if test.samples.kind == "images":
            method = row.columns["method"]
            swept = [
                f"{key} {value}"
                for key, value in row.columns.items()
                if key not in REPLICA and len(values[test.dataset, method, key]) > 1
            ]
            encoder: Any = row.model.inputs.get("encoder", row.model)
            label = ", ".join([method, *swept])  # the same for a cell's replicas
            groups[test.dataset][encoder.path, test.path].append((label, row.model, test))
    if not groups:
        raise InputError("`robustness` needs a dataset of images; add one, or remove the section")
    return [_page(dataset, section, list(jobs.values())) for dataset, jobs in groups.items()]


def _page(dataset: str, section: Mapping[str, Any], jobs: list[list[Model]]) -> Artefact:
    settings = {"dataset": dataset, "labels": [[label for label, _, _ in job] for job in jobs]}
    inputs: dict[str, Any] = {
        "errors": [_errors(section, job) for job in jobs],
        "test": jobs[0][0][2],
    }
    return Artefact("robustness", dataset, "robustness", "figures.h5", settings, inputs)


def _errors(section: Mapping[str, Any], rows: list[Model]) -> Artefact:
    models, test = [model for _, model, _ in rows], rows[0][2]
    settings = {key: sorted(v) if isinstance(v, tuple) else v for key, v in section.items()}
    points = sum(len(value) for value in settings.values() if isinstance(value, list))
    needs = Needs(
        ALL_CORES,
        500e6 + max(model.needs.bytes for model in models),
        _IMAGE_SECONDS * points * min(section["images"], len(test.samples)),
    )
    inputs: dict[str, Any] = {"models": models, "test": test}
    return Artefact(
        "distort", test.dataset, "errors", "errors.json", settings, inputs, "robustness", needs
    )
