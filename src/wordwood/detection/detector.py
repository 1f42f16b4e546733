"""The public `Detector`, which finds objects in an image with a trained cascade."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from wordwood.datasets.image_arrays import checked_image
from wordwood.datasets.reading import DEFAULT, Reading
from wordwood.detection.cascade import Cascade
from wordwood.detection.merging import merge
from wordwood.detection.opencv_xml import read_xml, write_xml
from wordwood.detection.scanning import Scanner, pyramid
from wordwood.errors import InputError
from wordwood.files import StrPath
from wordwood.machine import thread_count

MIN_SCALE_FACTOR = 1.01
MAX_SCALE_FACTOR = 4.0
MAX_ENLARGED_PIXELS = 300_000_000  # a `min_size` below the window's width enlarges the image


@dataclass(frozen=True)
class Search:
    """What a detector found in an image, and how much work that took."""

    boxes: np.ndarray  # rows of (x1, y1, x2, y2, score), best first
    positions: int  # the number of windows, over all scales
    alive: np.ndarray  # how many windows entered each stage, and then how many passed the last


@dataclass(frozen=True, eq=False)
class Detector:
    """A Viola-Jones detector. Train one with `wordwood run`, or load one of OpenCV's."""

    cascade: Cascade
    scale_factor: float = 1.25  # the default step between the scales of a search
    about: dict[str, Any] = field(default_factory=dict)  # how it was trained, as JSON values
    reading: Reading = DEFAULT  # how `wordwood detect` decodes photos for it

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a wordwood detector or, if the name ends in .xml, an OpenCV Haar cascade."""
        if _is_xml(path):
            return cls(read_xml(path))
        from wordwood.detection.detector_file import stored_state

        with stored_state(path) as state:
            scale_factor = float(state["scale_factor"])
            if not MIN_SCALE_FACTOR <= scale_factor <= MAX_SCALE_FACTOR:
                raise ValueError(f"its scale factor is {scale_factor}")
            cascade = Cascade.from_state(state["cascade"])
            if len(cascade) == 0:
                raise ValueError("it has no stage")
            reading = Reading(version=int(state.get("reading", 1)))
            return cls(cascade, scale_factor, state["about"], reading)

    def save(self, path: StrPath) -> None:
        """Write the detector as HDF5 or, if the name ends in .xml, as an OpenCV Haar cascade."""
        if _is_xml(path):
            write_xml(self.cascade, path)
            return
        from wordwood.detection.detector_file import write_state

        state = {
            "cascade": self.cascade.state(),
            "scale_factor": self.scale_factor,
            "about": self.about,
            "reading": self.reading.version,
        }
        write_state(path, state)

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
        """Find the objects in a uint8 grey or RGB image.

        The result has a row of (x1, y1, x2, y2, score) for each object, with the best first.
        `cv2.imread` gives BGR, so convert its result with `cv2.cvtColor(image, cv2.COLOR_BGR2RGB)`.

        `scale_factor` is the step between the scales that are searched, by default the detector's
        own. `min_size` and `max_size` limit the width of a box in pixels; by default the least is
        the width of the detector's window. Boxes that score under `min_score` are left out.
        `n_jobs` is the number of threads: one by default, and all cores for -1.
        """
        search = self.search(image, scale_factor, min_size, max_size, thread_count(n_jobs))
        return search.boxes[search.boxes[:, 4] >= min_score]

    def search(
        self,
        image: np.ndarray,
        scale_factor: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        threads: int = 1,
    ) -> Search:
        """Find the objects as `detect` does, and also count the windows that each stage saw."""
        grey = checked_image(image, "the image", colour=False)
        if scale_factor is None:
            scale_factor = self.scale_factor
        if not MIN_SCALE_FACTOR <= scale_factor <= MAX_SCALE_FACTOR:
            raise InputError(
                f"scale_factor is {scale_factor}; give a number from {MIN_SCALE_FACTOR} to "
                f"{MAX_SCALE_FACTOR}"
            )
        min_scale, max_scale = self._scale_range(grey, min_size, max_size)

        window = self.cascade.window
        scanner = Scanner(self.cascade, threads)
        boxes = [np.zeros((0, 4))]
        margins = [np.zeros(0, np.float32)]
        positions = 0
        for level in pyramid(grey, window, scale_factor, min_scale, max_scale, threads):
            hits = scanner.scan(level.pixels)
            if len(hits):
                boxes.append(level.boxes(hits, window))
                margins.append(hits["margin"])
            positions += level.positions(window)
        merged = merge(np.concatenate(boxes), np.concatenate(margins))
        height, width = grey.shape
        merged[:, :4] = merged[:, :4].clip(0, (width, height, width, height))
        return Search(merged, positions, scanner.alive)

    def _scale_range(
        self, image: np.ndarray, min_size: float | None, max_size: float | None
    ) -> tuple[float, float]:
        """Convert limits on a box's width into limits on how far the image is shrunk."""
        window_width = self.cascade.window[0]
        min_scale = 1 if min_size is None else min_size / window_width
        max_scale = np.inf if max_size is None else max_size / window_width
        if not 0 < min_scale <= max_scale:
            raise InputError(
                f"min_size is {min_scale * window_width:g}; give a width from 1 to max_size"
            )
        if min_scale < 1 and image.size > MAX_ENLARGED_PIXELS * min_scale**2:
            raise InputError(f"min_size {min_size:g} would enlarge this image too far; raise it")
        return min_scale, max_scale


def is_detector(path: StrPath) -> bool:
    """Tell whether a file is of a kind that `Detector.load` reads."""
    from wordwood.detection.detector_file import holds_detector

    with suppress(OSError):
        return holds_detector(path)
    return _is_xml(path)


def _is_xml(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith(".xml")
