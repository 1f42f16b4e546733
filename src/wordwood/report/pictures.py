"""Thumbnails of test images, and maps of the parts that voted for an answer."""

import io
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from wordwood import progress
from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.errors import InputError
from wordwood.models.saved import SavedModel
from wordwood.report.answers import Answers
from wordwood.report.site import Site

SIDE = 224


def jpeg(pixels: np.ndarray, side: int | None = SIDE) -> bytes:
    picture = Image.fromarray(pixels)
    if side:
        picture.thumbnail((side, side))
    stream = io.BytesIO()
    # Tiny pictures are shown enlarged, and their artefacts with them.
    picture.save(stream, "JPEG", quality=80 if max(picture.size) > SIDE / 2 else 97)
    return stream.getvalue()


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
        images = Images(samples, colour=True, max_side=SIDE)

        def make(key: str) -> bool:
            path = f"{self.folder}/{key}.jpg"
            if not self.site.has(path):
                try:
                    self.site.write(path, jpeg(images[named[key]]))
                except InputError:  # an older study's image may be gone
                    self.site.used.discard(self.site.reports / path)
                    return False
            return True

        with ThreadPoolExecutor(self.threads) as pool:
            made = progress.track(pool.map(make, new), "thumbnails", len(new))
            self.made.update(zip(new, made, strict=True))

    def close(self) -> None:
        made = [key for key, done in self.made.items() if done]
        self.site.script(f"{self.folder}/list.js", "THUMBNAILS", made)


def vote_maps(site: Site, folder: str, answers: Answers, which: np.ndarray) -> list[int]:
    """Write each image beside its votes for the model's answer. Returns those written."""
    from matplotlib import colormaps

    model: Any = SavedModel.load(answers.stored["model"].path).model
    images = Images(answers.samples, colour=model.colour, max_side=model.max_side)
    done = []
    for index in which.tolist():
        try:
            image = images[index]
        except InputError:
            continue
        votes = model.vote_map(image, int(answers.stored["by_sample"]["top_classes"][index, 0]))
        heat = colormaps["magma"](votes / (votes.max() or 1), bytes=True)[..., :3]
        plain = np.asarray(Image.fromarray(image).convert("RGB").resize(votes.shape[::-1]))
        site.write(f"{folder}/votes-{index}.jpg", jpeg(np.hstack([plain, heat]), 2 * SIDE))
        done.append(index)
    return done
