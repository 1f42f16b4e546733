"""Puts the missing blocks and cells of forests, Extra-Trees too, into batches."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from wordwood.evaluation.scoring import CHUNK_VALUES
from wordwood.evaluation.stages import Evaluate
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.batches import Batch
from wordwood.methods.forest.stages import CutForest
from wordwood.methods.forest.sweep import GrowOnce, Sweep
from wordwood.names import short_hash

_WORTH_A_JOB = 1.5  # seconds


def batches(pending: Sequence[Artefact], cores: int) -> Iterator[Batch]:
    growing, scoring = defaultdict(list), defaultdict(list)
    missing = {node.path for node in pending}
    for node in pending:
        if "ceiling" in node.settings and _listing(node).samples.classes:  # see `sweep._cuts`
            trees = node.identity | {"settings": node.settings | {"ceiling": None}}
            growing[short_hash(trees)].append(node)
        elif isinstance(node.stage, Evaluate):
            model = node.inputs["model"]
            if model.path in missing and isinstance(model.stage, CutForest):
                scoring[model.inputs["blocks"][0].path, node.inputs["test"].path].append(node)
    yield from (_grown_once(blocks) for blocks in growing.values() if blocks[1:])
    for cells in scoring.values():
        yield from _sweeps(cells, math.ceil(cores / len(scoring)))


def _listing(node: Any) -> Any:
    """The samples that some rows, or the jobs on them, start from."""
    return _listing(node.parents[0]) if isinstance(node, Artefact) else node


def _grown_once(blocks: list[Artefact]) -> Batch:
    blocks.sort(key=lambda node: -node.settings["ceiling"])
    stage = GrowOnce(rows=blocks[0].parents[0], blocks=list(map(str, blocks)))
    return Batch(Artefact(stage, blocks[0].dataset, blocks[0].name, needs=blocks[0].needs), blocks)


def _sweeps(cells: list[Artefact], cores: int) -> Iterator[Batch]:
    """A job holds its test rows, and their scores at each of its depths."""
    test = _listing(cells[0].inputs["test"]).samples
    scores = len(test) * max(1, len(test.classes))
    values = len(test) * cells[0].inputs["model"].settings["n_features"]
    if len(cells) < 2 or max(scores, values) > CHUNK_VALUES:
        return
    by_depth = defaultdict(list)
    for cell in cells:
        by_depth[cell.inputs["model"].settings["depth"]].append(cell)
    seconds = sum(0.02 + cell.needs.seconds for cell in cells)
    count = max(len(by_depth) * scores / CHUNK_VALUES, min(cores, seconds // _WORTH_A_JOB), 1)
    count, depths = math.ceil(count), list(by_depth.values())
    for part in (depths[first::count] for first in range(min(count, len(depths)))):
        evaluations = [cell for own in part for cell in own]
        models = [cell.inputs["model"] for cell in evaluations]
        inputs = max(models, key=lambda model: model.settings["trees"]).inputs
        stage = Sweep(
            **{key: inputs.get(key) for key in ("train", "encoder", "space", "blocks")},
            test=cells[0].inputs["test"],
            models=list(map(str, models)),
            evaluations=list(map(str, evaluations)),
        )
        memory = max(node.needs.bytes for node in evaluations) + 8 * scores * len(part)
        needs = Needs(1, memory, seconds / count)
        yield Batch(Artefact(stage, cells[0].dataset, "cells", needs=needs), models + evaluations)
