"""Which pictures are alike: proposed pairs are laid over each other, and their detail compared."""

from collections.abc import Callable

import numpy as np

from wordwood.datasets.copies import _align
from wordwood.datasets.copies.bands import COARSE, coarse_detail, fine_detail
from wordwood.datasets.copies.proposals import propose
from wordwood.datasets.looks import SIDE
from wordwood.progress import track
from wordwood.threads import in_order

LEAST_COARSE = 0.8  # correlation, from which a pair is looked at closely
# Plain pictures, such as digits, resemble each other by chance, and rich textures never do. So the
# least correlation falls with the number of frequencies that carry the match.
FREQUENCIES, LEAST_FINE = (50, 120), (0.955, 0.86)
# Two gratings correlate well on one frequency alone. Copies are in phase on most.
LEAST_IN_PHASE, PHASE_BAND = 0.7, (0.04, 0.2)  # the band is in cycles a pixel
_MARGIN = SIDE // 8  # where tilts leave blank corners, and people put frames and captions
_WHITE = 252
_BATCH = 64


def alike(thumbnails: np.ndarray, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """(pairs, distances): n × 2 indices of near copies, and 1 less their correlation."""
    starts = range(0, len(thumbnails), _BATCH)
    parts = in_order(
        lambda start: coarse_detail(thumbnails[start : start + _BATCH]), starts, threads
    )
    coarse = np.concatenate(list(parts))
    pairs, warps = propose(coarse, threads)
    rough, found = np.zeros((2, len(pairs)), np.float32)

    def lay_over(batch: np.ndarray) -> None:
        moving, fixed = coarse[pairs[batch].T].astype(np.float32)
        rough[batch] = _align.align(fixed, moving, own := warps[batch], COARSE // 8, 10)
        warps[batch] = own

    def compare(batch: np.ndarray) -> None:
        moving, fixed = thumbnails[pairs[batch].T].astype(np.float32)
        found[batch] = _likeness(moving, fixed, warps[batch])

    def each(work: Callable[[np.ndarray], None], which: np.ndarray) -> None:
        batches = [which[start : start + _BATCH] for start in range(0, len(which), _BATCH)]
        list(track(in_order(work, batches, threads), "comparing pictures", len(batches)))

    each(lay_over, np.arange(len(pairs)))
    # Most digits have several close rivals and no copy. So each picture's closest is tried first,
    # and its others only if it turns out to have a copy.
    best = np.zeros(len(thumbnails), np.float32)
    np.maximum.at(best, pairs, rough[:, None])
    close, closest = rough >= LEAST_COARSE, (best[pairs] == rough[:, None]).any(axis=1)
    each(compare, np.flatnonzero(close & closest))
    each(compare, np.flatnonzero(close & ~closest & np.isin(pairs, pairs[found > 0]).any(axis=1)))
    return pairs[found > 0], 1 - found[found > 0].clip(max=1)


def _likeness(moving: np.ndarray, fixed: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """The correlation of each pair's fine detail, or 0 if they are no copies."""
    inside = np.s_[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    _align.align(fine_detail(fixed), fine_detail(moving), warps, _MARGIN, 4)
    laid = _clipped_alike(np.stack([fixed, _align.resample(moving, warps)]))
    ours, theirs = (fine_detail(pictures)[inside] for pictures in laid)
    shared, *energies = (
        np.einsum("nij,nij->n", *two) for two in ((ours, theirs), (ours, ours), (theirs, theirs))
    )
    correlation = shared / np.sqrt(energies[0] * energies[1] + 1e-12)
    close = np.flatnonzero(correlation >= min(LEAST_FINE))

    side = ours.shape[1]
    taper = np.sqrt(np.outer(*[np.hanning(side + 2)[1:-1]] * 2), dtype=np.float32)
    cross = np.fft.rfft2(ours[close] * taper) * np.fft.rfft2(theirs[close] * taper).conj()
    power = abs(cross) + 1e-9
    cycles = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    in_phase = (cross.real / power)[:, (cycles > PHASE_BAND[0]) & (cycles < PHASE_BAND[1])].mean(1)
    frequencies = power.sum(axis=(1, 2)) ** 2 / np.square(power).sum(axis=(1, 2))
    least = np.full(len(warps), np.inf)
    least[close] = np.where(
        in_phase >= LEAST_IN_PHASE, np.interp(frequencies, FREQUENCIES, LEAST_FINE), np.inf
    )
    return np.where(correlation >= least, correlation, 0)


def _clipped_alike(pairs: np.ndarray) -> np.ndarray:
    """Where brightening burnt out part of one picture, burn out as much of the other."""
    inside = pairs[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN].reshape(*pairs.shape[:2], -1)
    burnt = (inside >= _WHITE).sum(axis=2).max(axis=0).clip(max=inside.shape[2] - 1)
    tops = np.sort(inside)[:, np.arange(len(burnt)), -1 - burnt]
    return np.minimum(pairs, np.where(burnt, tops, 255)[..., None, None])
