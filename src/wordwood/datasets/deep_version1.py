"""Deep pixels as the models of format version 1 learnt them: each image on a scale of its own."""

from typing import IO, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from wordwood.datasets.rasters import USUAL_TOPS, Unusable, usual_span

_FLOAT_SAMPLES = 3  # a value of TIFF's SampleFormat
_PLANES = 2  # a value of TIFF's PlanarConfiguration


def eight_bit_picture(
    image: Image.Image, stream: IO[bytes] | None, sixteen_bits: bool
) -> Image.Image:
    """Scale an image with deep values to 8 bits, and return any other as it is."""
    if image.mode[0] in "IF":
        return _deep_grey(image)
    if stream and sixteen_bits and "RGB" in image.mode and np.asarray(image)[..., :3].max() < 16:
        return _deep_colour(stream)  # 12-bit values, of which Pillow kept only the high byte
    return image


def float_tiff(stream: BinaryIO) -> Image.Image:
    """Read a TIFF for which Pillow has no mode: one of colour in floats, or of doubles."""
    from PIL import TiffImagePlugin  # here, as every command that reads an image imports this file

    stream.seek(0)
    tags = TiffImagePlugin.ImageFileDirectory_v2(stream.read(8))
    stream.seek(tags.next)
    tags.load(stream)
    if ExifTags.Base.ImageWidth not in tags:
        raise OSError("its TIFF directory is missing")
    n_pixels = tags[ExifTags.Base.ImageWidth] * tags[ExifTags.Base.ImageLength]
    if n_pixels > (Image.MAX_IMAGE_PIXELS or np.inf):
        raise Image.DecompressionBombError
    if tags.get(ExifTags.Base.SampleFormat, (1,))[0] != _FLOAT_SAMPLES:
        raise Unusable("a TIFF with unusual channels; save it as grey or RGB")
    in_planes = tags.get(ExifTags.Base.PlanarConfiguration) == _PLANES
    if in_planes and tags.get(ExifTags.Base.SamplesPerPixel, 1) > 1:
        raise Unusable("a TIFF of floats in planes, which OpenCV misreads")
    return _deep_colour(stream)


def _deep_colour(stream: IO[bytes]) -> Image.Image:
    """Read deep colour with OpenCV. Like Pillow, it turns a TIFF upright, but not a PNG."""
    import cv2

    stream.seek(0)
    stored = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise OSError("its pixels cannot be decoded")
    if stored.ndim == 2:
        return Image.fromarray(_eight_bit(stored))
    alpha = [_eight_bit(stored[..., 3])] if stored.shape[2] == 4 else []
    return Image.fromarray(np.dstack([_eight_bit(stored[..., 2::-1]), *alpha]))


def _deep_grey(image: Image.Image) -> Image.Image:
    stored = np.asarray(image)
    grey = _eight_bit(stored)
    if getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0:
        grey = 255 - grey  # Pillow inverts white-is-zero only up to 8 bits
    if "transparency" in image.info:
        grey[stored == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _eight_bit(stored: np.ndarray) -> np.ndarray:
    """Scale by the least usual range that holds the values."""
    values = np.nan_to_num(stored.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    high = float(values.max())
    values *= 255 / usual_span(high, USUAL_TOPS, is_float=stored.dtype.kind == "f")
    return np.rint(values, out=values).astype(np.uint8)
