"""Finds the images that give no descriptor, so that a run can name them before it starts."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordwood.datasets.catalogue import Catalogue
from wordwood.datasets.images import Images
from wordwood.datasets.survey import surveyed
from wordwood.features.sift.extractor import Extractor
from wordwood.names import some
from wordwood.store import State

PATIENCE = 12  # images in a row that have descriptors, after which the rest are taken to


def undescribed(catalogue: Catalogue, extractor: Extractor, cache: Path | None) -> list[str]:
    """A note on such images, if there are any.

    Describing all would be most of a run. Images are tried from the flattest up, and from the
    smallest, for as long as some fail.
    """
    samples = replace(catalogue.samples, layout=catalogue.learnt_from(catalogue.samples))

    def examine() -> State:
        facts = catalogue.facts(samples)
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
        ["undescribed", samples.paths[0], vars(extractor), samples.layout],
        hashlib.sha256(samples.digests.data),
    )
    empty = surveyed([], key, cache, examine, version.digest())["empty"].tolist()
    if not empty:
        return []
    return [
        f"images too blank or too small to give a descriptor, which a model can only guess at: "
        f"{len(empty):,} ({some([samples.name(index) for index in empty], 20)})"
    ]
