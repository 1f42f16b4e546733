"""Blocks of trees on disk, which cells share: a (T, D) forest is a prefix and a cut of them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path

import numpy as np

from wordwood.machine import peak_memory
from wordwood.store import Format, Link, State, StrPath, get
from wordwood.trees import levels
from wordwood.trees.growing import tree_seed
from wordwood.trees.trees import Trees, importances

BLOCK = Format("trees")
HELD_BYTES = 32e6  # a forest with smaller files is read once; a larger one streams at each use


@dataclass(frozen=True)
class Block:
    """Which of an ensemble's trees one job grows."""

    first: int
    end: int
    seed: int

    @classmethod
    def covering(cls, n_trees: int, size: int, seed: int) -> list["Block"]:
        return [cls(first, first + size, seed) for first in range(0, n_trees, size)]

    @property
    def name(self) -> str:
        return f"trees{self.first + 1}-{self.end}"

    @property
    def draws(self) -> tuple[int, range]:
        """The `seed` and `numbers` that `grow` takes."""
        return tree_seed(self.seed), range(self.first, self.end)


def write_block(path: Path, trees: Trees, record: np.ndarray, setup_seconds: float = 0) -> None:
    """`setup_seconds` is what a forest of any size pays once, such as coding the features."""
    stored = replace(trees.compact(), gain=trees.gain.astype(np.float32))
    by_level = {"levels": record[..., :4], "seconds": record[..., 4]}
    costs = {"setup_seconds": setup_seconds, "memory": peak_memory()}
    BLOCK.write(path, {"trees": stored.state(), **by_level, **costs})


@lru_cache(maxsize=256)
def _costs(path: str) -> tuple[np.ndarray, float, int]:
    with BLOCK.open(path) as file:
        record = np.dstack([file["levels"][()], file["seconds"][()]])
        return record, file.attrs["setup_seconds"], file.attrs["memory"]


@dataclass(frozen=True)
class Extent:
    """The size of some trees and, if they are rated, their gain by feature."""

    nbytes: int
    gains: np.ndarray | None

    @classmethod
    def empty(cls, n_features: int, rated: bool) -> "Extent":
        return cls(0, np.zeros(n_features) if rated else None)

    def plus(self, trees: Trees) -> "Extent":
        gains = None if self.gains is None else self.gains + trees.gains(len(self.gains))
        return Extent(self.nbytes + trees.compact().nbytes, gains)


@dataclass(frozen=True)
class Blocks:
    """The first `n_trees` of these files, cut at `depth`. They are read one file at a time."""

    paths: Sequence[StrPath]
    n_trees: int
    depth: int | None
    n_features: int
    n_classes: int

    def __iter__(self) -> Iterator[Trees]:
        wanted = self.n_trees
        for path in self.paths:
            with BLOCK.open(path) as file:
                trees = Trees.from_state(get(file["trees"]), self.n_features, self.n_classes)
                trees = trees.between(0, wanted)
                wanted -= len(trees)
                if wanted and path == self.paths[-1]:
                    raise ValueError(f"{wanted} trees are missing")
            yield trees if self.depth is None else trees.cut(self.depth)
            if not wanted:
                return

    @property
    def small(self) -> bool:
        return (
            sum(os.path.getsize(path) for path in self.paths if os.path.isfile(path)) <= HELD_BYTES
        )

    def extent(self, rated: bool = False) -> Extent:
        return reduce(Extent.plus, self, Extent.empty(self.n_features, rated))

    def measured(self, extent: Extent) -> tuple[State, State]:
        """The (costs, diagnostics) of just these trees and levels."""
        records: list[np.ndarray] = []
        memory, size = 0, extent.nbytes
        for path in self.paths:
            record, setup, used = _costs(os.path.abspath(path))
            records.append(record[: self.n_trees - sum(map(len, records))])
            memory = max(memory, used)
        total = levels.totals(records, self.depth)
        costs = {"train_seconds": setup + levels.seconds(total), "train_memory": memory}
        costs |= {"model_bytes": size, "tree_bytes": size / self.n_trees}
        rating = {} if extent.gains is None else {"importances": importances(extent.gains)}
        return costs, {"levels": levels.diagnostics(total)} | rating

    def state(self) -> State:
        links = [Link(Path(path)) for path in self.paths]
        return {"files": links, "n_trees": self.n_trees, "depth": self.depth}


def read_trees(state: State | list[State], n_features: int, n_classes: int) -> Blocks | list[Trees]:
    """A model's `blocks`: links to block files, or in an exported model the trees themselves."""
    if not state or n_features < 1 or n_classes < 0:
        raise ValueError("the model has no trees")
    if isinstance(state, list):
        return [Trees.from_state(block, n_features, n_classes) for block in state]
    paths = [link.path for link in state["files"]]
    if not paths or state["n_trees"] < 1 or (state["depth"] or 0) < 0:
        raise ValueError("the model has no trees")
    blocks = Blocks(paths, state["n_trees"], state["depth"], n_features, n_classes)
    return list(blocks) if blocks.small else blocks
