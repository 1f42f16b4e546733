"""Thumbnails of test images."""

import numpy as np

from wordwood import progress
from wordwood.datasets import previews
from wordwood.datasets.images import Images, jpeg
from wordwood.datasets.samples import Samples
from wordwood.errors import InputError
from wordwood.report.site import Site
from wordwood.threads import in_order

SIDE = 224


def keys(samples: Samples, which: np.ndarray) -> list[str]:
    """Pictures are named by their pixels, so that all models and splits share them."""
    return [f"{digest:016x}" for digest in samples.digests[which].tolist()]


class Gallery:
    """The thumbnails of one task. The first models to ask get theirs."""

    def __init__(self, site: Site, folder: str, cap: int, threads: int) -> None:
        self.site, self.folder, self.cap, self.threads = site, folder, cap, threads
        self.made: dict[str, bool] = {}

    @property
    def full(self) -> bool:
        return len(self.made) >= self.cap

    def add(self, samples: Samples, which: np.ndarray) -> None:
        if samples.kind != "images":
            self.cap = 0
            return
        named = dict(zip(keys(samples, which), which.tolist(), strict=True))
        new = [key for key in named if key not in self.made][: self.cap - len(self.made)]
        images = Images(samples, colour=True, max_side=previews.SIDE)

        def make(key: str) -> bool:
            path = f"{self.folder}/{key}.jpg"
            if not self.site.has(path):
                try:
                    self.site.write(path, jpeg(images[named[key]], SIDE))
                except InputError:  # an older study's image may be gone
                    self.site.used.discard(self.site.reports / path)
                    return False
            return True

        made = progress.track(in_order(make, new, self.threads), "thumbnails", len(new))
        self.made.update(zip(new, made, strict=True))

    def close(self) -> None:
        made = [key for key, done in self.made.items() if done]
        self.site.script(f"{self.folder}/list.js", "THUMBNAILS", made)
