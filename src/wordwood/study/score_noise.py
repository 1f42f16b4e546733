"""Measures how far an invisible change to an image moves a model's scores.

An int8 network rounds its activations, so the least change to an image redraws all its rounding
errors. How much of that reaches the scores depends on the classifier and the data, and neither the
probabilities nor the accuracy show it. So some held-out images are perturbed and scored again.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordwood.datasets.images import Images
from wordwood.files import StrPath
from wordwood.models.predictor import Predictor
from wordwood.study.altered_images import predictor_for_altered_images
from wordwood.study.scored_samples import ScoredSamples, fused_scores

# The largest of 49 changes is exceeded one time in 50, and half of those favour the answer. So even
# an answer right at the threshold flips only about one time in 100.
N_CLOSE_PROBES = 49
N_CLEAR_PROBES = 400
LEAST_CLOSE_PROBES = 9
SAMPLES_PER_COSTLY_PROBE = 5
MOST_CLEAR_FLIPS = 0.005
CHANGED_SHARE = 0.001  # of the pixels, so that some changes survive the shrinking of a large image
LEAST_CHANGED_PIXELS = 9


def least_stable_margin(
    margins: np.ndarray, probe: Callable[[np.ndarray], np.ndarray], is_costly: bool = False
) -> float:
    """Return the margin between the two best scores that noise seldom overturns.

    `margins` are those of the held-out answers. Given some indices, `probe` returns the margins of
    the same answers after a perturbation, which are negative where the label flips. If an
    image takes long to encode, a small set gets fewer probes, or they would outlast its training.
    """
    n_close = N_CLOSE_PROBES
    if is_costly:
        n_close = min(n_close, max(LEAST_CLOSE_PROBES, len(margins) // SAMPLES_PER_COSTLY_PROBE))
    n_clear = N_CLEAR_PROBES * n_close // N_CLOSE_PROBES

    # The closest calls are probed, since a forest is noisiest near its boundary.
    closest_first = np.argsort(margins, kind="stable")
    close = np.resize(closest_first, n_close)  # few samples are probed repeatedly
    largest_change = float(abs(probe(close) - margins[close]).max())
    clearer_half = closest_first[len(margins) // 2 :]
    median_margin = float(margins[clearer_half[0]])
    if largest_change <= median_margin:
        return largest_change

    # That would send most answers to review, which is right only if the clear ones flip too.
    clear = clearer_half[np.linspace(0, len(clearer_half) - 1, n_clear).round().astype(int)]
    flipped = probe(clear) < 0
    if flipped.mean() <= MOST_CLEAR_FLIPS:
        return median_margin
    above_all_that_flipped = np.nextafter(margins[clear[flipped]].max(), np.inf)
    return max(largest_change, float(above_all_that_flipped))


@dataclass(frozen=True)
class NoiseProbe:
    """Scores perturbed held-out images, each with the model of the fold that held it out.

    A model that has learnt an image is steadier on it than on new ones, a forest most of all. A
    linear model with exact held-out scores has no such folds. There, the difference between two
    perturbations of an image is added to its held-out scores, so that what was learnt cancels.
    """

    held_out: ScoredSamples
    folds: np.ndarray  # of each held-out sample
    models: Sequence[Sequence[StrPath]]  # by cell and fold: the selected cell, or else its members
    fusion_weights: Sequence[float]
    threads: int
    models_saw_the_images: bool = False

    def __call__(self, indices: np.ndarray) -> np.ndarray:
        """Return by how much each sample's held-out answer now leads the best other class."""
        stored = self.held_out.class_scores
        best_columns = stored.scores[indices].argmax(axis=1)
        scores = self._scores(indices, seed=0)
        if self.models_saw_the_images:
            changes = scores - self._scores(indices, seed=1)
            changes = np.take_along_axis(changes, stored.classes[indices], axis=1)
            scores = stored.scores[indices] + changes
            answers = best_columns
        else:
            answers = stored.classes[indices, best_columns]
        is_answer = np.arange(scores.shape[1]) == answers[:, None]
        return scores[is_answer] - scores.max(axis=1, initial=-np.inf, where=~is_answer)

    def _scores(self, indices: np.ndarray, seed: int) -> np.ndarray:
        by_cell = []
        for cell, by_fold in enumerate(self.models):
            # The folds share an encoder, which is loaded only once.
            with predictor_for_altered_images(by_fold[0], f"perturbed-{cell}-{seed}") as first:
                by_cell.append(self._perturbed_scores(first, by_fold, indices, seed))
        return fused_scores(by_cell, self.fusion_weights) if self.fusion_weights else by_cell[0]

    def _perturbed_scores(
        self, first: Predictor, models: Sequence[StrPath], indices: np.ndarray, seed: int
    ) -> np.ndarray:
        scores = np.empty((len(indices), len(first.classes)))
        for fold in np.unique(self.folds[indices]):
            in_fold = self.folds[indices] == fold
            samples = self.held_out.samples.take(indices[in_fold])
            images = Images(samples, first.colour, first.max_side, first.preview_side)
            data = first.encode(
                PerturbedImages(images, _seeds(samples.digests, seed)), self.threads
            )
            scores[in_fold] = Predictor(models[fold]).scores(data, self.threads)
        return scores


def _seeds(digests: np.ndarray, seed: int) -> list[list[int]]:
    """Give each image a seed that follows from its pixels, and another each time that it recurs."""
    times_seen: Counter[int] = Counter()
    seeds = []
    for digest in digests.tolist():
        seeds.append([digest, times_seen[digest], seed])
        times_seen[digest] += 1
    return seeds


class PerturbedImages(Sequence[np.ndarray]):
    """Images in which a few pixels are one grey level lighter or darker. Each has its own seed."""

    def __init__(self, images: Sequence[np.ndarray], seeds: Sequence[Sequence[int]]) -> None:
        self.images = images
        self.seeds = seeds

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        image = self.images[index].copy()
        height, width = image.shape[:2]
        pixels = image.reshape(height * width, -1)
        n_changed = max(LEAST_CHANGED_PIXELS, round(CHANGED_SHARE * len(pixels)))
        rng = np.random.default_rng(self.seeds[index])
        changed = rng.integers(len(pixels), size=n_changed)
        pixels[changed] = (pixels[changed] + rng.choice([-1, 1], (n_changed, 1))).clip(0, 255)
        return image
