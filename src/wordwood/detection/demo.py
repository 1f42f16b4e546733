"""A small face-detection task, made from files that scikit-image carries.

The test scenes are composed: faces that training never sees, pasted on photos that it never sees.
"""

import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from wordwood.datasets.decoding import read_image
from wordwood.datasets.demo import package_folder
from wordwood.seeds import generator
from wordwood.spreadsheet import write_csv

FACES, TRAINING_FACES = 100, 76  # lfw_subset's other 100 pictures are not faces
BACKGROUNDS = (
    *("brick.png", "cell.png", "chelsea.png", "clock_motion.png", "coins.png", "grass.png"),
    *("horse.png", "ihc.png", "logo.png", "motorcycle_left.png", "page.png", "text.png"),
)
SCENES = ("coffee.png", "gravel.png", "moon.png", "rocket.jpg")


def demo_sources(folder: Path) -> dict[str, Any]:
    """Write the demo into `folder` unless it is there, and return the settings that name it."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
            _write(Path(scratch, "demo"))
            Path(scratch, "demo").rename(folder)
    return {
        "positives": str(folder / "crops"),
        "backgrounds": str(folder / "no-faces"),
        "test": {"images": str(folder / "scenes"), "boxes": str(folder / "scenes.csv")},
    }


def _write(folder: Path) -> None:
    data = package_folder("skimage") / "data"
    faces = np.rint(255 * np.load(data / "lfw_subset.npy")[:FACES]).astype(np.uint8)
    for number, face in enumerate(faces[:TRAINING_FACES]):
        _save(face, folder / "crops" / str(number))
    for name in BACKGROUNDS:
        _save(read_image(data / name), folder / "no-faces" / name)
    rows, rng = [], generator("detector demo")
    for name, own in zip(SCENES, np.split(faces[TRAINING_FACES:], len(SCENES)), strict=True):
        scene = read_image(data / name)
        cell = np.array(scene.shape[::-1]) // (3, 2)
        for place, face in zip(np.ndindex(3, 2), own, strict=True):
            side = int(rng.integers(28, 72))
            x, y = cell * place + rng.integers(cell - side)
            scene[y : y + side, x : x + side] = cv2.resize(face, (side, side))
            rows.append([Path(name).with_suffix(".png").name, x, y, x + side, y + side])
        _save(scene, folder / "scenes" / name)
    write_csv(folder / "scenes.csv", ["image", "x1", "y1", "x2", "y2"], rows)


def _save(pixels: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path.with_suffix(".png"), compress_level=1)
