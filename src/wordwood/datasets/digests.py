"""64-bit digests of what a sample holds, equal for copies however they are stored."""

import hashlib
import math

import numpy as np
from PIL import Image

_STRIP_PIXELS = 1 << 21


def image_digest(picture: Image.Image) -> int:
    """Of upright grey or RGB pixels."""
    width, height = picture.size
    digest, step = _start(height, width), _strip_rows(width)
    for top in range(0, height, step):
        box = (0, top, width, min(top + step, height))
        strip = picture if step >= height else picture.crop(box)
        digest.update(_least(np.asarray(strip)).data)
    return int.from_bytes(digest.digest()[:8], "little")


def stack_digests(images: np.ndarray) -> np.ndarray:
    """What `image_digest` gives for each of n × H × W grey images."""
    start = _start(*images.shape[1:])
    digests = bytearray()
    for image in images:
        digest = start.copy()
        digest.update(image)
        digests += digest.digest()[:8]
    return np.frombuffer(digests, "<u8")


def row_digests(rows: np.ndarray) -> np.ndarray:
    """Of each row's values, whatever their type."""
    with np.errstate(invalid="ignore"):
        counts = rows.astype("<u2", order="C")
    # Word counts, the usual case, take a quarter of the hashing that doubles do.
    whole = (counts == rows).all(axis=1).tolist()
    doubles = counts if all(whole) else np.add(rows, 0.0, dtype="<f8", order="C")  # -0 becomes 0
    chosen = (a if fits else b for a, b, fits in zip(counts, doubles, whole, strict=True))
    return np.frombuffer(b"".join(hashlib.sha256(row).digest()[:8] for row in chosen), "<u8")


def _start(height: int, width: int) -> "hashlib._Hash":
    return hashlib.sha256(f"{height}x{width}:".encode())


def _strip_rows(width: int) -> int:
    return math.ceil(_STRIP_PIXELS / width)


def _least(pixels: np.ndarray) -> np.ndarray:
    """One channel of a grey picture that was saved in colour."""
    if pixels.ndim == 2:
        return pixels
    for part in (pixels[::16, ::16], pixels):  # most colour photos show it in the sparse sample
        if (part[..., 0] != part[..., 1]).any() or (part[..., 0] != part[..., 2]).any():
            return pixels
    return np.ascontiguousarray(pixels[..., 0])


def values_digest(values: np.ndarray) -> int:
    """Of deep values as they are, so that a dim and a bright picture differ."""
    digest = hashlib.sha256(f"{values.shape}:".encode())
    digest.update(np.ascontiguousarray(values).data)
    return int.from_bytes(digest.digest()[:8], "little")
