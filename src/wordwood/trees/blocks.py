"""Stores trees on disk in blocks, which forests of different sizes share.

A forest of T trees and depth D is the first T trees of any larger forest with the same seed, cut at
depth D. One set of block files therefore serves every (T, D) of a sweep.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from wordwood.files import StrPath
from wordwood.machine import peak_memory
from wordwood.store import FileReference, Format, State, get
from wordwood.threads import threaded_map
from wordwood.trees import levels
from wordwood.trees.growing import tree_seed
from wordwood.trees.trees import Trees, importances

BLOCK = Format("trees")
# A forest whose files are smaller than this is kept in memory. A larger one is read at each use.
HELD_BYTES = 32e6
# Each of these threads holds a block in memory. HDF5 reads for one at a time, so more gain little.
CUTTING_THREADS = 6

T = TypeVar("T")


@dataclass(frozen=True)
class Block:
    """The range of an ensemble's trees that one job grows."""

    first: int
    end: int
    seed: int

    @classmethod
    def covering(cls, n_trees: int, size: int, seed: int) -> list["Block"]:
        """Return as many blocks of `size` trees as it takes to hold the first `n_trees`."""
        return [cls(first, first + size, seed) for first in range(0, n_trees, size)]

    @property
    def name(self) -> str:
        return f"trees{self.first + 1}-{self.end}"

    @property
    def draws(self) -> tuple[int, range]:
        """The `seed` and `numbers` arguments with which `grow` makes this block's trees."""
        return tree_seed(self.seed), range(self.first, self.end)


def write_block(path: Path, trees: Trees, record: np.ndarray, setup_seconds: float = 0) -> None:
    """Write trees with their record by level, which `levels` describes, and their costs.

    `setup_seconds` is the time that a forest of any size spends once, as on coding the features.
    """
    stored = replace(trees.compact(), gain=trees.gain.astype(np.float32))
    state = {
        "trees": stored.state(),
        "levels": record[..., :4],
        "seconds": record[..., 4],
        "setup_seconds": setup_seconds,
        "memory": peak_memory(),
    }
    BLOCK.write(path, state)


@lru_cache(maxsize=256)
def _read_costs(path: str) -> tuple[np.ndarray, float, int]:
    """Return a block's record by level, its setup time and its peak memory."""
    with BLOCK.open(path) as file:
        record = np.dstack([file["levels"][()], file["seconds"][()]])
        return record, file.attrs["setup_seconds"], file.attrs["memory"]


@dataclass(frozen=True)
class ForestTotals:
    """Running totals over some trees: their size and, if asked for, each feature's gain."""

    nbytes: int
    gains: np.ndarray | None

    @classmethod
    def empty(cls, n_features: int, with_gains: bool) -> "ForestTotals":
        """Return the totals of no trees. The gains are summed only if `with_gains` is true."""
        return cls(0, np.zeros(n_features) if with_gains else None)

    def plus(self, trees: Trees) -> "ForestTotals":
        """Return the totals with these trees added."""
        gains = None if self.gains is None else trees.gains(len(self.gains))
        return self + ForestTotals(trees.compact().nbytes, gains)

    def __add__(self, other: "ForestTotals") -> "ForestTotals":
        gains = None if self.gains is None else self.gains + other.gains
        return ForestTotals(self.nbytes + other.nbytes, gains)


class _Share(NamedTuple):
    """A block's file, and how many of its trees a forest takes."""

    path: StrPath
    n_trees: int


@dataclass(frozen=True)
class Blocks:
    """A forest on disk: the first `n_trees` of these block files, cut at `depth`."""

    paths: Sequence[StrPath]
    n_trees: int
    depth: int | None
    n_features: int
    n_classes: int

    def __iter__(self) -> Iterator[Trees]:
        """Yield the forest's trees, reading one file at a time."""
        return map(self._read, self._shares())

    def apply(self, work: Callable[[Trees], T], threads: int) -> Iterator[T]:
        """Yield `work`'s result for each block in order. Threads read the blocks and do it."""
        threads = min(threads, CUTTING_THREADS, len(self.paths))
        return threaded_map(
            lambda share: work(self._read(share)), self._shares(), threads, pending_per_thread=1
        )

    def _shares(self) -> Iterator[_Share]:
        n_remaining = self.n_trees
        for path in self.paths:
            with BLOCK.open(path) as file:
                n_taken = min(n_remaining, len(file["levels"]))
                n_remaining -= n_taken
                if n_remaining and path == self.paths[-1]:
                    raise ValueError(f"{n_remaining} trees are missing")
            yield _Share(path, n_taken)
            if n_remaining == 0:
                return

    def _read(self, share: _Share) -> Trees:
        with BLOCK.open(share.path) as file:
            trees = Trees.from_state(get(file["trees"]), self.n_features, self.n_classes)
            if len(trees) < share.n_trees:
                raise ValueError(f"{share.n_trees - len(trees)} trees are missing")
        trees = trees.between(0, share.n_trees)
        return trees if self.depth is None else trees.cut(self.depth)

    @property
    def small(self) -> bool:
        """Whether the forest is small enough to keep in memory."""
        sizes = [os.path.getsize(path) for path in self.paths if os.path.isfile(path)]
        return sum(sizes) <= HELD_BYTES

    def totals(self, with_gains: bool = False, threads: int = 1) -> ForestTotals:
        """Read the forest, and total its size and, if asked for, each feature's gain."""
        empty = ForestTotals.empty(self.n_features, with_gains)
        return sum(self.apply(empty.plus, threads), empty)

    def costs_and_diagnostics(self, totals: ForestTotals) -> tuple[State, State]:
        """Return the forest's costs and diagnostics, as if it had been grown by itself."""
        records = []
        n_remaining = self.n_trees
        memory = 0
        for path in self.paths:
            record, setup_seconds, block_memory = _read_costs(os.path.abspath(path))
            records.append(record[:n_remaining])
            n_remaining -= len(records[-1])
            memory = max(memory, block_memory)
        level_totals = levels.totals(records, self.depth)
        costs = {
            "train_seconds": setup_seconds + levels.seconds(level_totals),
            "train_memory": memory,
            "model_bytes": totals.nbytes,
            "tree_bytes": totals.nbytes / self.n_trees,
        }
        diagnostics: State = {"levels": levels.diagnostics(level_totals)}
        if totals.gains is not None:
            diagnostics["importances"] = importances(totals.gains)
        return costs, diagnostics

    def state(self) -> State:
        """Return what a model file stores: links to the block files, and not the trees."""
        links = [FileReference(Path(path)) for path in self.paths]
        return {"files": links, "n_trees": self.n_trees, "depth": self.depth}


def read_trees(state: State | list[State], n_features: int, n_classes: int) -> Blocks | list[Trees]:
    """Read a model's `blocks`: links to block files or, in an exported model, the trees."""
    if not state or n_features < 1 or n_classes < 0:
        raise ValueError("the model has no trees")
    if isinstance(state, list):
        return [Trees.from_state(block, n_features, n_classes) for block in state]
    paths = [link.path for link in state["files"]]
    if not paths or state["n_trees"] < 1 or (state["depth"] or 0) < 0:
        raise ValueError("the model has no trees")
    blocks = Blocks(paths, state["n_trees"], state["depth"], n_features, n_classes)
    return list(blocks) if blocks.small else blocks
