"""A detector's boxes on test scenes, stored so that scores and pages can be derived from them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wordwood.detection.detector import Detector, Search
from wordwood.detection.scoring import STRICT_OVERLAP, Tally, tally
from wordwood.progress import track
from wordwood.store import Format, StrPath
from wordwood.threads import in_order

DETECTIONS = Format("detections")


@dataclass(frozen=True)
class Detections:
    names: list[str]
    boxes: np.ndarray  # n × (scene, x1, y1, x2, y2, score)
    truth: np.ndarray  # m × (scene, x1, y1, x2, y2)
    positions: int
    alive: np.ndarray  # windows that entered each stage, then those that passed the last
    stage_sizes: np.ndarray
    pixels: int
    seconds: float  # of one thread, without decoding

    @classmethod
    def run(
        cls,
        detector: Detector,
        scenes: Sequence[np.ndarray],
        names: list[str],
        truth: list[np.ndarray],
        threads: int = 1,
    ) -> Self:
        def search(number: int) -> tuple[Search, int, float]:
            scene, started = scenes[number], time.thread_time()
            return detector.search(scene), scene.size, time.thread_time() - started

        done = track(in_order(search, range(len(scenes)), threads), "scenes", len(scenes))
        searches, pixels, seconds = zip(*done, strict=True)
        return cls(
            names=names,
            boxes=_numbered([found.boxes for found in searches]),
            truth=_numbered(truth),
            positions=sum(found.positions for found in searches),
            alive=np.sum([found.alive for found in searches], axis=0),
            stage_sizes=detector.cascade.stage_sizes,
            pixels=sum(pixels),
            seconds=sum(seconds),
        )

    def by_scene(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The found and the true boxes of each scene."""
        found, truth = (
            np.split(rows[:, 1:], np.searchsorted(rows[:, 0], np.arange(1, len(self.names))))
            for rows in (self.boxes, self.truth)
        )
        return found, truth

    @cached_property
    def tally(self) -> Tally:
        return tally(*self.by_scene())

    @property
    def strict_ap(self) -> float:
        return tally(*self.by_scene(), STRICT_OVERLAP).average_precision

    @property
    def features_per_window(self) -> float:
        return float((self.alive[:-1] * self.stage_sizes).sum() / max(1, self.positions))

    @property
    def ms_per_megapixel(self) -> float:
        return 1e9 * self.seconds / self.pixels

    def save(self, path: StrPath) -> None:
        DETECTIONS.write(path, {name: getattr(self, name) for name in self.__dataclass_fields__})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = DETECTIONS.read(path)
        return cls(**{name: state[name] for name in cls.__dataclass_fields__})


def _numbered(groups: Sequence[np.ndarray]) -> np.ndarray:
    numbers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return np.column_stack([numbers, np.concatenate(groups)])
