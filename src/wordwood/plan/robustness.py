"""Plans the robustness study: error against rotation, scale and occlusion."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from wordwood.plan.artefact import ALL_CORES, Artefact, Listing, Needs

Row = tuple[str, Artefact, Listing]  # a label, a model and its test samples
_IMAGE_SECONDS = 0.02


def plan_robustness(section: Mapping[str, Any], rows: Iterable[Row]) -> list[Artefact]:
    """A figures result for each dataset of images. Rows with one label are replicas."""
    # Encoding is the cost, so models that share an encoder share a job.
    groups: dict[str, dict[Any, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for label, model, test in rows:
        if test.samples.kind == "images":
            encoder: Any = model.inputs.get("encoder", model)
            groups[test.dataset][encoder.path, test.path].append((label, model, test))
    return [_page(dataset, section, list(jobs.values())) for dataset, jobs in groups.items()]


def _page(dataset: str, section: Mapping[str, Any], jobs: list[list[Row]]) -> Artefact:
    settings = {"dataset": dataset, "labels": [[label for label, _, _ in job] for job in jobs]}
    inputs: dict[str, Any] = {
        "errors": [_errors(section, job) for job in jobs],
        "test": jobs[0][0][2],
    }
    return Artefact("robustness", dataset, "robustness", "figures.h5", settings, inputs)


def _errors(section: Mapping[str, Any], rows: list[Row]) -> Artefact:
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
