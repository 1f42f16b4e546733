"""Finds the images that give no descriptor, so that a run can name them before it starts."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.datasets.catalogue import Catalogue
from wordwood.datasets.images import Images
from wordwood.datasets.names import some
from wordwood.datasets.survey import remembered
from wordwood.store import State

PATIENCE = 12  # images in a row that have descriptors, after which the rest are taken to


def undescribed(catalogue: Catalogue, settings: Mapping[str, Any], cache: Path | None) -> list[str]:
    """A note on such images, if there are any. `settings` are those of an Extractor.

    Describing all would be most of a run. Images are tried from the flattest up, and from the
    smallest, for as long as some fail.
    """
    samples = replace(catalogue.samples, layout=catalogue.learnt_from(catalogue.samples))

    def examine() -> State:
        from wordwood.features.extractor import Extractor  # OpenCV takes long to import

        extractor, facts = Extractor.of(settings), catalogue.facts(samples)
        images = Images(samples, extractor.colour, extractor.max_side)
        empty = np.zeros(len(samples), bool)
        spans = np.nan_to_num(facts["highs"] - facts["lows"]).max(axis=1)
        contrast = facts["contrast"] * np.where(facts["deep"], spans / (spans.max() or 1), 1)
        for measure in (contrast, np.minimum(facts["height"], facts["width"])):
            passed = 0
            for index in np.argsort(measure, kind="stable").tolist():
                empty[index] = empty[index] or not len(extractor(images[index]).frames)
                if (passed := 0 if empty[index] else passed + 1) == PATIENCE:
                    break
        return {"empty": np.flatnonzero(empty)}

    key, version = (
        ["undescribed", samples.paths[0], dict(settings), samples.layout],
        hashlib.sha256(samples.digests.data),
    )
    empty = remembered([], key, cache, examine, version.digest())["empty"].tolist()
    if not empty:
        return []
    return [
        f"images too blank or too small to give a descriptor, which a model can only guess at: "
        f"{len(empty):,} ({some([samples.name(index) for index in empty], 20)})"
    ]
