"""Lists and checks a detector's pictures, so that bad input stops a run before any job."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from wordwood.datasets.catalogue import listed
from wordwood.datasets.decoding import opened
from wordwood.datasets.digests import stack_digests
from wordwood.datasets.folders import contents
from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.datasets.survey import remembered, survey_images
from wordwood.detection.boxes import read_boxes
from wordwood.errors import InputError

MAX_STACK_BYTES = 2_000_000_000


def list_photos(folder: str, surveys: Path | None) -> Samples:
    if not os.path.isdir(folder):
        raise InputError(f"{folder}: no such folder")
    if not (names := contents(folder).images):
        raise InputError(f"{folder}: there are no images in this folder")
    paths = [os.path.join(folder, name) for name in names]
    looks, faults = survey_images(folder, paths, surveys)
    if faults:
        causes = "".join(f"\n  {paths[index]}: {cause}" for index, cause in faults.items())
        raise InputError(f"{len(faults):,} files cannot be read; mend or remove them.{causes}")
    return listed("images", paths, names, None, looks.facts["digest"], ([], np.zeros(len(paths))))


def list_scenes(folder: str, table: str, surveys: Path | None) -> Samples:
    """Photos whose true boxes are in `layout["boxes"]`, by the photo's name."""
    photos = list_photos(folder, surveys)
    names = photos.file_names
    boxes = read_boxes(table, folder, names, cache(lambda n: upright_size(photos.paths[n])))
    if not any(boxes):
        raise InputError(f"{table}: holds no box")
    return replace(photos, layout={"boxes": dict(zip(names, boxes, strict=True))})


def list_crops(path: str, surveys: Path | None) -> Samples:
    if not path.lower().endswith(".npz"):
        if os.path.isfile(path):
            raise InputError(f"{path}: give a folder of crops, an .npz, or {{images, boxes}}")
        return list_photos(path, surveys)
    found = remembered([path], "crops", surveys, lambda: {"all": stack_digests(read_stack(path))})
    count = len(found["all"])
    return listed("images", [path], [Path(path).name], [count], found["all"], ([], np.zeros(count)))


def true_boxes(scenes: Samples) -> list[np.ndarray]:
    boxes = scenes.layout["boxes"]
    return [np.array(boxes[name], float).reshape(-1, 4) for name in scenes.names()]


def objects(positives: Samples) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each positive as a picture and a box in it. A crop's box is the whole of it."""
    if "boxes" in positives.layout:
        photos = Images(positives)
        for index, boxes in enumerate(true_boxes(positives)):
            if len(boxes):
                photo = photos[index]
                yield from ((photo, box) for box in boxes)
    else:
        for crop in read_stack(positives.paths[0]) if positives.row[0] >= 0 else Images(positives):
            yield crop, np.array([0, 0, *crop.shape[::-1]], float)


def upright_size(path: str) -> tuple[int, int]:
    """Width and height. Pillow itself turns the size of a TIFF."""
    with opened(path) as image:
        with suppress(Exception):  # `read_image` passes over damaged metadata too
            if image.format != "TIFF" and image.getexif()[ExifTags.Base.Orientation] in range(5, 9):
                return image.height, image.width
        return image.size


def read_stack(path: str) -> np.ndarray:
    """The `images` of an .npz, as n × H × W uint8. Floats up to 1 are scaled to 255."""
    try:
        with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream) as file:
            if "images" not in file:
                raise InputError(f"{path}: has no array `images`; it has {', '.join(file)}")
            if file.zip and file.zip.getinfo("images.npy").file_size > MAX_STACK_BYTES:
                raise InputError(f"{path}: over {MAX_STACK_BYTES // 10**9} GB; shrink the crops")
            stack = file["images"]
    except InputError:
        raise
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as fault:
        raise InputError(f"{path}: cannot be read as an .npz of numbers ({fault})") from None
    shaped = stack.ndim >= 3 and stack.size and stack.shape[3:] in ((), (1,), (3,))
    if not shaped or stack.dtype.kind not in "iuf":
        raise InputError(
            f"{path}: `images` is {stack.shape} of {stack.dtype}; "
            "save numbers, as n × H × W or n × H × W × 3"
        )
    if not 0 <= stack.min() <= stack.max() <= 255:
        raise InputError(f"{path}: `images` has values outside 0 to 255; rescale them")
    if stack.dtype.kind == "f":
        stack = np.rint(stack * (255 if stack.max() < 2 else 1)).clip(0, 255)
    shape, stack = stack.shape[:3], np.ascontiguousarray(stack, np.uint8)
    if stack.shape[3:] == (3,):
        stack = np.array(Image.fromarray(stack.reshape(-1, shape[2], 3)).convert("L"))
    return stack.reshape(shape)
