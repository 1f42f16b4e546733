"""Blocks of trees on disk, which cells share: a (T, D) forest is a prefix and a cut of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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

    def measured(self, rated: bool = False) -> tuple[State, State]:
        """The (costs, diagnostics) of just these trees and levels; if `rated`, importances too."""
        size, gains = 0, np.zeros(self.n_features)
        for trees in self:
            size += trees.compact().nbytes
            gains += trees.gains(self.n_features) if rated else 0
        records: list[np.ndarray] = []
        memory = 0
        for path in self.paths:
            with BLOCK.open(path) as file:
                own = slice(self.n_trees - sum(map(len, records)))
                records.append(np.dstack([file["levels"][own], file["seconds"][own]]))
                setup, memory = file.attrs["setup_seconds"], max(memory, file.attrs["memory"])
        total = levels.totals(records, self.depth)
        costs = {"train_seconds": setup + levels.seconds(total), "train_memory": memory}
        costs |= {"model_bytes": size, "tree_bytes": size / self.n_trees}
        rating = {"importances": importances(gains)} if rated else {}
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
    small = sum(path.stat().st_size for path in paths if path.is_file()) <= HELD_BYTES
    return list(blocks) if small else blocks
