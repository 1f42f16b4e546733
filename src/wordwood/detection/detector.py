"""A trained cascade, ready to turn images into scored boxes."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from wordwood.checksums import intact
from wordwood.datasets.image_arrays import checked_image
from wordwood.datasets.reading import DEFAULT, Reading
from wordwood.detection.cascade import Cascade
from wordwood.detection.merging import merge
from wordwood.detection.opencv_xml import read_xml, write_xml
from wordwood.detection.scanning import Scanner, pyramid
from wordwood.errors import InputError
from wordwood.machine import thread_count
from wordwood.store import Format, StrPath, get, open_hdf5, refuse_other_formats

DETECTOR = Format("detector", 2)
MIN_FACTOR, MAX_FACTOR = 1.01, 4.0
MAX_ENLARGED = 300_000_000  # pixels, where `min_size` is below the window's


@dataclass(frozen=True)
class Search:
    """What a detector found in an image, and the work that it took."""

    boxes: np.ndarray
    positions: int  # windows, over all scales
    alive: np.ndarray  # how many of them entered each stage, then passed the last


@dataclass(frozen=True, eq=False)
class Detector:
    """A Viola-Jones detector. Train one with the workflow, or load one of OpenCV's."""

    cascade: Cascade
    scale_factor: float = 1.25
    about: dict[str, Any] = field(default_factory=dict)  # JSON values: how it was trained
    reading: Reading = DEFAULT  # of the photos that `wordwood detect` is given

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a wordwood detector or, if the name ends in .xml, an OpenCV Haar cascade."""
        if _is_xml(path):
            return cls(read_xml(path))
        with DETECTOR.open(path) as file:
            state = get(file)
            if not MIN_FACTOR <= (factor := float(state["scale_factor"])) <= MAX_FACTOR:
                raise ValueError(f"its scale factor is {factor}")
            if not len(cascade := Cascade.from_state(state["cascade"])):
                raise ValueError("it has no stage")
            return cls(
                cascade,
                factor,
                json.loads(state["about"]),
                Reading(version=int(state.get("reading", 1))),
            )

    def save(self, path: StrPath) -> None:
        """Write versioned HDF5 or, if the name ends in .xml, an OpenCV Haar cascade."""
        if _is_xml(path):
            write_xml(self.cascade, path)
        else:
            state = {"cascade": self.cascade.state(), "about": json.dumps(self.about)}
            refuse_other_formats(path)
            DETECTOR.write(path, vars(self) | state | {"reading": self.reading.version})

    def detect(
        self,
        image: np.ndarray,
        scale_factor: float | None = None,
        *,
        min_size: float | None = None,
        max_size: float | None = None,
        min_score: float = 0,
        n_jobs: int | None = None,
    ) -> np.ndarray:
        """The objects in a uint8 grey or RGB image, as n × (x1, y1, x2, y2, score), best first.

        Sizes are of a box's width in pixels. The least is the window's unless `min_size` says so.
        """
        boxes = self.search(image, scale_factor, min_size, max_size, thread_count(n_jobs)).boxes
        return boxes[boxes[:, 4] >= min_score]

    def search(
        self,
        image: np.ndarray,
        scale_factor: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        threads: int = 1,
    ) -> Search:
        """`detect`, with counts of the windows."""
        grey, window = checked_image(image, "the image", colour=False), self.cascade.window
        factor = self.scale_factor if scale_factor is None else scale_factor
        if not MIN_FACTOR <= factor <= MAX_FACTOR:
            raise InputError(f"scale_factor is {factor}; give {MIN_FACTOR} to {MAX_FACTOR}")
        first = 1 if min_size is None else min_size / window[0]
        last = np.inf if max_size is None else max_size / window[0]
        if not 0 < first <= last:
            raise InputError(f"min_size is {first * window[0]:g}; give 1 to max_size")
        if first < 1 and grey.size > MAX_ENLARGED * first**2:
            raise InputError(f"min_size {min_size:g} would enlarge this image too far; raise it")

        boxes, margins = [np.zeros((0, 4))], [np.zeros(0, np.float32)]
        positions, scanner = 0, Scanner(self.cascade, threads)
        for level in pyramid(grey, window, factor, first, last, threads):
            if len(hits := scanner.scan(level.pixels)):
                boxes.append(level.boxes(hits, window))
                margins.append(hits["margin"])
            positions += level.positions(window)
        merged = merge(np.concatenate(boxes), np.concatenate(margins))
        merged[:, :4] = merged[:, :4].clip(0, grey.shape[::-1] * 2)
        return Search(merged, positions, scanner.alive)


def is_detector(path: StrPath) -> bool:
    """Whether this file is one for `Detector.load`."""
    with suppress(OSError), open_hdf5(path) as file:
        return intact(path) and file.attrs.get("format") == f"wordwood {DETECTOR.name}"
    return _is_xml(path)


def _is_xml(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith(".xml")
