"""Dense SIFT, the nearest word, VLAD and Fisher vectors, on real photos."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import cv2
import faiss
import numpy as np

from benchmarks import real
from benchmarks.harness import ROOT, Result, timed, timed_on_avx2
from wordwood import ImageEncoder, dense_sift, read_image

sys.path.append(str(ROOT / "tests"))
import vlfeat

REPEATS = 7


def beside(task: str, peer: str, ours: Any, theirs: Any, agreement: Any, target: Any) -> Result:
    """`ours` and `theirs` each give one result an image. Times are for one image."""
    (our_time, found), (their_time, expected) = timed(ours, REPEATS), timed(theirs, 3)
    n, avx2 = len(found), timed_on_avx2(ours, REPEATS)
    quality = agreement(np.concatenate(found), expected)
    return Result(task, peer, our_time / n, their_time / n, "s", target, quality, avx2 and avx2 / n)


def sift(images: list[np.ndarray]) -> Iterator[Result]:
    def ours() -> list[np.ndarray]:
        return [dense_sift(image)[1] for image in images]

    # The peers' set-up and conversions are left out of their time.
    task, floats = "Dense SIFT, 400 × 300, step 4, bin 4", [i.astype(np.float32) for i in images]
    kept = vlfeat.DenseSift(images[0].shape, 4, 4)
    reference = np.concatenate([vlfeat.dense_sift(image, 4, 4)[1] for image in images]).astype(int)

    def within(found: np.ndarray, _: Any) -> str:
        return f"{np.mean(abs(found - reference) <= 2):.3%} of values within 2"

    yield beside(task, "VLFeat, fast mode", ours, lambda: [*map(kept.process, floats)], within, 10)

    # OpenCV's bins are 1.5 keypoint sizes wide.
    grid = [cv2.KeyPoint(x, y, 4 / 1.5, 0) for x, y in dense_sift(images[0])[0].tolist()]
    compute = partial(cv2.SIFT.create().compute, keypoints=grid)
    yield beside(task, "OpenCV", ours, lambda: [*map(compute, images)], lambda *_: "", None)


def nearest_word(images: list[np.ndarray], training: list[np.ndarray]) -> Result:
    vocabulary = ImageEncoder().fit(training).encoder_.vocabulary
    descriptors = [dense_sift(image)[1] for image in images]
    floats, index = [rows.astype(np.float32) for rows in descriptors], faiss.IndexFlatL2(128)
    index.add(vocabulary.centroids.astype(np.float32))
    return beside(
        f"Nearest word, {len(descriptors[0]):,} descriptors × 1,000 words",
        "faiss, flat",
        lambda: [*map(vocabulary.assign, descriptors)],
        lambda: [index.search(rows, 1)[1][:, 0] for rows in floats],
        lambda found, expected: f"{np.mean(found == np.concatenate(expected)):.3%} the same words",
        5,
    )


def aggregation(encoding: str, images: list[np.ndarray], training: list[np.ndarray]) -> Result:
    """From projected descriptors to the normalised vector. For VLAD, both are given the words."""
    encoder = ImageEncoder(encoding, pyramid=0).fit(training).encoder_
    ours, theirs = [], []
    for image in images:
        points = encoder.space.points(encoder.space.extractor(image))
        floats, cells = points.astype(np.float32), np.zeros(len(points), np.int32)
        if encoding == "fisher":
            ours.append(partial(encoder.pool, points, cells))
            theirs.append(partial(vlfeat.fisher, floats, **encoder.words_state()))
        else:
            words = encoder.assign(points)
            given = encoder.vocabulary.centroids, np.eye(encoder.n_words, dtype=np.float32)[words]
            ours.append(partial(encoder.aggregate, points, words, cells))
            theirs.append(partial(vlfeat.vlad, floats, *given))

    def cosine(found: np.ndarray, expected: list[np.ndarray]) -> str:
        return f"mean cosine {found.astype(float) @ np.concatenate(expected) / len(expected):.5f}"

    name = {"fisher": "Fisher vector", "vlad": "VLAD"}[encoding]
    return beside(
        f"{name} of a 400 × 300 photo, {encoder.n_words} words",
        "VLFeat",
        lambda: [work() for work in ours],
        lambda: [work() for work in theirs],
        cosine,
        2,
    )


def measure() -> Iterator[Result]:
    if not vlfeat.library():
        raise SystemExit("the features benchmark needs VLFeat: install libvlfeat-dev")
    cv2.setNumThreads(1)
    faiss.omp_set_num_threads(1)
    paths, _, places = real.images("caltech256-20")
    training = [read_image(path) for path in np.array(paths)[places < 3]]
    images = [
        cv2.resize(read_image(path), (400, 300), interpolation=cv2.INTER_AREA)
        for path in np.array(paths)[places == 40][::2]
    ]
    yield from sift(images)
    yield nearest_word(images, training)
    yield aggregation("vlad", images, training)
    yield aggregation("fisher", images, training)
