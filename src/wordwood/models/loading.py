"""Reads and checks a model file of any format version."""

import json
from pathlib import Path

import h5py
import numpy as np

from wordwood.datasets.reading import Reading
from wordwood.errors import InputError
from wordwood.features.normalise import NORMS
from wordwood.files import StrPath
from wordwood.models.model_types import restore
from wordwood.models.saved import MODEL, SavedModel
from wordwood.models.shared_networks import with_networks
from wordwood.store import get
from wordwood.targets import target_kind


def load_model(path: StrPath) -> SavedModel:
    """Read a model file. One that contradicts itself is refused as damaged."""
    if Path(path).suffix.lower() == ".onnx" and not h5py.is_hdf5(path):
        raise InputError(
            f"{path}: an ONNX file is for other programs, and wordwood cannot open it; name the "
            ".h5 file that it was exported from"
        )
    with MODEL.open(path) as file:
        state = with_networks(get(file), Path(path))
        about = json.loads(state["about"])
        if state["format_version"] == 1:
            # These models learnt from images that were read by other rules, which they keep.
            about["layout"] = about.get("layout", {}) | Reading(version=1).layout()
        saved = SavedModel(
            model=restore(state["type"], state["model"]),
            classes=state["classes"],
            norm=state["norm"],
            encoder=state["encoder"],
            about=about,
            costs=state["costs"],
            diagnostics=state["diagnostics"],
            reviewer=state.get("reviewer"),
            learnt=state.get("learnt"),
        )
        _check(saved)
        return saved


def _check(saved: SavedModel) -> None:
    classes = saved.classes
    if saved.model.n_outputs != target_kind(classes).n_outputs(classes):
        raise ValueError(f"{len(classes)} names for {saved.model.n_outputs} classes")
    if not all(isinstance(name, str) for name in classes):
        raise ValueError("its class names are not text")
    if saved.norm not in NORMS:
        raise ValueError(f"unknown norm {saved.norm!r}")
    if saved.learnt:
        _check_learnt(saved.learnt["digests"], saved.learnt["targets"], len(classes))


def _check_learnt(digests: np.ndarray, targets: np.ndarray, n_classes: int) -> None:
    if digests.dtype != np.uint64 or digests.ndim != 1 or targets.shape != digests.shape:
        raise ValueError("its list of training samples is malformed")
    if n_classes and (targets.dtype.kind != "i" or targets.min() < 0 or targets.max() >= n_classes):
        raise ValueError("its training samples have classes that it lacks")
