"""A study's cells, in a form that can be trained again on other samples of the same split."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from wordwood.errors import InputError
from wordwood.plan.artefact import Listing, Node
from wordwood.plan.cells import Cell, Features, Training
from wordwood.plan.datasets import Split
from wordwood.plan.features import gather


@dataclass(eq=False)
class Learner:
    """One method, on one point of the `features` sweep, on one split."""

    section: str
    settings: dict[str, Any]
    split: Split
    features: Features | None
    seed: int
    class_weight: str
    memory: float
    _cells: dict[Listing, list[Cell]] = field(default_factory=dict)
    _data: dict[Listing, Node] = field(default_factory=dict)

    def candidates(self) -> list["Candidate"]:
        return [Candidate(self, index) for index in range(len(self.cells(self.split.train)))]

    def data(self, listing: Listing, with_test: bool = False) -> Node:
        """What the method reads for these samples, which are training ones unless `with_test`."""
        if self.features is None:
            return listing
        train, test = self.features.train, self.features.test
        self._data |= {self.split.train: train, self.split.test: test}
        if listing not in self._data:
            self._data[listing] = gather(listing, [train, test] if with_test else [train])
        return self._data[listing]

    def cells(self, listing: Listing, with_test: bool = False) -> list[Cell]:
        if listing not in self._cells:
            point = self.features
            training = Training(
                self.split.dataset,
                listing.samples,
                self.data(listing, with_test),
                self.seed,
                *((point.settings, point.n_features, point.encoder) if point else ({}, 0, None)),
                memory=self.memory,
                class_weight=self.class_weight,
            )
            try:
                self._cells[listing] = self.plan(training, listing, with_test)
            except InputError as fault:
                raise InputError(f"datasets.{self.split.dataset}: {fault}") from None
        return self._cells[listing]

    def plan(self, training: Training, listing: Listing, with_test: bool) -> list[Cell]:
        return import_module(f"wordwood.plan.methods.{self.section}").cells(self.settings, training)


@dataclass(frozen=True)
class Candidate:
    learner: Learner
    index: int

    @property
    def cell(self) -> Cell:
        return self.trained_on(self.learner.split.train)

    def trained_on(self, listing: Listing, with_test: bool = False) -> Cell:
        return self.learner.cells(listing, with_test)[self.index]

    @property
    def columns(self) -> dict[str, Any]:
        features = self.learner.features
        return {
            "method": self.cell.method,
            **(features.columns if features else {}),
            **self.cell.columns,
        }
