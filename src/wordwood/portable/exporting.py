"""Writes a model as an ONNX file, once that has given the model's answers."""

import onnx

from wordwood.files import StrPath, writing
from wordwood.models.reviewing_predictor import ReviewingPredictor
from wordwood.portable.assembling import assemble, backbones_of
from wordwood.portable.checking import check_against_model
from wordwood.portable.support import NotExportable, check_exportable


def export_onnx(predictor: ReviewingPredictor, path: StrPath) -> list[str]:
    """Write the file, or raise `NotExportable` and write nothing. Return notes for the user."""
    check_exportable(predictor.model, predictor.encoder)
    _check_size(predictor)
    graph = assemble(predictor).SerializeToString()
    trial_samples = check_against_model(graph, predictor)
    with writing(path) as stream:
        stream.write(graph)
    return [f"It gave the model's answers on {trial_samples}.", *_notes(predictor)]


def _check_size(predictor: ReviewingPredictor) -> None:
    """Refuse a model that is too large, before its trees are all read into memory."""
    members = getattr(predictor.model, "members", [predictor])
    n_bytes = sum(member.model.nbytes for member in members)
    n_bytes += sum(len(backbone.graph) for backbone in backbones_of(predictor))
    if n_bytes > 0.95 * onnx.checker.MAXIMUM_PROTOBUF:  # The rest is for the review and the nodes.
        raise NotExportable(
            f"it has {n_bytes / 1e9:.1f} GB, and one ONNX file holds at most 2 GB",
            "train fewer or shallower trees, or use a smaller network",
        )


def _notes(predictor: ReviewingPredictor) -> list[str]:
    """Say what this file lacks, or leaves to its caller, that other files do not."""
    notes = []
    if predictor.target.has_classes and not predictor.reviewer:
        lacks = "probabilities" if predictor.model.scores_are_margins else "calibration"
        notes.append(
            f"No study selected this model, so it has no {lacks}, and no answer is reviewed as "
            "unsure or unfamiliar. With `select: onnx`, a study puts a model with both in models/."
        )
    if predictor.reading.lows or predictor.reading.has_bands:
        notes.append(
            "The model learnt from images of over 8 bits or with bands. Your program has to turn "
            "them into 8-bit RGB, as docs/onnx.md describes."
        )
    if not all(backbone.scaler for backbone in backbones_of(predictor)):
        notes.append(
            "An earlier wordwood trained this model, so `wordwood predict` decodes a large JPEG "
            "at a reduced size, and its answer can then differ slightly from this file's. A model "
            "that you train again has no such difference."
        )
    return notes
