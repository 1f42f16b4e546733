"""A detector's boxes on the test scenes, stored so that scores and pages can be made from them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from wordwood.detection.detector import Detector, Search
from wordwood.detection.scoring import MIN_OVERLAP, STRICT_OVERLAP, Tally, tally
from wordwood.files import StrPath
from wordwood.progress import track
from wordwood.store import Format
from wordwood.threads import threaded_map

DETECTIONS = Format("detections", 2)  # version 1 has no `ignored`


@dataclass(frozen=True)
class Detections:
    """What a detector found in the test scenes, what is really there, and what the search cost."""

    names: list[str]  # of the scenes; a box's `scene` is an index into this list
    boxes: np.ndarray  # rows of (scene, x1, y1, x2, y2, score)
    truth: np.ndarray  # rows of (scene, x1, y1, x2, y2)
    ignored: np.ndarray  # difficult objects and crowds: rows of (scene, x1, y1, x2, y2, is_crowd)
    positions: int  # the number of windows in all scenes, at all scales
    alive: np.ndarray  # how many windows entered each stage, and then how many passed the last
    stage_sizes: np.ndarray  # the number of features in each stage
    pixels: int  # in all scenes
    seconds: float  # on one thread, without decoding the scenes

    @classmethod
    def run(
        cls,
        detector: Detector,
        scenes: Sequence[np.ndarray],
        names: list[str],
        truth: list[np.ndarray],
        ignored: list[np.ndarray],
        threads: int = 1,
    ) -> Self:
        """Search each scene with the detector. `truth` and `ignored` have an array a scene."""

        def timed_search(number: int) -> tuple[Search, int, float]:
            scene = scenes[number]
            started = time.thread_time()
            search = detector.search(scene)
            return search, scene.size, time.thread_time() - started

        results = threaded_map(timed_search, range(len(scenes)), threads)
        searches, pixels, seconds = zip(
            *track(results, "searching scenes", len(scenes)), strict=True
        )
        return cls(
            names=names,
            boxes=_join_scenes([search.boxes for search in searches]),
            truth=_join_scenes(truth),
            ignored=_join_scenes(ignored),
            positions=sum(search.positions for search in searches),
            alive=np.sum([search.alive for search in searches], axis=0),
            stage_sizes=detector.cascade.stage_sizes,
            pixels=sum(pixels),
            seconds=sum(seconds),
        )

    def by_scene(self, rows: np.ndarray) -> list[np.ndarray]:
        """Split `boxes`, `truth` or `ignored` into an array a scene, without the first column."""
        starts = np.searchsorted(rows[:, 0], np.arange(1, len(self.names)))
        return np.split(rows[:, 1:], starts)

    @cached_property
    def tally(self) -> Tally:
        """The precision-recall curve at the usual overlap."""
        return self._tally_at(MIN_OVERLAP)

    @property
    def strict_ap(self) -> float:
        """The average precision at Pascal VOC's overlap."""
        return self._tally_at(STRICT_OVERLAP).average_precision

    def _tally_at(self, overlap: float) -> Tally:
        found = self.by_scene(self.boxes)
        return tally(found, self.by_scene(self.truth), overlap, self.by_scene(self.ignored))

    @property
    def features_per_window(self) -> float:
        """The mean number of features that were computed for a window."""
        return float((self.alive[:-1] * self.stage_sizes).sum() / max(1, self.positions))

    @property
    def ms_per_megapixel(self) -> float:
        return 1e9 * self.seconds / self.pixels

    def save(self, path: StrPath) -> None:
        DETECTIONS.write(path, {field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = DETECTIONS.read(path)
        state.setdefault("ignored", np.zeros((0, 6)))
        return cls(**{field.name: state[field.name] for field in fields(cls)})


def _join_scenes(rows_by_scene: Sequence[np.ndarray]) -> np.ndarray:
    """Stack the rows of all scenes, with each row's scene number as a new first column."""
    lengths = [len(rows) for rows in rows_by_scene]
    scene_numbers = np.repeat(np.arange(len(rows_by_scene)), lengths)
    return np.column_stack([scene_numbers, np.concatenate(rows_by_scene)])
