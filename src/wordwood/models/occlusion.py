"""Where a model looked: what its answer loses when each part of the picture is covered in turn."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from PIL import Image

from wordwood.models.predictor import Predictor

CELLS = 8  # a side. A cover is 2 × 2 of them, so an image takes 49 more predictions
SIDE = 320  # of each half of a drawing


@dataclass(frozen=True)
class Explanation:
    image: np.ndarray
    answer: int
    losses: np.ndarray  # CELLS × CELLS

    @property
    def peak(self) -> tuple[float, float]:
        """(x, y), as shares of the width and height."""
        row, column = np.unravel_index(self.losses.argmax(), self.losses.shape)
        return (int(column) + 0.5) / CELLS, (int(row) + 0.5) / CELLS

    def drawing(self) -> np.ndarray:
        """The picture, and beside it the same with all darkened that the answer can do without."""
        picture = Image.fromarray(self.image).convert("RGB")
        size = [max(1, round(side * SIDE / max(picture.size))) for side in picture.size]
        pixels = np.asarray(picture.resize(size, Image.Resampling.BICUBIC), np.float32)
        shares = (self.losses.clip(0) / max(self.losses.max(), 1e-12)).astype(np.float32)
        light = np.asarray(Image.fromarray(shares).resize(size, Image.Resampling.BICUBIC))
        light = light.clip(0, 1)[..., None]
        lit = pixels * (0.15 + 0.65 * light) + light * np.array([51, 40, 0])
        return np.hstack([pixels, lit]).astype(np.uint8)


def _background(image: np.ndarray) -> np.ndarray:
    """Its median colour, with its grain: a flat cover would itself be a thing that is new."""
    grey = np.atleast_3d(image).mean(axis=2)
    steps = abs(np.diff(grey, axis=int(grey.shape[1] > 1), prepend=0))
    grain = np.random.default_rng(0).normal(0, np.median(steps), grey.shape)
    levels = np.median(image, axis=(0, 1)) + grain.reshape(grey.shape + (1,) * (image.ndim - 2))
    return levels.round().clip(0, 255).astype(np.uint8)


def explain(predictor: Predictor, image: np.ndarray, threads: int = 1) -> Explanation:
    """A loss is of the answer's lead over the mean."""
    picture = Image.fromarray(image)
    picture.thumbnail((side := min(predictor.max_side or 1024, 1024), side))
    small = np.asarray(picture)
    ys, xs = (np.linspace(0, n, CELLS + 1).round().astype(int) for n in small.shape[:2])
    places, cover = list(product(range(CELLS - 1), repeat=2)), _background(small)
    covered = [small.copy() for _ in places]
    for own, (row, column) in zip(covered, places, strict=True):
        part = slice(ys[row], ys[row + 2]), slice(xs[column], xs[column + 2])
        own[part] = cover[part]
    scores = predictor.scores(predictor.encode([image, small, *covered], threads), threads)
    answer = int(scores[0].argmax())
    leads = scores[1:, answer] - scores[1:].mean(axis=1)
    losses, covers = np.zeros((2, CELLS, CELLS))
    for loss, (row, column) in zip(leads[0] - leads[1:], places, strict=True):
        losses[row : row + 2, column : column + 2] += loss
        covers[row : row + 2, column : column + 2] += 1
    # One more cover is imagined to lose nothing, or the edge, which has fewer, would stand out.
    return Explanation(small, answer, losses / (covers + 1))
