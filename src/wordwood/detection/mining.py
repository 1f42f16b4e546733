"""Draws the windows of object-free photos that a cascade still accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordwood.detection.cascade import Cascade
from wordwood.detection.scanning import Scanner, pyramid
from wordwood.seeds import generator
from wordwood.threads import in_order

MAX_SIDE = 1600  # larger backgrounds are shrunk, so that no photo swamps the others
FACTOR = 1.25
BATCH = 256  # photos visited before asking whether there are enough negatives
PASSES = 8  # over all photos, each in another orientation and at other scales


@dataclass(frozen=True)
class Negatives:
    windows: np.ndarray  # uint8, n × height × width
    rate: float  # the share of the scanned windows that the cascade accepted


def mine(
    cascade: Cascade,
    photos: Sequence[np.ndarray],
    wanted: int,
    expected_rate: float,
    turn: bool,
    seed: int,
    threads: int = 1,
) -> Negatives:
    """An even sample of up to `wanted` false positives. Memory does not grow with the photos."""
    order = generator(seed, "order").permutation(len(photos)).tolist()
    # The first photos stand for all in guessing how many windows a batch has.
    pixels = np.mean([_capped(photos[number]).size for number in order[:16]])
    per_batch = min(BATCH, len(photos)) * pixels / (1 - FACTOR**-2)
    share = min(1.0, 4 * wanted / max(1.0, expected_rate * per_batch))

    kept = [(np.zeros(0), np.zeros((0, *cascade.window[::-1]), np.uint8))]
    accepted = scanned = drawn = 0
    for visit in range(PASSES):
        view = partial(_mine_photo, cascade, photos, wanted, share, turn, seed, visit)
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            for ranks, windows, hits, positions in in_order(view, batch, threads):
                accepted, scanned = accepted + hits, scanned + positions
                kept.append((ranks, windows))
                drawn += len(ranks)
                if drawn > 2 * wanted:
                    kept, drawn = [_lowest(kept, wanted)], wanted
            kept = [_lowest(kept, wanted)]
            if drawn >= wanted:
                return Negatives(kept[0][1], accepted / scanned)
        share = min(1.0, 4 * share)
    return Negatives(kept[0][1], accepted / max(1, scanned))


def _mine_photo(
    cascade: Cascade,
    photos: Sequence[np.ndarray],
    wanted: int,
    share: float,
    turn: bool,
    seed: int,
    visit: int,
    number: int,
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """Random ranks and their windows, then how many windows were accepted and scanned."""
    rng, photo = generator(seed, visit, number), _capped(photos[number])
    if turn:
        orientation = (visit + number + seed) % 8
        photo = np.rot90(photo.T if orientation >= 4 else photo, orientation)
    shape = cascade.window[::-1]
    found = [(np.zeros(0), np.zeros((0, *shape), np.uint8))]
    scanner, scanned = Scanner(cascade), 0
    for level in pyramid(photo, cascade.window, FACTOR, first=FACTOR ** rng.random()):
        hits = scanner.scan(level.pixels, share, salt=int(rng.integers(2**32)))
        scanned += level.positions(cascade.window)
        ranks, hits = _lowest([(rng.random(len(hits)), hits)], wanted)
        found.append((ranks, sliding_window_view(level.pixels, shape)[hits["y"], hits["x"]]))
    return *_lowest(found, wanted), int(scanner.alive[-1]), scanned


def _lowest(
    parts: list[tuple[np.ndarray, np.ndarray]], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` items of lowest rank, among (ranks, items) pairs."""
    ranks, items = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(ranks, kind="stable")[:count]
    return ranks[order], items[order]


def _capped(photo: np.ndarray) -> np.ndarray:
    if max(photo.shape) <= MAX_SIDE:
        return photo
    size = [max(1, side * MAX_SIDE // max(photo.shape)) for side in photo.shape[::-1]]
    return cv2.resize(photo, size, interpolation=cv2.INTER_AREA)
