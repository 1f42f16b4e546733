"""Remembers a network's rows for the covered and perturbed images that a review has made.

After a small edit of the data, most of those images are the same as in the run before. Encoding
them again would be a third of the work that the edit causes.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from wordwood.cache import recall, remember
from wordwood.files import StrPath
from wordwood.home import ALTERED_IMAGES
from wordwood.jobs.fingerprint import fingerprint
from wordwood.models.predictor import Predictor
from wordwood.store import FileReference

_IMAGES_AT_ONCE = 64  # bounds the memory for pictures at their full size


class RememberingPredictor(Predictor):
    """A predictor that encodes only those images whose rows it does not know."""

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        self.known_rows: dict[int, np.ndarray] = {}  # by the digest of the pixels
        self.used_rows: dict[int, np.ndarray] = {}

    def encode(self, images: Sequence[np.ndarray], threads: int) -> Any:
        digests = []
        for start in range(0, len(images), _IMAGES_AT_ONCE):
            batch = images[start : start + _IMAGES_AT_ONCE]
            batch_digests = [_digest(image) for image in batch]
            pairs = zip(batch_digests, batch, strict=True)
            new = {digest: image for digest, image in pairs if digest not in self.known_rows}
            rows = super().encode(list(new.values()), threads)
            self.known_rows.update(zip(new, rows, strict=True))
            digests += batch_digests
        self.used_rows |= {digest: self.known_rows[digest] for digest in digests}
        return np.array([self.known_rows[digest] for digest in digests])


@contextmanager
def predictor_for_altered_images(model: StrPath, purpose: str) -> Iterator[Predictor]:
    """Open a study's model so that it starts from the rows that were last used for this purpose.

    Only a network is slow enough to gain from that.
    """
    predictor = RememberingPredictor(model)
    link, encoder = predictor.saved.encoder, predictor.encoder
    if not (isinstance(link, FileReference) and encoder and encoder.encoding == "pretrained"):
        yield Predictor(model)
        return

    dataset = Path(model).parts[-4]  # A model's path ends in DATASET/RULE/NAME/FILE.
    file = ALTERED_IMAGES / dataset / f"{purpose}.h5"
    key = Path(link.path).parent.name, fingerprint(type(encoder).__module__)
    if stored := recall(file, key):
        predictor.known_rows.update(zip(stored["digests"].tolist(), stored["rows"], strict=True))
    yield predictor
    if predictor.used_rows:
        digests = np.array(list(predictor.used_rows), np.uint64)
        rows = np.array(list(predictor.used_rows.values()))
        remember(file, key, {"digests": digests, "rows": rows})


def _digest(image: np.ndarray) -> int:
    digest = xxhash.xxh3_64(repr(image.shape).encode())
    digest.update(np.ascontiguousarray(image).data)
    return digest.intdigest()
