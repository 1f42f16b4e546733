"""What one more photo of 12 megapixels costs a whole run, beside one decode at a reduced size."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks import real
from benchmarks.harness import SCRATCH, Result, timed
from benchmarks.workflow import WORDWOOD, cold_run, process

FEW, MANY, SIZE = 60, 460, (4000, 3000)


def write_photos(folder: Path) -> list[Path]:
    """Real scenes, enlarged, with a sensor's grain: about 3 MB each, like a phone's."""
    paths, labels, places = real.images("trashnet-120")
    grain = np.random.default_rng(0).normal(128, 4, (*SIZE[::-1], 1)).astype(np.uint8).repeat(3, 2)
    written = []
    for index in np.argsort(places, kind="stable")[:MANY]:
        written.append(target := folder / str(labels[index]) / paths[index].name)
        if not target.exists():
            large = cv2.resize(cv2.imread(str(paths[index])), SIZE, interpolation=cv2.INTER_CUBIC)
            target.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(
                str(target),
                cv2.addWeighted(large, 1, grain, 1, -128),
                [cv2.IMWRITE_JPEG_QUALITY, 92],
            )
    return written


def reduced(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (300, 225))
        image.load()


@contextmanager
def linked(photos: list[Path]) -> Iterator[Path]:
    """A folder of just these, by class."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        for photo in photos:
            link = Path(name, "photos", photo.parent.name, photo.name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(photo)
        yield Path(name, "photos")


def decoding_seconds(photos: list[Path]) -> float:
    return timed(lambda: list(map(reduced, photos[:FEW])))[0] / FEW


def measure() -> Iterator[Result]:
    photos, seconds = write_photos(SCRATCH / "photos"), []
    for count in (FEW, MANY):
        with linked(photos[:count]) as folder:
            config = {"datasets": {"d": {"images": str(folder)}}, "forest": {}, "browser": {}}
            with cold_run(config, 1) as (took, (row,), home):
                predicting = process(WORDWOOD, "predict", home / row["model"], folder)[0]
                seconds.append([took, process(WORDWOOD, "check", folder)[0], predicting])
    decoding = decoding_seconds(photos)
    places = (
        "a run of the default forest, with its browser",
        "`wordwood check`",
        "`wordwood predict`",
    )
    for place, each in zip(places, np.diff(seconds, axis=0)[0] / (MANY - FEW), strict=True):
        task = f"One more photo of 12 megapixels, in {place}"
        yield Result(task, "one reduced-size decode", each, decoding, "s", 0.5)
