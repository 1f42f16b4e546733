"""A model of a study as one file, with no link to the study's other results."""

from wordwood.encoding.encoder import load_encoder
from wordwood.models.saved import SavedModel
from wordwood.store import StrPath


def export_model(source: StrPath, target: StrPath) -> None:
    saved = SavedModel.load(source)
    if saved.encoder is not None:
        saved.encoder = load_encoder(saved.encoder).state()
    saved.save(target)
