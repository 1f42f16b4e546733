"""What a method's planner is given, and what it gives back.

A method is a config section and the module of the same name in `wordwood.plan.methods`, with

    TAKES: "features" or "images"
    TASKS: a set of "classes" and "number"; a dataset with another task is passed over
    def cells(settings, training) -> list[Cell]

`cells` is also called for inner splits and refits, and gives the same cells in the same order.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from wordwood.datasets.samples import Samples
from wordwood.plan.artefact import Artefact, Needs, Node


@dataclass(frozen=True)
class Features:
    """One point of the `features` sweep, on one split."""

    settings: dict[str, Any]  # resolved; has `norm`, and `encoding` ("vectors" for ready ones)
    n_features: int
    encoder: Artefact | None
    train: Artefact  # features files
    test: Artefact
    columns: dict[str, Any]  # for the summary: encoding, words, norm


@dataclass(frozen=True)
class Training:
    """Something to learn from. It never holds a test sample."""

    dataset: str
    samples: Samples
    data: Node  # a features file; the Listing itself for methods that take images
    seed: int
    features: dict[str, Any] = field(default_factory=dict)  # Features.settings
    n_features: int = 0
    encoder: Artefact | None = None
    memory: float = float("inf")  # the most bytes that a job may use
    class_weight: str = "none"  # or "balanced"; a method that heeds it puts it in its settings

    @property
    def norm(self) -> str:
        return self.features.get("norm", "none")

    def artefact(
        self,
        stage: str,
        name: str,
        output: str,
        settings: dict[str, Any],
        inputs: Mapping[str, Any] | None = None,
        *,
        section: str,
        needs: Needs,
    ) -> Artefact:
        """A job that reads this data as its input `train`, with the setting `norm`."""
        inputs = {"train": self.data, **(inputs or {})}
        settings = {"norm": self.norm} | settings
        return Artefact(stage, self.dataset, name, output, settings, inputs, section, needs)

    def cell(
        self,
        method: str,
        stage: str,
        name: str,
        settings: dict[str, Any],
        inputs: Mapping[str, Any] | None = None,
        *,
        section: str,
        needs: Needs,
        columns: dict[str, Any],
        scoring: Needs,
    ) -> "Cell":
        """A job that ends with `stages.training.save_cell`."""
        inputs = {**(inputs or {}), **({"encoder": self.encoder} if self.encoder else {})}
        settings = {"method": method} | settings
        model = self.artefact(
            stage, name, "model.h5", settings, inputs, section=section, needs=needs
        )
        return Cell(method, columns, model, scoring)


@dataclass(frozen=True)
class Cell:
    """One model to evaluate: a row of the summary."""

    method: str
    # What tells it from the method's other cells: trees, depth, …. A method that repeats a cell
    # with other random draws numbers them as `draw`.
    columns: dict[str, Any]
    model: Artefact
    scoring: Needs  # `seconds` for one sample; `bytes` for the model in memory


def grid(settings: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every combination of a section's swept settings, which the config holds as tuples."""
    axes = [value if isinstance(value, tuple) else (value,) for value in settings.values()]
    return (dict(zip(settings, point, strict=True)) for point in product(*axes))
