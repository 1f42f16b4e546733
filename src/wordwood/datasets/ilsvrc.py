"""The catalogue of ILSVRC-2010, from its published features and development kit."""

import json
import os
import re
from collections.abc import Mapping
from functools import partial, reduce
from pathlib import Path

import numpy as np

from wordwood.datasets.catalogue import Catalogue, joined, listed
from wordwood.datasets.folders import contents
from wordwood.datasets.labels import numbered, read_labels
from wordwood.datasets.sbow import read_sbow, read_struct
from wordwood.datasets.survey import surveyed
from wordwood.datasets.vector_sources import measured
from wordwood.errors import InputError
from wordwood.names import some
from wordwood.progress import track
from wordwood.store import State

TRUTH = {"test": "test_ground_truth.txt", "val": "validation_ground_truth.txt"}


def ilsvrc_catalogue(folder: str, part: str, cache: Path | None) -> Catalogue:
    """Classes are named by their WordNet ID. `part` is "test" or "val"."""
    files = {Path(name).name: os.path.join(folder, name) for name in contents(folder).others}
    train = _matching(folder, files, r"n\d+\.sbow\.mat", "training features, <WNID>.sbow.mat")
    test = _matching(folder, files, rf"{part}\.\d+\.sbow\.mat", f"{part}.NNNN.sbow.mat")
    meta = _matching(folder, files, r"meta\.mat", "meta.mat, of the development kit")[0]
    truth = _matching(folder, files, f".*{TRUTH[part]}", f"ILSVRC2010_{TRUTH[part]}")[0]
    present = {int(Path(path).name.split(".")[1]) for path in test}
    if gaps := sorted(set(range(1, len(test) + 1)) - present):
        raise InputError(f"{folder}: {part}.{gaps[0]:04}.sbow.mat is missing; download it")

    wnids, given = _wnids(meta), list(read_labels(truth))
    for row, number in enumerate(given, 1):
        if number not in wnids:
            raise InputError(f"{truth}, row {row}: {number!r} is not a class number of {meta}")
    trained = [Path(path).name.split(".")[0] for path in train]
    if absent := sorted({wnids[number] for number in given} - set(trained)):
        raise InputError(f"{folder}: has no <WNID>.sbow.mat for {some(absent)}; download them")
    return joined(
        _catalogue(train, trained, None, cache),
        _catalogue(test, [wnids[number] for number in given], truth, cache),
    )


def _matching(folder: str, files: Mapping[str, str], pattern: str, what: str) -> list[str]:
    if found := [files[name] for name in sorted(files) if re.fullmatch(pattern, name)]:
        return found
    raise InputError(f"{folder}: found no {what}; unpack the downloads under this folder")


def _wnids(meta: str) -> dict[str, str]:
    """WordNet ID by class number, which counts from 1."""
    synsets = read_struct(meta, "synsets")
    if not {"ILSVRC2010_ID", "WNID"} <= set(synsets.dtype.names or ()):
        raise InputError(f"{meta}: has no ILSVRC2010_ID and WNID; use the kit of 2010")
    return {str(int(s["ILSVRC2010_ID"].item())): s["WNID"].item() for s in synsets}


def _catalogue(
    paths: list[str], labels: list[str], truth: str | None, cache: Path | None
) -> Catalogue:
    """`labels` has one entry a row if they come from a `truth` file, or else one a file."""
    found = [
        surveyed([path], "sbow", cache, partial(_survey, path))
        for path in track(paths, "checking ILSVRC-2010")
    ]
    counts = [len(file["digests"]) for file in found]
    classes, targets = numbered(labels)
    if truth is None:
        targets = np.repeat(targets, counts)
    elif len(labels) != sum(counts):
        raise InputError(
            f"{truth}: holds {len(labels):,} labels for {sum(counts):,} images; "
            "download the missing .sbow.mat files"
        )
    layouts = [json.loads(file["layout"]) for file in found]
    dtype = reduce(np.promote_types, (np.dtype(layout["dtype"]) for layout in layouts))
    digests = np.concatenate([file["digests"] for file in found])
    names, layout = [Path(path).name for path in paths], layouts[0] | {"dtype": dtype.name}
    return Catalogue(
        listed("vectors", paths, names, counts, digests, (classes, targets), layout=layout)
    )


def _survey(path: str) -> State:
    digests, layout = measured(path, [read_sbow(path)])
    return {"digests": digests, "layout": json.dumps(layout)}
