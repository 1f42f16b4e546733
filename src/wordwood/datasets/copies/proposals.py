"""Pairs of pictures that may be copies, from a search of short signatures.

A signature is the coarsest cosine terms of a picture's detail. Each picture is indexed as it is and
mirrored, and asks for its neighbours under every *view*: a turn, tilt or crop that a copy may have.
"""

import math
from functools import cache
from itertools import product
from typing import Any

import faiss
import numpy as np

from wordwood.datasets.copies import _align
from wordwood.datasets.copies.bands import COARSE, places
from wordwood.progress import track
from wordwood.threads import in_order

TERMS = 64
LEAST_MATCH = 0.68  # correlation of two signatures
NEIGHBOURS = 4  # of each view
PARTNERS = 6  # that a picture keeps, over all its views
PROBES = 8
EXHAUSTIVE_UP_TO = 1000  # pictures
_BATCH = 256
_MIRROR = np.array([-1, 1, 1])


def propose(coarse: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """(pairs, warps): n × (moving, fixed) indices, and the view under which each pair matched."""
    starts = range(0, len(coarse), _BATCH)

    def signatures(start: int, projection: np.ndarray) -> np.ndarray:
        pixels = coarse[start : start + _BATCH].reshape(-1, COARSE**2).astype(np.float32)
        found = (pixels @ projection).reshape(-1, TERMS)
        faiss.normalize_L2(found)
        return found

    plain, viewed = _projections()
    index = _index(np.vstack(list(in_order(lambda at: signatures(at, plain), starts, threads))))

    def search(start: int) -> tuple[np.ndarray, ...]:
        faiss.omp_set_num_threads(1)
        match, entry = index.search(signatures(start, viewed), NEIGHBOURS)
        query, place = np.nonzero((match >= LEAST_MATCH) & (entry >= 0))
        moving, view = np.divmod(query + start * len(views()), len(views()))
        fixed, mirrored = np.divmod(entry[query, place], 2)
        found = np.column_stack([moving, fixed, view, mirrored])[moving != fixed]
        return _best(found, match[query, place][moving != fixed])

    parts = track(in_order(search, starts, threads), "looking for copies", len(starts))
    found, _ = _best(*map(np.concatenate, zip(*parts, strict=True)))
    return found[:, :2], views()[found[:, 2]] * np.where(found[:, 3, None, None], _MIRROR, 1)


@cache
def views() -> np.ndarray:
    """Warps from a copy's frame to its original's. The first changes nothing."""

    def view(
        degrees: float = 0, width: float = 1, height: float = 1, x: float = 0, y: float = 0
    ) -> list[list[float]]:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return [[cos * width, -sin * height, x], [sin * width, cos * height, y]]

    return np.array(
        [view(degrees) for degrees in (0, 90, 180, 270, -13, -6, 6, 13)]
        + [view(degrees, 0.82, 0.82) for degrees in (-13, -7, 7, 13)]  # tilted, in a larger frame
        + [view(0, 0.81, 0.81, x, y) for x, y in product((-0.17, -0.06, 0.06, 0.17), repeat=2)]
        + [view(0, 0.9, 0.9, x, y) for x, y in product((-0.06, 0.06), repeat=2)]
        + [view(0, 0.83, 0.83)]
        + [view(0, 0.8, 1, 0.17 * x, 0) for x in (-1, 0, 1)]
        + [view(0, 1, 0.8, 0, 0.17 * y) for y in (-1, 0, 1)]
    )


@cache
def _projections() -> tuple[np.ndarray, np.ndarray]:
    """From coarse pixels to the signatures of a picture and its mirror image, and of its views."""
    orders = sorted(product(range(12), repeat=2), key=lambda order: math.hypot(*order))[3:]
    along = np.clip(places(COARSE) / 0.9, -1, 1)
    waves = np.cos(np.outer(range(12), along + 1) * np.pi / 2) * np.sqrt(1 - along**2)
    terms = np.array([np.outer(waves[v], waves[u]) for v, u in orders[:TERMS]], np.float32)

    def seen_through(warp: np.ndarray) -> np.ndarray:
        """Warping the terms back comes to the same as warping every picture."""
        back = np.linalg.inv(np.vstack([warp, [0, 0, 1]]))[:2]
        return _align.resample(terms, np.tile(back, (TERMS, 1, 1))).reshape(TERMS, -1).T

    plain = np.hstack([seen_through(views()[0]), seen_through(views()[0] * _MIRROR)])
    return plain, np.hstack([seen_through(warp) for warp in views()])


def _index(signatures: np.ndarray) -> faiss.Index:
    """With many pictures, a search reads only the few lists nearest to it."""
    faiss.omp_set_num_threads(1)
    index: Any
    if len(signatures) <= 2 * EXHAUSTIVE_UP_TO:
        index = faiss.IndexFlatIP(TERMS)
    else:
        lists = round(4 * math.sqrt(len(signatures)))
        index = faiss.index_factory(TERMS, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.min_points_per_centroid = 5, 1
        index.cp.max_points_per_centroid, index.nprobe = 40, PROBES
        index.train(signatures)
    index.add(signatures)
    return index


def _best(found: np.ndarray, match: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair in its best view, if it is among the best of either of its pictures."""
    order = np.argsort(-match, kind="stable")
    ends = np.sort(found[order, :2], axis=1)
    order = order[np.sort(np.unique(ends[:, 0] << 32 | ends[:, 1], return_index=True)[1])]
    pictures = found[order, :2].ravel()
    by_picture = np.argsort(pictures, kind="stable")
    ordered, rank = pictures[by_picture], np.empty(len(pictures), np.int64)
    rank[by_picture] = np.arange(len(rank)) - ordered.searchsorted(ordered)
    order = order[rank.reshape(-1, 2).min(axis=1) < PARTNERS]
    return found[order], match[order]
