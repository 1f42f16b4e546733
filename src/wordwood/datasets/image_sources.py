"""Catalogues of images: from class folders, a table of paths and labels, or IDX files."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from wordwood.datasets.catalogue import Catalogue, listed, numbered, numbered_array
from wordwood.datasets.digests import stack_digests
from wordwood.datasets.folders import contents
from wordwood.datasets.idx import labels_beside, read_idx
from wordwood.datasets.names import canonical, some
from wordwood.datasets.survey import remembered, survey_images
from wordwood.errors import InputError

_TRAIN = ("train", "training")
_TEST = ("test", "testing", "val", "valid", "validation")


def side_folders(folder: str) -> dict[str, str] | None:
    """The train and test folders, if those are what `folder` holds in place of classes."""
    inside = {path.name.lower(): path for path in Path(folder).iterdir() if os.path.isdir(path)}
    train, test = ([inside[name] for name in names if name in inside] for names in (_TRAIN, _TEST))
    return {"train": str(train[0]), "test": str(test[0])} if train and test else None


def folder_catalogue(
    folder: str, prefix: str, excluded: Collection[str], cache: Path | None
) -> Catalogue:
    """`prefix` starts each image's name. The images of `excluded` classes are not opened."""
    found = contents(folder)
    names = [name for name in found.images if "/" in name]
    if not names:
        held = "images but no class folders" if found.images else "no images"
        raise InputError(f"{folder}: holds {held}; put each class's images in a subfolder of it")
    files = {os.path.join(folder, name): prefix + name for name in names}
    labels = numbered([name.partition("/")[0] for name in names])
    catalogue = _surveyed(folder, files, labels, excluded, cache)
    if loose := [name for name in found.images if "/" not in name]:
        catalogue.notes.append(f"images in no class folder of {folder}, not used: {some(loose)}")
    if others := [name for name in found.others if "/" in name]:
        catalogue.notes.append(f"files in {folder} that are not images: {some(others)}")
    return catalogue


def idx_catalogue(path: str, prefix: str, labels: str | None, cache: Path | None) -> Catalogue:
    labels = labels or labels_beside(path)
    targets = read_idx(labels, 1)
    found = remembered([path], "idx", cache, lambda: {"digests": stack_digests(read_idx(path, 3))})
    if (count := len(found["digests"])) != len(targets):
        raise InputError(f"{labels}: holds {len(targets)} labels for the {count} images of {path}")
    files = {path: prefix + Path(path).name}
    return Catalogue(listed("images", files, [count], found["digests"], numbered_array(targets)))


def _surveyed(
    source: str,
    files: Mapping[str, str],
    labels: tuple[list[str], np.ndarray],
    excluded: Collection[str],
    cache: Path | None,
    groups: np.ndarray | None = None,
    tested: np.ndarray | None = None,
) -> Catalogue:
    paths, digests = list(files), np.zeros(len(files), np.uint64)
    unwanted = [index for index, name in enumerate(labels[0]) if canonical(name) in excluded]
    wanted = np.flatnonzero(~np.isin(labels[1], unwanted))
    digests[wanted], faults = survey_images(source, [paths[index] for index in wanted], cache)
    unreadable = {paths[wanted[index]]: cause for index, cause in faults.items()}
    samples = listed("images", files, None, digests, labels, groups)
    readable = np.array([path not in unreadable for path in paths])
    return Catalogue(samples, tested, unreadable=unreadable).take(readable)
