"""From an image file, however it was saved, to upright 8-bit pixels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from wordwood.errors import InputError

MAX_PIXELS = 300_000_000
# Named, since some of Pillow's other readers run programs or take any bytes for a picture.
FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_STRIP_ASPECT, _STRIP_WIDTH = 8, 32  # a strip is not reduced below that width
_FLOAT_SAMPLES = 3  # a value of TIFF's SampleFormat
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels; shrink or tile it"

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit would refuse a 200-megapixel photo


class UnreadableImage(InputError):
    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.cause}"


def read_image(
    path: str | os.PathLike[str], colour: bool = False, max_side: int | None = None
) -> np.ndarray:
    """The first picture in a file: upright uint8, H × W grey or H × W × 3 RGB.

    Transparency is blended onto white. With `max_side`, a JPEG may come out at a half, a quarter
    or an eighth of its size, but its longest side is never reduced below `max_side`.
    """
    mode = "RGB" if colour else "L"
    with opened(path) as image:
        longest = max(image.size)
        side = min(max_side or longest, longest)
        if longest > _STRIP_ASPECT * min(image.size):
            side = min(longest, max(side, _STRIP_WIDTH * longest // min(image.size)))
        image.draft(mode, tuple(max(1, n * side // longest) for n in image.size))  # type: ignore[arg-type]
        picture = upright(image)
        return np.array(picture if picture.mode == mode else picture.convert(mode))


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """An image with only its header read. Any fault inside the block is an UnreadableImage."""
    try:
        # Given a path, Pillow maps uncompressed TIFFs into memory and misreads the turned ones.
        with open(path, "rb") as stream, _identify(stream) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise UnreadableImage(path, _TOO_LARGE) from None
    except UnidentifiedImageError as fault:
        raise UnreadableImage(path, str(fault)) from None
    except MemoryError:
        raise
    except Exception as fault:  # decoders raise many types on damaged input
        cause = getattr(fault, "strerror", None) or f"damaged or cut off ({fault}); copy it again"
        raise UnreadableImage(path, cause) from fault


def upright(image: Image.Image) -> Image.Image:
    """Decode an opened image, to mode L or RGB."""
    stream = getattr(image, "fp", None)
    deep = image.format in ("PNG", "TIFF") and ";16" in str(getattr(image, "tile", ""))
    image.load()  # this already turns a TIFF, and drops its orientation tag
    turn = None
    with suppress(Exception):  # damaged metadata leaves the pixels good
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    picture = image
    if image.mode[0] in "IF":
        picture = _deep_grey(image)
    elif stream and deep and "RGB" in image.mode and np.asarray(image)[..., :3].max() < 16:
        picture = _deep_colour(stream)  # 12-bit values, of which Pillow kept only the high byte
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        picture = Image.new("RGB", layer.size, "white")
        picture.paste(layer, mask=layer)
    elif picture.mode not in ("L", "RGB"):
        picture = picture.convert("RGB")
    return picture if turn is None else picture.transpose(turn)


def _identify(stream: BinaryIO) -> Image.Image:
    try:
        return Image.open(stream, formats=FORMATS)
    except UnidentifiedImageError:
        stream.seek(0)
        head = stream.read(64).lstrip().lower()
    if head.startswith((b"ii*\0", b"mm\0*")):
        return _other_tiff(stream)
    if not head:
        cause = "the file is empty; copy it again"
    elif head.startswith(b"version https://git-lfs"):
        cause = "a Git LFS pointer, not the image; run `git lfs pull`"
    elif head.startswith(b"<"):
        cause = "a web page or XML, not an image; download it again"
    else:
        cause = "damaged, or not in a known image format; save it as PNG or JPEG"
    raise UnidentifiedImageError(cause)


def _other_tiff(stream: BinaryIO) -> Image.Image:
    """Pillow has no mode for colour in floats, or for doubles."""
    stream.seek(0)
    tags = TiffImagePlugin.ImageFileDirectory_v2(stream.read(8))
    stream.seek(tags.next)
    tags.load(stream)
    if ExifTags.Base.ImageWidth not in tags:
        raise OSError("its TIFF directory is missing")
    if tags[ExifTags.Base.ImageWidth] * tags[ExifTags.Base.ImageLength] > MAX_PIXELS:
        raise Image.DecompressionBombError
    if tags.get(ExifTags.Base.SampleFormat, (1,))[0] != _FLOAT_SAMPLES:
        raise UnidentifiedImageError("a TIFF with unusual channels; save it as grey or RGB")
    return _deep_colour(stream)


def _deep_colour(stream: IO[bytes]) -> Image.Image:
    """Like Pillow, OpenCV turns a TIFF upright and leaves a PNG as it is stored."""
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
    ranges = (1, 255, 4095, 65535) if stored.dtype.kind == "f" else (255, 4095, 65535)
    # Processing leaves floats a little above 1, which does not make them 8-bit values.
    values *= 255 / next((max(top, high) for top in ranges if high < top + 1), high)
    return np.rint(values, out=values).astype(np.uint8)
