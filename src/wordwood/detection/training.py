"""Trains a cascade, one stage at a time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from wordwood.detection.boosting import boost
from wordwood.detection.cascade import Cascade
from wordwood.detection.checkpoint import Checkpoint, StageRecord
from wordwood.detection.haar import Integrals, Size
from wordwood.detection.mining import mine
from wordwood.detection.positives import Positives
from wordwood.errors import InputError
from wordwood.progress import track
from wordwood.seeds import derive, generator

TABLE_BYTES = 400_000_000  # for the integral images of the training windows
FEWEST_NEGATIVES = 100  # to train on; a fifth of that to validate on
GAP = 1e-4  # sums closer than this count as equal: OpenCV adds them up in another precision
PATIENCE = 4  # times its least stumps, after which a stage gives up on one validation crop
SINGLE_STUMPS, SINGLE_DETECTION = 200, 0.95


@dataclass(frozen=True)
class Recipe:
    """How stumps are learnt. schema.yaml describes the settings."""

    windows: int
    candidates: int
    jitter: float
    mirror: bool
    turn_backgrounds: bool
    seed: int


@dataclass(frozen=True)
class Targets:
    """When a stage is complete, and when the cascade is."""

    stage_detection: float
    stage_false_positive: float
    max_stumps: int
    false_positive: float


@dataclass(frozen=True)
class Examples:
    positives: Positives
    backgrounds: Sequence[np.ndarray]
    held_backgrounds: Sequence[np.ndarray]


@dataclass(frozen=True)
class _Side:
    """Training or validation windows that the cascade so far accepts, the positives first."""

    windows: Integrals
    sums: np.ndarray
    crops: np.ndarray  # the crop that each positive is a copy of
    detection: float  # the cascade's rates on all the windows that were tried
    false_positive: float

    @property
    def n_positive(self) -> int:
        return len(self.crops)

    @property
    def n_negative(self) -> int:
        return len(self.sums) - self.n_positive


def windows_per_class(window: Size, asked: int) -> int:
    return min(asked, TABLE_BYTES // (2 * 4 * (window[0] + 1) * (window[1] + 1)))


def add_stage(
    before: Checkpoint, examples: Examples, recipe: Recipe, targets: Targets, threads: int
) -> Checkpoint:
    """`before` with one more stage, or with the reason why there can be none."""
    started, cascade = time.perf_counter(), before.cascade
    sides = []
    for is_held, fewest in ((True, FEWEST_NEGATIVES // 5), (False, FEWEST_NEGATIVES)):
        sides.append(side := _gather(before, examples, is_held, recipe, threads))
        if side.n_negative < fewest or not side.n_positive:
            return _ran_out(before, side, "validation" if is_held else "training")
    held, fit = sides

    rng = generator(recipe.seed, "boost", len(cascade))
    rounds = boost(fit.windows, fit.n_positive, fit.sums, recipe.candidates, rng, threads)
    # Few windows reach a late stage, so its stumps cost next to nothing. It gets more than its
    # targets need, and spends them on keeping more positives and on ranking the hits.
    least = 2 * held.false_positive**-0.4
    stumps, sums = [], held.sums.copy()
    for stump in track(islice(rounds, targets.max_stumps), f"stage {len(cascade) + 1}, stumps"):
        stumps.append(stump)
        sums += stump.vote(held.windows)
        positives, negatives = np.split(sums, [held.n_positive])
        stalled = len(stumps) > min(PATIENCE * least, targets.max_stumps / 2)
        counted = _without_hardest(positives, held.crops) if stalled else positives
        threshold = _threshold(
            counted, negatives, targets.stage_detection, targets.stage_false_positive
        )
        detection, false_positive = (
            float(part.mean()) for part in (positives >= threshold, negatives >= threshold)
        )
        if false_positive <= targets.stage_false_positive and len(stumps) >= least:
            break

    record = StageRecord(
        stumps=len(stumps),
        detection=detection,
        false_positive=false_positive,
        overall_detection=held.detection * detection,
        overall_false_positive=held.false_positive * false_positive,
        negatives=fit.n_negative,
        seconds=time.perf_counter() - started,
    )
    after = cascade.with_stage(stumps, threshold)
    return Checkpoint(after, [*before.records, record], _verdict(record, targets))


def single_classifier(empty: Cascade, examples: Examples, recipe: Recipe, threads: int) -> Cascade:
    """The slides' alternative to a cascade: 200 stumps against random windows, at 95% detection."""
    held, fit = (_gather(Checkpoint(empty), examples, h, recipe, threads) for h in (True, False))
    rng = generator(recipe.seed, "single")
    rounds = boost(fit.windows, fit.n_positive, fit.sums, recipe.candidates, rng, threads)
    stumps = list(islice(rounds, SINGLE_STUMPS))
    sums = sum((stump.vote(held.windows) for stump in stumps), held.sums)
    positives, negatives = np.split(sums, [held.n_positive])
    return empty.with_stage(stumps, _threshold(positives, negatives, SINGLE_DETECTION))


def _gather(
    before: Checkpoint, examples: Examples, held: bool, recipe: Recipe, threads: int
) -> _Side:
    cascade = before.cascade
    count = windows_per_class(cascade.window, recipe.windows)
    seed = derive(recipe.seed, "gather", len(cascade), held)
    photos = examples.held_backgrounds if held else examples.backgrounds
    rate = before.records[-1].overall_false_positive if before.records else 1.0
    wanted = count // 2 if held else count
    negatives = mine(cascade, photos, wanted, rate, recipe.turn_backgrounds, seed, threads)
    positives, crops = examples.positives.jittered(
        held, wanted, recipe.jitter, recipe.mirror, generator(seed, "jitter")
    )
    windows = Integrals.of(np.concatenate([positives, negatives.windows]))
    passes, sums = cascade.judge(windows)
    kept, crops = np.flatnonzero(passes), crops[passes[:wanted]]
    return _Side(windows.take(kept), sums[kept], crops, len(crops) / wanted, negatives.rate)


def _without_hardest(sums: np.ndarray, crops: np.ndarray) -> np.ndarray:
    """Among few crops, one odd one is more than a stage may lose, and no stump will save it."""
    others = sums[crops != crops[sums.argmin()]]
    return others if len(others) else sums


def _threshold(
    positives: np.ndarray, negatives: np.ndarray, detection: float, false_positive: float = 0
) -> float:
    """Low enough to keep `detection` of the positives, and lower still if `false_positive` allows.

    It lies midway in a gap between sums, so that no rounding can move a window across it.
    """
    sums = np.concatenate([positives, negatives])
    lowest = np.sort(positives)[-int(np.ceil(detection * len(positives) - 1e-9))]
    if false_positive:
        barred = np.sort(negatives)[-1 - int(false_positive * len(negatives))]
        if lowest > barred + GAP:
            return float(barred + sums[sums > barred + GAP].min()) / 2
    below = sums[sums < lowest - GAP]
    return float(lowest + (below.max() if len(below) else lowest - 1)) / 2


def _verdict(record: StageRecord, targets: Targets) -> str:
    if record.overall_false_positive <= targets.false_positive:
        return f"the false-positive target of {targets.false_positive:g} was met"
    if record.false_positive > targets.stage_false_positive:
        return (
            f"the last stage missed its false-positive target with max_stumps ({record.stumps}) "
            "stumps; more positives would help"
        )
    return ""


def _ran_out(before: Checkpoint, side: _Side, role: str) -> Checkpoint:
    if not before.records:
        lacking = "backgrounds" if side.n_positive else "positives"
        raise InputError(
            f"{lacking}: too few {role} windows have a standard deviation above min_contrast "
            f"({before.cascade.min_contrast:g}); add larger or busier pictures, or lower it"
        )
    if not side.n_positive:
        return replace(before, stopped=f"no {role} positive passes; raise stage_detection")
    return replace(
        before,
        stopped=f"negatives ran out: the {role} backgrounds gave only {side.n_negative} false "
        "positives; more backgrounds would allow more stages",
    )
